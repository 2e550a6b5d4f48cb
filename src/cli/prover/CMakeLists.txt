add_executable(weft-prover main.cpp)
target_link_libraries(weft-prover PRIVATE weft_rule_checks)
target_include_directories(weft-prover PRIVATE ${PROJECT_BINARY_DIR}/layers/cli)
add_dependencies(weft weft-prover)
