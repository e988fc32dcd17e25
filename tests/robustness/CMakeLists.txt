sl_tests(robustness_tests)
add_dependencies(robustness_tests sectorlab)

# AddressSanitizer has a malloc of its own.
add_library(failing_malloc MODULE failing_malloc.c)
sl_own_code(failing_malloc)
target_compile_options(failing_malloc PRIVATE -fno-sanitize=all)
if(SECTORLAB_SANITIZE)
  target_compile_definitions(robustness_tests PRIVATE SL_SANITIZED)
else()
  add_dependencies(robustness_tests failing_malloc)
  target_compile_definitions(robustness_tests PRIVATE
    SL_FAILING_MALLOC="$<TARGET_FILE:failing_malloc>")
endif()
