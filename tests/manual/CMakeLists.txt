# What the manual shows is the optimised program.
if(NOT SECTORLAB_SANITIZE)
  sl_tests(manual_tests)
  add_dependencies(manual_tests sectorlab)
endif()
