cmake_minimum_required(VERSION 3.16)
project(c-program C)

find_package(sectorlab 0.1 REQUIRED)
add_executable(c-program main.c)
target_link_libraries(c-program PRIVATE sectorlab::sectorlab)
