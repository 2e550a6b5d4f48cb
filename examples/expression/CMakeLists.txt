cmake_minimum_required(VERSION 3.25)
project(expression LANGUAGES CXX)

if(NOT TARGET weft::weft)
  find_package(weft 0.1 REQUIRED)
endif()

add_library(expression_compiler STATIC expression.cpp)
target_include_directories(expression_compiler PUBLIC .)
target_link_libraries(expression_compiler PUBLIC weft::weft)

add_executable(expression main.cpp)
target_link_libraries(expression PRIVATE expression_compiler)

enable_testing()
add_test(NAME examples.expression COMMAND expression "x < 2 ? -y : sqrt(x * x + y * y) / max(z, 1)" 1,2,3 3,4,2)
set_tests_properties(examples.expression PROPERTIES PASS_REGULAR_EXPRESSION "^-2\n2.5\n$")
