#include "recipe.h"

#include "support/values.h"

namespace weft::test {
namespace {

using Kind = Statement::Kind;
using Statements = std::vector<Statement>;

struct Share {
  Kind kind;
  u32 weight;
  Coupling needs = Coupling::Seamless;
};

// Each program leaves out some kinds altogether, which makes room for the rest to meet each other.
std::vector<Kind> random_menu(Random& random, Coupling coupling) {
  constexpr Share kShares[] = {
      {Kind::Alu, 16},
      {Kind::Idiom, 2},
      {Kind::Index, 8},
      {Kind::Local, 2},
      {Kind::Pressure, 1},
      {Kind::Input, 8},
      {Kind::Own, 8},
      {Kind::Temporary, 1},
      {Kind::Walk, 2},
      {Kind::Sample, 3},
      {Kind::OwnTexel, 2},
      {Kind::If, 6},
      {Kind::Block, 2},
      {Kind::Loop, 7},
      {Kind::Exit, 7},
      {Kind::Call, 1},
      {Kind::LookBack, 2, Coupling::None},
      {Kind::OwnAtomic, 1, Coupling::Loose},
      {Kind::Tally, 2, Coupling::Loose},
      {Kind::Subgroup, 6, Coupling::Loose},
      {Kind::ReadCommon, 2, Coupling::Barriers},
      {Kind::Barrier, 12, Coupling::Barriers},
      {Kind::SubgroupExchange, 1, Coupling::Barriers},
      {Kind::Phase, 4, Coupling::Barriers},
  };
  std::vector<Kind> menu{Kind::Alu};
  for (const Share& share : kShares) {
    // A subgroup op ties the size of the gang to the subgroup's, and sampling takes long to compile.
    const bool is_left_out = random.one_in(share.kind == Kind::Subgroup || share.kind == Kind::Sample ? 2 : 5);
    if (!is_left_out && share.needs <= coupling) menu.insert(menu.end(), share.weight, share.kind);
  }
  return menu;
}

Statements random_statements(Random& random, const std::vector<Kind>& menu, u32 budget, u32 depth) {
  constexpr u32 kMaxDepth = 5;
  Statements statements;
  while (budget-- > 0) {
    Statement& statement = statements.emplace_back(Statement{random.pick(menu), random.bits()});
    if (statement.kind < Kind::If || depth == kMaxDepth) continue;
    const u32 arms = statement.kind == Kind::If && random.one_in(2) ? 2 : 1;
    for (u32 i = 0; i < arms; ++i) {
      const u32 most = statement.kind == Kind::Exit ? 2 : statement.kind == Kind::Loop ? 16 : 10;
      const u32 share = std::min(budget, random.below(most + 1));
      statement.bodies[i] = random_statements(random, menu, share, depth + 1);
      budget -= share;
    }
    if (statement.kind == Kind::If && random.one_in(4)) statement = {Kind::If, random.bits(), {Statements{statement}}};
  }
  return statements;
}

u32 volume(std::array<u32, 3> size) { return size[0] * size[1] * size[2]; }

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
    try_value(setting.skipped, Setting().skipped);
    try_value(recipe_.coupling, std::min(recipe_.coupling, Coupling::None));
    try_value(recipe_.coupling, std::min(recipe_.coupling, Coupling::Loose));
    try_value(recipe_.hides_uniformity, false);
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
  constexpr std::array<u32, 3> kShapes[] = {
      {1, 1, 1},  {2, 1, 1},  {3, 1, 1},  {4, 1, 1},  {8, 1, 1},   {13, 1, 1},  {16, 1, 1}, {24, 1, 1}, {32, 1, 1},
      {32, 1, 1}, {64, 1, 1}, {64, 1, 1}, {70, 1, 1}, {96, 1, 1},  {128, 1, 1}, {4, 4, 1},  {6, 2, 1},  {8, 2, 1},
      {8, 8, 1},  {16, 3, 1}, {32, 2, 1}, {1, 24, 1}, {10, 10, 1}, {2, 3, 5},   {4, 2, 4}};
  constexpr const char* kOptionalPasses[] = {"split",   "remove-dead", "flatten", "unroll",
                                             "forward", "schedule",    "version"};
  Random random(seed);
  Recipe recipe{.seed = random.bits(), .local_size = random.pick(kShapes)};
  recipe.coupling = std::min(static_cast<Coupling>(random.below(5)), Coupling::Barriers);
  // Barriers do something only where a workgroup is several gangs.
  if (recipe.coupling == Coupling::Barriers && volume(recipe.local_size) <= 32)
    recipe.local_size = random.pick(kShapes);
  const u32 size = volume(recipe.local_size);
  Setting& setting = recipe.setting = {.groups = {1 + random.below(std::max(200 / (size + 6), 3U)),
                                                  random.one_in(3) ? 2U : 1U, random.one_in(10) ? 2U : 1U},
                                       .subgroup_size = 4U << seed % 5,
                                       .threads = 1 + random.below(3),
                                       .guards_start = random.one_in(4),
                                       .is_portable = random.one_in(3)};
  setting.is_robust = !setting.is_portable && random.one_in(2);
  setting.trusts_inner_indices = random.one_in(3);
  if (random.one_in(5)) setting.skipped = random.pick(kOptionalPasses);
  recipe.has_every_type = random.one_in(2);
  recipe.hides_uniformity = random.one_in(4);
  // Only a small program is given several vectors at once.
  const u32 most_statements = random.pick(std::array{8, 16, 16, 30, 30, 30, 50, 100});
  const std::vector<Kind> menu = random_menu(random, recipe.coupling);
  recipe.body = random_statements(random, menu, 3 + random.below(most_statements), 0);
  return recipe;
}

Recipe shrink(Recipe recipe, const std::function<bool(const Recipe&)>& fails) {
  return Shrinker(std::move(recipe), fails).run();
}

}  // namespace weft::test
