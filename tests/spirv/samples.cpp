#include "samples.h"

#include <fmt/core.h>

#include <numeric>
#include <set>

#include "glsl/compile.h"

namespace weft::test {
namespace {

std::vector<u32> counting(u32 first, u32 count) {
  std::vector<u32> words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

std::string constants_named_in(const std::string& text) {
  std::set<unsigned long> values;
  for (size_t at = text.find("%u"); at != std::string::npos; at = text.find("%u", at + 1))
    if (std::isdigit(text[at + 2]) != 0) values.insert(std::strtoul(&text[at + 2], nullptr, 10));
  std::string constants;
  for (const unsigned long value : values) constants += fmt::format("%u{0} = OpConstant %uint {0}\n", value);
  return constants;
}

}  // namespace

std::vector<Sample> all_samples() {
  std::vector<Sample> all = glsl_samples();
  for (const std::vector<Sample>& more : {assembly_samples(), pointer_samples(), interface_samples()})
    all.insert(all.end(), more.begin(), more.end());
  return all;
}

std::vector<u32> sample_named(std::string_view name) {
  for (const Sample& sample : all_samples())
    if (sample.name == name) return sample.words();
  throw std::logic_error("no such sample");
}

Dispatch sample_dispatch() {
  return {.buffers = {counting(0, kSampleInvocations), counting(100, 64)}, .push = counting(100, 16)};
}

std::vector<u32> run_sample(const ir::Module& module, const Dispatch& dispatch) {
  return run_everywhere(module, dispatch)[0].as<u32>();
}

std::vector<u32> from_function(std::string_view source) {
  return compile_glsl(fmt::format(R"({}
    layout(local_size_x = 16) in;
    layout(binding = 0) buffer Data {{ uint data[]; }};
    void main() {{ data[gl_LocalInvocationIndex] = f(data[gl_LocalInvocationIndex]); }})",
                                  source));
}

std::vector<u32> Assembly::operator()() const {
  const bool is_old = version < 0x10300;
  std::string interface = version >= 0x10400 ? "%index %data" : "%index";
  for (size_t at = 0; version >= 0x10400 && (at = globals.find(" = OpVariable", at + 1)) != std::string::npos;)
    interface += " " + globals.substr(globals.rfind('%', at), at - globals.rfind('%', at));
  return glsl::assemble(
      fmt::format(R"(
        OpCapability Shader
        {0}
        OpMemoryModel {9} GLSL450
        OpEntryPoint GLCompute %main "main" {1}
        OpExecutionMode %main LocalSize 16 1 1
        {2}
        OpDecorate %index BuiltIn LocalInvocationIndex
        OpDecorate %words ArrayStride 4
        OpDecorate %Data {3}
        OpMemberDecorate %Data 0 Offset 0
        OpDecorate %data DescriptorSet 0
        OpDecorate %data Binding 0
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %float = OpTypeFloat 32
        %action = OpTypeFunction %void
        %words = OpTypeRuntimeArray %uint
        %Data = OpTypeStruct %words
        %DataPtr = OpTypePointer {4} %Data
        %WordPtr = OpTypePointer {4} %uint
        %InputPtr = OpTypePointer Input %uint
        %LocalPtr = OpTypePointer Function %uint
        %data = OpVariable %DataPtr {4}
        %index = OpVariable %InputPtr Input
        {5}
        {6}
        %main = OpFunction %void None %action
        %entry = OpLabel
        %id = OpLoad %uint %index
        %out = OpAccessChain %WordPtr %data %u0 %id
        %x = OpLoad %uint %out
        {7}
        OpFunctionEnd
        {8})",
                  capabilities, interface, decorations, is_old ? "BufferBlock" : "Block",
                  is_old ? "Uniform" : "StorageBuffer", constants_named_in("%u0 " + globals + body + functions),
                  globals, body, functions, addressing),
      version);
}

std::string error_of(Error::Kind kind, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.kind() == kind ? error.what() : "an error of another kind";
  }
  return "no error";
}

}  // namespace weft::test
