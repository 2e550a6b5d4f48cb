// Writes one function. The write_*.cpp files each take one family of ops.
//
// An integer value is unsigned, and is cast at memory that is signed. Where the module may store a type but not
// compute with it, a value is held wider: a small integer in a word with zeros above it, and a half in a float.
// Without 64-bit integers, an address is two words.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "spirv/opcodes.h"
#include "spirv/writer/declarations.h"

namespace weft::spirv {

class FunctionWriter {
 public:
  FunctionWriter(Declarations& declarations, ir::FunctionId id);
  void run();

 private:
  /// Where an exit or a repeat leads.
  struct Way {
    ir::Value target;
    bool repeats = false;

    u32 number() const { return 2 * target.index + repeats; }
    auto operator<=>(const Way&) const = default;
  };

  /// A type, and how many values of that type come before. An invocation goes one way, so all ways share the slots.
  using Slot = std::pair<u32, u32>;

  /// A branch from the end of one block, by invocations that may be going several ways.
  struct Jump {
    std::set<Way> ways;
    u32 way_taken = 0;           ///< The id of its number, where there are several.
    std::map<Slot, u32> values;  ///< An undefined one is left out.
    u32 from = 0;
  };

  /// An open SPIR-V construct.
  struct Frame {
    ir::Value construct;
    u32 merge = 0;
    u32 continue_target = 0;    ///< Of a loop.
    bool is_breakable = false;  ///< A loop, or a switch with no cases.
    std::vector<Jump> arrivals, repeats;
  };

  /// What a ref points to.
  struct Pointee {
    u32 storage = kNone;
    ir::DataTypeId data;  ///< None for a texel.
    u32 type = 0;
    bool is_signed = false;
    bool is_non_uniform = false;
    bool is_declared_coherent = false;
    u32 block = 0;  ///< Where its access chain was last written.
  };

  /// Where a value is part of a vector.
  struct Component {
    u32 vector = 0;
    u32 index = 0;
    u32 count = 0;  ///< Of the vector's components, or 0 where it is the struct of a call's results.
    u32 block = 0;  ///< Where it was last extracted.
  };

  // write_function.cpp
  void write(ir::Value value);
  u32 return_type(const ir::Function& function);
  void write_call(const ir::Inst& inst);
  void write_return(Words values);
  void write_printf(const ir::Inst& inst);
  u32 emit(u32 opcode, u32 type, Words operands, Words more = {});
  u32 glsl(u32 instruction, u32 type, Words operands);
  u32 extract(u32 type, u32 composite, u32 at);
  u32 with_precision(u32 result, const ir::Inst& inst) {
    return (inst.flags & ir::kRelaxed) != 0 ? out_.relax(result) : result;
  }
  /// A scalar where there is one part.
  u32 vector_of(u32 scalar, Words parts);
  [[noreturn]] void refuse(const ir::Inst& inst) const;

  // write_control.cpp
  void begin_block(u32 label);
  void branch(u32 label);
  void write_region(ir::Region region);
  void write_block(ir::Value construct);
  void write_if(ir::Value construct);
  void write_loop(ir::Value loop);
  void write_jump(const ir::Inst& inst);
  void begin_switch(ir::Value construct);
  std::vector<Slot> slots_of(Way way);
  Frame& first_stop(Way way);
  void jump(Jump going);
  Jump join(std::span<const Jump> arrivals);
  u32 phi(u32 type, std::span<const Jump> arrivals, const std::function<u32(const Jump&)>& value_of);
  Jump part_of(const Jump& joined, std::set<Way> ways);
  std::vector<u32> values_for(Way way, const Jump& joined);
  void jump_if(u32 comparison, const Jump& joined, Way way, std::set<Way> going);
  void close_frame();

  // write_values.cpp
  u32 type_of(ir::Type type);
  u32 type_of(ir::Value value);
  u32 word_type() { return out_.scalar_type(ir::Type::I32); }
  u32 id(ir::Value value);
  /// Gives a null or an undefined ref the type of `like`.
  u32 id_as(ir::Value value, ir::Value like);
  u32 constant(ir::Type type, u64 bits);
  bool is_held_wider(ir::Type type) const { return !out_.is_native(type) && ir::bit_width(type) < 32; }
  /// Whether `value` is held wider, and written only where it is used, in the form that its user wants.
  bool is_deferred(ir::Value value) const;
  u32 resized(ir::Value value, ir::Type type, bool extends_sign, bool is_signed = false);
  u32 stored_form(ir::Value value, bool is_signed);
  u32 from_stored_form(u32 loaded, ir::Type type, bool is_signed);
  u32 write_rounded(const ir::Inst& inst);
  u32 write_conversion(const ir::Inst& inst);
  u32 write_bitcast(const ir::Inst& inst);

  // write_arithmetic.cpp
  u32 write_alu(ir::Value value);
  u32 write_plain_alu(const ir::Inst& inst);
  u32 with_float_flags(u32 result, const ir::Inst& inst);
  u32 write_compound(ir::Value value);
  u32 write_select(ir::Value value);
  u32 write_second_half(u32 opcode, const ir::Inst& inst);
  u32 write_dot_of_bytes(u32 opcode, const ir::Inst& inst);

  // write_vectors.cpp
  bool is_component(ir::Value value) const { return components_[value].vector != 0; }
  void define_components(u32 vector, std::span<const ir::Value> values, u32 count);
  u32 component_id(ir::Value value);
  /// A vector of values that are held as they are stored, or the one value.
  u32 gather(std::span<const ir::Value> values);
  std::vector<ir::Value> pack_from(ir::Value first) const;
  /// Writes `first` and its next neighbours as one instruction, if it can.
  bool write_pack(ir::Value first);

  // write_memory.cpp
  void describe_merged_refs();
  void describe_ref(ir::Value ref);
  bool is_described(ir::Value ref) { return pointees_.grow_to(ref).storage != kNone; }
  bool is_null(ir::Value ref) const { return f_[ref].op == ir::Op::Deref && f_.is_constant(f_[ref].operand(), 0); }
  bool adopt_pointee(ir::Value receiver, ir::Value given);
  u32 pointer(ir::Value ref);
  u32 root_pointer(ir::Value ref);
  u32 write_neighbour(ir::Value ref);
  std::vector<u32> memory_operands(const ir::Inst& access, ir::Type scalar);
  u32 visibility_scope();
  std::vector<ir::Value> whole_vector(ir::Value first) const;
  void write_load(ir::Value value);
  void write_store(ir::Value value);
  u32 write_atomic(const ir::Inst& inst);
  u32 write_comparison(const ir::Inst& inst);
  u32 write_array_length(const ir::Inst& inst);
  u32 write_address(u32 pointer);
  u32 write_deref(ir::Value address, u32 pointer_type);
  void write_barrier(const ir::Inst& inst);
  u32 scope(ir::Scope given) { return out_.word(kScopeNumbers[static_cast<u32>(given)]); }

  // write_invocation.cpp
  u32 write_invocation(const ir::Inst& inst);
  u32 write_built_in(const ir::Inst& inst, u32 number);
  u32 write_subgroup(const ir::Inst& inst);
  u32 write_reduction(const ir::Inst& inst);
  u32 write_interpolation(const ir::Inst& inst, u32 instruction);
  void write_geometry_op(const ir::Inst& inst);

  // write_image.cpp
  class ImageWriter;
  void write_image(ir::Value value);
  u32 write_texel_pointer(ir::Value ref);

  Declarations& declarations_;
  Assembler& out_;
  const ir::Module& module_;
  const ir::FunctionId function_id_;
  const ir::Function& f_;
  Section variables_, code_;
  Table<ir::Value, u32> ids_;
  Table<ir::Value, Component> components_;
  Table<ir::Value, Pointee> pointees_;  // grows to the refs
  Table<ir::Value, u8> has_far_exit_;   // of an `if` that is exited from a construct within it
  std::vector<Frame> frames_;
  u32 block_ = 0;  // the label of the open block, or 0 after a terminator
  std::vector<ir::Value> vector_stores_;
  struct {
    ir::Value vote;
    u32 block = 0, id = 0;
  } last_ballot_;
};

}  // namespace weft::spirv
