#include "agreement.h"

#include <fmt/core.h>

namespace weft::test {
namespace {

constexpr Size kGroupCounts = {5, 2, 1};
constexpr u32 kWordCount = 4096;

constexpr std::string_view kPrelude = R"(
layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
layout(binding = 0) readonly buffer Data { uint data[]; };  // 4096 random words
layout(binding = 1) buffer Results { uint results[]; };
layout(binding = 2) buffer Spare { uint spare[]; };         // 4096 zeros
layout(push_constant) uniform Push { uint three, thousand; };
const uint SIZE = gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z;
#define me gl_LocalInvocationIndex
#define group (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x)
#define id (group * SIZE + me)
uint stir(uint a, uint b) { return (a ^ a >> 15) * 0x2c1b3c6du + b; }
uint test(uint x, uint u);
void main() { results[id] = test(data[id], data[4095 - group]); }
)";

}  // namespace

std::string name_of(Size size) { return fmt::format("{} x {} x {}", size[0], size[1], size[2]); }

bool expect_agreement(const ir::Module& module, const Dispatch& dispatch, const std::string& description) {
  try {
    if (!difference(dispatch.buffers, run_everywhere(module, dispatch)).empty()) return true;
    ADD_FAILURE() << description << ": the shader wrote nothing";
  } catch (const std::exception& error) {
    ADD_FAILURE() << description << ": " << error.what();
  }
  return false;
}

void expect_agreement(std::string_view declarations, std::string_view body) {
  const ir::Module module =
      from_glsl(fmt::format("{}{}\nuint test(uint x, uint u) {{{}}}", kPrelude, declarations, body));
  Dispatch dispatch{.buffers = {random_buffer(ir::Type::I32, kWordCount), {}, {ir::Type::I32, kWordCount}},
                    .groups = kGroupCounts,
                    .push = std::vector<u32>{3, 1000}};
  const bool has_subgroups = body.find("ubgroup") != std::string_view::npos;
  for (const u32 subgroup_size : std::span(kSubgroupSizes).first(has_subgroups ? std::size(kSubgroupSizes) : 1)) {
    for (const Size size : kSizes) {
      dispatch.buffers[1] = {ir::Type::I32, volume(size) * volume(kGroupCounts)};
      dispatch.options.spec_overrides = {{0, size[0]}, {1, size[1]}, {2, size[2]}};
      dispatch.options.subgroup_size = subgroup_size;
      const std::string description =
          fmt::format("workgroups of {}, subgroups of {}, {} threads", name_of(size), subgroup_size, dispatch.threads);
      if (!expect_agreement(module, dispatch, description)) return;
      dispatch.threads = dispatch.threads % 3 + 1;
    }
  }
}

}  // namespace weft::test
