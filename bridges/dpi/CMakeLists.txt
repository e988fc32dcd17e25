sl_library(sl_dpi)
target_include_directories(sl_dpi PUBLIC include)
target_link_libraries(sl_dpi PUBLIC sl_testbench)

# libsectorlab_dpi.so. A simulator loads it into a process that has its own C++ runtime, so it is
# apart from libsectorlab.so and holds only C.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(sl_dpi_shared SHARED $<TARGET_OBJECTS:sl_dpi>)
target_link_libraries(sl_dpi_shared PRIVATE sl_testbench)
target_link_options(sl_dpi_shared PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed)
set_target_properties(sl_dpi_shared PROPERTIES OUTPUT_NAME sectorlab_dpi EXPORT_NAME dpi
  VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(sl_dpi_shared INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
