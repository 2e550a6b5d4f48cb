// The flags that set the buffers and push constants of one run, and that show them afterwards.
#pragma once

#include "cli/command.h"
#include "host/data/buffers.h"

namespace weft::cli {

class BufferFlags {
 public:
  void declare(Arguments& arguments);
  /// What each input sets.
  std::vector<std::string> input_names() const;
  /// Reads the inputs and checks the outputs' names.
  void fill(const binding::DataTypes& types, host::Buffers& buffers) const;
  bool has_outputs() const { return !printed_.empty() || !saved_.empty(); }
  /// Each "NAME=FILE" to write, so that those that name images can be taken out.
  std::vector<std::string>& saved() { return saved_; }
  void write_outputs(const binding::DataTypes& types, host::Buffers& buffers) const;

 private:
  std::vector<std::string> inputs_, pushes_, printed_, saved_;
};

}  // namespace weft::cli
