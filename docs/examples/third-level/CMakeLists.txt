cmake_minimum_required(VERSION 3.16)
project(third-level C)

find_package(sectorlab 0.1 REQUIRED)
add_executable(third-level main.c l3.c)
target_link_libraries(third-level PRIVATE sectorlab::sectorlab)
target_compile_definitions(third-level PRIVATE KERNEL="${PROJECT_SOURCE_DIR}/passes.kernel")
