sl_library(sl_tlm)
