#include <filesystem>
#include <fstream>

#include "check/checker.h"
#include "twins.h"

namespace weft::test {
namespace {

using testing::HasSubstr;

TEST(Reports, EachPlaceComesOnceWithACount) {
  const std::vector<check::Report> reports = check_source(R"(
    layout(binding = 1) buffer Vectors { uvec4 vectors[]; };
    void main() {
      for (uint i = 0; i < 3; ++i) vectors[100 + id] = uvec4(i);
      vectors[200].x = 1;
    })");
  ASSERT_EQ(reports.size(), 2U);
  EXPECT_EQ(reports[0].count, 3U * 4 * 32);
  EXPECT_EQ(reports[1].count, 32U);
}

TEST(Reports, AModuleWithNoNamesOrLines) {
  const ir::Module module = [] {
    ir::Module stripped = from_glsl("layout(binding = 0) buffer B { uint v[]; }; void main() { v[5] = 1; }");
    for (ir::DataType& type : stripped.types)
      for (ir::Member& member : type.members) member.name.clear();
    return stripped;
  }();
  with_launch(module, {.buffers = {std::vector<u32>(2)}}, [&](const abi::Launch& launch) {
    EXPECT_EQ(to_text(check::Checker(module, {}).run(launch).at(0)),
              "weft: out-of-bounds: `<set 0 binding 0>.member0[5]` is outside an array of 2 (1 time)\n"
              "  written by invocation (0, 0, 0) of workgroup (0, 0, 0)\n");
  });
}

TEST(Reports, JsonCopesWithAnySourceText) {
  const std::string json = to_json(check_source("void main() { spare[99] = 1; }  // \"caf\xe9\"\r\n"));
  EXPECT_THAT(json, HasSubstr(R"("kind": "out-of-bounds")"));
  EXPECT_THAT(json, HasSubstr(R"("index": 99)"));
  EXPECT_THAT(json, HasSubstr("\\\"caf\xef\xbf\xbd\\\"\","));
  EXPECT_EQ(check::to_json({}), "{\n  \"reports\": []\n}\n");
}

TEST(Reports, ALogAddsUpCountsByShaderAndPlace) {
  const std::string path = testing::TempDir() + "weft_check_log_" + std::to_string(getpid());
  std::vector<check::Report> reports = check_source("void main() { spare[99] = 1; }");
  append_to_log(path, reports);
  append_to_log(path, reports);
  reports.at(0).shader = "another";
  append_to_log(path, reports);
  std::ofstream(path, std::ios::app) << "{\"kind\": \"cut sho";
  const std::vector<check::Report> merged = check::read_log(path);
  std::filesystem::remove(path);
  ASSERT_EQ(merged.size(), 2U);
  EXPECT_EQ(merged[0].count, 64U);
  EXPECT_EQ(to_text(merged[1]), to_text(reports[0]));
}

}  // namespace
}  // namespace weft::test
