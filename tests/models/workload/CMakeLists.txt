sl_tests(kernel_tests sl_accelsim)
