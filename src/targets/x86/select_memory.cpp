// Scalar accesses, and gathers and scatters of one field. No pattern touches a byte that no lane asks for, unless
// it lies between two that do, or in scratch memory.
#include <algorithm>
#include <bit>

#include "targets/x86/selector.h"

namespace weft::x86 {

using namespace ir;

constexpr std::array<u32, kMostLanes> kLaneNumbers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

Selector::Address Selector::address(const Inst& access, bool may_use_index) {
  i32 displacement = immediate(access.offset()).value();
  const Value pointer = without_constant(access.base(), displacement);
  const Inst& sum = in_[pointer];
  const bool is_sum = sum.op == Op::Iadd && !in_.constant(sum.right());
  if (!may_use_index || !is_sum || in_[sum.region].loop_depth != in_[region_].loop_depth)
    return {gpr(pointer), Reg(), displacement};
  const Value base = without_constant(sum.left(), displacement), index = without_constant(sum.right(), displacement);
  return {gpr(base), gpr(index), displacement};
}

Instr& Selector::add_access(M mnemonic, const Address& at, u32 bytes, std::initializer_list<Reg> sources, i64 imm) {
  Instr& instr = add(mnemonic, sources, imm);
  instr.base() = at.base;
  instr.index() = at.index;
  instr.displacement = at.displacement;
  instr.bytes = bytes;
  instr.is_pinned = is_volatile_;
  return instr;
}

Reg Selector::vload(M mnemonic, const Address& at, u32 bytes, Reg first, i64 imm) {
  Instr& instr = add_access(mnemonic, at, bytes != 0 ? bytes : vector_bytes(), {first}, imm);
  instr.memory_source = first ? 1 : 0;
  return result(instr, Bank::Vector);
}

void Selector::select_load(Value value) {
  const Inst& inst = in_[value];
  const auto how = inst.as<Access>();
  const Address at = address(inst);
  Forms& forms = forms_[value];
  if (!is_float(inst.type)) forms.gpr = result(add_access(M::load, at, how.bytes), Bank::General);
  // Loading again is the cheapest broadcast, if the memory cannot have changed.
  if (is_float(inst.type) || (how.bytes == byte_size(inst.type) && how.is_coherent == 0))
    forms.vector.fill(vload(how.bytes == 8 ? M::vpbroadcastq : M::vpbroadcastd, at));
  if (how.bytes == 2 && how.is_coherent == 0) forms.shorts = vload(M::vpbroadcastw, at);
}

void Selector::select_store(Value store) {
  const Inst& inst = in_[store];
  const Value value = inst.stored();
  if (const Inst& sum = in_[value]; sum.op == Op::Iadd && inst.as<Access>().bytes == byte_size(sum.type)) {
    for (const u32 i : {0U, 1U}) {
      const Inst& old = in_[sum.args[i]];
      const bool is_update = old.op == Op::LoadAt && old.next == value && sum.next == store &&
                             old.base() == inst.base() && old.offset() == inst.offset() &&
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
  const Reg comparand = mnemonic == M::cmpxchg ? gpr(inst.comparand()) : Reg();
  forms_[value].gpr =
      result(add_access(mnemonic, address(inst), how.bytes, {gpr(inst.stored()), comparand}), Bank::General);
}

Selector::Lanes::Lanes(Selector& selector, const Inst& access)
    : LanePattern(selector.pattern_of(access)),
      how(access.as<Access>()),
      offsets(access.lane_offsets()),
      selector_(selector) {
  const bool is_masked = !selector.in_.is_constant(access.mask(), 1);
  if (is_masked && !(how.bytes == 4 && has_stride(4))) table.reset();
  if (!selector.in_[access.base()].is_vector) {
    start = selector.address(access, table.has_value());
    if (const auto found = selector.still_in_memory_.find(offsets.index); found != selector.still_in_memory_.end())
      offsets_in_memory_ = found->second;
    return;
  }
  assert(!is_masked && has_stride(0));
  pointers = access.base();
  table.reset();
  start.displacement = selector.immediate(access.offset()).value();
}

Selector::Address Selector::Lanes::operator[](u32 lane) {
  if (table) return start.plus((*table)[lane]);
  if (pointers) return {selector_.extract(pointers, lane), Reg(), start.displacement};
  if (offsets_in_memory_) {
    Instr& load = selector_.add_access(M::load_signed, offsets_in_memory_->plus(4 * lane), 4);
    return {start.base, selector_.result(load, Bank::General), start.displacement};
  }
  return {start.base, selector_.g(M::lane, Type::I32, {selector_.vec(offsets)}, lane), start.displacement};
}

void Selector::select_gather(const Inst& inst) {
  Lanes lanes(*this, inst);
  const Value first = inst.results[0], mask = inst.mask();
  if (inst.results.size() == 1 && lanes.how.bytes == 4 && lanes.has_stride(4) && in_.is_constant(mask, 1) &&
      simd::is_scratch(lanes.how.space))
    still_in_memory_.emplace(first.index, lanes.start);
  // In cold code, one instruction matters more than a few cycles.
  const bool prefers_instruction =
      is_cold_ && !lanes.table && !lanes.pointers && inst.results.size() == 1 && lanes.how.bytes == 4;
  if (in_.is_constant(mask, 1) && !prefers_instruction) {
    if (inst.results.size() == 2) return gather_pairs(lanes, inst.results);
    if (inst.results.size() > 2) return gather_quads(lanes, inst.results);
    return lanes.how.bytes == 4 ? define_vector(first, {gather_words(lanes)}) : gather_narrow(lanes, first);
  }
  if (lanes.table) return define_vector(first, {vload(M::vmaskmovps, lanes.start, vector_bytes(), vec(mask))});
  const bool is_word = lanes.how.bytes == 4;
  const Reg offsets = vec(lanes.offsets), on = vec(mask);
  Instr& gather = is_word ? add_access(M::vpgatherdd, lanes.start, 4, {offsets, on})
                          : add_access(M::gather_loop, lanes.start, lanes.how.bytes, {on, offsets});
  gather.temporary = new_reg(is_word ? Bank::Vector : Bank::General);
  define_vector(first, {result(gather, Bank::Vector)});
}

/// A vector of runs of `bytes` each, which start at the addresses of lane `first` and of those a run after it.
Reg Selector::load_runs(Lanes& lanes, u32 first, u32 bytes) {
  Reg runs = vload(M::vload, lanes[first], bytes);
  for (u32 run = 1; run < vector_bytes() / bytes; ++run)
    runs = vload(M::vinsert, lanes[first + run * bytes / 4], bytes, runs, run);
  return runs;
}

/// The `bytes` at each of those lanes' addresses, one after another.
Reg Selector::load_singly(Lanes& lanes, std::span<const u32> which, u32 bytes) {
  const M insertion = bytes == 1 ? M::vpinsrb : bytes == 2 ? M::vpinsrw : bytes == 4 ? M::vpinsrd : M::vpinsrq;
  const u32 in_block = std::min<u32>(16 / bytes, which.size());
  Reg all;
  for (u32 first = 0; first < which.size(); first += in_block) {
    Reg block = bytes < 4 ? repeated(0) : vload(M::vload, lanes[which[first]], bytes);
    for (u32 i = bytes < 4 ? 0 : 1; i < in_block; ++i)
      block = vload(insertion, lanes[which[first + i]], bytes, block, i);
    all = all ? insert(all, block, 16, first / in_block) : block;
  }
  return all;
}

Reg Selector::gather_words(Lanes& lanes) {
  for (u32 run = lanes_; run >= 4; run /= 2)
    if (lanes.has_stride(4, run)) return load_runs(lanes, 0, 4 * run);
  if (const Reg nearby = gather_nearby_words(lanes)) return nearby;
  // AVX-512 has no blend by an immediate.
  if (has_evex() && lanes.twins_of(0) == 1) return load_singly(lanes, std::span(kLaneNumbers).first(lanes_), 4);
  return blend_of_loads(lanes, M::vpbroadcastd);
}

// Eight loads beat the gather instruction where it is microcode, as on Zen 3.
// Two chains of blends keep the latency down.
Reg Selector::blend_of_loads(Lanes& lanes, M broadcast) {
  std::array<Reg, 2> chains;
  u32 done = 0, second_chain = 0, count = 0;
  for (u32 lane = 0; lane < lanes_; ++lane) {
    if ((done >> lane & 1) != 0) continue;
    const u32 twins = lanes.twins_of(lane);
    const Reg word = vload(broadcast, lanes[lane]);
    Reg& chain = chains[count % 2];
    chain = chain ? blend_lanes(chain, word, twins) : word;
    done |= twins;
    second_chain |= count++ % 2 * twins;
  }
  return chains[1] ? blend_lanes(chains[0], chains[1], second_chain) : chains[0];
}

// Words that lie within two vectors' length come from wide loads and permutes.
Reg Selector::gather_nearby_words(Lanes& lanes) {
  if (!lanes.table || std::ranges::any_of(*lanes.table, [](u32 offset) { return offset % 4 != 0; })) return {};
  const u32 span = lanes.span(4);
  const auto permuted = [&](Reg loaded, u32 from) {
    VectorBits indices;
    std::ranges::transform(*lanes.table, indices.begin(), [&](u32 offset) { return (offset - from) / 4 % lanes_; });
    return v(M::vpermd, {constant(indices), loaded});
  };
  if (span <= 8 || span > 2 * vector_bytes()) return {};
  const bool is_whole_load = span >= 16 && span <= vector_bytes() && std::has_single_bit(span);
  if (is_whole_load || (span < vector_bytes() && lanes.has_slack()))
    return permuted(vload(M::vload, lanes.start, is_whole_load ? span : vector_bytes()), 0);
  if (span < vector_bytes()) return {};
  u32 upper = 0;
  for (u32 lane = 0; lane < lanes_; ++lane) upper |= ((*lanes.table)[lane] >= vector_bytes()) << lane;
  const u32 from = span - vector_bytes();
  return blend_lanes(permuted(vload(M::vload, lanes.start), 0), permuted(vload(M::vload, lanes.start.plus(from)), from),
                     upper);
}

void Selector::gather_narrow(Lanes& lanes, Value field) {
  const u32 bytes = lanes.how.bytes;
  if (lanes.has_stride(0))
    return define_vector(field, {broadcast(result(add_access(M::load, lanes.start, bytes), Bank::General), Type::I32)});
  const M widen = bytes == 1 ? M::vpmovzxbd : M::vpmovzxwd;
  if (lanes.has_stride(bytes)) {
    if (bytes == 2) forms_[field].shorts = vload(M::vload, lanes.start, vector_bytes() / 2);
    return define_vector(field, {vload(widen, lanes.start)});
  }
  if (lanes.twins_of(0) != 1) {
    const Reg repeats = blend_of_loads(lanes, bytes == 1 ? M::vpbroadcastb : M::vpbroadcastw);
    return define_vector(field, {v(M::vpsrld, {repeats}, 32 - 8 * bytes)});
  }
  const Reg packed = load_singly(lanes, std::span(kLaneNumbers).first(lanes_), bytes);
  if (bytes == 2) forms_[field].shorts = packed;
  define_vector(field, {v(widen, {packed})});
}

void Selector::select_scatter(const Inst& inst) {
  Lanes lanes(*this, inst);
  const Value mask = inst.mask(), value = inst.scattered().front();
  if (in_.is_constant(mask, 1))
    return inst.scattered().size() == 1 ? scatter_field(lanes, value) : scatter_records(lanes, inst.scattered());
  if (lanes.table) {
    add_access(M::vmaskstore, lanes.start, vector_bytes(), {vec(mask), vec(value)});
    return;
  }
  const Reg temporary = new_reg(Bank::General);
  add_access(M::scatter_loop, lanes.start, lanes.how.bytes, {vec(mask), vec(lanes.offsets), vec(value)}).temporary =
      temporary;
}

void Selector::scatter_field(Lanes& lanes, Value value) {
  const u32 bytes = lanes.how.bytes;
  if (lanes.has_stride(bytes)) {
    Reg packed = bytes == 4 ? vec(value) : shorts(value);
    if (bytes == 1)
      packed = has_evex() ? v(M::vpmovdb, {vec(value)}) : v(M::vpshufb, {packed, repeated(0x0e0c0a0806040200, 64)});
    add_access(M::vstore, lanes.start, bytes * lanes_, {packed});
  } else if (bytes == 4 && lanes.has_stride(4, 4)) {
    const u32 run = lanes.has_stride(4, 8) ? 8 : 4;
    for (u32 i = 0; i < lanes_ / run; ++i) add_access(M::vstore, lanes[run * i], 4 * run, {vec(value)}, i);
  } else {
    for (u32 lane = lanes.has_stride(0) ? lanes_ - 1 : 0; lane < lanes_; ++lane)
      add_access(M::store, lanes[lane], bytes, {extract(value, lane)});
  }
}

}  // namespace weft::x86
