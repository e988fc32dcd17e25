find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

# All but main() is a library, so that the fuzzers can call its readers.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX /main\\.c$)
add_library(sl_lab STATIC ${sources})
sl_own_code(sl_lab)
target_compile_definitions(sl_lab PUBLIC SECTORLAB_VERSION="${PROJECT_VERSION}")
target_link_libraries(sl_lab PUBLIC
  sl_accelsim sl_cuda sl_ncu sl_verilator sl_waves sl_yosys PkgConfig::JANSSON Threads::Threads m)
sl_embed(sl_lab lab_starters starters/*.sv)
sl_embed(sl_lab lab_builtin_studies judge/studies/*.study)
sl_embed(sl_lab lab_html_styles html/*.css)
sl_embed(sl_lab lab_measure_kernels measure/*.kernel)

add_executable(sectorlab main.c)
sl_own_code(sectorlab)
target_link_libraries(sectorlab PRIVATE sl_lab)
