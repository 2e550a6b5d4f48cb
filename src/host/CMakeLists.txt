# What the command and the Python package share: users' files, arrays and dialects of GLSL, and drawing with them.
find_package(nlohmann_json REQUIRED)
weft_layer(host USES base ir image opt check spirv glsl runtime binding graphics LINKS weft_png)
target_link_libraries(weft_host PRIVATE nlohmann_json::nlohmann_json)
