sl_tests(tlm_tests sl_tlm)
