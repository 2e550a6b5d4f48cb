// A SPIR-V module in the making: its sections, its ids, and one copy of each type and constant.
#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>

#include "ir/module.h"
#include "spirv/instruction.h"

namespace weft::spirv {

/// Operands, written as a braced list or taken from any contiguous container.
struct Words : std::span<const u32> {
  using std::span<const u32>::span;
  Words(std::span<const u32> words) : span(words) {}
  Words(std::initializer_list<u32> words) : span(words.begin(), words.size()) {}
};

std::vector<u32> words_of(std::string_view text);

struct Section {
  std::vector<u32> words;

  void add(u32 opcode, Words operands = {}, Words more = {});
  void append(const Section& other) { words.insert(words.end(), other.words.begin(), other.words.end()); }
};

bool has_capability(const ir::Preamble& preamble, u32 capability);
/// Whether the module may compute with `type`, and not only keep it in memory.
bool has_arithmetic(const ir::Preamble& preamble, ir::Type type);

class Assembler {
 public:
  explicit Assembler(const ir::Preamble& source);

  const ir::Preamble& preamble;
  Section entry_points, execution_modes, strings, globals, functions;

  u32 new_id() { return next_id_++; }
  bool has(u32 capability) const { return has_capability(preamble, capability); }
  bool has_extension(std::string_view name) const;
  bool is_native(ir::Type type) const { return is_native_[static_cast<u32>(type)]; }

  /// A type or a constant that its words identify. `stride` tells arrays apart, and decorates them.
  u32 type(u32 opcode, Words operands = {}, u32 stride = 0);
  u32 constant(u32 opcode, u32 type, Words operands = {});
  u32 scalar_type(ir::Type scalar, bool is_signed = false);
  /// A scalar where `count` is one.
  u32 vector_type(u32 scalar, u32 count) { return count == 1 ? scalar : type(spv::OpTypeVector, {scalar, count}); }
  u32 pointer_type(u32 storage, u32 pointee) { return type(spv::OpTypePointer, {storage, pointee}); }
  u32 literal(ir::Type type, u64 bits, bool is_signed = false);
  u32 word(u32 bits) { return literal(ir::Type::I32, bits); }
  /// One constant serves every entry point that has its id.
  u32 spec_constant(const ir::SpecValue& value);
  u32 import(std::string_view name);
  /// Gives a pointer type the stride by which OpPtrAccessChain moves it.
  void set_pointer_stride(u32 pointer, u32 stride);

  void name(u32 id, std::string_view text);
  void name_member(u32 id, u32 member, std::string_view text);
  void decorate(u32 id, Words decoration);
  void decorate_member(u32 id, u32 member, Words decoration);
  /// Gives a result RelaxedPrecision.
  u32 relax(u32 id);
  bool is_relaxed(u32 id) const { return !relaxed_.empty() && relaxed_.contains(id); }

  std::vector<u32> finish() const;

 private:
  /// The id that is known by these words, which is 0 until the caller sets it.
  u32& known(u32 opcode, u32 detail, Words operands);

  Section imports_, names_, annotations_;
  std::unordered_map<std::u32string, u32> known_;
  std::unordered_set<u32> relaxed_;
  std::u32string key_;
  std::array<std::array<u32, 2>, ir::kTypeCount> scalar_types_{};
  std::array<bool, ir::kTypeCount> is_native_{};
  u32 next_id_ = 1;
};

}  // namespace weft::spirv
