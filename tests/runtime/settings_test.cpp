#include "runtime/settings.h"

#include <gtest/gtest.h>
#include <sched.h>

#include <fstream>
#include <thread>

#include "runtime/cores.h"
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
  EXPECT_EQ(default_subgroup_size(), 8U);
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

std::optional<u32> quota_given(std::initializer_list<std::pair<const char*, const char*>> files) {
  const test::TemporaryFolder root;
  for (const auto& [name, text] : files) {
    const std::filesystem::path path = root.path() + name;
    create_directories(path.parent_path());
    std::ofstream(path) << text;
  }
  return cgroup_quota(root.path());
}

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

}  // namespace
}  // namespace weft::runtime
