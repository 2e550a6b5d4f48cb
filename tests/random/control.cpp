// The walk over a recipe, branches, jumps and calls.
#include <algorithm>

#include "generator.h"

namespace weft::test {

ir::Module build(const Recipe& recipe) { return Generator(recipe).run(); }

Generator::Generator(const Recipe& recipe) : Shader(recipe.local_size), recipe_(recipe), random_(recipe.seed) {}

ir::Module Generator::run() {
  // Which memories need filling is known only at the end.
  const ir::FunctionId filler = module.functions.add({});
  b.emit_with_results({.op = Op::Call, .imm = filler.index}, {});
  scope_ = {.open = {{ir::Function::kBlock, recipe_.coupling == Coupling::Barriers}},
            .checksum = b.local(b.word(1)),
            .is_main = true};
  add_region(recipe_.body);
  module.functions[filler] = filling_function();
  return finish();
}

void Generator::add(const Statement& statement) {
  using Kind = Statement::Kind;
  random_ = Random(statement.seed);
  switch (statement.kind) {
    case Kind::Alu: return add_alu();
    case Kind::Idiom: return add_idiom();
    case Kind::Index: return add_index();
    case Kind::Local: return add_local();
    case Kind::Pressure: return add_pressure();
    case Kind::Input: return add_input();
    case Kind::Own: return add_own_access();
    case Kind::OwnAtomic: return add_own_atomic();
    case Kind::Temporary: return add_temporary();
    case Kind::Walk: return add_walk();
    case Kind::Sample: return add_sample();
    case Kind::OwnTexel: return add_own_texel();
    case Kind::Subgroup: return add_subgroup_op();
    case Kind::Tally: return add_tally();
    case Kind::ReadCommon:
      return recipe_.coupling == Coupling::Barriers ? add_common_read(pick_common_memory()) : void();
    case Kind::Barrier: return is_uniform_here() ? barrier() : void();
    case Kind::SubgroupExchange: return add_subgroup_exchange();
    case Kind::LookBack: return add_look_back();
    case Kind::If: return add_if(statement);
    case Kind::Block: return add_block(statement);
    case Kind::Loop: return add_loop(statement);
    case Kind::Exit: return add_exit(statement);
    case Kind::Call: return add_call(statement);
    case Kind::Phase: return add_phase(statement);
  }
}

/// Builds the statements, then calls `leave` while their values are still known.
void Generator::add_region(const std::vector<Statement>& statements, const std::function<void()>& leave) {
  const size_t known_outside = scope_.known.size(), locals_outside = scope_.locals.size();
  const size_t temporaries_outside = scope_.temporaries.size();
  const Random own = random_;
  for (const Statement& statement : statements)
    if (b.is_reachable()) add(statement);
  random_ = own;
  for (size_t i = known_outside; i < scope_.known.size(); ++i)
    if (scope_.known[i].is_seen_late) observe(scope_.known[i].value);
  for (size_t i = locals_outside; i < scope_.locals.size(); ++i) observe(b.get(scope_.locals[i]));
  if (b.is_reachable()) leave();
  scope_.known.resize(known_outside);
  scope_.locals.resize(locals_outside);
  scope_.temporaries.resize(temporaries_outside);
}

void Generator::add_region(const std::vector<Statement>& statements) {
  add_region(statements, [&] { end_region(); });
}

Generator::Construct Generator::random_construct() {
  Construct construct{.wants_uniform = random_.below(6) < (is_uniform_here() ? 4U : 2U)};
  construct.is_uniform = construct.wants_uniform && is_uniform_here();
  const bool fills_registers = random_.one_in(16);
  if (!fills_registers && random_.one_in(3)) return construct;
  const u32 uniform_share = 1 + random_.below(5);
  for (u32 count = random_.below(fills_registers ? 28 : 4); count > 0; --count)
    construct.slots.push_back({random_type(), random_.one_in(uniform_share)});
  return construct;
}

Generator::Values Generator::pick_for(const Construct& construct) {
  Values values;
  for (const Slot& slot : construct.slots) {
    const bool wants_index = random_.one_in(2) && slot.type == Type::I32;
    values.push_back((wants_index ? pick_index(slot.is_uniform) : pick(slot.type, slot.is_uniform)).value);
  }
  return values;
}

Generator::Value Generator::checksum_ref(u32 slot) {
  const Memory& checksums = memory_for(Use::Checksums, Type::I32);
  return cell(checksums, own_index(checksums, bounded(b.word(slot), true, slot)).value);
}

/// An effect that shows how many times it happened.
void Generator::add_to_log(Value word) {
  const Value ref = checksum_ref(1);
  write(ref, plus(b.emit(Op::Load, Type::I32, {ref}), word));
}

void Generator::exit_from(const Construct& construct) {
  Values values = pick_for(construct);
  if (construct.value == ir::Function::kBlock) {
    if (!scope_.is_main) values.push_back(b.get(scope_.checksum));
    if (scope_.is_main && (!scope_.open.back().is_guard || random_.one_in(2)))
      write(checksum_ref(0), b.get(scope_.checksum));
  }
  b.exit(construct.value, values);
}

void Generator::close_construct() {
  const Construct construct = std::move(scope_.open.back());
  scope_.open.pop_back();
  const ir::ValueRange results = b.end();
  for (u32 i = 0; i < results.size(); ++i) define({results[i], construct.is_uniform && construct.slots[i].is_uniform});
}

void Generator::add_arm(const std::vector<Statement>& statements, const Test& branch, bool outcome) {
  const size_t known_outside = scope_.known.size();
  learn(branch, outcome);
  add_region(statements);
  scope_.known.resize(known_outside);
}

void Generator::add_if(const Statement& statement) {
  Construct construct = random_construct();
  const Test branch = test(construct.wants_uniform);
  construct.value = b.begin_if(branch.condition.value);
  scope_.open.push_back(construct);
  add_arm(statement.bodies[0], branch, true);
  b.begin_else();
  add_arm(statement.bodies[1], branch, false);
  close_construct();
}

void Generator::add_block(const Statement& statement) {
  scope_.open.push_back(random_construct());
  scope_.open.back().value = b.begin_block();
  add_region(statement.bodies[0]);
  close_construct();
}

/// Lets some invocations skip the rest of the innermost uniform construct, which then has no more barriers.
void Generator::give_up_uniformity() {
  const auto is_uniform = [](const auto& part) { return part.is_uniform; };
  const auto last = std::find_if(scope_.open.rbegin(), scope_.open.rend(),
                                 [](const Construct& c) { return c.is_uniform || c.only_repeats; });
  if (last == scope_.open.rend() || last->is_guard) return;
  if (last->bound && std::any_of(last->slots.begin(), last->slots.end(), is_uniform)) return;
  last->is_uniform = false;
  last->only_repeats = static_cast<bool>(last->bound);
}

/// An open construct that a jump from here may name.
const Generator::Construct& Generator::jump_target() {
  const std::vector<Construct>& open = scope_.open;
  const auto first_divergent = std::find_if(open.begin(), open.end(), [](const Construct& c) { return !c.is_uniform; });
  const u32 choices = is_uniform_here() ? open.size() : open.end() - first_divergent;
  return open[open.size() - 1 - random_.below(choices)];
}

void Generator::jump_to(const Construct& target) {
  may_have_returned_ |= target.value == ir::Function::kBlock && scope_.is_main;
  if ((random_.one_in(3) && target.bound) || target.only_repeats) return repeat(target);
  exit_from(target);
}

void Generator::end_region() {
  const Construct own = scope_.open.back(), target = jump_target();
  if (random_.one_in(5) && !target.is_guard) return jump_to(target);
  own.bound ? repeat(own) : exit_from(own);
}

// A break, continue or return, under a condition.
void Generator::add_exit(const Statement& statement) {
  if (random_.one_in(4)) give_up_uniformity();
  const Construct target = jump_target();
  if (target.is_guard || (random_.one_in(2) && target.value == ir::Function::kBlock && scope_.is_main)) return;
  const Test branch = test(random_.one_in(4) || is_uniform_here());
  const bool leaves_if = !branch.bounded || !branch.when;
  const Value is_taken = leaves_if ? branch.condition.value : b.alu(Op::Inot, {branch.condition.value});
  scope_.open.push_back({.value = b.begin_if(is_taken), .is_uniform = is_uniform_here(), .is_guard = true});
  add_region(statement.bodies[0], [&] { jump_to(target); });
  close_construct();
  learn(branch, !leaves_if);
}

void Generator::add_call(const Statement& statement) {
  Construct body = random_construct();
  body.value = ir::Function::kBlock;
  std::vector<Type> types;
  for (const Slot& slot : body.slots) types.push_back(slot.type);
  std::vector<Type> param_types = types;
  param_types.insert(param_types.end(), scope_.temporaries.size(), Type::Ref);

  ir::Builder caller = std::exchange(b, ir::Builder(param_types));
  Scope outside =
      std::exchange(scope_, {.open = {body}, .temporaries = scope_.temporaries, .checksum = b.local(b.word(1))});
  const ir::ValueRange params = b.function().params();
  for (u32 i = 0; i < types.size(); ++i)
    scope_.known.push_back({.value = params[i], .is_uniform = body.slots[i].is_uniform, .tag = random_.bits()});
  for (u32 i = 0; i < scope_.temporaries.size(); ++i) scope_.temporaries[i].temporary = params[types.size() + i];
  add_region(statement.bodies[0]);
  const bool stays_uniform = is_uniform_here();
  const ir::FunctionId callee = module.functions.add(std::exchange(b, std::move(caller)).finish());
  module.functions[callee].name = "callee" + std::to_string(callee.index);
  scope_ = std::move(outside);

  types.push_back(Type::I32);
  for (u32 calls = 1 + random_.below(2); calls > 0; --calls) {
    Values args = pick_for(body);
    for (const Memory& memory : scope_.temporaries) args.push_back(memory.temporary);
    const ir::ValueRange results = b.emit_with_results({.op = Op::Call, .imm = callee.index, .args = args}, types);
    observe(results[body.slots.size()]);
    for (u32 i = 0; i < body.slots.size(); ++i) define({results[i], stays_uniform && body.slots[i].is_uniform});
  }
}

}  // namespace weft::test
