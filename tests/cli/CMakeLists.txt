weft_tests(cli)
add_dependencies(test_cli weft weft_icd)
target_compile_definitions(test_cli PRIVATE WEFT_FOLDER="$<TARGET_FILE_DIR:weft>" SOURCE_DIR="${PROJECT_SOURCE_DIR}")
