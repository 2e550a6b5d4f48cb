#include "ir/rewriter.h"

#include <array>

namespace weft::ir {

Builder Rewriter::builder_like(const Function& source) {
  std::vector<Type> params;
  for (const Value param : source.params()) params.push_back(source.type(param));
  Builder builder(params, source.size() + source.size() / 4);
  builder.function().name = source.name;
  builder.function().result_types = source.result_types;
  builder.function().lowered = source.lowered;
  return builder;
}

Function Rewriter::run() {
  bind(Function::kBlock, Function::kBlock);
  bind(in.params(), b.function().params());
  rewrite_region(Function::kBody);
  return b.finish();
}

std::vector<Value> Rewriter::run_inline(Args args) {
  for (u32 i = 0; i < args.size(); ++i) bind(in.params()[i], args[i]);
  returned_.clear();
  copy_as_block(Function::kBlock, Function::kBody);
  const Value block = map_[Function::kBlock];
  return block ? b[block].results.to_vector() : returned_;
}

void Rewriter::rewrite_region(Region region) {
  for (const Value value : in.instructions(region)) {
    if (!b.is_reachable()) return;
    b.location = in[value].location;
    rewrite(value);
  }
}

Value Rewriter::map_constant(Value value) {
  assert(in[value].op == Op::Const || in[value].op == Op::Undef);
  return map_[value] = b.emit(in[value]);
}

Args Rewriter::map(Args values) {
  if (mapped_args_.size() < values.size()) mapped_args_.resize(values.size());
  for (size_t i = 0; i < values.size(); ++i) mapped_args_[i] = map(values[i]);
  return {mapped_args_.data(), values.size()};
}

void Rewriter::bind(ValueRange values, ValueRange replacements) {
  for (u32 i = 0; i < replacements.size(); ++i) bind(values[i], replacements[i]);
}

void Rewriter::copy(Value value) {
  const Inst& old = in[value];
  if (has(old.op, kAlu)) {
    std::array<Value, 4> args;
    for (size_t i = 0; i < old.args.size(); ++i) args[i] = map(old.args[i]);
    return bind(value, b.emit(old.op, old.type, {args.data(), old.args.size()}, 0, old.flags));
  }
  if (has(old.op, kConstruct)) return copy_construct(value);
  if (old.op == Op::Exit) return copy_exit(old);
  if (old.op == Op::Repeat) return b.repeat(map_[old.target()], map(old.args));
  if (old.op == Op::Unreachable) return b.unreachable();

  Inst inst = old;
  inst.args = map(old.args);
  if (inst.results.empty()) return bind(value, b.emit(inst));
  std::vector<Type> types;
  for (const Value result : inst.results) types.push_back(in.type(result));
  bind(inst.results, b.emit_with_results(inst, types));
}

void Rewriter::copy_exit(const Inst& exit) {
  const Args values = map(exit.args);
  if (const Value target = map_[exit.target()]) return b.exit(target, values);
  if (exit.target() == Function::kBlock) return returned_.assign(values.begin(), values.end());
  for (u32 i = 0; i < values.size(); ++i) bind(in[exit.target()].results[i], values[i]);
}

void Rewriter::copy_construct(Value construct) {
  const Inst& inst = in[construct];
  if (inst.op == Op::Block) return copy_as_block(construct, inst.body());
  const Args operands = map(inst.args);
  if (inst.op == Op::If && b.folds)
    if (const auto known = b.function().constant(operands[0]))
      return copy_as_block(construct, *known != 0 ? inst.body() : inst.else_body());
  copy_whole(construct, operands);
}

void Rewriter::copy_whole(Value construct, Args operands) {
  const Inst& inst = in[construct];
  const Value made = inst.op == Op::Loop ? begin_loop_like(construct, operands)
                     : inst.op == Op::If ? b.begin_if(operands[0])
                                         : b.begin_block();
  bind(construct, made);
  bind(in.params(construct), b.function().params(made));
  rewrite_region(inst.body());
  if (inst.op == Op::If) {
    b.begin_else();
    rewrite_region(inst.else_body());
  }
  bind(inst.results, b.end());
}

Value Rewriter::begin_loop_like(Value loop, Args initial) {
  std::vector<Value> values(initial.begin(), initial.end());
  for (u32 i = 0; i < values.size(); ++i)
    if (in[in.params(loop)[i]].is_vector && !b[values[i]].is_vector)
      values[i] = b.emit({.op = Op::Splat, .type = b.type(values[i]), .is_vector = true, .args = {&values[i], 1}});
  return b.begin_loop(values, in[loop].flags);
}

void Rewriter::copy_as_block(Value construct, Region region) {
  u32 exits_at_ends = 0;
  for (const Region own : in[construct].regions()) {
    const Inst& last = in[in[own].last];
    exits_at_ends += last.op == Op::Exit && last.target() == construct;
  }
  const bool is_needed = in[construct].exit_count != exits_at_ends;
  bind(construct, is_needed ? b.begin_block() : Value());
  rewrite_region(region);
  if (!is_needed) return;
  const ValueRange results = b.end();
  if (construct != Function::kBlock) bind(in[construct].results, results);
}

}  // namespace weft::ir
