// The skeleton of a pass: walks one function and builds another. Left alone it makes a copy, in which
// constant branches are taken, unreachable code is gone, and a construct that only its own end exits
// is replaced by its contents.
#pragma once

#include "ir/builder.h"

namespace weft::ir {

class Rewriter {
 public:
  /// Copies `source` into `builder`, wherever that stands.
  Rewriter(const Function& source, Builder& builder) : in(source), b(builder), map_(source.size()) {}
  virtual ~Rewriter() = default;

  /// A builder for a new function with the name, params and lowered set of `source`.
  static Builder builder_like(const Function& source);
  /// Rewrites the whole function into a builder from builder_like(), and finishes it.
  Function run();
  /// Rewrites the function as a block with its params bound to `args`, and returns its results.
  std::vector<Value> run_inline(Args args);

 protected:
  /// Makes what stands for `value`, and binds it and its results. Constants are not visited.
  virtual void rewrite(Value value) { copy(value); }
  /// Rewrites each instruction in turn, for as long as the builder is reachable.
  virtual void rewrite_region(Region region);
  void copy(Value value);
  /// Copies a construct and never dissolves it. `operands` are its condition or its params' first values, already
  /// mapped; a scalar is splatted where the param is a vector.
  void copy_whole(Value construct, Args operands);

  /// What stands for `value` in the new function.
  Value map(Value value) {
    const Value mapped = map_[value];
    return mapped ? mapped : map_constant(value);
  }
  /// Lasts until the next call.
  Args map(Args values);
  void bind(Value value, Value replacement) { map_[value] = replacement; }
  void bind(ValueRange values, ValueRange replacements);

  const Function& in;
  Builder& b;

 private:
  Value map_constant(Value value);
  Value begin_loop_like(Value loop, Args initial);
  void copy_construct(Value construct);
  void copy_as_block(Value construct, Region region);
  void copy_exit(const Inst& exit);

  Table<Value, Value> map_;  // a construct that is replaced by its contents maps to nothing
  std::vector<Value> mapped_args_;
  std::vector<Value> returned_;
};

}  // namespace weft::ir
