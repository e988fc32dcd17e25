# SystemC has its own main() and one simulation a process, so this is no GoogleTest program.
pkg_check_modules(SYSTEMC REQUIRED IMPORTED_TARGET systemc)
function(sl_systemc_test target source)
  add_executable(${target} ${source})
  sl_own_code(${target})
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 17 CXX_EXTENSIONS OFF RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(${target} PRIVATE -O0 -g0)
  target_link_libraries(${target} PRIVATE sl_systemc sl_api PkgConfig::SYSTEMC)
endfunction()

sl_systemc_test(systemc_tests target_test.cpp)
sl_systemc_test(systemc_workload_tests workload_test.cpp)
target_link_libraries(systemc_workload_tests PRIVATE sl_test_support)
add_dependencies(systemc_workload_tests sectorlab)

foreach(case "timed;1" "timed;1000" "timed;1000000" "fast;1000")
  string(REPLACE ";" "_" name "${case}")
  add_test(NAME SystemC.${name}fs COMMAND systemc_tests ${case})
  add_test(NAME SystemC.workload_${name}fs COMMAND systemc_workload_tests ${case})
endforeach()
