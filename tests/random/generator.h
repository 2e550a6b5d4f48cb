// Builds a recipe. Races are ruled out by construction: each memory has one Use, which says who may touch it and when.
//
// Barriers stand only in uniform constructs, which every invocation of a workgroup goes through together. The first
// jump that takes only some of them to the end of such a construct, or of its trip, ends that for the rest of it.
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
    bool is_index = false;  ///< Made of ids, or else tested against a bound.
    u64 most = ~0U;         ///< A bound on a word, taken as unsigned.
    u64 tag = 0;            ///< Stays the same when other statements are cut.
    bool is_seen_late = false;
  };
  /// A condition, and the index whose bound is known where it comes out as `when`.
  struct Test {
    Known condition;
    std::optional<Known> bounded;
    bool when = true;
  };

  enum class Use : u8 {
    // Only read.
    Input,
    InputArray,  ///< Of descriptors.
    Table,
    Push,
    // Each record belongs to one invocation.
    OwnBuffer,
    OwnShared,
    OwnPrivate,
    OwnTemporary,
    Checksums,
    // Written by each record's owner or by atomics between two barriers, and read by the workgroup at other times.
    CommonShared,
    CommonBuffer,
    // Shared by all workgroups.
    Tally,  ///< Only updated, by atomics of one kind whose order does not matter.
    Chain,  ///< Read by the next workgroup, once a flag is up.
  };
  /// An array of records, each a scalar or a struct, array or vector of them.
  struct Memory {
    Use use = Use::Input;
    ir::Storage storage = ir::Storage::Buffer;
    std::vector<Type> fields;
    u32 length = 0;
    u32 owners = 1;  ///< Of the whole, or of each workgroup's part of a common buffer.
    u32 slots = 1;   ///< Records for each owner.
    u32 tile = 1;    ///< So many owners have their first slots side by side, then their second ones, and so on.
    u64 seed = 0;
    ir::DataTypeId record, array, block, descriptors;
    ir::VariableId variable, alias;  ///< The alias has the same binding.
    Value temporary;
  };

  struct Slot {
    Type type;
    bool is_uniform;
    Value step;  ///< What each trip adds to a loop's param, if that is all that happens to it.
    bool operator==(const Slot&) const = default;
  };
  struct Construct {
    Value value;
    bool is_uniform = false;
    bool wants_uniform = false;  ///< Its condition or bound is uniform, even if not all invocations come to it.
    std::vector<Slot> slots;     ///< Its results, and a loop's params after its counter.
    bool is_guard = false;       ///< The `if` around a jump, which is taken by all who enter.

    // A loop stops once `stops(counter, bound)`.
    Value step, bound;
    Op stops = Op::Uge;
    u32 leaves = 0;  ///< Which open construct it then exits: mostly the loop itself.
    bool tests_last = false;
    bool only_repeats = false;  ///< Its trips start in uniform control flow, which a break from here would end.
  };
  struct Scope {
    std::vector<Known> known;
    std::vector<Construct> open;
    Values locals;
    std::vector<Memory> temporaries;
    Value checksum;  ///< A local.
    bool is_main = false;
  };

  // In values.cpp.
  Type random_type();
  Known pick(Type type, bool wants_uniform = false);
  const Known* choose(Type type, bool wants_uniform, bool wants_index);
  Known fresh(Type type, bool wants_uniform);
  Value with(Op op, Value x, u64 constant) { return b.alu(op, {x, b.constant(b.type(x), constant)}); }
  Value plus(Value x, Value y) { return b.alu(Op::Iadd, {x, y}); }
  Value without_nan(Value x);
  Value as_word(Value value);
  void define(Known known);
  void observe(Value value);
  void make_portable(Op op, Type result, Values& args);
  void add_alu();
  void add_idiom();
  void add_local();
  void add_subgroup_op();
  void add_pressure();

  // In indices.cpp.
  static Known bounded(Value value, bool is_uniform, u64 most);
  Known pick_index(bool wants_uniform = false);
  Known random_id(bool wants_uniform);
  Value opaque(u32 number);
  Known number(u32 value);
  Value varying_zero();
  Value disguised(const Known& index);
  Known index_below(const Known& index, u32 length);
  Test comparison(bool wants_uniform);
  Test test(bool wants_uniform);
  Value condition(bool wants_uniform) { return test(wants_uniform).condition.value; }
  void learn(const Test& test, bool outcome);
  void add_index();

  // In layout.cpp.
  u32 invocations() const { return module.invocation_count(); }
  u32 group_count() const { return recipe_.setting.groups[0] * recipe_.setting.groups[1] * recipe_.setting.groups[2]; }
  const Memory& memory_for(Use use, Type type, u32 variant = 0);
  Memory plan_memory(Use use, Type type, u64 seed) const;
  void declare(Memory& memory);
  /// How many records stick out past the end of a memory. Where it is one, a bounds test has no slack.
  static u32 random_overhang(Random& random) { return random.one_in(2) ? 1 : 1 + random.below(12); }
  Value group_index();
  Value owner_in(const Memory& memory, Random& layout);
  Known own_index(const Memory& memory, const Known& slot);
  Value array_ref(const Memory& memory, ir::VariableId variable);
  Value record_ref(const Memory& memory, Value array, Value index);
  Value member(Value ref, ir::DataTypeId parent, u32 index);
  Value field_ref(const Memory& memory, Value record, u32 field);
  Value cell(const Memory& memory, Value index, u32 field = 0);
  void fill(const Memory& memory);
  ir::Function filling_function();

  // In memory.cpp.
  using Access = std::function<Values(Value first, bool is_inside)>;
  enum class Mix : u8 { Loads, Stores, Both };
  struct Touch {
    u32 record = 0, field = 0;
    Value stored;
    bool is_by_alias = false;
  };
  Value read(const Memory& memory, Value ref, Type type);
  Value read(const Memory& memory, Value index) { return read(memory, cell(memory, index), memory.fields[0]); }
  void write(Value ref, Value value, ir::Flags flags = 0) { b.emit(Op::Store, Type::Void, {ref, value}, 0, flags); }
  Value update(ir::AtomicKind kind, Value ref, Value value, Value comparand = {});
  bool is_checked(const Memory& memory) const;
  Values guarded(const Memory& memory, const Known& first, u32 count, const Access& access);
  Value by_pointer(const Memory& memory, Value array, Value index, u32 way);
  std::vector<Touch> plan_touches(const Memory& memory, u32 count, Mix mix);
  void access_records(const Memory& memory, const Known& first, u32 count, Mix mix);
  const Memory& pick_own_memory();
  void add_input();
  void add_own_access();
  void add_own_atomic();
  void add_temporary();

  // In images.cpp.
  Value picture_ref(u32 seed, const ir::ImageOp& type, bool is_storage);
  Value coordinate();
  void define_some(Op op, const ir::ImageOp& image, const Values& args, Type type, u32 count);
  void add_sample();
  void add_own_texel();

  // In cooperation.cpp.
  const Memory& pick_common_memory();
  Known in_workgroup_part(const Memory& common, const Known& index);
  void tally(u32 kind, Value ref, Value value, bool checks_result);
  void add_tally();
  void add_common_read(const Memory& common);
  void write_common(const Memory& common);
  Value phase_condition();
  void add_phase(const Statement& statement);
  void add_subgroup_exchange();
  void add_look_back();

  // In control.cpp.
  bool is_uniform_here() const { return scope_.open.back().is_uniform; }
  void add(const Statement& statement);
  void add_region(const std::vector<Statement>& statements, const std::function<void()>& leave);
  void add_region(const std::vector<Statement>& statements);
  Construct random_construct();
  Values pick_for(const Construct& construct);
  Value checksum_ref(u32 slot);
  void add_to_log(Value word);
  void exit_from(const Construct& construct);
  void close_construct();
  void add_arm(const std::vector<Statement>& statements, const Test& branch, bool outcome);
  void add_if(const Statement& statement);
  void add_block(const Statement& statement);
  void give_up_uniformity();
  const Construct& jump_target();
  void jump_to(const Construct& target);
  void end_region();
  void add_exit(const Statement& statement);
  void add_call(const Statement& statement);

  // In loops.cpp.
  Known plan_counter(Construct& loop, u32 trips);
  void exit_past_bound(const Construct& loop, Value counter, const Values& values);
  void repeat(const Construct& loop);
  void add_loop(const Statement& statement);
  void add_walk();

  const Recipe& recipe_;
  Random random_;  ///< The current statement's.
  Scope scope_;
  std::map<std::tuple<Use, Type, u32>, Memory> memories_;
  std::map<u32, ir::VariableId> pictures_;  ///< By seed.
  const Memory* being_written_ = nullptr;   ///< The common memory of the phase that is open.
  u32 next_binding_number_ = 0;
  u32 trips_here_ = 1;  ///< How many times the current statement may run.
  bool may_have_returned_ = false;
};

}  // namespace weft::test
