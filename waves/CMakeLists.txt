include(libfst.cmake)

sl_library(sl_waves)
target_link_libraries(sl_waves PUBLIC sl_tlm PRIVATE sl_libfst m)
