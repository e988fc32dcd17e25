# Verilates each block's module at the `built_in_sizes` of its descriptor, and lists the results for
# module.c. The module's name and its parameters' are read from the descriptor too.
file(GLOB descriptors CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/models/blocks/*/descriptor.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${descriptors})
set(script ${CMAKE_CURRENT_SOURCE_DIR}/verilate.cmake)
set(lists "#include \"bridges/verilator/shim/shim.h\"\n")
foreach(descriptor ${descriptors})
  string(REGEX REPLACE ".*/([^/]+)/descriptor.c" "\\1" block ${descriptor})
  file(READ ${descriptor} text)
  string(REGEX REPLACE ".*\\.module = \"([^\"]+)\".*" "\\1" module "${text}")
  string(REGEX MATCHALL "\"[A-Z_0-9]+\", \\.min" parameters "${text}")
  string(REGEX REPLACE "\"|, \\.min" "" parameters "${parameters}")
  string(REGEX MATCH "\\.built_in_sizes = {[^}]*" sizes "${text}")
  string(REGEX MATCHALL "\"[0-9x]*\"" sizes "${sizes}")
  set(shims "")
  foreach(size ${sizes})
    string(REPLACE "\"" "" size ${size})
    string(REGEX REPLACE "_$" "" name sl_shim_${block}_${size})
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
    add_custom_command(OUTPUT ${folder}.cpp DEPENDS ${rtl_files} ${script} shim/options.f VERBATIM
      COMMAND ${CMAKE_COMMAND} -DVERILATOR=${VERILATOR} -DNAME=${name} -DFOLDER=${folder}
              -DBLOCK=${block} -DSOURCE=${PROJECT_SOURCE_DIR}/rtl/${module}.sv
              "-DPARAMETERS=${parameters}" -DSIZE=${size} -P ${script})
    target_sources(sl_verilated PRIVATE ${folder}.cpp)
    set_source_files_properties(${folder}.cpp PROPERTIES
      COMPILE_DEFINITIONS "SL_BUILT_IN;VL_INLINE_OPT=inline" COMPILE_OPTIONS "${module_options}")
    string(APPEND lists "extern const sl_shim ${name};\n")
    string(APPEND shims "&${name}, ")
  endforeach()
  string(APPEND lists "const sl_shim *const sl_built_in_${block}[] = {${shims}0};\n")
endforeach()
file(CONFIGURE OUTPUT built_in.c CONTENT "${lists}")
target_sources(sl_verilator PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/built_in.c)
