sl_tests(verilator_tests sl_verilator)
target_compile_definitions(verilator_tests PRIVATE SL_CACHE="${PROJECT_BINARY_DIR}/module-cache")
