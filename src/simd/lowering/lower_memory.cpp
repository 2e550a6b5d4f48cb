// Address lowering: each typed path becomes a base, a byte offset and a test that it is in bounds.
//
//   %e = element[stride=16] %array, %i          %room = (max(size, 12) + 4) / 16
//   %x = load (member[offset=8] %e)       =>    %x = load_at %data, %i * 16 + 8, in_range(%i, %room)
//
// With robust access nothing leaves its buffer or variable. Each index is tested against its array's length, or,
// where inner indices are trusted or a pointer has been moved, the whole offset is tested against the object's size.
#include <algorithm>
#include <array>
#include <vector>

#include "base/fail.h"
#include "ir/abi.h"
#include "ir/rewriter.h"
#include "opt/paths.h"
#include "rules/facts.h"
#include "simd/lowering/memory_map.h"
#include "simd/lowering/uniform_views.h"
#include "simd/passes.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

struct Path {
  Value base;    // of the memory; for a resource, the address of its descriptor
  Value offset;  // from the object's start, less index * stride
  Value is_valid;
  Value size;   // of the object; none behind a device address
  Value index;  // into a runtime array. Kept apart, so that one test covers its bound and its overflow.
  u32 stride = 0;
  Space space = Space::Buffer;
  VariableId object;
  DataTypeId descriptor_array;  // while the path has yet to pick one descriptor
  Value start;                  // of a variable that shares its base with others
  bool is_inside = false;       // whether `is_valid` alone keeps it within the object
};

constexpr u64 kSmallCount = 1 << 30;  // the sum of two is still a positive word

// What a path comes down to where control flow or a select merges it with another.
constexpr std::array kMergedFields{&Path::base, &Path::offset, &Path::is_valid, &Path::size};

// The invocations do that together, and then meet at a barrier.
bool clears_shared_memory(const Module& module) {
  return module.main().contains([&](const Inst& inst) {
    const Variable* variable = opt::variable_of(module, inst);
    return variable != nullptr && variable->storage == Storage::Shared && variable->is_zeroed;
  });
}

Flags memory_order_of(const Atomic& atomic) {
  const bool both = (atomic.semantics & (kAcquireRelease | kSequential)) != 0;
  const bool acquires = (both || (atomic.semantics & kAcquire) != 0) && atomic.kind != AtomicKind::Store;
  const bool releases = (both || (atomic.semantics & kRelease) != 0) && atomic.kind != AtomicKind::Load;
  return (acquires ? kAcquires : 0) | (releases ? kReleases : 0);
}

u32 private_copies(const Module& module, bool has_barriers) {
  return has_barriers ? (module.invocation_count() + kMaxGang - 1) / kMaxGang * kMaxGang : kMaxGang;
}

class MemoryLowering : public Rewriter {
 public:
  MemoryLowering(Module& module, GangPlan& plan, Builder& builder)
      : Rewriter(module.main(), builder),
        module_(module),
        views_(plan.uniform_views),
        lanes_(plan.target.lanes),
        checks_buffers_(plan.options.robust),
        checks_indices_(plan.options.robust && !plan.options.trusts_inner_indices),
        has_barriers_(plan.may_batch || in.contains(is_workgroup_barrier) || clears_shared_memory(module)),
        facts_({module.local_size(), module.subgroup_size}),
        memory_(module, plan.target, private_copies(module, has_barriers_)),
        jumps_(in),
        path_numbers_(in.size()) {
    paths_.push_back({b.constant(Type::I64, 0), b.word(0), b.boolean(false), b.word(0)});
    for (const Value value : in.values())
      if (in.type(value) == Type::Ref && (in[value].op == Op::Param || in[value].op == Op::Result)) add_locals(value);
    clear_zeroed_variables();
  }

  // Unlike run(), for a builder with params that the source lacks.
  Function lower() {
    bind(Function::kBlock, Function::kBlock);
    rewrite_region(Function::kBody);
    return b.finish();
  }

 private:
  void rewrite(Value value) override {
    const Inst& inst = in[value];
    pass_paths(inst.args, in.receivers(value));
    if (inst.type == Type::Ref) return define(value, follow(value));
    switch (inst.op) {
      case Op::Load: return bind(value, load(inst, path(inst.ref())));
      case Op::Store: return store(inst, path(inst.ref()), map(inst.stored()));
      case Op::Atomic: return bind(value, atomic(inst, path(inst.ref())));
      case Op::ArrayLength: return bind(value, array_length(inst, path(inst.ref())));
      case Op::Address: return bind(value, address(path(inst.ref())));
      case Op::Descriptor: return bind(value, path(inst.ref()).base);
      case Op::GroupCount: return bind(value, launch_word(offsetof(abi::Launch, group_count) + 4 * inst.imm));
      default: copy(value);
    }
    receive_paths(inst.results);
    if (checks_buffers_ && inst.op == Op::If) bound_counter_after(value);
  }

  // Past `if (k >= 32) break;` a loop's counter is below 32, which settles most tests of the indices made from it.
  void bound_counter_after(Value guard) {
    const Inst &branch = in[guard], &test = in[branch.condition()];
    if ((test.op != Op::Uge && test.op != Op::Ige) || in.type(test.left()) != Type::I32) return;
    const Value counter = test.left(), loop = opt::parent_of(in, guard);
    const u64 bound = in.constant(test.right()).value_or(0);
    const bool only_leaves = branch.exit_count == 1 && opt::is_bare_exit(in, branch.else_body()) &&
                             opt::ends_with(in, branch.body(), Op::Exit, loop);
    if (!only_leaves || in[counter].op != Op::Param || in[counter].target() != loop || bound - 1 >= kSmallCount) return;
    if (test.op == Op::Ige && !counts_up_after(guard, counter)) return;
    rules::Facts below = rules::Facts::unknown(Type::I32);
    below.umax = bound - 1;
    facts_.assume(map(counter), below.tightened(Type::I32));
  }

  // Whether a loop's param starts small and takes a small step up each time that it has passed the guard.
  bool counts_up_after(Value guard, Value counter) const {
    const Value loop = in[counter].target();
    const u32 position = counter.index - in.params(loop).first.index;
    const auto steps_up = [&](Value repeat) {
      const Sum next = split_constant(in, in[repeat].args[position]);
      return repeat > opt::end_of(in, guard) && next.root == counter && static_cast<u32>(next.constant) < kSmallCount;
    };
    return in[loop].op == Op::Loop && in.constant(in[loop].args[position]).value_or(kSmallCount) < kSmallCount &&
           jumps_.repeats(loop).size() == 1 && steps_up(jumps_.repeats(loop)[0]);
  }

  void rewrite_region(Region region) override {
    receive_paths(in[region].params);
    Rewriter::rewrite_region(region);
  }

  Path path(Value ref) const { return paths_[path_numbers_[ref]]; }
  void define(Value ref, const Path& path) {
    path_numbers_[ref] = static_cast<u32>(paths_.size());
    paths_.push_back(path);
    bind(ref, b.undef(Type::Ref));
  }

  // Paths cross control flow in locals.
  void add_locals(Value ref) {
    for (const auto field : kMergedFields) locals_.grow_to(ref).*field = b.local(paths_[0].*field);
  }
  void pass_paths(std::span<const Value> args, ValueRange receivers) {
    for (u32 i = 0; i < receivers.size(); ++i) {
      if (in.type(args[i]) != Type::Ref) continue;
      const Path passed = mergeable(path(args[i]));
      for (const auto field : kMergedFields) b.set(locals_[receivers[i]].*field, passed.*field);
    }
  }
  void receive_paths(ValueRange receivers) {
    for (const Value ref : receivers) {
      if (in.type(ref) != Type::Ref) continue;
      Path received;
      for (const auto field : kMergedFields) received.*field = b.get(locals_[ref].*field);
      define(ref, received);
    }
  }
  Path mergeable(Path path) {
    if (path.space == Space::Private) fail_unsupported("a pointer to private memory is chosen at run time");
    fold_index(path);
    if (path.start) path.base = plus(path.base, b.alu(Op::U2u, Type::I64, {path.start}));
    if (!path.size) path.size = b.word(abi::kMaxBufferBytes);
    return path;
  }

  Path follow(Value value) {
    const Inst& inst = in[value];
    switch (inst.op) {
      case Op::Variable:
      case Op::Temporary: return root(value);
      case Op::Deref: return {map(inst.operand()), b.word(0), b.boolean(true)};
      case Op::Member: {
        Path result = path(inst.ref());
        const auto step = inst.as<Step>();
        result.offset = plus(result.offset, b.word(memory_.layout(step.parent, result.space).offsets[step.index]));
        return result;
      }
      case Op::Element: return element(path(inst.ref()), inst.as<Step>().parent, map(inst.index()));
      case Op::Neighbour: return neighbour(path(inst.ref()), inst.as<Step>(), map(inst.index()));
      case Op::Bcsel: {
        const Path yes = mergeable(path(inst.if_true())), no = mergeable(path(inst.if_false()));
        Path result;
        for (const auto field : kMergedFields)
          result.*field = b.alu(Op::Bcsel, {map(inst.condition()), yes.*field, no.*field});
        return result;
      }
      default: fail_internal("{} cannot be lowered to an offset", name_of(inst.op));
    }
  }

  Path root(Value value) {
    const VariableId id(in[value].imm);
    const Variable& variable = module_.variables[id];
    Path result{.offset = b.word(0), .is_valid = b.boolean(true), .object = id};
    if (has_descriptor(variable.storage)) return resource(result, variable.type);
    result.start = b.word(variable.storage == Storage::Push ? offsetof(abi::Launch, push) : memory_.offset_of(value));
    result.is_inside = true;
    if (variable.storage == Storage::Push || !variable.table.empty()) {
      result.space = Space::Constant;
      result.base = b.emit(variable.storage == Storage::Push ? Op::LaunchBase : Op::DataBase, Type::I64);
      result.size = b.word(variable.storage == Storage::Push ? abi::kMaxPushBytes : size_of(variable, result.space));
      return result;
    }
    if (variable.storage == Storage::Input || variable.storage == Storage::Output)
      fail_unsupported("'{}' is a stage input or output, which a compute shader cannot have", variable.name);
    result.base = b.emit(Op::ScratchBase, Type::I64);
    result.space = variable.storage == Storage::Shared ? Space::Shared : Space::Private;
    if (variable.is_aliased) result.object = {};
    if (result.space == Space::Private) result.start = plus(private_start(), result.start);
    result.size = b.word(size_of(variable, result.space));
    return result;
  }

  u64 size_of(const Variable& variable, Space space) const { return memory_.layout(variable.type, space).size; }

  // With no barrier, a gang finishes before the next starts, and they can all use the same memory.
  Value private_start() {
    const Value id = b.emit(has_barriers_ ? Op::LocalIndex : Op::GangLane, Type::I32);
    const Value vector_start = times(b.alu(Op::Udiv, {id, b.word(lanes_)}), memory_.private_vector_stride());
    return plus(vector_start, times(b.alu(Op::Umod, {id, b.word(lanes_)}), 4));
  }

  Path resource(Path path, DataTypeId type) {
    path.base = binding_field(b, launch(), path.object, Type::I64, offsetof(abi::Binding, descriptors));
    return at_descriptor(path, type);
  }

  Path at_descriptor(Path path, DataTypeId type) {
    const DataType::Kind kind = module_.types[type].kind;
    const bool is_array = kind == DataType::Kind::Array || kind == DataType::Kind::RuntimeArray;
    path.descriptor_array = is_array ? type : DataTypeId();
    if (is_array || module_.variables[path.object].storage == Storage::Resource) return path;
    path.size = load_constant(b, Type::I32, path.base, offsetof(abi::Descriptor, size));
    path.base = load_constant(b, Type::I64, path.base, offsetof(abi::Descriptor, data));
    return path;
  }

  // The index is clamped even when nothing is checked, because descriptor loads are speculated.
  Path pick_descriptor(Path path, Value index) {
    const Value count = binding_field(b, launch(), path.object, Type::I32, offsetof(abi::Binding, count));
    if (checks_buffers_) require(path, b.alu(Op::Ult, {index, count}));
    const Value clamped = b.alu(Op::Umin, {index, plus(count, b.word(-1))});
    path.base = plus(path.base, b.alu(Op::U2u, Type::I64, {times(clamped, sizeof(abi::Descriptor))}));
    return at_descriptor(path, module_.types[path.descriptor_array].element);
  }

  Path element(Path path, DataTypeId parent, Value index) {
    if (path.descriptor_array) return pick_descriptor(path, index);
    const DataType& type = module_.types[parent];
    const auto stride = static_cast<u32>(memory_.layout(parent, path.space).stride);
    const bool is_known_element = b.function().constant(index).value_or(~0U) < opt::length_of(module_, parent);
    if (!is_known_element) forbid_speculation(path);
    path.is_inside &= is_known_element || (type.length && checks_indices_);
    if (type.length) {
      if (checks_indices_) require(path, in_range(index, b.word(module_.value_of(type.length))));
    } else if (checks_buffers_ && path.size && stride != 0) {
      fold_index(path);
      path.index = index;
      path.stride = stride;
      return path;
    }
    path.offset = plus(path.offset, times(index, stride));
    return path;
  }

  Path neighbour(Path path, Step step, Value count) {
    const u64 stride = step.index != 0 ? step.index : memory_.layout(step.parent, path.space).size;
    fold_index(path);
    forbid_speculation(path);
    path.is_inside = false;
    path.offset = plus(path.offset, times(count, stride));
    return path;
  }

  // Constant memory is read ahead of its guards, which is safe only at places that are known to lie within it.
  static void forbid_speculation(Path& path) {
    if (path.space == Space::Constant) path.space = Space::Buffer;
  }

  void fold_index(Path& path) {
    if (!path.index) return;
    require(path, in_range(path.index, b.word(abi::kMaxBufferBytes / path.stride + 1)));
    path.offset = plus(times(path.index, path.stride), path.offset);
    path.index = {};
  }

  Value full_offset(const Path& path) {
    const Value within = path.index ? plus(times(path.index, path.stride), path.offset) : path.offset;
    return path.start ? plus(path.start, within) : within;
  }

  Value is_in_bounds(Path path, u32 bytes) {
    if (!checks_buffers_ || !path.size || path.is_inside) return path.is_valid;
    if (const auto offset = b.function().constant(path.offset); offset && path.index) {
      const Value room = saturating_minus(plus(path.size, b.word(path.stride)), *offset + bytes);
      require(path, in_range(path.index, b.alu(Op::Udiv, {room, b.word(path.stride)})));
    } else {
      fold_index(path);
      require(path, in_range(path.offset, saturating_minus(path.size, bytes - 1)));
    }
    return path.is_valid;
  }

  Value access(Op op, Type type, const Path& path, Flags flags, Args operands = {},
               AtomicKind kind = AtomicKind::Load) {
    const u32 bytes = byte_size(op == Op::StoreAt ? b.type(operands[0]) : type);
    std::array args{path.base, full_offset(path), is_in_bounds(path, bytes), Value(), Value()};
    std::copy(operands.begin(), operands.end(), args.begin() + 3);
    const Access access{path.space, static_cast<u8>(bytes), kind, (flags & kVolatile) != 0, path.object};
    if (path.space == Space::Constant) flags |= kInvariant;
    return b.emit(op, type, std::span(args).first(3 + operands.size()), to_imm(access),
                  flags & (kInvariant | kVolatile | kAcquires | kReleases));
  }

  Path next_private_word(Path path) {
    path.offset = plus(path.offset, b.word(memory_.private_word_stride()));
    return path;
  }

  Value load_through_view(const Inst& inst, const Path& path) {
    const auto view = std::ranges::find(views_, path.object, &UniformView::variable);
    const u64 offset = b.function().constant(path.offset).value_or(kMaxViewBytes);
    if (view == views_.end() || offset >= kMaxViewBytes || offset % 4 != 0 || bit_width(inst.type) != 32 ||
        (inst.flags & kInvariant) == 0 || path.index || !b.function().is_constant(path.is_valid, 1))
      return {};
    view->bytes = std::max(view->bytes, static_cast<u32>(offset) + 4);
    return load_constant(b, inst.type, b.function().params()[view - views_.begin()], offset);
  }

  Value load(const Inst& inst, const Path& path) {
    if (const Value viewed = load_through_view(inst, path)) return viewed;
    const auto word = [&](const Path& at) { return access(Op::LoadAt, Type::I32, at, inst.flags); };
    const u32 width = bit_width(inst.type);
    if (inst.type == Type::Bool) return b.alu(Op::Ine, {word(path), b.word(0)});
    if (path.space != Space::Private || width == 32) return access(Op::LoadAt, inst.type, path, inst.flags);
    const Value low = word(path);
    if (width == 64) return b.alu(Op::Pack64, inst.type, {low, word(next_private_word(path))});
    const Value narrow = b.alu(Op::U2u, int_type(width), {low});
    return is_float(inst.type) ? b.alu(Op::Bitcast, inst.type, {narrow}) : narrow;
  }

  void store(const Inst& inst, const Path& path, Value value) {
    const auto put = [&](const Path& at, Value bits) { access(Op::StoreAt, Type::Void, at, inst.flags, {bits}); };
    const Type type = b.type(value);
    if (type == Type::Bool) return put(path, b.alu(Op::B2i, Type::I32, {value}));
    if (path.space != Space::Private || bit_width(type) == 32) return put(path, value);
    if (bit_width(type) == 64) {
      put(path, b.alu(Op::Unpack64X, {value}));
      return put(next_private_word(path), b.alu(Op::Unpack64Y, {value}));
    }
    put(path, b.alu(Op::U2u, Type::I32, {is_float(type) ? b.alu(Op::Bitcast, Type::I16, {value}) : value}));
  }

  Value atomic(const Inst& inst, const Path& path) {
    const auto how = inst.as<Atomic>();
    return access(Op::AtomicAt, inst.type, path, memory_order_of(how), {map(inst.stored()), map(inst.comparand())},
                  how.kind);
  }

  Value array_length(const Inst& inst, const Path& path) {
    if (!path.size) return b.word(0);
    const Value bytes = b.alu(Op::Isub, {b.alu(Op::Umax, {path.size, path.offset}), path.offset});
    return b.alu(Op::Udiv, {bytes, b.word(memory_.layout(DataTypeId(inst.imm), path.space).stride)});
  }

  Value address(const Path& path) { return plus(path.base, b.alu(Op::I2i, Type::I64, {full_offset(path)})); }

  void clear_zeroed_variables() {
    Table<VariableId, u8> is_done(module_.variables.size());
    for (const Value value : in.values()) {
      if (in[value].op != Op::Variable) continue;
      const Variable& variable = module_.variables[VariableId(in[value].imm)];
      if (!variable.is_zeroed || !variable.table.empty() || is_done[VariableId(in[value].imm)]++ != 0) continue;
      clear(root(value), variable.type);
    }
    if (clears_shared_memory(module_)) b.emit(Op::Barrier, Type::Void, {}, to_imm(Fence{}));
  }

  // Each invocation clears its own private words, and its share of the shared ones.
  void clear(Path path, DataTypeId type) {
    const bool is_shared = path.space == Space::Shared;
    const Value loop = b.begin_loop({is_shared ? times(b.emit(Op::LocalIndex, Type::I32), 4) : b.word(0)});
    const Value at = b.function().params(loop)[0];
    b.exit_if(b.alu(Op::Uge, {at, b.word(memory_.layout(type, path.space).size)}), loop);
    path.offset = at;
    access(Op::StoreAt, Type::Void, path, 0, {b.word(0)});
    b.repeat(loop, {plus(at, b.word(is_shared ? 4 * module_.invocation_count() : memory_.private_word_stride()))});
    b.end();
  }

  Value launch() { return b.emit(Op::LaunchBase, Type::I64); }
  Value launch_word(u64 offset) { return load_constant(b, Type::I32, launch(), offset); }
  Value plus(Value x, Value y) { return b.alu(Op::Iadd, {x, y}); }
  Value times(Value x, u64 factor) { return b.alu(Op::Imul, {x, b.word(factor)}); }
  Value saturating_minus(Value x, u64 y) { return plus(b.alu(Op::Umax, {x, b.word(y)}), b.word(-y)); }
  void require(Path& path, Value condition) { path.is_valid = b.alu(Op::Iand, {path.is_valid, condition}); }

  Value in_range(Value x, Value limit) {
    const auto known = b.function().constant(limit);
    return known && facts_.of(b.function(), x).umax < *known ? b.boolean(true)
                                                             : b.emit(Op::InRange, Type::Bool, {x, limit});
  }

  const Module& module_;
  std::vector<UniformView>& views_;  // one for each param
  u32 lanes_;
  bool checks_buffers_;
  bool checks_indices_;
  bool has_barriers_;
  rules::FactFinder facts_;
  MemoryMap memory_;
  opt::Jumps jumps_;
  Table<Value, u32> path_numbers_;  // the first path is the null pointer
  std::vector<Path> paths_;
  Table<Value, Path> locals_;
};

}  // namespace

void lower_memory(Module& module, GangPlan& plan) {
  constexpr size_t kMaxViews = 32;  // which keeps looking for one quick
  const Function& source = module.main();
  assert(source.params().empty());
  for (const VariableId id : module.variables.ids()) {
    const Variable& variable = module.variables[id];
    const bool is_one_buffer = module.types[variable.type].kind == DataType::Kind::Struct;
    if (variable.storage == Storage::Uniform && is_one_buffer && plan.uniform_views.size() < kMaxViews)
      plan.uniform_views.push_back({id});
  }
  Builder builder(std::vector(plan.uniform_views.size(), Type::I64), 2 * source.size());
  builder.function().name = source.name;
  builder.function().lowered = source.lowered;
  module.main() = MemoryLowering(module, plan, builder).lower();
}

}  // namespace weft::simd
