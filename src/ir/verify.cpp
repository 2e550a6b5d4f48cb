// The invariants of a module:
//
// - Every id names something. A spec value and a type refer only to earlier ones, except through an address.
// - A spec value is a literal, a spec constant, or an ALU op that evaluate() knows, on operands that fit it.
// - A type has what its kind needs.
//
// And of each function:
//
// - Every region ends in its only terminator, and `unreachable` follows only a construct that nothing exits.
// - An operand comes before its user, in the same region or one around it.
// - Operands and results fit the op's signature. A bitcast keeps the width.
// - `exit` names a construct around it and gives its results; `repeat` names a loop around it and gives its params.
// - A call's operands and results are the callee's. A routine's are words, or 64-bit integers where uniform.
// - A local is used only as the first operand of `get` and `set`, at its own type.
// - A path steps into a type of the right kind, and an immediate is within its range.
// - An image op has the operands and results that its ImageOp calls for.
// - No op is in the function's lowered set.
// - A vector never flows into a scalar param, result or local. A scalar may stand for a vector anywhere.
#include "ir/verify.h"

#include <algorithm>
#include <bit>

#include "base/fail.h"
#include "ir/evaluate.h"
#include "ir/image_shape.h"
#include "ir/routine.h"
#include "ir/text/text.h"

namespace weft::ir {
namespace {

/// Says how the types break `op`'s signature, or nothing if they fit it.
std::string signature_fault(Op op, Type result, size_t count, auto operand_type) {
  std::string_view letters = info(op).operands();
  const bool is_open = letters.ends_with('*');
  letters.remove_suffix(is_open);
  if (is_open ? count < letters.size() : count != letters.size())
    return fmt::format("{} takes {}{} operands, not {}", name_of(op), is_open ? "at least " : "", letters.size(),
                       count);

  std::array<Type, 2> bound{};
  const auto binds = [&](char letter, Type type) {
    if (!fits(letter, type)) return false;
    if (std::string_view("ifnlaIFNA").find(letter) == std::string_view::npos) return true;
    Type& same = bound[letter < 'a'];
    if (same == Type::Void) same = type;
    return same == type;
  };
  for (size_t i = 0; i < count; ++i)
    if (!binds(i < letters.size() ? letters[i] : '*', operand_type(i)))
      return fmt::format("operand {} of {} cannot be {} (the signature is {})", i + 1, name_of(op),
                         name_of(operand_type(i)), info(op).signature);
  if (!binds(info(op).result(), result))
    return fmt::format("{} cannot give {} (the signature is {})", name_of(op), name_of(result), info(op).signature);

  if (op == Op::Bitcast && bit_width(result) != bit_width(operand_type(0))) return "a bitcast must keep the width";
  if ((op == Op::Pack64 && bit_width(result) != 64) ||
      ((op == Op::Unpack64X || op == Op::Unpack64Y) && bit_width(operand_type(0)) != 64))
    return fmt::format("{} needs a 64-bit type", name_of(op));
  return {};
}

std::vector<Type> image_operand_types(Op op, const ImageOp& image) {
  const bool is_filtered = info(op).operands().starts_with("rr");
  const bool is_query = op == Op::ImageSize || op == Op::ImageLevels || op == Op::ImageSamples;
  const Type position = is_filtered ? Type::F32 : Type::I32;
  std::vector<Type> types(is_filtered ? 2 : 1, Type::Ref);
  const auto add = [&](bool is_present, u32 count, Type type) {
    types.insert(types.end(), is_present ? count : 0, type);
  };
  const auto names = [&](ImageOperand operand) { return (image.operands & operand) != 0; };
  add(!is_query, coordinate_count(op, image), position);
  add(names(kImageCompare), 1, Type::F32);
  add(names(kImageBias), 1, Type::F32);
  add(names(kImageLod), 1, position);
  add(names(kImageGrad), 2 * axis_count(image.dim), Type::F32);
  add(names(kImageOffset), axis_count(image.dim), Type::I32);
  add(names(kImageOffsets), 8, Type::I32);
  add(names(kImageSample), 1, Type::I32);
  add(names(kImageMinLod), 1, Type::F32);
  add(op == Op::ImageStore, 4, image.texel);
  return types;
}

std::vector<Type> image_result_types(Op op, const ImageOp& image) {
  if (op == Op::ImageLod) return {Type::F32, Type::F32};
  const u32 count = op == Op::ImageSize ? size_count(image) : info(op).result() == 'm' ? 4 : 0;
  std::vector<Type> types(count, op == Op::ImageSize ? Type::I32 : image.texel);
  return types;
}

class FunctionVerifier {
 public:
  FunctionVerifier(const Module& module, const Function& function)
      : module_(module), f_(function), is_visible_(function.size()), is_open_(function.size()) {}

  std::vector<Remark> run() {
    check_region(Function::kBody);
    return std::move(remarks_);
  }

 private:
  using Kind = DataType::Kind;
  static constexpr size_t kMaxRemarks = 20;

  template <class... Args>
  bool expect(bool holds, fmt::format_string<Args...> format, Args&&... args) {
    if (!holds && remarks_.size() < kMaxRemarks)
      remarks_.push_back({at_, fmt::vformat(format, fmt::make_format_args(args...))});
    return holds;
  }

  void show(ValueRange values, bool is_visible) {
    for (const Value value : values) is_visible_[value] = is_visible;
  }

  void check_region(Region region) {
    const Value owner = f_[region].owner;
    is_open_[owner] = 1;
    show(f_[region].params, true);
    bool is_reachable = true;
    for (const Value value : f_.instructions(region)) {
      const Inst& inst = f_[value];
      at_ = value;
      expect(is_reachable != (inst.op == Op::Unreachable), "{}",
             is_reachable ? "`unreachable` can be reached" : "nothing reaches this");
      if (check_operands(inst)) check_instruction(inst);
      for (const Region inner : inst.regions()) check_region(inner);
      is_visible_[value] = 1;
      show(inst.results, true);
      is_reachable = !has(inst.op, kTerminator) && !(has(inst.op, kConstruct) && inst.exit_count == 0);
    }
    at_ = owner;
    expect(f_[region].last && has(f_[f_[region].last].op, kTerminator), "a region does not end in a terminator");
    for (const Value value : f_.instructions(region)) {
      is_visible_[value] = 0;
      show(f_[value].results, false);
    }
    show(f_[region].params, false);
    is_open_[owner] = 0;
  }

  bool check_operands(const Inst& inst) {
    for (size_t i = 0; i < inst.args.size(); ++i) {
      const Value arg = inst.args[i];
      if (!expect(arg < at_, "operand {} is {}", i + 1, arg ? "made after its user" : "missing")) return false;
      const Inst& source = f_[arg];
      if (source.op == Op::Const || source.op == Op::Undef) {
        expect(!is_lowered(source), "a {} {} has been lowered away", name_of(source.type), name_of(source.op));
      } else {
        expect(is_visible_[arg] != 0, "operand {} is not visible here", i + 1);
      }
      const bool wants_local = i == 0 && (inst.op == Op::Get || inst.op == Op::Set);
      expect(wants_local == (source.op == Op::Local), "operand {} {} be a local", i + 1,
             wants_local ? "must" : "cannot");
    }
    const std::string fault =
        signature_fault(inst.op, inst.type, inst.args.size(), [&](size_t i) { return f_.type(inst.args[i]); });
    return expect(fault.empty(), "{}", fault);
  }

  bool is_lowered(const Inst& inst) const { return f_.lowered.contains(inst.op, f_.source_type(inst.args), inst.type); }

  void check_instruction(const Inst& inst) {
    expect(!is_lowered(inst), "{} from {} to {} has been lowered away", name_of(inst.op),
           name_of(f_.source_type(inst.args)), name_of(inst.type));
    expect(inst.results.empty() || info(inst.op).result() == 'm', "{} cannot have several results", name_of(inst.op));
    expect(!inst.location || module_.locations.contains(inst.location), "its location does not exist");
    expect((inst.flags & kPrecise) == 0 || (inst.flags & kAllLiberties) == 0, "a precise op allows no liberty");
    if (!check_immediate(inst)) return;
    switch (inst.op) {
      case Op::Param:
      case Op::Result: expect(false, "{} cannot stand in a region", name_of(inst.op)); break;
      case Op::Exit:
      case Op::Repeat: check_jump(inst); break;
      case Op::Call: check_call(inst, module_.functions[FunctionId(inst.imm)]); break;
      case Op::CallRoutine:
      case Op::CallPure: check_routine_call(inst); break;
      case Op::Local: check_flow(inst.args[0], at_, 0); break;
      case Op::Set: check_flow(inst.args[1], inst.args[0], 1); break;
      case Op::Spec:
        expect(module_.spec_values[SpecId(inst.imm)].type == inst.type, "its type is not the spec value's");
        break;
      case Op::Variable:
      case Op::Temporary:
        expect((module_.variables[VariableId(inst.imm)].storage == Storage::Temporary) == (inst.op == Op::Temporary),
               "`temporary` names the variables of that storage, and `variable` the rest");
        break;
      case Op::LocalId:
      case Op::GlobalId:
      case Op::GroupId:
      case Op::GroupCount: expect(inst.imm < 3, "there is no axis {}", inst.imm); break;
      case Op::QuadSwap: expect(inst.imm >= 1 && inst.imm <= 3, "a quad has no direction {}", inst.imm); break;
      case Op::Rotate: expect(std::popcount(inst.imm) <= 1, "a cluster's size must be a power of two"); break;
      case Op::F2fRounded:
        expect(inst.imm < 4, "there is no rounding {}", inst.imm);
        expect(bit_width(inst.type) < bit_width(f_.type(inst.operand())), "a rounded conversion must narrow");
        break;
      case Op::Ballot: expect(inst.imm < 4, "a ballot has no word {}", inst.imm); break;
      case Op::LoadAt:
      case Op::AtomicAt: check_width(inst, inst.type); break;
      case Op::StoreAt: check_width(inst, f_.type(inst.args[3])); break;
      default: break;
    }
  }

  bool check_immediate(const Inst& inst) {
    const auto exists = [&]<class Key, class T>(const Table<Key, T>& table, u64 index, std::string_view what) {
      return expect(index < table.size(), "there is no {} {}", what, index);
    };
    switch (info(inst.op).imm) {
      case Imm::Function: return exists(module_.functions, inst.imm, "function");
      case Imm::Variable: return exists(module_.variables, inst.imm, "variable");
      case Imm::DataType: return exists(module_.types, inst.imm, "type");
      case Imm::Spec: return exists(module_.spec_values, inst.imm, "spec value");
      case Imm::String: return exists(module_.strings, inst.imm, "string");
      case Imm::Step: return exists(module_.types, inst.as<Step>().parent.index, "type") && check_step(inst);
      case Imm::Access:
        return !inst.as<Access>().object || exists(module_.variables, inst.as<Access>().object.index, "variable");
      case Imm::Reduction: return check_reduction(inst);
      case Imm::Image: return check_image(inst);
      default: return true;
    }
  }

  bool check_step(const Inst& inst) {
    const auto step = inst.as<Step>();
    const DataType& parent = module_.types[step.parent];
    if (inst.op == Op::Member)
      return expect(parent.kind == Kind::Struct && step.index < parent.members.size(), "the type has no member {}",
                    step.index);
    return expect(inst.op != Op::Element || (parent.kind >= Kind::Vector && parent.kind <= Kind::RuntimeArray),
                  "the type has no elements");
  }

  bool check_reduction(const Inst& inst) {
    const auto reduction = inst.as<Reduction>();
    const bool combines = static_cast<u32>(reduction.op) < kOpCount && can_evaluate(reduction.op) &&
                          signature_fault(reduction.op, inst.type, 2, [&](size_t) { return inst.type; }).empty();
    return expect(combines, "the reduction's op does not combine two of {}", name_of(inst.type)) &&
           expect(std::popcount(reduction.cluster) <= 1, "a cluster's size must be a power of two");
  }

  bool check_image(const Inst& inst) {
    const auto image = inst.as<ImageOp>();
    check_types(inst.args, image_operand_types(inst.op, image), "operand");
    check_types(inst.results, image_result_types(inst.op, image), "result");
    return expect(inst.op != Op::ImageGather || image.dim == Dim::D2 || image.dim == Dim::Cube,
                  "a gather's image is neither 2D nor a cube");
  }

  void check_width(const Inst& inst, Type type) {
    const u32 bytes = inst.as<Access>().bytes;
    expect(std::has_single_bit(bytes) && bytes <= byte_size(type), "{} cannot hold {} bytes", name_of(type), bytes);
  }

  void check_flow(Value from, Value to, size_t position) {
    expect(f_.type(from) == f_.type(to), "operand {} is {} where {} is wanted", position + 1, name_of(f_.type(from)),
           name_of(f_.type(to)));
    expect(!f_[from].is_vector || f_[to].is_vector, "operand {} is a vector where a scalar is wanted", position + 1);
  }

  void check_types(const auto& values, std::span<const Type> wanted, std::string_view what) {
    if (!expect(values.size() == wanted.size(), "{} {}s where {} are wanted", values.size(), what, wanted.size()))
      return;
    for (size_t i = 0; i < wanted.size(); ++i)
      expect(f_.type(values[i]) == wanted[i], "{} {} is {} where {} is wanted", what, i + 1,
             name_of(f_.type(values[i])), name_of(wanted[i]));
  }

  void check_jump(const Inst& inst) {
    const Value target = inst.target();
    if (!expect(is_open_.contains(target) && is_open_[target] != 0, "its target is not a construct around it")) return;
    if (inst.op == Op::Repeat && !expect(f_[target].op == Op::Loop, "only a loop can be repeated")) return;
    if (target == Function::kBlock) return check_types(inst.args, f_.result_types, "operand");
    const ValueRange wanted = f_.receivers(at_);
    if (!expect(inst.args.size() == wanted.size(), "{} operands where {} are wanted", inst.args.size(), wanted.size()))
      return;
    for (size_t i = 0; i < wanted.size(); ++i) check_flow(inst.args[i], wanted[i], i);
  }

  void check_call(const Inst& inst, const Function& callee) {
    std::vector<Type> params;
    for (const Value param : callee.params()) params.push_back(callee.type(param));
    check_types(inst.args, params, "operand");
    check_types(inst.results, callee.result_types, "result");
  }

  void check_routine_call(const Inst& inst) {
    const auto is_word = [&](Value value) { return f_.type(value) == Type::I32 || f_.type(value) == Type::F32; };
    const auto arguments = inst.arguments();
    if (!expect(std::max<size_t>(arguments.size(), inst.results.size()) <= abi::kMaxRoutineValues,
                "a routine has at most {} arguments and as many results", abi::kMaxRoutineValues))
      return;
    for (size_t i = 0; i < arguments.size(); ++i)
      expect(is_word(arguments[i]) || (f_.type(arguments[i]) == Type::I64 && inst.as<RoutineCall>().is_uniform(i)),
             "argument {} of a routine cannot be {}", i + 1, name_of(f_.type(arguments[i])));
    for (const Value result : inst.results)
      expect(is_word(result), "a routine cannot give {}", name_of(f_.type(result)));
  }

  const Module& module_;
  const Function& f_;
  Table<Value, u8> is_visible_;
  Table<Value, u8> is_open_;  // constructs around the instruction at hand
  Value at_;
  std::vector<Remark> remarks_;
};

std::string spec_value_fault(const Module& module, SpecId id) {
  const SpecValue& value = module.spec_values[id];
  if (bit_width(value.type) == 0) return "its type is not a number or a boolean";
  if (value.op == Op::Const || value.op == Op::Spec) return {};
  if (!can_evaluate(value.op)) return "its op cannot be evaluated";
  size_t count = 0;
  for (; count < value.args.size() && value.args[count]; ++count)
    if (value.args[count] >= id) return "an operand is not an earlier spec value";
  return signature_fault(value.op, value.type, count, [&](size_t i) { return module.spec_values[value.args[i]].type; });
}

bool is_count(const Module& module, SpecId id) {
  return module.spec_values.contains(id) && is_int(module.spec_values[id].type);
}

std::string type_fault(const Module& module, DataTypeId id) {
  using Kind = DataType::Kind;
  const DataType& type = module.types[id];
  const bool has_length = type.kind >= Kind::Vector && type.kind <= Kind::Array;
  const bool has_element = has_length || type.kind == Kind::RuntimeArray || type.kind == Kind::SampledImage;
  if (type.kind == Kind::Scalar && bit_width(type.scalar) == 0) return "it is not a number or a boolean";
  if (type.kind == Kind::Address && !module.types.contains(type.element)) return "it points to no type";
  if (has_length && !is_count(module, type.length)) return "its length is not an integer";
  if (has_element && type.element >= id) return "its element is not an earlier type";
  for (const Member& member : type.members)
    if (member.type >= id) return "a member's type is not an earlier type";
  return {};
}

std::string variable_fault(const Module& module, VariableId id) {
  if (!module.types.contains(module.variables[id].type)) return "it has no type";
  for (const SpecId entry : module.variables[id].table)
    if (!module.spec_values.contains(entry)) return "its table has an entry with no value";
  return {};
}

std::string module_fault(const Module& module) {
  std::string fault;
  const auto any_in = [&](std::string_view what, auto ids, auto fault_of) {
    for (const auto id : ids) {
      const std::string own = fault_of(module, id);
      if (own.empty()) continue;
      fault = fmt::format("{} {}: {}", what, id.index, own);
      return true;
    }
    return false;
  };
  if (any_in("spec value", module.spec_values.ids(), spec_value_fault) ||
      any_in("type", module.types.ids(), type_fault) || any_in("variable", module.variables.ids(), variable_fault))
    return fault;
  for (const SpecId size : module.workgroup_size)
    if (size && !is_count(module, size)) return "the workgroup: its size is not an integer";
  return module.functions.contains(module.entry) ? "" : "there is no entry point";
}

}  // namespace

std::string find_faults(const Module& module) {
  if (std::string fault = module_fault(module); !fault.empty()) return fault;
  for (const FunctionId id : module.functions.ids()) {
    const std::vector<Remark> remarks = FunctionVerifier(module, module.functions[id]).run();
    if (!remarks.empty()) return remarks[0].text + "\n" + print(module, id, remarks);
  }
  return {};
}

void verify(const Module& module) {
  if (const std::string faults = find_faults(module); !faults.empty()) fail_internal("invalid IR: {}", faults);
}

}  // namespace weft::ir
