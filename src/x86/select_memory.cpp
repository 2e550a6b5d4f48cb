// Scalar accesses, and gathers and scatters of one field. No pattern touches a byte that no lane asks for, unless
// it lies between two that do, or in scratch memory.
#include <algorithm>

#include "x86/selector.h"

namespace weft::x86 {

using namespace ir;

Selector::Address Selector::address(const Inst& access, bool may_use_index) {
  const i32 displacement = immediate(access.args[1]).value();
  const Inst& pointer = in_[access.args[0]];
  const bool is_sum = pointer.op == Op::Iadd && !in_.constant(pointer.args[1]);
  if (may_use_index && is_sum && in_[pointer.region].loop_depth == in_[region_].loop_depth)
    return {gpr(pointer.args[0]), gpr(pointer.args[1]), displacement};
  return {gpr(access.args[0]), Reg(), displacement};
}

Instr& Selector::add_access(M mnemonic, const Address& at, u32 bytes, std::initializer_list<Reg> sources, i64 imm) {
  Instr& instr = add(mnemonic, sources, imm);
  instr.uses[Instr::kBase] = at.base;
  instr.uses[Instr::kIndex] = at.index;
  instr.displacement = at.displacement;
  instr.bytes = bytes;
  instr.is_pinned = is_volatile_;
  return instr;
}

Reg Selector::vload(M mnemonic, const Address& at, u32 bytes, Reg first, i64 imm) {
  Instr& instr = add_access(mnemonic, at, bytes, {first}, imm);
  instr.memory_source = first ? 1 : 0;
  return result(instr, Bank::Vector);
}

void Selector::select_load(Value value) {
  const Inst& inst = in_[value];
  const auto how = inst.as<Access>();
  const Address at = address(inst);
  Forms& forms = forms_[value];
  if (!is_float(inst.type)) forms.gpr = result(add_access(M::load, at, how.bytes), Bank::Gpr);
  // Loading again is the cheapest broadcast, if the memory cannot have changed.
  if (is_float(inst.type) || (how.bytes == byte_size(inst.type) && how.is_coherent == 0))
    forms.vector.fill(vload(how.bytes == 8 ? M::vpbroadcastq : M::vpbroadcastd, at));
  if (how.bytes == 2 && how.is_coherent == 0) forms.shorts = vload(M::vpbroadcastw, at);
}

void Selector::select_store(Value store) {
  const Inst& inst = in_[store];
  const Value value = inst.args[3];
  if (const Inst& sum = in_[value]; sum.op == Op::Iadd && inst.as<Access>().bytes == byte_size(sum.type)) {
    for (const u32 i : {0U, 1U}) {
      const Inst& old = in_[sum.args[i]];
      const bool is_update = old.op == Op::LoadAt && old.next == value && sum.next == store &&
                             old.args[0] == inst.args[0] && old.args[1] == inst.args[1] &&
                             old.as<Access>().bytes == byte_size(sum.type);
      if (!is_update) continue;
      const auto imm = immediate(sum.args[1 - i]);
      add_access(M::add_to, address(inst), byte_size(sum.type), {imm ? Reg() : gpr(sum.args[1 - i])}, imm.value_or(0));
      return;
    }
  }
  const bool is_real = is_float(in_.type(value));
  add_access(is_real ? M::vstore : M::store, address(inst), inst.as<Access>().bytes,
             {is_real ? vec(value) : gpr(value)});
}

void Selector::select_atomic(Value value) {
  const Inst& inst = in_[value];
  const auto how = inst.as<Access>();
  const M mnemonic = how.atomic == AtomicKind::Add        ? M::xadd
                     : how.atomic == AtomicKind::Exchange ? M::xchg
                                                          : M::cmpxchg;
  const Reg comparand = mnemonic == M::cmpxchg ? gpr(inst.args[4]) : Reg();
  forms_[value].gpr = result(add_access(mnemonic, address(inst), how.bytes, {gpr(inst.args[3]), comparand}), Bank::Gpr);
}

Selector::Lanes::Lanes(Selector& selector, const Inst& access)
    : how(access.as<Access>()), offsets(access.args[2]), table(selector.constant_lanes(offsets)), selector_(selector) {
  constexpr u32 kMaxOffset = 1 << 28;
  if (table && (std::ranges::min(*table) != 0 || std::ranges::max(*table) > kMaxOffset)) table.reset();
  const bool is_masked = !selector.in_.is_constant(access.args[3], 1);
  if (is_masked && !(how.bytes == 4 && has_stride(4))) table.reset();
  start = selector.address(access, table.has_value());
}

bool Selector::Lanes::has_stride(u32 stride, u32 count) const {
  for (u32 lane = 0; table && lane < kLanes; ++lane)
    if ((*table)[lane] != (*table)[lane - lane % count] + lane % count * stride) return false;
  return table.has_value();
}

u32 Selector::Lanes::twins_of(u32 lane) const {
  u32 twins = 1 << lane;
  for (u32 other = 0; table && other < kLanes; ++other) twins |= ((*table)[other] == (*table)[lane]) << other;
  return twins;
}

u32 Selector::Lanes::span(u32 bytes) const { return std::ranges::max(*table) + bytes; }

Selector::Address Selector::Lanes::operator[](u32 lane) {
  if (table) return start.plus((*table)[lane]);
  return {start.base, selector_.g(M::lane, Type::I32, {selector_.vec(offsets)}, lane), start.displacement};
}

void Selector::select_gather(const Inst& inst) {
  Lanes lanes(*this, inst);
  const Value first = inst.results[0], mask = inst.args[3];
  // In cold code, one instruction matters more than a few cycles.
  const bool prefers_instruction = is_cold_ && !lanes.table && inst.results.size() == 1 && lanes.how.bytes == 4;
  if (in_.is_constant(mask, 1) && !prefers_instruction) {
    if (inst.results.size() == 2) return gather_pairs(lanes, inst.results);
    if (inst.results.size() > 2) return gather_quads(lanes, inst.results);
    return lanes.how.bytes == 4 ? define_vector(first, {gather_words(lanes)}) : gather_narrow(lanes, first);
  }
  if (lanes.table) return define_vector(first, {vload(M::vmaskmovps, lanes.start, kVectorBytes, vec(mask))});
  const bool is_word = lanes.how.bytes == 4;
  const Reg offsets = vec(lanes.offsets), on = vec(mask);
  Instr& gather = is_word ? add_access(M::vpgatherdd, lanes.start, 4, {offsets, on})
                          : add_access(M::gather_loop, lanes.start, lanes.how.bytes, {on, offsets});
  gather.temporary = new_reg(is_word ? Bank::Vector : Bank::Gpr);
  define_vector(first, {result(gather, Bank::Vector)});
}

Reg Selector::load_halves(const Address& low, const Address& high) {
  return vload(M::vinserti128, high, 16, vload(M::vload, low, 16), 1);
}

Reg Selector::gather_words(Lanes& lanes) {
  if (lanes.has_stride(4)) return vload(M::vload, lanes.start);
  if (lanes.has_stride(4, 4)) return load_halves(lanes[0], lanes[4]);
  if (const Reg nearby = gather_nearby_words(lanes)) return nearby;

  return blend_of_loads(lanes, M::vpbroadcastd);
}

// Eight loads beat the gather instruction where it is microcode, as on Zen 3.
// Two chains of blends keep the latency down.
Reg Selector::blend_of_loads(Lanes& lanes, M broadcast) {
  std::array<Reg, 2> chains;
  u32 done = 0, second_chain = 0, count = 0;
  for (u32 lane = 0; lane < kLanes; ++lane) {
    if ((done >> lane & 1) != 0) continue;
    const u32 twins = lanes.twins_of(lane);
    const Reg word = vload(broadcast, lanes[lane]);
    Reg& chain = chains[count % 2];
    chain = chain ? v(M::vpblendd, {chain, word}, twins) : word;
    done |= twins;
    second_chain |= count++ % 2 * twins;
  }
  return chains[1] ? v(M::vpblendd, {chains[0], chains[1]}, second_chain) : chains[0];
}

// Words that lie within two vectors' length come from wide loads and permutes.
Reg Selector::gather_nearby_words(Lanes& lanes) {
  if (!lanes.table || std::ranges::any_of(*lanes.table, [](u32 offset) { return offset % 4 != 0; })) return {};
  const u32 span = lanes.span(4);
  const auto permuted = [&](Reg loaded, u32 from) {
    VectorBits indices;
    std::ranges::transform(*lanes.table, indices.begin(), [&](u32 offset) { return (offset - from) / 4 % kLanes; });
    return v(M::vpermd, {constant(indices), loaded});
  };
  if (span <= 8 || span > 2 * kVectorBytes) return {};
  if (span == 16 || span == kVectorBytes || (span < kVectorBytes && lanes.has_slack()))
    return permuted(vload(M::vload, lanes.start, span == 16 ? 16 : kVectorBytes), 0);
  if (span < kVectorBytes) return {};
  u32 upper = 0;
  for (u32 lane = 0; lane < kLanes; ++lane) upper |= ((*lanes.table)[lane] >= kVectorBytes) << lane;
  const u32 from = span - kVectorBytes;
  return v(M::vpblendd,
           {permuted(vload(M::vload, lanes.start), 0), permuted(vload(M::vload, lanes.start.plus(from)), from)}, upper);
}

void Selector::gather_narrow(Lanes& lanes, Value field) {
  const u32 bytes = lanes.how.bytes;
  if (lanes.has_stride(0))
    return define_vector(field, {broadcast(result(add_access(M::load, lanes.start, bytes), Bank::Gpr), Type::I32)});
  const M widen = bytes == 1 ? M::vpmovzxbd : M::vpmovzxwd;
  if (lanes.has_stride(bytes)) {
    if (bytes == 2) forms_[field].shorts = vload(M::vload, lanes.start, 16);
    return define_vector(field, {vload(widen, lanes.start)});
  }
  if (lanes.twins_of(0) != 1) {
    const Reg repeats = blend_of_loads(lanes, bytes == 1 ? M::vpbroadcastb : M::vpbroadcastw);
    return define_vector(field, {v(M::vpsrld, {repeats}, 32 - 8 * bytes)});
  }
  Reg packed = repeated(0);
  for (u32 lane = 0; lane < kLanes; ++lane)
    packed = vload(bytes == 1 ? M::vpinsrb : M::vpinsrw, lanes[lane], bytes, packed, lane);
  if (bytes == 2) forms_[field].shorts = packed;
  define_vector(field, {v(widen, {packed})});
}

void Selector::select_scatter(const Inst& inst) {
  Lanes lanes(*this, inst);
  const Value mask = inst.args[3], value = inst.args[4];
  if (in_.is_constant(mask, 1))
    return inst.args.size() == 5 ? scatter_field(lanes, value) : scatter_records(lanes, inst.args.subspan(4));
  if (lanes.table) {
    add_access(M::vmaskstore, lanes.start, kVectorBytes, {vec(mask), vec(value)});
    return;
  }
  const Reg temporary = new_reg(Bank::Gpr);
  add_access(M::scatter_loop, lanes.start, lanes.how.bytes, {vec(mask), vec(lanes.offsets), vec(value)}).temporary =
      temporary;
}

void Selector::scatter_field(Lanes& lanes, Value value) {
  const u32 bytes = lanes.how.bytes;
  if (lanes.has_stride(bytes)) {
    Reg packed = bytes == 4 ? vec(value) : shorts(value);
    if (bytes == 1) packed = v(M::vpshufb, {packed, repeated(0x0e0c0a0806040200, 64)});
    add_access(M::vstore, lanes.start, bytes * kLanes, {packed});
  } else if (bytes == 4 && lanes.has_stride(4, 4)) {
    for (const u32 half : {0U, 1U}) add_access(M::vstore, lanes[4 * half], 16, {vec(value)}, half);
  } else {
    for (u32 lane = lanes.has_stride(0) ? kLanes - 1 : 0; lane < kLanes; ++lane)
      add_access(M::store, lanes[lane], bytes, {extract(value, lane)});
  }
}

}  // namespace weft::x86
