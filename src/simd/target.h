// All that the vectoriser knows of a CPU.
#pragma once

#include "ir/immediates.h"
#include "ir/op_set.h"

namespace weft::simd {

inline constexpr u32 kMaxGang = 64;  ///< The most invocations that run together.

/// Only speed depends on these. Latencies are in cycles, and sizes in instructions of the IR.
struct Costs {
  u32 ops_per_cycle = 3;  ///< Vector ops that can start together.
  u32 load_latency = 6;
  u32 float_latency = 4;
  u32 multiply_latency = 4;
  u32 shuffle_latency = 4;
  u32 division_latency = 14;  ///< A square root's too.
  u32 half_conversion_latency = 6;
  u32 dot_product_latency = 7;

  u32 max_vectors = 4;     ///< In a gang that no subgroup forces to be wider.
  u32 small_body = 40;     ///< A loop of so few vector ops that the scalar work around them counts.
  u32 long_chain = 48;     ///< A latency beside which a spilled param's trip through memory hardly shows.
  u32 code_budget = 2400;  ///< Past this, more vectors cost more compile time and cache than they gain.

  u32 light_shader = 400;         ///< One this small, with no loop, waits for memory.
  u32 streamed_vectors = 8;       ///< How many in a row it takes for the prefetchers to help such a shader.
  u32 least_batch = 32;           ///< Invocations. Fewer are quicker to call a routine for one vector at a time.
  u32 cheap_arm = 6;              ///< Ops that cost less than a branch around them.
  u32 ops_per_gather = 32;        ///< Ops that hide the cost of one gather.
  u32 scalar_tail_lanes = 2;      ///< So few lanes get through a loop of gathers sooner one at a time.
  u32 scalar_tail_interval = 32;  ///< Trips between counts of its lanes: enough that short loops never pay for one.
  /// Whether each atomic waits for its cache line before the next may ask for its own. A recent EPYC's do not.
  bool prefetches_atomics = true;
};

constexpr u32 bit_of(ir::AtomicKind kind) { return 1U << static_cast<u32>(kind); }

struct Target {
  u32 lanes = 0;               ///< Words in a vector register: 4, 8 or 16.
  u32 registers = 0;           ///< Vector registers.
  u32 slack = 0;               ///< Bytes on each side of scratch memory that may be read and overwritten.
  ir::OpSet lacks;             ///< ALU ops that must be lowered.
  ir::OpSet lacks_in_vectors;  ///< Others, which it has only for scalars.

  u32 max_displacement = 1 << 28;  ///< Of an address from its register, and of a vector's last lane from its first.
  bool masks_words = true;         ///< Whether loads of words, and stores of consecutive ones, are quick under a mask.
  bool divides_vectors = false;    ///< Whether words are divided as they are, and not as doubles.
  /// Updates of integers that are one instruction. Exchange and compare-exchange always are.
  u32 native_atomics = bit_of(ir::AtomicKind::Add);
  Costs costs;
};

}  // namespace weft::simd
