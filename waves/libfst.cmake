# Makes the target sl_libfst from GTKWave's libfst, which no distribution packages (libfst-dev is
# OpenFST). Its sources come from SECTORLAB_LIBFST_DIR, or else from the copy that Verilator carries
# up to 5.048, or else from its repository. If none is to be had, there is no such target.
set(SECTORLAB_LIBFST_DIR "" CACHE PATH "A folder with the sources of GTKWave's libfst")
set(SECTORLAB_LIBFST_URL https://github.com/gtkwave/libfst CACHE STRING
    "The git repository to fetch libfst from if Verilator has no copy; empty: do not fetch")
set(SECTORLAB_LIBFST_COMMIT 44bcda42ec6e1f09c3cefdd509ab1929f01a637a CACHE STRING
    "The commit of libfst to fetch")

# FetchContent is no use here, since it ends the configuration if there is no network.
function(sl_fetch_libfst result)
  string(MAKE_C_IDENTIFIER "libfst-${SECTORLAB_LIBFST_COMMIT}" name)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  set(cause "fetching it takes git and SECTORLAB_LIBFST_URL.")
  find_package(Git QUIET)
  if(NOT EXISTS ${folder}/fetched AND GIT_FOUND AND SECTORLAB_LIBFST_URL)
    message(STATUS "Fetching libfst from ${SECTORLAB_LIBFST_URL}")
    file(REMOVE_RECURSE ${folder})
    file(MAKE_DIRECTORY ${folder})
    foreach(step init "fetch;--depth=1;${SECTORLAB_LIBFST_URL};${SECTORLAB_LIBFST_COMMIT}"
                 "checkout;FETCH_HEAD")
      execute_process(WORKING_DIRECTORY ${folder} TIMEOUT 60 OUTPUT_QUIET
        COMMAND ${CMAKE_COMMAND} -E env --unset=GIT_INDEX_FILE GIT_TERMINAL_PROMPT=0
                ${GIT_EXECUTABLE} --git-dir=.git --work-tree=. ${step}
        RESULT_VARIABLE status ERROR_VARIABLE complaint)
      if(NOT status EQUAL 0)
        break()
      endif()
    endforeach()
    if(status EQUAL 0 AND EXISTS ${folder}/src/fstapi.c)
      file(TOUCH ${folder}/fetched)
    endif()
    set(cause "git cannot fetch its sources from ${SECTORLAB_LIBFST_URL}:\n${complaint}")
  endif()
  if(EXISTS ${folder}/fetched)
    set(${result} ${folder}/src PARENT_SCOPE)
  else()
    message(WARNING "Building without --waves: this Verilator has no copy of libfst, and ${cause}\n"
                    "Run CMake again with git and a network, or with -DSECTORLAB_LIBFST_DIR=FOLDER.")
  endif()
endfunction()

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
  set(folder ${VERILATOR_ROOT}/include/gtkwave)
  if(NOT verilator_FOUND OR NOT EXISTS ${folder}/fstapi.c)
    set(folder "")
    sl_fetch_libfst(folder)
  endif()
  set(${result} ${folder} PARENT_SCOPE)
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
target_compile_options(sl_libfst PRIVATE -O2 -w -fPIC -fno-strict-aliasing -fno-sanitize=undefined
  -include ${CMAKE_CURRENT_LIST_DIR}/libfst_memory.h)
target_link_libraries(sl_libfst PUBLIC ZLIB::ZLIB)
