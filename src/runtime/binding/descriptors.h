// The descriptors of one run, and the names by which users choose them.
#pragma once

#include <map>
#include <tuple>

#include "binding/data_types.h"
#include "ir/abi.h"

namespace weft::binding {

class Descriptors {
 public:
  /// One descriptor. Variables of one class that share a set and a binding share their slots.
  struct Slot {
    ir::VariableId variable;
    u32 index = 0;
  };
  /// HLSL and OpenGL number each of these from zero, and no descriptor is of two.
  enum class Class : u8 { StorageBuffer, UniformBuffer, StorageImage, Sampled };
  using Key = std::tuple<u32, u32, Class, u32>;

  /// `interface` is the kernel's, and outlives this. `is_used` is from used_variables().
  Descriptors(const ir::Module& interface, Table<ir::VariableId, u8> is_used);

  const ir::Module& module;
  const DataTypes types;

  bool is_used(ir::VariableId id) const { return is_used_.contains(id) && is_used_[id] != 0; }
  bool is_array(ir::VariableId id) const { return types.has_elements(module.variables[id].type); }
  /// The type of one of its descriptors.
  ir::DataTypeId type_of(ir::VariableId id) const;
  Key key_of(Slot slot) const;
  /// What a user could call it. A block with no instance name goes by its type's name.
  std::string name_of(Slot slot) const;
  /// Its name, its place and its type.
  std::string describe(Slot slot) const;

  /// Takes "NAME", "BINDING" or "SET:BINDING", and then "[INDEX]" for an array, from the front of `path`.
  /// Looks at buffers or else at resources. A block is also found by a member's name, which stays in `path`.
  Slot find(std::string_view& path, bool wants_buffer) const;
  /// The slots that the shader needs, given those that have been set.
  std::vector<Slot> needed_slots(ir::VariableId id) const;

  /// Call it before the slot's contents are replaced. Refuses if they were given for another variable.
  void claim(Slot slot);
  void forget_claims() { claims_.clear(); }
  /// Marks the slot as set.
  abi::Descriptor& operator[](Slot slot) { return descriptors_[key_of(slot)]; }
  /// Adds a line to the error that bindings() throws.
  void note_missing(const std::string& what);
  /// For abi::Launch, until the next call. Throws if anything that the shader uses has not been set.
  const abi::Binding* bindings();

 private:
  std::vector<ir::VariableId> candidates(std::string_view name, bool wants_buffer, bool& is_member) const;
  [[noreturn]] void fail_unknown(std::string_view name, bool wants_buffer) const;

  Table<ir::VariableId, u8> is_used_;
  std::map<Key, abi::Descriptor> descriptors_;
  std::map<Key, ir::VariableId> claims_;
  std::vector<std::string> missing_;
  bool is_more_missing_ = false;
  Table<ir::VariableId, std::vector<abi::Descriptor>> arrays_;
  std::vector<abi::Binding> bindings_;
};

/// Which variables the module's functions name.
Table<ir::VariableId, u8> used_variables(const ir::Module& module);

/// Takes what comes before the first `.` or `[` from the front of `path`.
std::string_view take_word(std::string_view& path);
/// Takes "[N]" from the front of `path`, if it is there.
std::optional<u32> take_index(std::string_view& path);

}  // namespace weft::binding
