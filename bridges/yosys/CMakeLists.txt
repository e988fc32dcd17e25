if(NOT JANSSON_FOUND)
  return() # Yosys reports in JSON
endif()

sl_library(sl_yosys)
target_link_libraries(sl_yosys PUBLIC sl_verilator PRIVATE PkgConfig::JANSSON)
sl_embed(sl_yosys sl_yosys_files *.v)
