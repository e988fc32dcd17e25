cmake_minimum_required(VERSION 3.16)
project(systemc-bench CXX)

# SystemC links only with code of the standard that it was built for. Debian's is C++17.
set(CMAKE_CXX_STANDARD 17 CACHE STRING "The C++ standard of your SystemC")
find_package(PkgConfig REQUIRED)
pkg_check_modules(SYSTEMC REQUIRED IMPORTED_TARGET systemc)
find_package(sectorlab 0.1 REQUIRED)

foreach(name bench workload)
  add_executable(systemc-${name} ${name}.cpp)
  target_link_libraries(systemc-${name} PRIVATE sectorlab::sectorlab PkgConfig::SYSTEMC)
endforeach()
