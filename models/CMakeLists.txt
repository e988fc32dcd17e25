find_package(Threads REQUIRED)

sl_library(sl_models)
sl_join_by_lto(sl_models)
target_link_libraries(sl_models PUBLIC sl_tlm Threads::Threads m)
sl_embed(sl_models sl_builtin_kernels workload/language/builtin/*.kernel)
sl_embed(sl_models sl_presets gpu/presets/*.gpu)
