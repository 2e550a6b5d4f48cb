// A function's frame, its calls, and the way to each family of ops.
#include <spirv/unified1/NonSemanticDebugPrintf.h>

#include <algorithm>

#include "spirv/writer/function_writer.h"

namespace weft::spirv {
namespace {

/// How many scalars each conversion of a format takes: `%v3f` takes three.
std::vector<u32> conversion_widths(std::string_view format) {
  std::vector<u32> widths;
  for (size_t at = format.find('%'); at < format.size(); at = format.find('%', at + 1)) {
    at = format.find_first_not_of("0123456789.+-# ", at + 1);
    if (at == std::string_view::npos) break;
    const char count = at + 1 < format.size() && format[at] == 'v' ? format[at + 1] : '1';
    if (format[at] != '%') widths.push_back(count >= '2' && count <= '4' ? count - '0' : 1);
  }
  return widths;
}

}  // namespace

FunctionWriter::FunctionWriter(Declarations& declarations, ir::FunctionId id)
    : declarations_(declarations),
      out_(declarations.out),
      module_(declarations.module),
      function_id_(id),
      f_(module_.functions[id]),
      ids_(f_.size()),
      components_(f_.size()),
      has_far_exit_(f_.size()) {
  for (const ir::Value value : f_.values()) {
    const ir::Inst& inst = f_[value];
    if (inst.op == ir::Op::Exit && f_[inst.region].owner != inst.target()) has_far_exit_[inst.target()] = 1;
  }
}

void FunctionWriter::run() {
  std::vector<u32> signature{return_type(f_)};
  for (const ir::Value param : f_.params()) signature.push_back(type_of(f_.type(param)));
  const u32 function = declarations_.function(function_id_);
  Section head;
  head.add(spv::OpFunction,
           {signature[0], function, spv::FunctionControlMaskNone, out_.type(spv::OpTypeFunction, signature)});
  out_.name(function, f_.name);
  for (const ir::Value param : f_.params())
    head.add(spv::OpFunctionParameter, {type_of(param), ids_[param] = out_.new_id()});
  head.add(spv::OpLabel, {block_ = out_.new_id()});
  describe_merged_refs();
  write_region(ir::Function::kBody);
  for (const Section* section : {&head, &variables_, &code_}) out_.functions.append(*section);
  out_.functions.add(spv::OpFunctionEnd);
}

void FunctionWriter::write(ir::Value value) {
  const ir::Inst& inst = f_[value];
  if (is_component(value)) return;
  if (ir::has(inst.op, ir::kAlu)) {
    if (!is_deferred(value) && !write_pack(value)) ids_[value] = write_alu(value);
    return;
  }
  if (inst.type == ir::Type::Ref) return describe_ref(value);
  if (ir::info(inst.op).imm == ir::Imm::Image) return write_image(value);
  switch (inst.op) {
    case ir::Op::Block: return write_block(value);
    case ir::Op::If: return write_if(value);
    case ir::Op::Loop: return write_loop(value);
    case ir::Op::Exit:
    case ir::Op::Repeat: return write_jump(inst);
    case ir::Op::Call: return write_call(inst);
    case ir::Op::Printf: return write_printf(inst);
    case ir::Op::Load: return write_load(value);
    case ir::Op::Store: return write_store(value);
    case ir::Op::Barrier:
    case ir::Op::Fence: return write_barrier(inst);
    case ir::Op::Spec: ids_[value] = declarations_.spec_value(ir::SpecId(inst.imm)); return;
    case ir::Op::Atomic: ids_[value] = write_atomic(inst); return;
    case ir::Op::ArrayLength: ids_[value] = write_array_length(inst); return;
    case ir::Op::SameRef:
    case ir::Op::Distance: ids_[value] = write_comparison(inst); return;
    case ir::Op::F2fRounded: return;  // each store makes its own
    case ir::Op::Address:
      if (pointees_[inst.ref()].storage != spv::StorageClassPhysicalStorageBuffer)
        fail_unsupported("the address of a logical pointer cannot be written");
      ids_[value] = write_address(pointer(inst.ref()));
      return;
    default: ids_[value] = write_invocation(inst);
  }
}

void FunctionWriter::refuse(const ir::Inst& inst) const {
  fail_unsupported("{} from {} to {} cannot be written with the capabilities that the module has", ir::name_of(inst.op),
                   ir::name_of(f_.source_type(inst.args)), ir::name_of(inst.type));
}

u32 FunctionWriter::emit(u32 opcode, u32 type, Words operands, Words more) {
  const u32 result = out_.new_id();
  const size_t first = code_.words.size();
  code_.add(opcode, {type, result}, operands);
  for (const u32 word : more) code_.words.push_back(word);
  code_.words[first] += static_cast<u32>(more.size()) << spv::WordCountShift;
  return result;
}

u32 FunctionWriter::glsl(u32 instruction, u32 type, Words operands) {
  return emit(spv::OpExtInst, type, {out_.import("GLSL.std.450"), instruction}, operands);
}

u32 FunctionWriter::vector_of(u32 scalar, Words parts) {
  if (parts.size() == 1) return parts[0];
  const u32 vector = emit(spv::OpCompositeConstruct, out_.vector_type(scalar, parts.size()), parts);
  return std::ranges::all_of(parts, [&](u32 part) { return out_.is_relaxed(part); }) ? out_.relax(vector) : vector;
}

u32 FunctionWriter::extract(u32 type, u32 composite, u32 at) {
  const u32 part = emit(spv::OpCompositeExtract, type, {composite, at});
  return out_.is_relaxed(composite) ? out_.relax(part) : part;
}

// Several results travel as a struct.
u32 FunctionWriter::return_type(const ir::Function& function) {
  if (function.result_types.empty()) return out_.scalar_type(ir::Type::Void);
  std::vector<u32> types;
  types.reserve(function.result_types.size());
  for (const ir::Type type : function.result_types) types.push_back(type_of(type));
  return types.size() == 1 ? types[0] : out_.type(spv::OpTypeStruct, types);
}

void FunctionWriter::write_call(const ir::Inst& inst) {
  const ir::FunctionId callee(inst.imm);
  std::vector<u32> operands{declarations_.function(callee)};
  for (const ir::Value arg : inst.args) operands.push_back(id(arg));
  const u32 result = emit(spv::OpFunctionCall, return_type(module_.functions[callee]), operands);
  if (inst.results.size() != 1) return define_components(result, inst.results.to_vector(), 0);
  ids_[inst.results[0]] = result;
}

void FunctionWriter::write_return(Words values) {
  if (values.empty()) {
    code_.add(spv::OpReturn);
  } else {
    const u32 result = values.size() == 1 ? values[0] : emit(spv::OpCompositeConstruct, return_type(f_), values);
    code_.add(spv::OpReturnValue, {result});
  }
  block_ = 0;
}

void FunctionWriter::write_printf(const ir::Inst& inst) {
  const std::string& format = module_.strings[ir::StringId(inst.imm)];
  std::vector<u32> operands{out_.import("NonSemantic.DebugPrintf"), NonSemanticDebugPrintfDebugPrintf, out_.new_id()};
  out_.strings.add(spv::OpString, {operands.back()}, words_of(format));
  const std::vector<u32> widths = conversion_widths(format);
  for (size_t next = 0, conversion = 0; next < inst.args.size(); ++conversion) {
    const ir::Value first = inst.args[next];
    const size_t end = std::min(next + (conversion < widths.size() ? widths[conversion] : 1), inst.args.size());
    std::vector<u32> parts;
    while (next < end && f_.type(inst.args[next]) == f_.type(first)) parts.push_back(id(inst.args[next++]));
    operands.push_back(vector_of(type_of(first), parts));
  }
  emit(spv::OpExtInst, out_.scalar_type(ir::Type::Void), operands);
}

}  // namespace weft::spirv
