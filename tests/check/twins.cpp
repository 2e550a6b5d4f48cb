#include "twins.h"

#include <numeric>

#include "check/checker.h"
#include "spirv/reader.h"
#include "support/twin_source.h"

namespace weft::test {
namespace {

constexpr std::string_view kDeclarations = R"(
#extension GL_KHR_memory_scope_semantics : enable
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) coherent buffer Spare { uint spare[]; };
#define me gl_LocalInvocationIndex
#define group gl_WorkGroupID.x
#define id gl_GlobalInvocationID.x
#line 1
)";

std::string text_of(const std::vector<check::Report>& reports) {
  std::string text;
  for (const check::Report& report : reports) text += to_text(report);
  return text;
}

}  // namespace

std::vector<check::Report> check_source(std::string_view source, Dispatch dispatch) {
  std::vector<u32> counting(32);
  std::iota(counting.begin(), counting.end(), 0);
  dispatch.buffers.insert(dispatch.buffers.begin(), {counting, std::vector<u32>(32)});
  dispatch.groups = {2, 1, 1};
  const ir::Module module =
      spirv::read(compile_glsl(std::string(kDeclarations) += source, true), {.keeps_variables = true});
  const check::Checker checker(module, dispatch.options);
  std::vector<check::Report> reports;
  std::vector<std::span<std::byte>> addressable;
  dispatch.adjust = [&, adjust = dispatch.adjust](abi::Launch& launch, std::span<abi::Descriptor> descriptors) {
    if (adjust) adjust(launch, descriptors);
    addressable.emplace_back(descriptors[0].data, descriptors[0].size);
  };
  with_launch(module, dispatch,
              [&](const abi::Launch& launch) { reports = checker.run(launch, {.addressable = addressable}); });
  return reports;
}

void expect_clean(std::string_view source) { EXPECT_EQ(text_of(check_source(source)), "") << source; }

check::Report expect_fault(check::Kind kind, std::string_view expected, std::string_view twins,
                           const Dispatch& dispatch) {
  SCOPED_TRACE(twins);
  EXPECT_EQ(text_of(check_source(twin_of(twins, false), dispatch)), "");
  std::vector<check::Report> reports = check_source(twin_of(twins, true), dispatch);
  EXPECT_EQ(reports.size(), 1U) << text_of(reports);
  if (reports.empty()) return {};
  EXPECT_THAT(to_text(reports[0]),
              testing::StartsWith("weft: " + std::string(check::kKindNames[static_cast<u32>(kind)])));
  EXPECT_THAT(to_text(reports[0]), testing::HasSubstr(std::string(expected)));
  return reports[0];
}

}  // namespace weft::test
