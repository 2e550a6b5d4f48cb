weft_tests(cli test_support weft_cli)
add_dependencies(test_cli weft weft_library)
target_compile_definitions(test_cli PRIVATE WEFT_FOLDER="$<TARGET_FILE_DIR:weft>" SOURCE_DIR="${PROJECT_SOURCE_DIR}")
