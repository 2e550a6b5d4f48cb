#include "glsl/compile.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "spirv/reader.h"
#include "weft/error.h"

namespace weft::glsl {
namespace {

using testing::HasSubstr;

class Files : public testing::Test {
 protected:
  Files() { std::filesystem::create_directories(folder_ / "lib"); }
  ~Files() override { std::filesystem::remove_all(folder_); }

  std::string save(const std::string& name, std::string_view bytes) const {
    std::ofstream(folder_ / name, std::ios::binary) << bytes;
    return folder_ / name;
  }
  std::string save(const std::string& name, const std::vector<u32>& words) const {
    return save(name, std::string_view(reinterpret_cast<const char*>(words.data()), 4 * words.size()));
  }

  static std::string refusal(const std::string& path, const Options& options = {}) {
    try {
      spirv::read(load(path, options));
    } catch (const Error& error) {
      return error.what();
    }
    return "no error";
  }

  const std::filesystem::path folder_ = testing::TempDir() + "weft glsl " + std::to_string(getpid());
};

constexpr std::string_view kEmptyShader = "#version 450\nvoid main() {}\n";

TEST_F(Files, TakeIncludesAndDefinitions) {
  save("near.glsl", "#include <far.glsl>\nconst uint kNear = kFar + 1;\n");
  save("lib/far.glsl", "\xef\xbb\xbf#include \"beside.glsl\"\r\n");
  save("lib/beside.glsl", "const uint kFar = SIZE * FLAG;");
  const std::string path =
      save("a.comp", "#version 450\n#include \"near.glsl\"\nlayout(local_size_x = kNear) in; void main() {}");
  const std::vector<u32> words =
      load(path, {.defines = {"SIZE=(2 + 4)", "FLAG"}, .include_folders = {folder_ / "lib"}});
  EXPECT_EQ(spirv::read(words).local_size()[0], 7);
}

TEST_F(Files, GiveFileLineAndMessage) {
  const std::string header = save("bad.glsl", "\nint x = nothing;\n");
  EXPECT_THAT(refusal(save("a.comp", "#version 450\n#include \"bad.glsl\"\n")),
              testing::StartsWith(header + ":2: 'nothing' : undeclared identifier"));
  EXPECT_THAT(refusal(save("b.comp", "#version 450\n#include \"gone.glsl\"\n")),
              testing::ContainsRegex("b.comp:2: .*gone.glsl"));
  EXPECT_THAT(refusal(save("c.comp", "#version 450\n")), testing::ContainsRegex("c.comp: .*entry point"));
  EXPECT_THAT(refusal(save("d.comp", kEmptyShader), {.defines = {"A=1\n#error"}}), HasSubstr("on one line"));
}

TEST_F(Files, MayNotIncludeThemselvesForEver) {
  save("self.glsl", "#include \"self.glsl\"\n#include \"self.glsl\"\n");
  EXPECT_THAT(refusal(save("a.comp", "#version 450\n#include \"self.glsl\"\n")), HasSubstr("includes nest deeper"));
}

TEST_F(Files, MayBeSavedOnWindows) {
  EXPECT_EQ(load(save("A.COMP", "\xef\xbb\xbf#version 450\r\n// caf\xc3\xa9\r\nvoid main() {}\r\n")),
            load(save("a.comp", kEmptyShader)));
  EXPECT_THAT(refusal(save("wide.comp", std::string_view("\xff\xfe#\0v\0", 6))), HasSubstr("UTF-16"));
}

TEST_F(Files, KeepTextThatIsNotAscii) {
  const std::string accent = "\xc3\xa9";
  std::string comment = "//";
  for (u32 i = 0; i < 50'000; ++i) comment += accent;  // more than one instruction holds
  save(accent + ".glsl", "// " + accent);
  for (const std::string shift : {"", "a", "ab", "abc"}) {
    const std::string format = shift + accent;
    const std::string source = fmt::format(
        "#version 450\n#extension GL_EXT_debug_printf : enable\n#include \"{}.glsl\"\n"
        "void main() {{ debugPrintfEXT(\"{}\"); }}\n//{}{}",
        accent, format, shift, comment);
    const std::string path = save(format + ".comp", source);
    const ir::Module module = spirv::read(load(path, {.debug_info = true}));
    const std::vector<std::string> strings(module.strings.begin(), module.strings.end());
    EXPECT_THAT(strings, testing::IsSupersetOf({format, path, source}));
  }
  EXPECT_THAT(refusal(save(accent + ".comp", "#version 450\n#error " + accent)), HasSubstr(accent + ".comp:2: "));
}

TEST_F(Files, GiveTheirStageByName) {
  EXPECT_EQ(spirv::read(load(save("a.Vert.glsl", kEmptyShader))).stage, ir::Stage::Vertex);
  const auto stage = [&](const char* name, const std::string& layout) {
    return spirv::read(load(save(name, "#version 450\n" + layout + "void main() {}"))).stage;
  };
  EXPECT_EQ(stage("a.tesc", "layout(vertices = 3) out;"), ir::Stage::TessControl);
  EXPECT_EQ(stage("a.tese", "layout(quads) in;"), ir::Stage::TessEvaluation);
  EXPECT_EQ(stage("a.geom", "layout(points) in; layout(points, max_vertices = 1) out;"), ir::Stage::Geometry);
  EXPECT_EQ(spirv::read(load(save("a.glsl", kEmptyShader), {.stage = ir::Stage::Fragment})).stage, ir::Stage::Fragment);
}

TEST_F(Files, MayBeSpirvInEitherByteOrder) {
  const std::vector<u32> words = compile(kEmptyShader);
  std::vector<u32> swapped = words;
  for (u32& word : swapped) word = __builtin_bswap32(word);
  EXPECT_EQ(load(save("a.bin", words)), words);
  EXPECT_EQ(load(save("b.spv", swapped)), words);
}

TEST_F(Files, AreRefusedWithTheCause) {
  std::vector<u32> words = compile(kEmptyShader);
  EXPECT_THAT(refusal(folder_ / "gone.comp"), HasSubstr("gone.comp: No such file"));
  EXPECT_THAT(refusal(folder_), HasSubstr("Is a directory"));
  EXPECT_THAT(refusal(save("a.comp", "")), HasSubstr("is empty"));
  EXPECT_THAT(refusal(save("b.spv", kEmptyShader)), HasSubstr("magic number"));
  EXPECT_THAT(refusal(save("c.spv", "\x03\x02\x23\x07!")), HasSubstr("whole words"));
  EXPECT_THAT(refusal(save("a.HLSL", "[numthreads(1, 1, 1)]")), HasSubstr("compile it to SPIR-V first"));
  EXPECT_THAT(refusal(save("a.mesh", kEmptyShader)), HasSubstr("mesh, task and ray shaders are not supported"));
  words.pop_back();
  EXPECT_THAT(refusal(save("d.spv", words)), HasSubstr("invalid SPIR-V"));
}

TEST_F(Files, AreValidatedOnlyWhenAsked) {
  // glslang writes a source language, which may be one that no validator knows.
  std::vector<u32> words = compile(kEmptyShader);
  std::find(words.begin(), words.end(), 0x00030003)[1] = 999;
  EXPECT_EQ(refusal(save("a.spv", words)), "no error");
  EXPECT_THAT(refusal(save("a.spv", words), {.validates = true}), HasSubstr("a.spv: invalid SPIR-V, by SPIRV-Tools"));
}

TEST_F(Files, AreReadOnceWhereTheyAskToBe) {
  save("lib/maths.glsl", " # pragma  once // as in C\r\nuint twice(uint x) { return 2 * x; }");
  save("lib/noise.glsl", "#pragma once\n#include \"../lib/maths.glsl\"\n#include \"noise.glsl\"\n");
  save("again.glsl", "/*\n#pragma once\n*/ + 1\n");
  const std::string path = save("a.comp", R"(#version 450
    #include "lib/maths.glsl"
    #include "lib/noise.glsl"
    layout(local_size_x = 0
    #include "again.glsl"
    #include "again.glsl"
    ) in; void main() { twice(1); })");
  EXPECT_EQ(spirv::read(load(path)).local_size()[0], 2);
}

TEST_F(Files, MayHaveGodotsSections) {
  const std::string path = save("a.glsl", R"(#[versions]
    low = "#define LOW";
    #[vertex]
    #version 450
    void main() { nonsense; }
    #[compute]
    #version 450
    #VERSION_DEFINES
    layout(local_size_z = 128) in; void main() {})");
  EXPECT_EQ(spirv::read(load(path)).local_size()[2], 128);
  EXPECT_THAT(refusal(path, {.stage = ir::Stage::Vertex}), HasSubstr("a.glsl:5: 'nonsense'"));
  EXPECT_THAT(refusal(path, {.stage = ir::Stage::Fragment}), HasSubstr("none is #[fragment]"));
}

TEST(Glsl, TargetsTheVulkanThatIsAsked) {
  EXPECT_EQ(compile(kEmptyShader, {.vulkan_minor = 0})[1], 0x10000);
  EXPECT_EQ(compile(kEmptyShader, {.vulkan_minor = 3})[1], 0x10600);
}

TEST(Glsl, AssemblesWhatItDisassembles) {
  const std::string text = disassemble(compile(kEmptyShader));
  EXPECT_EQ(disassemble(assemble(disassemble(assemble(text)))), disassemble(assemble(text)));
  EXPECT_THAT(text, HasSubstr("OpEntryPoint GLCompute %main"));
  EXPECT_THROW(assemble("OpNonsense"), Error);
}

}  // namespace
}  // namespace weft::glsl
