# An optimised GCC build of sl_models, from the list `sources`.
#
# A request's way leads through many small files, and inlining across them earns 15 to 20%. So
# link-time optimisation joins them into one object, once, for the program, the shared library and
# the tests alike. A profile of train.c earns 5 to 10% more, so they are first built to count.
set(options -fPIC -fno-semantic-interposition)
add_library(sl_models_parts OBJECT ${sources})
sl_own_code(sl_models_parts)
target_compile_options(sl_models_parts PRIVATE ${options} -flto)
set(parts $<TARGET_OBJECTS:sl_models_parts>)
set(joined ${CMAKE_CURRENT_BINARY_DIR}/joined.o)
add_custom_command(OUTPUT ${joined} DEPENDS sl_models_parts ${parts} COMMAND_EXPAND_LISTS VERBATIM
  COMMAND ${CMAKE_C_COMPILER} ${options} -flto -flto-partition=one -flinker-output=nolto-rel -r
          -nostdlib ${parts} -o ${joined})
set_target_properties(sl_models PROPERTIES SOURCES ${joined} LINKER_LANGUAGE C)
if(NOT SECTORLAB_PROFILE OR CMAKE_CROSSCOMPILING)
  return()
endif()

add_executable(sl_train ${CMAKE_CURRENT_LIST_DIR}/train.c ${sources})
sl_own_code(sl_train)
target_compile_options(sl_train PRIVATE ${options} -fprofile-generate)
target_link_libraries(sl_train PRIVATE sl_models_files sl_tlm m -fprofile-generate)
set_target_properties(sl_train PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# -dumpbase names a source's file of counts, and both builds of it must agree on that.
set(counts ${CMAKE_CURRENT_BINARY_DIR}/counts)
foreach(source ${sources})
  file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR} ${source})
  set_property(SOURCE ${source} PROPERTY COMPILE_OPTIONS
               "$<$<BOOL:$<TARGET_PROPERTY:SL_IS_PROFILED>>:-dumpbase;${counts}/${name}>")
endforeach()

# Every part includes an empty header that each training touches, and so is compiled again.
set(trained ${CMAKE_CURRENT_BINARY_DIR}/trained.h)
add_custom_command(OUTPUT ${trained} DEPENDS sl_train VERBATIM
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${counts}
  COMMAND sl_train
  COMMAND ${CMAKE_COMMAND} -E touch ${trained})
target_sources(sl_models_parts PRIVATE ${trained})
target_compile_options(sl_models_parts PRIVATE
  -include ${trained} -fprofile-use -fprofile-partial-training)

# The linter knows none of these options, so it gets commands of its own.
set_target_properties(sl_train sl_models_parts PROPERTIES
  SL_IS_PROFILED ON EXPORT_COMPILE_COMMANDS OFF C_COMPILER_LAUNCHER "")
add_library(sl_models_linted OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/train.c ${sources})
sl_own_code(sl_models_linted)
