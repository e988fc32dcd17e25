sl_tests(lab_tests sl_waves sl_libfst sl_models)
add_dependencies(lab_tests sectorlab)
