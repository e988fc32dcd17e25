# Makes the target sl_libfst from GTKWave's libfst, which no distribution packages (libfst-dev is
# OpenFST). Its sources come from the first of: SECTORLAB_LIBFST_DIR; the copy that Verilator
# carries up to 5.048; a download.
set(SECTORLAB_LIBFST_DIR "" CACHE PATH "A folder with the sources of GTKWave's libfst")

function(sl_find_libfst result)
  if(SECTORLAB_LIBFST_DIR)
    foreach(folder ${SECTORLAB_LIBFST_DIR} ${SECTORLAB_LIBFST_DIR}/src)
      if(EXISTS ${folder}/fstapi.c)
        set(${result} ${folder} PARENT_SCOPE)
        return()
      endif()
    endforeach()
    message(FATAL_ERROR "SECTORLAB_LIBFST_DIR: ${SECTORLAB_LIBFST_DIR} has no fstapi.c or src/fstapi.c")
  endif()

  find_package(verilator QUIET HINTS $ENV{VERILATOR_ROOT})
  if(verilator_FOUND AND EXISTS ${VERILATOR_ROOT}/include/gtkwave/fstapi.c)
    set(${result} ${VERILATOR_ROOT}/include/gtkwave PARENT_SCOPE)
    return()
  endif()

  message(STATUS "Fetching libfst; without a network, set SECTORLAB_LIBFST_DIR to a copy of it")
  include(FetchContent)
  # SOURCE_SUBDIR names no folder, so that only the sources are taken and not their build.
  FetchContent_Declare(libfst GIT_REPOSITORY https://github.com/gtkwave/libfst
    GIT_TAG 44bcda42ec6e1f09c3cefdd509ab1929f01a637a SOURCE_SUBDIR sources-only)
  FetchContent_MakeAvailable(libfst)
  set(${result} ${libfst_SOURCE_DIR}/src PARENT_SCOPE)
endfunction()

sl_find_libfst(libfst_folder)
find_package(ZLIB REQUIRED)

file(CONFIGURE OUTPUT libfst/config.h
  CONTENT "#define HAVE_ALLOCA_H 1\n#define HAVE_FSEEKO 1\n#define HAVE_REALPATH 1\n")
add_library(sl_libfst STATIC ${libfst_folder}/fstapi.c ${libfst_folder}/fastlz.c ${libfst_folder}/lz4.c)
target_include_directories(sl_libfst SYSTEM PUBLIC $<BUILD_INTERFACE:${libfst_folder}>)
target_include_directories(sl_libfst PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/libfst)
target_compile_definitions(sl_libfst PRIVATE _GNU_SOURCE)
# It reads and writes misaligned words on purpose.
target_compile_options(sl_libfst PRIVATE -O2 -w -fno-strict-aliasing -fno-sanitize=undefined)
target_link_libraries(sl_libfst PUBLIC ZLIB::ZLIB)
