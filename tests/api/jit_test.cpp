// Callables and range kernels. The language itself is tested in tests/lang.
#include "weft/jit.h"

#include <gmock/gmock.h>

#include <cfenv>
#include <cmath>
#include <numeric>
#include <thread>

#include "expression.h"

namespace weft::jit {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(JitFunction, TakesEveryKindOfArgument) {
  const Function<double(bool, std::int8_t, std::uint16_t, std::int64_t, float, double, const int*)> sum(
      [](auto flag, auto byte, auto half_word, auto wide, auto single, auto twice, auto pointer) {
        return convert<double>(flag) + convert<double>(byte) + convert<double>(half_word) + convert<double>(wide) +
               convert<double>(single) + twice + convert<double>(pointer[1]);
      });
  const int numbers[] = {0, 1000};
  EXPECT_EQ(sum(true, -3, 65535, std::int64_t{1} << 40, 0.5F, 0.25, numbers), 0x1p40 + 66533.75);
  EXPECT_EQ(sum(false, 0, 0, -1, 0, 0, numbers), 999);
}

TEST(JitFunction, GivesEveryKindOfResult) {
  EXPECT_EQ(Function<std::int8_t()>([] { return Uniform<std::int8_t>(-5); })(), -5);
  EXPECT_EQ(Function<std::uint64_t(std::uint64_t)>([](auto x) { return ~x; })(1), ~std::uint64_t{1});
  EXPECT_EQ(Function<Half(float)>([](auto x) { return convert<Half>(x); })(1).bits, 0x3c00);
  float floats[4];
  EXPECT_EQ(Function<float*(float*)>([](auto p) { return p + 3; })(floats), floats + 3);
}

TEST(JitFunction, ReturnsFromWithinALoop) {
  const Function<int(const int*, int, int)> find([](auto numbers, auto count, auto wanted) {
    For(0, count, [&](auto i) { If(numbers[i] == wanted, [&] { Return(i); }); });
    Return(-1);
  });
  const int numbers[] = {5, 6, 7};
  EXPECT_EQ(find(numbers, 3, 7), 2);
  EXPECT_EQ(find(numbers, 2, 7), -1);
}

TEST(JitFunction, RunsOnceWithAllOfItsLanes) {
  for (const std::uint32_t lanes : {4, 8, 16, 32, 64}) {
    const Function<int(int*)> sum_of_lanes(
        [](auto calls) {
          *calls += 1;
          return reduce_add(lane_index());
        },
        {.lanes = lanes});
    int calls = 0;
    EXPECT_EQ(sum_of_lanes(&calls), lanes * (lanes - 1) / 2);
    EXPECT_EQ(calls, 1);
  }
  EXPECT_THAT([] { Function<void()>([] {}, {.lanes = 3}); }, ThrowsMessage<Error>(HasSubstr("is 3")));
}

TEST(JitFunction, OutlivesTheOriginalAndServesManyThreads) {
  std::optional original = Function<int(int)>([](auto x) { return x * x; });
  const Function<int(int)> square = *original;
  original.reset();
  std::vector<int> wrong(4);
  std::vector<std::thread> threads;
  threads.reserve(wrong.size());
  for (int& count : wrong)
    threads.emplace_back([&] {
      const Function<int(int)> negate([](auto x) { return -x; });
      for (int i = 0; i < 1000; ++i) count += square(negate(i)) != i * i;
    });
  for (std::thread& thread : threads) thread.join();
  EXPECT_THAT(wrong, Each(0));
}

TEST(JitFunction, CanBeBuiltAfterABodyThrows) {
  const auto throws = [](auto flag) { If(flag, [] { throw std::runtime_error("mine"); }); };
  EXPECT_THROW(Function<void(bool)>{throws}, std::runtime_error);
  EXPECT_EQ(Function<int()>([] { return Uniform<int>(7); })(), 7);
}

TEST(JitFunction, ComputesInTheDefaultModeAndGivesTheCallersBack) {
  for (const Engine engine : {Engine::Default, Engine::Interpreter}) {
    const Function<float(float, float)> add([](auto x, auto y) { return x + y; }, {.engine = engine});
    std::fesetround(FE_UPWARD);
    const float sum = add(1, 0x1p-40F);
    const int after = std::fegetround();
    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(sum, 1);
    EXPECT_EQ(after, FE_UPWARD);
  }
}

TEST(JitFunction, AVaryingIndexReachesPastTwoGibibytes) {
  // The pointers lie far from the array, and only the indices lead back to it.
  const auto moved = [](int* pointer, std::int64_t elements) {
    return reinterpret_cast<int*>(reinterpret_cast<std::uintptr_t>(pointer) + elements * sizeof(int));
  };
  for (const Engine engine : {Engine::Default, Engine::Interpreter}) {
    const Function<void(int*, std::uint32_t, const int*, int)> copy(
        [](auto to, auto to_first, auto from, auto from_first) {
          to[to_first + convert<std::uint32_t>(lane_index())] = from[from_first + lane_index()];
        },
        {.engine = engine});
    for (const std::int64_t first : {0U, (1U << 29) - 3, 1U << 30, 0xc0000000U}) {
      std::vector<int> from{1, 2, 3, 4, 5, 6, 7, 8}, to(8);
      copy(moved(to.data(), -first), first, moved(from.data(), first / 2), static_cast<int>(-first / 2));
      EXPECT_EQ(to, from) << first;
    }
  }
}

TEST(JitRange, VisitsEachIndexOnceAndNoOther) {
  const RangeKernel<int*, int> add([](auto i, auto numbers, auto step) { numbers[i] += i + step; });
  for (const int count : {0, 1, 7, 8, 255, 256, 257, 100'001}) {
    std::vector<int> numbers(count + 300), expected(numbers);
    std::iota(expected.begin(), expected.begin() + count, 5);
    add(count, numbers.data(), 5);
    ASSERT_EQ(numbers, expected) << count;
  }
}

TEST(JitRange, RefusesARangeThatAnIndexCannotReach) {
  const RangeKernel<const char*, double*> widen([](auto i, auto from, auto to) { to[i] = convert<double>(from[i]); });
  EXPECT_THAT([&] { widen(1 << 28, nullptr, nullptr); }, ThrowsMessage<Error>(HasSubstr("limit of 268435455")));
}

static_assert(!std::is_constructible_v<Function<int(int)>, Uniform<int> (*)(Uniform<float>)>);

TEST(ExpressionExample, ComputesWhatCppDoes) {
  const float x[] = {1, -2, 0.3F}, y[] = {4, 0.5F, 9};
  float results[3];
  compile_expression("x - y - 2 * -x / (1.5 + abs(y)) > -3 ? min(x, y) : floor(sqrt(y))")(3, x, y, nullptr, results);
  for (int i = 0; i < 3; ++i)
    EXPECT_EQ(results[i], x[i] - y[i] - 2 * -x[i] / (1.5F + std::abs(y[i])) > -3 ? std::min(x[i], y[i])
                                                                                 : std::floor(std::sqrt(y[i])));
  EXPECT_THAT([] { compile_expression("x + * y"); }, ThrowsMessage<std::invalid_argument>(HasSubstr("column 5")));
  EXPECT_THROW(compile_expression(std::string(100'000, '(')), std::invalid_argument);
}

}  // namespace
}  // namespace weft::jit
