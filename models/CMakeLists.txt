find_package(Threads REQUIRED)

add_library(sl_models_files STATIC)
sl_own_code(sl_models_files)
target_compile_options(sl_models_files PRIVATE -fPIC)
sl_embed(sl_models_files sl_builtin_kernels workload/language/builtin/*.kernel)
sl_embed(sl_models_files sl_presets gpu/presets/*.gpu)

sl_library(sl_models)
target_link_libraries(sl_models PUBLIC sl_models_files sl_tlm Threads::Threads m)
get_target_property(sources sl_models SOURCES)
list(FILTER sources EXCLUDE REGEX /train\\.c$)
set_target_properties(sl_models PROPERTIES SOURCES "${sources}")

if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE STREQUAL Release
   AND NOT CMAKE_C_FLAGS MATCHES sanitize AND NOT SECTORLAB_SANITIZE)
  include(optimise/optimise.cmake)
endif()
