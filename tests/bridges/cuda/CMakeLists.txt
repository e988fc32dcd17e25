sl_tests(cuda_tests sl_cuda)
target_compile_definitions(cuda_tests PRIVATE SL_CXX_COMPILER="${CMAKE_CXX_COMPILER}")
add_dependencies(cuda_tests sectorlab)
