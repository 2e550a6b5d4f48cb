// What compiles, what does not, and the faults that are found while a function is being built.
#include <gmock/gmock.h>

#include "weft/jit.h"

namespace weft::jit {
namespace {

template <class A, class B>
concept Adds = requires(A a, B b) {
  a + b;
};
template <class A, class B>
concept Compares = requires(A a, B b) {
  a < b;
};
template <class A, class B>
concept Masks = requires(A a, B b) {
  a& b;
};
template <class A, class B>
concept Accumulates = requires(A a, B b) {
  a += b;
};
template <class A>
concept HasSine = requires(A a) {
  sin(a);
};
template <class To, class A>
concept Reinterprets = requires(A a) {
  bit_cast<To>(a);
};
template <class A>
concept Branches = requires(A a, void (*body)()) {
  If(a, body);
};
template <class P, class Index, class A>
concept Stores = requires(P p, Index i, A a) {
  p[i] = a;
};

static_assert(std::is_same_v<decltype(Uniform<int>() + 1), Uniform<int>>);
static_assert(std::is_same_v<decltype(Uniform<float>() * Var<Varying<float>>()), Varying<float>>);
static_assert(std::is_same_v<decltype(Uniform<int>() << Varying<std::uint8_t>()), Varying<int>>);
static_assert(std::is_same_v<decltype(select(Varying<bool>(), Uniform<int>(), 0)), Varying<int>>);
static_assert(std::is_same_v<decltype(reduce_add(Varying<double>())), Uniform<double>>);

static_assert(Adds<Varying<float>, int> && !Adds<Varying<int>, float> && !Adds<Varying<int>, bool>);
static_assert(!Adds<Varying<int>, Varying<float>> && !Adds<Varying<float>, Varying<double>>);
static_assert(!Adds<Varying<bool>, Varying<bool>> && !Adds<Uniform<int*>, Uniform<int*>>);
static_assert(Compares<Uniform<int>, Varying<int>> && !Compares<Uniform<int>, Uniform<unsigned>>);
static_assert(Masks<Varying<bool>, Uniform<bool>> && !Masks<Varying<float>, Varying<float>>);
static_assert(Accumulates<Var<Varying<int>>, Uniform<int>> && !Accumulates<Var<Uniform<int>>, Varying<int>>);
static_assert(HasSine<Varying<Half>> && !HasSine<Varying<double>> && !HasSine<Varying<int>>);
static_assert(Reinterprets<int, Varying<float>> && !Reinterprets<int, Varying<double>>);
static_assert(Branches<Varying<bool>> && !Branches<Varying<int>> && !Branches<bool>);
static_assert(Stores<Uniform<int*>, Varying<int>, Varying<int>> && !Stores<Uniform<int*>, int, Varying<int>>);
static_assert(!Stores<Uniform<const int*>, int, int> && !Stores<Uniform<int*>, int, Uniform<float>>);
static_assert(std::is_convertible_v<Uniform<int*>, Uniform<const int*>>);
static_assert(!std::is_convertible_v<Uniform<const int*>, Uniform<int*>>);
static_assert(!std::is_convertible_v<Varying<int>, Uniform<int>> && !std::is_convertible_v<Uniform<bool>, bool>);

/// The message with which building `body` fails.
std::string fault_in(const std::function<void(Uniform<int>)>& body) {
  try {
    const Function<int(int)> function([&](const Uniform<int>& x) {
      body(x);
      return x;
    });
  } catch (const Error& error) {
    return error.what();
  }
  return "no fault";
}

using testing::HasSubstr;

TEST(LanguageFault, ValueAssignedInsideControlFlow) {
  EXPECT_THAT(fault_in([](Uniform<int> x) { While([&] { return x > 0; }, [&] { x -= 1; }); }), HasSubstr("use a Var"));
  const auto inside = [](const Uniform<int>& x) {
    If(x > 0, [&] {
      Uniform<int> own = x;
      own += 1;
    });
  };
  EXPECT_EQ(fault_in(inside), "no fault");
}

TEST(LanguageFault, ValueUsedOutOfPlace) {
  Uniform<int> escaped;
  EXPECT_THAT(fault_in([&](auto x) { x + escaped; }), HasSubstr("before anything is assigned"));
  const auto leaks = [&](auto x) {
    If(x > 0, [&] { escaped = x * 3; });
    x + escaped;
  };
  EXPECT_THAT(fault_in(leaks), HasSubstr("outside the If or loop"));
  EXPECT_THAT(fault_in([&](auto x) { x + escaped; }), HasSubstr("outside the function"));
  EXPECT_THROW(Uniform<int>(1), Error);
}

TEST(LanguageFault, UniformThatOnlySomeLanesWouldChange) {
  const auto under_if = [](auto x) {
    Var<Uniform<int>> count;
    If(lane_index() < x, [&] { count = 1; });
  };
  const auto before_break = [](auto x) {
    Var<Uniform<int>> count;
    For(0, x, [&](auto i) {
      count += 1;
      If(lane_index() == i, Break);
    });
  };
  const auto return_before_break = [](auto x) {
    For(0, x, [&](auto i) {
      If(i == 3, [] { Return(1); });
      If(lane_index() == i, Break);
    });
  };
  EXPECT_THAT(fault_in(return_before_break), HasSubstr("varying condition"));
  EXPECT_THAT(fault_in(under_if), HasSubstr("make it varying"));
  EXPECT_THAT(fault_in(before_break), HasSubstr("make it varying"));
  EXPECT_THAT(fault_in([](auto x) { If(lane_index() == x, [] { Return(1); }); }), HasSubstr("varying condition"));
}

TEST(LanguageFault, BadJumpOrConstant) {
  EXPECT_THAT(fault_in([](auto) { Break(); }), HasSubstr("outside a loop"));
  EXPECT_THAT(fault_in([](auto) { Return(1.5); }), HasSubstr("type of value"));
  EXPECT_THAT(fault_in([](auto) { Return(lane_index()); }), HasSubstr("varying value"));
  EXPECT_THAT(fault_in([](auto) { Subroutine<Uniform<int>>([] {}); }), HasSubstr("without a Return"));
  EXPECT_THAT(fault_in([](auto x) { convert<std::uint8_t>(x) + 256; }), HasSubstr("256 does not fit in 8 bits"));
  EXPECT_THAT(fault_in([](auto x) { convert<std::int8_t>(x) + -129; }), HasSubstr("-129 does not fit"));
}

}  // namespace
}  // namespace weft::jit
