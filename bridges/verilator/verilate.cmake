# Verilates SOURCE with its PARAMETERS at SIZE into FOLDER, and writes FOLDER.cpp: the module's code
# and its shim, exported as NAME, in one translation unit. unit.c does the same at run time.
file(REMOVE_RECURSE ${FOLDER})
string(REPLACE x ";" values "${SIZE}")
foreach(parameter value IN ZIP_LISTS PARAMETERS values)
  list(APPEND options -G${parameter}=${value})
endforeach()
execute_process(COMMAND_ERROR_IS_FATAL ANY OUTPUT_QUIET
  COMMAND ${VERILATOR} -f ${CMAKE_CURRENT_LIST_DIR}/shim/options.f --Mdir ${FOLDER}
          --prefix V${NAME} ${options} ${SOURCE})

string(TOUPPER SL_${BLOCK}_PORTS port_list)
file(GLOB parts ${FOLDER}/*.cpp)
list(TRANSFORM parts REPLACE "(.+)" "#include \"\\1\"\n")
file(WRITE ${FOLDER}.cpp "#include \"hooks.hpp\"\n" ${parts} "
extern \"C\" {
#include \"models/blocks/${BLOCK}/ports.h\"
}
#define SL_MODEL V${NAME}
#define SL_SHIM ${NAME}
#define SL_ROW(type, port, bits, traits, ...) \\
  SL_PORT(port, (traits) & SL_PORT_OUT, (traits) & SL_PORT_RESET, offsetof(sl_${BLOCK}_pins, port))
#define SL_PORTS ${port_list}(SL_ROW)
#include \"module.hpp\"
")
