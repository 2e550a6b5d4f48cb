// Variable pointers: in shared memory, in variables, and through calls.
#include "samples.h"

namespace weft::test {

// clang-format off
std::vector<Sample> pointer_samples() {
  return {
    // An item's fields take 12 bytes, and the items lie 16 apart. Neither decoration counts without explicit layout.
    {"steps_in_shared_memory", Assembly{.capabilities = "OpCapability VariablePointers  OpCapability Int64",
      .decorations = "OpDecorate %Items ArrayStride 32  OpDecorate %ItemPtr ArrayStride 24", .globals = R"(
        %long = OpTypeInt 64 0
        %Item = OpTypeStruct %long %uint
        %Items = OpTypeArray %Item %u16
        %ItemsPtr = OpTypePointer Workgroup %Items
        %ItemPtr = OpTypePointer Workgroup %Item
        %FieldPtr = OpTypePointer Workgroup %uint
        %null = OpConstantNull %ItemPtr
        %items = OpVariable %ItemsPtr Workgroup)", .body = R"(
        %own = OpAccessChain %ItemPtr %items %x
        %field = OpAccessChain %FieldPtr %own %u1
        OpStore %field %x
        OpControlBarrier %u2 %u2 %u264
        %first = OpAccessChain %ItemPtr %items %u0
        %mirror = OpISub %uint %u15 %x
        %other = OpPtrAccessChain %ItemPtr %first %mirror
        %its = OpAccessChain %FieldPtr %other %u1
        %found = OpLoad %uint %its
        %apart = OpPtrDiff %uint %own %first
        %hundreds = OpIMul %uint %apart %u100
        %sum = OpIAdd %uint %hundreds %found
        %third = OpAccessChain %ItemPtr %items %u2
        %is_third = OpPtrEqual %bool %own %third
        %maybe = OpSelect %ItemPtr %is_third %null %own
        %is_there = OpPtrNotEqual %bool %maybe %null
        %r = OpSelect %uint %is_there %sum %u9999
        OpStore %out %r
        OpReturn)"}, [](u32 x) { return x == 2 ? 9999 : 100 * x + 15 - x; }},

    // Without the capability for explicit layout, shared variables of a Block's type are apart.
    {"shared_blocks_without_layout", Assembly{.decorations = "OpDecorate %Box Block  OpMemberDecorate %Box 0 Offset 0", .globals = R"(
        %Box = OpTypeStruct %uint
        %BoxPtr = OpTypePointer Workgroup %Box
        %FieldPtr = OpTypePointer Workgroup %uint
        %a = OpVariable %BoxPtr Workgroup
        %b = OpVariable %BoxPtr Workgroup)", .body = R"(
        %in_a = OpAccessChain %FieldPtr %a %u0
        %in_b = OpAccessChain %FieldPtr %b %u0
        OpAtomicStore %in_a %u2 %u0 %u1
        OpControlBarrier %u2 %u2 %u264
        OpAtomicStore %in_b %u2 %u0 %u2
        OpControlBarrier %u2 %u2 %u264
        %r = OpLoad %uint %in_a
        OpStore %out %r
        OpReturn)"}, [](u32) { return 1; }},

    // A function fills an out param and moves a Private cursor, and the caller picks one of the two from an array.
    {"pointers_in_variables", Assembly{.capabilities = "OpCapability VariablePointers",
      .decorations = R"(OpDecorate %WordPtr ArrayStride 4
        OpDecorate %table DescriptorSet 0  OpDecorate %table Binding 1)", .globals = R"(
        %Pair = OpTypeArray %WordPtr %u2
        %PairPtr = OpTypePointer Function %Pair
        %SlotPtr = OpTypePointer Function %WordPtr
        %CursorPtr = OpTypePointer Private %WordPtr
        %finder = OpTypeFunction %uint %SlotPtr %uint
        %unary = OpTypeFunction %uint %uint
        %table = OpVariable %DataPtr StorageBuffer
        %cursor = OpVariable %CursorPtr Private)", .body = R"(
        %start = OpAccessChain %WordPtr %table %u0 %u20
        OpStore %cursor %start
        %r = OpFunctionCall %uint %pick %x
        OpStore %out %r
        OpReturn)", .functions = R"(
        %find = OpFunction %uint None %finder
        %result = OpFunctionParameter %SlotPtr
        %at = OpFunctionParameter %uint
        %find_entry = OpLabel
          %found = OpAccessChain %WordPtr %table %u0 %at
          OpStore %result %found
          %was = OpLoad %WordPtr %cursor
          %now = OpPtrAccessChain %WordPtr %was %at
          OpStore %cursor %now
          OpReturnValue %u1000
        OpFunctionEnd
        %pick = OpFunction %uint None %unary
        %n = OpFunctionParameter %uint
        %pick_entry = OpLabel
          %slot = OpVariable %SlotPtr Function
          %pair = OpVariable %PairPtr Function
          %base = OpFunctionCall %uint %find %slot %n
          %odd = OpBitwiseAnd %uint %n %u1
          %even = OpBitwiseXor %uint %odd %u1
          %one = OpAccessChain %SlotPtr %pair %odd
          %two = OpAccessChain %SlotPtr %pair %even
          OpCopyMemory %one %slot
          OpCopyMemory %two %cursor
          %big = OpShiftRightLogical %uint %n %u3
          %chosen = OpAccessChain %SlotPtr %pair %big
          %pointer = OpLoad %WordPtr %chosen
          %word = OpLoad %uint %pointer
          %sum = OpIAdd %uint %base %word
          OpReturnValue %sum
        OpFunctionEnd)"}, [](u32 x) { return 1100 + x + (x / 8 == x % 2 ? 0 : 20); }},

    // A search whose result enters the loop as null.
    {"pointer_that_starts_as_null", Assembly{.capabilities = "OpCapability VariablePointers",
      .decorations = "OpDecorate %table DescriptorSet 0  OpDecorate %table Binding 1", .globals = R"(
        %null = OpConstantNull %WordPtr
        %table = OpVariable %DataPtr StorageBuffer)", .body = R"(
        OpBranch %head
      %head = OpLabel
        %last = OpPhi %WordPtr %null %entry %here %step
        %i = OpPhi %uint %u0 %entry %next %step
        %more = OpULessThan %bool %i %x
        OpLoopMerge %after %step None
        OpBranchConditional %more %step %after
      %step = OpLabel
        %here = OpAccessChain %WordPtr %table %u0 %i
        %next = OpIAdd %uint %i %u1
        OpBranch %head
      %after = OpLabel
        %is_none = OpPtrEqual %bool %last %null
        %from = OpSelect %WordPtr %is_none %out %last
        %r = OpLoad %uint %from
        OpStore %out %r
        OpReturn)"}, [](u32 x) { return x == 0 ? 0 : 99 + x; }},

    // Large enough, and called often enough, to stay a function when it is written.
    {"in_and_out_params", [] { return from_function(R"(
      struct State { uvec2 words; bool is_odd; };
      uint stir(inout State s, uint by, out uint low) {
        low = s.words.x & 15;
        if (s.is_odd) return by;
        for (uint i = 0; i < by; ++i) {
          s.words = s.words.yx * 3 + i;  s.words ^= s.words >> 3;  s.words += s.words << 2;  s.words ^= s.words >> 5;
          s.words = s.words.yx * 5 + i;  s.words ^= s.words >> 3;  s.words += s.words << 2;  s.words ^= s.words >> 5;
        }
        s.is_odd = true;
        return 0;
      }
      uint f(uint x) {
        State s = State(uvec2(x, 0), false);
        uint a, b, c;
        return 1000 * stir(s, 0, a) + 100 * stir(s, 7, b) + stir(s, 2, c) * (a + b + c);
      })"); }, [](u32 x) { return 700 + 6 * x; }},
  };
}
// clang-format on

}  // namespace weft::test
