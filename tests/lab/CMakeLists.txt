sl_tests(lab_tests sl_waves sl_models)
add_dependencies(lab_tests sectorlab)
