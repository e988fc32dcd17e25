sl_tests(rtl_tests sl_testbench)
add_dependencies(rtl_tests sectorlab)
