sl_library(sl_yosys)
target_link_libraries(sl_yosys PUBLIC sl_verilator PRIVATE Jansson::Jansson)
sl_embed(sl_yosys sl_yosys_files *.v)
