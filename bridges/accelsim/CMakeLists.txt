find_package(LibLZMA REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

sl_library(sl_accelsim)
target_link_libraries(sl_accelsim PUBLIC sl_models
                      PRIVATE LibLZMA::LibLZMA ZLIB::ZLIB PkgConfig::ZSTD)
