cmake_minimum_required(VERSION 3.25)
project(shader_test LANGUAGES CXX)

if(NOT TARGET weft::weft)
  find_package(weft 0.1 REQUIRED)
endif()

add_executable(shader_test shader_test.cpp)
target_link_libraries(shader_test PRIVATE weft::weft)
target_compile_definitions(shader_test PRIVATE SHADER_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

enable_testing()
add_test(NAME examples.shader_test COMMAND shader_test)
