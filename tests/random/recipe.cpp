#include "recipe.h"

#include "support/values.h"

namespace weft::test {
namespace {

using Kind = Statement::Kind;
using Statements = std::vector<Statement>;

// Each program leaves out some kinds altogether, which makes room for the rest to meet each other.
std::vector<Kind> random_menu(Random& random) {
  constexpr std::pair<Kind, u32> kWeights[] = {
      {Kind::Alu, 14},        {Kind::Index, 5},   {Kind::Input, 5},    {Kind::Own, 5},
      {Kind::Local, 3},       {Kind::Atomic, 1},  {Kind::Subgroup, 3}, {Kind::ReadShared, 2},
      {Kind::WriteShared, 2}, {Kind::Barrier, 1}, {Kind::Pressure, 1}, {Kind::If, 4},
      {Kind::Block, 1},       {Kind::Loop, 3},    {Kind::Exit, 4},     {Kind::Call, 1}};
  std::vector<Kind> menu{Kind::Alu};
  for (const auto& [kind, weight] : kWeights)
    if (!random.one_in(kind == Kind::Subgroup || kind == Kind::Pressure ? 2 : 4)) menu.insert(menu.end(), weight, kind);
  return menu;
}

Statements random_statements(Random& random, const std::vector<Kind>& menu, u32 budget, u32 depth) {
  constexpr u32 kMaxDepth = 5;
  Statements statements;
  while (budget-- > 0) {
    Statement& statement = statements.emplace_back(Statement{random.pick(menu), random.bits()});
    if (statement.kind < Kind::If || depth == kMaxDepth) continue;
    for (u32 i = 0; i < (statement.kind == Kind::If ? 2U : 1U); ++i) {
      const u32 share = random.below(std::min(budget, statement.kind == Kind::Exit ? 2U : 16U) + 1);
      statement.bodies[i] = random_statements(random, menu, share, depth + 1);
      budget -= share;
    }
  }
  return statements;
}

class Shrinker {
 public:
  Shrinker(Recipe recipe, const std::function<bool(const Recipe&)>& fails)
      : recipe_(std::move(recipe)), fails_(fails) {}

  Recipe run() {
    do {
      has_shrunk_ = false;
      shrink_statements(recipe_.body);
      shrink_setting();
    } while (has_shrunk_);
    return recipe_;
  }

 private:
  template <class T>
  bool try_change(T& part, T simpler) {
    std::swap(part, simpler);
    if (fails_(recipe_)) return has_shrunk_ = true;
    std::swap(part, simpler);
    return false;
  }
  template <class T>
  void try_value(T& part, T simpler) {
    if (part != simpler) try_change(part, simpler);
  }

  bool try_splice(Statements& list, size_t at, size_t count, const Statements& replacement) {
    Statements changed = list;
    changed.insert(changed.erase(changed.begin() + at, changed.begin() + at + count), replacement.begin(),
                   replacement.end());
    return try_change(list, std::move(changed));
  }

  void shrink_statements(Statements& list) {
    for (size_t count = list.size(); count > 0; count /= 2)
      for (size_t at = 0; at + count <= list.size();) at += try_splice(list, at, count, {}) ? 0 : count;
    for (size_t at = 0; at < list.size(); ++at) {
      for (size_t i = 0; i < 2; ++i) {
        const Statements body = list[at].bodies[i];
        if (!body.empty() && !try_splice(list, at, 1, body)) shrink_statements(list[at].bodies[i]);
      }
    }
  }

  void shrink_setting() {
    Setting& setting = recipe_.setting;
    try_value(setting.threads, 1U);
    try_value(setting.subgroup_size, 8U);
    try_value(setting.is_robust, false);
    try_value(recipe_.has_barriers, false);
    try_value(recipe_.has_every_type, false);
    for (u32& count : setting.groups) try_value(count, 1U);
    try_value(recipe_.local_size, {8, 1, 1});
  }

  Recipe recipe_;
  const std::function<bool(const Recipe&)>& fails_;
  bool has_shrunk_ = false;
};

}  // namespace

Recipe random_recipe(u64 seed) {
  constexpr std::array<u32, 3> kShapes[] = {{1, 1, 1},  {2, 1, 1},  {3, 1, 1},  {4, 1, 1},   {8, 1, 1},   {13, 1, 1},
                                            {16, 1, 1}, {32, 1, 1}, {64, 1, 1}, {70, 1, 1},  {128, 1, 1}, {4, 4, 1},
                                            {8, 8, 1},  {16, 3, 1}, {1, 24, 1}, {10, 10, 1}, {2, 3, 5},   {4, 2, 4}};
  Random random(seed);
  Recipe recipe{.seed = random.bits(), .local_size = random.pick(kShapes)};
  const u32 most_groups = recipe.local_size[0] * recipe.local_size[1] <= 8 ? 19 : 3;
  recipe.setting = {.groups = {1 + random.below(most_groups), 1 + random.below(2), random.one_in(8) ? 2U : 1U},
                    .subgroup_size = 4U << seed % 5,
                    .threads = 1 + random.below(3),
                    .is_portable = random.one_in(2)};
  recipe.setting.is_robust = !recipe.setting.is_portable && random.one_in(2);
  recipe.has_barriers = random.one_in(2);
  recipe.has_every_type = !random.one_in(3);
  const std::vector<Kind> menu = random_menu(random);
  recipe.body = random_statements(random, menu, 8 + random.below(random.one_in(8) ? 150 : 50), 0);
  return recipe;
}

Recipe shrink(Recipe recipe, const std::function<bool(const Recipe&)>& fails) {
  return Shrinker(std::move(recipe), fails).run();
}

}  // namespace weft::test
