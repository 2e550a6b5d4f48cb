// Random streams of passes, transfers, dispatches and queries. WEFT_ROUNDS sets how long they are.
#include "stream.h"

#include <thread>

#include "support/environment.h"

namespace weft::test {
namespace {

void run_rounds(Stream& stream, u64 first_seed) {
  const char* given = std::getenv("WEFT_ROUNDS");
  const u64 rounds = given != nullptr ? std::stoull(given) : 40;
  for (u64 round = 0; round < rounds && !testing::Test::HasFailure(); ++round) stream.run_round(first_seed + round);
}

TEST(Streams, AreValidAndLeaveWhatTheirModelDoes) {
  const Gpu gpu;
  Stream stream(gpu, 0);
  run_rounds(stream, 0);
}

TEST(Streams, OfTwoThreadsShareADevice) {
  const ScopedSetting threads("WEFT_THREADS", "3");
  const Gpu gpu({.validates = false});
  Stream one(gpu, 0), other(gpu, 2);
  const std::jthread beside([&] { run_rounds(other, u64{1} << 32); });
  run_rounds(one, u64{2} << 32);
}

}  // namespace
}  // namespace weft::test
