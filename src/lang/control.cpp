// Variables and control flow. The IR does not know what the types call uniform, so this file keeps the
// promise: nothing uniform may be given a value that only some lanes reach.
#include "base/fail.h"
#include "lang/scope.h"

namespace weft::jit::detail {
namespace {

using Frame = lang::Scope::Frame;

/// Exits the innermost construct with `result`, if that names something.
void give(lang::Scope& scope, Handle result) {
  if (result.function != 0) scope.builder.exit(scope.frames.back().construct, {scope.value_of(result)});
}

/// The innermost frame of `kind` in this subroutine, if there is one. Lanes that jump to it from under a varying
/// condition part from the rest until its end.
Frame* jump_target(lang::Scope& scope, Frame::Kind kind) {
  bool is_divergent = false;
  for (size_t i = scope.frames.size(); i-- > 0;) {
    Frame& frame = scope.frames[i];
    is_divergent |= frame.is_divergent;
    if (frame.kind == kind) {
      frame.is_divergent = is_divergent;
      return &frame;
    }
    if (frame.kind == Frame::Kind::Subroutine) break;
  }
  return nullptr;
}

/// Ends the innermost construct. Where nothing exits it, an undef stands for its result.
Handle end_frame(lang::Scope& scope, ir::Type result = ir::Type::Void) {
  const Frame frame = scope.frames.back();
  // Lanes that left a loop early do not take a later trip's Return, even one written before their Break.
  if (frame.has_return) jump_target(scope, Frame::Kind::Subroutine);
  scope.frames.pop_back();
  if (frame.is_divergent && frame.sets_uniform)
    fail_invalid("a uniform Var is assigned in control flow that only some lanes take; make it varying");
  if (frame.is_divergent && frame.result.kind != Kind::None && !frame.gives_varying)
    fail_invalid("a uniform result is returned under a varying condition");
  const ir::ValueRange results = scope.builder.end();
  if (result == ir::Type::Void) return {};
  return scope.handle_of(results.empty() ? scope.builder.undef(result) : results[0]);
}

void jump_in_loop(Frame::Kind kind, const char* name) {
  lang::Scope& scope = lang::Scope::current();
  const Frame* target = jump_target(scope, kind);
  if (target == nullptr) fail_invalid("{} is used outside a loop", name);
  scope.builder.exit(target->construct);
}

}  // namespace

void check_rebinding(std::uint32_t born) {
  const lang::Scope& scope = lang::Scope::current();
  if (!scope.frames.empty() && scope.frames.back().construct.index >= born)
    fail_invalid("a jit value from outside an If or loop is assigned inside it; use a Var");
}

Handle declare(Handle initial) {
  lang::Scope& scope = lang::Scope::current();
  return scope.handle_of(scope.builder.local(scope.value_of(initial)));
}

Handle get(Handle variable) {
  lang::Scope& scope = lang::Scope::current();
  return scope.handle_of(scope.builder.get(scope.value_of(variable)));
}

void set(Handle variable, Handle value, bool is_varying) {
  lang::Scope& scope = lang::Scope::current();
  scope.builder.set(scope.value_of(variable), scope.value_of(value));
  if (is_varying) return;
  for (Frame& frame : scope.frames) frame.sets_uniform |= frame.construct.index > variable.id;
}

void begin_if(Handle condition, bool is_varying) {
  lang::Scope& scope = lang::Scope::current();
  scope.frames.push_back({Frame::Kind::If, scope.builder.begin_if(scope.value_of(condition)), is_varying});
}

void begin_else(Handle result) {
  lang::Scope& scope = lang::Scope::current();
  give(scope, result);
  scope.builder.begin_else();
}

Handle end_if(Handle result) {
  lang::Scope& scope = lang::Scope::current();
  give(scope, result);
  return end_frame(scope, result.function != 0 ? scope.builder.type(ir::Value(result.id)) : ir::Type::Void);
}

Handle begin_loop(Handle first) {
  lang::Scope& scope = lang::Scope::current();
  ir::Builder& b = scope.builder;
  const ir::Value loop = first.function != 0 ? b.begin_loop({scope.value_of(first)}) : b.begin_loop();
  scope.frames.push_back({Frame::Kind::Loop, loop});
  return first.function != 0 ? scope.handle_of(b.function().params(loop)[0]) : Handle();
}

void leave_loop_unless(Handle condition, bool is_varying) {
  lang::Scope& scope = lang::Scope::current();
  scope.frames.back().is_divergent |= is_varying;
  scope.builder.exit_if(scope.builder.alu(ir::Op::Inot, {scope.value_of(condition)}), scope.frames.back().construct);
}

void begin_trip() {
  lang::Scope& scope = lang::Scope::current();
  scope.frames.push_back({Frame::Kind::Trip, scope.builder.begin_block()});
}

void end_trip() { end_frame(lang::Scope::current()); }

void end_loop(Handle next) {
  lang::Scope& scope = lang::Scope::current();
  const ir::Value loop = scope.frames.back().construct;
  if (next.function != 0) {
    scope.builder.repeat(loop, {scope.value_of(next)});
  } else {
    scope.builder.repeat(loop);
  }
  end_frame(scope);
}

void break_loop() { jump_in_loop(Frame::Kind::Loop, "Break"); }
void continue_loop() { jump_in_loop(Frame::Kind::Trip, "Continue"); }

void begin_subroutine(ScalarType result, bool is_varying) {
  lang::Scope& scope = lang::Scope::current();
  scope.frames.push_back({.kind = Frame::Kind::Subroutine,
                          .construct = scope.builder.begin_block(),
                          .gives_varying = is_varying,
                          .result = result});
}

void leave_subroutine(Handle result, ScalarType type, bool is_varying) {
  lang::Scope& scope = lang::Scope::current();
  const Frame* target = jump_target(scope, Frame::Kind::Subroutine);
  for (Frame& frame : scope.frames)
    frame.has_return |= target != nullptr && &frame > target && frame.kind == Frame::Kind::Loop;
  if (type != (target != nullptr ? target->result : ScalarType()))
    fail_invalid("Return is not given the type of value that the function returns");
  if (type.kind == Kind::None) return scope.builder.exit(target != nullptr ? target->construct : ir::Function::kBlock);
  if (is_varying && !target->gives_varying) fail_invalid("Return is given a varying value for a uniform result");
  scope.builder.exit(target->construct, {scope.value_of(result)});
}

Handle end_subroutine() {
  lang::Scope& scope = lang::Scope::current();
  const ir::Type result = scope.type_of(scope.frames.back().result);
  if (result != ir::Type::Void && scope.builder.is_reachable())
    fail_invalid("a function that returns a value can reach its end without a Return");
  return end_frame(scope, result);
}

}  // namespace weft::jit::detail
