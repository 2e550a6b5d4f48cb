// Turns each typed path into a base, a byte offset and a test that it is in bounds.
#include "ir/abi.h"
#include "ir/fail.h"
#include "ir/rewriter.h"
#include "opt/paths.h"
#include "rules/facts.h"
#include "simd/memory_map.h"
#include "simd/passes.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

struct Path {
  Value base;    // of the memory; for a resource, the address of its descriptor
  Value offset;  // less index * stride
  Value is_valid;
  Value size;   // of a buffer
  Value index;  // into a runtime array. Kept apart, so that one test covers its bound and its overflow.
  u32 stride = 0;
  Space space = Space::Buffer;
  VariableId object;
  DataTypeId descriptor_array;  // while the path has yet to pick one descriptor
};

// What a path comes down to where control flow or a select merges it with another.
constexpr std::array kMergedFields{&Path::base, &Path::offset, &Path::is_valid, &Path::size};

// The invocations do that together, and then meet at a barrier.
bool clears_shared_memory(const Module& module) {
  return module.main().contains([&](const Inst& inst) {
    const Variable* variable = opt::variable_of(module, inst);
    return variable != nullptr && variable->storage == Storage::Shared && variable->is_zeroed;
  });
}

class MemoryLowering : public Rewriter {
 public:
  MemoryLowering(Module& module, const Target& target, const opt::Options& options, Builder& builder)
      : Rewriter(module.main(), builder),
        module_(module),
        lanes_(target.lanes),
        checks_buffers_(options.robust),
        checks_indices_(options.robust && !options.trusts_inner_indices),
        has_barriers_(in.contains(is_workgroup_barrier) || clears_shared_memory(module)),
        facts_({module.local_size(), module.subgroup_size}),
        memory_(module, target, has_barriers_ ? (module.invocation_count() / kMaxGang + 1) * kMaxGang : kMaxGang),
        path_numbers_(in.size()) {
    paths_.push_back({b.constant(Type::I64, 0), b.word(0), b.boolean(false), b.word(0)});
    for (const Value value : in.values())
      if (in.type(value) == Type::Ref && (in[value].op == Op::Param || in[value].op == Op::Result)) add_locals(value);
    clear_zeroed_variables();
  }

 private:
  void rewrite(Value value) override {
    const Inst& inst = in[value];
    pass_paths(inst.args, in.receivers(value));
    if (inst.type == Type::Ref) return define(value, follow(value));
    switch (inst.op) {
      case Op::Load: return bind(value, load(inst, path(inst.args[0])));
      case Op::Store: return store(inst, path(inst.args[0]), map(inst.args[1]));
      case Op::Atomic: return bind(value, atomic(inst, path(inst.args[0])));
      case Op::ArrayLength: return bind(value, array_length(inst, path(inst.args[0])));
      case Op::Address: return bind(value, address(path(inst.args[0])));
      case Op::Descriptor: return bind(value, path(inst.args[0]).base);
      case Op::GroupCount: return bind(value, launch_word(offsetof(abi::Launch, group_count) + 4 * inst.imm));
      default: copy(value);
    }
    receive_paths(inst.results);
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
    if (!path.size) path.size = b.word(abi::kMaxBufferBytes);
    return path;
  }

  Path follow(Value value) {
    const Inst& inst = in[value];
    switch (inst.op) {
      case Op::Variable:
      case Op::Temporary: return root(value);
      case Op::Deref: return {map(inst.args[0]), b.word(0), b.boolean(true)};
      case Op::Member: {
        Path result = path(inst.args[0]);
        const auto step = inst.as<Step>();
        result.offset = plus(result.offset, b.word(memory_.layout(step.parent, result.space).offsets[step.index]));
        return result;
      }
      case Op::Element: return element(path(inst.args[0]), inst.as<Step>().parent, map(inst.args[1]));
      case Op::Neighbour: return neighbour(path(inst.args[0]), inst.as<Step>(), map(inst.args[1]));
      case Op::Bcsel: {
        const Path yes = mergeable(path(inst.args[1])), no = mergeable(path(inst.args[2]));
        Path result;
        for (const auto field : kMergedFields)
          result.*field = b.alu(Op::Bcsel, {map(inst.args[0]), yes.*field, no.*field});
        return result;
      }
      default: fail_internal("{} cannot be lowered to an offset", name_of(inst.op));
    }
  }

  Path root(Value value) {
    const VariableId id(in[value].imm);
    const Variable& variable = module_.variables[id];
    Path result{.offset = b.word(memory_.offset_of(value)), .is_valid = b.boolean(true), .object = id};
    if (has_descriptor(variable.storage)) return resource(result, variable.type);
    if (variable.storage == Storage::Push || !variable.table.empty()) {
      result.space = Space::Constant;
      result.base = b.emit(variable.storage == Storage::Push ? Op::LaunchBase : Op::DataBase, Type::I64);
      if (variable.storage == Storage::Push) result.offset = b.word(offsetof(abi::Launch, push));
      return result;
    }
    if (variable.storage == Storage::Input || variable.storage == Storage::Output)
      fail_unsupported("'{}' is a stage input or output, which a compute shader cannot have", variable.name);
    result.base = b.emit(Op::ScratchBase, Type::I64);
    result.space = variable.storage == Storage::Shared ? Space::Shared : Space::Private;
    if (variable.is_aliased) result.object = {};
    if (result.space == Space::Private) result.offset = plus(private_start(), result.offset);
    return result;
  }

  // With no barrier, a gang finishes before the next starts, and they can all use the same memory.
  Value private_start() {
    const Value id = b.emit(has_barriers_ ? Op::LocalIndex : Op::GangLane, Type::I32);
    return plus(times(b.alu(Op::Udiv, {id, b.word(lanes_)}), memory_.private_vector_stride()),
                times(b.alu(Op::Umod, {id, b.word(lanes_)}), 4));
  }

  Value binding_field(VariableId variable, Type type, u64 offset) {
    const Value bindings = load_constant(Type::I64, b.emit(Op::LaunchBase, Type::I64), offsetof(abi::Launch, bindings));
    return load_constant(type, bindings, variable.index * sizeof(abi::Binding) + offset);
  }

  Path resource(Path path, DataTypeId type) {
    path.base = binding_field(path.object, Type::I64, offsetof(abi::Binding, descriptors));
    return at_descriptor(path, type);
  }

  Path at_descriptor(Path path, DataTypeId type) {
    const DataType::Kind kind = module_.types[type].kind;
    const bool is_array = kind == DataType::Kind::Array || kind == DataType::Kind::RuntimeArray;
    path.descriptor_array = is_array ? type : DataTypeId();
    if (is_array || module_.variables[path.object].storage == Storage::Resource) return path;
    path.size = load_constant(Type::I32, path.base, offsetof(abi::Descriptor, size));
    path.base = load_constant(Type::I64, path.base, offsetof(abi::Descriptor, data));
    return path;
  }

  // The index is clamped even when nothing is checked, because descriptor loads are speculated.
  Path pick_descriptor(Path path, Value index) {
    const Value count = binding_field(path.object, Type::I32, offsetof(abi::Binding, count));
    if (checks_buffers_) require(path, b.alu(Op::Ult, {index, count}));
    const Value clamped = b.alu(Op::Umin, {index, plus(count, b.word(-1))});
    path.base = plus(path.base, b.alu(Op::U2u, Type::I64, {times(clamped, sizeof(abi::Descriptor))}));
    return at_descriptor(path, module_.types[path.descriptor_array].element);
  }

  Path element(Path path, DataTypeId parent, Value index) {
    if (path.descriptor_array) return pick_descriptor(path, index);
    const DataType& type = module_.types[parent];
    const auto stride = static_cast<u32>(memory_.layout(parent, path.space).stride);
    if (b.function().constant(index).value_or(~0U) >= opt::length_of(module_, parent)) forbid_speculation(path);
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
    path.offset = full_offset(path);
    path.index = {};
  }

  Value full_offset(const Path& path) {
    return path.index ? plus(times(path.index, path.stride), path.offset) : path.offset;
  }

  Value is_in_bounds(Path path, u32 bytes) {
    if (!checks_buffers_ || !path.size) return path.is_valid;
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
                  flags & (kInvariant | kVolatile));
  }

  Path next_private_word(Path path) {
    path.offset = plus(path.offset, b.word(memory_.private_word_stride()));
    return path;
  }

  Value load(const Inst& inst, const Path& path) {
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
    return access(Op::AtomicAt, inst.type, path, 0, {map(inst.args[1]), map(inst.args[2])}, inst.as<Atomic>().kind);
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
    path.offset = plus(path.offset, at);
    access(Op::StoreAt, Type::Void, path, 0, {b.word(0)});
    b.repeat(loop, {plus(at, b.word(is_shared ? 4 * module_.invocation_count() : memory_.private_word_stride()))});
    b.end();
  }

  Value load_constant(Type type, Value base, u64 offset) {
    return access(Op::LoadAt, type, {base, b.word(offset), b.boolean(true), {}, {}, 0, Space::Constant}, 0);
  }
  Value launch_word(u64 offset) { return load_constant(Type::I32, b.emit(Op::LaunchBase, Type::I64), offset); }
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
  u32 lanes_;
  bool checks_buffers_;
  bool checks_indices_;
  bool has_barriers_;
  rules::FactFinder facts_;
  MemoryMap memory_;
  Table<Value, u32> path_numbers_;  // the first path is the null pointer
  std::vector<Path> paths_;
  Table<Value, Path> locals_;
};

}  // namespace

void lower_memory(Module& module, const Target& target, const opt::Options& options) {
  Builder builder = Rewriter::builder_like(module.main());
  module.main() = MemoryLowering(module, target, options, builder).run();
}

}  // namespace weft::simd
