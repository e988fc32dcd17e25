sl_tests(rtl_tests sl_models)
add_dependencies(rtl_tests sectorlab)
