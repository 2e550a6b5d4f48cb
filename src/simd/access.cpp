// From the outside in, an access asks whether it is in bounds, whether its offsets follow the pattern that they
// probably do, and whether all lanes are on. Each yes leads to wider and cheaper instructions.
#include "simd/access.h"

#include <algorithm>

#include "simd/address.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

// A record's fields, vector by vector. A field is a word, or the whole of a shorter record.
using Fields = std::vector<Value>;
using Addresses = std::array<Address, std::tuple_size_v<Parts>>;

constexpr u32 kGuessesWithQuickFallback = 4;

class AccessEmitter {
 public:
  AccessEmitter(Gang& gang, const Record& record)
      : gang_(gang),
        b_(gang.b),
        in_(gang.in),
        record_(record),
        first_(in_[record.members[0]]),
        access_(first_.as<Access>()),
        is_load_(first_.op == Op::LoadAt),
        field_bytes_(std::min(record.bytes, 4U)),
        field_count_((record.bytes + 3) / 4),
        base_(first_.args[0]),
        offset_(first_.args[1]) {}

  void emit() {
    const Shape &base = gang_.shapes[base_], &offset = gang_.shapes[offset_];
    if (base.is_scalar() && offset.is_scalar() && gang_.shapes[first_.args[is_load_ ? 2 : 3]].is_scalar() &&
        gang_.shapes[first_.args[2]].is_scalar())
      return scalar_access();
    if (!is_load_) stored_ = join_members();
    const Fields loaded = base.level == Level::Lane     ? member_by_member()
                          : offset.level == Level::Lane ? at_varying_offsets()
                                                        : at_patterned_offsets();
    if (is_load_) split_into_members(loaded);
  }

 private:
  template <class Yes, class No>
  Fields choose(Value condition, bool is_likely, Yes yes, No no) {
    if (const auto known = b_.function().constant(condition)) return *known != 0 ? yes() : no();
    const Value branch = b_.begin_if(condition);
    b_.exit(branch, yes());
    b_.begin_else();
    if (is_likely) gang_.mark_cold();
    b_.exit(branch, no());
    return b_.end().to_vector();
  }

  void scalar_access() {
    u32 count = 1;
    for (const Value arg : first_.args) count = std::max(count, gang_.count_of_parts(gang_.shapes[arg]));
    Parts results;
    for (u32 part = 0; part < count; ++part) {
      const auto run = [&] {
        const Address at = address_of(gang_, base_, offset_, part);
        const std::array args{at.pointer, b_.word(at.displacement), b_.boolean(true),
                              is_load_ ? Value() : gang_.base(first_.args[3], part)};
        const Value result =
            b_.emit(first_.op, first_.type, std::span(args).first(first_.args.size()), first_.imm, first_.flags);
        return is_load_ ? Fields{result} : Fields{};
      };
      const auto skip = [&] { return is_load_ ? Fields{b_.constant(first_.type, 0)} : Fields{}; };
      const Value is_on = count == 1 ? b_.boolean(true) : gang_.is_any(gang_.mask[part]);
      const Fields loaded = choose(gang_.both(is_on, gang_.base(first_.args[2], part)), true, run, skip);
      if (is_load_) results[part] = loaded[0];
    }
    if (is_load_) gang_.define(record_.members[0], results);
  }

  Addresses addresses(Value offset) {
    Addresses all;
    for (u32 part = 0; part < gang_.part_count; ++part) all[part] = address_of(gang_, base_, offset, part);
    return all;
  }

  bool has_bounds_test() const {
    return std::ranges::any_of(record_.members, [&](Value member) { return !in_.is_constant(in_[member].args[2], 1); });
  }
  bool has_one_bounds_test() const {
    return std::ranges::all_of(record_.members, [&](Value member) { return in_[member].args[2] == first_.args[2]; });
  }
  // Such a load has instructions of its own that take a mask.
  bool loads_one_word() const { return is_load_ && record_.bytes == 4 && has_one_bounds_test(); }
  Value is_in_bounds() {
    std::vector<Value> tests;
    for (const Value member : record_.members) tests.push_back(in_[member].args[2]);
    return are_surely_true(gang_, tests);
  }
  template <class Emit>
  Fields when_in_bounds(Emit emit) {
    return choose(is_in_bounds(), true, emit, [&] { return member_by_member(); });
  }

  Fields at_varying_offsets() {
    const std::optional<i32> stride = gang_.shapes[offset_].likely_stride;
    const auto unguessed = [&] { return when_in_bounds([&] { return irregular(); }); };
    Addresses guessed;
    const Value is_guessed = is_worth_guessing(stride) ? guess_stride(*stride, guessed) : guess_pattern(guessed);
    if (!is_guessed) return unguessed();
    const Value is_right = gang_.both(is_guessed, is_in_bounds());
    // A guess is often wrong in a shader's few accesses, as in a butterfly, and seldom in a stencil's many.
    const bool is_likely = gang_.guess_count++ >= kGuessesWithQuickFallback;
    const auto otherwise = [&] { return is_likely && loads_one_word() ? member_by_member() : unguessed(); };
    if (!gang_.is_all_on() && record_.bytes == 4 && stride == 4)
      return choose(
          is_right, is_likely, [&] { return masked_run(guessed); }, otherwise);
    return choose(
        gang_.both(is_right, gang_.is_all(gang_.mask)), is_likely, [&] { return unmasked(guessed); }, otherwise);
  }

  // Consecutive words. A vector with no lane on may point anywhere.
  Fields masked_run(Addresses at) {
    if (!is_load_ && is_scratch(access_.space)) {
      for (u32 part = 0; part < gang_.part_count; ++part)
        at[part].pointer = b_.alu(Op::Bcsel, {gang_.is_any(gang_.mask[part]), at[part].pointer,
                                              gang_.plus(gang_.base(base_), -i64{at[part].displacement})});
      return blend_into(at);
    }
    Fields loaded;
    for (u32 part = 0; part < gang_.part_count; ++part) {
      if (is_load_) loaded.push_back(gather(at[part], gang_.mask[part], 4, 1)[0]);
      if (!is_load_) scatter(at[part], gang_.mask[part], 4, {stored_[part]});
    }
    return loaded;
  }

  bool is_worth_guessing(std::optional<i32> stride) const {
    if (!stride) return false;
    return (*stride == 0 && is_load_) || static_cast<u32>(*stride) == record_.bytes;
  }

  // Tests only the part of the offset that varies, so that accesses to several rows share one test.
  Value guess_stride(i32 stride, Addresses& guessed) {
    const Sum sum = split_constant(in_, offset_);
    Value varying = sum.root;
    i32 step = stride;
    std::vector<Value> path;
    for (;;) {
      const Inst& inst = in_[varying];
      const auto shift = inst.op == Op::Ishl ? in_.constant(inst.args[1]) : std::nullopt;
      const auto is_scalar = [&](u32 i) { return gang_.shapes[inst.args[i]].is_scalar(); };
      const bool is_scaled = shift && *shift < 16 && step % (1 << *shift) == 0;
      if (!is_scaled && (inst.op != Op::Iadd || is_scalar(0) == is_scalar(1))) break;
      path.push_back(varying);
      if (is_scaled) step >>= *shift;
      varying = inst.args[is_scalar(0) ? 1 : 0];
    }

    Steps steps;
    for (u32 lane = 0; lane < gang_.target.lanes; ++lane) steps[lane] = static_cast<i32>(lane) * stride;
    return gang_.is_all(gang_.each([&](u32 part) {
      const Value lanes = gang_.lanes(varying, part);
      Value first = gang_.extract(lanes, b_.word(0));
      for (size_t i = path.size(); i-- > 0;) {
        const Inst& inst = in_[path[i]];
        first = b_.alu(inst.op, {first, gang_.base(inst.args[gang_.shapes[inst.args[0]].is_scalar() ? 0 : 1], part)});
      }
      guessed[part] = address_with_steps(gang_, gang_.base(base_, part), first, sum.constant,
                                         std::span(steps).first(gang_.target.lanes));
      return follows(lanes, [&](u32 lane) { return lane * step; });
    }));
  }

  // An index such as `(start + id) / 32` follows a pattern as long as `start` is a round number.
  Value guess_pattern(Addresses& guessed) {
    const Sum sum = split_constant(in_, offset_);
    if (!gang_.likely_steps(sum.root, 0)) return {};
    return gang_.is_all(gang_.each([&](u32 part) {
      const Steps steps = gang_.likely_steps(sum.root, part).value();
      const Value lanes = gang_.lanes(sum.root, part);
      guessed[part] = address_with_steps(gang_, gang_.base(base_, part), gang_.extract(lanes, b_.word(0)), sum.constant,
                                         std::span(steps).first(gang_.target.lanes));
      return follows(lanes, [&](u32 lane) { return steps[lane]; });
    }));
  }

  // Whether each lane is that far from the first.
  template <class StepOf>
  Value follows(Value lanes, StepOf step_of) {
    return b_.alu(Op::Ieq, {lanes, b_.alu(Op::Iadd, {gang_.permute(lanes, b_.word(0)), gang_.make_vector(step_of)})});
  }

  // Offsets that differ by constants.
  Fields at_patterned_offsets() {
    const Shape& shape = gang_.shapes[offset_];
    const auto plain = [&] { return unmasked(addresses(offset_)); };
    const bool is_run_of_words = record_.bytes == 4 && gang_.shapes.stride(shape) == 4;
    const bool is_safe = shape.level == Level::Gang && is_within_slack();
    if (gang_.is_all_on() || (is_safe && is_load_)) return when_in_bounds(plain);
    if (is_safe && is_run_of_words) return when_in_bounds([&] { return blend_into(addresses(offset_)); });
    if (loads_one_word()) return is_run_of_words ? member_by_member() : when_in_bounds([&] { return irregular(); });
    return choose(gang_.both(gang_.is_all(gang_.mask), is_in_bounds()), false, plain,
                  [&] { return is_load_ && !has_bounds_test() ? irregular() : member_by_member(); });
  }

  // One active lane is in bounds, so the others, on or off, are at worst in the slack.
  bool is_within_slack() const {
    const Steps& steps = gang_.shapes.steps(gang_.shapes[offset_]);
    const auto [least, most] = std::minmax_element(steps.begin(), steps.begin() + gang_.size);
    return is_scratch(access_.space) && i64{*most} - *least + kMaxRecordBytes <= gang_.target.slack;
  }

  Fields blend_into(const Addresses& at) {
    for (u32 part = 0; part < gang_.part_count; ++part) {
      const Value old = gather(at[part], b_.boolean(true), 4, 1)[0];
      const Value merged = b_.alu(Op::Bcsel, {gang_.mask[part], stored_[part], old});
      scatter(at[part], b_.boolean(true), 4, {merged});
    }
    return {};
  }

  // Where lanes that are off can be pointed at harmless memory, no branch depends on the mask. If any record of
  // a variable can be read, so can its first; and scratch memory has slack before it.
  Fields irregular() {
    Addresses at = addresses(offset_);
    if (gang_.is_all_on()) return unmasked(at);
    const bool can_redirect = is_load_ ? access_.object && gang_.shapes[base_].is_uniform() : is_scratch(access_.space);
    if (!can_redirect) return member_by_member();
    const i32 harmless = is_load_ ? 0 : -static_cast<i32>(kMaxRecordBytes);
    for (u32 part = 0; part < gang_.part_count; ++part)
      at[part] = {gang_.base(base_, part), 0,
                  b_.alu(Op::Bcsel, {gang_.mask[part], gang_.lanes(offset_, part), b_.word(harmless)})};
    return unmasked(at);
  }

  Fields unmasked(const Addresses& at) {
    Fields loaded;
    for (u32 part = 0; part < gang_.part_count; ++part) {
      if (is_load_) {
        for (const Value field : gather(at[part], b_.boolean(true), field_bytes_, field_count_))
          loaded.push_back(field);
      } else {
        scatter(at[part], b_.boolean(true), field_bytes_,
                std::span(stored_).subspan(part * field_count_, field_count_));
      }
    }
    return loaded;
  }

  // The way that is always right: each member under the mask and its own bounds test.
  Fields member_by_member() {
    Fields loaded(is_load_ ? gang_.part_count * field_count_ : 0);
    const auto visit = [&](const Inst& member, u32 word, u32 bytes, u32 position) {
      for (u32 part = 0; part < gang_.part_count; ++part) {
        const u32 field = part * field_count_ + position / 4;
        const Value value = is_load_ ? Value() : shifted(Op::Ushr, stored_[field], position);
        const Value piece = one_piece(member, part, 4 * word, bytes, value);
        if (is_load_) loaded[field] = insert_piece(loaded[field], piece, position);
      }
    };
    if (has_one_bounds_test()) {
      for (u32 field = 0; field < field_count_; ++field) visit(first_, field, field_bytes_, 4 * field);
    } else {
      each_piece(visit);
    }
    return loaded;
  }

  Value one_piece(const Inst& member, u32 part, u32 displacement, u32 bytes, Value value) {
    const Value mask = gang_.both(gang_.mask[part], gang_.lanes(member.args[2], part));
    const auto run = [&](Address at, Value lanes) {
      at.displacement += static_cast<i32>(displacement);
      return is_load_ ? gather(at, lanes, bytes, 1)[0] : scatter(at, lanes, bytes, {value});
    };
    if (gang_.shapes[base_].level != Level::Lane) return run(address_of(gang_, base_, member.args[1], part), mask);

    // Pointers that vary are taken in turns: each turn, all that are within a word's reach of the first one left.
    const Value offsets = b_.alu(Op::I2i, Type::I64, {gang_.lanes(member.args[1], part)});
    const Value pointers = b_.alu(Op::Iadd, {gang_.lanes(base_, part), offsets});
    const Value result = b_.local(b_.word(0), true), left = b_.local(mask, true);
    const Value loop = b_.begin_loop();
    const Value bits = gang_.mask_bits(b_.get(left));
    b_.exit_if(gang_.with(Op::Ieq, bits, 0), loop);
    const Value first = gang_.extract(pointers, gang_.first_bit(bits));
    const Value distances = b_.alu(Op::Isub, {pointers, first}), near = b_.alu(Op::U2u, Type::I32, {distances});
    const Value turn = gang_.both(b_.get(left), b_.alu(Op::Ieq, {b_.alu(Op::I2i, Type::I64, {near}), distances}));
    const Value piece = run({first, 0, near}, turn);
    if (is_load_) b_.set(result, b_.alu(Op::Ior, {b_.get(result), piece}));
    b_.set(left, gang_.both(b_.get(left), gang_.negate(turn)));
    b_.repeat(loop);
    b_.end();
    return b_.get(result);
  }

  ValueRange gather(const Address& at, Value mask, u32 bytes, u32 count) {
    constexpr std::array kWords{Type::I32, Type::I32, Type::I32, Type::I32};
    const std::array args{at.pointer, b_.word(at.displacement), at.offsets, mask};
    return b_.emit_with_results(
        {.op = Op::Gather, .is_vector = true, .flags = flags(), .imm = how(bytes), .args = args},
        std::span(kWords).first(count));
  }

  Value scatter(const Address& at, Value mask, u32 bytes, Args values) {
    std::array<Value, 8> args{at.pointer, b_.word(at.displacement), at.offsets, mask};
    std::ranges::copy(values, args.begin() + 4);
    return b_.emit(Op::Scatter, Type::Void, std::span(args).first(4 + values.size()), how(bytes), flags());
  }

  Flags flags() const { return first_.flags & kVolatile; }
  u64 how(u32 bytes) const {
    Access access = access_;
    access.bytes = static_cast<u8>(bytes);
    return to_imm(access);
  }

  // A piece is a member, or one word of a 64-bit member.
  template <class Visit>
  void each_piece(Visit visit) {
    u32 position = 0;
    for (const Value member : record_.members) {
      const u32 size = in_[member].as<Access>().bytes, bytes = std::min(size, 4U);
      for (u32 word = 0; word * 4 < size; ++word, position += bytes) visit(in_[member], word, bytes, position);
    }
  }
  Value shifted(Op op, Value value, u32 position) {
    return position % 4 == 0 ? value : gang_.with(op, value, position % 4 * 8);
  }
  Value insert_piece(Value field, Value piece, u32 position) {
    return field ? b_.alu(Op::Ior, {field, shifted(Op::Ishl, piece, position)}) : piece;
  }
  Value low_bytes(Value value, u32 bytes) {
    return bytes == field_bytes_ ? value : gang_.with(Op::Iand, value, (1U << 8 * bytes) - 1);
  }

  Fields join_members() {
    Fields fields(gang_.part_count * field_count_);
    each_piece([&](const Inst& member, u32 word, u32 bytes, u32 position) {
      for (u32 part = 0; part < gang_.part_count; ++part) {
        const Value value = gang_.lanes(member.args[3], part);
        const Value piece = bit_width(b_.type(value)) == 64 ? b_.alu(word == 0 ? Op::Unpack64X : Op::Unpack64Y, {value})
                                                            : gang_.bitcast(Type::I32, value);
        Value& field = fields[part * field_count_ + position / 4];
        field = insert_piece(field, low_bytes(piece, bytes), position);
      }
    });
    return fields;
  }

  void split_into_members(const Fields& fields) {
    u32 position = 0;
    for (const Value member : record_.members) {
      const Type type = in_.type(member);
      const u32 bytes = in_[member].as<Access>().bytes;
      gang_.define(member, gang_.each([&](u32 part) {
        const Value* field = &fields[part * field_count_ + position / 4];
        if (bytes == 8) return b_.alu(Op::Pack64, type, {field[0], field[1]});
        const Value word = low_bytes(shifted(Op::Ushr, field[0], position), bytes);
        return type == Type::I64 ? b_.alu(Op::U2u, type, {word}) : gang_.bitcast(type, word);
      }));
      position += bytes;
    }
  }

  Gang& gang_;
  Builder& b_;
  const Function& in_;
  const Record& record_;
  const Inst& first_;
  Access access_;
  bool is_load_;
  u32 field_bytes_;
  u32 field_count_;
  Value base_;
  Value offset_;
  Fields stored_;
};

}  // namespace

void emit_access(Gang& gang, const Record& record) { AccessEmitter(gang, record).emit(); }

}  // namespace weft::simd
