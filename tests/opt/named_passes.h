#pragma once

#include "compiler/pipeline.h"
#include "opt/pass_runner.h"
#include "opt/passes.h"

namespace weft::opt {

struct NamedPass {
  std::string_view name;
  void (*body)(ir::Module&, const Options&);

  void run(ir::Module& module, const Options& options) const {
    PassRunner(module, options).run(name, [&] { body(module, options); });
  }
};

/// Each pass on its own, without the rules, so that a new rule changes no expectation.
inline constexpr NamedPass kNamedPasses[] = {
    {"specialise", specialise},
    {"inline", [](ir::Module& m, const Options&) { inline_calls(m, Inlining::Everything); }},
    {"inline-worthwhile", [](ir::Module& m, const Options&) { inline_calls(m, Inlining::Worthwhile); }},
    {"split", [](ir::Module& m, const Options&) { split_variables(m); }},
    {"select", [](ir::Module& m, const Options&) { split_variables(m, Splitting::SmallArraysToo); }},
    {"simplify", [](ir::Module& m, const Options&) { m.main() = simplify(m.main()); }},
    {"remove-dead", [](ir::Module& m, const Options&) { remove_dead(m.main()); }},
    {"flatten", [](ir::Module& m, const Options&) { flatten_branches(m, m.main()); }},
    {"unroll", [](ir::Module& m, const Options&) { unroll_loops(m, m.main()); }},
    {"forward", [](ir::Module& m, const Options& options) { forward_loads(m, m.main(), options.robust); }},
    {"forward-robust", [](ir::Module& m, const Options&) { forward_loads(m, m.main(), true); }},
    {"schedule", [](ir::Module& m, const Options&) { schedule(m, m.main()); }},
};

}  // namespace weft::opt
