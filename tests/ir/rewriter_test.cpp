#include "ir/rewriter.h"

#include "errors.h"
#include "ir/text/text.h"
#include "ir/verify.h"

namespace weft::ir {
namespace {

template <class Pass = Rewriter>
std::string rewritten(std::string_view text) {
  Module module = parse(text);
  Builder builder = Rewriter::builder_like(module.main());
  module.main() = Pass(module.main(), builder).run();
  verify(module);
  return print(module);
}

constexpr std::string_view kSearch = R"(function @f(%0:i32) -> i32 {
  lowered fsat
  loop (%1:i32 = 0) dont_unroll {
    %2:bool = ieq %0, %1
    if %2 {
      return %1
    }
    %3:i32 = iadd %1, 1  at 7
    repeat %3
  }
  unreachable
}
)";

TEST(Rewriter, CopiesAFunction) { EXPECT_EQ(rewritten(kSearch), kSearch); }

TEST(Rewriter, TakesConstantBranchesAndDissolvesBlocks) {
  EXPECT_EQ(rewritten(R"(function @f(%a:i32) -> i32 {
    %b = block {
      %known = ult 1, 2
      %c = if %known {
        %d = ineg %a
        exit %d
      } else {
        return 0
      }
      exit %c
    }
    return %b
  })"),
            "function @f(%0:i32) -> i32 {\n  %1:i32 = ineg %0\n  return %1\n}\n");
}

TEST(Rewriter, DropsCodeThatATakenBranchSkips) {
  EXPECT_EQ(rewritten("function @f(%r:ref) {\nif true {\nreturn\n}\nstore %r, 1\n}"), "function @f(%0:ref) {\n}\n");
}

TEST(Rewriter, LetsAPassReplaceAnInstruction) {
  struct SubtractInstead : Rewriter {
    using Rewriter::Rewriter;
    void rewrite(Value value) override {
      in[value].op == Op::Iadd ? bind(value, b.alu(Op::Isub, map(in[value].args))) : copy(value);
    }
  };
  EXPECT_CONTAINS(rewritten<SubtractInstead>(kSearch), "%3:i32 = isub %1, 1  at 7\n    repeat %3");
}

TEST(Rewriter, CanKeepAConstructWhole) {
  struct Keeper : Rewriter {
    using Rewriter::Rewriter;
    void rewrite(Value value) override {
      has(in[value].op, kConstruct) ? copy_whole(value, map(in[value].args)) : copy(value);
    }
  };
  const std::string_view text = "function @f(%0:ref) {\n  block {\n    if true {\n      store %0, 1\n    }\n  }\n}\n";
  EXPECT_EQ(rewritten<Keeper>(text), text);
  EXPECT_EQ(rewritten<Keeper>(kSearch), kSearch);
}

TEST(Rewriter, InlinesEarlyReturnsAsExitsOfABlock) {
  const Module callee = parse(kSearch);
  Builder b;
  const std::vector<Value> results = Rewriter(callee.main(), b).run_inline({b.word(9)});
  b.exit(Function::kBlock, results);
  const std::string text = print(b.finish());
  EXPECT_CONTAINS(text, "%0:i32 = block ^0 {");
  EXPECT_CONTAINS(text, "ieq %1, 9\n      if %2 {\n        exit ^0 %1");
  EXPECT_CONTAINS(text, "return %0");
}

}  // namespace
}  // namespace weft::ir
