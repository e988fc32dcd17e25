sl_tests(waves_tests sl_waves sl_libfst)
