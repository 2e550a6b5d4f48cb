add_executable(bench_expression EXCLUDE_FROM_ALL main.cpp ${PROJECT_SOURCE_DIR}/examples/expression/expression.cpp)
target_include_directories(bench_expression PRIVATE ${PROJECT_SOURCE_DIR}/examples/expression)
target_link_libraries(bench_expression PRIVATE weft::weft fmt::fmt ${CMAKE_DL_LIBS})
