// The forms on general registers, most of which overwrite an operand.
#include "targets/x86/encoder.h"

namespace weft::x86 {

void Encoder::load(const xb::Reg64& to, const xb::RegExp& from) {
  if (mnemonic_of(*at_) == Mnemonic::load_signed) return movsxd(to, dword[from]);
  if (at_->bytes >= 4) return mov(r(to.getIdx()), ptr[from]);
  movzx(to.cvt32(), at_->bytes == 1 ? byte[from] : word[from]);
}

void Encoder::add_to() {
  const xb::Address to = sized(ptr[address()], at_->bytes);
  source(0) ? add(to, r(source(0))) : add(to, static_cast<u32>(at_->imm));
}

void Encoder::atomic() {
  const xb::Reg32e old = r(kRax);
  mov(old, r(source(mnemonic_of(*at_) == Mnemonic::cmpxchg ? 1 : 0)));
  if (mnemonic_of(*at_) != Mnemonic::xchg) lock();
  if (mnemonic_of(*at_) == Mnemonic::xchg) xchg(ptr[address()], old);
  if (mnemonic_of(*at_) == Mnemonic::xadd) xadd(ptr[address()], old);
  if (mnemonic_of(*at_) == Mnemonic::cmpxchg) cmpxchg(ptr[address()], r(source(0)));
  mov(r(at_->result), old);
}

void Encoder::copy_source(const xb::Reg32e& to, u32 i) {
  if (source(i).location != to.getIdx()) with_gpr(i, [&](const xb::Operand& rm) { mov(to, rm); });
}

template <class Second>
void Encoder::apply(const xb::Reg32e& to, const Second& second) {
  switch (mnemonic_of(*at_)) {
    case Mnemonic::add: return add(to, second);
    case Mnemonic::sub: return sub(to, second);
    case Mnemonic::and_: return and_(to, second);
    case Mnemonic::or_: return or_(to, second);
    default: return xor_(to, second);
  }
}

void Encoder::binary() {
  const xb::Reg32e result = r(at_->result);
  const auto imm = static_cast<i32>(at_->imm);
  const Mnemonic mnemonic = mnemonic_of(*at_);
  const bool is_in_place = source(0).location == at_->result.location || source(1).location == at_->result.location;
  if (mnemonic == Mnemonic::add && !is_in_place && !is_in_memory(0) && !is_in_memory(1))
    return lea(result, ptr[source(1) ? q(source(0)) + q(source(1)) : q(source(0)) + static_cast<size_t>(i64{imm})]);
  if (!source(1)) {
    if (mnemonic == Mnemonic::imul && imm != -1)
      return with_gpr(0, [&](const xb::Operand& rm) { imul(result, rm, imm); });
    copy_source(result, 0);
    return mnemonic == Mnemonic::imul ? neg(result) : apply(result, static_cast<u32>(imm));
  }
  const bool holds_second = source(1).location == at_->result.location;
  const u32 first = holds_second && code_.info(*at_).has(codegen::kCommutes) ? 1 : 0;
  const xb::Reg32e work = holds_second && first == 0 ? r(kRax) : result;
  copy_source(work, first);
  with_gpr(1 - first, [&](const xb::Operand& rm) { mnemonic == Mnemonic::imul ? imul(work, rm) : apply(work, rm); });
  if (work != result) mov(result, work);
}

void Encoder::shift() {
  const xb::Reg32e result = r(at_->result);
  const Mnemonic mnemonic = mnemonic_of(*at_);
  if (source(1)) {
    const xb::Reg32e value = r(source(0)), count = r(source(1));
    return mnemonic == Mnemonic::shl   ? shlx(result, value, count)
           : mnemonic == Mnemonic::shr ? shrx(result, value, count)
                                       : sarx(result, value, count);
  }
  const int count = static_cast<int>(at_->imm & (8 * at_->bytes - 1));
  copy_source(result, 0);
  mnemonic == Mnemonic::shl ? shl(result, count) : mnemonic == Mnemonic::shr ? shr(result, count) : sar(result, count);
}

void Encoder::extend() {
  const xb::Reg64 result = q(at_->result);
  const auto from = [&](const xb::Operand& rm) {
    mnemonic_of(*at_) == Mnemonic::movsxd ? movsxd(result, rm) : mov(result.cvt32(), rm);
  };
  is_in_memory(0) ? from(sized(memory_of(source(0)), 4)) : from(q(source(0)).cvt32());
}

// The instruction traps on a divisor of 0, and of -1 with the least dividend.
void Encoder::divide() {
  const bool is_signed = mnemonic_of(*at_) == Mnemonic::idiv, wants_remainder = at_->imm != 0;
  const xb::Reg32e quotient = r(kRax), remainder = r(kRdx);
  with_gpr(1, [&](const xb::Operand& rm) { mov(remainder, rm); });
  mov(ptr[rsp], remainder);
  xb::Label not_zero, ordinary, done;
  test(remainder, remainder);
  jnz(not_zero);
  or_(quotient, -1);
  mov(remainder, r(source(0)));
  jmp(done);
  L(not_zero);
  mov(quotient, r(source(0)));
  if (is_signed) {
    inc(remainder);
    jnz(ordinary);
    neg(quotient);
    jmp(done);
    L(ordinary);
    at_->bytes == 8 ? cqo() : cdq();
  } else {
    xor_(edx, edx);
  }
  const xb::Address divisor = sized(ptr[rsp], at_->bytes);
  is_signed ? idiv(divisor) : div(divisor);
  L(done);
  mov(r(at_->result), wants_remainder ? remainder : quotient);
}

void Encoder::compare() {
  if (source(1))
    return with_gpr(
        0, [&](const xb::Operand& first) { with_gpr(1, [&](const xb::Operand& second) { cmp(first, second); }); });
  if (!is_in_memory(0))
    return at_->imm == 0 ? test(r(source(0)), r(source(0))) : cmp(r(source(0)), static_cast<u32>(at_->imm));
  cmp(sized(memory_of(source(0)), at_->bytes), static_cast<u32>(at_->imm));
}

void Encoder::set() {
  for (const int byte : {0x0f, 0x90 + at_->condition, 0xc0}) db(byte);  // setcc al
  movzx(q(at_->result).cvt32(), al);
}

void Encoder::select() {
  const xb::Reg32e result = r(at_->result);
  const u32 kept = source(1).location == at_->result.location ? 1 : 0;
  copy_source(result, kept);
  with_gpr(1 - kept, [&](const xb::Operand& rm) {
    switch (kept == 0 ? at_->condition : opposite(at_->condition)) {
      case kBelow: return cmovb(result, rm);
      case kNotBelow: return cmovae(result, rm);
      case kEqual: return cmove(result, rm);
      case kNotEqual: return cmovne(result, rm);
      case kNotAbove: return cmovbe(result, rm);
      case kAbove: return cmova(result, rm);
      case kLess: return cmovl(result, rm);
      case kNotLess: return cmovge(result, rm);
      case kNotGreater: return cmovle(result, rm);
      default: return cmovg(result, rm);
    }
  });
}

}  // namespace weft::x86
