sl_library(sl_testbench)
target_link_libraries(sl_testbench PUBLIC sl_models)
