sl_library(sl_cuda)
sl_embed(sl_cuda sl_cuda_runtime runtime/*.cuh)
target_link_libraries(sl_cuda PUBLIC sl_models)
