#include "targets/x86/instructions.h"

namespace weft::x86 {
namespace {

using codegen::kClobbersAsCall, codegen::kCommutes, codegen::kEarlyClobber, codegen::kHasEffect, codegen::kSetsFlags;

constexpr codegen::OpcodeInfo describe_opcode(std::string_view name, Form form, u8 traits) {
  constexpr u8 kFirst = 0b001, kSecond = 0b010, kFirstTwo = 0b011, kAny = 0b111;
  switch (form) {
    case Form::Yy:
    case Form::Yyi:
    case Form::Yx:
    case Form::Yh:
    case Form::Round:
    case Form::Gg:
    case Form::Extend: return {name, traits, kFirst};
    case Form::YYy:
    case Form::YYyi:
    case Form::YYyY:
    case Form::Insert:
    case Form::Test:
    case Form::Logic:
    case Form::Divide: return {name, traits, kSecond};
    case Form::Compare: return {name, traits, kFirstTwo};
    case Form::Binary: return {name, traits, kFirstTwo, 0, (traits & kCommutes) != 0 ? kFirstTwo : kFirst};
    case Form::Select: return {name, traits, kFirstTwo, 0, kFirstTwo};
    case Form::Shift: return {name, traits, 0, 0, kFirst};
    case Form::Fma:
    case Form::Ternary: return {name, traits, kAny, 0, kAny};
    case Form::Lane: return {name, traits, 0, kFirst};
    case Form::LaneLoop: return {name, traits, 0, kSecond};
    default: return {name, traits};
  }
}

constexpr codegen::OpcodeInfo with_latency(codegen::OpcodeInfo info, u8 latency) {
  info.latency = latency;
  return info;
}

constexpr codegen::OpcodeInfo kOpcodes[] = {
#define X86(mnemonic, form, latency, traits) with_latency(describe_opcode(#mnemonic, Form::form, traits), latency),
#include "targets/x86/instructions.def"
#undef X86
};

}  // namespace

constexpr codegen::Architecture kAvx2{registers_with(16, 32), kOpcodes}, kAvx512{registers_with(32, 64), kOpcodes};

}  // namespace weft::x86
