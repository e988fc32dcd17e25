sl_library(sl_api)
target_link_libraries(sl_api PUBLIC sl_accelsim sl_ncu)
