#include "measure/exactness.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "ir/evaluate.h"
#include "measure/hard_operands.h"

namespace weft::measure {
namespace {

/// evaluate() is the CPU's arithmetic. The ops that it leaves out come from libm, or from their definitions.
u64 right_answer(const Operation& operation, const ir::Operands& args) {
  using ir::Op;
  const ir::Type source = operation.operands[0];
  if (ir::can_evaluate(operation.op)) return ir::evaluate(operation.op, source, operation.result, args);
  const double x = float_value(source, args[0]), y = float_value(source, args[1]);
  // Halves are computed as floats.
  const auto step = [&](double value) { return source == ir::Type::F64 ? value : static_cast<float>(value); };
  int exponent = 0;
  switch (operation.op) {
    case Op::Ldexp: return float_bits(source, std::ldexp(x, static_cast<i32>(args[1])));
    case Op::FrexpSig: return float_bits(source, std::frexp(x, &exponent));
    case Op::FrexpExp: std::frexp(x, &exponent); return std::isfinite(x) ? static_cast<u32>(exponent) : 0;
    case Op::Fmod: return float_bits(source, step(x - step(y * std::floor(step(x / y)))));
    case Op::Frem: return float_bits(source, step(x - step(y * std::trunc(step(x / y)))));
    default: assert(operation.op == Op::Frsq); return float_bits(source, step(1 / step(std::sqrt(x))));
  }
}

/// Three columns of operands for each type, which all operations share.
class Batch {
 public:
  Batch(HardOperands& source, size_t size) : source_(source), results_(size) {}

  void check(const Operation& operation, const OpKernel& kernel, Exactness& tally) {
    std::vector<u64*> columns;
    for (const ir::Type type : operation.operands) columns.push_back(column(type, columns.size() % 3));
    std::fill(results_.begin(), results_.end(), 0);
    kernel.run<u64>(columns, results_);
    const auto is_nan = [&](u64 bits) {
      return is_float(operation.result) && std::isnan(float_value(operation.result, bits));
    };
    for (size_t i = 0; i < results_.size(); ++i) {
      ir::Operands args{};
      for (size_t k = 0; k < columns.size(); ++k) args[k] = columns[k][i];
      const u64 expected = right_answer(operation, args);
      if (results_[i] == expected || (is_nan(results_[i]) && is_nan(expected)) || tally.mismatches++ != 0) continue;
      tally.first_mismatch = fmt::format("{} gives {:#x}, not {:#x}, for", operation.name(), results_[i], expected);
      for (size_t k = 0; k < columns.size(); ++k) tally.first_mismatch += fmt::format(" {:#x}", args[k]);
    }
    tally.samples += results_.size();
  }

 private:
  u64* column(ir::Type type, size_t index) {
    std::array<std::vector<u64>, 3>& columns = columns_[static_cast<u32>(type)];
    while (columns[0].size() < results_.size()) {
      const std::array<u64, 3> row = source_.next(type);
      for (size_t k = 0; k < row.size(); ++k) columns[k].push_back(row[k]);
    }
    return columns[index].data();
  }

  HardOperands& source_;
  std::array<std::array<std::vector<u64>, 3>, ir::kTypeCount> columns_;
  std::vector<u64> results_;
};

}  // namespace

std::vector<Exactness> check_exactness(std::span<const Operation> operations, const lower::Lowerings& lowerings,
                                       u64 samples) {
  constexpr u64 kBatchSize = 4096;
  std::vector<OpKernel> kernels;
  kernels.reserve(operations.size());
  for (const Operation& operation : operations) kernels.emplace_back(operation, sizeof(u64), lowerings);
  std::vector<Exactness> tallies(operations.size());
  HardOperands source;
  for (u64 done = 0; done < samples; done += kBatchSize) {
    const u64 groups = (std::min(samples - done, kBatchSize) + OpKernel::kGroupSize - 1) / OpKernel::kGroupSize;
    Batch batch(source, groups * OpKernel::kGroupSize);
    for (size_t i = 0; i < operations.size(); ++i) batch.check(operations[i], kernels[i], tallies[i]);
  }
  return tallies;
}

std::vector<Operation> operations_on(ir::Type type) {
  std::vector<Operation> operations;
  for (u32 op = 0; op < ir::kOpCount; ++op) {
    if (!has(static_cast<ir::Op>(op), ir::kAlu)) continue;
    for (Operation& operation : operations_of(static_cast<ir::Op>(op)))
      if (operation.result == type || operation.operands[0] == type) operations.push_back(std::move(operation));
  }
  return operations;
}

}  // namespace weft::measure
