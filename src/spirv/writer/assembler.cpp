#include "spirv/writer/assembler.h"

#include <algorithm>

#include "spirv/reader.h"

namespace weft::spirv {
namespace {

/// A number as a literal's words. One narrower than a word is extended as its sign says.
class NumberWords {
 public:
  NumberWords(ir::Type type, u64 bits, bool is_signed) : count_(ir::bit_width(type) == 64 ? 2 : 1) {
    if (is_signed && ir::is_int(type)) bits = ir::sign_extend(type, bits);
    both = {static_cast<u32>(bits), static_cast<u32>(bits >> 32)};
  }

  Words words() const { return {both.data(), count_}; }

  std::array<u32, 2> both;

 private:
  size_t count_;
};

bool has_string(Words decoration) {
  return decoration[0] == spv::DecorationUserSemantic || decoration[0] == spv::DecorationUserTypeGOOGLE;
}

}  // namespace

std::vector<u32> words_of(std::string_view text) {
  std::vector<u32> words(word_count(text));
  std::copy(text.begin(), text.end(), reinterpret_cast<char*>(words.data()));
  return words;
}

void Section::add(u32 opcode, Words operands, Words more) {
  const size_t size = 1 + operands.size() + more.size();
  if (size > spv::OpCodeMask) fail_limit("the output needs an instruction of {} words, which SPIR-V cannot hold", size);
  if (words.size() > kMaxWords) fail_limit("the output grows past the limit of {} words", kMaxWords);
  words.push_back(static_cast<u32>(size) << spv::WordCountShift | opcode);
  for (const u32 word : operands) words.push_back(word);
  for (const u32 word : more) words.push_back(word);
}

bool has_capability(const ir::Preamble& preamble, u32 capability) {
  return std::ranges::find(preamble.capabilities, capability) != preamble.capabilities.end();
}

bool has_arithmetic(const ir::Preamble& preamble, ir::Type type) {
  const auto has = [&](u32 capability) { return has_capability(preamble, capability); };
  switch (type) {
    case ir::Type::I8: return has(spv::CapabilityInt8) || has(spv::CapabilityDotProductInput4x8Bit);
    case ir::Type::I16: return has(spv::CapabilityInt16);
    case ir::Type::I64: return has(spv::CapabilityInt64) || has(spv::CapabilityInt64Atomics);
    case ir::Type::F16: return has(spv::CapabilityFloat16);
    case ir::Type::F64: return has(spv::CapabilityFloat64);
    default: return true;
  }
}

Assembler::Assembler(const ir::Preamble& source) : preamble(source) {
  for (u32 type = 0; type < ir::kTypeCount; ++type)
    is_native_[type] = has_arithmetic(preamble, static_cast<ir::Type>(type));
}

bool Assembler::has_extension(std::string_view name) const {
  return std::ranges::find(preamble.extensions, name) != preamble.extensions.end();
}

u32& Assembler::known(u32 opcode, u32 detail, Words operands) {
  key_.assign({opcode, detail});
  for (const u32 operand : operands) key_.push_back(static_cast<char32_t>(operand));
  return known_[key_];
}

u32 Assembler::type(u32 opcode, Words operands, u32 stride) {
  u32& id = known(opcode, stride, operands);
  if (id != 0) return id;
  globals.add(opcode, {id = new_id()}, operands);
  if (stride != 0) decorate(id, {spv::DecorationArrayStride, stride});
  return id;
}

u32 Assembler::constant(u32 opcode, u32 type, Words operands) {
  u32& id = known(opcode, type, operands);
  if (id == 0) globals.add(opcode, {type, id = new_id()}, operands);
  return id;
}

u32 Assembler::scalar_type(ir::Type scalar, bool is_signed) {
  u32& id = scalar_types_[static_cast<u32>(scalar)][is_signed];
  if (id != 0) return id;
  if (ir::bit_width(scalar) == 64 && !is_native(scalar))
    fail_unsupported("the output would need a capability for {}", ir::name_of(scalar));
  if (ir::is_int(scalar)) return id = type(spv::OpTypeInt, {ir::bit_width(scalar), is_signed});
  if (ir::is_float(scalar)) return id = type(spv::OpTypeFloat, {ir::bit_width(scalar)});
  return id = type(scalar == ir::Type::Bool ? spv::OpTypeBool : spv::OpTypeVoid);
}

u32 Assembler::literal(ir::Type type, u64 bits, bool is_signed) {
  if (type == ir::Type::Bool)
    return constant(bits != 0 ? spv::OpConstantTrue : spv::OpConstantFalse, scalar_type(type));
  return constant(spv::OpConstant, scalar_type(type, is_signed), NumberWords(type, bits, is_signed).words());
}

u32 Assembler::spec_constant(const ir::SpecValue& value) {
  const u32 type = scalar_type(value.type, value.is_signed);
  const NumberWords bits(value.type, value.bits, value.is_signed);
  u32& id = known(spv::OpSpecConstant, type, {value.constant_id, bits.both[0], bits.both[1]});
  if (id != 0) return id;
  id = new_id();
  if (value.type == ir::Type::Bool) {
    globals.add(value.bits != 0 ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse, {type, id});
  } else {
    globals.add(spv::OpSpecConstant, {type, id}, bits.words());
  }
  decorate(id, {spv::DecorationSpecId, value.constant_id});
  name(id, value.name);
  return id;
}

u32 Assembler::import(std::string_view name) {
  const std::vector<u32> text = words_of(name);
  u32& id = known(spv::OpExtInstImport, 0, text);
  if (id == 0) imports_.add(spv::OpExtInstImport, {id = new_id()}, text);
  return id;
}

void Assembler::set_pointer_stride(u32 pointer, u32 stride) {
  u32& given = known(spv::OpDecorate, pointer, {});
  if (given == 0) decorate(pointer, {spv::DecorationArrayStride, given = stride});
  if (given != stride) fail_unsupported("pointers to one type that move by two strides cannot be written");
}

void Assembler::decorate(u32 id, Words decoration) {
  const u32 opcode = decoration[0] == spv::DecorationCounterBuffer ? spv::OpDecorateId : spv::OpDecorate;
  annotations_.add(has_string(decoration) ? u32{spv::OpDecorateString} : opcode, {id}, decoration);
}

void Assembler::decorate_member(u32 id, u32 member, Words decoration) {
  annotations_.add(has_string(decoration) ? spv::OpMemberDecorateString : spv::OpMemberDecorate, {id, member},
                   decoration);
}

u32 Assembler::relax(u32 id) {
  if (relaxed_.insert(id).second) decorate(id, {spv::DecorationRelaxedPrecision});
  return id;
}

void Assembler::name(u32 id, std::string_view text) {
  if (!text.empty()) names_.add(spv::OpName, {id}, words_of(text));
}

void Assembler::name_member(u32 id, u32 member, std::string_view text) {
  if (!text.empty()) names_.add(spv::OpMemberName, {id, member}, words_of(text));
}

std::vector<u32> Assembler::finish() const {
  Section module{{spv::MagicNumber, preamble.version, 0, next_id_, 0}};
  if (preamble.capabilities.empty()) module.add(spv::OpCapability, {spv::CapabilityShader});
  for (const u32 capability : preamble.capabilities) module.add(spv::OpCapability, {capability});
  for (const std::string& extension : preamble.extensions) module.add(spv::OpExtension, words_of(extension));
  module.append(imports_);
  module.add(spv::OpMemoryModel, {preamble.addressing_model, preamble.memory_model});
  for (const Section* section :
       {&entry_points, &execution_modes, &strings, &names_, &annotations_, &globals, &functions})
    module.append(*section);
  return std::move(module.words);
}

}  // namespace weft::spirv
