add_test(NAME eval COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_evaluate.py)
set_tests_properties(eval PROPERTIES ENVIRONMENT ROWTALK=$<TARGET_FILE:rowtalk> TIMEOUT 900)
