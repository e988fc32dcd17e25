find_package(Threads REQUIRED)

# A request's way leads through many small files. An optimised GCC build joins them into one object
# by link-time optimisation, once, for the program, the shared library and the tests alike.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE STREQUAL Release AND NOT CMAKE_C_FLAGS MATCHES sanitize
   AND NOT SECTORLAB_SANITIZE)
  include(joined.cmake)
else()
  sl_library(sl_models)
endif()
target_link_libraries(sl_models PUBLIC sl_tlm Threads::Threads m)
sl_embed(sl_models sl_builtin_kernels kernel/builtin/*.kernel)
sl_embed(sl_models sl_presets config/presets/*.gpu)
