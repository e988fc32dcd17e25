sl_library(sl_api)
target_include_directories(sl_api PUBLIC include)
target_compile_definitions(sl_api PUBLIC SECTORLAB_VERSION="${PROJECT_VERSION}")
target_link_libraries(sl_api PUBLIC sl_accelsim sl_ncu sl_verilator sl_waves)

# libsectorlab.so. Its number stays 0, as the API only grows.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(sl_shared SHARED $<TARGET_OBJECTS:sl_api>)
target_include_directories(sl_shared INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(sl_shared PRIVATE sl_accelsim sl_ncu sl_verilator sl_waves m)
target_link_options(sl_shared PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed)
set_target_properties(sl_shared PROPERTIES OUTPUT_NAME sectorlab EXPORT_NAME sectorlab
  VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
