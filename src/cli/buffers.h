// The buffers and push constants of one run: their flags, their memory and their output.
#pragma once

#include "binding/descriptors.h"
#include "cli/command.h"
#include "cli/place.h"

namespace weft::cli {

using binding::Descriptors;

class Buffers {
 public:
  void declare(Arguments& arguments);
  /// Reads the inputs and checks the outputs' names. `descriptors` outlives this object's use.
  void bind(Descriptors& descriptors, abi::Launch& launch);
  /// The buffers that device addresses point to.
  std::vector<std::span<std::byte>> addressable();
  bool has_outputs() const { return !printed_.empty() || !saved_.empty(); }
  /// Each "NAME=FILE" to write, so that those that name images can be taken out.
  std::vector<std::string>& saved() { return saved_; }
  void write_outputs();
  /// The start of each buffer that the shader may write.
  void print_summary();

 private:
  Place whole(Descriptors::Slot slot);
  Place find_buffer(std::string_view path);
  Place find_push(std::string_view path);
  Place find_output(std::string_view path);
  Place follow(Place place, std::string_view path) const;
  void check_buffer(Descriptors::Slot slot);
  void bind_push(abi::Launch& launch);

  std::vector<std::string> inputs_, pushes_, printed_, saved_;
  Descriptors* descriptors_ = nullptr;
  std::map<Descriptors::Key, Block> blocks_;
  Block push_block_;
  ir::VariableId push_variable_;
};

}  // namespace weft::cli
