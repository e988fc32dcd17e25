add_test(NAME IncludeCheck COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/includes_test.py)
