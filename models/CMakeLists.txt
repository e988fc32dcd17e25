sl_library(sl_models)
target_link_libraries(sl_models PUBLIC sl_tlm)
