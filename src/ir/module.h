// A module: one entry point, the functions that it calls, and its interface.
#pragma once

#include <array>
#include <string>

#include "ir/function.h"

namespace weft::ir {

enum class Stage : u8 { Compute, Vertex, TessControl, TessEvaluation, Geometry, Fragment };
inline constexpr u32 kStageCount = 6;

/// A value that is known once the shader is specialised: a literal (Op::Const), a constant that the
/// host may set (Op::Spec), or an ALU op on earlier entries.
struct SpecValue {
  Op op = Op::Const;
  Type type = Type::I32;
  u64 bits = 0;  ///< The literal, or the default.
  u32 constant_id = 0;
  bool is_signed = false;
  std::array<SpecId, 3> args;
  std::string name;
};

/// A SPIR-V decoration that the compiler does not read, kept for the writer: its number, then its literals.
using Decoration = std::vector<u32>;

/// The first literal of decoration `number`, or 0 where it has none.
std::optional<u32> find_decoration(std::span<const Decoration> decorations, u32 number);

struct Member {
  std::string name;
  DataTypeId type;
  u32 offset = 0;
  std::vector<Decoration> decorations;
};

/// The type of something in memory. Layout is part of it: a row-major matrix is a Matrix with a stride of one
/// scalar, whose Vector has the matrix stride. A type refers only to earlier types, except through an Address.
struct DataType {
  enum class Kind : u8 { Scalar, Vector, Matrix, Array, RuntimeArray, Struct, Address, Image, Sampler, SampledImage };

  Kind kind = Kind::Scalar;
  Type scalar = Type::Void;  ///< Of a Scalar; I64 for an Address.
  bool is_signed = false;
  bool has_layout = false;  ///< Whether the source gave strides and offsets. Module::layouts() has them either way.
  bool is_block = false;    ///< A Struct that is a buffer's whole contents.
  DataTypeId element;       ///< Also what an Address points to, and a SampledImage's Image.
  SpecId length;            ///< Of a Vector, Matrix or Array.
  u32 stride = 0;
  std::string name;
  std::vector<Member> members;

  ImageOp image;  ///< An Image's dim, is_arrayed, texel, is_signed and format.
  bool is_storage = false;
  bool is_depth = false;
  bool is_multisampled = false;
};

enum class Storage : u8 {
  Buffer,    ///< A storage buffer, or an array of them.
  Uniform,   ///< A uniform buffer, or an array of them.
  Resource,  ///< An image, texel buffer or sampler, or an array of them.
  Push,
  Shared,
  Private,
  Temporary,  ///< Describes `temporary` instructions.
  Input,
  Output,
};

constexpr bool has_descriptor(Storage storage) { return storage <= Storage::Resource; }

struct Variable {
  std::string name;
  Storage storage = Storage::Private;
  DataTypeId type;
  u32 set = 0;
  u32 binding = 0;
  bool is_readonly = false;
  bool is_writeonly = false;
  bool is_coherent = false;
  bool is_aliased = false;  ///< A shared block that overlays all others like it.
  bool is_zeroed = false;   ///< Starts as zeros.
  bool is_pinned = false;   ///< A temporary that is cheaper in memory than as values, and so is never split.
  /// First value of each scalar in turn, for a Private variable that nothing writes.
  std::vector<SpecId> table;
  std::vector<Decoration> decorations;
};

struct SourceLine {
  StringId file;
  u32 line = 0;
  StringId text;  ///< The whole file, where the module has it.
};

struct Layout {
  u64 size = 0;  ///< With a runtime array taken as empty.
  u32 alignment = 1;
  u64 stride = 0;
  std::vector<u64> offsets;
};

/// What the source module declared and the compiler does not read, kept for the SPIR-V writer.
struct Preamble {
  u32 version = 0x10300;
  u32 addressing_model = 0;
  u32 memory_model = 1;
  std::vector<u32> capabilities;
  std::vector<std::string> extensions;
  std::vector<Decoration> execution_modes;  ///< Each mode and its literals, but for the workgroup size.
};

struct Module {
  Stage stage = Stage::Compute;
  FunctionId entry;  ///< Has the entry point's name.
  std::array<SpecId, 3> workgroup_size;
  Preamble preamble;

  Table<FunctionId, Function> functions;
  Table<VariableId, Variable> variables;
  Table<DataTypeId, DataType> types;
  Table<SpecId, SpecValue> spec_values;
  Table<StringId, std::string> strings;
  Table<Location, SourceLine> locations;

  // Set by lowering for the CPU.
  u32 subgroup_size = 0;
  u32 scratch_bytes = 0;
  std::vector<u8> constant_data;

  Function& main() { return functions[entry]; }
  const Function& main() const { return functions[entry]; }

  SpecId literal(u64 bits, Type type = Type::I32) { return spec_values.add({.type = type, .bits = bits}); }
  /// Its value with the defaults as they stand.
  u64 value_of(SpecId id) const;
  std::array<u32, 3> local_size() const;
  u32 invocation_count() const;

  /// Each type's given layout, or else C's: every scalar at a multiple of its size, and a size that is the stride.
  Table<DataTypeId, Layout> layouts() const;
};

}  // namespace weft::ir
