sl_tests(models_tests sl_models sl_ncu)
