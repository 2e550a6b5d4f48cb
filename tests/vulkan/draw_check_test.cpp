// The checker on draws and on device memory. Each faulty program gives one report, and its corrected twin none.
#include <gmock/gmock.h>

#include <fstream>

#include "canvas.h"
#include "check/report.h"
#include "support/environment.h"
#include "support/temporary_folder.h"
#include "support/twin_source.h"

namespace weft::test {
namespace {

struct CheckSettings {
  const TemporaryFolder folder;
  const std::string log_path = folder.path() + "/log";
  const ScopedSetting check{"WEFT_CHECK", "1"}, log{"WEFT_CHECK_LOG", log_path};
};

class DrawChecks : protected CheckSettings, public Canvas {
 protected:
  using Parts = std::initializer_list<const char*>;

  DrawChecks() : Canvas({.validates = false}) {}

  std::vector<std::string> reports_of(const std::function<void()>& program) {
    std::filesystem::remove(log_path);
    testing::internal::CaptureStderr();
    program();
    testing::internal::GetCapturedStderr();
    std::vector<std::string> texts;
    for (const check::Report& report : check::read_log(log_path)) texts.push_back(to_text(report));
    return texts;
  }

  void expect_twins(Parts parts, const std::function<void(bool is_faulty)>& program) {
    EXPECT_THAT(reports_of([&] { program(false); }), testing::IsEmpty());
    const std::vector<std::string> reports = reports_of([&] { program(true); });
    ASSERT_THAT(reports, testing::SizeIs(1));
    for (const char* part : parts) EXPECT_THAT(reports[0], testing::HasSubstr(part));
  }

  /// Each stage may use `uint words[4]`, which holds 0 to 3.
  void expect_shader_twins(Parts parts, const Pen& twins, const Corners& corners = rect(0, 0, 4, 4)) {
    expect_twins(parts, [&](bool is_faulty) {
      Pen pen = twins;
      for (std::string* source : {&pen.vertex, &pen.control, &pen.evaluation, &pen.geometry, &pen.fragment})
        if (!source->empty()) *source = "layout(binding = 0) buffer B { uint words[]; };" + twin_of(*source, is_faulty);
      draw_reading(pen, buffer({0, 1, 2, 3}).handle, corners);
    });
  }

  void draw_reading(Pen pen, VkBuffer words, const Corners& corners) {
    VkDescriptorSetLayout layout = set_layout({{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL}});
    VkDescriptorSet own = set(layout);
    write(own, 0, {{words, 0, VK_WHOLE_SIZE}});
    pen.layout = graphics_layout({layout});
    pen.has_lines = true;
    drawn_by(pen, [&](VkCommandBuffer commands) {
      vkCmdBindDescriptorSets(commands, kDraws, pen.layout, 0, 1, &own, 0, nullptr);
      draw(commands, corners);
    });
  }

  void draw_sampling(const std::string& expression, const GpuImage& texture) {
    VkDescriptorSetLayout layout = set_layout({{0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_ALL}});
    const VkSamplerAddressMode clamp = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    VkSampler sampler =
        make(vkCreateSampler, vkDestroySampler,
             {STYPE(SAMPLER_CREATE_INFO), nullptr, 0, VK_FILTER_LINEAR, VK_FILTER_LINEAR, {}, clamp, clamp});
    const VkDescriptorImageInfo info{sampler, texture.view, kGeneral};
    const VkWriteDescriptorSet entry{
        STYPE(WRITE_DESCRIPTOR_SET), nullptr, set(layout), 0, 0, 1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, &info};
    vkUpdateDescriptorSets(device, 1, &entry, 0, nullptr);
    Pen pen = shading("color = " + expression + ";");
    pen.fragment.insert(0, "layout(binding = 0) uniform sampler2D albedo;");
    pen.layout = graphics_layout({layout});
    drawn_by(pen, [&](VkCommandBuffer commands) {
      vkCmdBindDescriptorSets(commands, kDraws, pen.layout, 0, 1, &entry.dstSet, 0, nullptr);
      draw(commands, rect(0, 0, 4, 4));
    });
  }

  void render_with(const Rendering& rendering, const Pen& pen, const Corners& corners) {
    render(rendering, [&](VkCommandBuffer commands) {
      vkCmdBindPipeline(commands, kDraws, pipeline(pen));
      draw(commands, corners);
    });
  }

  /// In memory that is never mapped. The first `filled` of its 64 bytes are zeros.
  VkBuffer device_buffer(VkDeviceSize filled) {
    VkBuffer made = make(vkCreateBuffer, vkDestroyBuffer, {STYPE(BUFFER_CREATE_INFO), nullptr, 0, 64, 0x1ff});
    EXPECT_VK(vkBindBufferMemory(device, made, memory(256), 0));
    if (filled != 0) run([&](VkCommandBuffer commands) { vkCmdFillBuffer(commands, made, 0, filled, 0); });
    return made;
  }

  static Pen shading(const std::string& body) {
    return {.fragment =
                "layout(location = 0) out vec4 color; void main() { vec2 p = floor(gl_FragCoord.xy);\n" + body + "\n}"};
  }

  static Pen placing(const std::string& body) {
    return {.vertex =
                "layout(location = 0) in vec4 corner; layout(location = 0) flat out float digit;\n"
                "void main() { gl_Position = place(corner.xy);\n" +
                body + "\n}"};
  }

  static Pen tessellating(const std::string& in_control, const std::string& in_evaluation) {
    Pen pen{.vertex = "void main() {}",
            .control =
                "layout(vertices = 3) out; layout(location = 0) out float given[];\n"
                "void main() { gl_TessLevelOuter = float[](1, 1, 1, 1); gl_TessLevelInner = float[](1, 1);\n"
                "given[gl_InvocationID] = " +
                in_control + "; barrier(); }",
            .evaluation =
                "layout(quads) in; layout(location = 0) in float given[]; layout(location = 0) out float digit;\n"
                "void main() { gl_Position = place(4 * gl_TessCoord.xy); digit = given[0] + " +
                in_evaluation + "; }"};
    pen.assembly.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
    return pen;
  }
};

TEST_F(DrawChecks, AVertexShaderReadsPastABuffer) {
  expect_shader_twins({"out-of-bounds: `words[4]`", "(2 times)", "in draw 1 of pass 2 of frame 1", "read by vertex 4\n",
                       "digit = words["},
                      placing("digit = words[gl_VertexIndex <<<|||% 4>>>];"));
}

TEST_F(DrawChecks, APositionIsUninitialisedButAVaryingMayBe) {
  expect_shader_twins({"uninitialised", "reaches an output", "by vertex 1\n"},
                      placing("float w; if (gl_VertexIndex != 1) w = 1; <<<gl_Position.w|||digit>>> = w;"));
}

TEST_F(DrawChecks, AControlShaderReadsPastABuffer) {
  expect_shader_twins({"out-of-bounds: `words[4]`", "(1 time)", "by invocation 2 of patch 1\n"},
                      tessellating("words[gl_InvocationID + gl_PrimitiveID <<<* 2|||>>>]", "0"), Corners(2));
}

TEST_F(DrawChecks, AnEvaluationShaderDividesByZero) {
  expect_shader_twins({"undefined result", "by point (1, 0) of patch 0\n"},
                      tessellating("1", "6 / (<<<1|||2>>> - int(gl_TessCoord.x - gl_TessCoord.y))"), Corners(1));
}

TEST_F(DrawChecks, AGeometryShaderReadsPastAnArray) {
  expect_shader_twins({"out-of-bounds: `table[2]`", "by invocation 1 of primitive 1\n"}, {.geometry = R"(
    layout(triangles, invocations = 2) in;
    layout(triangle_strip, max_vertices = 3) out;
    layout(location = 0) flat out float digit;
    void main() {
      float table[2] = float[](1, pushed);
      for (int i = 0; i < 3; ++i) {
        gl_Position = gl_in[i].gl_Position;
        digit = table[gl_InvocationID <<<+|||*>>> gl_PrimitiveIDIn];
        EmitVertex();
      }
    })"});
}

TEST_F(DrawChecks, AFragmentShaderReadsPastABufferButAHelperMay) {
  expect_shader_twins({"out-of-bounds: `words[4]`", "(3 times)", "read by pixel (2, 0)\n"},
                      shading("color = ink(words[int(p.x) + <<<2|||1>>>]);"), rect(0, 0, 3, 3));
}

TEST_F(DrawChecks, ADiscardedFragmentIsBlamedForNothing) {
  expect_shader_twins({"out-of-bounds", "read by pixel (3, 0)\n"},
                      shading("if (p.x > <<<3|||2>>>) discard;\ncolor = ink(words[int(p.x) + 1] + dFdx(p.x));"));
}

TEST_F(DrawChecks, FragmentsRace) {
  expect_shader_twins({"data race: `words[0]` is used by two invocations of a draw"},
                      shading("color = ink(1); <<<words[0] = uint(p.x)|||atomicMax(words[0], uint(p.x))>>>;"));
}

TEST_F(DrawChecks, ADerivativeLacksPartOfItsQuad) {
  expect_shader_twins({"undefined result: a derivative where part of the quad is not running"},
                      shading("color = ink(0); if (p.x < <<<1|||2>>>) color = ink(dFdx(p.x * p.y));"));
}

TEST_F(DrawChecks, ANanIsBlamedOnTheLineThatMadeIt) {
  expect_shader_twins(
      {"NaN: a NaN is written to colour attachment 0 (4 times)", "computed by pixel (3, 0)\n    float root"},
      shading("float root = sqrt(<<<2|||3>>> - p.x);\nfloat lit = root * 2 + p.y;\ncolor = ink(lit);"));
}

TEST_F(DrawChecks, ANanThatIsMaskedOrFailsATestIsNoFault) {
  Pen pen = shading("color = ink(1); color.<<<g|||a>>> = sqrt(2 - p.x);");
  pen.targets[0].colorWriteMask = 0x7;
  expect_shader_twins({"NaN"}, pen);
  pen = shading("color = ink(sqrt(2 - p.x)); gl_FragDepth = p.x < 3 ? 0 : <<<0.25|||0.75>>>;");
  pen.has_depth_stencil = true;
  pen.tests.depthTestEnable = true;
  pen.tests.depthCompareOp = VK_COMPARE_OP_LESS;
  expect_shader_twins({"NaN"}, pen);
}

TEST_F(DrawChecks, ABlendReadsWhatALoadOpDropped) {
  Pen pen;
  pen.targets[0] = {true, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA};
  pen.targets[0].colorWriteMask = 0xf;
  Rendering rendering({image()});
  rendering.colors[0].loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE;
  // A digit of 255 is opaque.
  expect_twins(
      {"unwritten: colour attachment 0 has not been written since a load op of DONT_CARE, and reaches a blend",
       "(4 times)", "read by pixel (3, 0)"},
      [&](bool is_faulty) { render_with(rendering, pen, rect(0, 0, is_faulty ? 3 : 4, 4, 255) + rect(0, 0, 4, 4)); });
}

TEST_F(DrawChecks, TheDepthTestReadsWhatAStoreOpDropped) {
  Pen pen{.has_depth_stencil = true};
  pen.tests.depthTestEnable = true;
  pen.tests.depthCompareOp = VK_COMPARE_OP_LESS;
  expect_twins({"the depth attachment has not been written since a store op of DONT_CARE, and reaches the depth test"},
               [&](bool is_faulty) {
                 Rendering rendering({image(), image(kDepthStencilFormat)});
                 if (is_faulty) rendering.depth.storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE;
                 render_with(rendering, pen, rect(0, 0, 4, 4));
                 rendering.depth.loadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
                 render_with(rendering, pen, rect(0, 0, 4, 4));
               });
}

TEST_F(DrawChecks, TheStencilTestReadsWhatALoadOpDropped) {
  Pen pen{.has_depth_stencil = true};
  pen.tests.stencilTestEnable = true;
  pen.tests.front = pen.tests.back = {.compareOp = VK_COMPARE_OP_EQUAL, .compareMask = 0xff};
  expect_twins({"the stencil attachment", "reaches the stencil test"}, [&](bool is_faulty) {
    Rendering rendering({image(), image(kDepthStencilFormat)});
    (is_faulty ? rendering.stencil : rendering.depth).loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE;
    render_with(rendering, pen, rect(0, 0, 4, 4));
  });
}

TEST_F(DrawChecks, OnlyATexelWithWeightMustBeWritten) {
  const GpuImage texture = image();
  Rendering rendering({texture});
  rendering.colors[0].loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE;
  render_with(rendering, {}, rect(0, 0, 3, 4));
  const Parts parts{"unwritten: a texel of `albedo` has not been written since a load op of DONT_CARE",
                    "by pixel (3, 0)"};
  for (const char* twins : {"texture(albedo, vec2(min(p.x + 0.5, <<<2.75|||2.5>>>), p.y) / 4)",
                            "texelFetch(albedo, ivec2(<<<p|||min(p, 2)>>>), 0)"})
    expect_twins(parts, [&](bool is_faulty) { draw_sampling(twin_of(twins, is_faulty), texture); });
}

TEST_F(DrawChecks, ALayoutOfUndefinedDropsAnImage) {
  expect_twins({"has not been written since its layout was UNDEFINED"}, [&](bool is_faulty) {
    const GpuImage texture = image();
    run([&](VkCommandBuffer commands) {
      const VkImageMemoryBarrier change{.sType = STYPE(IMAGE_MEMORY_BARRIER),
                                        .oldLayout = is_faulty ? VK_IMAGE_LAYOUT_UNDEFINED : kGeneral,
                                        .newLayout = kGeneral,
                                        .image = texture.handle,
                                        .subresourceRange = {texture.aspects(), 0, 1, 0, 1}};
      vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                           nullptr, 0, nullptr, 1, &change);
    });
    draw_sampling("texture(albedo, p / 4)", texture);
  });
}

TEST_F(DrawChecks, AResolvePassesOnAnUnwrittenSample) {
  Pen pen;
  pen.samples.rasterizationSamples = VK_SAMPLE_COUNT_4_BIT;
  expect_twins({"was resolved from samples that nothing had written", "by pixel (3, 0)"}, [&](bool is_faulty) {
    const GpuImage resolved = image();
    Rendering rendering({image(kColorFormat, 1, VK_SAMPLE_COUNT_4_BIT)});
    rendering.colors[0].loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE;
    rendering.colors[0].resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
    rendering.colors[0].resolveImageView = resolved.view;
    render_with(rendering, pen, rect(0, 0, is_faulty ? 3.5F : 4, 4));
    draw_sampling("texelFetch(albedo, ivec2(p), 0)", resolved);
  });
}

TEST_F(DrawChecks, ACopyPassesOnUnwrittenBytes) {
  expect_twins({"`words[3]` was copied from memory that nothing had written", "by pixel (3, 0)"}, [&](bool is_faulty) {
    VkBuffer source = device_buffer(is_faulty ? 12 : 16), target = device_buffer(64);
    const VkBufferCopy all{0, 0, 64};
    run([&](VkCommandBuffer commands) { vkCmdCopyBuffer(commands, source, target, 1, &all); });
    Pen pen = shading("color = ink(words[int(p.x)]);");
    pen.fragment.insert(0, "layout(binding = 0) buffer B { uint words[]; };");
    draw_reading(pen, target, rect(0, 0, 4, 4));
  });
}

TEST_F(DrawChecks, ADispatchReadsWhatNoneBeforeItWrote) {
  expect_twins({"unwritten: `words[3]` was never written, and reaches a store"}, [&](bool is_faulty) {
    const VkDescriptorBufferInfo words{device_buffer(0), 0, VK_WHOLE_SIZE};
    const std::string head =
        "layout(local_size_x = 1) in; layout(binding = 0) buffer B { uint words[]; }; void main() {";
    const Program fill = program(head + "words[gl_WorkGroupID.x] = 1; }", {words});
    const Program sum = program(head + "words[0] += words[3]; }", {words});
    run([&](VkCommandBuffer commands) { fill.dispatch(commands, is_faulty ? 3 : 4), sum.dispatch(commands); });
  });
}

TEST_F(DrawChecks, ADispatchCountsFromOrIsSizedByUnwrittenWords) {
  const char* counting = "layout(binding = 0) buffer B { uint n[]; }; void main() { atomicAdd(n[1], 1); }";
  expect_twins({"`n[1]` was never written, and reaches an atomic"}, [&](bool is_faulty) {
    const Program count = program(counting, {{device_buffer(is_faulty ? 4 : 8), 0, VK_WHOLE_SIZE}});
    run([&](VkCommandBuffer commands) { count.dispatch(commands); });
  });
  expect_twins({"was never written, and reaches an indirect dispatch"}, [&](bool is_faulty) {
    const Program count = program(counting, {zeros(2).whole()});
    VkBuffer parameters = device_buffer(is_faulty ? 8 : 12);
    run([&](VkCommandBuffer commands) { count.bind(commands), vkCmdDispatchIndirect(commands, parameters, 0); });
  });
}

TEST_F(DrawChecks, ABlitPassesOnASourceThatIsWhollyUnwritten) {
  expect_twins({"a texel of `albedo` was copied from memory that nothing had written"}, [&](bool is_faulty) {
    const GpuImage source = image(), target = image();
    Rendering rendering({source});
    if (is_faulty) rendering.colors[0].storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE;
    render_with(rendering, {}, rect(0, 0, 4, 4));
    const VkImageSubresourceLayers part{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    const VkImageBlit halving{part, {{}, {4, 4, 1}}, part, {{}, {2, 2, 1}}};
    run([&](VkCommandBuffer commands) {
      vkCmdBlitImage(commands, source.handle, kGeneral, target.handle, kGeneral, 1, &halving, VK_FILTER_LINEAR);
    });
    draw_sampling("texelFetch(albedo, ivec2(p), 0)", target);
  });
}

TEST_F(DrawChecks, ADrawReadsUnwrittenVerticesIndicesOrParameters) {
  const VkDeviceSize start = 0;
  expect_twins({"a vertex attribute was never written", "by vertex 2\n"}, [&](bool is_faulty) {
    VkBuffer corners = device_buffer(is_faulty ? 32 : 48);
    drawn_by({}, [&](VkCommandBuffer commands) {
      vkCmdBindVertexBuffers(commands, 0, 1, &corners, &start);
      vkCmdDraw(commands, 3, 1, 0, 0);
    });
  });
  expect_twins({"index 2 of the index buffer was never written"}, [&](bool is_faulty) {
    VkBuffer indices = device_buffer(is_faulty ? 8 : 12);
    drawn_by({}, [&](VkCommandBuffer commands) {
      bind_corners(commands, rect(0, 0, 4, 4));
      vkCmdBindIndexBuffer(commands, indices, 0, VK_INDEX_TYPE_UINT32);
      vkCmdDrawIndexed(commands, 3, 1, 0, 0, 0);
    });
  });
  expect_twins({"was never written, and reaches an indirect draw"}, [&](bool is_faulty) {
    VkBuffer parameters = device_buffer(is_faulty ? 12 : 16);
    drawn_by({}, [&](VkCommandBuffer commands) {
      bind_corners(commands, rect(0, 0, 4, 4));
      vkCmdDrawIndirect(commands, parameters, 0, 1, 0);
    });
  });
}

TEST_F(DrawChecks, AReportHasTheProgramsNamesAndCanBeSuppressedByThem) {
  const auto draw_nan = [](const std::string& name) {
    const test::Gpu own({.validates = false});
    Painter painter(own);
    VkPipeline water = painter.pipeline(shading("color = ink(sqrt(2 - p.x));"));
    painter.name(water, name);
    painter.render(Rendering({painter.image()}), [&](VkCommandBuffer commands) {
      vkCmdBindPipeline(commands, kDraws, water);
      painter.draw(commands, rect(0, 0, 1, 1));
      const VkDebugUtilsLabelEXT label{STYPE(DEBUG_UTILS_LABEL_EXT), nullptr, "lake"};
      DEVICE_FUNCTION(own.device, vkCmdBeginDebugUtilsLabelEXT)(commands, &label);
      painter.draw(commands, rect(0, 0, 4, 4));
      DEVICE_FUNCTION(own.device, vkCmdEndDebugUtilsLabelEXT)(commands);
    });
  };
  const ScopedSetting known("WEFT_SUPPRESSIONS", folder.path() + "/known");
  std::ofstream(folder.path() + "/known") << "nan: pipeline library/*\n";
  expect_twins({"in draw 2 (lake) of pass 1 of frame 1 (4 x 4 r8g8b8a8_unorm)", " of pipeline \"water\"\n"},
               [&](bool is_faulty) { draw_nan(is_faulty ? "water" : "library/water"); });
}

}  // namespace
}  // namespace weft::test
