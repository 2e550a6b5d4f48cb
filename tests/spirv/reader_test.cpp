// What the reader makes of a module, beyond its answers.
#include "spirv/reader.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>

#include "glsl/compile.h"
#include "ir/text/text.h"
#include "samples.h"
#include "spirv/writer/write.h"

namespace weft::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<ir::Inst> find_all(const ir::Module& module, ir::Op op) {
  std::vector<ir::Inst> found;
  for (const ir::Function& function : module.functions)
    for (const ir::Value value : function.values())
      if (function[value].op == op) found.push_back(function[value]);
  return found;
}

ir::Module read_floats(const std::string& statements, const spirv::ReadOptions& options = {}) {
  return spirv::read(
      compile_glsl("layout(binding = 0) buffer B { float a, b, c, r; float16_t h; }; void main() {" + statements + "}"),
      options);
}

size_t fused_count(const std::string& statements, const spirv::ReadOptions& options = {}) {
  return find_all(read_floats(statements, options), ir::Op::Ffma).size();
}

TEST(Reader, FusesOnlyWhatIsWrittenAsOneExpression) {
  EXPECT_EQ(fused_count("r = a * b + c;"), 1);
  EXPECT_EQ(fused_count("r = dot(vec3(a, b, c), vec3(c, a, r));"), 2);
  EXPECT_EQ(fused_count("float t = a * b; r = t + c;"), 0);
  EXPECT_EQ(fused_count("precise float t = a * b + c; r = t;"), 0);
  EXPECT_EQ(fused_count("h = h * h + h;"), 0);
  EXPECT_EQ(fused_count("r = a * b + c;", {.fuses = false}), 0);
}

TEST(Reader, LetsNothingOutsideAnExpressionChangeAPosition) {
  const auto read_vertex = [](const std::string& statement) {
    const std::string source = "#version 450\nlayout(location = 0) in vec4 a; void main() {" + statement + "}";
    return spirv::read(glsl::compile(source, {.stage = ir::Stage::Vertex}), {.fast_math = true});
  };
  const ir::Module sum = read_vertex("gl_Position = a * a + a;");
  EXPECT_EQ(find_all(sum, ir::Op::Ffma).size(), 0);
  EXPECT_THAT(find_all(sum, ir::Op::Fadd),
              testing::AllOf(testing::SizeIs(4), Each(testing::Field(&ir::Inst::flags, 0))));
  EXPECT_EQ(find_all(read_vertex("gl_Position.x = dot(a, a);"), ir::Op::Ffma).size(), 3);
}

TEST(Reader, KeepsCapturedOutputsThatAreNeverWritten) {
  const ir::Module module = spirv::read(sample_named("geometry"));
  EXPECT_TRUE(std::ranges::any_of(
      module.variables, [&](const ir::Variable& variable) { return module.types[variable.type].name == "Spare"; }));
}

TEST(Reader, FusesBothSidesOfASubtraction) {
  const Dispatch dispatch{.buffers = {std::vector<float>{4097, 4097, 16785408, 0, 0}}};
  EXPECT_EQ(run_everywhere(read_floats("r = a * b - c;"), dispatch)[0].as<float>()[3], 1);
  EXPECT_EQ(run_everywhere(read_floats("r = c - a * b;"), dispatch)[0].as<float>()[3], -1);
}

TEST(Reader, LeavesAProductWithTwoUsesRounded) {
  const ir::Module module = spirv::read(Assembly{.body = R"(
    %f = OpConvertUToF %float %x
    %product = OpFMul %float %f %f
    %negated = OpFNegate %float %product
    %sum = OpFAdd %float %product %negated
    OpReturn)"}());
  EXPECT_EQ(find_all(module, ir::Op::Ffma).size(), 0);
}

TEST(Reader, MultipliesOnlyByAnExactReciprocal) {
  EXPECT_EQ(find_all(read_floats("r = a / -8.0;"), ir::Op::Fdiv).size(), 0);
  EXPECT_EQ(find_all(read_floats("r = a / 3.0;"), ir::Op::Fdiv).size(), 1);
  EXPECT_EQ(find_all(read_floats("r = a / uintBitsToFloat(0x7f000000u);"), ir::Op::Fdiv).size(), 1);
}

TEST(Reader, GivesFastMathToAllButPreciseOps) {
  const ir::Module module = read_floats("precise float t = a + b; r = t + c;", {.fast_math = true});
  const std::vector<ir::Inst> sums = find_all(module, ir::Op::Fadd);
  ASSERT_EQ(sums.size(), 2);
  EXPECT_EQ(sums[0].flags, ir::kPrecise);
  EXPECT_EQ(sums[1].flags, ir::kAllLiberties);
}

TEST(Reader, FlagsLoadsByWhoMayWriteTheMemory) {
  const auto flags_with = [](const std::string& output) {
    const ir::Module module = from_glsl(R"(
      layout(binding = 0) uniform U { uint uniformly; };
      layout(binding = 1) buffer M { readonly uint fixed_member; uint plain; coherent uint watched; };
      layout(binding = 2) readonly buffer R { uint may_alias; };
      layout(binding = 3) restrict readonly buffer V { uint alone; };
      layout(binding = 4) )" + output + R"( buffer W { uint written; };
      void main() { written = uniformly + fixed_member + plain + watched + may_alias + alone; })");
    std::vector<ir::Flags> flags;
    for (const ir::Inst& load : find_all(module, ir::Op::Load)) flags.push_back(load.flags);
    return flags;
  };
  constexpr ir::Flags kFixed = ir::kInvariant;
  EXPECT_THAT(flags_with(""), ElementsAre(kFixed, 0, 0, ir::kVolatile, 0, kFixed));
  EXPECT_THAT(flags_with("restrict"), ElementsAre(kFixed, kFixed, 0, ir::kVolatile, kFixed, kFixed));
}

TEST(Reader, LetsAReadonlyBindingBeTheBufferThatIsWritten) {
  const ir::Module module = from_glsl(R"(
    layout(binding = 0) buffer B { uint b[]; };
    layout(binding = 1) readonly buffer A { uint a[]; };
    void main() { for (int i = 1; i < 6; ++i) b[i] = a[i - 1] + a[i]; })");
  Dispatch dispatch{.buffers = {std::vector<u32>{1, 2, 3, 4, 5, 6}, std::vector<u32>(6)}};
  dispatch.adjust = [](abi::Launch&, std::span<abi::Descriptor> descriptors) { descriptors[1] = descriptors[0]; };
  EXPECT_THAT(run_sample(module, dispatch), ElementsAre(1, 3, 6, 10, 15, 21));
}

TEST(Reader, MakesTablesOfWhatNothingChanges) {
  std::vector<size_t> sizes;
  for (const ir::Variable& variable : spirv::read(sample_named("tables")).variables)
    if (!variable.table.empty()) sizes.push_back(variable.table.size());
  EXPECT_THAT(sizes, testing::UnorderedElementsAre(4, 6));
}

TEST(Reader, LeavesTheCheckerAnArrayThatMayBeReadBeforeItIsSet) {
  const auto has_table = [](const std::string& statements) {
    const ir::Module module =
        spirv::read(from_function("uint f(uint x) { uint t[2]; " + statements + " }"), {.keeps_variables = true});
    return std::any_of(module.variables.begin(), module.variables.end(),
                       [](const auto& it) { return !it.table.empty(); });
  };
  EXPECT_FALSE(has_table("if (x > 1) t = uint[](5, 6); return t[x];"));
  EXPECT_FALSE(has_table("x = t[x]; t = uint[](5, 6); return t[x];"));
  EXPECT_TRUE(has_table("t = uint[](5, 6); if (x > 1) return t[x]; return 0;"));
  EXPECT_TRUE(has_table("if (x > 1) { t = uint[](5, 6); return t[x]; } return 0;"));
}

TEST(Reader, KeepsVariablesInMemoryOnlyWhenAsked) {
  EXPECT_EQ(find_all(read_floats("vec2 t; t.x = a; r = t.x;"), ir::Op::Temporary).size(), 0);
  EXPECT_THAT(ir::print(read_floats("vec2 t; t.x = a; r = t.x;", {.keeps_variables = true})),
              HasSubstr("temporary[@t]"));
}

TEST(Reader, LeavesOutBlocksThatNothingExits) {
  EXPECT_EQ(find_all(read_floats("for (int i = 0; i < 9; ++i) { if (a < b) break; a += c; }"), ir::Op::Block).size(),
            1);
}

TEST(Reader, KeepsUnusedResourcesOnlyWhenAsked) {
  const std::vector<u32> words = sample_named("vertex");
  EXPECT_THAT(ir::print(spirv::read(words)), testing::Not(HasSubstr("never_read")));
  EXPECT_THAT(ir::print(spirv::read(words, {.keeps_unused = true})),
              testing::AllOf(HasSubstr("never_read"), HasSubstr("Unused")));
}

TEST(Reader, KeepsLinesAndTheirText) {
  const ir::Module module = from_glsl("layout(binding = 0) buffer B { uint r; };\nvoid main() {\n  r = 7;\n}", true);
  const ir::SourceLine line = module.locations[find_all(module, ir::Op::Store).at(0).location];
  EXPECT_EQ(line.line, 3);
  EXPECT_EQ(module.strings[line.file], "test.comp");
  EXPECT_THAT(module.strings[line.text], HasSubstr("r = 7;"));

  const ir::Module other = spirv::read(sample_named("debug_information"));
  const ir::SourceLine other_line = other.locations[find_all(other, ir::Op::Store).at(0).location];
  EXPECT_EQ(other_line.line, 42);
  EXPECT_EQ(other.strings[other_line.text], "first line");
}

TEST(Reader, TakesEitherByteOrder) {
  std::vector<u32> words = sample_named("calls");
  const std::string expected = ir::print(spirv::read(words));
  for (u32& word : words) word = __builtin_bswap32(word);
  EXPECT_EQ(ir::print(spirv::read(words)), expected);
}

TEST(Reader, LeavesArrayLengthsToSpecialisation) {
  Dispatch dispatch = sample_dispatch();
  dispatch.options.spec_overrides = {{3, 5}, {4, 0}};
  EXPECT_EQ(run_sample(spirv::read(sample_named("arrays_sized_by_spec_constants")), dispatch)[2], 6 * 2 + 10);
}

TEST(Reader, CopiesALargeArrayOnce) {
  const ir::Module module = spirv::read(
      from_function("uint f(uint x) { uint a[2000], b[2000]; a[x] = x; b = a; a[x] = 0; return b[x] + 1; }"));
  EXPECT_EQ(find_all(module, ir::Op::Loop).size(), 1);
  EXPECT_EQ(run_sample(module)[7], 8);
}

TEST(Reader, ReadsALargeValueAsItWasWhenItWasLoaded) {
  for (const char* length : {"%u40", "%u400", "%u4000"}) {
    const ir::Module module = spirv::read(Assembly{.globals = std::string("%List = OpTypeArray %uint ") + length + R"(
      %ListPtr = OpTypePointer Private %List
      %CellPtr = OpTypePointer Private %uint
      %list = OpVariable %ListPtr Private
      %copy = OpVariable %ListPtr Private)",
                                                   .body = R"(
      %cell = OpAccessChain %CellPtr %list %u39
      OpStore %cell %x
      %before = OpLoad %List %list
      OpStore %cell %u1000
      %after = OpLoad %List %list
      OpStore %copy %after
      %old = OpCompositeExtract %uint %before 39
      %new = OpCompositeExtract %uint %after 39
      %copied = OpAccessChain %CellPtr %copy %u39
      %again = OpLoad %uint %copied
      %sum = OpIAdd %uint %old %new
      %r = OpIAdd %uint %sum %again
      OpStore %out %r
      OpReturn)"}());
    EXPECT_EQ(run_sample(module)[7], 2007) << length;
  }
}

TEST(Reader, ClearsALargeArrayWithoutATableOfZeros) {
  const ir::Module module = spirv::read(Assembly{.globals = R"(
    %Tile = OpTypeArray %uint %u2000
    %TilePtr = OpTypePointer Private %Tile
    %CellPtr = OpTypePointer Private %uint
    %null = OpConstantNull %Tile
    %tile = OpVariable %TilePtr Private)",
                                                 .body = R"(
    %cell = OpAccessChain %CellPtr %tile %u1999
    OpStore %cell %u7
    OpStore %tile %null
    %r = OpLoad %uint %cell
    OpStore %out %r
    OpReturn)"}());
  EXPECT_EQ(module.variables.size(), 2);
  EXPECT_THAT(run_sample(module), Each(0));
}

TEST(Reader, TakesAnUnusedUndefinedValueOfAnyType) {
  const Assembly shader{.body = "%nothing = OpUndef %words\n OpStore %out %u7\n OpReturn"};
  EXPECT_THAT(run_sample(spirv::read(shader())), Each(7));
}

TEST(Reader, OrdersZerosUnderFloatControls) {
  // The low bits of each invocation's number are the signs of its three zeros.
  const auto signs = [](const std::string& capability, const std::string& instruction) {
    const Assembly shader{.capabilities = "OpCapability " + capability + "\n %glsl = OpExtInstImport \"GLSL.std.450\"",
                          .body = R"(
      %second = OpShiftRightLogical %uint %id %u1
      %third = OpShiftRightLogical %uint %id %u2
      %a_bits = OpShiftLeftLogical %uint %id %u31
      %b_bits = OpShiftLeftLogical %uint %second %u31
      %c_bits = OpShiftLeftLogical %uint %third %u31
      %a = OpBitcast %float %a_bits
      %b = OpBitcast %float %b_bits
      %c = OpBitcast %float %c_bits
      %zero = OpExtInst %float %glsl )" +
                                  instruction +
                                  R"(
      %bits = OpBitcast %uint %zero
      %sign = OpShiftRightLogical %uint %bits %u31
      OpStore %out %sign
      OpReturn)"};
    const std::vector<u32> results = run_sample(spirv::read(shader()));
    std::string text;
    for (u32 i = 0; i < 8; ++i) text += results[i] != 0 ? '-' : '+';
    return text;
  };
  for (const char* capability : {"!6029", "SignedZeroInfNanPreserve"}) {
    for (const std::string family : {"F", "N"}) {
      EXPECT_EQ(signs(capability, family + "Min %a %b"), "+---+---");
      EXPECT_EQ(signs(capability, family + "Max %a %b"), "+++-+++-");
      EXPECT_EQ(signs(capability, family + "Clamp %a %b %c"), "+++-----");
    }
  }
}

TEST(Reader, ChoosesAnEntryPointByName) {
  const std::vector<u32> words = sample_named("two_entry_points");
  EXPECT_EQ(run_sample(spirv::read(words, {.entry_point = "one"}))[0], 3);
  EXPECT_EQ(run_sample(spirv::read(words, {.entry_point = "two"}))[0], 10);
  EXPECT_THAT(error_of(Error::Kind::Invalid, [&] { spirv::read(words); }), HasSubstr("one, two"));
  EXPECT_THAT(error_of(Error::Kind::Invalid, [&] { spirv::read(words, {.entry_point = "x"}); }), HasSubstr("one, two"));
}

TEST(Reader, FollowsBufferDeviceAddresses) {
  // Two nodes of four words each: the first has the value 1 and leads to the second.
  Dispatch dispatch{.buffers = {std::vector<u32>{0, 0, 1, 0, 0, 0, 0, 0}}};
  u64 first = 0;
  dispatch.adjust = [&](abi::Launch& launch, std::span<abi::Descriptor> descriptors) {
    first = std::bit_cast<u64>(descriptors[0].data);
    const std::array<u64, 2> addresses{first, first + 16};
    std::memcpy(descriptors[0].data, &addresses[1], 8);
    std::memcpy(launch.push.data(), addresses.data(), 16);
  };
  for (const Engine engine : engines()) {
    const std::vector<u64> after = run(spirv::read(sample_named("addresses")), dispatch, engine)[0].as<u64>();
    EXPECT_THAT(after, ElementsAre(first + 16, 1, first + 16, (first + 16) >> 32)) << name_of(engine);
  }
}

TEST(Reader, ComparesAndSubtractsVariablePointers) {
  const ir::Module module = spirv::read(Assembly{.capabilities = "OpCapability VariablePointers",
                                                 .decorations = "OpDecorate %WordPtr ArrayStride 4",
                                                 .globals = "%null = OpConstantNull %WordPtr",
                                                 .body = R"(
    %third = OpAccessChain %WordPtr %data %u0 %u3
    %is_third = OpPtrEqual %bool %out %third
    %maybe = OpSelect %WordPtr %is_third %null %out
    %is_there = OpPtrNotEqual %bool %maybe %null
    %distance = OpPtrDiff %uint %out %third
    %r = OpSelect %uint %is_there %distance %u99
    OpStore %out %r
    OpReturn)"}());
  const std::vector<u32> results = run_sample(module);
  EXPECT_THAT(std::vector(results.begin(), results.begin() + 5), ElementsAre(-3U, -2U, -1U, 99, 1));
}

TEST(Reader, RoundsAConversionAsItIsAsked) {
  // Each lies between two halves, or past the greatest, but for the last.
  const std::vector<float> given{1.0004F, 1.0006F, -1.0004F, -1.0006F, 65519, 1e9F, -1e9F, 1e-9F, -1e-9F, 2};
  const std::pair<std::string, std::vector<u32>> modes[] = {
      {"RTE", {0x3c00, 0x3c01, 0xbc00, 0xbc01, 0x7bff, 0x7c00, 0xfc00, 0, 0x8000, 0x4000}},
      {"RTZ", {0x3c00, 0x3c00, 0xbc00, 0xbc00, 0x7bff, 0x7bff, 0xfbff, 0, 0x8000, 0x4000}},
      {"RTP", {0x3c01, 0x3c01, 0xbc00, 0xbc00, 0x7c00, 0x7c00, 0xfbff, 1, 0x8000, 0x4000}},
      {"RTN", {0x3c00, 0x3c00, 0xbc01, 0xbc01, 0x7bff, 0x7bff, 0xfc00, 0, 0x8001, 0x4000}}};
  std::vector<float> padded = given;
  padded.resize(kSampleInvocations);
  for (const auto& [mode, expected] : modes) {
    const std::vector<u32> words = Assembly{.capabilities = "OpCapability Float16 OpCapability Int16",
                                            .decorations = "OpDecorate %narrow FPRoundingMode " + mode,
                                            .globals = "%half = OpTypeFloat 16 %short = OpTypeInt 16 0",
                                            .body = R"(
      %wide = OpBitcast %float %x
      %narrow = OpFConvert %half %wide
      %bits = OpBitcast %short %narrow
      %r = OpUConvert %uint %bits
      OpStore %out %r
      OpReturn)"}();
    for (const std::vector<u32>& version : {words, spirv::optimise(words)}) {
      std::vector<u32> results = run_sample(spirv::read(version), {.buffers = {padded}});
      results.resize(expected.size());
      EXPECT_EQ(results, expected) << mode;
    }
  }
}

}  // namespace
}  // namespace weft::test
