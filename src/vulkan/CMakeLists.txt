find_package(Vulkan 1.3 REQUIRED)
find_package(nlohmann_json REQUIRED)
weft_layer(vulkan USES spirv runtime LINKS Vulkan::Headers)
target_link_libraries(weft_vulkan PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(weft_vulkan PUBLIC VK_NO_PROTOTYPES PRIVATE WEFT_VERSION="${PROJECT_VERSION}"
  WEFT_VERSION_NUMBERS=${PROJECT_VERSION_MAJOR},${PROJECT_VERSION_MINOR},${PROJECT_VERSION_PATCH})

add_library(weft_icd MODULE icd/exports.cpp)
target_link_libraries(weft_icd PRIVATE weft_vulkan)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/icd/exports.map)
# A program that destroys its instance and not its device would unload the driver beneath the pool's threads.
target_link_options(weft_icd PRIVATE LINKER:--version-script=${exports},--as-needed,-z,nodelete)
set_target_properties(weft_icd PROPERTIES LINK_DEPENDS ${exports})
# Clang leaves a sanitizer's runtime for the program to supply.
if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_link_options(weft_icd PRIVATE LINKER:--no-undefined)
endif()

# The manifest names the driver by a path from itself, so the two can be moved together.
configure_file(icd/weft_icd.json ${PROJECT_BINARY_DIR}/weft_icd.json COPYONLY)
