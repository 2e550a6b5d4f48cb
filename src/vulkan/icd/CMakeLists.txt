add_library(weft_icd MODULE exports.cpp)
target_link_libraries(weft_icd PRIVATE weft_vulkan)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# A program that destroys its instance and not its device would unload the driver beneath the pool's threads.
target_link_options(weft_icd PRIVATE LINKER:--version-script=${exports},--as-needed,-z,nodelete)
set_target_properties(weft_icd PROPERTIES LINK_DEPENDS ${exports})
# Clang leaves a sanitizer's runtime for the program to supply.
if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_link_options(weft_icd PRIVATE LINKER:--no-undefined)
endif()

# The manifest names the driver by a path from itself, so the two can be moved together.
configure_file(weft_icd.json ${PROJECT_BINARY_DIR}/weft_icd.json COPYONLY)
