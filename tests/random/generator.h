// Builds a recipe. Races are ruled out by construction:
//
// - Input buffers are only read, and any other memory is an invocation's own, but for the two cases below.
// - A common shared array is written only between two barriers, each element by one invocation or by atomics.
// - A common buffer is only updated by atomics of one kind whose order does not matter.
//
// Barriers stand only in uniform constructs, and nothing but a uniform exit leaves one of those.
#pragma once

#include <map>

#include "recipe.h"
#include "support/shader.h"
#include "support/values.h"

namespace weft::test {

class Generator : Shader {
 public:
  explicit Generator(const Recipe& recipe);
  ir::Module run();

 private:
  using Op = ir::Op;
  using Type = ir::Type;
  using Value = ir::Value;
  using Values = std::vector<Value>;

  /// A value that later statements may use.
  struct Known {
    Value value;
    bool is_uniform = false;
    u64 most = ~u64{0};  ///< A bound on an index that is made of ids, or else all ones.
    u64 tag = 0;         ///< Stays the same when other statements are cut.
    bool is_seen_late = false;
  };
  struct Slot {
    Type type;
    bool is_uniform;
  };
  struct Construct {
    Value value;
    bool is_uniform = false;
    std::vector<Slot> slots;  ///< Its results, and a loop's params after its counter.
    Value bound;              ///< Of a loop's counter.
    bool tests_last = false;
    bool wants_uniform = false;  ///< Its condition or bound is uniform, even if not all invocations come to it.
  };
  struct Scope {
    std::vector<Known> known;
    std::vector<Construct> open;
    Values locals;
    Value checksum;  ///< A local.
    bool is_main = false;
  };
  enum class Use : u8 { Input, Own, OwnShared, OwnPrivate, CommonShared, CommonBuffer };

  // In values.cpp.
  Type random_type();
  Known pick(Type type, bool wants_uniform = false);
  Known pick_index(bool wants_uniform = false);
  const Known* choose(Type type, bool wants_uniform, bool wants_index);
  Known fresh(Type type, bool wants_uniform);
  Known random_id(bool wants_uniform);
  Known condition(bool wants_uniform);
  Value with(Op op, Value x, u64 constant) { return b.alu(op, {x, b.constant(b.type(x), constant)}); }
  Value without_nan(Value x);
  void define(Known known);
  void observe(Value value);
  void make_portable(Op op, Type result, Values& args);
  void add_alu();
  void add_index();
  void add_local();
  void add_subgroup_op();
  void add_pressure();

  // In memory.cpp.
  Array array_for(Use use, Type type, u32 variant = 0);
  u32 invocations() const;
  Value global_index();
  Value own_index(Use use, Value slot);
  Value index_below(const Known& index, u32 length);
  Type memory_type(u32 which) const;
  void fill_memory();
  void add_input();
  void add_own_access();
  void add_atomic();
  void add_shared_read();
  void add_shared_write();

  // In control.cpp.
  bool is_uniform_here() const { return scope_.open.back().is_uniform; }
  void add(const Statement& statement);
  void add_region(const std::vector<Statement>& statements, const std::function<void()>& leave);
  void add_region(const std::vector<Statement>& statements);
  Construct random_construct();
  Values pick_for(const Construct& construct);
  void exit_from(const Construct& construct);
  void exit_past_bound(const Construct& loop, Value counter, const Values& values);
  void repeat(const Construct& loop);
  void close_construct();
  void add_if(const Statement& statement);
  void add_block(const Statement& statement);
  void add_loop(const Statement& statement);
  void add_exit(const Statement& statement);
  void add_call(const Statement& statement);

  const Recipe& recipe_;
  Random random_;  ///< The current statement's.
  Scope scope_;
  std::map<std::tuple<Use, Type, u32>, Array> arrays_;
  Array checksums_;
};

}  // namespace weft::test
