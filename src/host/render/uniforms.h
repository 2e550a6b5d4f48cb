// A rendered shader's uniforms and push constants, which are found by their names.
#pragma once

#include <deque>
#include <initializer_list>

#include "binding/descriptors.h"
#include "graphics/draw.h"
#include "host/data/view.h"

namespace weft::host {

class Uniforms {
 public:
  /// All start as zeros. `descriptors` outlives this.
  explicit Uniforms(binding::Descriptors& descriptors);

  /// Takes a name or a path such as `lights[1].colour`, and any source. Returns whether there is such a uniform.
  bool set(std::string_view path, const std::string& source);
  /// Sets each uniform that has one of `names`, unless the user has. Numbers that are left out are zero.
  void offer(std::initializer_list<std::string_view> names, const std::vector<double>& numbers);
  /// Those that nothing has set.
  std::vector<std::string> unset() const;
  graphics::PushConstants push_constants() const;

 private:
  struct Uniform {
    View view;
    std::string_view block;  // the name by which its block goes, if any
    bool is_given = false;
    bool is_offered = false;
  };

  void bind_block(binding::Descriptors::Slot slot);

  binding::Descriptors& descriptors_;
  std::deque<Block> blocks_;
  const Block* push_ = nullptr;
  std::vector<Uniform> uniforms_;
};

}  // namespace weft::host
