// Pipelines that are made, run and destroyed leave nothing behind.
#include <malloc.h>
#include <unistd.h>

#include <fstream>
#include <iostream>

#include "gpu.h"
#include "support/environment.h"
#include "support/run.h"

// A sanitizer has a heap of its own. This is null without one.
extern "C" [[gnu::weak]] size_t __sanitizer_get_current_allocated_bytes();

namespace weft::test {
namespace {

struct Footprint {
  i64 heap_bytes = 0;
  i64 code_bytes = 0;
  i64 mappings = 0;
  i64 resident_bytes = 0;
};

std::ostream& operator<<(std::ostream& out, const Footprint& size) {
  return out << size.heap_bytes << " bytes of heap, " << size.code_bytes << " of code, " << size.resident_bytes
             << " resident, in " << size.mappings << " mappings";
}

/// malloc counts the small blocks in a thread's cache as in use, so the cache is measured full.
void fill_malloc_cache() {
  std::vector<std::vector<char>> blocks;
  blocks.reserve(4096);
  for (size_t bytes = 24; bytes <= 1032; bytes += 16)
    for (int i = 0; i < 32; ++i) blocks.emplace_back(bytes);
}

i64 live_heap_bytes() {
  if (__sanitizer_get_current_allocated_bytes) return static_cast<i64>(__sanitizer_get_current_allocated_bytes());
  fill_malloc_cache();
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<i64>(heap.uordblks + heap.hblkhd);
}

Footprint measure_footprint() {
  Footprint size{.heap_bytes = live_heap_bytes()};
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line); ++size.mappings) {
    if (line.find(" r-xp 00000000 00:00 0") == std::string::npos) continue;
    size.code_bytes += std::stoull(line.substr(line.find('-') + 1), nullptr, 16) - std::stoull(line, nullptr, 16);
  }
  i64 pages = 0, resident_pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> resident_pages;
  size.resident_bytes = resident_pages * sysconf(_SC_PAGESIZE);
  return size;
}

class Leaks : public testing::Test {
 protected:
  /// No two pipelines are alike, so that a cache which only grew would show.
  void make_and_run(Client& client) {
    const u32 seed = ++made_;
    const VkSpecializationMapEntry entry{0, 0, sizeof seed};
    const VkSpecializationInfo specialisation{1, &entry, sizeof seed, &seed};
    const GpuBuffer out = client.zeros(1);
    const Client::Program sum =
        client.program(spirv_, {out.whole()}, [&](auto& info) { info.stage.pSpecializationInfo = &specialisation; });
    client.run([&](VkCommandBuffer commands) { sum.dispatch(commands); });
    EXPECT_EQ(out.words[0], 32 * seed);
  }

  Footprint footprint_after(u32 pipelines) {
    for (u32 i = 0; i < pipelines; ++i) {
      Client client(gpu_);
      make_and_run(client);
    }
    return measure_footprint();
  }

  void expect_flat(u32 pipelines) {
    // The first ones start the pool's thread, and fill the allocator's caches.
    const Footprint before = footprint_after(100), after = footprint_after(pipelines);
    std::cout << "before: " << before << "\nafter:  " << after << '\n';
    EXPECT_LT(after.heap_bytes - before.heap_bytes, kCacheBytes);
    EXPECT_EQ(after.code_bytes, before.code_bytes);
  }

  /// How much the cache of the pool's thread may vary by. It is less than 16 bytes for each of 500 pipelines.
  static constexpr i64 kCacheBytes = 8000;

  ScopedSetting threads_{"WEFT_THREADS", "1"}, engine_{"WEFT_ENGINE", "jit"};
  Gpu gpu_{{.validates = false}};

 private:
  const std::vector<u32> spirv_ = compile_glsl(R"(
    layout(local_size_x = 32) in;
    layout(constant_id = 0) const uint seed = 0;
    layout(binding = 0) buffer B { uint total; };
    shared uint parts[32];
    void main() {
      parts[gl_LocalInvocationIndex] = seed;
      barrier();
      atomicAdd(total, parts[31 - gl_LocalInvocationIndex]);
    })");
  u32 made_ = 0;
};

TEST_F(Leaks, PipelinesThatAreKeptShow) {
  const Footprint before = footprint_after(1);
  Client client(gpu_);
  for (int i = 0; i < 20; ++i) make_and_run(client);
  const Footprint after = measure_footprint();
  EXPECT_GT(after.heap_bytes - before.heap_bytes, kCacheBytes);
  EXPECT_GE(after.code_bytes - before.code_bytes, 20 * 4096);
}

TEST_F(Leaks, FiveHundredPipelinesLeaveMemoryFlat) { expect_flat(500); }
TEST_F(Leaks, DISABLED_TenThousandPipelinesLeaveMemoryFlat) { expect_flat(10'000); }

}  // namespace
}  // namespace weft::test
