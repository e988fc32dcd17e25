# Tells the linter how to read the files that only the tests below build.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/examples/*/*.c
                                     ${PROJECT_SOURCE_DIR}/docs/examples/*/*.cpp)
add_library(sl_linted OBJECT EXCLUDE_FROM_ALL ${examples} frozen.c start_with_key.c
  ${PROJECT_SOURCE_DIR}/waves/without_libfst.c)
sl_own_code(sl_linted)
target_link_libraries(sl_linted PRIVATE sl_shared sl_systemc)
target_compile_definitions(sl_linted PRIVATE KERNEL="passes.kernel")
set_target_properties(sl_linted PROPERTIES CXX_STANDARD 17)

if(SECTORLAB_SANITIZE)
  return() # a plain program cannot load a sanitized library
endif()
foreach(name Package.library Package.examples Package.manual Package.completion SlowPackage.c_only
             Package.fetch Package.dpi Package.test_bench SlowPackage.clone SlowPackage.libfst
             SlowPackage.assertions SlowPackage.cocotb SlowPackage.slang)
  string(REGEX REPLACE ".*\\." "" check ${name})
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${check} ${PROJECT_BINARY_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1800 SKIP_RETURN_CODE 77)
endforeach()
