#include "targets/aarch64/instructions.h"

namespace weft::aarch64 {
namespace {

using codegen::kClobbersAsCall, codegen::kEarlyClobber, codegen::kHasEffect, codegen::kSetsFlags, codegen::kTakesPart;

// The copy that precedes work in place must not overwrite another source, and may as well be a load.
constexpr codegen::OpcodeInfo describe_opcode(std::string_view name, Form form, u8 traits) {
  constexpr u8 kFirst = 0b001, kAny = 0b111;
  const auto in_place = static_cast<u8>(traits | kEarlyClobber);
  switch (form) {
    case Form::InPlace: return {.name = name, .traits = in_place, .may_be_in_memory = kFirst, .tied = kFirst};
    case Form::Blend: return {.name = name, .traits = traits, .tied = kAny};
    case Form::AnyLane: return {.name = name, .traits = traits, .must_be_in_memory = kFirst};
    case Form::Run2: return {.name = name, .traits = traits, .run = 2};
    case Form::Run3: return {.name = name, .traits = traits, .run = 3};
    case Form::Run4: return {.name = name, .traits = traits, .run = 4};
    default: return {name, traits};
  }
}

constexpr codegen::OpcodeInfo kOpcodes[] = {
#define A64(mnemonic, form, traits, ...) describe_opcode(#mnemonic, Form::form, traits),
#include "targets/aarch64/instructions.def"
#undef A64
};

}  // namespace

constexpr codegen::Architecture kArchitecture{kRegisters, kOpcodes};

}  // namespace weft::aarch64
