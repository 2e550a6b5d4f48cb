// The buffers and push constants of one run, by the names that users give them.
#pragma once

#include <functional>

#include "binding/descriptors.h"
#include "host/data/view.h"

namespace weft::host {

using binding::Descriptors;

class Buffers {
 public:
  /// `descriptors` outlives this.
  explicit Buffers(Descriptors& descriptors);

  View find_buffer(std::string_view path);
  /// An empty path stands for all of them.
  View find_push(std::string_view path);
  bool names_push(std::string_view path) const;
  /// A buffer, or what a push constant points to.
  View find_output(std::string_view path);

  /// Calls `fill` to set a buffer or a part of one.
  void set_buffer(std::string_view path, const std::function<void(const View&)>& fill);
  /// Whether `view`, which `path` names, is all of a buffer that nothing has set yet, and so could be lent memory.
  bool is_whole(std::string_view path, const View& view) const;
  /// Whether the shader promises not to write the buffer that `path` is in.
  bool is_read_only(std::string_view path) const;

  /// Once all is set. What is not, the descriptors will list.
  void bind(abi::Launch& launch);
  /// The buffers that device addresses point to.
  std::vector<std::span<std::byte>> addressable();
  /// The start of each buffer that the shader may write.
  std::string summary();

 private:
  View whole(Descriptors::Slot slot);
  void check_buffer(Descriptors::Slot slot);
  void bind_push(abi::Launch& launch);

  Descriptors& descriptors_;
  std::map<Descriptors::Key, Block> blocks_;
  std::vector<Descriptors::Slot> given_;
  Block push_block_;
  ir::VariableId push_variable_;
};

}  // namespace weft::host
