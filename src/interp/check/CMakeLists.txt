find_package(nlohmann_json REQUIRED)
weft_layer(check USES base ir image builtins opt interp compiler)
target_link_libraries(weft_check PRIVATE nlohmann_json::nlohmann_json)
