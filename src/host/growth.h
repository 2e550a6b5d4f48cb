// How each number in a compute shader grows from one workgroup to the next, for given buffers and push constants.
#pragma once

#include <optional>
#include <span>

#include "binding/data_types.h"
#include "ir/abi.h"

namespace weft::host {

/// A number as `start + per_group * id`, where `id` is the workgroup's along one axis.
struct Growth {
  u32 axes = 0;  ///< A bit for each axis that it depends on.
  bool is_linear = true;
  double per_group = 0;
  double start = 0;          ///< In the first invocation, but for any unknown part.
  bool is_known = false;     ///< It is `start` in every invocation.
  bool is_loaded = false;    ///< It comes from the user's data.
  bool has_unknown = false;  ///< A term is left out, such as a loop's counter.
  bool uses_group_count = false;
  bool strides_over_all = false;  ///< A loop carries it through the other workgroups' shares too.
};

/// What a ref names, in the user's memory.
struct Referent {
  std::span<const std::byte> bytes;  ///< From there to the end of the buffer. Null unless the path is constant.
  std::span<const abi::Descriptor> descriptors;
  bool is_users = false;
  std::string_view name;
};

class GrowthAnalysis {
 public:
  /// `module` is specialised, and has one function with no locals.
  GrowthAnalysis(const ir::Module& module, const abi::Launch& launch,
                 std::span<const std::span<std::byte>> addressable);

  const Growth& operator[](ir::Value value) const { return growths_[value]; }
  const Referent& referent(ir::Value ref) const { return referents_[ref]; }
  /// How many elements the array of type `id` at `ref` has, if that is known.
  std::optional<u64> length(ir::Value ref, ir::DataTypeId id) const;

  const binding::DataTypes types;

 private:
  Growth growth_of(ir::Value value) const;
  Growth arithmetic(const ir::Inst& inst) const;
  Referent referent_of(const ir::Inst& inst) const;
  void pass_on(ir::Value terminator);

  const ir::Module& module_;
  const ir::Function& function_;
  const abi::Launch& launch_;
  std::span<const std::span<std::byte>> addressable_;
  Table<ir::Value, Growth> growths_;
  Table<ir::Value, Referent> referents_;
  Table<ir::Value, u8> is_reached_;  // of a param or a result
};

}  // namespace weft::host
