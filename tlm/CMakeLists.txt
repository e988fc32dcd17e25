find_package(Threads REQUIRED)

sl_library(sl_tlm)
target_link_libraries(sl_tlm PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
target_include_directories(sl_tlm SYSTEM PUBLIC ${XXHASH_INCLUDE_DIR})
target_link_libraries(sl_tlm PUBLIC ${XXHASH_LIBRARY})
