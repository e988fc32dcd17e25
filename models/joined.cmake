# Makes sl_models of the stages, joined into one object, and the other files as they are.
sl_library(sl_models)
get_target_property(others sl_models SOURCES)
set(stages ${others})
set(stage_pattern "/models/(cache|crossbar|dram|map|merge|sm|tlb)/|/(bank_arbiter|merge_buffer).c$")
list(FILTER stages INCLUDE REGEX ${stage_pattern})
list(FILTER others EXCLUDE REGEX ${stage_pattern})

add_library(sl_stages OBJECT ${stages})
sl_own_code(sl_stages)
set(options -flto -fno-tree-vectorize -fPIC -fno-semantic-interposition)
target_compile_options(sl_stages PRIVATE ${options})

set(joined ${CMAKE_CURRENT_BINARY_DIR}/stages.o)
add_custom_command(OUTPUT ${joined} DEPENDS sl_stages $<TARGET_OBJECTS:sl_stages>
  COMMAND ${CMAKE_C_COMPILER} ${options} -flto-partition=one -flinker-output=nolto-rel -r -nostdlib
          $<TARGET_OBJECTS:sl_stages> -o ${joined}
  COMMAND_EXPAND_LISTS VERBATIM)
set_target_properties(sl_models PROPERTIES SOURCES "${others};${joined}")
