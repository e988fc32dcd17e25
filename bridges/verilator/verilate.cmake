# Verilates SOURCE with PARAMETERS into FOLDER, and writes FOLDER.cpp: the module's code and its
# shim, exported as NAME, in one translation unit. compile.c does the same at run time.
file(REMOVE_RECURSE ${FOLDER})
list(TRANSFORM PARAMETERS PREPEND -G)
execute_process(COMMAND_ERROR_IS_FATAL ANY OUTPUT_QUIET
  COMMAND ${VERILATOR} -f ${CMAKE_CURRENT_LIST_DIR}/shim/options.f --Mdir ${FOLDER}
          --prefix V${NAME} ${PARAMETERS} ${SOURCE})

get_filename_component(block ${SOURCE} NAME_WE)
file(GLOB parts ${FOLDER}/*.cpp)
list(TRANSFORM parts REPLACE "(.+)" "#include \"\\1\"\n")
file(WRITE ${FOLDER}.cpp
  "#define SL_MODEL V${NAME}\n#define SL_SHIM ${NAME}\n#define SL_BLOCK_${block}\n"
  "#include \"hooks.hpp\"\n" ${parts} "#include \"module.hpp\"\n")
