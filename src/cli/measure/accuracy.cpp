#include "measure/accuracy.h"

#include <algorithm>
#include <bit>

#include "builtins/math/float_format.h"
#include "measure/hard_operands.h"
#include "measure/op_kernel.h"

namespace weft::measure {
namespace {

constexpr u32 kBlockSize = 4096;

class WorstError {
 public:
  WorstError(const Bound& bound, ir::Type type)
      : bound_(bound), type_(type), overflow_(std::ldexp(2.0, builtins::FloatFormat(bit_width(type)).bias)) {}

  Accuracy worst;

  bool is_in_domain(double x) const { return !(std::abs(x) > bound_.limit); }
  /// An infinity counts as the power of two that the largest float falls short of.
  double capped(double value) const { return std::clamp(value, -overflow_, overflow_); }

  void consider(double x, double y, double result) {
    if (!is_in_domain(x)) return;
    const Point at{type_, x, y, capped(bound_.reference(x, y))};
    double error = std::abs(capped(result) - at.exact);
    if (std::isnan(error)) error = std::isnan(result) && std::isnan(at.exact) ? 0 : HUGE_VAL;
    if (at.exact == 0 && std::signbit(result) != std::signbit(at.exact)) error = HUGE_VAL;
    if (error == 0) return;
    worst.share = std::isinf(error) ? error : std::max(worst.share, error / bound_.allowance(at));
    if (error / unit(at) > worst.error) worst = {worst.inputs, error / unit(at), x, y, worst.share};
  }

  /// An absolute error at x that would not be the worst so far by either measure.
  double harmless_error(double x, double exact) const {
    const Point at{type_, x, 0, exact};
    return std::min(worst.error * unit(at), worst.share * bound_.allowance(at));
  }

 private:
  double unit(const Point& at) const { return bound_.is_absolute ? 1 : ulp(type_, at.exact); }

  const Bound& bound_;
  ir::Type type_;
  double overflow_;
};

/// Consecutive floats are so close that a cubic through four values of the reference is as good as the reference,
/// and far cheaper. Two more values test that.
class Interpolant {
 public:
  static constexpr double kStep = (kBlockSize - 1) / 3.0;

  template <class Function>
  explicit Interpolant(const Function& at) {
    const double a = at(0), b = at(kStep), c = at(2 * kStep), d = at(3 * kStep);
    const double first = b - a, second = (c - b - first) / 2, third = (d - a - 3 * (c - b)) / 6;
    terms_ = {a, (first - second + 2 * third) / kStep, (second - 3 * third) / (kStep * kStep),
              third / (kStep * kStep * kStep)};
    doubt = std::abs((*this)(kStep / 2) - at(kStep / 2)) + std::abs((*this)(2.5 * kStep) - at(2.5 * kStep));
  }

  double operator()(double i) const { return terms_[0] + i * (terms_[1] + i * (terms_[2] + i * terms_[3])); }

  double doubt;

 private:
  std::array<double, 4> terms_;
};

/// Takes consecutive floats, and calls the reference only for those that may be the worst.
void screen_block(const Bound& bound, const float* xs, const float* results, WorstError& errors) {
  const double low = xs[0], high = xs[kBlockSize - 1], spacing = xs[1] - low;
  const auto exact_at = [&](double i) { return errors.capped(bound.reference(low + i * spacing, 0)); };
  const auto consider_unless = [&](auto is_harmless) {
    for (u32 i = 0; i < kBlockSize; ++i)
      if (!is_harmless(i)) errors.consider(xs[i], 0, results[i]);
  };
  const double first = exact_at(0), last = exact_at(kBlockSize - 1);
  if (std::isnan(first) && std::isnan(last)) return consider_unless([&](u32 i) { return std::isnan(results[i]); });
  if (first == last && std::isinf(static_cast<float>(first)))
    return consider_unless([&](u32 i) { return results[i] == static_cast<float>(first); });

  const Interpolant curve(exact_at);
  const double harmless = std::min(errors.harmless_error(low, first), errors.harmless_error(high, last));
  const double limit = curve.doubt <= 0.004 * harmless && first * last >= 0 ? 1.004 * harmless : -1;
  consider_unless([&](u32 i) { return std::abs(results[i] - curve(i)) <= limit; });
}

Operation operation_of(const Bound& bound, ir::Type type) {
  return {bound.op, type, std::vector(info(bound.op).operands().size(), type)};
}

}  // namespace

Accuracy measure_sample(const Bound& bound, ir::Type type, u64 samples) {
  const Operation operation = operation_of(bound, type);
  const bool tries_all = type == ir::Type::F16 && operation.operands.size() == 1;
  const OpKernel kernel(operation, sizeof(u64));
  WorstError errors(bound, type);
  HardOperands hard;
  std::mt19937_64 random;
  // Most floats are tiny or huge, so half of the sample is of the sizes that shaders use.
  const auto middling = [&] {
    return float_bits(type, std::ldexp(static_cast<i32>(random()), static_cast<int>(random() % 12) - 35));
  };

  std::vector<u64> xs(kBlockSize), ys(kBlockSize), results(kBlockSize);
  for (u64 done = 0; done < (tries_all ? 1 << 16 : samples); done += kBlockSize) {
    for (u32 i = 0; i < kBlockSize; ++i) {
      const std::array<u64, 3> operands = i % 2 == 0 ? hard.next(type) : std::array<u64, 3>{middling(), middling()};
      xs[i] = tries_all ? done + i : operands[0];
      ys[i] = operands[1];
    }
    kernel.run<u64>(std::array{xs.data(), ys.data()}, results);
    for (u32 i = 0; i < kBlockSize; ++i) {
      errors.worst.inputs += errors.is_in_domain(float_value(type, xs[i]));
      errors.consider(float_value(type, xs[i]), float_value(type, ys[i]), float_value(type, results[i]));
    }
  }
  return errors.worst;
}

Accuracy measure_every_float(const Bound& bound) {
  const OpKernel kernel(operation_of(bound, ir::Type::F32), sizeof(float));
  WorstError errors(bound, ir::Type::F32);
  // Starting from a sample's worst, the screen passes nearly everything.
  errors.worst = measure_sample(bound, ir::Type::F32, 1 << 16);
  errors.worst.inputs = 0;
  std::vector<float> xs(kBlockSize), results(kBlockSize);
  for (u64 first = 0; first < u64{1} << 32; first += kBlockSize) {
    if (!errors.is_in_domain(std::bit_cast<float>(static_cast<u32>(first)))) continue;
    for (u32 i = 0; i < kBlockSize; ++i) xs[i] = std::bit_cast<float>(static_cast<u32>(first) + i);
    kernel.run<float>(std::array{xs.data()}, results);
    screen_block(bound, xs.data(), results.data(), errors);
    const auto is_in_domain = [&](float x) { return errors.is_in_domain(x); };
    errors.worst.inputs += is_in_domain(xs.back()) ? kBlockSize : std::count_if(xs.begin(), xs.end(), is_in_domain);
  }
  return errors.worst;
}

}  // namespace weft::measure
