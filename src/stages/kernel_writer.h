// What all stages share in wrapping a shader as a kernel: inputs are computed where they are read, and outputs are
// private variables that the wrapper reads afterwards.
#pragma once

#include "ir/abi.h"
#include "ir/rewriter.h"
#include "lang/host_struct.h"
#include "lang/lists.h"
#include "stages/shader.h"
#include "stages/vertex_layout.h"

namespace weft::stages {

using lang::Bool;
using lang::Float;
using lang::Floats;
using lang::HostStruct;
using lang::Int;
using lang::Ints;
using lang::UInt;
using lang::UInts;
using lang::ULong;

/// What abi::Launch::work points to.
template <class Work>
HostStruct<Work> launched_work() {
  const auto launch = HostStruct<abi::Launch>::at(lang::emit<ULong>(ir::Op::LaunchBase));
  return HostStruct<Work>::at(launch(launch->work));
}

/// The V at `offset` bytes from `base`, in memory that does not change while the kernel runs.
template <class V>
V read_at(const ULong& base, const Int& offset, u8 bytes = sizeof(typename V::Scalar)) {
  return lang::load_at<V>(base, offset, true, {ir::Space::Constant, bytes}, ir::kInvariant);
}

/// The same, in memory that may.
template <class V>
V load_at(const ULong& base, const Int& offset, u8 bytes = sizeof(typename V::Scalar)) {
  return lang::load_at<V>(base, offset, true, {ir::Space::Buffer, bytes});
}

template <class V>
void store_at(const ULong& base, const Int& offset, const V& value, u8 bytes = sizeof(typename V::Scalar)) {
  lang::store_at(base, offset, true, value, {ir::Space::Buffer, bytes});
}

/// A scalar as the one or two words that a record holds, and back.
UInts words_of(const ir::Port& port, ir::Value scalar);
ir::Value scalar_of(const ir::Port& port, const UInt& low, const UInt& high);

struct NamedPort {
  const ir::Port& port;
  ir::Value condition;  ///< Under which a path names it.
  ir::Value vertex;     ///< The path's index into a per-vertex array.
};

/// Holds the builder, which must be made before the Rewriter that uses it.
struct KernelBuilder {
  ir::Builder builder;
  lang::Scope scope{builder};
};

class KernelWriter : private KernelBuilder, public ir::Rewriter {
 protected:
  explicit KernelWriter(const Shader& shader) : Rewriter(shader.module.main(), builder), shader_(shader) {}

  /// The value of an input. `read` is the load or the interpolation that asks for it.
  virtual ir::Value input(const ir::Port& port, const ir::Inst& read) = 0;
  /// The value of whichever is named, of one or more. By default it selects among all their values.
  virtual ir::Value named_input(std::span<const NamedPort> named, const ir::Inst& read);
  void rewrite(ir::Value value) override;

  /// The value that an output has now.
  ir::Value output(const ir::Port& port);
  /// The outputs that `layout` holds, and zeros for the rest of it.
  UInts output_record(const VertexLayout& layout);
  ir::Module finish();

  /// Those of `ports` that a path to a scalar may name: several, where it has an index that is not constant.
  std::vector<NamedPort> ports_named(std::span<const ir::Port> ports, ir::Value ref, ir::Type type);

  const Shader& shader_;
};

}  // namespace weft::stages
