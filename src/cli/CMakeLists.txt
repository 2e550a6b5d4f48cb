find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(spng REQUIRED IMPORTED_TARGET spng)

add_subdirectory(measure)
weft_layer(cli USES rule_checks opt spirv spirv_writer glsl x86 runtime binding measure LINKS PkgConfig::spng)
target_link_libraries(weft_cli PRIVATE nlohmann_json::nlohmann_json)

# Nothing refers to a subcommand's file, so the linker must be told to keep it.
add_executable(weft main/main.cpp)
target_link_libraries(weft PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,weft_cli> CLI11::CLI11)
target_compile_definitions(weft PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
# Arguments are parsed once, and optimising CLI11 takes most of a minute.
target_compile_options(weft PRIVATE -O0)
