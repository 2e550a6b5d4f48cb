find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(measure)
weft_layer(cli USES base ir image rules opt lower compiler check spirv spirv_writer glsl runtime binding graphics host measure)
target_link_libraries(weft_cli PRIVATE nlohmann_json::nlohmann_json)

add_subdirectory(main)
add_subdirectory(prover)
