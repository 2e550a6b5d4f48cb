// Calls of routines: one for each vector that has an active lane.
//
// The address and the uniform arguments are the call's *keys*, and must be scalars. Where they may differ within a
// vector, a waterfall loop (as GPU compilers use for a divergent descriptor) serves one distinct set at a time:
//
//   left = mask
//   while any(left):
//     key = keys[first(left)];  same = left & (keys == key)
//     results = same ? call(key, same, ...) : results;  left &= ~same
#include <algorithm>

#include "ir/routine.h"
#include "simd/lanes/emitters.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

class VectorCall {
 public:
  VectorCall(Gang& gang, const Inst& call, u32 part) : gang_(gang), b_(gang.b), call_(call) {
    for (const Value operand : call.args) operands_.push_back(gang.lanes(operand, part));
    for (const Value result : call.results) types_.push_back(gang.in.type(result));
    // Some lane of the gang is always on.
    is_surely_needed_ = gang.is_true(operands_[kMask]) && (gang.part_count == 1 || gang.is_true(gang.mask[part]));
    operands_[kMask] = gang.both(gang.mask[part], operands_[kMask]);
  }

  std::vector<Value> emit() {
    for (size_t i = 0; i < operands_.size(); ++i)
      if (is_divergent_key(i)) return emit_waterfall();
    if (is_surely_needed_) return call().to_vector();
    const Value branch = b_.begin_if(gang_.is_any(operands_[kMask]));
    b_.exit(branch, call().to_vector());
    b_.begin_else();
    b_.exit(branch, undefined_results());
    return b_.end().to_vector();
  }

 private:
  static constexpr size_t kAddress = 0, kMask = 1, kFirstArgument = 2;

  bool is_divergent_key(size_t i) const {
    const bool is_key =
        i == kAddress || (i >= kFirstArgument && call_.as<RoutineCall>().is_uniform(i - kFirstArgument));
    return is_key && b_[operands_[i]].is_vector;
  }

  ValueRange call() {
    return b_.emit_with_results({.op = call_.op, .is_vector = true, .imm = call_.imm, .args = operands_}, types_);
  }

  std::vector<Value> undefined_results() {
    std::vector<Value> results(types_.size());
    std::ranges::transform(types_, results.begin(), [&](Type type) { return b_.undef(type); });
    return results;
  }

  std::vector<Value> emit_waterfall() {
    std::vector<Value> results = undefined_results();
    for (Value& result : results) result = b_.local(result, true);
    const Value left_local = b_.local(operands_[kMask], true);

    const Value loop = b_.begin_loop();
    const Value left = b_.get(left_local), left_bits = gang_.mask_bits(left);
    b_.exit_if(gang_.with(Op::Ieq, left_bits, 0), loop);
    const Value same = operands_[kMask] = take_keys_of(gang_.first_bit(left_bits), left);
    const ValueRange own = call();
    for (u32 i = 0; i < own.size(); ++i) b_.set(results[i], b_.alu(Op::Bcsel, {same, own[i], b_.get(results[i])}));
    b_.set(left_local, gang_.both(left, gang_.negate(same)));
    b_.repeat(loop);
    b_.end();

    for (Value& result : results) result = b_.get(result);
    return results;
  }

  // Makes every key a scalar, and returns those of `lanes` that have the same keys.
  Value take_keys_of(Value lane, Value lanes) {
    for (size_t i = 0; i < operands_.size(); ++i) {
      if (!is_divergent_key(i)) continue;
      const Type type = b_.type(operands_[i]);
      const Value keys = gang_.bitcast(int_type(bit_width(type)), operands_[i]), key = gang_.extract(keys, lane);
      lanes = gang_.both(lanes, b_.alu(Op::Ieq, {keys, key}));
      operands_[i] = gang_.bitcast(type, key);
    }
    return lanes;
  }

  Gang& gang_;
  Builder& b_;
  const Inst& call_;
  std::vector<Value> operands_;
  std::vector<Type> types_;
  bool is_surely_needed_ = false;
};

}  // namespace

void emit_call(Gang& gang, Value call) {
  const Inst& inst = gang.in[call];
  std::vector<Parts> results(inst.results.size());
  for (u32 part = 0; part < (is_workgroup_barrier(inst) ? 1 : gang.part_count); ++part) {
    const std::vector<Value> own = VectorCall(gang, inst, part).emit();
    for (size_t i = 0; i < own.size(); ++i) results[i][part] = own[i];
  }
  for (u32 i = 0; i < results.size(); ++i) gang.define(inst.results[i], results[i]);
}

}  // namespace weft::simd
