// The structures that an instruction's 64-bit immediate can hold. None has padding, so that equal
// structures have equal bits.
#pragma once

#include <cstring>
#include <type_traits>

#include "ir/op.h"

namespace weft::ir {

template <class T>
u64 to_imm(const T& value) {
  static_assert(sizeof(T) <= sizeof(u64) && std::has_unique_object_representations_v<T>);
  u64 imm = 0;
  std::memcpy(&imm, &value, sizeof(T));
  return imm;
}

template <class T>
T from_imm(u64 imm) {
  T value;
  std::memcpy(static_cast<void*>(&value), &imm, sizeof(T));
  return value;
}

/// One step of a path, into an object of type `parent`.
struct Step {
  DataTypeId parent;
  u32 index = 0;  ///< The member. For `neighbour` the stride, or 0 for the size of `parent`.
};

enum class Scope : u8 { Invocation, Subgroup, Workgroup, QueueFamily, Device };

/// Add, Min and Max are on floats when the type is one, and otherwise Min and Max are signed.
enum class AtomicKind : u8 { Load, Store, Exchange, CompareExchange, Add, Sub, Min, Max, Umin, Umax, And, Or, Xor };

/// SPIR-V's memory semantics.
enum Semantics : u16 {
  kAcquire = 0x2,
  kRelease = 0x4,
  kAcquireRelease = 0x8,
  kSequential = 0x10,
  kOrdersBuffers = 0x40,
  kOrdersShared = 0x100,
  kOrdersImages = 0x800,
};

struct Atomic {
  AtomicKind kind = AtomicKind::Add;
  Scope scope = Scope::Device;
  u16 semantics = 0;
};

struct Fence {
  Scope execution = Scope::Workgroup;
  Scope memory = Scope::Workgroup;
  u16 semantics = 0;
};

enum class Space : u8 {
  Buffer,    ///< Other threads may write it, and a byte past its end may be unmapped.
  Constant,  ///< Nothing writes it during a dispatch, and a constant offset may be read ahead of any guard.
  Shared,    ///< Scratch memory: one thread's, with slack on both sides.
  Private,   ///< Scratch memory too.
};

struct Access {
  Space space = Space::Buffer;
  u8 bytes = 4;  ///< Where fewer than the type has, a load widens with zeros and a store drops the rest.
  AtomicKind atomic = AtomicKind::Load;
  u8 is_coherent = 0;  ///< Another workgroup may be waiting to see it, or it may change between two loads.
  VariableId object;   ///< Where known. Different shared or private objects never overlap; buffers may.
};

/// These have SPIR-V's numbers.
enum class Rounding : u8 { NearestEven, TowardZero, Up, Down };

struct Reduction {
  Op op = Op::Iadd;
  u8 cluster = 0;  ///< Lanes that are combined, or 0 for the subgroup.
};

struct RoutineCall {
  u32 uniform_args = 0;   ///< A bit for each argument that the routine takes as one scalar for all its lanes.
  u16 uses_quads = 0;     ///< Whether the routine reads the arguments of the other lanes of a quad, active or not.
  u8 has_batch_twin = 0;  ///< Whether the twins in its abi::Routine can stand for it.
  u8 serves_batch = 0;    ///< Whether it is such a twin. The workgroup meets at it as at a barrier, and calls it once.

  bool is_uniform(size_t argument) const { return (uniform_args >> argument & 1) != 0; }
};
constexpr bool calls_routine(Op op) { return op == Op::CallRoutine || op == Op::CallPure; }

/// A Subpass image is an input attachment, whose two coordinates count from the fragment's own pixel.
enum class Dim : u8 { D1, D2, D3, Cube, Buffer, Subpass };

/// An image op's operands are the image, the sampler (the image again where they are combined), the
/// coordinates with the layer last, those named here in this order, and the four values to store.
enum ImageOperand : u16 {
  kImageCompare = 1 << 0,
  kImageBias = 1 << 1,
  kImageLod = 1 << 2,
  kImageGrad = 1 << 3,     ///< d/dx for each axis, then d/dy.
  kImageOffset = 1 << 4,   ///< One for each axis.
  kImageOffsets = 1 << 5,  ///< Four pairs, for a gather.
  kImageSample = 1 << 6,
  kImageMinLod = 1 << 7,
};

struct ImageOp {
  Dim dim = Dim::D2;
  u8 is_arrayed = 0;
  Type texel = Type::F32;
  u8 is_signed = 0;
  u8 format = 0;     ///< SPIR-V's image format, where 0 is unknown.
  u8 component = 0;  ///< What a gather gathers.
  u16 operands = 0;
};

}  // namespace weft::ir
