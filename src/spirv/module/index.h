// What one pass over a module finds: where each id is defined, its names and decorations, each function's
// blocks, and how each variable is used. Every instruction that it hands out lies within the module.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "spirv/binary.h"

namespace weft::spirv {

/// A decoration or a name, of an id or of one of its members.
struct Annotation {
  static constexpr u32 kName = kNone;

  u32 decoration = kName;
  u32 member = kNone;
  std::span<const u32> literals;
  u32 next = kNone;

  u32 literal() const {
    require(!literals.empty(), "a decoration lacks its operand");
    return literals[0];
  }
};

struct Definition {
  Instruction instruction;
  u32 id = 0;
  u32 type = 0;  ///< The id of its result type.
  u32 first_annotation = kNone;
  u32 entry = kNone;     ///< Its place in the table for its kind: blocks, functions, types or constants.
  u32 variable = kNone;  ///< The variable that it is, or that it points into.

  u32 opcode() const { return instruction.opcode(); }
};

struct BlockInfo {
  u32 id = 0;
  Instruction first, merge, terminator;
  bool has_phis = false;
};

struct FunctionInfo {
  Instruction header;
  u32 first_block = 0;
  u32 block_count = 0;
  u32 instruction_count = 0;
};

struct VariableUse {
  Instruction declaration;
  u32 constant = 0;  ///< A constant composite that it starts as, or that is stored to the whole of it.
  bool is_used = false;
  bool is_changed = false;     ///< Anything but `constant` may be written to it.
  bool needs_memory = false;   ///< It is indexed at run time, or a pointer into it is passed on.
  bool is_read_unset = false;  ///< A block uses it without storing `constant` first.
  u32 first_set = kNone;       ///< The first block to store `constant`, unless a use comes before that,
  u32 last_set = kNone;        ///< and the last so far.

  bool is_written() const { return constant != 0 || is_changed; }
};

class Index {
 public:
  explicit Index(std::span<const u32> words) : binary(words) {}
  /// Makes the pass.
  void build();

  const Binary binary;
  std::vector<Instruction> globals;  ///< All that stands outside functions, but for annotations.
  std::vector<FunctionInfo> functions;
  std::vector<BlockInfo> blocks;
  std::vector<VariableUse> variables;
  std::vector<u32> missing_capabilities;
  bool has_matrix_strides = false;
  bool writes_images = false;
  bool has_coherent_memory = false;
  bool has_invariant_outputs = false;
  Instruction current;  ///< What is being read, for messages.

  /// Refuses an id that nothing defines.
  Definition& operator[](u32 id) {
    Definition* const definition = find(id);
    if (definition == nullptr) fail_invalid("%{} is not defined", id);
    return *definition;
  }
  Definition* find(u32 id) {
    if (id >= slots_.size()) return nullptr;
    Definition& definition = definitions_[slots_[id]];
    return definition.instruction ? &definition : nullptr;
  }
  /// Null for an instruction that has none, or that is not known.
  Definition* result_of(Instruction instruction);
  void note_capability(u32 capability);

  /// Keeps the reason why a global could not be read, until something needs it.
  void postpone(const Definition& definition, std::string cause) { postponed_[definition.id] = std::move(cause); }
  bool is_postponed(u32 id) const { return postponed_.contains(id); }
  /// Refuses the use of an id that has not been read as `what`.
  [[noreturn]] void fail_unread(const Definition& definition, std::string_view what) const;

  /// Numbers the definitions densely, for side tables.
  u32 slot(const Definition& definition) const { return static_cast<u32>(&definition - definitions_.data()); }
  u32 slot_count() const { return static_cast<u32>(definitions_.size()); }

  template <class Visit>
  void for_each_annotation(const Definition& definition, Visit visit) const {
    for (u32 at = definition.first_annotation; at != kNone; at = annotations_[at].next) visit(annotations_[at]);
  }
  /// Of the id itself, not of a member.
  const Annotation* decoration(const Definition& definition, u32 number) const;
  std::string_view name(const Definition& definition) const;

  /// Counts work that may grow faster than the module does, and refuses the module past a limit.
  void spend(u64 work) {
    if ((work_ += work) > kMaxWork) fail_limit("the module expands past the limit of {} values", kMaxWork);
  }

 private:
  static constexpr u64 kMaxWork = 1 << 25;

  Definition& mention(u32 id);
  Definition* define(Instruction instruction);
  void annotate(u32 id, Annotation annotation);
  void apply_group(u32 group, u32 id, u32 member);
  bool add_annotation(Instruction instruction);
  void add_to_function(Instruction instruction, Definition* result);
  void add_variable(Instruction instruction, Definition& result);
  void note_pointer_uses(Instruction instruction, Definition* result);
  VariableUse* use(u32 pointer);
  void note_read(u32 pointer);
  void note_write(u32 pointer, u32 value);
  void note_escape(u32 pointer);

  std::vector<u32> slots_;               // by id; slot 0 is never defined
  std::vector<Definition> definitions_;  // never reallocated
  std::vector<Annotation> annotations_;
  std::vector<Instruction> pointer_phis_;
  std::unordered_map<u32, std::string> postponed_;
  bool has_variable_pointers_ = false;
  bool is_in_function_ = false;
  bool is_in_block_ = false;
  u64 work_ = 0;
};

constexpr bool is_access_chain(u32 opcode) {
  return opcode == spv::OpAccessChain || opcode == spv::OpInBoundsAccessChain || opcode == spv::OpPtrAccessChain ||
         opcode == spv::OpInBoundsPtrAccessChain;
}

/// Those that read and give a result: all but OpAtomicStore.
constexpr bool is_atomic_with_result(u32 opcode) {
  return (opcode >= spv::OpAtomicLoad && opcode <= spv::OpAtomicXor && opcode != spv::OpAtomicStore) ||
         opcode == spv::OpAtomicFAddEXT || opcode == spv::OpAtomicFMinEXT || opcode == spv::OpAtomicFMaxEXT;
}

}  // namespace weft::spirv
