sl_tests(blocks_tests sl_verilator)
