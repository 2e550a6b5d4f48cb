// The forms on vectors that are several instructions, or that differ between AVX2 and AVX-512.
#include <algorithm>

#include "targets/x86/encoder.h"

namespace weft::x86 {

void Encoder::fma(const std::array<FmaForm, 6>& forms) {
  enum Order : u32 { k132, k213, k231 };
  const xb::Ymm result = y(at_->result);
  const auto emit = [&](Order order, u32 in_register, u32 last) {
    with_vector(last, [&](const xb::Operand& rm) {
      (this->*forms[order + (at_->bytes == 8 ? 3 : 0)])(result, y(source(in_register)), rm);
    });
  };
  for (const u32 factor : {0U, 1U}) {
    if (source(factor).location != at_->result.location) continue;
    return is_in_memory(1 - factor) ? emit(k132, 2, 1 - factor) : emit(k213, 1 - factor, 2);
  }
  if (source(2).location != at_->result.location) with_vector(2, [&](const xb::Operand& rm) { vmovups(result, rm); });
  is_in_memory(0) ? emit(k231, 1, 0) : emit(k231, 0, 1);
}

// Any of the three may be the one that is overwritten, and any other the one in memory, since the table adapts.
void Encoder::ternary() {
  std::array<u32, 3> order{0, 1, 2};
  const auto move_to = [&](u32 place, auto is_wanted) {
    if (const auto found = std::find_if(order.begin() + (place == 0 ? 0 : 1), order.end(), is_wanted);
        found != order.end())
      std::swap(order[place], *found);
  };
  move_to(0, [&](u32 i) { return !is_in_memory(i) && source(i).location == at_->result.location; });
  move_to(2, [&](u32 i) { return is_in_memory(i); });
  const xb::Ymm result = y(at_->result);
  if (is_in_memory(order[0]) || source(order[0]).location != at_->result.location)
    with_vector(order[0], [&](const xb::Operand& rm) { vmovups(result, rm); });
  std::array<u8, 3> columns{};
  for (u32 place = 0; place < 3; ++place) columns[order[place]] = std::array<u8, 3>{0xf0, 0xcc, 0xaa}[place];
  const auto table = static_cast<u8>((columns[2] & columns[1]) | (~columns[2] & columns[0]));
  with_vector(order[2], [&](const xb::Operand& rm) { vpternlogd(result, y(source(order[1])), rm, table); });
}

void Encoder::test_lanes(const xb::Operand& second) {
  const Mnemonic mnemonic = mnemonic_of(*at_);
  const auto compare_into = [&](const auto& to) {
    const xb::Ymm first = y(source(0));
    switch (mnemonic) {
      case Mnemonic::vcmpps: return vcmpps(to, first, second, at_->imm);
      case Mnemonic::vcmppd: return vcmppd(to, first, second, at_->imm);
      case Mnemonic::vpcmpeqd: return vpcmpeqd(to, first, second);
      case Mnemonic::vpcmpeqq: return vpcmpeqq(to, first, second);
      case Mnemonic::vpcmpgtd: return vpcmpgtd(to, first, second);
      default: return vpcmpgtq(to, first, second);
    }
  };
  if (!has_evex_) return compare_into(y(at_->result));
  compare_into(k1);
  const bool is_wide = mnemonic == Mnemonic::vcmppd || mnemonic == Mnemonic::vpcmpeqq || mnemonic == Mnemonic::vpcmpgtq;
  is_wide ? vpmovm2q(y(at_->result), k1) : vpmovm2d(y(at_->result), k1);
}

void Encoder::mask_bits(const xb::Reg32& to, const Operand& mask) {
  if (!has_evex_) return vmovmskps(to, y(mask));
  vpmovd2m(k1, y(mask));
  kmovw(to, k1);
}

void Encoder::round(const xb::Operand& from) {
  const xb::Ymm result = y(at_->result);
  const auto mode = static_cast<u8>(at_->imm);
  if (mnemonic_of(*at_) == Mnemonic::vroundps)
    return has_evex_ ? vrndscaleps(result, from, mode) : vroundps(result, from, mode);
  has_evex_ ? vrndscalepd(result, from, mode) : vroundpd(result, from, mode);
}

void Encoder::insert() {
  const xb::Ymm result = y(at_->result), whole = y(source(0));
  const auto place = static_cast<u8>(at_->imm);
  with_source(
      1, [&](const Operand& operand) { return piece(operand); },
      [&](const xb::Operand& rm) {
        if (!has_evex_) return vinserti128(result, whole, rm, place);
        at_->bytes == 16 ? vinserti32x4(result, whole, rm, place)
                         : vinserti64x4(xb::Zmm(result.getIdx()), xb::Zmm(whole.getIdx()), rm, place);
      });
}

void Encoder::extract_piece(const xb::Operand& to, const Operand& from) {
  const auto place = static_cast<u8>(at_->imm);
  if (!has_evex_) return vextracti128(to, y(from), place);
  at_->bytes == 16 ? vextracti32x4(to, y(from), place) : vextracti64x4(to, xb::Zmm(y(from).getIdx()), place);
}

void Encoder::vector_load() {
  const xb::Xmm to = piece(at_->result);
  at_->bytes == 4   ? vmovd(to, ptr[address()])
  : at_->bytes == 8 ? vmovq(to, ptr[address()])
                    : vmovups(to, ptr[address()]);
}

void Encoder::masked_load() {
  if (!has_evex_) return vmaskmovps(piece(at_->result), piece(source(0)), ptr[address()]);
  vpmovd2m(k1, piece(source(0)));
  vmovups(piece(at_->result) | k1 | T_z, ptr[address()]);
}

void Encoder::masked_store() {
  if (!has_evex_) return vmaskmovps(ptr[address()], y(source(0)), y(source(1)));
  vpmovd2m(k1, y(source(0)));
  vmovups(ptr[address()] | k1, y(source(1)));
}

void Encoder::lane() {
  const xb::Address at =
      source(1) ? ptr[lane_at(source(0), q(source(1)), rdx)] : memory_of(source(0), at_->imm * at_->bytes);
  at_->bytes == 8 || mnemonic_of(*at_) == Mnemonic::ulane ? mov(r(at_->result), at)
                                                          : movsxd(q(at_->result), sized(at, 4));
}

void Encoder::vector_store() {
  const xb::Address to = ptr[address()];
  const xb::Xmm low = x(source(0));
  const auto place = static_cast<u8>(at_->imm);
  switch (at_->bytes) {
    case 4: return place == 0 ? vmovss(to, low) : vextractps(to, low, place);
    case 8: return place == 0 ? vmovlps(to, low) : vmovhps(to, low);
    default: return place == 0 ? vmovups(to, piece(source(0))) : extract_piece(to, source(0));
  }
}

void Encoder::gather() {
  const xb::Ymm result = y(at_->result), mask = y(at_->temporary);
  has_evex_ ? vpmovd2m(k1, y(source(1))) : vmovups(mask, y(source(1)));
  clear(result);
  const xb::Address from = ptr[address() + y(source(0))];
  has_evex_ ? vpgatherdd(result | k1, from) : vpgatherdd(result, from, mask);
}

void Encoder::lane_loop() {
  const bool is_gather = mnemonic_of(*at_) == Mnemonic::gather_loop;
  const xb::Reg64 offset = q(at_->temporary);
  if (is_gather) clear(y(at_->result));
  vmovups(ptr[rsp], y(is_gather ? at_->result : source(2)));
  xb::Label next, done;
  mask_bits(eax, source(0));
  test(eax, eax);
  jz(done);
  L(next);
  tzcnt(edx, eax);
  movsxd(offset, dword[lane_at(source(1), rdx, offset)]);
  if (is_gather) {
    load(offset, address() + offset);
    mov(ptr[rsp + rdx * 4], offset.cvt32());
  } else {
    mov(edx, ptr[rsp + rdx * 4]);
    store(address() + offset, rdx);
  }
  blsr(eax, eax);
  jnz(next);
  L(done);
  if (is_gather) vmovups(y(at_->result), ptr[rsp]);
}

}  // namespace weft::x86
