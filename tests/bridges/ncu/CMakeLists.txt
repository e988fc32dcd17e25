sl_tests(ncu_tests sl_ncu)
