find_package(CLI11 REQUIRED)
find_package(Vulkan REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(bench_race ${sources})
target_link_libraries(bench_race PRIVATE CLI11::CLI11 fmt::fmt Vulkan::Vulkan)
target_compile_definitions(bench_race PRIVATE
  BENCH_DIR="${PROJECT_SOURCE_DIR}/bench" WEFT_MANIFEST="${PROJECT_BINARY_DIR}/weft_icd.json")
add_dependencies(bench_race weft_icd)
