# Every build has AArch64, whose code any host can list. x86's encoder and its feature tests need an x86 host.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  find_package(xbyak REQUIRED)
  weft_layer(targets USES base ir rules simd codegen)
  target_link_libraries(weft_targets PRIVATE xbyak::xbyak)
else()
  weft_layer(targets USES base ir rules simd codegen WITHOUT x86)
endif()
