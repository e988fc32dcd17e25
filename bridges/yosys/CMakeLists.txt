find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

sl_library(sl_yosys)
target_link_libraries(sl_yosys PUBLIC sl_verilator PRIVATE PkgConfig::JANSSON)
sl_embed(sl_yosys sl_yosys_files *.v)
