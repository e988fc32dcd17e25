sl_tests(verilator_tests sl_verilator)
target_compile_definitions(verilator_tests PRIVATE SL_CACHE="${SECTORLAB_TEST_CACHE}")
