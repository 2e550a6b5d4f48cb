// Joins the typed language to an ir::Builder.
#pragma once

#include "ir/builder.h"
#include "weft/jit/core.h"

namespace weft::lang {

/// While it lives, this thread's weft::jit code goes into `builder`. Scopes nest.
class Scope {
 public:
  /// `width` is that of Real, Bits and SignedBits.
  explicit Scope(ir::Builder& builder, u32 width = 32);
  ~Scope();
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  /// Throws if there is none.
  static Scope& current();

  ir::Type type_of(jit::detail::ScalarType type) const;
  jit::detail::Handle handle_of(ir::Value value) const { return {value.index, function_}; }
  /// Throws unless `handle` names a value that is visible here.
  ir::Value value_of(jit::detail::Handle handle) const;

  /// A construct that the language has begun and not ended.
  struct Frame {
    enum class Kind : u8 { If, Loop, Trip, Subroutine };
    Kind kind;
    ir::Value construct;
    bool is_divergent = false;   ///< Lanes may go through it in different ways.
    bool sets_uniform = false;   ///< It assigns to a uniform variable from outside.
    bool has_return = false;     ///< A Return within it leaves the subroutine around it.
    bool gives_varying = false;  ///< This and `result` are a subroutine's.
    jit::detail::ScalarType result;
  };

  ir::Builder& builder;
  const u32 width;
  std::vector<Frame> frames;

  /// Whether a varying 32-bit index may lead 2 GiB or more from its pointer, and so is tested. It never does in the
  /// compiler's own code.
  bool has_far_indices = false;
  ir::Value bounded_index;  ///< One that is known to be below `index_bound`.
  u64 index_bound = 0;

 private:
  Scope* outer_;
  u32 function_;
};

inline ir::Builder& builder() { return Scope::current().builder; }

}  // namespace weft::lang
