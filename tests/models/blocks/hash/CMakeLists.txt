sl_tests(map_tests sl_models)
