# Makes the target sl_libfst from GTKWave's libfst, which no distribution packages (libfst-dev is
# OpenFST). Its sources come from SECTORLAB_LIBFST_DIR, or else from the copy that Verilator carries
# up to 5.048. A build without Verilator goes without the target if no folder is named.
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

  if(NOT SECTORLAB_VERILATOR)
    return()
  endif()
  find_package(verilator QUIET HINTS $ENV{VERILATOR_ROOT})
  if(NOT verilator_FOUND OR NOT EXISTS ${VERILATOR_ROOT}/include/gtkwave/fstapi.c)
    message(FATAL_ERROR "This Verilator has no copy of libfst. Clone https://github.com/gtkwave/libfst "
                        "and pass -DSECTORLAB_LIBFST_DIR=FOLDER")
  endif()
  set(${result} ${VERILATOR_ROOT}/include/gtkwave PARENT_SCOPE)
endfunction()

sl_find_libfst(libfst_folder)
if(NOT libfst_folder)
  return()
endif()
find_package(ZLIB REQUIRED)

file(CONFIGURE OUTPUT libfst/config.h
  CONTENT "#define HAVE_ALLOCA_H 1\n#define HAVE_FSEEKO 1\n#define HAVE_REALPATH 1\n")
add_library(sl_libfst STATIC ${libfst_folder}/fstapi.c ${libfst_folder}/fastlz.c ${libfst_folder}/lz4.c)
target_include_directories(sl_libfst SYSTEM PUBLIC $<BUILD_INTERFACE:${libfst_folder}>)
target_include_directories(sl_libfst PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/libfst)
target_compile_definitions(sl_libfst PRIVATE _GNU_SOURCE)
# It reads and writes misaligned words on purpose.
target_compile_options(sl_libfst PRIVATE -O2 -w -fno-strict-aliasing -fno-sanitize=undefined
  -include ${CMAKE_CURRENT_LIST_DIR}/libfst_memory.h)
target_link_libraries(sl_libfst PUBLIC ZLIB::ZLIB)
