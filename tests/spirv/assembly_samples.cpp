// The shapes that other front ends and optimisers emit.
#include "samples.h"

namespace weft::test {
namespace {

// clang-format off
std::vector<Sample> control_shapes() {
  return {
    // As DXC and spirv-opt merge returns: a one-case switch, left from inside a loop by way of a flag.
    {"merged_returns", Assembly{.globals = "%true = OpConstantTrue %bool  %false = OpConstantFalse %bool  %any = OpUndef %uint", .body = R"(
        OpSelectionMerge %done None
        OpSwitch %u0 %start
      %start = OpLabel
        OpBranch %head
      %head = OpLabel
        %i = OpPhi %uint %u0 %start %next %step
        %more = OpULessThan %bool %i %u4
        OpLoopMerge %after %step None
        OpBranchConditional %more %body %after
      %body = OpLabel
        %square = OpIMul %uint %i %i
        %found = OpIEqual %bool %square %x
        OpSelectionMerge %step_on None
        OpBranchConditional %found %return %step_on
      %return = OpLabel
        OpBranch %after
      %step_on = OpLabel
        OpBranch %step
      %step = OpLabel
        %next = OpIAdd %uint %i %u1
        OpBranch %head
      %after = OpLabel
        %value = OpPhi %uint %any %head %i %return
        %returned = OpPhi %bool %false %head %true %return
        OpSelectionMerge %rest None
        OpBranchConditional %returned %done %rest
      %rest = OpLabel
        %other = OpIAdd %uint %i %u50
        OpBranch %done
      %done = OpLabel
        %r = OpPhi %uint %value %after %other %rest
        OpStore %out %r
        OpReturn)"}, [](u32 x) { return x <= 1 ? x : x == 4 ? 2 : x == 9 ? 3 : 54; }},

    // A loop of one block, whose phis swap, and whose values and access chain are used after it.
    {"one_block_loop", Assembly{.body = R"(
        OpBranch %head
      %head = OpLabel
        %a = OpPhi %uint %u1 %entry %b %head
        %b = OpPhi %uint %u2 %entry %a %head
        %i = OpPhi %uint %u0 %entry %next %head
        %next = OpIAdd %uint %i %u1
        %place = OpAccessChain %WordPtr %data %u0 %i
        %alias = OpCopyObject %WordPtr %place
        %more = OpULessThan %bool %i %x
        OpLoopMerge %after %head None
        OpBranchConditional %more %head %after
      %after = OpLabel
        %tens = OpIMul %uint %next %u10
        %r = OpIAdd %uint %tens %a
        OpStore %alias %r
        OpReturn)"}, [](u32 x) { return 10 * (x + 1) + 1 + x % 2; }},

    // As naga writes loops: a bare header, and a continuing block that uses the body's values and may break.
    {"break_if", Assembly{.body = R"(
        OpBranch %head
      %head = OpLabel
        %n = OpPhi %uint %x %entry %grown %latch
        OpLoopMerge %after %step None
        OpBranch %body
      %body = OpLabel
        %tripled = OpIMul %uint %n %u3
        %is_six = OpIEqual %bool %n %u6
        OpSelectionMerge %stay None
        OpBranchConditional %is_six %skip %stay
      %skip = OpLabel
        OpBranch %step
      %stay = OpLabel
        OpBranch %step
      %step = OpLabel
        %extra = OpPhi %uint %u100 %skip %u1 %stay
        %grown = OpIAdd %uint %tripled %extra
        OpBranch %latch
      %latch = OpLabel
        %enough = OpUGreaterThan %bool %grown %u40
        OpBranchConditional %enough %after %head
      %after = OpLabel
        OpStore %out %grown
        OpReturn)", .version = 0x10000}, [](u32 n) {
        do n = 3 * n + (n == 6 ? 100 : 1); while (n <= 40);
        return n;
      }},

    // As Slang writes a breakable region: a loop whose continue target and merge nothing reaches.
    {"unreachable_blocks", Assembly{.body = R"(
        OpBranch %head
      %head = OpLabel
        %same = OpPhi %uint %x %entry %u9 %step
        OpLoopMerge %after %step None
        OpBranch %body
      %body = OpLabel
        %small = OpULessThan %bool %same %u5
        OpSelectionMerge %nowhere None
        OpBranchConditional %small %low %high
      %low = OpLabel
        OpStore %out %u77
        OpReturn
      %high = OpLabel
        %absurd = OpIEqual %bool %x %u1000
        OpSelectionMerge %fine None
        OpBranchConditional %absurd %trap %fine
      %trap = OpLabel
        OpUnreachable
      %fine = OpLabel
        OpReturn
      %nowhere = OpLabel
        OpUnreachable
      %step = OpLabel
        OpBranch %head
      %after = OpLabel
        OpUnreachable)"}, [](u32 x) { return x < 5 ? 77 : x; }},

    // Two arms join before their merge, and a branch has one target twice.
    {"undeclared_join", Assembly{.body = R"(
        %small = OpULessThan %bool %x %u5
        OpSelectionMerge %done None
        OpBranchConditional %small %low %high
      %low = OpLabel
        OpBranchConditional %small %join %join
      %high = OpLabel
        %huge = OpUGreaterThan %bool %x %u12
        OpBranchConditional %huge %done %join
      %join = OpLabel
        %part = OpPhi %uint %u10 %low %u20 %high
        %sum = OpIAdd %uint %part %x
        OpBranch %done
      %done = OpLabel
        %r = OpPhi %uint %sum %join %u0 %high
        OpStore %out %r
        OpReturn)"}, [](u32 x) { return x < 5 ? 10 + x : x > 12 ? 0 : 20 + x; }},

    {"wide_switch_with_phis", Assembly{.capabilities = "OpCapability Int64", .globals = "%long = OpTypeInt 64 0", .body = R"(
        %wide = OpUConvert %long %x
        %key = OpShiftLeftLogical %long %wide %u31
        OpSelectionMerge %done None
        OpSwitch %key %done 0x100000000 %first 0 %second 0x80000000 %second 0x380000000 %third 5 %third 0x200000000 %done
      %first = OpLabel
        OpBranch %second
      %second = OpLabel
        %from = OpPhi %uint %u1 %first %u2 %entry
        OpBranch %done
      %third = OpLabel
        OpBranch %done
      %done = OpLabel
        %r = OpPhi %uint %u9 %entry %from %second %u3 %third
        OpStore %out %r
        OpReturn)"}, [](u32 x) { return x == 2 ? 1 : x < 2 ? 2 : x == 7 ? 3 : 9; }},
  };
}

std::vector<Sample> value_shapes() {
  return {
    {"composites_and_copies", Assembly{.globals = R"(
        %v2 = OpTypeVector %uint 2
        %list = OpTypeArray %v2 %u2
        %Rec = OpTypeStruct %uint %list
        %Twin = OpTypeStruct %uint %list
        %RecPtr = OpTypePointer Function %Rec
        %HomePtr = OpTypePointer Private %Rec
        %none = OpConstantNull %Rec
        %pair = OpConstantComposite %v2 %u3 %u4
        %pairs = OpConstantComposite %list %pair %pair
        %start = OpConstantComposite %Rec %u1000 %pairs
        %home = OpVariable %HomePtr Private %start
        %change = OpTypeFunction %Twin %Rec)", .body = R"(
        %given = OpCompositeInsert %Rec %x %none 1 1 0
        %got = OpFunctionCall %Twin %f %given
        %vector = OpCompositeExtract %v2 %got 1 1
        %mixed = OpVectorShuffle %v2 %vector %pair 3 0
        %low = OpBitwiseAnd %uint %x %u1
        %base = OpCompositeExtract %uint %got 0
        %changed = OpVectorInsertDynamic %v2 %mixed %base %u0
        %r = OpVectorExtractDynamic %uint %changed %low
        OpStore %out %r
        OpReturn)", .functions = R"(
      %f = OpFunction %Twin None %change
        %p = OpFunctionParameter %Rec
      %f_start = OpLabel
        %own = OpVariable %RecPtr Function %none
        OpCopyMemory %own %home
        OpStore %home %p
        %old = OpLoad %Rec %own
        %new = OpLoad %Rec %home
        %key = OpCompositeExtract %uint %p 1 1 0
        %big = OpUGreaterThan %bool %key %u7
        %chosen = OpSelect %Rec %big %old %new
        %twin = OpCopyLogical %Twin %chosen
        OpReturnValue %twin
        OpFunctionEnd)"}, [](u32 x) { return x % 2 == 0 ? (x > 7 ? 1000 : 0) : (x > 7 ? 3 : x); }},

    // Values whose size is not known until the shader is specialised, through phis that swap them.
    {"boxed_values", Assembly{.decorations = "OpDecorate %n SpecId 0", .globals = R"(
        %n = OpSpecConstant %uint 3
        %list = OpTypeArray %uint %n
        %empty = OpConstantNull %list)", .body = R"(
        %marked = OpCompositeInsert %list %u7 %empty 2
        OpBranch %head
      %head = OpLabel
        %a = OpPhi %list %marked %entry %b %head
        %b = OpPhi %list %empty %entry %a %head
        %i = OpPhi %uint %u0 %entry %next %head
        %next = OpIAdd %uint %i %u1
        %more = OpULessThan %bool %i %x
        OpLoopMerge %after %head None
        OpBranchConditional %more %head %after
      %after = OpLabel
        %big = OpUGreaterThan %bool %x %u7
        %chosen = OpSelect %list %big %b %a
        %r = OpCompositeExtract %uint %chosen 2
        OpStore %out %r
        OpReturn)"}, [](u32 x) { return (x % 2 == 0) != (x > 7) ? 7 : 0; }},

    {"spec_expressions", Assembly{.decorations = "OpDecorate %n SpecId 7", .globals = R"(
        %int = OpTypeInt 32 1
        %v2 = OpTypeVector %int 2
        %n = OpSpecConstant %int -20
        %three = OpConstant %int 3
        %pair = OpSpecConstantComposite %v2 %n %three
        %swapped = OpSpecConstantOp %v2 VectorShuffle %pair %pair 1 2
        %changed = OpSpecConstantOp %v2 CompositeInsert %three %swapped 1
        %quotients = OpSpecConstantOp %v2 SDiv %pair %changed
        %q = OpSpecConstantOp %int CompositeExtract %quotients 0
        %is_more = OpSpecConstantOp %bool SGreaterThan %q %n
        %chosen = OpSpecConstantOp %int Select %is_more %q %three
        %doubled = OpSpecConstantOp %uint ShiftLeftLogical %chosen %u1)", .body = R"(
        %r = OpIAdd %uint %x %doubled
        OpStore %out %r
        OpReturn)"}, [](u32 x) { return x - 12; }},

    {"variable_pointers", Assembly{.capabilities = "OpCapability VariablePointers", .decorations = R"(
        OpDecorate %WordPtr ArrayStride 4
        %group = OpDecorationGroup
        OpDecorate %group DescriptorSet 0
        OpGroupDecorate %group %other
        OpDecorate %other Binding 1)", .globals = "%other = OpVariable %DataPtr StorageBuffer", .body = R"(
        %first = OpAccessChain %WordPtr %other %u0 %u0
        OpBranch %head
      %head = OpLabel
        %p = OpPhi %WordPtr %first %entry %q %head
        %i = OpPhi %uint %u0 %entry %next %head
        %q = OpPtrAccessChain %WordPtr %p %u2
        %next = OpIAdd %uint %i %u1
        %more = OpULessThan %bool %i %x
        OpLoopMerge %after %head None
        OpBranchConditional %more %head %after
      %after = OpLabel
        %big = OpUGreaterThan %bool %x %u11
        %chosen = OpSelect %WordPtr %big %out %p
        %r = OpLoad %uint %chosen
        OpStore %out %r
        OpReturn)"}, [](u32 x) { return x > 11 ? x : 100 + 2 * x; }},

    {"integer_dot_products", Assembly{.capabilities = "OpCapability DotProduct  OpCapability DotProductInput4x8BitPacked",
                                      .body = R"(
        %bytes = OpBitwiseOr %uint %x %u4278190080
        %signed = OpSDot %uint %bytes %u33554435 PackedVectorFormat4x8Bit
        %unsigned = OpUDotAccSat %uint %bytes %u33554435 %u4294966755 PackedVectorFormat4x8Bit
        %r = OpBitwiseXor %uint %signed %unsigned
        OpStore %out %r
        OpReturn)", .version = 0x10600}, [](u32 x) { return (3 * x - 2) ^ (x > 10 ? ~0U : 4294966755 + 510 + 3 * x); }},

    {"dot_products_of_vectors", Assembly{.capabilities = "OpCapability DotProduct  OpCapability DotProductInput4x8Bit",
                                         .globals = "%byte = OpTypeInt 8 0  %bytes = OpTypeVector %byte 4", .body = R"(
        %word = OpBitwiseOr %uint %x %u4278190080
        %a = OpBitcast %bytes %word
        %b = OpBitcast %bytes %u2147483651
        %r = OpSUDot %uint %a %b
        OpStore %out %r
        OpReturn)", .version = 0x10600}, [](u32 x) { return 3 * x - 128; }},

    {"debug_information", Assembly{.capabilities = R"(
        OpExtension "SPV_KHR_non_semantic_info"
        %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
        %unknown = OpExtInstImport "NonSemantic.Unknown")", .decorations = R"(
        %file = OpString "a.hlsl"
        %text = OpString "first line")", .globals = "%source = OpExtInst %void %debug DebugSource %file %text", .body = R"(
        %ignored = OpExtInst %void %unknown 12 %x
        %line = OpExtInst %void %debug DebugLine %source %u42 %u42 %u0 %u0
        %r = OpBitReverse %uint %x
        OpStore %out %r
        %no_line = OpExtInst %void %debug DebugNoLine
        OpReturn)"}, [](u32 x) { return (x & 1) << 31 | (x & 2) << 29 | (x & 4) << 27 | (x & 8) << 25; }},
  };
}
// clang-format on

}  // namespace

std::vector<Sample> assembly_samples() {
  std::vector<Sample> all = control_shapes();
  for (const Sample& sample : value_shapes()) all.push_back(sample);
  return all;
}

}  // namespace weft::test
