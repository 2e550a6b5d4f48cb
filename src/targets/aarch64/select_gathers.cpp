// Gathers and scatters. NEON has neither, nor a masked access, so what is not consecutive goes lane by lane. No pattern
// touches a byte that no lane asks for, unless it lies between two that do, or in scratch memory.
#include <algorithm>

#include "simd/queries.h"
#include "targets/aarch64/selector.h"

namespace weft::aarch64 {

using namespace ir;

/// Where each lane of a gather or scatter goes.
class Selector::Lanes : public LanePattern {
 public:
  Lanes(Selector& selector, const Inst& access)
      : LanePattern(selector.pattern_of(access)),
        how(access.as<Access>()),
        offsets(access.lane_offsets()),
        selector_(selector) {
    if (!selector.in_[access.base()].is_vector) {
      start = selector.address(access);
      return;
    }
    pointers_ = access.base();
    table.reset();
    start.displacement = selector.immediate(access.offset()).value();
  }

  const Access how;
  const Value offsets;
  Address start;

  bool has_slack() const { return simd::is_scratch(how.space); }

  /// Of the field at `offset` in each lane's record.
  std::array<Address, kLanes> addresses(u32 offset = 0) {
    const Address field = start.plus(offset);
    const Reg base = table || pointers_ ? Reg() : selector_.pointer_to(field);
    std::array<Address, kLanes> all;
    for (u32 lane = 0; lane < kLanes; ++lane) {
      if (table) {
        all[lane] = field.plus((*table)[lane]);
        continue;
      }
      Reg& own = extracted_[lane];
      if (!own)
        own = pointers_ ? selector_.extract(pointers_, lane)
                        : selector_.g(M::smov, Type::I32, {selector_.vec(offsets)}, lane);
      all[lane] = pointers_ ? Address{own, Reg(), field.displacement} : Address{base, own};
    }
    return all;
  }

 private:
  Selector& selector_;
  Value pointers_;  // where each lane has its own base, and no offset
  std::array<Reg, kLanes> extracted_;
};

Instr& Selector::add_masked(M mnemonic, Lanes& lanes, Value mask, Reg values) {
  const Reg on = packed_mask(vec(mask));
  if (lanes.table && lanes.has_stride((*lanes.table)[1]))
    return add_access(mnemonic, lanes.start, lanes.how.bytes, {on, Reg(), values}, (*lanes.table)[1]);
  const Address start{pointer_to(lanes.start)};
  return add_access(mnemonic, start, lanes.how.bytes, {on, vec(lanes.offsets), values});
}

std::array<Reg, 4> Selector::transpose(const std::array<Reg, 4>& rows) {
  const Pair upper = interleave(rows[0], rows[1]), lower = interleave(rows[2], rows[3]);
  std::array<Reg, 4> columns;
  for (u32 i = 0; i < 4; ++i) columns[i] = v(i % 2 == 0 ? M::zip1 : M::zip2, {upper[i / 2], lower[i / 2]}, 8);
  return columns;
}

// Gathers.

void Selector::select_gather(const Inst& inst) {
  Lanes lanes(*this, inst);
  const Value first = inst.results[0];
  const u32 bytes = lanes.how.bytes;
  if (!in_.is_constant(inst.mask(), 1))
    return define_vector(first, {result(add_masked(M::gather, lanes, inst.mask()), Bank::Vector)});
  if (inst.results.size() > 1) return gather_records(lanes, inst.results);
  if (!lanes.has_stride(bytes)) return define_vector(first, {gather_field(lanes)});
  if (bytes == 4) return define_vector(first, {load_vector(within_reach_of_pairs(lanes.start))});
  const Reg run = vload(lanes.start, kLanes * bytes);
  define_vector(first, {v(M::uxtl_4s, {forms_[first].shorts = bytes == 2 ? run : v(M::uxtl_8h, {run})})});
}

// Each goes to the bottom of a register of its own, so that no load waits for another.
std::array<Reg, kLanes> Selector::load_each(Lanes& lanes, u32 bytes, u32 offset) {
  const std::array<Address, kLanes> at = lanes.addresses(offset);
  std::array<Reg, kLanes> loaded;
  for (u32 lane = 0; lane < kLanes; ++lane) {
    const u32 first_twin = std::countr_zero(lanes.twins_of(lane));
    loaded[lane] = first_twin < lane ? loaded[first_twin] : vload(at[lane], bytes);
  }
  return loaded;
}

Reg Selector::gather_field(Lanes& lanes, u32 offset) {
  const u32 bytes = lanes.how.bytes;
  if (lanes.has_stride(0)) return v(M::dup_lane, {vload(lanes.start.plus(offset), bytes)});
  // Words that lie within one vector's length come from one load.
  if (lanes.table && bytes == 4 && std::ranges::all_of(*lanes.table, [](u32 own) { return own % 4 == 0; })) {
    VectorBits words = *lanes.table;
    for (u32& word : words) word /= 4;
    if (const u32 span = lanes.span(4); span == 8 || span == kVectorBytes)
      return permute(vload(lanes.start.plus(offset), span), words);
  }
  const std::array<Reg, kLanes> own = load_each(lanes, bytes, offset);
  return v(M::zip1, {v(M::zip1, {own[0], own[1]}), v(M::zip1, {own[2], own[3]})}, 8);
}

void Selector::gather_records(Lanes& lanes, ValueRange results) {
  const u32 count = results.size();
  if (lanes.has_stride(0)) {
    for (u32 i = 0; i < count; ++i) define_vector(results[i], {gather_field(lanes, 4 * i)});
    return;
  }
  if (lanes.has_stride(4 * count)) {
    load_interleaved(lanes.start, count, results);
    // In case they are the halves of 64-bit values.
    if (count == 2 && lanes.how.is_coherent == 0)
      forms_[results[0]].wide = {load_vector(lanes.start), load_vector(lanes.start.plus(kVectorBytes))};
    return;
  }
  if (lanes.has_stride(16) && lanes.has_slack()) return load_interleaved(lanes.start, 4, results);
  if (count == 4 || (count == 3 && lanes.has_slack())) {
    const std::array<Reg, 4> columns = transpose(load_each(lanes, 16));
    for (u32 i = 0; i < count; ++i) define_vector(results[i], {columns[i]});
    return;
  }
  const std::array<Reg, kLanes> own = load_each(lanes, 8);
  const Pair halves{v(M::zip1, {own[0], own[1]}, 8), v(M::zip1, {own[2], own[3]}, 8)};
  define_vector(results[0], {low_words(halves)});
  define_vector(results[1], {high_words(halves)});
  forms_[results[0]].wide = halves;
  if (count == 3) define_vector(results[2], {gather_field(lanes, 8)});
}

// Takes the first fields of records that have `count` words.
void Selector::load_interleaved(const Address& at, u32 count, ValueRange results) {
  const Reg run = result(add_access(count == 2 ? M::ld2 : count == 3 ? M::ld3 : M::ld4, at, 4), Bank::Vector);
  for (u32 i = results.size(); i-- > 0;) define_vector(results[i], {v(M::field, {run}, 4, i)});
}

// Scatters. Where lanes collide, the last one's value stays.

void Selector::select_scatter(const Inst& inst) {
  Lanes lanes(*this, inst);
  const std::span<const Value> values = inst.scattered();
  if (!in_.is_constant(inst.mask(), 1)) {
    add_masked(M::scatter, lanes, inst.mask(), vec(values[0]));
  } else if (values.size() > 1) {
    scatter_records(lanes, values);
  } else {
    scatter_field(lanes, values[0]);
  }
}

void Selector::scatter_field(Lanes& lanes, Value value) {
  const u32 bytes = lanes.how.bytes;
  if (lanes.has_stride(bytes)) {
    if (bytes == 4) return store_vector(within_reach_of_pairs(lanes.start), vec(value));
    const Reg run = bytes == 2 ? shorts(value) : v(M::xtn_8b, {shorts(value)});
    add_access(M::store, lanes.start, kLanes * bytes, {run});
    return;
  }
  const std::array<Address, kLanes> at = lanes.addresses();
  const Reg words = vec(value);
  for (u32 lane = lanes.has_stride(0) ? kLanes - 1 : 0; lane < kLanes; ++lane)
    add_access(M::store_lane, at[lane], bytes, {words}, 4 * lane / bytes);
}

void Selector::scatter_records(Lanes& lanes, std::span<const Value> values) {
  const size_t count = values.size();
  std::array<Reg, 4> fields;
  std::ranges::transform(values, fields.begin(), [&](Value value) { return vec(value); });
  if (count > 2 && lanes.has_stride(4 * count)) {
    const Reg list = new_reg(Bank::Vector);
    Instr& store = add_access(count == 3 ? M::st3 : M::st4, lanes.start, 4, {fields[0], fields[1], fields[2]});
    store.index() = fields[3];
    store.temporary = list;
    return;
  }
  const std::array<Address, kLanes> at = lanes.addresses();
  if (count == 4) {
    const std::array<Reg, 4> rows = transpose(fields);
    for (u32 lane = 0; lane < kLanes; ++lane) store_vector(at[lane], rows[lane]);
    return;
  }
  const Inst &low = in_[values[0]], &high = in_[values[1]];
  const bool is_split = low.op == Op::Unpack64X && high.op == Op::Unpack64Y && low.operand() == high.operand();
  const Pair halves = is_split ? Pair{vec(low.operand(), 0), vec(low.operand(), 1)} : interleave(fields[0], fields[1]);
  if (count == 2 && lanes.has_stride(8, 2)) {
    for (const u32 half : {0U, 1U}) store_vector(at[2 * half], halves[half]);
    return;
  }
  const std::array<Address, kLanes> third = count == 3 ? lanes.addresses(8) : at;
  for (u32 lane = 0; lane < kLanes; ++lane) {
    add_access(M::store_lane, at[lane], 8, {halves[lane / 2]}, lane % 2);
    if (count == 3) add_access(M::store_lane, third[lane], 4, {fields[2]}, lane);
  }
}

}  // namespace weft::aarch64
