find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(sectorlab ${sources})
sl_own_code(sectorlab)
target_compile_definitions(sectorlab PRIVATE SECTORLAB_VERSION="${PROJECT_VERSION}")
target_link_libraries(sectorlab PRIVATE
  sl_accelsim sl_cuda sl_ncu sl_verilator sl_waves sl_yosys PkgConfig::JANSSON m)
sl_embed(sectorlab lab_builtin_studies judge/studies/*.study)
sl_embed(sectorlab lab_html_styles html/*.css)
sl_embed(sectorlab lab_measure_kernels measure/*.kernel)
