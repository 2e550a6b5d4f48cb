#pragma once

#include "binding/descriptors.h"
#include "weft/data.h"

namespace weft::api {

/// A call's push constants, and which of them have been set.
class PushBlock {
 public:
  explicit PushBlock(const binding::Descriptors& descriptors);

  void set_number(std::string_view name, const Number& value);
  /// An empty name stands for the whole block.
  void set_bytes(std::string_view name, std::span<const std::byte> given);
  void note_missing(binding::Descriptors& descriptors) const;

  std::array<std::byte, abi::kMaxPushBytes> bytes{};

 private:
  size_t find(std::string_view name) const;

  const binding::DataTypes& types_;
  ir::DataTypeId type_;  // none if the shader has no push constants
  std::vector<bool> is_missing_;
};

}  // namespace weft::api
