// Every comparison at every width, on scalars and vectors, as a value and as a branch, against C++'s own answers.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "weft/jit.h"

namespace weft::jit {
namespace {

/// The C++ number that T stands for.
template <class T>
T host(T value) {
  return value;
}

float host(Half half) {
  const int exponent = half.bits >> 10 & 31;
  const int fraction = half.bits & 1023;
  const float finite = std::ldexp(static_cast<float>(exponent == 0 ? 2 * fraction : 1024 + fraction), exponent - 25);
  const float size = exponent != 31 ? finite : fraction == 0 ? INFINITY : NAN;
  return half.bits >> 15 != 0 ? -size : size;
}

template <class T>
std::vector<T> edge_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values;
  if constexpr (std::is_same_v<T, Half>) {
    for (const std::uint16_t bits : {0x0000, 0x0001, 0x03ff, 0x0400, 0x3c00, 0x3c01, 0x7bff, 0x7c00, 0x7c01, 0x7e00})
      values.insert(values.end(), {{bits}, {static_cast<std::uint16_t>(bits | 0x8000)}});
  } else if constexpr (std::is_floating_point_v<T>) {
    for (const T size :
         {T{0}, Limits::denorm_min(), Limits::min() - Limits::denorm_min(), Limits::min(), T{1}, 1 + Limits::epsilon(),
          Limits::max(), Limits::infinity(), Limits::signaling_NaN(), Limits::quiet_NaN()})
      values.insert(values.end(), {size, -size});
  } else {
    // Also the ends of the low half, where a comparison that is made of two may go wrong.
    constexpr int kBits = 8 * sizeof(T);
    for (const int bit : {0, kBits / 2 - 1, kBits / 2, kBits - 1})
      for (const std::uint64_t bits :
           {std::uint64_t{1} << bit, (std::uint64_t{1} << bit) - 1, (std::uint64_t{1} << bit) + 1})
        values.insert(values.end(), {static_cast<T>(bits), static_cast<T>(~bits)});
  }
  return values;
}

template <class T>
struct Comparison {
  template <class Write, class Answer>
  Comparison(const char* label, Write write, Answer host_answer)
      : name(label), on_scalars(write), on_vectors(write), answer(host_answer) {}

  const char* name;
  Uniform<bool> (*on_scalars)(const Uniform<T>&, const Uniform<T>&);
  Varying<bool> (*on_vectors)(const Varying<T>&, const Varying<T>&);
  bool (*answer)(decltype(host(T())), decltype(host(T())));
};

#define ROW(written, answer) \
  Comparison<T>(             \
      #written, [](const auto& a, const auto& b) { return written; }, [](auto a, auto b) { return answer; })
#define NAMED(name, answer) ROW(name(a, b), answer)
#define OPERATOR(op) ROW(a op b, a op b)

template <class T>
std::vector<Comparison<T>> comparisons() {
  std::vector rows{OPERATOR(==), OPERATOR(!=), OPERATOR(<), OPERATOR(<=), OPERATOR(>), OPERATOR(>=)};
  if constexpr (std::is_integral_v<T>) {
    using S = std::make_signed_t<T>;
    using U = std::make_unsigned_t<T>;
    rows.insert(rows.end(), {
                                NAMED(equal, a == b),
                                NAMED(not_equal, a != b),
                                NAMED(signed_less, S(a) < S(b)),
                                NAMED(signed_less_equal, S(a) <= S(b)),
                                NAMED(signed_greater, S(a) > S(b)),
                                NAMED(signed_greater_equal, S(a) >= S(b)),
                                NAMED(unsigned_less, U(a) < U(b)),
                                NAMED(unsigned_less_equal, U(a) <= U(b)),
                                NAMED(unsigned_greater, U(a) > U(b)),
                                NAMED(unsigned_greater_equal, U(a) >= U(b)),
                            });
  } else {
    rows.insert(rows.end(), {
                                NAMED(ordered, !std::isunordered(a, b)),
                                NAMED(ordered_equal, a == b),
                                NAMED(ordered_not_equal, std::islessgreater(a, b)),
                                NAMED(ordered_less, a < b),
                                NAMED(ordered_less_equal, a <= b),
                                NAMED(ordered_greater, a > b),
                                NAMED(ordered_greater_equal, a >= b),
                                NAMED(unordered, std::isunordered(a, b)),
                                NAMED(unordered_equal, !std::islessgreater(a, b)),
                                NAMED(unordered_not_equal, a != b),
                                NAMED(unordered_less, !(a >= b)),
                                NAMED(unordered_less_equal, !(a > b)),
                                NAMED(unordered_greater, !(a <= b)),
                                NAMED(unordered_greater_equal, !(a < b)),
                            });
  }
  return rows;
}

/// The signed integer as wide as T.
template <class T>
using MaskOf = std::conditional_t<
    sizeof(T) == 1, std::int8_t,
    std::conditional_t<sizeof(T) == 2, std::int16_t, std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>>>;

/// What each form gave for every pair of operands: -1 for true and 0 for false.
template <class T>
std::array<std::vector<MaskOf<T>>, 4> outcomes(const Comparison<T>& row, const std::vector<T>& a,
                                               const std::vector<T>& b, const Options& options) {
  using M = MaskOf<T>;
  // The arms store, so that they cannot become a select.
  const auto branch = [](const auto& condition, const auto& out, const auto& i) {
    If(
        condition, [&] { out[i] = -1; }, [&] { out[i] = 0; });
  };
  const Function<bool(T, T)> scalar_value([&](auto x, auto y) { return row.on_scalars(x, y); }, options);
  const Function<void(T, T, M*)> scalar_branch([&](auto x, auto y, auto out) { branch(row.on_scalars(x, y), out, 0); },
                                               options);
  using Kernel = RangeKernel<const T*, const T*, M*>;
  const Kernel vector_value([&](auto i, auto x, auto y, auto out) { out[i] = bit_cast<M>(row.on_vectors(x[i], y[i])); },
                            options);
  const Kernel vector_branch([&](auto i, auto x, auto y, auto out) { branch(row.on_vectors(x[i], y[i]), out, i); },
                             options);

  std::array<std::vector<M>, 4> forms;
  forms.fill(std::vector<M>(a.size(), 42));
  for (size_t i = 0; i < a.size(); ++i) {
    forms[0][i] = scalar_value(a[i], b[i]) ? -1 : 0;
    scalar_branch(a[i], b[i], &forms[1][i]);
  }
  vector_value(a.size(), a.data(), b.data(), forms[2].data());
  vector_branch(a.size(), a.data(), b.data(), forms[3].data());
  return forms;
}

template <class T>
class Comparisons : public testing::Test {};
using Numbers = testing::Types<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                               std::int64_t, std::uint64_t, Half, float, double>;
TYPED_TEST_SUITE(Comparisons, Numbers, );

TYPED_TEST(Comparisons, AgreeWithCpp) {
  constexpr const char* kForms[] = {"scalar value", "scalar branch", "vector value", "vector branch"};
  std::vector<TypeParam> a, b;
  for (const TypeParam x : edge_values<TypeParam>()) {
    for (const TypeParam y : edge_values<TypeParam>()) {
      a.push_back(x);
      b.push_back(y);
    }
  }
  for (const Comparison<TypeParam>& row : comparisons<TypeParam>()) {
    for (const Engine engine : {Engine::Default, Engine::Interpreter}) {
      const auto forms = outcomes(row, a, b, {.engine = engine});
      for (size_t form = 0; form < forms.size(); ++form)
        for (size_t i = 0; i < a.size(); ++i)
          ASSERT_EQ(forms[form][i], row.answer(host(a[i]), host(b[i])) ? -1 : 0)
              << row.name << " as a " << kForms[form] << ", of " << +host(a[i]) << " and " << +host(b[i]);
    }
  }
}

}  // namespace
}  // namespace weft::jit
