# One libFuzzer program for each *_target.c. Only tests/fuzz/run links them, in a build by Clang;
# other builds just compile them, for the warnings and the linter.
option(SECTORLAB_FUZZ "Link the fuzzers" OFF)
mark_as_advanced(SECTORLAB_FUZZ)

file(GLOB targets CONFIGURE_DEPENDS *_target.c)
add_library(sl_fuzz STATIC harness.c)
sl_own_code(sl_fuzz)
target_link_libraries(sl_fuzz PUBLIC sl_models)

if(NOT SECTORLAB_FUZZ)
  target_sources(sl_fuzz PRIVATE ${targets})
  target_link_libraries(sl_fuzz PRIVATE sl_lab)
  return()
endif()

add_custom_target(fuzzers)
foreach(source ${targets})
  string(REGEX REPLACE ".*/(.*)_target.c" "fuzz_\\1" name ${source})
  add_executable(${name} ${source})
  sl_own_code(${name})
  target_link_libraries(${name} PRIVATE sl_fuzz sl_lab -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
