find_package(Threads REQUIRED)

# All but main() is a library, so that the fuzzers can call its readers.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX /main\\.c$)
add_library(sl_lab STATIC ${sources})
sl_own_code(sl_lab)
target_link_libraries(sl_lab PUBLIC sl_api sl_cuda sl_verilator sl_waves sl_yosys Jansson::Jansson
                                    Threads::Threads m)
sl_embed(sl_lab lab_starters ${PROJECT_SOURCE_DIR}/rtl/templates/*.sv)
sl_embed(sl_lab lab_builtin_studies commands/judge/studies/*.study)
sl_embed(sl_lab lab_html_styles report/html/*.css)
sl_embed(sl_lab lab_measure_kernels commands/measure/*.kernel)
include(commands/sweep/source_hash.cmake)

add_executable(sectorlab main.c)
sl_own_code(sectorlab)
target_link_libraries(sectorlab PRIVATE sl_lab)
