// Loads, stores and atomics at each width, in each pattern of indices.
#include <fmt/core.h>

#include "agreement.h"

namespace weft::test {
namespace {

using ir::AtomicKind;
using ir::Op;
using ir::Storage;
using ir::Type;
using ir::Value;

constexpr u32 kGroups = 3;

/// Binding 0 has a random word for each invocation.
struct AccessShader : Shader {
  explicit AccessShader(Size size) : Shader(size), invocations(volume(size)), count(kGroups * invocations) {}

  Value with(Op op, Value x, u32 constant) { return b.alu(op, {x, b.word(constant)}); }
  /// A number that the compiler cannot know.
  Value hidden(u32 number) { return affine(id(Op::GroupCount, 1), 1, number - 1); }
  Value coin() { return with(Op::Ult, random, 0xa0000000); }
  Dispatch dispatch(Buffers others) const {
    others.insert(others.begin(), random_buffer(Type::I32, count));
    return {.buffers = std::move(others), .groups = {kGroups, 1, 1}};
  }

  const u32 invocations, count;
  const Value lane = id(Op::LocalIndex);
  const Value index = b.alu(Op::Iadd, {affine(id(Op::GroupId), invocations, 0), lane});
  const Value random = load(buffer(Type::I32), index);
};

/// Maps i < n to an index below scale * n + extra, and reaches the last one where it can.
struct Pattern {
  const char* name;
  u32 scale, extra;
  bool is_one_to_one;
  Value (*index)(AccessShader& s, Value i, u32 n);
};

using S = AccessShader;
const Pattern kPatterns[] = {
    {"contiguous", 1, 0, true, [](S&, Value i, u32) { return i; }},
    {"offset", 1, 5, true,
     [](S& s, Value i, u32) {
       return s.b.alu(Op::Iadd, {i, s.hidden(5)});
     }},
    {"stride_2", 2, 0, true, [](S& s, Value i, u32) { return s.affine(i, 2, 1); }},
    {"stride_3", 3, 0, true, [](S& s, Value i, u32) { return s.affine(i, 3, 2); }},
    {"stride_4", 4, 0, true, [](S& s, Value i, u32) { return s.affine(i, 4, 0); }},
    {"stride_17", 17, 0, true, [](S& s, Value i, u32) { return s.affine(i, 17, 16); }},
    {"unknown_stride_1", 1, 0, true,
     [](S& s, Value i, u32) {
       return s.b.alu(Op::Imul, {i, s.hidden(1)});
     }},
    {"unknown_stride_3", 3, 0, true,
     [](S& s, Value i, u32) {
       return s.b.alu(Op::Imul, {i, s.hidden(3)});
     }},
    {"reversed", 1, 0, true, [](S& s, Value i, u32 n) { return s.affine(i, -1, n - 1); }},
    {"rotated", 1, 0, true, [](S& s, Value i, u32 n) { return s.with(Op::Umod, s.affine(i, 1, 5), n); }},
    {"swapped", 1, 3, true, [](S& s, Value i, u32) { return s.with(Op::Ixor, i, 3); }},
    {"wrapping", 1, 0, true,
     [](S& s, Value i, u32) {
       return s.b.alu(Op::Iadd, {s.b.alu(Op::Iadd, {i, s.hidden(0x7ffffffd)}), s.hidden(0x80000003)});
     }},
    {"uniform", 1, 0, false, [](S& s, Value, u32 n) { return s.hidden(n - 1); }},
    {"halved", 1, 0, false, [](S& s, Value i, u32) { return s.with(Op::Ushr, i, 1); }},
    {"thirds", 1, 0, false, [](S& s, Value i, u32) { return s.with(Op::Udiv, i, 3); }},
    {"sixteenths", 1, 0, false, [](S& s, Value i, u32) { return s.with(Op::Ushr, s.affine(i, 1, 3), 4); }},
    {"quarters_as_if_aligned", 1, 0, false,
     [](S& s, Value i, u32) {
       return s.with(Op::Ushr, s.b.alu(Op::Iadd, {s.affine(i, 8, 0), s.hidden(1)}), 5);
     }},
    {"quarters_not_aligned", 1, 1, false,
     [](S& s, Value i, u32) {
       return s.with(Op::Ushr, s.b.alu(Op::Iadd, {i, s.hidden(1)}), 2);
     }},
    {"masked", 0, 4, false, [](S& s, Value i, u32) { return s.with(Op::Iand, i, 3); }},
    {"masked_offset", 0, 16, false,
     [](S& s, Value i, u32) {
       return s.with(Op::Iand, s.b.alu(Op::Iadd, {i, s.hidden(-3)}), 15);
     }},
    {"clamped", 1, 0, false,
     [](S& s, Value i, u32 n) { return s.with(Op::Imin, s.with(Op::Imax, s.affine(i, 1, -2), 0), n * 3 / 4); }},
    {"local_x", 1, 0, false, [](S& s, Value, u32) { return s.id(Op::LocalId, 0); }},
    {"local_y", 1, 0, false, [](S& s, Value, u32) { return s.id(Op::LocalId, 1); }},
    {"random", 1, 0, false, [](S& s, Value, u32 n) { return s.with(Op::Umod, s.random, n); }},
};

enum class Guard : u8 { None, Coin, Bounds, Robust };
constexpr const char* kGuardNames[] = {"unguarded", "under a random mask", "under a test of the bounds",
                                       "out of bounds"};

/// Copies between a buffer in the pattern and a contiguous one. The last two guards have some indices out of bounds.
bool expect_buffer_copy(const Pattern& pattern, Type type, Size size, Guard guard, bool is_store) {
  AccessShader s(size);
  const u32 reach = pattern.scale * s.count + pattern.extra,
            length = guard >= Guard::Bounds ? reach * 2 / 3 + 1 : reach;
  const Array patterned = s.buffer(type), plain = s.buffer(type);
  Value index = pattern.index(s, s.index, s.count);
  if (guard >= Guard::Bounds && pattern.is_one_to_one && s.count > 3) index = s.b.alu(Op::Isub, {index, s.hidden(2)});
  s.b.begin_if(guard == Guard::Coin     ? s.coin()
               : guard == Guard::Bounds ? s.b.alu(Op::Ult, {index, s.hidden(length)})
                                        : s.b.boolean(true));
  if (is_store) s.store(patterned, index, s.load(plain, s.index));
  if (!is_store) s.store(plain, s.index, s.load(patterned, index));
  s.b.end();
  s.store(s.buffer(Type::I32), s.index, index);

  Dispatch dispatch = s.dispatch(
      {random_buffer(type, length, 2), random_buffer(type, s.count, 3), random_buffer(Type::I32, s.count, 4)});
  dispatch.options.robust = guard == Guard::Robust;
  dispatch.guards_start = size[0] % 3 == 1;
  return expect_agreement(s.finish(), dispatch,
                          fmt::format("{} of {} {}, workgroups of {}", is_store ? "stores" : "loads", name_of(type),
                                      kGuardNames[static_cast<u32>(guard)], name_of(size)));
}

/// The same through shared memory, which is first filled and last read out in full.
bool expect_shared_copy(const Pattern& pattern, Type type, Size size, Guard guard) {
  AccessShader s(size);
  const u32 rounds = pattern.scale + (pattern.extra + s.invocations - 1) / s.invocations;
  const Array shared = s.array(Storage::Shared, type, rounds * s.invocations), in = s.buffer(type),
              out = s.buffer(type);
  for (u32 i = 0; i < rounds; ++i)
    s.store(shared, s.affine(s.lane, 1, i * s.invocations), s.load(in, s.affine(s.index, 1, i)));
  s.barrier();
  const Value index = pattern.index(s, s.lane, s.invocations);
  s.b.begin_if(guard == Guard::Coin ? s.coin() : s.b.boolean(true));
  s.store(out, s.index, s.load(shared, index));
  if (pattern.is_one_to_one) s.store(shared, index, s.load(in, s.affine(s.index, 1, rounds)));
  s.b.end();
  s.barrier();
  for (u32 i = 0; i < rounds; ++i)
    s.store(out, s.affine(s.index, 1, (i + 1) * s.count), s.load(shared, s.affine(s.lane, 1, i * s.invocations)));
  const Dispatch dispatch = s.dispatch({random_buffer(type, s.count + rounds, 2), {type, (rounds + 1) * s.count}});
  return expect_agreement(
      s.finish(), dispatch,
      fmt::format("{} {}, workgroups of {}", name_of(type), kGuardNames[static_cast<u32>(guard)], name_of(size)));
}

/// Gives each size in turn.
Size next_size(u32& turn) { return kSizes[turn++ % (std::size(kSizes) - 1)]; }

class Access : public testing::TestWithParam<u32> {};

TEST_P(Access, Buffers) {
  const Pattern& pattern = kPatterns[GetParam()];
  u32 turn = GetParam();
  for (const Type type : {Type::I32, Type::F32, Type::I8, Type::I16, Type::I64}) {
    for (const Guard guard : {Guard::None, Guard::Coin, Guard::Bounds, Guard::Robust}) {
      const Size size = next_size(turn);
      if (!expect_buffer_copy(pattern, type, size, guard, false)) return;
      if (pattern.is_one_to_one && !expect_buffer_copy(pattern, type, size, guard, true)) return;
    }
  }
}

TEST_P(Access, SharedMemory) {
  u32 turn = GetParam();
  for (const Type type : kIntegerTypes)
    for (const Guard guard : {Guard::None, Guard::Coin})
      if (!expect_shared_copy(kPatterns[GetParam()], type, next_size(turn), guard)) return;
}

INSTANTIATE_TEST_SUITE_P(, Access, testing::Range<u32>(0, std::size(kPatterns)),
                         [](const auto& test) { return kPatterns[test.param].name; });

/// Each invocation has a word of its own, and sees the old value. Where order does not matter, they also share some.
bool expect_atomic(AtomicKind kind, Type type, Storage storage, Size size) {
  constexpr u32 kCommonWords = 4;
  AccessShader s(size);
  const Array in = s.buffer(type), olds = s.buffer(type), own = s.buffer(type), common = s.buffer(type);
  const bool is_shared = storage == Storage::Shared;
  const Array target = is_shared ? s.array(storage, type, s.invocations) : own;
  const Value at = is_shared ? s.lane : s.index, value = s.load(in, s.index), first = s.load(own, s.index);
  if (is_shared) s.store(target, at, first);
  s.b.begin_if(s.coin());
  const Value comparand = s.b.alu(Op::Bcsel, {s.with(Op::Ult, s.random, 0x50000000), first, value});
  const Value old = s.atomic(kind, target, at, value, comparand);
  s.store(olds, s.index, kind == AtomicKind::Store ? value : old);
  s.b.end();
  if (is_shared) s.store(own, s.index, s.load(target, at));
  s.store(s.buffer(Type::I32), s.index, s.random);

  if (kind >= AtomicKind::Add && !(is_float(type) && kind == AtomicKind::Add)) {
    const Array words = is_shared ? s.array(storage, type, kCommonWords) : common;
    const auto by_first_invocation = [&](auto act) {
      s.barrier();
      s.b.begin_if(s.with(Op::Ieq, s.lane, 0));
      for (u32 i = 0; i < kCommonWords; ++i) act(s.b.word(i));
      s.b.end();
      s.barrier();
    };
    if (is_shared) by_first_invocation([&](Value i) { s.store(words, i, first); });
    s.atomic(kind, words, s.b.word(0), value);
    s.b.begin_if(s.coin());
    s.atomic(kind, words, s.affine(s.with(Op::Iand, s.random, 1), 1, 1), value);
    s.atomic(kind, words, s.b.word(3), s.load(in, s.id(Op::GroupId)));
    s.b.end();
    if (is_shared) by_first_invocation([&](Value i) { s.atomic(kind, common, i, s.load(words, i)); });
  }
  Dispatch dispatch = s.dispatch({random_buffer(type, s.count, 2),
                                  {type, s.count},
                                  random_buffer(type, s.count, 3),
                                  random_buffer(type, kCommonWords, 4),
                                  {Type::I32, s.count}});
  dispatch.threads = 2;
  return expect_agreement(
      s.finish(), dispatch,
      fmt::format("kind {} on {}, workgroups of {}", static_cast<u32>(kind), name_of(type), name_of(size)));
}

void expect_atomics(Storage storage) {
  using enum AtomicKind;
  u32 turn = 0;
  for (const Type type : {Type::I32, Type::I64})
    for (const AtomicKind kind : {Load, Store, Exchange, CompareExchange, Add, Sub, Min, Max, Umin, Umax, And, Or, Xor})
      expect_atomic(kind, type, storage, next_size(turn));
  for (const Type type : {Type::F32, Type::F64})
    for (const AtomicKind kind : {Load, Store, Exchange, Add, Min, Max})
      expect_atomic(kind, type, storage, next_size(turn));
}

TEST(Atomics, InBuffers) { expect_atomics(Storage::Buffer); }
TEST(Atomics, InSharedMemory) { expect_atomics(Storage::Shared); }

TEST(Robustness, IndicesWhoseOffsetsWrapAreOutOfBounds) {
  for (const Type type : kIntegerTypes) {
    for (const Storage storage : {Storage::Buffer, Storage::Shared, Storage::Private}) {
      AccessShader s({13, 1, 1});
      const Array out = s.buffer(type), in = s.buffer(type);
      const Array array = storage == Storage::Buffer ? in : s.array(storage, type, s.invocations);
      const Value own = storage == Storage::Buffer ? s.index : s.lane, first = s.load(in, s.index);
      s.store(array, own, first);
      Value sum = first;
      for (const u32 far : {1U << 29, 1U << 30, 1U << 31, 0x7ffffffcU, -64U}) {
        for (const Value index :
             {s.b.alu(Op::Iadd, {s.lane, s.hidden(far)}), s.hidden(far), s.with(Op::Ior, s.random, far)}) {
          s.store(array, index, sum);
          sum = s.b.alu(Op::Iadd, {sum, s.load(array, index)});
          if (storage != Storage::Private && bit_width(type) >= 32) s.atomic(AtomicKind::Add, array, index, sum);
        }
      }
      s.store(out, s.index, s.b.alu(Op::Iadd, {sum, s.load(array, own)}));
      Dispatch dispatch = s.dispatch({{type, s.count}, random_buffer(type, s.count, 2)});
      dispatch.options.robust = true;
      expect_agreement(s.finish(), dispatch, fmt::format("{} in storage {}", name_of(type), static_cast<u32>(storage)));
    }
  }
}

TEST(Robustness, AnEmptyBuffer) {
  AccessShader s({13, 1, 1});
  const Array empty = s.buffer(Type::I32), out = s.buffer(Type::I32);
  s.store(empty, s.index, s.random);
  s.store(out, s.index, s.b.alu(Op::Iadd, {s.load(empty, s.index), s.load(empty, s.b.word(0))}));
  Dispatch dispatch = s.dispatch({{}, random_buffer(Type::I32, s.count)});
  dispatch.options.robust = true;
  expect_agreement(s.finish(), dispatch, "no elements");
}

}  // namespace
}  // namespace weft::test
