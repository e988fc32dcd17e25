sl_library(sl_ncu)
target_link_libraries(sl_ncu PUBLIC sl_models)
