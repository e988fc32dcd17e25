cmake_minimum_required(VERSION 3.22)
project(sectorlab VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "A transaction-level model of an NVIDIA GPU's L1, L2 and DRAM path")

include(CMakeDependentOption)
option(SECTORLAB_VERILATOR "Run Verilog. If OFF, only a C compiler is needed" ON)
option(SECTORLAB_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(SECTORLAB_PROFILE "Optimise the model by a profile. If OFF, it rebuilds sooner" ON)
option(SECTORLAB_WERROR "Treat compiler warnings as errors" OFF)
set(for_a_developer OFF)
if(SECTORLAB_SANITIZE OR SECTORLAB_WERROR)
  set(for_a_developer ON)
endif()
cmake_dependent_option(SECTORLAB_TESTS "Build the tests" ${for_a_developer} SECTORLAB_VERILATOR OFF)

# The full build insists on every library. The other takes those that it finds.
if(SECTORLAB_VERILATOR)
  enable_language(CXX) # for the Verilator shim and the tests
  set(sl_required REQUIRED)
endif()
find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
find_library(JANSSON_LIBRARY jansson REQUIRED)
add_library(Jansson::Jansson INTERFACE IMPORTED)
target_include_directories(Jansson::Jansson INTERFACE ${JANSSON_INCLUDE_DIR})
target_link_libraries(Jansson::Jansson INTERFACE ${JANSSON_LIBRARY})
find_package(PkgConfig ${sl_required})
if(PKG_CONFIG_FOUND)
  pkg_check_modules(ZSTD ${sl_required} IMPORTED_TARGET libzstd)
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Assertions guard our own invariants and stay on.
set(CMAKE_C_FLAGS_RELEASE "-O3 -g1")
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # Popcount and wider compares, on any x86 since 2009. Those that lack PREFETCHW ignore it.
  add_compile_options(-march=x86-64-v2 -mprfchw)
endif()

if(SECTORLAB_SANITIZE)
  set(CMAKE_C_FLAGS_RELEASE "-O1 -g1")
  set(sl_sanitizer_options
      -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  add_compile_options(${sl_sanitizer_options})
  add_link_options(-fsanitize=address,undefined)
endif()

# Gives a target of our own code its include path and warnings.
function(sl_own_code target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_definitions(${target} PRIVATE $<$<COMPILE_LANGUAGE:C>:_XOPEN_SOURCE=700>)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra $<$<BOOL:${SECTORLAB_WERROR}>:-Werror>
    "$<$<COMPILE_LANGUAGE:C>:-Wpedantic;-Wshadow;-Wconversion;-Wstrict-prototypes;-Wmissing-prototypes;-Wvla>"
    $<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers>)
endfunction()

# Makes a library of the C files in and below the current folder. It is compiled once, for both the
# program and the shared library.
function(sl_library target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  add_library(${target} STATIC ${sources})
  sl_own_code(${target})
  target_compile_options(${target} PRIVATE -fPIC -fno-semantic-interposition)
endfunction()

# Says that a feature is left out, and defines SL_WITHOUT_<feature> for a target and its users.
function(sl_leave_out target feature why)
  message(STATUS "Left out: ${why}")
  target_compile_definitions(${target} PUBLIC SL_WITHOUT_${feature})
endfunction()

# Copies the files that match the patterns into a target, as `const sl_embedded symbol[]`.
function(sl_embed target symbol)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(script ${PROJECT_SOURCE_DIR}/tlm/util/embed.cmake)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  add_custom_command(OUTPUT ${output} DEPENDS ${files} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DOUTPUT=${output} "-DFILES=${files}" -P ${script})
  target_sources(${target} PRIVATE ${output})
endfunction()

foreach(folder tlm models bridges/accelsim bridges/cuda bridges/dpi bridges/ncu bridges/api
               bridges/systemc bridges/testbench bridges/verilator bridges/yosys waves lab
               lab/package)
  add_subdirectory(${folder})
endforeach()

if(SECTORLAB_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
