sl_tests(api_tests sl_api sl_libfst)
add_dependencies(api_tests sectorlab)
