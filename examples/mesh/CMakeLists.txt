# An ordinary Vulkan program, which links nothing of Weft's.
cmake_minimum_required(VERSION 3.25)
project(mesh LANGUAGES CXX)

find_package(Vulkan 1.3 REQUIRED COMPONENTS glslangValidator)
find_package(PkgConfig REQUIRED)
pkg_check_modules(spng REQUIRED IMPORTED_TARGET spng)

add_executable(mesh main.cpp gpu.cpp model.cpp)
target_compile_features(mesh PRIVATE cxx_std_20)
target_link_libraries(mesh PRIVATE Vulkan::Vulkan PkgConfig::spng)
target_include_directories(mesh SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

foreach(stage vert frag)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/mesh.${stage})
  add_custom_command(OUTPUT mesh_${stage}.h DEPENDS ${source}
    COMMAND Vulkan::glslangValidator -V --quiet --vn mesh_${stage} -o mesh_${stage}.h ${source})
  target_sources(mesh PRIVATE mesh_${stage}.h)
endforeach()
