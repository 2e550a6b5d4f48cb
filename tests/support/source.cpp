#include "glsl/compile.h"
#include "spirv/reader.h"
#include "support/run.h"

namespace weft::test {
namespace {

constexpr std::string_view kPreamble = R"(#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : enable
#extension GL_EXT_shader_16bit_storage : enable
#extension GL_EXT_shader_8bit_storage : enable
#extension GL_EXT_scalar_block_layout : enable
#extension GL_EXT_shader_atomic_float : enable
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_KHR_shader_subgroup_ballot : enable
#extension GL_KHR_shader_subgroup_clustered : enable
#extension GL_KHR_shader_subgroup_quad : enable
#extension GL_KHR_shader_subgroup_shuffle : enable
#extension GL_KHR_shader_subgroup_shuffle_relative : enable
#extension GL_KHR_shader_subgroup_vote : enable
#line 1
)";

}  // namespace

std::vector<u32> compile_glsl(std::string_view source, bool debug_info) {
  std::string text(source.find("#version") == std::string_view::npos ? kPreamble : "");
  text += source;
  return glsl::compile(text, {.path = "test.comp", .debug_info = debug_info});
}

ir::Module from_glsl(std::string_view source, bool debug_info) { return spirv::read(compile_glsl(source, debug_info)); }

ir::Module from_assembly(std::string_view spirv_text) { return spirv::read(glsl::assemble(spirv_text)); }

}  // namespace weft::test
