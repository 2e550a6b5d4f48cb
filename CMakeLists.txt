cmake_minimum_required(VERSION 3.25)
project(weft VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Runs GPU shaders on the CPU")

option(WEFT_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_PYTHON "Build the Python package" OFF)
option(WEFT_WERROR "Treat warnings as errors" OFF)

include(cmake/Layers.cmake)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# A layer may use only those before it.
set(WEFT_LAYERS base ir image lang builtins rules opt lower simd codegen targets interp compiler interp/check spirv glsl stages runtime graphics host api vulkan cli)
foreach(layer IN LISTS WEFT_LAYERS)
  add_subdirectory(src/${layer})
endforeach()
if(WEFT_PYTHON)
  add_subdirectory(src/python)
endif()

include(cmake/Install.cmake)
add_subdirectory(examples/mesh EXCLUDE_FROM_ALL)
add_subdirectory(bench/expression EXCLUDE_FROM_ALL)
add_subdirectory(bench/frames EXCLUDE_FROM_ALL)
add_subdirectory(bench/race EXCLUDE_FROM_ALL)

if(WEFT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
