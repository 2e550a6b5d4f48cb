// weft accuracy: measures the float built-ins, and checks the soft 64-bit types.
#include "measure/accuracy.h"

#include <algorithm>

#include "base/fail.h"
#include "cli/command.h"
#include "measure/exactness.h"

namespace weft::cli {
namespace {

class AccuracyCommand : public Command {
  void declare(Arguments& arguments) override {
    arguments.list("names", "NAME", names_, "Only these: built-ins such as `exp`, or with --soft ops such as `fdiv`");
    arguments.number("--samples", 1, ~0U, samples_, "How many seeded inputs to try (default 1000000)");
    arguments.flag("--all", tries_all_, "Try every float, for functions of one");
    arguments.flag("--soft", checks_soft_, "Compare soft doubles and 64-bit integers with this CPU's own");
    arguments.footer("Exits with 1 if an error is over Vulkan's bound, or a soft result differs.");
  }

  int run() override {
    if (tries_all_ && checks_soft_) fail_invalid("--all cannot go with --soft, whose operands have 64 bits");
    return (checks_soft_ ? check_soft_types() : measure_built_ins()) ? kSuccess : kFailure;
  }

  template <class Item, class NameOf>
  void keep_named(std::vector<Item>& items, NameOf name_of) const {
    for (const std::string& name : names_)
      if (std::none_of(items.begin(), items.end(), [&](const Item& item) { return name_of(item) == name; }))
        fail_invalid("there is nothing named '{}' to measure; with no name, everything is listed", name);
    if (!names_.empty())
      std::erase_if(items,
                    [&](const Item& item) { return std::count(names_.begin(), names_.end(), name_of(item)) == 0; });
  }

  bool measure_built_ins() const {
    std::vector<measure::Bound> bounds(measure::bounds().begin(), measure::bounds().end());
    keep_named(bounds, [](const measure::Bound& bound) { return bound.name; });
    static constexpr char kRow[] = "{:<13}{:<6}{:>10}{:>12}{:>14}{:>10}  {}\n";
    fmt::print(kRow, "function", "type", "|x| up to", "inputs", "worst error", "of bound", "worst at");
    bool is_within = true;
    for (const ir::Type type : {ir::Type::F32, ir::Type::F16}) {
      for (const measure::Bound& bound : bounds) {
        const bool is_unary = info(bound.op).operands().size() == 1;
        const measure::Accuracy worst = tries_all_ && is_unary && type == ir::Type::F32
                                            ? measure_every_float(bound)
                                            : measure_sample(bound, type, samples_);
        fmt::print(kRow, bound.name, name_of(type), fmt::format("{:.7g}", bound.limit), worst.inputs,
                   fmt::format("{:.3g}{}", worst.error, bound.is_absolute ? "" : " ULP"),
                   fmt::format("{:.2g}%", 100 * worst.share),
                   is_unary ? fmt::format("{:.9g}", worst.x) : fmt::format("{:.9g}, {:.9g}", worst.x, worst.y));
        std::fflush(stdout);
        is_within &= worst.share <= 1;
      }
    }
    return is_within;
  }

  bool check_soft_types() const {
    const lower::Lowerings both{.soft_fp64 = true, .soft_int64 = true};
    std::vector<measure::Operation> operations = measure::operations_on(ir::Type::F64);
    for (measure::Operation& operation : measure::operations_on(ir::Type::I64))
      if (operation.result != ir::Type::F64 && operation.operands[0] != ir::Type::F64)
        operations.push_back(std::move(operation));
    keep_named(operations, [](const measure::Operation& operation) { return name_of(operation.op); });

    const std::vector<measure::Exactness> tallies = check_exactness(operations, both, samples_);
    static constexpr char kRow[] = "{:<32}{:>13}{:>12}{:>12}\n";
    fmt::print(kRow, "operation", "instructions", "operands", "mismatches");
    for (size_t i = 0; i < operations.size(); ++i) {
      fmt::print(kRow, operations[i].name(), instruction_count(operations[i], both), tallies[i].samples,
                 tallies[i].mismatches);
      if (tallies[i].mismatches != 0) fmt::print("  {}\n", tallies[i].first_mismatch);
    }
    return std::all_of(tallies.begin(), tallies.end(),
                       [](const measure::Exactness& tally) { return tally.mismatches == 0; });
  }

  std::vector<std::string> names_;
  u32 samples_ = 1'000'000;
  bool tries_all_ = false;
  bool checks_soft_ = false;
};

const Registration kAccuracyCommand("accuracy", "Measure the error of the float built-ins and the soft types",
                                    make_command<AccuracyCommand>);

}  // namespace
}  // namespace weft::cli
