#include "targets/aarch64/aarch64.h"

#include <sys/auxv.h>

#include "targets/aarch64/instructions.h"

namespace weft::aarch64 {
namespace {

using ir::AtomicKind, ir::Op, ir::Type;

// The ALU ops that selection has no pattern for.
ir::OpSet missing_ops() {
  ir::OpSet ops;
  for (const Op op : {Op::Isign, Op::Imod, Op::UaddCarry, Op::UsubBorrow, Op::IfindMsb, Op::UbitfieldExtract,
                      Op::IbitfieldExtract, Op::BitfieldInsert, Op::Fsat, Op::Fsign, Op::Ffract})
    ops.insert(op);
  // By way of a double, these would round twice.
  for (const Op op : {Op::I2f, Op::U2f}) ops.insert(op, Type::I64, Type::F32);
  return ops;
}

ir::OpSet scalar_only_ops() {
  ir::OpSet ops;
  ops.insert(Op::FindLsb);
  for (const Op op : {Op::Imin, Op::Imax, Op::Umin, Op::Umax, Op::ImulHigh, Op::UmulHigh, Op::BitCount, Op::UfindMsb,
                      Op::BitfieldReverse})
    ops.insert_if(op, [](Type source, Type) { return source == Type::I64; });
  return ops;
}

// LSE has minima and maxima too, but a loop can skip the write that most of those do not need.
u32 native_atomics(Features features) {
  u32 kinds = simd::bit_of(AtomicKind::Add) | simd::bit_of(AtomicKind::Sub);
  for (const AtomicKind kind : {AtomicKind::And, AtomicKind::Or, AtomicKind::Xor})
    kinds |= features.has_atomics ? simd::bit_of(kind) : 0;
  return kinds;
}

// Estimates for a core like Neoverse V1. None has been measured or tuned.
constexpr simd::Costs kCosts{.ops_per_cycle = 4,
                             .float_latency = 3,
                             .shuffle_latency = 2,
                             .division_latency = 10,
                             .half_conversion_latency = 4,
                             .dot_product_latency = 3,
                             .streamed_vectors = 16,
                             .scalar_tail_lanes = 1};

#if defined(__aarch64__)
constexpr bool kIsHost = true;
#else
constexpr bool kIsHost = false;
#endif

}  // namespace

Features own_features() {
#if defined(__aarch64__)
  const auto has = [](u64 capability) { return (getauxval(AT_HWCAP) & capability) != 0; };
  return {has(HWCAP_ATOMICS), has(HWCAP_ASIMDDP), has(HWCAP_ASIMDHP)};
#else
  return {};
#endif
}

targets::Cpu describe(Features features) {
  const auto select = [features](const ir::Function& function) {
    MachineCode code = select_instructions(function, features);
    drop_unused(code);
    return code;
  };
  return {.is_present = [] { return kIsHost; },
          .needed_features = "NEON",
          .vectors = {.lanes = kLanes,
                      .registers = kVectorRegisters,
                      .lacks = missing_ops(),
                      .lacks_in_vectors = scalar_only_ops(),
                      .max_displacement = 1 << 24,
                      .masks_words = false,
                      .native_atomics = native_atomics(features),
                      .costs = kCosts},
          .select = select,
          .encode = encode,
          .list = list_code};
}

}  // namespace weft::aarch64
