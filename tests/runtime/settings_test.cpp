#include "runtime/settings.h"

#include <gtest/gtest.h>
#include <sched.h>

#include <fstream>
#include <thread>

#include "runtime/host_memory.h"
#include "runtime/threads/cores.h"
#include "support/environment.h"
#include "support/temporary_folder.h"
#include "weft/error.h"

namespace weft::runtime {
namespace {

using test::ScopedSetting;

template <class Read>
void expect_refused(const char* name, const std::string& value, Read read) {
  const ScopedSetting setting(name, value);
  try {
    read();
    ADD_FAILURE() << name << " took " << value;
  } catch (const Error& error) {
    EXPECT_TRUE(std::string_view(error.what()).starts_with(name + (" is '" + value + "'"))) << error.what();
  }
}

TEST(Settings, AreRead) {
  const ScopedSetting threads("WEFT_THREADS", "5"), size("WEFT_SUBGROUP_SIZE", "32"),
      engine("WEFT_ENGINE", "interpreter");
  EXPECT_EQ(default_thread_count(), 5U);
  EXPECT_EQ(default_subgroup_size(), 32U);
  EXPECT_EQ(default_engine(), Engine::Interpreter);
}

TEST(Settings, EmptyOnesCountAsNotSet) {
  const ScopedSetting threads("WEFT_THREADS", ""), size("WEFT_SUBGROUP_SIZE", "");
  EXPECT_EQ(default_thread_count(), usable_cores());
  EXPECT_EQ(default_subgroup_size(), 16U);
}

TEST(Settings, BadValuesAreNamed) {
  for (const char* value : {"0", "-1", "two", "2x", "1.5", "1025", "99999999999999999999"})
    expect_refused("WEFT_THREADS", value, default_thread_count);
  for (const char* value : {"2", "12", "128", "wide"})
    expect_refused("WEFT_SUBGROUP_SIZE", value, default_subgroup_size);
  expect_refused("WEFT_ENGINE", "gpu", default_engine);
}

TEST(Cores, FollowTheAffinityMask) {
  std::thread([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(usable_cores(), 1U);
  }).join();
}

using Files = std::initializer_list<std::pair<const char*, const char*>>;

/// Calls `read` on the root of a tree that has only these files.
template <class Read>
auto read_given(Files files, Read read) {
  const test::TemporaryFolder root;
  for (const auto& [name, text] : files) {
    const std::filesystem::path path = root.path() + name;
    create_directories(path.parent_path());
    std::ofstream(path) << text;
  }
  return read(root.path());
}

std::optional<u32> quota_given(Files files) { return read_given(files, cgroup_quota); }

constexpr const char* kV2Mounts =
    "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
    "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:9 - cgroup2 cgroup2 rw\n";

TEST(Cores, AQuotaIsRoundedUp) {
  EXPECT_EQ(quota_given({{"/proc/self/cgroup", "0::/\n"},
                         {"/proc/self/mountinfo", kV2Mounts},
                         {"/sys/fs/cgroup/cpu.max", "250000 100000\n"}}),
            3U);
}

TEST(Cores, AParentsQuotaBindsItsChildren) {
  EXPECT_EQ(quota_given({{"/proc/self/cgroup", "0::/a/b/c\n"},
                         {"/proc/self/mountinfo", kV2Mounts},
                         {"/sys/fs/cgroup/a/cpu.max", "200000 100000\n"},
                         {"/sys/fs/cgroup/a/b/cpu.max", "800000 100000\n"},
                         {"/sys/fs/cgroup/a/b/c/cpu.max", "max 100000\n"}}),
            2U);
}

TEST(Cores, AContainerSeesOnlyItsOwnPartOfAVersion1Tree) {
  EXPECT_EQ(quota_given({{"/proc/self/cgroup", "5:cpuset:/box\n4:cpu,cpuacct:/box\n0::/\n"},
                         {"/proc/self/mountinfo",
                          "40 30 0:31 /box /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
                          "41 30 0:32 /box /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"},
                         {"/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "400000\n"},
                         {"/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}}),
            4U);
}

TEST(Cores, ThereMayBeNoQuota) {
  EXPECT_EQ(quota_given({}), std::nullopt);
  EXPECT_EQ(quota_given({{"/proc/self/cgroup", "1:cpu:/\n"},
                         {"/proc/self/mountinfo", "41 30 0:32 / /cpu ro - cgroup cgroup rw,cpu\n"},
                         {"/cpu/cpu.cfs_quota_us", "-1\n"},
                         {"/cpu/cpu.cfs_period_us", "100000\n"}}),
            std::nullopt);
}

std::pair<u64, u64> memory_given(Files files) {
  const HostMemory memory = read_given(files, host_memory);
  return {memory.total, memory.available};
}

TEST(Memory, IsTheLeastThatAnyGroupAllowsAndCountsIdleCachesAsFree) {
  EXPECT_EQ(memory_given({{"/proc/self/cgroup", "0::/a/b\n"},
                          {"/proc/self/mountinfo", kV2Mounts},
                          {"/sys/fs/cgroup/a/memory.max", "9000\n"},
                          {"/sys/fs/cgroup/a/memory.current", "7000\n"},
                          {"/sys/fs/cgroup/a/memory.stat", "anon 5000\ninactive_file 1500\n"},
                          {"/sys/fs/cgroup/a/b/memory.max", "max\n"}}),
            (std::pair<u64, u64>{9000, 3500}));
  EXPECT_EQ(memory_given({{"/proc/self/cgroup", "3:memory:/\n"},
                          {"/proc/self/mountinfo", "41 30 0:32 / /memory ro - cgroup cgroup rw,memory\n"},
                          {"/proc/meminfo", "MemTotal: 9 kB\nMemAvailable: 2 kB\n"},
                          {"/memory/memory.limit_in_bytes", "8000\n"},
                          {"/memory/memory.usage_in_bytes", "1000\n"}}),
            (std::pair<u64, u64>{8000, 2048}));
}

}  // namespace
}  // namespace weft::runtime
