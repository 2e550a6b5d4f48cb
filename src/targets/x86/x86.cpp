#include "targets/x86/x86.h"

#include <cpuid.h>

#include "targets/x86/instructions.h"

namespace weft::x86 {
namespace {

bool has_features() {
  static const bool has_all = [] {
    u32 eax = 0, ebx = 0, ecx = 0, edx = 0;
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2") && __get_cpuid(1, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_F16C) != 0 &&
           __builtin_cpu_supports("popcnt") && __get_cpuid(0x80000001, &eax, &ebx, &ecx, &edx) != 0 &&
           (ecx & bit_LZCNT) != 0;
  }();
  return has_all;
}

// VBMI2 is not used. It tells the CPUs that keep their clock under 512-bit code from the first Xeons, which do not.
bool has_avx512() {
  return has_features() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
         __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
         __builtin_cpu_supports("avx512vbmi2");
}

// The ALU ops that selection has no pattern for.
ir::OpSet missing_ops() {
  using ir::Op, ir::Type;
  ir::OpSet ops;
  for (const Op op :
       {Op::Isign, Op::Imod, Op::UaddCarry, Op::UsubBorrow, Op::BitfieldReverse, Op::IfindMsb, Op::UbitfieldExtract,
        Op::IbitfieldExtract, Op::BitfieldInsert, Op::Fsat, Op::Fsign, Op::Ffract, Op::U2f})
    ops.insert(op);
  ops.insert_if(Op::F2u, [](Type source, Type result) { return source != Type::F32 || result != Type::I32; });
  for (const Op op : {Op::Iabs, Op::Imin, Op::Imax, Op::Umin, Op::Umax, Op::ImulHigh, Op::UmulHigh})
    ops.insert(op, Type::I64, Type::I64);
  for (const Type real : {Type::F32, Type::F64}) {
    ops.insert(Op::I2f, Type::I64, real);
    ops.insert(Op::F2i, real, Type::I64);
  }
  return ops;
}

ir::OpSet scalar_only_ops() {
  ir::OpSet ops;
  for (const ir::Op op : {ir::Op::BitCount, ir::Op::FindLsb, ir::Op::UfindMsb}) ops.insert(op);
  return ops;
}

template <const codegen::Architecture& kArchitecture>
MachineCode select_and_tidy(const ir::Function& function) {
  MachineCode code = select_instructions(kArchitecture, function);
  const codegen::UseCounts counts = drop_unused(code);
  sink_loads(code, counts);
  fill_stalls(code, counts);
  return code;
}

bool is_amd() {
  __builtin_cpu_init();
  return __builtin_cpu_is("amd");
}

}  // namespace

targets::Cpu describe_avx2() {
  return {.is_present = has_features,
          .needed_features = "AVX2 or FMA",
          .vectors = {.lanes = 8,
                      .registers = 16,
                      .lacks = missing_ops(),
                      .lacks_in_vectors = scalar_only_ops(),
                      .costs = {.prefetches_atomics = !is_amd()}},
          .select = select_and_tidy<kAvx2>,
          .encode = encode,
          .list = list_code};
}

targets::Cpu describe_avx512() {
  targets::Cpu cpu = describe_avx2();
  cpu.is_present = has_avx512;
  cpu.needed_features = "AVX-512";
  cpu.vectors.lanes = 16;
  cpu.vectors.registers = 32;
  cpu.vectors.costs.scalar_tail_lanes = 4;
  cpu.select = select_and_tidy<kAvx512>;
  return cpu;
}

}  // namespace weft::x86
