#include <fmt/core.h>

#include "agreement.h"

namespace weft::test {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

/// Has each result computed by all invocations, by a random part of them, and from a uniform operand.
class SubgroupShader : public Shader {
 public:
  SubgroupShader(Size size, Type type) : Shader(size), count_(kGroups * volume(size)), type_(type) {}

  template <class Compute>
  void add(Compute compute) {
    give(compute(operand(index_)));
    b.begin_if(b.alu(Op::Ult, {load(words_, index_), b.word(0xa0000000)}));
    give(compute(operand(index_)));
    give(compute(operand(id(Op::GroupId))));
    b.end();
  }

  Value random_word() { return load(words_, affine(index_, -1, count_ - 1)); }

  bool expect_same_everywhere(u32 subgroup_size) {
    const std::string description = fmt::format("{}, workgroups of {}, subgroups of {}, {} elements for each result",
                                                name_of(type_), name_of(module.local_size()), subgroup_size, count_);
    const Dispatch dispatch{.buffers = {random_buffer(Type::I32, count_),
                                        random_buffer(in_.element, count_, 2),
                                        {in_.element, results_ * count_}},
                            .groups = {kGroups, 1, 1},
                            .options = {.subgroup_size = subgroup_size, .verify = true}};
    return expect_agreement(finish(), dispatch, description);
  }

 private:
  static constexpr u32 kGroups = 3;

  Value operand(Value at) { return type_ == Type::Bool ? b.alu(Op::Ilt, {load(in_, at), b.word(0)}) : load(in_, at); }
  void give(Value result) {
    if (b.type(result) == Type::Bool)
      result = b.alu(is_float(out_.element) ? Op::B2f : Op::B2i, out_.element, {result});
    store(out_, affine(index_, 1, count_ * results_++), result);
  }

  const u32 count_;
  const Type type_;
  const Array words_ = buffer(Type::I32), in_ = buffer(type_ == Type::Bool ? Type::I32 : type_),
              out_ = buffer(in_.element);
  const Value index_ = b.alu(Op::Iadd, {affine(id(Op::GroupId), count_ / kGroups, 0), id(Op::LocalIndex)});
  u32 results_ = 0;
};

/// Tries each type at each subgroup size, and goes round the workgroup sizes meanwhile.
template <class Build>
void expect_at_each_type(Build build) {
  std::vector<Type> types(std::begin(kNumberTypes), std::end(kNumberTypes));
  types.push_back(Type::Bool);
  u32 turn = 0;
  for (const Type type : types) {
    for (const u32 subgroup_size : kSubgroupSizes) {
      SubgroupShader shader(kSizes[turn++ % (std::size(kSizes) - 1)], type);
      build(shader, type, subgroup_size);
      if (!shader.expect_same_everywhere(subgroup_size)) return;
    }
  }
}

void expect_reductions(Op op) {
  expect_at_each_type([&](SubgroupShader& s, Type type, u32) {
    for (const Op by : reductions_on(type))
      s.add([&](Value x) { return s.b.emit(op, type, {x}, ir::to_imm(ir::Reduction{by})); });
  });
}

TEST(Subgroup, Reductions) { expect_reductions(Op::Reduce); }
TEST(Subgroup, InclusiveScans) { expect_reductions(Op::InclusiveScan); }
TEST(Subgroup, ExclusiveScans) { expect_reductions(Op::ExclusiveScan); }

TEST(Subgroup, ClusteredReductions) {
  expect_at_each_type([](SubgroupShader& s, Type type, u32 subgroup_size) {
    for (u32 cluster = 1; cluster <= subgroup_size; cluster *= 2)
      s.add([&](Value x) {
        return s.b.emit(Op::Reduce, type, {x},
                        ir::to_imm(ir::Reduction{reductions_on(type)[0], static_cast<u8>(cluster)}));
      });
  });
}

TEST(Subgroup, ReadFirstAndVoteEqual) {
  expect_at_each_type([](SubgroupShader& s, Type type, u32) {
    s.add([&](Value x) { return s.b.emit(Op::ReadFirst, type, {x}); });
    s.add([&](Value x) { return s.b.emit(Op::VoteEqual, Type::Bool, {x}); });
  });
}

TEST(Subgroup, Shuffles) {
  expect_at_each_type([](SubgroupShader& s, Type, u32 subgroup_size) {
    const Value lane = s.id(Op::SubgroupLane);
    const auto wrapped = [&](Value source) { return s.b.alu(Op::Iand, {source, s.b.word(subgroup_size - 1)}); };
    for (const Value source : {wrapped(s.random_word()), s.b.word(2), wrapped(s.id(Op::GroupId)),
                               s.b.alu(Op::Ixor, {lane, s.b.word(subgroup_size / 2)}), wrapped(s.affine(lane, 1, 1))})
      s.add([&](Value x) { return s.shuffle_or_own(x, source); });
  });
}

TEST(Subgroup, BallotsAndVotes) {
  expect_agreement(R"(
    uint h = 0;
    for (uint i = 0; i < three; ++i) {
      if (i > 0 && (x >> 8 + i & 1) != 0) continue;
      uvec4 votes = subgroupBallot((x >> i & 3) != 0), all = subgroupBallot(true), same = subgroupBallot((u >> i & 1) != 0);
      h = stir(stir(stir(h, votes.x), votes.y + votes.z + votes.w), stir(all.x ^ same.y, all.y + same.x));
      h = stir(h, subgroupBallotBitCount(votes) + 64 * subgroupBallotExclusiveBitCount(votes));
      h = stir(h, subgroupBallotFindLSB(all) + 64 * subgroupBallotFindMSB(all) + 4096 * subgroupBallotInclusiveBitCount(all));
      h = stir(h, uint(subgroupAny(x % 11 == i)) + 2 * uint(subgroupAll(x % 11 != i)) + 4 * uint(subgroupElect()));
      h = stir(h, uint(subgroupInverseBallot(votes)) + 2 * uint(subgroupBallotBitExtract(votes, three)));
    }
    return stir(stir(h, gl_SubgroupLtMask.x ^ gl_SubgroupGeMask.y), gl_SubgroupEqMask.x + gl_SubgroupGtMask.x + gl_SubgroupLeMask.y);)");
}

TEST(Subgroup, RelativeShufflesAndQuads) {
  expect_agreement(R"(
    uvec4 there = subgroupBallot(true);
    uint lane = gl_SubgroupInvocationID, h = subgroupBroadcast(x, 0), got;
    #define FROM(source, value) got = value; if ((source) < gl_SubgroupSize && subgroupBallotBitExtract(there, source)) h = stir(h, got);
    FROM(lane ^ 1, subgroupShuffleXor(x, 1))
    FROM(lane ^ three, subgroupShuffleXor(x, three))
    FROM(lane - 1, subgroupShuffleUp(x, 1))
    FROM(lane - three, subgroupShuffleUp(x, three))
    FROM(lane + 2, subgroupShuffleDown(x, 2))
    FROM(lane + three, subgroupShuffleDown(x, three))
    FROM(lane & ~3u | 2, subgroupQuadBroadcast(x, 2))
    FROM(lane ^ 1, subgroupQuadSwapHorizontal(x))
    FROM(lane ^ 2, subgroupQuadSwapVertical(x))
    FROM(lane ^ 3, subgroupQuadSwapDiagonal(x))
    return h;)");
}

TEST(Subgroup, InvocationsMeetAgainAfterBranchesAndTrips) {
  expect_agreement(R"(
    uint h = 0;
    if ((x & 1) != 0) h = subgroupAdd(x); else h = subgroupAdd(x) + 1;
    for (uint i = 0; i < (x >> 1 & 7); ++i) {
      if ((x >> 4 + i & 3) == 0) { h += subgroupAdd(1); continue; }
      if ((x >> 12 + i & 7) == 0) { h += subgroupMax(i + me); break; }
      if ((x >> 20 + i & 15) == 0) return subgroupXor(h);
      h = stir(h, subgroupExclusiveAdd(1));
    }
    return stir(h, subgroupAdd(1));)");
}

TEST(Subgroup, ALoopPeelsOffOneValueAtATime) {
  expect_agreement(R"(
    for (uint trip = 0;; ++trip)
      if (subgroupBroadcastFirst(x & 7) == (x & 7)) return trip * 256 + subgroupAdd(1);)");
}

TEST(Subgroup, SubgroupsBranchApartAndShareThroughMemory) {
  expect_agreement("shared uint totals[SIZE], words[SIZE];", R"(
    uint sum = subgroupAdd(x);
    for (uint i = 0; i < (sum & 3); ++i) x = stir(x, subgroupMin(x));
    words[me] = x;
    subgroupBarrier();
    uint next = words[min(me ^ 1, SIZE - 1)];
    if (subgroupElect()) totals[gl_SubgroupID] = sum;
    barrier();
    for (uint i = 0; i < gl_SubgroupID; ++i) next += totals[i];
    return next;)");
}

}  // namespace
}  // namespace weft::test
