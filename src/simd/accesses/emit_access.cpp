// Carries out an access plan. A group's members are joined into *fields*, which are words, or the whole of a shorter
// group; the fields go to or come from memory by the first method whose checks pass.
//
//   %x = load_at[bytes=2] %base, %at               %fields = gather %base, 0, %at, true
//   %y = load_at[bytes=2] %base, %at + 2     =>    %x = %fields[0] & 0xffff;  %y = %fields[0] >> 16
//   %z = load_at %base, %at + 4                    %z = %fields[1]
#include <algorithm>
#include <array>
#include <vector>

#include "simd/accesses/access_plan.h"
#include "simd/accesses/address.h"
#include "simd/accesses/fields.h"
#include "simd/lanes/emitters.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

class AccessEmitter {
 public:
  AccessEmitter(Gang& gang, const AccessGroup& group, const AccessPlan& plan)
      : gang_(gang),
        b_(gang.b),
        group_(group),
        plan_(plan),
        layout_(gang, group),
        first_(gang.in[group.members[0]]),
        is_load_(first_.op == Op::LoadAt) {}

  void emit() {
    const AccessMethod method = plan_.attempts()[0].method;
    if (method == AccessMethod::Scalar || method == AccessMethod::Broadcast) {
      assert(group_.members.size() == 1);
      const Parts loaded = method == AccessMethod::Scalar ? scalars() : broadcasts();
      if (is_load_) gang_.define(group_.members[0], loaded);
      return;
    }
    if (!is_load_) stored_ = layout_.join_members();
    const Fields loaded = first_that_passes(plan_.attempts());
    if (is_load_) layout_.define_members(loaded);
  }

 private:
  template <class Yes, class No>
  Fields choose(Value condition, bool is_nearly_sure, Yes yes, No no) {
    if (const auto known = b_.function().constant(condition)) return *known != 0 ? yes() : no();
    const Value branch = b_.begin_if(condition);
    b_.exit(branch, yes());
    b_.begin_else();
    if (is_nearly_sure) gang_.mark_cold();
    b_.exit(branch, no());
    return b_.end().to_vector();
  }

  Fields first_that_passes(std::span<const AccessAttempt> attempts) {
    const AccessAttempt& attempt = attempts.front();
    std::optional<Addresses> predicted;
    Value passes = b_.boolean(true);
    if ((attempt.checks & kAsPredicted) != 0)
      passes = test_prediction(gang_, first_, plan_.predicted_steps, predicted.emplace());
    if ((attempt.checks & kInBounds) != 0) passes = gang_.both(passes, is_in_bounds());
    if ((attempt.checks & kAllActive) != 0) passes = gang_.both(passes, gang_.is_all(gang_.mask));
    return choose(
        passes, attempt.is_nearly_sure, [&] { return by_method(attempt.method, predicted); },
        [&] { return first_that_passes(attempts.subspan(1)); });
  }

  Value is_in_bounds() {
    std::vector<Value> tests;
    for (const Value member : group_.members) tests.push_back(gang_.in[member].mask());
    return are_surely_true(gang_, tests);
  }

  Fields by_method(AccessMethod method, const std::optional<Addresses>& predicted) {
    const auto addresses = [&] { return predicted ? *predicted : addresses_of(gang_, first_); };
    switch (method) {
      case AccessMethod::Unmasked: return whole_fields(addresses(), all_on());
      case AccessMethod::MaskedRun: return whole_fields(addresses(), gang_.mask);
      case AccessMethod::Blend: return blend_into(predicted ? idle_vectors_redirected(*predicted) : addresses());
      case AccessMethod::Redirect: return whole_fields(idle_lanes_redirected(), all_on());
      case AccessMethod::LaneByLane: return whole_fields(own_pointers(), all_on());
      default: return piecewise(method == AccessMethod::Waterfall);
    }
  }

  // Scalar accesses

  Parts scalars() {
    const bool is_uniform = std::ranges::all_of(first_.args, [&](Value arg) { return gang_.shapes[arg].is_uniform(); });
    const u32 count = is_uniform ? 1 : gang_.part_count;
    Parts loaded;
    for (u32 part = 0; part < count; ++part) {
      const Value is_on = count == 1 ? b_.boolean(true) : gang_.is_any(gang_.mask[part]);
      const Value guard = gang_.both(is_on, gang_.base(first_.mask(), part));
      const auto run = [&] {
        const Address at = address_of(gang_, first_, part);
        if (is_load_) return Fields{scalar_load(at, gang_.is_true(guard))};
        const Value value = gang_.base(first_.stored(), part);
        b_.emit(Op::StoreAt, Type::Void, {at.pointer, b_.word(at.displacement), b_.boolean(true), value}, first_.imm,
                first_.flags);
        return Fields{};
      };
      const auto skip = [&] { return is_load_ ? Fields{b_.constant(first_.type, 0)} : Fields{}; };
      const Fields result = choose(guard, true, run, skip);
      if (is_load_) loaded[part] = result[0];
    }
    return loaded;
  }

  // The selects depend on the pointers alone, so that the loads of one structure share them.
  Parts broadcasts() {
    const Addresses own = addresses_of(gang_, first_);
    const auto rebased = [&](u32 part) {
      return gang_.plus(own[part].pointer, i64{own[part].displacement} - own[0].displacement);
    };
    const auto if_on = [&](u32 part, Value otherwise) {
      return b_.alu(Op::Bcsel, {gang_.is_any(gang_.mask[part]), rebased(part), otherwise});
    };
    Value first_on = rebased(gang_.part_count - 1);
    for (u32 part = gang_.part_count - 1; part-- > 0;) first_on = if_on(part, first_on);
    return gang_.each([&](u32 part) {
      return scalar_load({part == 0 ? first_on : if_on(part, first_on), own[0].displacement}, true);
    });
  }

  // Here the offset moves into the pointer and the mask into a branch. What is left looks like a load that may be
  // lifted past that branch, so it stays in constant space only if the source was such a load.
  Value scalar_load(const Address& at, bool is_unguarded) {
    auto access = first_.as<Access>();
    const bool can_lift = is_unguarded && gang_.in.constant(first_.offset()) && (first_.flags & kInvariant) != 0;
    if (access.space == Space::Constant && !can_lift) access.space = Space::Buffer;
    return b_.emit(Op::LoadAt, first_.type, {at.pointer, b_.word(at.displacement), b_.boolean(true)}, to_imm(access),
                   first_.flags);
  }

  // Whole vectors

  Parts all_on() { return gang_.all_parts(b_.boolean(true)); }

  Fields whole_fields(const Addresses& at, const Parts& mask) {
    Fields loaded;
    for (u32 part = 0; part < gang_.part_count; ++part) {
      assert(layout_.field_count == 1 || gang_.is_true(mask[part]));
      if (is_load_) {
        for (const Value field : gather(at[part], mask[part], layout_.field_bytes, layout_.field_count))
          loaded.push_back(field);
      } else {
        scatter(at[part], mask[part], layout_.field_bytes,
                std::span(stored_).subspan(layout_.index(part, 0), layout_.field_count));
      }
    }
    return loaded;
  }

  Fields blend_into(const Addresses& at) {
    assert(!is_load_ && group_.bytes == 4 && is_scratch(first_.as<Access>().space));
    for (u32 part = 0; part < gang_.part_count; ++part) {
      const Value old = gather(at[part], b_.boolean(true), 4, 1)[0];
      scatter(at[part], b_.boolean(true), 4, {b_.alu(Op::Bcsel, {gang_.mask[part], stored_[part], old})});
    }
    return {};
  }

  // A vector with no lane on may point anywhere.
  Addresses idle_vectors_redirected(Addresses at) {
    for (u32 part = 0; part < gang_.part_count; ++part) {
      const Value start = gang_.plus(gang_.base(first_.base()), -i64{at[part].displacement});
      at[part].pointer = b_.alu(Op::Bcsel, {gang_.is_any(gang_.mask[part]), at[part].pointer, start});
    }
    return at;
  }

  // Loads go to the start of their variable, and stores to the slack before scratch memory.
  Addresses idle_lanes_redirected() {
    const Value harmless = b_.word(is_load_ ? 0 : -kMaxGroupBytes);
    Addresses at;
    for (u32 part = 0; part < gang_.part_count; ++part)
      at[part] = {gang_.base(first_.base(), part), 0,
                  b_.alu(Op::Bcsel, {gang_.mask[part], gang_.lanes(first_.offset(), part), harmless})};
    return at;
  }

  Addresses own_pointers() {
    const auto [root, constant] = split_constant(gang_.in, first_.offset());
    const bool is_displacement = !root && static_cast<u32>(constant) < gang_.target.max_displacement;
    Parts pointers = gang_.each(
        [&](u32 part) { return is_displacement ? gang_.lanes(first_.base(), part) : lane_pointers(first_, part); });
    if (is_load_ && !gang_.is_all_on()) {
      const Value borrowed = gang_.in_first_active_lane(pointers);
      pointers = gang_.each([&](u32 part) { return b_.alu(Op::Bcsel, {gang_.mask[part], pointers[part], borrowed}); });
    }
    Addresses at;
    for (u32 part = 0; part < gang_.part_count; ++part)
      at[part] = {pointers[part], is_displacement ? constant : 0, b_.word(0)};
    return at;
  }

  // Pieces

  Fields piecewise(bool has_varying_base) {
    Fields loaded(is_load_ ? layout_.size() : 0);
    for (const Piece& piece : group_.has_one_bounds_test ? layout_.fields_as_pieces() : layout_.pieces()) {
      for (u32 part = 0; part < gang_.part_count; ++part) {
        const Inst& member = gang_.in[piece.member];
        const Value mask = gang_.both(gang_.mask[part], gang_.lanes(member.mask(), part));
        const Value value = is_load_ ? Value() : layout_.piece_of(stored_, part, piece);
        const auto access = [&](Address at, Value lanes) {
          at.displacement += static_cast<i32>(4 * piece.word);
          return is_load_ ? gather(at, lanes, piece.bytes, 1)[0] : scatter(at, lanes, piece.bytes, {value});
        };
        const Value result = has_varying_base ? in_turns(lane_pointers(member, part), mask, access)
                                              : access(address_of(gang_, member, part), mask);
        if (is_load_) layout_.insert(loaded, part, piece, result);
      }
    }
    return loaded;
  }

  Value lane_pointers(const Inst& member, u32 part) {
    const Value offsets = b_.alu(Op::I2i, Type::I64, {gang_.lanes(member.offset(), part)});
    return b_.alu(Op::Iadd, {gang_.lanes(member.base(), part), offsets});
  }

  // Each turn takes all the pointers that are within a word's reach of the first one left.
  template <class AccessLanes>
  Value in_turns(Value pointers, Value mask, AccessLanes access) {
    const Value result = b_.local(b_.word(0), true), left = b_.local(mask, true);
    const Value loop = b_.begin_loop();
    const Value bits = gang_.mask_bits(b_.get(left));
    b_.exit_if(gang_.with(Op::Ieq, bits, 0), loop);
    const Value first = gang_.extract(pointers, gang_.first_bit(bits));
    const Value distances = b_.alu(Op::Isub, {pointers, first}), near = b_.alu(Op::U2u, Type::I32, {distances});
    const Value turn = gang_.both(b_.get(left), b_.alu(Op::Ieq, {b_.alu(Op::I2i, Type::I64, {near}), distances}));
    const Value piece = access({first, 0, near}, turn);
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
        {.op = Op::Gather, .is_vector = true, .flags = flags(), .imm = with_width(bytes), .args = args},
        std::span(kWords).first(count));
  }

  Value scatter(const Address& at, Value mask, u32 bytes, Args values) {
    std::array<Value, 8> args{at.pointer, b_.word(at.displacement), at.offsets, mask};
    std::ranges::copy(values, args.begin() + 4);
    return b_.emit(Op::Scatter, Type::Void, std::span(args).first(4 + values.size()), with_width(bytes), flags());
  }

  Flags flags() const { return first_.flags & (kVolatile | kAcquires | kReleases); }
  u64 with_width(u32 bytes) const {
    auto access = first_.as<Access>();
    access.bytes = static_cast<u8>(bytes);
    return to_imm(access);
  }

  Gang& gang_;
  Builder& b_;
  const AccessGroup& group_;
  const AccessPlan& plan_;
  FieldLayout layout_;
  const Inst& first_;
  bool is_load_;
  Fields stored_;
};

}  // namespace

void emit_access(Gang& gang, const AccessGroup& group, const AccessPlan& plan) {
  AccessEmitter(gang, group, plan).emit();
}

}  // namespace weft::simd
