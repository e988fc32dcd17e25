# So that the compiler's warnings and the linter reach the examples. The tests build them as a user
# would, against an installation.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/examples/*/*.c
                                     ${PROJECT_SOURCE_DIR}/docs/examples/*/*.cpp)
add_library(sl_examples OBJECT EXCLUDE_FROM_ALL ${examples} frozen.c)
sl_own_code(sl_examples)
target_link_libraries(sl_examples PRIVATE sl_shared sl_systemc)
target_compile_definitions(sl_examples PRIVATE KERNEL="passes.kernel")
set_target_properties(sl_examples PROPERTIES CXX_STANDARD 17)

if(SECTORLAB_SANITIZE)
  return() # a plain program cannot load a sanitized library
endif()
foreach(name Package.library Package.examples Package.manual Package.completion Package.c_only
             SlowPackage.clone SlowPackage.libfst)
  string(REGEX REPLACE ".*\\." "" check ${name})
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${check} ${PROJECT_BINARY_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1800 SKIP_RETURN_CODE 77)
endforeach()
