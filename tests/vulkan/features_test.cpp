// A shader for each advertised feature that no other test uses. The validation layer checks that it may ask for it.
#include <bit>

#include "gpu.h"

namespace weft::test {
namespace {

class Features : public Driver {
 protected:
  /// Runs one workgroup on a buffer that starts as `words`.
  std::vector<u32> after(const std::string& source, const std::vector<u32>& words) {
    const GpuBuffer data = buffer(words);
    const Program shader = program("#version 460\n" + source, {data.whole()});
    run([&](VkCommandBuffer commands) { shader.dispatch(commands); });
    return data.read();
  }
};

u32 bits(float value) { return std::bit_cast<u32>(value); }

TEST_F(Features, SmallTypesInScalarLayout) {
  EXPECT_EQ(after(R"(
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_EXT_scalar_block_layout : require
    layout(local_size_x = 1) in;
    layout(binding = 0, scalar) buffer B { u8vec3 bytes; int8_t small; float16_t real; int16_t word; };
    void main() { bytes += uint8_t(255); word = int16_t(small); real *= real; })",
                  {0xfe030201, 0x4000}),
            (std::vector<u32>{0xfe020100, 0xfffe4400}));
}

TEST_F(Features, WideAndFloatAtomics) {
  EXPECT_EQ(after(R"(
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_EXT_shader_atomic_int64 : require
    #extension GL_EXT_shader_atomic_float : require
    #extension GL_EXT_shader_atomic_float2 : require
    layout(local_size_x = 4) in;
    layout(binding = 0) buffer B { uint64_t wide; double deep; float sum, most; };
    void main() {
      atomicAdd(wide, 1ul << 31);
      atomicAdd(deep, 0.5lf);
      atomicAdd(sum, 1.5);
      atomicMax(most, float(gl_LocalInvocationIndex));
    })",
                  std::vector<u32>(6)),
            (std::vector<u32>{0, 2, 0, 0x40000000, bits(6), bits(3)}));
}

TEST_F(Features, SharedBlocksOverlayEachOther) {
  EXPECT_EQ(after(R"(
    #extension GL_EXT_shared_memory_block : require
    layout(local_size_x = 1) in;
    shared Reals { float real; };
    shared Words { uint word; };
    layout(binding = 0) buffer B { uint result; };
    void main() { real = float(result); barrier(); result = word; })",
                  {5}),
            std::vector<u32>{bits(5)});
}

TEST_F(Features, AllOfSharedMemoryStartsAsZerosInTheLargestWorkgroup) {
  EXPECT_EQ(after(R"(
    #extension GL_EXT_null_initializer : require
    layout(local_size_x = 1024) in;
    shared uint words[16384] = {};
    layout(binding = 0) buffer B { uint sum; };
    void main() {
      words[gl_LocalInvocationIndex * 16 + 15] += 1;
      barrier();
      atomicAdd(sum, words[16383 - gl_LocalInvocationIndex * 16] + words[gl_LocalInvocationIndex * 16]);
    })",
                  {0}),
            std::vector<u32>{1024});
}

TEST_F(Features, TheOlderSubgroupExtensions) {
  EXPECT_EQ(after(R"(
    #extension GL_ARB_gpu_shader_int64 : require
    #extension GL_ARB_shader_ballot : require
    #extension GL_ARB_shader_group_vote : require
    layout(local_size_x = 4) in;
    layout(binding = 0) buffer B { uint results[]; };
    void main() {
      uint i = gl_SubGroupInvocationARB;
      uint odd = uint(ballotARB(i % 2 == 1) & gl_SubGroupLeMaskARB);
      results[i] = odd + readInvocationARB(i * 100, 2) + (anyInvocationARB(i == 3) ? 1000 : 0);
    })",
                  std::vector<u32>(4)),
            (std::vector<u32>{1200, 1202, 1202, 1210}));
}

TEST_F(Features, TheVulkanMemoryModel) {
  EXPECT_EQ(after(R"(
    #pragma use_vulkan_memory_model
    #extension GL_KHR_memory_scope_semantics : require
    layout(local_size_x = 8) in;
    layout(binding = 0) devicecoherent buffer B { uint count, seen; };
    void main() {
      atomicAdd(count, 1, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease | gl_SemanticsMakeAvailable);
      controlBarrier(gl_ScopeWorkgroup, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
      if (gl_LocalInvocationIndex == 0) seen = count;
    })",
                  {0, 0}),
            (std::vector<u32>{8, 8}));
}

}  // namespace
}  // namespace weft::test
