find_package(LibLZMA REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

sl_tests(accelsim_tests sl_accelsim LibLZMA::LibLZMA ZLIB::ZLIB PkgConfig::ZSTD)
