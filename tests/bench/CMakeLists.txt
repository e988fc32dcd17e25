# The programs that `./dev bench` times. They are built only for the target `bench`.
add_custom_target(bench DEPENDS sectorlab)

function(sl_bench_program source)
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  sl_own_code(bench_${name})
  set_target_properties(bench_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
  target_link_libraries(bench_${name} PRIVATE ${ARGN})
  add_dependencies(bench bench_${name})
endfunction()

sl_bench_program(parse.c sl_accelsim)
sl_bench_program(kernel.c sl_tlm)

# The bare loop runs the very code that the bridge does, so it takes the bridge's headers.
sl_bench_program(bridge.cpp sl_verilator sl_verilated)
target_include_directories(bench_bridge SYSTEM PRIVATE
  $<TARGET_PROPERTY:sl_verilated,INCLUDE_DIRECTORIES> ${PROJECT_BINARY_DIR}/bridges/verilator)

pkg_check_modules(BENCH_SYSTEMC QUIET IMPORTED_TARGET systemc)
if(BENCH_SYSTEMC_FOUND)
  sl_bench_program(kernel_systemc.cpp PkgConfig::BENCH_SYSTEMC)
  # SystemC links only with code of the standard that it was built for.
  set_target_properties(bench_kernel_systemc PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
  target_compile_options(bench_kernel_systemc PRIVATE -O3)
endif()

add_test(NAME BenchDriver
  COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/bench_test.py ${PROJECT_BINARY_DIR})
