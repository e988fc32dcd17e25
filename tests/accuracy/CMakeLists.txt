# The sanitizers would make these slow, and change no figure.
if(NOT SECTORLAB_SANITIZE)
  set(check python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/accuracy.py --check
            --program $<TARGET_FILE:sectorlab>)
  add_test(NAME Accuracy.SmallLaunchesAreAsTheManualClaims COMMAND ${check} --quick)
  add_test(NAME SlowAccuracy.AllIsAsTheManualClaims COMMAND ${check})
  set_tests_properties(SlowAccuracy.AllIsAsTheManualClaims PROPERTIES TIMEOUT 3600)
endif()
add_test(NAME Accuracy.Scoring COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/accuracy_test.py)
