// Holds each pass to the interpreter, on seeded programs that are rich in what the passes look for.
#include <gtest/gtest.h>

#include <random>

#include "ir/text/text.h"
#include "named_passes.h"
#include "support/run.h"
#include "support/shader.h"

namespace weft::opt {
namespace {

using namespace ir;

constexpr u32 kInvocations = 8;
constexpr u32 kWordsEach = 16;

class ProgramWriter {
 public:
  explicit ProgramWriter(u32 seed) : random_(seed) {}

  Module write() {
    values_ = {shader_.id(Op::LocalIndex), shader_.load(push_, b.word(0))};
    for (u32 i = 0; i < 3; ++i) locals_.push_back(b.local(word()));
    statements(8);
    for (u32 i = 0; i < 3; ++i) shader_.store(buffer_, own(b.word(i)), b.get(locals_[i]));
    return shader_.finish();
  }

 private:
  struct Target {
    Value construct;
    Value next_count;  // of a loop
  };

  u32 below(size_t count) { return random_() % count; }
  Value own(Value index) { return b.alu(Op::Iadd, {shader_.affine(values_[0], kWordsEach, 0), index}); }
  Value masked(u32 mask) { return b.alu(Op::Iand, {word(), b.word(mask)}); }
  const test::Array& array() { return arrays_[below(arrays_.size())]; }
  Value index() {
    return !counters_.empty() && below(2) == 0 ? counters_.back() : below(8) == 0 ? masked(7) : b.word(below(5));
  }
  Value slot() { return own(below(4) == 0 ? masked(3) : b.word(3 + below(3))); }

  Value word() {
    constexpr Op kArithmetic[] = {Op::Iadd, Op::Isub, Op::Imul, Op::Ixor};
    switch (below(12)) {
      case 0:
      case 1: return b.word(below(8));
      case 2:
      case 3:
      case 4: return locals_.empty() ? b.word(1) : b.get(locals_[below(locals_.size())]);
      case 5:
      case 6:
      case 7: return b.alu(kArithmetic[below(4)], {word(), word()});
      default: return values_[below(values_.size())];
    }
  }

  Value condition() {
    if (!conditions_.empty() && below(4) == 0) return conditions_[below(conditions_.size())];
    switch (below(8)) {
      case 0: return b.alu(Op::Inot, {condition()});
      case 1: return b.alu(below(2) == 0 ? Op::Iand : Op::Ior, {condition(), condition()});
      default: return conditions_.emplace_back(b.alu(Op::Ult, {masked(3), b.word(1 + below(3))}));
    }
  }

  void statements(u32 count) {
    for (u32 i = 0; i < count && b.is_reachable(); ++i) statement();
  }

  void statement() {
    switch (below(targets_.size() < 4 ? 16 : 10)) {
      case 0:
      case 1: return b.set(locals_[below(locals_.size())], word());
      case 2: return locals_.push_back(b.local(word()));
      case 3: return shader_.store(buffer_, slot(), word());
      case 4: return values_.push_back(shader_.load(buffer_, slot()));
      case 5: return shader_.store(array(), index(), word());
      case 6: return values_.push_back(shader_.load(array(), index()));
      case 7: return values_.push_back(below(2) == 0 ? word() : b.emit(Op::Ballot, Type::I32, {condition()}));
      case 8:
      case 9: return guard();
      case 10:
      case 11:
      case 12: return branch();
      case 13: return block();
      default: return loop();
    }
  }

  /// Every construct gives one word, and a loop carries its counter and one word.
  void jump(const Target& target) {
    target.next_count&& below(2) == 0 ? b.repeat(target.construct, {target.next_count, word()})
                                      : b.exit(target.construct, {word()});
  }

  template <class Write>
  void scoped(const Write& write) {
    const std::array sizes{values_.size(), locals_.size(), conditions_.size(), targets_.size(), counters_.size()};
    write();
    values_.resize(sizes[0]);
    locals_.resize(sizes[1]);
    conditions_.resize(sizes[2]);
    targets_.resize(sizes[3]);
    counters_.resize(sizes[4]);
  }

  void arm(Value construct, u32 most) {
    scoped([&] {
      targets_.push_back({construct});
      statements(below(most + 1));
      if (b.is_reachable()) jump(below(6) == 0 ? targets_[below(targets_.size())] : targets_.back());
    });
  }

  void finish() {
    for (const Value result : b.end()) {
      values_.push_back(result);
      if (below(2) == 0) b.set(locals_[below(3)], result);
    }
  }

  void guard() {
    if (targets_.empty()) return;
    b.begin_if(condition());
    scoped([&] { jump(below(2) == 0 ? targets_.back() : targets_[below(targets_.size())]); });
    b.end();
  }

  void branch() {
    const Value construct = b.begin_if(condition());
    arm(construct, 3);
    b.begin_else();
    arm(construct, below(2) * 2);
    finish();
  }

  void block() {
    arm(b.begin_block(), 5);
    finish();
  }

  void loop() {
    const Value limit = below(3) == 0 ? masked(3) : b.word(below(5));
    const Value construct = b.begin_loop({b.word(0), word()});
    const ValueRange params = b.function().params(construct);
    scoped([&] {
      counters_.push_back(params[0]);
      values_.insert(values_.end(), {params[0], params[1]});
      b.exit_if(b.alu(Op::Uge, {params[0], limit}), construct, {params[1]});
      targets_.push_back({construct, shader_.affine(params[0], 1, 1)});
      statements(1 + below(4));
      if (b.is_reachable()) b.repeat(construct, {targets_.back().next_count, below(4) == 0 ? params[1] : word()});
    });
    finish();
  }

  std::mt19937 random_;
  test::Shader shader_{{kInvocations, 1, 1}};
  Builder& b = shader_.b;
  test::Array buffer_ = shader_.buffer(Type::I32);
  test::Array push_ = shader_.array(Storage::Push, Type::I32, 1);
  std::array<test::Array, 2> arrays_{shader_.array(Storage::Private, Type::I32, 3),
                                     shader_.array(Storage::Private, Type::I32, 6)};
  std::vector<Value> values_, locals_, conditions_, counters_;
  std::vector<Target> targets_;
};

u32 program_count() {
  const char* asked = std::getenv("WEFT_RANDOM_PROGRAMS");
  return asked != nullptr ? std::stoul(asked) : 300;
}

test::Dispatch dispatch_for(u32 seed) {
  std::mt19937 random(seed);
  std::vector<u32> words(kInvocations * kWordsEach);
  for (u32& word : words) word = random();
  return {.buffers = {words}, .push = std::vector<u32>{seed}, .options = {.robust = true, .verify = true}};
}

TEST(RandomPrograms, ComputeTheSameAfterEachPassInAnyOrder) {
  for (u32 seed = 0; seed < program_count(); ++seed) {
    Module module = ProgramWriter(seed).write();
    const test::Dispatch dispatch = dispatch_for(seed);
    const test::Buffers expected = test::run(module, dispatch);
    std::mt19937 random(seed);
    for (u32 turn = 0; turn < 12; ++turn) {
      const NamedPass& pass = kNamedPasses[random() % std::size(kNamedPasses)];
      const Module before = module;
      pass.run(module, dispatch.options);
      ASSERT_EQ(difference(expected, test::run(module, dispatch)), "") << "seed " << seed << ", " << pass.name << ":\n"
                                                                       << print(before) << print(module);
    }
  }
}

TEST(RandomPrograms, ComputeTheSameAfterEachPipeline) {
  for (u32 seed = 0; seed < program_count(); ++seed) {
    Module module = ProgramWriter(seed).write();
    const test::Dispatch dispatch = dispatch_for(seed);
    const test::Buffers expected = test::run(module, dispatch);
    ASSERT_EQ(difference(expected, test::run(module, dispatch, test::Engine::Optimised)), "") << "seed " << seed;
    compiler::optimise(module, dispatch.options);
    ASSERT_EQ(difference(expected, test::run(module, dispatch)), "") << "seed " << seed;
  }
}

}  // namespace
}  // namespace weft::opt
