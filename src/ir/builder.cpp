#include "ir/builder.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "base/fail.h"
#include "ir/evaluate.h"

namespace weft::ir {
namespace {

constexpr u32 kMaxInstructions = 1 << 22;
constexpr u32 kMaxNesting = 1024;

inline u64 hash_of(const Inst& inst) {
  constexpr u64 kMix = 0x9e3779b97f4a7c15;
  u64 hash = (inst.imm * kMix + (static_cast<u64>(inst.op) << 8 | static_cast<u64>(inst.type))) * kMix;
  for (const Value arg : inst.args) hash = (std::rotl(hash, 23) ^ arg.index) * kMix;
  return hash >> 32;
}

inline bool is_same_computation(const Inst& a, const Inst& b) {
  if (a.op != b.op || a.type != b.type || a.imm != b.imm || a.flags != b.flags || a.is_vector != b.is_vector ||
      a.args.size() != b.args.size())
    return false;
  for (size_t i = 0; i < a.args.size(); ++i)
    if (a.args[i] != b.args[i]) return false;
  return true;
}

bool is_mergeable(const Inst& inst) {
  return has(inst.op, kPure) || inst.op == Op::CallPure || ((inst.flags & kInvariant) != 0 && inst.type != Type::Void);
}

bool stands_in_no_region(Op op) { return op == Op::Const || op == Op::Undef; }

/// Only for an op whose operands are all constants.
u64 evaluate_constants(const Function& function, const Inst& inst) {
  Operands operands{};
  for (size_t i = 0; i < inst.args.size(); ++i) operands[i] = function[inst.args[i]].imm;
  return evaluate(inst.op, function.type(inst.args[0]), inst.type, operands);
}

/// The arm that a select surely gives, or may as well.
Value chosen_arm(const Function& function, Args args) {
  if (const auto condition = function.constant(args[0])) return args[*condition != 0 ? 1 : 2];
  return function[args[1]].op == Op::Undef ? args[2] : function[args[2]].op == Op::Undef ? args[1] : Value();
}

}  // namespace

// Every pass runs the next four functions for every value, and calling them would cost as much as they do.

[[gnu::always_inline]] inline const Value* Builder::keep(std::span<const Value> args) {
  std::span<Value>& unused = function_.unused_;
  if (args.size() > unused.size()) [[unlikely]] {
    const size_t size = std::max<size_t>({args.size(), function_.size(), 256});
    unused = {function_.arena_.emplace_back(std::make_unique_for_overwrite<Value[]>(size)).get(), size};
  }
  Value* kept = unused.data();
  for (size_t i = 0; i < args.size(); ++i) kept[i] = args[i];
  unused = unused.subspan(args.size());
  return kept;
}

[[gnu::always_inline]] inline Value Builder::add(const Inst& inst) {
  const Value value(function_.size());
  if (value.index >= kMaxInstructions)
    fail_limit("the shader grows past the limit of {} instructions", kMaxInstructions);
  // Field by field in place, since copying a structure that was just written piecemeal stalls the CPU.
  // `inst` may be one of the function's own, so it is read first.
  const size_t count = inst.args.size();
  const Value* args = keep(inst.args);
  const auto fields = std::tuple(inst.op, inst.type, inst.is_vector, inst.flags, inst.imm);
  Inst& added = function_.insts_.add_default();
  std::tie(added.op, added.type, added.is_vector, added.flags, added.imm) = fields;
  added.args = {args, count};
  added.location = location;
  added.region = region_;
  return value;
}

[[gnu::always_inline]] inline void Builder::link(Value value) {
  if (!is_reachable_) return;
  RegionInfo& region = function_.regions_[region_];
  (region.last ? function_.insts_[region.last].next : region.first) = value;
  region.last = value;
}

[[gnu::always_inline]] inline Value& Builder::bucket_of(const Inst& inst) const {
  const size_t mask = buckets_.size() - 1;
  size_t at = hash_of(inst) & mask;
  while (buckets_[at] && !is_same_computation(function_[buckets_[at]], inst)) at = (at + 1) & mask;
  return buckets_[at];
}

Builder::Builder(std::span<const Type> params, u32 expected_size) : buckets_(std::bit_ceil(2 * expected_size + 16)) {
  function_.insts_.reserve(expected_size);
  function_.regions_.reserve(expected_size / 8);
  add({.op = Op::Block, .imm = Function::kBody.index});
  function_.regions_.add({.owner = Function::kBlock, .params = {Value(1), static_cast<u32>(params.size())}});
  is_open_.add(1);
  open_.push_back({Function::kBlock, true});
  for (const Type type : params) add_projection(Op::Param, Function::kBlock, type, false);
}

Function Builder::finish() {
  assert(open_.size() == 1);
  close_region();
  if (function_[Function::kBlock].exit_count != 0) {
    function_.result_types.clear();
    for (const Value value : open_[0].last_exit) function_.result_types.push_back(type(value));
  }
  return std::move(function_);
}

Value Builder::alu(Op op, Args args) {
  switch (info(op).result()) {
    case 'b': return alu(op, Type::Bool, args);
    case 'w': return alu(op, Type::I32, args);
    case 's': return alu(op, Type::F32, args);
    default: return alu(op, type(args[op == Op::Bcsel ? 1 : 0]), args);
  }
}

Value Builder::emit(const Inst& inst) {
  if (has(inst.op, kAlu)) return fold(inst);
  if (inst.op == Op::SameRef && folds && inst.left() == inst.right()) return boolean(true);
  if (stands_in_no_region(inst.op) || (folds && is_mergeable(inst))) return intern(inst);
  const Value value = add(inst);
  link(value);
  return value;
}

Value Builder::fold(const Inst& given) {
  std::array<Value, 4> args;
  Inst inst{.op = given.op, .type = given.type, .args = std::span(args).first(given.args.size())};
  bool is_constant = true;
  for (size_t i = 0; i < given.args.size(); ++i) {
    const Inst& arg = function_[args[i] = given.args[i]];
    inst.is_vector |= arg.is_vector;
    is_constant &= arg.op == Op::Const;
  }
  if (given.flags != 0)
    inst.flags =
        is_float(inst.type) || is_float(type(args[0])) ? given.flags : given.flags & (kRelaxed | kRelaxedSigned);
  if (inst.op == Op::Ffloor) inst.flags &= ~kPrecise;  // It is exact anyway, and a lowered fract can then share it.
  if (!folds) {
    const Value value = add(inst);
    link(value);
    return value;
  }

  if (is_constant && can_evaluate(inst.op) && inst.type != Type::Ref)
    return constant(inst.type, evaluate_constants(function_, inst));
  if (has(inst.op, kCommutative)) {
    // One order lets equal values merge. Constants go last.
    const auto rank = [&](Value value) { return u64{function_[value].op == Op::Const} << 32 | value.index; };
    if (rank(args[1]) < rank(args[0])) std::swap(args[0], args[1]);
  } else if (inst.op == Op::Bcsel) {
    if (const Value arm = chosen_arm(function_, inst.args)) return arm;
  }
  if (peephole != nullptr)
    if (const Value simpler = peephole->simplify(*this, inst)) return simpler;
  return intern(inst);
}

Value Builder::find(const Inst& inst) const {
  const Value twin = bucket_of(inst);
  return twin && is_visible(twin) ? twin : Value();
}

Value Builder::intern(const Inst& inst) {
  Value& bucket = bucket_of(inst);
  if (bucket && is_visible(bucket)) return bucket;
  const Value value = add(inst);
  if (stands_in_no_region(inst.op)) {
    function_.insts_[value].region = Function::kBody;
  } else if (is_reachable_) {
    link(value);
  } else {
    return value;
  }
  bucket_load_ += !bucket;
  bucket = value;
  if (2 * bucket_load_ > buckets_.size()) {
    const std::vector<Value> old = std::exchange(buckets_, std::vector<Value>(4 * buckets_.size()));
    for (const Value kept : old)
      if (kept) bucket_of(function_[kept]) = kept;
  }
  return value;
}

Value Builder::add_projection(Op op, Value owner, Type type, bool is_vector) {
  return add({.op = op, .type = type, .is_vector = is_vector, .imm = owner.index});
}

ValueRange Builder::emit_with_results(const Inst& inst, std::span<const Type> types) {
  const bool is_vector = inst.is_vector;
  const Value owner = emit(inst);
  if (!function_[owner].results.empty()) return function_[owner].results;  // merged with an earlier one
  const ValueRange results{Value(function_.size()), static_cast<u32>(types.size())};
  for (const Type type : types) add_projection(Op::Result, owner, type, is_vector);
  return function_.insts_[owner].results = results;
}

Value Builder::local(Value initial, bool is_vector) {
  return emit({.op = Op::Local, .type = type(initial), .is_vector = is_vector, .args = {&initial, 1}});
}

Value Builder::get(Value local) {
  return emit({.op = Op::Get, .type = type(local), .is_vector = function_[local].is_vector, .args = {&local, 1}});
}

Value Builder::begin_construct(Inst inst) {
  if (open_.size() > kMaxNesting) fail_limit("control flow nests deeper than the limit of {}", kMaxNesting);
  inst.imm = function_.region_count();
  const Value construct = add(inst);
  link(construct);
  const RegionInfo body{.owner = construct,
                        .parent = region_,
                        .depth = function_[region_].depth + 1,
                        .loop_depth = function_[region_].loop_depth + (inst.op == Op::Loop)};
  for (u32 i = 0; i < inst.regions().size(); ++i) {
    function_.regions_.add(body);
    is_open_.add(0);
  }
  open_.push_back({construct, is_reachable_});
  open_region(inst.body());
  return construct;
}

Value Builder::begin_if(Value condition) { return begin_construct({.op = Op::If, .args = {&condition, 1}}); }

void Builder::begin_else() {
  close_region();
  open_region(function_[open_.back().construct].else_body());
}

Value Builder::begin_loop(Args initial, Flags flags) {
  const Value loop = begin_construct({.op = Op::Loop, .flags = flags, .args = initial});
  function_.regions_[region_].params = {Value(function_.size()), static_cast<u32>(initial.size())};
  for (const Value value : initial) add_projection(Op::Param, loop, type(value), function_[value].is_vector);
  return loop;
}

void Builder::open_region(Region region) {
  region_ = region;
  is_open_[region] = 1;
  is_reachable_ = open_.back().was_reachable;
}

void Builder::close_region() {
  const Value last = function_[region_].last;
  if (is_reachable_) {
    exit(open_.back().construct);
  } else if (open_.back().was_reachable && !has(function_[last].op, kTerminator)) {
    is_reachable_ = true;
    unreachable();
  }
  is_open_[region_] = 0;
}

ValueRange Builder::end() {
  const Value construct = open_.back().construct;
  if (function_[construct].op == Op::If && region_ == function_[construct].body()) begin_else();
  close_region();
  region_ = function_[region_].parent;
  is_reachable_ = function_[construct].exit_count != 0;

  const ValueRange results{Value(function_.size()), static_cast<u32>(open_.back().last_exit.size())};
  for (const Value value : open_.back().last_exit)
    add_projection(Op::Result, construct, type(value), function_[value].is_vector);
  open_.pop_back();
  return function_.insts_[construct].results = results;
}

void Builder::terminate(Op op, Value target, Args values) {
  if (!is_reachable_) return;
  link(add({.op = op, .imm = op == Op::Unreachable ? 0 : target.index, .args = values}));
  is_reachable_ = false;
  if (op != Op::Exit) return;

  std::vector<Value>& last_exit = open_[function_[function_[target].body()].depth].last_exit;
  assert(function_[target].exit_count == 0 || last_exit.size() == values.size());
  ++function_.insts_[target].exit_count;
  if (last_exit.size() != values.size()) return last_exit.assign(values.begin(), values.end());
  for (size_t i = 0; i < values.size(); ++i)
    if (!function_[last_exit[i]].is_vector) last_exit[i] = values[i];
}

void Builder::exit_if(Value condition, Value construct, Args values) {
  begin_if(condition);
  exit(construct, values);
  end();
}

}  // namespace weft::ir
