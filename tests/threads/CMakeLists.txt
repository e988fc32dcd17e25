sl_tests(thread_tests sl_accelsim)
