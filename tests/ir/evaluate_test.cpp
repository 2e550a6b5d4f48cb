// Each expected value was worked out from the op's definition, not by running it.
#include "ir/evaluate.h"

#include <gtest/gtest.h>

#include <cmath>

#include "ir/text/text.h"

namespace weft::ir {
namespace {

// An instruction in the text form, and its result. The type of that is the instruction's.
constexpr std::pair<const char*, const char*> kKnownValues[] = {
    {"iadd 200:i8, 100:i8", "44:i8"},
    {"isub 0:i16, 1:i16", "-1:i16"},
    {"imul 0x10001, 0x10001", "0x20001"},
    {"ineg 0x80000000", "0x80000000"},
    {"iabs -5:i8", "5:i8"},
    {"isign -9:i64", "-1:i64"},
    {"imul_high -1:i64, 5:i64", "-1:i64"},
    {"imul_high 0x80000000, 0x80000000", "0x40000000"},
    {"umul_high -1:i64, -1:i64", "-2:i64"},
    {"uadd_carry 255:i8, 1:i8", "1:i8"},
    {"uadd_carry 254:i8, 1:i8", "0:i8"},
    {"usub_borrow 1, 2", "1"},
    {"imin -1, 1", "-1"},
    {"imax -1, 1", "1"},
    {"umin -1, 1", "1"},
    {"umax -1, 1", "-1"},
    {"sdot_4x8 0x80ff0201, 0x8005fe03", "16378"},
    {"udot_4x8 0x80ff0201, 0x8005fe03", "18170"},
    {"sudot_4x8 0x80ff0201, 0x8005fe03", "-15878"},
    {"mix_2x16 0x00640010, 0x00000013, 0x20004000", "0x004b0012"},
    {"mix_2x16 0x00000005, 0x80000009, 0x80000000", "0x80000005"},
    {"idiv -7, 2", "-3"},
    {"idiv 7, 0", "-1"},
    {"idiv 0x8000000000000000:i64, -1:i64", "0x8000000000000000:i64"},
    {"udiv -1, 16", "0x0fffffff"},
    {"udiv 7, 0", "-1"},
    {"irem -7, 3", "-1"},
    {"irem 0x8000000000000000:i64, -1:i64", "0:i64"},
    {"imod -7, 3", "2"},
    {"imod 7, -3", "-2"},
    {"imod -7, 0", "-7"},
    {"umod 7, 0", "7"},
    {"iand 12, 10", "8"},
    {"ior 12, 10", "14"},
    {"ixor true, true", "false"},
    {"inot false", "true"},
    {"ishl 1, 33", "2"},
    {"ishr -128:i8, 7", "-1:i8"},
    {"ushr -128:i8, 15", "1:i8"},
    {"bit_count -1:i64", "64"},
    {"bitfield_reverse 6:i16", "0x6000:i16"},
    {"find_lsb 40", "3"},
    {"find_lsb 0", "-1"},
    {"ufind_msb 40", "5"},
    {"ufind_msb 0", "-1"},
    {"ifind_msb -1", "-1"},
    {"ifind_msb -6", "2"},
    {"ubitfield_extract 0xabcd, 4, 8", "0xbc"},
    {"ubitfield_extract -1, 0, 32", "-1"},
    {"ibitfield_extract 0xabcd, 4, 8", "-68"},
    {"ibitfield_extract -1, 4, 0", "0"},
    {"bitfield_insert 0xabcd, 0xf12, 4, 8", "0xa12d"},
    {"ieq 1, 1", "true"},
    {"ine 1, 1", "false"},
    {"ilt -1:i8, 0:i8", "true"},
    {"ige -1, 0", "false"},
    {"ult -1, 0", "false"},
    {"uge -1, 0", "true"},
    {"feq 0.0, -0.0", "true"},
    {"feq nan, nan", "false"},
    {"fneo nan, 1.0", "false"},
    {"flt -inf, inf", "true"},
    {"fge nan, 1.0", "false"},
    {"ford inf, 1.0", "true"},
    {"fequ nan, 1.0", "true"},
    {"fneu nan, nan", "true"},
    {"fltu nan, 1.0", "true"},
    {"fgeu 0.0, 1.0", "false"},
    {"funord 1.0, nan", "true"},
    {"bcsel false, 1.0, 0x7f800001:f32", "0x7f800001:f32"},
    {"fadd 16777216.0, 1.0", "16777216.0"},
    {"fadd 2048:f16, 3:f16", "2052:f16"},
    {"fadd 0.1:f64, 0.2:f64", "0.30000000000000004:f64"},
    {"fsub -0.0, 0.0", "-0.0"},
    {"fmul 0x00800000:f32, 0.5", "0x00400000:f32"},
    {"fmul 256:f16, 256:f16", "inf:f16"},
    {"fdiv 1.0, 3.0", "0x3eaaaaab:f32"},
    {"fdiv 1.0, -0.0", "-inf"},
    {"ffma 4097.0, 4097.0, -16785408.0", "1.0"},
    {"fsqrt 2.0", "0x3fb504f3:f32"},
    {"fneg 0x7f800001:f32", "0xff800001:f32"},
    {"fabs -0.0", "0.0"},
    {"ffloor -0.5", "-1.0"},
    {"fceil -0.5", "-0.0"},
    {"ftrunc -1.5", "-1.0"},
    {"fround_even 2.5", "2.0"},
    {"fround_even 3.5", "4.0"},
    {"ffract -0.25", "0.75"},
    {"fmin nan, 1.0", "1.0"},
    {"fmin -0.0, 0.0", "0.0"},
    {"fmax 1.0, nan", "1.0"},
    {"fsat 1.5", "1.0"},
    {"fsat nan", "0.0"},
    {"fsign -3.0", "-1.0"},
    {"fsign nan", "0.0"},
    {"i2i -2:i8", "-2:i64"},
    {"u2u -2:i8", "254:i64"},
    {"i2f 16777219", "16777220.0"},
    {"u2f 0x8000008000000001:i64", "0x5f000001:f32"},
    {"f2i -2.9", "-2"},
    {"f2i 1e10", "0x7fffffff"},
    {"f2i -inf", "0x8000000000000000:i64"},
    {"f2i nan", "0"},
    {"f2u -1.0", "0"},
    {"f2u 1e20:f64", "-1:i64"},
    {"f2f 65519.0", "0x7bff:f16"},
    {"f2f 65520.0", "inf:f16"},
    {"f2f 0x3ff0020000000001:f64", "0x3c01:f16"},
    {"f2f 0x0001:f16", "0x33800000:f32"},
    {"b2i true", "1:i64"},
    {"b2f true", "0x3c00:f16"},
    {"bitcast 1.0", "0x3f800000"},
    {"pack_64_2x32_split 0, 0x40000000", "2.0:f64"},
    {"unpack_64_2x32_split_x 0x500000006:i64", "6"},
    {"unpack_64_2x32_split_y 1.0:f64", "0x3ff00000"},
    {"pack_half -2.0", "0xc000"},
    {"unpack_half 0x12343800", "0.5"},
};

TEST(Evaluate, GivesKnownValuesForEveryOp) {
  std::array<bool, kOpCount> is_covered{};
  for (const auto& [instruction, expected] : kKnownValues) {
    const Module answer = parse(std::string("function @f(%r:ref) {\nstore %r, ") + expected + "\n}");
    const Inst& wanted = answer.main()[answer.main()[answer.main()[Function::kBody].first].args[1]];
    const Module module =
        parse("function @f() {\n%a:" + std::string(name_of(wanted.type)) + " = " + instruction + "\n}");
    const Function& f = module.main();
    const Inst& inst = f[f[Function::kBody].first];
    Operands operands{};
    for (size_t i = 0; i < inst.args.size(); ++i) operands[i] = f[inst.args[i]].imm;
    EXPECT_EQ(evaluate(inst.op, f.source_type(inst.args), inst.type, operands), wanted.imm) << instruction;
    is_covered[static_cast<u32>(inst.op)] = true;
  }
  for (u32 op = 0; op < kOpCount; ++op) EXPECT_EQ(is_covered[op], can_evaluate(static_cast<Op>(op))) << kOps[op].name;
}

TEST(Evaluate, AnIdentityChangesNothing) {
  for (const Op op : {Op::Iadd, Op::Imul, Op::Iand, Op::Ior, Op::Ixor, Op::Imin, Op::Imax, Op::Umin, Op::Umax})
    for (u64 x = 0; x < 256; ++x)
      ASSERT_EQ(evaluate(op, Type::I8, Type::I8, {x, identity_of(op, Type::I8)}), x) << name_of(op);
  for (const Op op : {Op::Fadd, Op::Fmul, Op::Fmin, Op::Fmax})
    for (const u64 x : {0x0001, 0x3c00, 0xc500, 0x7bff, 0xfc00})
      ASSERT_EQ(evaluate(op, Type::F16, Type::F16, {x, identity_of(op, Type::F16)}), x) << name_of(op);
}

TEST(Halves, EachKeepsItsBitsAndTiesGoToEven) {
  for (u64 bits = 0; bits < 0x7c00; ++bits) {
    const double value = float_value(Type::F16, bits);
    const double next = bits == 0x7bff ? 65536 : float_value(Type::F16, bits + 1);
    ASSERT_EQ(float_bits(Type::F16, -value), bits | 0x8000);
    ASSERT_EQ(float_bits(Type::F16, (value + next) / 2), bits + (bits & 1));
    ASSERT_EQ(float_bits(Type::F16, std::nextafter((value + next) / 2, 0)), bits);
  }
}

}  // namespace
}  // namespace weft::ir
