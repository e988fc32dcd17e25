sl_tests(api_tests sl_api)
add_dependencies(api_tests sectorlab)
