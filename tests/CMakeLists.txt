find_package(GTest REQUIRED)
find_package(PkgConfig REQUIRED)
include(GoogleTest)

option(SECTORLAB_JOIN_TESTS "Compile each test program as one file; OFF rebuilds one test sooner" ON)
set(SECTORLAB_TEST_CACHE ${PROJECT_BINARY_DIR}/module-cache
    CACHE PATH "The folder for the Verilog modules that the tests build")

# Compiling or linting a test file is mostly reading GoogleTest's headers. So this replaces the list
# `variable` by one file that includes all their headers once, and then each in its own namespace.
function(sl_join_sources variable)
  set(headers "")
  set(bodies "")
  foreach(source ${${variable}})
    file(STRINGS ${source} lines REGEX "^#include ")
    list(APPEND headers ${lines})
    file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR} ${source})
    string(MAKE_C_IDENTIFIER ${name} name)
    string(APPEND bodies "namespace ${name} {\n"
                         "#include \"${source}\" // NOLINT(bugprone-suspicious-include)\n}\n")
  endforeach()
  list(REMOVE_DUPLICATES headers)
  list(TRANSFORM headers REPLACE "(.*\\.h\")" "extern \"C\" {\n\\1\n}")
  list(JOIN headers "\n" headers)
  set(joined ${CMAKE_CURRENT_BINARY_DIR}/joined.cpp)
  # GCC takes the included files for headers, in which an anonymous namespace would be a mistake.
  set(pragma "#ifndef __clang__\n#pragma GCC diagnostic ignored \"-Wsubobject-linkage\"\n#endif")
  file(CONFIGURE OUTPUT ${joined} CONTENT "${pragma}\n${headers}\n${bodies}" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${${variable}})
  set(${variable} ${joined} PARENT_SCOPE)
endfunction()

# Test code is slow to compile, not to run, and the sanitizers are there for the product. Its options
# are the same with and without them, so that ccache compiles it once for both builds.
function(sl_test_code target)
  get_target_property(options ${target} COMPILE_OPTIONS)
  if(options AND sl_sanitizer_options)
    list(REMOVE_ITEM options ${sl_sanitizer_options})
    set_target_properties(${target} PROPERTIES COMPILE_OPTIONS "${options}")
  endif()
  sl_own_code(${target})
endfunction()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(sl_test_support STATIC ${support_sources})
sl_test_code(sl_test_support)
target_link_libraries(sl_test_support PUBLIC GTest::gtest GTest::gmock Jansson::Jansson)
target_compile_definitions(sl_test_support PRIVATE
  SL_SOURCE_DIR="${PROJECT_SOURCE_DIR}" SL_PROGRAM="${PROJECT_BINARY_DIR}/sectorlab")
target_compile_options(sl_test_support PUBLIC -O0 -g0 -fno-sanitize=all)

# Makes one test program of the .cpp files in and below the current folder, but for folders with a
# program of their own, linked with the given libraries.
# Suites whose names start with "Slow" run only under `./dev test --all`.
function(sl_tests target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  file(GLOB others */CMakeLists.txt */*/CMakeLists.txt)
  foreach(other ${others})
    get_filename_component(folder ${other} DIRECTORY)
    file(GLOB_RECURSE theirs ${folder}/*.cpp)
    list(REMOVE_ITEM sources ${theirs})
  endforeach()
  if(SECTORLAB_JOIN_TESTS)
    sl_join_sources(sources)
  endif()
  add_executable(${target} ${sources})
  sl_test_code(${target})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${target} PRIVATE sl_test_support GTest::gtest_main ${ARGN})
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
    PROPERTIES TIMEOUT 900 ENVIRONMENT SECTORLAB_CACHE=${SECTORLAB_TEST_CACHE})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt */*/*/CMakeLists.txt)
foreach(list_file ${suites})
  get_filename_component(folder ${list_file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
