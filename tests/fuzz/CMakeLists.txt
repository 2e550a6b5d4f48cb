# Each file is a libFuzzer target. Other presets than `fuzz` only compile them, so that they cannot rot.
function(weft_fuzzer name)
  if(WEFT_FUZZ)
    add_executable(fuzz_${name} ${name}.cpp)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${name}.cpp)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
endfunction()

weft_fuzzer(ir weft_ir)
weft_fuzzer(npy weft_binding)
weft_fuzzer(rules weft_rule_language)
weft_fuzzer(spirv weft_spirv)

# Linking the command for its one file would build the whole compiler.
target_include_directories(fuzz_npy PRIVATE ${PROJECT_BINARY_DIR}/layers/cli)
if(WEFT_FUZZ)
  target_sources(fuzz_npy PRIVATE ${PROJECT_SOURCE_DIR}/src/cli/npy.cpp)
endif()
