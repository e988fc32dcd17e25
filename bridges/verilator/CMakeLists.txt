sl_library(sl_verilator)
file(GLOB rtl_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rtl/*.sv ${PROJECT_SOURCE_DIR}/rtl/prim/*.sv)
sl_embed(sl_verilator sl_verilator_files ${PROJECT_SOURCE_DIR}/rtl/*.sv
  ${PROJECT_SOURCE_DIR}/rtl/prim/*.sv shim/[a-z]*)
target_link_libraries(sl_verilator PUBLIC sl_testbench PRIVATE ${CMAKE_DL_LIBS})
if(NOT SECTORLAB_VERILATOR)
  sl_leave_out(sl_verilator VERILATOR "Verilog, as SECTORLAB_VERILATOR is OFF")
  return()
endif()

find_program(VERILATOR verilator)
if(NOT VERILATOR)
  message(FATAL_ERROR "Verilator is not on the PATH. Install it, or pass -DSECTORLAB_VERILATOR=OFF")
endif()
target_sources(sl_verilator PRIVATE new_handler.cpp)
find_package(Threads REQUIRED)
execute_process(COMMAND ${VERILATOR} --getenv VERILATOR_ROOT COMMAND_ERROR_IS_FATAL ANY
                OUTPUT_VARIABLE verilator_root OUTPUT_STRIP_TRAILING_WHITESPACE)

# The C++ side. It is mostly Verilator's code, so it gets neither our warnings nor the sanitizers,
# just as a module that is built at run time does not.
add_library(sl_verilated STATIC shim/runtime.cpp)
target_include_directories(sl_verilated PRIVATE shim ${PROJECT_SOURCE_DIR})
target_include_directories(sl_verilated SYSTEM PRIVATE
  ${verilator_root}/include ${verilator_root}/include/vltstd)
target_compile_options(sl_verilated PRIVATE -fno-sanitize=all -g0 -fPIC -fno-semantic-interposition)
set_source_files_properties(shim/runtime.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(sl_verilated PUBLIC Threads::Threads $<$<CXX_COMPILER_ID:Clang>:atomic>)

# Left to itself, GCC clears each wide temporary at every edge with `rep stos`, and guesses that the
# code after an evaluation's loops is cold. Together they cost the merge buffer a third of its speed.
set(module_options -O3)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  list(APPEND module_options -fno-tree-loop-distribute-patterns -fno-guess-branch-probability)
endif()

include(built_in.cmake)
target_link_libraries(sl_verilator PRIVATE sl_verilated)
