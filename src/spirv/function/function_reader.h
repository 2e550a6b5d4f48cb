// Builds one function's IR from its plan. The read_*.cpp files each take one family of instructions.
//
// A SPIR-V value is a run of IR scalars. One that is used outside the region that defines it goes through
// locals, except that a path to memory is made again where it is needed, so that refs stay traceable.
#pragma once

#include <functional>
#include <memory_resource>

#include "builtins/library.h"
#include "ir/builder.h"
#include "spirv/function/structure.h"
#include "spirv/module/globals.h"
#include "spirv/opcodes.h"

namespace weft::spirv {

using Values = std::span<const ir::Value>;

struct Operand {
  const TypeInfo& type;
  Values values;

  ir::Value operator[](size_t at) const { return values[at]; }
  size_t size() const { return values.size(); }
};

/// What a pointer points to.
struct Lvalue {
  enum class Kind : u8 { Memory, Table, Locals, BuiltIn, Texel, Choice };

  Kind kind = Kind::Memory;
  MemoryTraits traits;
  bool is_descriptor_array = false;
  u32 storage = spv::StorageClassFunction;
  u32 stride = 0;  ///< The ArrayStride of the array that it is known to be an element of.
  const TypeInfo* type = nullptr;
  ir::Value ref;                      ///< Or the number of a choice's option, or of a built-in vector's component.
  ir::DataTypeId data;                ///< Of memory or a table.
  const ir::Value* locals = nullptr;  ///< Null for a place that reads as zeros: a null, or one past an end.
  u32 built_in = 0;
  const Lvalue* options = nullptr;  ///< Of a choice: the elements of an array of locals, or the layouts of a matrix.
  u32 option_count = 0;

  bool is_choice_of_locals() const { return kind == Kind::Choice && storage == spv::StorageClassFunction; }
};

/// What one id stands for in the function that is being read.
struct Binding {
  const FunctionInfo* function = nullptr;
  const ir::Value* values = nullptr;
  const ir::Value* locals = nullptr;  ///< Hold the values, where they are used outside their region.
  const Lvalue* place = nullptr;      ///< In place of values, for a view, or a pointer whose path is known.
  u32 scope = kNone;                  ///< Where the values or the place are visible.
  u32 reach = kNone;                  ///< The scope that holds the definition and every use.
  u32 next_declaration = kNone;
  u32 use_count = 0;
  u32 viewed = 0;  ///< Of a view, the pointer that it was loaded through.
  bool escapes = false;
};

class FunctionReader {
 public:
  /// `bindings` has a place for each of the index's slots, and may hold what earlier functions left.
  FunctionReader(Globals& globals, const FunctionInfo& function, std::span<Binding> bindings);
  ir::Function run() &&;

 private:
  // read_function.cpp: the plan's steps.
  bool is_entry() const { return &function_ == globals_.functions[0]; }
  void initialise_globals();
  void take(const Plan::Step& step, u32 number);
  ir::Value case_test(const Plan::Step& step);
  void read_block(const BlockInfo& block);
  void gather_phis(const BlockInfo& block, u32 predecessor);
  bool read_other(Instruction in);
  void read(Instruction in);

  // read_calls.cpp
  ir::Builder make_builder() const;
  void bind_params();
  void leave(Instruction terminator);
  void read_call(Instruction in);

  // read_values.cpp: what ids stand for.
  void find_escapes();
  void note_block(const BlockInfo& block, u32 scope);
  void note_use(u32 id, u32 scope, u32 depth = 0);
  bool is_path(const Definition& definition) const;
  void declare(u32 scope);
  Binding& binding(const Definition& definition) { return bindings_[index_.slot(definition)]; }
  Binding& visible_binding(const Definition& definition);
  void restore(const Definition& definition, Binding& bound);
  void bind_constant(const Definition& constant, Binding& bound);
  Operand operand(u32 id);
  ir::Value scalar(u32 id, char letter);
  /// An integer as an i32.
  ir::Value word(ir::Value value, bool is_signed = false);
  ir::Value word_operand(u32 id) { return word(scalar(id, 'i')); }
  std::span<ir::Value> allocate(size_t count);
  std::span<ir::Value> zeros(const TypeInfo& type);
  /// `values` must last as long as the reader.
  void define(Instruction in, Values values);
  /// Checks the result type against `values`, and copies them.
  void define_checked(Instruction in, ir::Args values);
  void define(u32 id, const Lvalue& place);
  const TypeInfo& result_type(Instruction in) const { return types_[in[1]]; }

  // read_arithmetic.cpp
  bool read_arithmetic(Instruction in);
  ir::Flags precision_of(Instruction in);
  void set_float_flags(Instruction in, ir::Type type);
  void read_alu(Instruction in, const OpcodeRow& row, u32 first_operand);
  ir::Value alu(ir::Op op, ir::Type type, std::span<ir::Value> args);
  u32 fusable_operand(Instruction sum);
  ir::Value fused(ir::Op op, ir::Type type, std::array<ir::Value, 2> terms, u32 product);
  ir::Value rounded(ir::Op op, ir::Type type, ir::Value value, u32 mode);
  void read_scaling(Instruction in);
  void read_wide(Instruction in, ir::Op low, ir::Op high);
  void read_any_or_all(Instruction in);
  void read_bitcast(Instruction in);

  // read_composite.cpp
  bool read_composite(Instruction in);
  void read_construct(Instruction in);
  void read_extract(Instruction in);
  void read_insert(Instruction in);
  void read_shuffle(Instruction in);
  void read_select(Instruction in);
  void read_copy(Instruction in);
  ir::Value select(ir::Value condition, ir::Value yes, ir::Value no);
  ir::Value choose(Values options, ir::Value at);

  // read_library.cpp
  bool read_library(Instruction in);
  void read_extended(Instruction in);
  void read_float_clamp(Instruction in);
  void read_glsl(Instruction in);
  void read_split(Instruction in);
  void read_product(Instruction in);
  void read_integer_dot(Instruction in, builtins::Builtin builtin, u32 operand_count);
  void read_shaped(Instruction in, builtins::Builtin builtin, std::string_view shapes, u32 first_operand);
  builtins::Scalars call(Instruction in, builtins::Builtin builtin, std::span<const u32> operands, u32 columns = 0);

  // read_variables.cpp
  Lvalue variable_place(const Definition& declaration);
  Lvalue table_place(const Definition& constant, std::string_view name = {});
  /// Replaces each of `values` by a local that starts with it.
  Lvalue new_locals(const TypeInfo& type, std::span<ir::Value> values);
  void declare_variable(const Definition& declaration);
  Lvalue box_place(const TypeInfo& type, ir::Value ref);
  Lvalue box_of(Instruction in) { return box_place(result_type(in), binding(index_[in[2]]).values[0]); }
  ir::Value new_box(const TypeInfo& type);

  // read_pointers.cpp
  Lvalue place(u32 pointer);
  Values pointer_values(const Lvalue& place, const TypeInfo& pointer);
  Lvalue choice(size_t count, ir::Value number, const std::function<Lvalue(u32)>& option);
  Values choose_among(const Lvalue& choice, const std::function<Values(const Lvalue&)>& values_of);
  Lvalue step(Lvalue place, ir::Value at);
  Lvalue step(const Lvalue& place, std::span<const u32> literals);
  /// As ir::Step has it.
  u32 stride_of(const TypeInfo& pointer, const Lvalue& place) const;
  Lvalue neighbour(Lvalue place, ir::Value count, u32 stride);
  void read_access_chain(Instruction in);
  void read_pointer_comparison(Instruction in);

  // read_copies.cpp
  void note_large_value(const Definition& value, const BlockInfo& block);
  void find_views();
  bool may_write(Instruction in, const Definition& pointer);
  bool is_view(u32 id);
  void define_from(Instruction in, Lvalue place);
  void store_id(const Lvalue& place, u32 id);
  bool is_copied_by_loop(const TypeInfo& type) const;
  void copy(const Lvalue& to, const Lvalue& from);

  // read_memory.cpp
  bool read_memory(Instruction in);
  Lvalue accessed(u32 pointer, u32 memory_operands);
  Values load(const Lvalue& place);
  ir::Value* load_into(const Lvalue& place, ir::Value* values);
  void store(const Lvalue& place, Operand value);
  const ir::Value* store_from(const Lvalue& place, const ir::Value* values);
  /// The address, or the number of the layout, of a pointer that carries one. None where memory has no room for it.
  ir::Value pointer_field(const Lvalue& place, u32 field);
  void read_copy_memory(Instruction in);
  void read_array_length(Instruction in);
  void read_atomic(Instruction in, const AtomicRow& row);
  ir::Scope scope_operand(u32 id);

  // read_invocation.cpp
  bool read_invocation(Instruction in);
  bool is_computed_built_in(u32 built_in) const;
  Values load_built_in(const Lvalue& place);
  ir::Value subgroup_mask(u32 built_in, u32 word);
  ir::Value lanes_below(ir::Value count, u32 word);
  void read_subgroup(Instruction in, ir::Op op, u32 first_operand);
  void read_reduction(Instruction in, ir::Op op);
  void read_quad_vote(Instruction in);
  void read_ballot_query(Instruction in);
  void read_fragment_op(Instruction in);
  void read_interpolation(Instruction in, ir::Op op);
  void read_geometry_op(Instruction in);
  u8 cluster_operand(u32 id);

  // read_image.cpp
  struct ImageAccess;
  bool read_image(Instruction in);
  ImageAccess begin_access(ir::Op op, u32 image);
  void add_components(ImageAccess& access, u32 id, u32 count, bool is_float);
  void add_image_operands(ImageAccess& access, Instruction in, u32 at);
  void finish_access(Instruction in, const ImageAccess& access, ir::Type type, u32 count);
  void read_sample(Instruction in);
  void read_texel_access(Instruction in);
  void read_image_query(Instruction in);
  void read_texel_pointer(Instruction in);

  Globals& globals_;
  Index& index_;
  Types& types_;
  const FunctionInfo& function_;
  const TypeInfo& return_type_;
  std::span<Binding> bindings_;
  const Plan plan_;
  ir::Builder b_;
  std::pmr::monotonic_buffer_resource arena_;
  u32 scope_ = 0;
  u32 scopes_begun_ = 0;
  u32 restore_depth_ = 0;
  std::vector<u32> declared_;           // the ids that need locals or memory
  std::vector<u32> first_declaration_;  // by scope: a list of those that it declares
  std::vector<ir::Value> constructs_;   // by the step that began each
  std::vector<ir::Value> incoming_;     // the values of the phis of the block that is about to be entered
  std::vector<ir::Type> scratch_types_;
  std::array<builtins::Scalars, 3> library_args_;
  std::vector<u32> carried_;  // the variables whose values the function returns to its caller
  std::vector<std::pair<const Definition*, const BlockInfo*>> large_values_;
};

/// A path is made again by recursion, so its length is limited.
inline constexpr u32 kMaxPathDepth = 256;

/// Calls `visit` with each phi that starts `block`.
template <class Visit>
void for_each_phi(const BlockInfo& block, Visit visit) {
  for (Instruction in = block.first; block.has_phis && in != block.terminator; in = in.next()) {
    const u32 opcode = in.opcode();
    if (opcode == spv::OpPhi) {
      visit(in);
    } else if (opcode != spv::OpLine && opcode != spv::OpNoLine && opcode != spv::OpExtInst &&
               opcode != kOpExtInstWithForwardRefsKHR) {
      return;
    }
  }
}

/// The id that `phi` takes on the edge from the block labelled `predecessor`.
u32 phi_operand(Index& index, Instruction phi, u32 predecessor);

}  // namespace weft::spirv
