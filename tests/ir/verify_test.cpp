#include "ir/verify.h"

#include "errors.h"
#include "ir/builder.h"
#include "ir/text/text.h"

namespace weft::ir {
namespace {

std::string fault_in_text(const std::string& body, const std::string& declarations = "") {
  const std::string text = declarations + "\nfunction @f(%i:i32, %x:f32, %r:ref) {\n" + body + "\n}";
  return error_from(Error::Kind::Invalid, [&] { parse(text); });
}

/// For faults that the text form cannot express.
std::string fault_in_built(auto build) {
  const Type param = Type::I32;
  Builder b({&param, 1});
  b.folds = false;
  build(b, b.function().params()[0]);
  Module module;
  module.entry = module.functions.add(b.finish());
  return error_from(Error::Kind::Internal, [&] { verify(module); });
}

TEST(Verify, MarksEachFaultInTheDump) {
  EXPECT_EQ(fault_in_text("%a:i32 = iadd %i, %x\n%b:f64 = bitcast %i"),
            R"(<text>: invalid IR: operand 2 of iadd cannot be f32 (the signature is i:ii)
function @f(%0:i32, %1:f32, %2:ref) {
  %3:i32 = iadd %0, %1
  // ^^^ operand 2 of iadd cannot be f32 (the signature is i:ii)
  %4:f64 = bitcast %0
  // ^^^ a bitcast must keep the width
}
)");
}

TEST(Verify, ChecksSignatures) {
  EXPECT_CONTAINS(fault_in_text("%a = iadd %i, 1:i64"), "operand 2 of iadd cannot be i64");
  EXPECT_CONTAINS(fault_in_text("%a:i16 = iadd %i, 1"), "iadd cannot give i16");
  EXPECT_CONTAINS(fault_in_text("store %r"), "store takes 2 operands, not 1");
  EXPECT_CONTAINS(fault_in_text("if %i {\n}"), "operand 1 of if cannot be i32");
  EXPECT_CONTAINS(fault_in_text("%a:f32 = pack_64_2x32_split 1, 2"), "needs a 64-bit type");
  EXPECT_CONTAINS(fault_in_text("%a = fadd %x, %x precise nnan"), "a precise op allows no liberty");
}

TEST(Verify, ChecksJumpsAndCalls) {
  EXPECT_CONTAINS(fault_in_text("loop (%a = 0) {\nrepeat %x\n}"), "operand 1 is f32 where i32 is wanted");
  EXPECT_CONTAINS(fault_in_text("loop (%a = 0) {\nrepeat\n}"), "0 operands where 1 are wanted");
  EXPECT_CONTAINS(fault_in_text("block {\nrepeat\n}"), "only a loop can be repeated");
  EXPECT_CONTAINS(fault_in_text("%a = if true {\nexit %x\n} else {\nexit %i\n}"), "is f32 where i32 is wanted");
  const std::string callee = "function @g(%a:i32) -> i32 {\nreturn %a\n}";
  EXPECT_CONTAINS(fault_in_text("%a:i32 = call[@g] %x", callee), "operand 1 is f32 where i32 is wanted");
  EXPECT_CONTAINS(fault_in_text("call[@g] %i", callee), "0 results where 1 are wanted");
  EXPECT_CONTAINS(fault_in_text("", "function @g() -> i32 {\nreturn 1.0\n}"), "is f32 where i32 is wanted");
}

TEST(Verify, ChecksLocals) {
  EXPECT_CONTAINS(fault_in_text("%l = local %i\n%a = ineg %l"), "operand 1 cannot be a local");
  EXPECT_CONTAINS(fault_in_text("%a = get %i"), "operand 1 must be a local");
  EXPECT_CONTAINS(fault_in_text("%l = local %i\nset %l, %x"), "operand 2 of set cannot be f32");
}

TEST(Verify, ChecksImmediates) {
  const std::string types = "!S = struct {\na: f32\n}\n@v = temporary f32\n$n:i32 = spec 1";
  EXPECT_CONTAINS(fault_in_text("%a = member[!S 1] %r", types), "the type has no member 1");
  EXPECT_CONTAINS(fault_in_text("%a = element[!S] %r, 0", types), "the type has no elements");
  EXPECT_CONTAINS(fault_in_text("%a = variable[@v]", types), "`temporary` names the variables of that storage");
  EXPECT_CONTAINS(fault_in_text("%a:f32 = spec[$n]", types), "its type is not the spec value's");
  EXPECT_CONTAINS(fault_in_text("%a = global_id[3]"), "there is no axis 3");
  EXPECT_CONTAINS(fault_in_text("%a = quad_swap[4] %i"), "a quad has no direction 4");
  EXPECT_CONTAINS(fault_in_text("%a = rotate[6] %i, 1"), "power of two");
  EXPECT_CONTAINS(fault_in_text("%a = reduce[op=iadd] %x"), "does not combine two of f32");
  EXPECT_CONTAINS(fault_in_text("%a = reduce[cluster=3] %i"), "power of two");
  EXPECT_CONTAINS(fault_in_text("%a:i32 = load_at[bytes=8] 0:i64, 0, true"), "i32 cannot hold 8 bytes");
  EXPECT_CONTAINS(fault_in_built([](Builder& b, Value) { b.emit(Op::Variable, Type::Ref, {}, 5); }), "no variable 5");
}

TEST(Verify, ChecksImageOps) {
  const std::string texel = "%a:f32, %b:f32, %c:f32, %d:f32 = ";
  EXPECT_EQ(fault_in_text(texel + "image_sample[arrayed operands=lod] %r, %r, %x, %x, %x, %x"), "(no error)");
  EXPECT_CONTAINS(fault_in_text(texel + "image_sample[operands=grad] %r, %r, %x, %x"), "4 operands where 8 are wanted");
  EXPECT_CONTAINS(fault_in_text(texel + "image_fetch %r, %i, %x"), "operand 3 is f32 where i32 is wanted");
  EXPECT_CONTAINS(fault_in_text(texel + "image_gather[dim=d1] %r, %r, %x"), "neither 2D nor a cube");
  EXPECT_CONTAINS(fault_in_text("%a:i32 = image_size %r"), "1 results where 2 are wanted");
  EXPECT_CONTAINS(fault_in_text("image_store %r, %i, %i"), "3 operands where 7 are wanted");
}

TEST(Verify, ChecksDeclarations) {
  EXPECT_CONTAINS(fault_in_text("", "$a:i32 = iadd 1, 2.0"), "spec value 2: operand 2 of iadd cannot be f32");
  EXPECT_CONTAINS(fault_in_text("", "$a:f32 = fsin 1.0"), "its op cannot be evaluated");
  EXPECT_CONTAINS(fault_in_text("", "!a = array f32"), "its length is not an integer");
  EXPECT_CONTAINS(fault_in_text("", "module workgroup=(1.0)"), "its size is not an integer");
  EXPECT_CONTAINS(error_from(Error::Kind::Internal, [] { verify(Module()); }), "there is no entry point");
}

TEST(Verify, RejectsLoweredOpsAtTheirTypesOnly) {
  EXPECT_CONTAINS(fault_in_text("lowered b2f(* f64)\n%a:f64 = b2f true"), "b2f from bool to f64 has been lowered");
  EXPECT_EQ(fault_in_text("lowered b2f(* f64)\n%a:f32 = b2f true"), "(no error)");
  EXPECT_CONTAINS(fault_in_text("lowered const(* f64)\nstore %r, 1:f64"), "a f64 const has been lowered");
}

TEST(Verify, LetsAScalarStandForAVectorButNotTheReverse) {
  const std::string vector = "%v:<i32> = splat %i\n";
  EXPECT_EQ(fault_in_text(vector + "%s = iadd %v, %i\nloop (%a = %v) {\nrepeat %i\n}"), "(no error)");
  EXPECT_CONTAINS(fault_in_text(vector + "loop (%a = %i) {\nrepeat %v\n}"), "a vector where a scalar is wanted");
  EXPECT_CONTAINS(fault_in_text(vector + "%l = local %i\nset %l, %v"), "a vector where a scalar is wanted");
}

TEST(Verify, RejectsAValueThatEscapesItsRegion) {
  const std::string fault = fault_in_built([](Builder& b, Value param) {
    b.begin_if(b.boolean(true));
    const Value inner = b.alu(Op::Ineg, {param});
    b.begin_else();
    b.alu(Op::Iabs, {inner});
    b.end();
  });
  EXPECT_CONTAINS(fault, "iabs %1\n    // ^^^ operand 1 is not visible here");
}

TEST(Verify, RejectsBrokenControlFlowAndOperands) {
  const auto stray_repeat = [](Builder& b, Value) {
    const Value loop = b.begin_loop();
    b.end();
    b.repeat(loop);
  };
  EXPECT_CONTAINS(fault_in_built(stray_repeat), "its target is not a construct around it");
  EXPECT_CONTAINS(fault_in_built([](Builder& b, Value) { b.unreachable(); }), "`unreachable` can be reached");
  EXPECT_CONTAINS(fault_in_built([](Builder& b, Value) { b.emit(Op::Load, Type::I32, {Value()}); }), "is missing");
}

}  // namespace
}  // namespace weft::ir
