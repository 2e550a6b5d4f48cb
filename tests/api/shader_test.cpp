#include "weft/shader.h"

#include <gmock/gmock.h>

#include <thread>

namespace weft {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using Floats = std::vector<float>;

auto refuses(const std::string& cause) { return testing::ThrowsMessage<Error>(testing::HasSubstr(cause)); }

const Shader& scaling() {
  static const Shader shader = Shader::from_glsl(R"(#version 450
    layout(local_size_x = 4, local_size_x_id = 1) in;
    layout(constant_id = 7) const int bias = -1;
    layout(set = 1, binding = 2) buffer Target { float y[]; };
    layout(binding = 0) readonly buffer Source { float x[]; } source;
    layout(binding = 5) uniform Unused { vec4 colour; } unused[3];
    layout(push_constant) uniform Push { float scale; uint first; vec2 shift; };
    void main() {
      uint i = first + gl_GlobalInvocationID.x;
      y[i] = source.x[i] * scale + shift.y + bias;
    })");
  return shader;
}

struct Push {
  float scale = 2;
  std::uint32_t first = 0;
  std::array<float, 2> shift{0, 1};
};

static_assert(std::is_convertible_v<Floats&, Memory> && std::is_convertible_v<std::span<float>, Memory>);
static_assert(!std::is_convertible_v<Floats, Memory>, "a temporary would be gone before the dispatch");

TEST(ShaderApi, ListsItsInterface) {
  using Kind = Binding::Kind;
  EXPECT_THAT(scaling().bindings(),
              ElementsAre(FieldsAre("source", "{ float[] x; }", Kind::StorageBuffer, 0, 0, 1, false, true, 0, 4),
                          FieldsAre("unused", "{ vec4 colour; }", Kind::UniformBuffer, 0, 5, 3, false, false, 16, 0),
                          FieldsAre("Target", "{ float[] y; }", Kind::StorageBuffer, 1, 2, 1, true, true, 0, 4)));
  EXPECT_THAT(scaling().push_constants(),
              ElementsAre(FieldsAre("scale", "float", 0, 4), FieldsAre("first", "uint", 4, 4),
                          FieldsAre("shift", "vec2", 8, 8)));
  EXPECT_THAT(scaling().specialisation_constants(), testing::Contains(FieldsAre("bias", "int", 7, "-1")));
}

TEST(ShaderApi, RunsOnBothEnginesAndDropsWhatIsOutOfBounds) {
  for (const Engine engine : {Engine::Default, Engine::Interpreter}) {
    const Floats x{1, 2, 3, 4, 5};
    Floats y(7, -9);
    Call(scaling().compile({.engine = engine})).bind("x", x).bind("1:2", std::span(y).first(6)).push(Push()).cover(5);
    EXPECT_THAT(y, ElementsAre(2, 4, 6, 8, 10, 0, -9));
  }
}

TEST(ShaderApi, ACallCanBeChangedAndDispatchedAgain) {
  const Kernel kernel = Shader::from_spirv(scaling().spirv()).compile({.constants = {{"bias", 100}, {"1", 2}}});
  EXPECT_EQ(kernel.workgroup_size(), Extent{2});
  Floats x{1, 2, 3, 4}, y(4), z(4);
  Call call(kernel);
  call.bind("source", x).bind("Target", y).push("scale", 3).push("first", 0).push("shift", std::array{0.0F, 0.5F});
  call.dispatch();
  call.bind("y", z).push("first", 2).dispatch();
  EXPECT_THAT(y, ElementsAre(103.5, 106.5, 0, 0));
  EXPECT_THAT(z, ElementsAre(0, 0, 109.5, 112.5));
}

TEST(ShaderApi, ThreadsShareAKernel) {
  const Kernel kernel = scaling().compile();
  const Floats ones(4096, 1);
  std::vector<Floats> results(4, ones);
  std::vector<std::thread> threads;
  for (size_t t = 0; t < results.size(); ++t)
    threads.emplace_back([&, t] {
      for (int turn = 0; turn < 20; ++turn)
        Call(kernel).bind("x", ones).bind("y", results[t]).push(Push()).push("scale", t).cover(ones.size());
    });
  for (std::thread& thread : threads) thread.join();
  for (size_t t = 0; t < results.size(); ++t) EXPECT_EQ(results[t], Floats(ones.size(), t));
}

TEST(ShaderApi, NamesWhatIsWrongWithAnArgument) {
  Call call(scaling().compile());
  Floats floats(4);
  std::vector<double> doubles(4);
  std::vector<std::byte> bytes(6);
  EXPECT_THAT([&] { call.bind("z", floats); }, refuses("no buffer `z`"));
  EXPECT_THAT([&] { call.bind("x", doubles); }, refuses("an array of double was given for source"));
  EXPECT_THAT([&] { call.bind("x", bytes); }, refuses("6 bytes end within an element"));
  EXPECT_THAT([&] { call.bind("x[1]", floats); }, refuses("only a part"));
  EXPECT_THAT([&] { call.bind("unused[0]", bytes); }, refuses("where 16 are needed"));
  EXPECT_THAT([&] { call.bind("y", std::as_const(floats)); }, refuses("const memory"));
  EXPECT_THAT([&] { call.push("size", 1); }, refuses("no push constant `size`"));
  EXPECT_THAT([&] { call.push("first", -1); }, refuses("cannot hold -1"));
  EXPECT_THAT([&] { call.push("shift", 1); }, refuses("is a vec2"));
  EXPECT_THAT([&] { call.push(std::array{1, 2}); }, refuses("8 bytes were given for push constants of 16"));
  EXPECT_THAT([&] { call.bind("x", floats).dispatch(); }, refuses("Target (set 1, binding 2)"));
  EXPECT_THAT([&] { call.bind("y", floats).dispatch(); }, refuses("scale (push constant)"));
  EXPECT_NO_THROW(call.push(Push()).dispatch());
}

TEST(ShaderApi, RefusesStructuresThatFallOutOfStepWithTheElements) {
  Call call(Shader::from_glsl(R"(#version 450
    layout(binding = 0) buffer A { vec3 points[]; };
    layout(binding = 1) buffer B { mat3 frames[]; };
    layout(binding = 2) buffer C { float numbers[]; };
    void main() {})")
                .compile());
  std::vector<std::array<float, 3>> packed(12);
  std::vector<std::array<float, 4>> padded(12);
  EXPECT_THAT([&] { call.bind("points", packed); }, refuses("12 bytes were given, but the elements are 16"));
  EXPECT_THAT([&] { call.bind("frames", packed); }, refuses("12 bytes were given, but the elements are 48"));
  EXPECT_NO_THROW(call.bind("points", padded).bind("frames", padded).bind("numbers", packed));
}

TEST(ShaderApi, RefusesTwoBuffersForOneBinding) {
  Call call(Shader::from_glsl(R"(#version 450
    layout(binding = 0) buffer In { float a[]; };
    layout(binding = 0) buffer Out { float b[]; };
    void main() { b[0] = a[1]; })")
                .compile());
  Floats first{1, 2}, second(2);
  call.bind("a", first).bind("b", first);
  EXPECT_THAT([&] { call.bind("b", second); }, refuses("would replace the first"));
  EXPECT_THAT([&] { call.bind("b", second); }, refuses("would replace the first"));
  call.dispatch();
  EXPECT_THAT(first, ElementsAre(2, 2));
}

TEST(ShaderApi, PrintsAndStopsAtATimeLimit) {
  const Shader shader = Shader::from_glsl(R"(#version 450
    #extension GL_EXT_debug_printf : require
    layout(push_constant) uniform Push { uint n; };
    void main() {
      debugPrintfEXT("from %u", n);
      for (uint i = n; i != 0; i -= 2) {}
    })",
                                          {.debug_info = true});
  testing::internal::CaptureStdout();
  Call(shader.compile()).push("n", 4).dispatch();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "from 4\n");

  std::vector<std::string> lines;
  Call call(shader.compile({.timeout_seconds = 0.05}));
  call.on_print([&](std::string_view line) { lines.emplace_back(line); }).push("n", 3);
  EXPECT_THAT([&] { call.dispatch(); }, refuses(":6: for (uint i = n;"));
  EXPECT_THAT(lines, ElementsAre("from 3"));
}

TEST(ShaderApi, NamesWhatIsWrongWithAShader) {
  EXPECT_THAT([] { Shader::from_glsl("#version 450\nvoid main() { oops; }"); }, refuses(":2"));
  EXPECT_THAT([] { Shader::load(TEST_DIR "/absent.comp"); }, refuses("absent.comp"));
  EXPECT_THROW(Shader::from_spirv(scaling().spirv().first(20)), Error);
  EXPECT_THAT([] { scaling().compile({.constants = {{"bais", 1}}}); }, refuses("7: int bias"));
  EXPECT_THAT([] { scaling().compile({.constants = {{"bias", 0.5}}}); }, refuses("cannot hold 0.5"));
  EXPECT_THAT([] { scaling().compile({.constants = {{"1", 2000}}}); }, refuses("1024 invocations"));
}

TEST(ShaderApi, OptimisingKeepsTheInterfaceAndTheResults) {
  const Shader optimised = scaling().optimised();
  EXPECT_LT(optimised.spirv().size(), scaling().spirv().size());
  const Floats x{1, 2, 3, 4};
  Floats y(4);
  Call(optimised.compile({.constants = {{"bias", 0}}})).bind("x", x).bind("y", y).push(Push()).dispatch();
  EXPECT_THAT(y, ElementsAre(3, 5, 7, 9));
  EXPECT_THAT([] { scaling().optimised({.ops = {"fnothing"}}); }, refuses("fnothing"));
}

TEST(ShaderApi, CheckingThrowsOnlyForAFault) {
  const Floats x{1, 2, 3, 4};
  Floats y(4);
  Call call(scaling().compile({.check = true}));
  call.bind("x", x).bind("y", y).push(Push()).dispatch(1);
  EXPECT_THAT(y, ElementsAre(2, 4, 6, 8));
  EXPECT_THAT([&] { call.dispatch(2); }, refuses("out-of-bounds"));
}

TEST(ShaderApi, FollowsADeviceAddress) {
  const Shader shader = Shader::from_glsl(R"(#version 450
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference, buffer_reference_align = 4) buffer Counter { int value; };
    layout(push_constant) uniform Push { Counter counter; };
    void main() { atomicAdd(counter.value, STEP); })",
                                          {.defines = {"STEP=3"}});
  int counter = 0;
  Call(shader.compile()).push("counter", &counter).dispatch(2, 3, 4);
  EXPECT_EQ(counter, 72);
}

TEST(ShaderApi, SamplesAndStoresImages) {
  const Shader shader = Shader::from_glsl(R"(#version 450
    layout(binding = 0) uniform texture2D picture;
    layout(binding = 1) uniform sampler how;
    layout(binding = 2, r32f) writeonly uniform image2D target;
    void main() { imageStore(target, ivec2(1, 0), texture(sampler2D(picture, how), vec2(0.5))); })");
  const std::vector<std::uint8_t> picture{0, 255};
  Floats target(2);
  Call call(shader.compile());
  EXPECT_THAT([&] { call.bind("picture", picture, {"r8", {3}}); }, refuses("that shape has 3"));
  EXPECT_THAT([&] { call.bind("target", target, {"rgba8", {2}}); }, refuses("rgba8 does not suit"));
  call.bind("picture", picture, {"r8", {2}}).bind_sampler("how", {}).bind("target", target, {"r32f", {2}}).dispatch();
  EXPECT_THAT(target, ElementsAre(0, 0.5));
}

}  // namespace
}  // namespace weft
