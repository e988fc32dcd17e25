sl_tests(waves_tests sl_waves sl_libfst)
add_dependencies(waves_tests sectorlab)
