# Each file is a libFuzzer target. Other presets than `address` only compile them, so that they cannot rot.
function(weft_fuzzer name)
  if(WEFT_FUZZ)
    add_executable(fuzz_${name} ${name}.cpp)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${name}.cpp)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
endfunction()

weft_fuzzer(blocks weft_image)
weft_fuzzer(ir weft_ir)
weft_fuzzer(npy weft_binding)
weft_fuzzer(rules weft_rule_language)
weft_fuzzer(spirv weft_spirv)

# Linking the layer for its one file would build the whole compiler.
target_include_directories(fuzz_npy PRIVATE ${PROJECT_BINARY_DIR}/layers/host)
if(WEFT_FUZZ)
  target_sources(fuzz_npy PRIVATE ${PROJECT_SOURCE_DIR}/src/host/data/npy.cpp)
endif()

# Only the parsers tell the fuzzer what they cover, since the tests run on the same libraries. Those that hold hot loops
# of the tests leave their comparisons untraced.
if(WEFT_FUZZ)
  foreach(parser weft_image weft_ir weft_rule_language weft_spirv fuzz_npy)
    target_compile_options(${parser} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
  endforeach()
  foreach(parser weft_rule_language weft_spirv fuzz_npy)
    target_compile_options(${parser} PRIVATE -fsanitize-coverage=trace-cmp)
  endforeach()
endif()
