# SystemC has its own main() and one simulation a process, so this is no GoogleTest program.
pkg_check_modules(SYSTEMC REQUIRED IMPORTED_TARGET systemc)
add_executable(systemc_tests target_test.cpp)
sl_own_code(systemc_tests)
set_target_properties(systemc_tests PROPERTIES
  CXX_STANDARD 17 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_options(systemc_tests PRIVATE -O0 -g0)
target_link_libraries(systemc_tests PRIVATE sl_systemc sl_api PkgConfig::SYSTEMC)

foreach(case "timed;1" "timed;1000" "timed;1000000" "fast;1000")
  string(REPLACE ";" "_" name "${case}")
  add_test(NAME SystemC.${name}fs COMMAND systemc_tests ${case})
endforeach()
