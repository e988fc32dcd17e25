# Only a header, since it has to be compiled with the C++ standard of the user's SystemC.
add_library(sl_systemc INTERFACE)
target_include_directories(sl_systemc INTERFACE include)
