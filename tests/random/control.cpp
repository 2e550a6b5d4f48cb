// The statements that have bodies, and the walk over a recipe.
#include <algorithm>

#include "generator.h"

namespace weft::test {

ir::Module build(const Recipe& recipe) { return Generator(recipe).run(); }

Generator::Generator(const Recipe& recipe)
    : Shader(recipe.local_size), recipe_(recipe), random_(recipe.seed), checksums_(buffer(Type::I32)) {}

ir::Module Generator::run() {
  scope_ = {.open = {{ir::Function::kBlock, recipe_.has_barriers}}, .checksum = b.local(b.word(1)), .is_main = true};
  fill_memory();
  add_region(recipe_.body);
  return finish();
}

void Generator::add(const Statement& statement) {
  using Kind = Statement::Kind;
  random_ = Random(statement.seed);
  switch (statement.kind) {
    case Kind::Alu: return add_alu();
    case Kind::Index: return add_index();
    case Kind::Input: return add_input();
    case Kind::Own: return add_own_access();
    case Kind::Local: return add_local();
    case Kind::Atomic: return add_atomic();
    case Kind::Subgroup: return add_subgroup_op();
    case Kind::ReadShared: return add_shared_read();
    case Kind::WriteShared: return add_shared_write();
    case Kind::Barrier: return is_uniform_here() ? barrier() : void();
    case Kind::Pressure: return add_pressure();
    case Kind::If: return add_if(statement);
    case Kind::Block: return add_block(statement);
    case Kind::Loop: return add_loop(statement);
    case Kind::Exit: return add_exit(statement);
    case Kind::Call: return add_call(statement);
  }
}

/// Builds the statements, then calls `leave` while their values are still known.
void Generator::add_region(const std::vector<Statement>& statements, const std::function<void()>& leave) {
  const size_t known_outside = scope_.known.size(), locals_outside = scope_.locals.size();
  const Random own = random_;
  for (const Statement& statement : statements) add(statement);
  random_ = own;
  for (size_t i = known_outside; i < scope_.known.size(); ++i)
    if (scope_.known[i].is_seen_late) observe(scope_.known[i].value);
  for (size_t i = locals_outside; i < scope_.locals.size(); ++i) observe(b.get(scope_.locals[i]));
  leave();
  scope_.known.resize(known_outside);
  scope_.locals.resize(locals_outside);
}

void Generator::add_region(const std::vector<Statement>& statements) {
  add_region(statements, [&] { exit_from(scope_.open.back()); });
}

Generator::Construct Generator::random_construct() {
  Construct construct{.is_uniform = random_.one_in(2)};
  construct.wants_uniform = std::exchange(construct.is_uniform, construct.is_uniform && is_uniform_here());
  for (u32 count = random_.below(4); count > 0; --count) construct.slots.push_back({random_type(), random_.one_in(3)});
  return construct;
}

Generator::Values Generator::pick_for(const Construct& construct) {
  Values values;
  for (const Slot slot : construct.slots) values.push_back(pick(slot.type, slot.is_uniform).value);
  return values;
}

void Generator::exit_from(const Construct& construct) {
  Values values = pick_for(construct);
  if (construct.value == ir::Function::kBlock) {
    if (scope_.is_main) store(checksums_, global_index(), b.get(scope_.checksum));
    if (!scope_.is_main) values.push_back(b.get(scope_.checksum));
  }
  b.exit(construct.value, values);
}

void Generator::exit_past_bound(const Construct& loop, Value counter, const Values& values) {
  b.exit_if(b.alu(Op::Uge, {counter, loop.bound}), loop.value, values);
}

void Generator::repeat(const Construct& loop) {
  Values values = pick_for(loop);
  const Value next = affine(b.function().params(loop.value)[0], 1, 1);
  if (loop.tests_last) exit_past_bound(loop, next, values);
  values.insert(values.begin(), next);
  b.repeat(loop.value, values);
}

void Generator::close_construct() {
  const Construct construct = std::move(scope_.open.back());
  scope_.open.pop_back();
  const ir::ValueRange results = b.end();
  for (u32 i = 0; i < results.size(); ++i) define({results[i], construct.is_uniform && construct.slots[i].is_uniform});
}

void Generator::add_if(const Statement& statement) {
  Construct construct = random_construct();
  construct.value = b.begin_if(condition(construct.wants_uniform).value);
  scope_.open.push_back(construct);
  add_region(statement.bodies[0]);
  b.begin_else();
  add_region(statement.bodies[1]);
  close_construct();
}

void Generator::add_block(const Statement& statement) {
  scope_.open.push_back(random_construct());
  scope_.open.back().value = b.begin_block();
  add_region(statement.bodies[0]);
  close_construct();
}

void Generator::add_loop(const Statement& statement) {
  constexpr u32 kMostTrips = 3;
  Construct loop = random_construct();
  loop.tests_last = random_.one_in(3);
  loop.bound = with(Op::Iand, pick_index(loop.wants_uniform).value, kMostTrips);
  if (random_.one_in(3)) loop.bound = b.word(1 + random_.below(kMostTrips));
  Values first = pick_for(loop);
  first.insert(first.begin(), b.word(0));
  loop.value = b.begin_loop(first, random_.one_in(4) ? ir::kDontUnroll : 0);
  scope_.open.push_back(loop);

  const size_t known_outside = scope_.known.size();
  const ir::ValueRange params = b.function().params(loop.value);
  scope_.known.push_back({params[0], true, kMostTrips, random_.bits()});
  Values carried;
  for (u32 i = 1; i < params.size(); ++i) {
    carried.push_back(params[i]);
    scope_.known.push_back({params[i], loop.slots[i - 1].is_uniform, ~u64{0}, random_.bits()});
  }
  if (!loop.tests_last) exit_past_bound(loop, params[0], carried);
  add_region(statement.bodies[0], [&] { repeat(loop); });
  scope_.known.resize(known_outside);
  close_construct();
}

// A break, continue or return, under a condition.
void Generator::add_exit(const Statement& statement) {
  const std::vector<Construct>& open = scope_.open;
  const auto first_divergent = std::find_if(open.begin(), open.end(), [](const Construct& c) { return !c.is_uniform; });
  const u32 choices = is_uniform_here() ? open.size() : open.end() - first_divergent;
  const Construct target = open[open.size() - 1 - random_.below(choices)];
  if (target.value == ir::Function::kBlock && scope_.is_main && !random_.one_in(3)) return;

  const bool repeats = random_.one_in(2) && target.bound;
  const Value is_taken = condition(is_uniform_here() || random_.one_in(3)).value;
  scope_.open.push_back({b.begin_if(is_taken), is_uniform_here()});
  add_region(statement.bodies[0], [&] { return repeats ? repeat(target) : exit_from(target); });
  close_construct();
}

void Generator::add_call(const Statement& statement) {
  Construct body = random_construct();
  body.value = ir::Function::kBlock;
  std::vector<Type> types;
  for (const Slot slot : body.slots) types.push_back(slot.type);

  ir::Builder caller = std::exchange(b, ir::Builder(types));
  Scope outside = std::exchange(scope_, {.open = {body}, .checksum = b.local(b.word(1))});
  for (u32 i = 0; i < types.size(); ++i)
    scope_.known.push_back({b.function().params()[i], body.slots[i].is_uniform, ~u64{0}, random_.bits()});
  add_region(statement.bodies[0]);
  const ir::FunctionId callee = module.functions.add(std::exchange(b, std::move(caller)).finish());
  module.functions[callee].name = "callee" + std::to_string(callee.index);
  scope_ = std::move(outside);

  types.push_back(Type::I32);
  for (u32 calls = 1 + random_.below(2); calls > 0; --calls) {
    const Values args = pick_for(body);
    const ir::ValueRange results = b.emit_with_results({.op = Op::Call, .imm = callee.index, .args = args}, types);
    observe(results[body.slots.size()]);
    for (u32 i = 0; i < body.slots.size(); ++i) define({results[i], body.is_uniform && body.slots[i].is_uniform});
  }
}

}  // namespace weft::test
