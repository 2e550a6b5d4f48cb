#include "ir/text/text.h"

#include <cmath>
#include <fstream>
#include <random>
#include <sstream>

#include "errors.h"
#include "ir/builder.h"

namespace weft::ir {
namespace {

std::string everything() { return (std::stringstream() << std::ifstream(TEST_DIR "/everything.ir").rdbuf()).str(); }

std::string syntax_error(std::string_view text) {
  return error_from(Error::Kind::Invalid, [&] { parse(text, "t.ir"); });
}

Module returning(Type type, u64 bits) {
  Builder b;
  b.exit(Function::kBlock, {b.constant(type, bits)});
  Module module;
  module.entry = module.functions.add(b.finish());
  return module;
}

u64 returned_bits(const Module& module) {
  const Function& main = module.main();
  return main[main[main[Function::kBody].last].args[0]].imm;
}

TEST(Text, RoundTripsEveryKindOfDeclarationAndImmediate) { EXPECT_EQ(print(parse(everything())), everything()); }

// The first release printed this file, which must never change.
TEST(Text, OpensFormatVersionOneWhole) {
  const std::string text = (std::stringstream() << std::ifstream(TEST_DIR "/version1.ir").rdbuf()).str();
  ASSERT_FALSE(text.empty());
  EXPECT_EQ(print(parse(text)), text);
}

TEST(Text, ParsesWhatTheTextSays) {
  const Module module = parse(everything());
  EXPECT_EQ(module.main().name, "main");
  EXPECT_EQ(module.local_size(), (std::array<u32, 3>{64, 2, 1}));
  EXPECT_EQ(module.constant_data, (std::vector<u8>{0, 255, 16}));
  EXPECT_EQ(module.variables[VariableId(1)].name, "data");
  EXPECT_TRUE(module.variables[VariableId(1)].is_readonly);
  EXPECT_EQ(module.variables[VariableId(3)].name, "");
  const OpSet& lowered = module.functions[FunctionId(0)].lowered;
  EXPECT_TRUE(lowered.contains(Op::B2f, Type::Bool, Type::F64));
  EXPECT_FALSE(lowered.contains(Op::B2f, Type::Bool, Type::F32));
  const SourceLine& line = module.locations[Location(1)];
  EXPECT_EQ(line.line, 4U);
  EXPECT_EQ(module.strings[line.text], "#version 450\nvoid main() {}");
}

TEST(Text, IsEasyToWriteByHand) {
  constexpr std::string_view kWritten =
      "\xef\xbb\xbf// Sums.\r\n"
      "function @sum(%n:i32) -> i32 {\r\n"
      "\t%total = loop ^count (%i = 0, %sum = 0) {  // caf\xc3\xa9\r\n"
      "    %done = uge %i, %n\r\n\r\n"
      "    if %done {\r\n exit ^count %sum\r\n }\r\n"
      "    %more = iadd %sum, %i\r\n"
      "    repeat 0x1, %more\r\n"
      "  }\r\n"
      "  return %total\r\n"
      "}";
  EXPECT_EQ(print(parse(kWritten)), R"(function @sum(%0:i32) -> i32 {
  %1:i32 = loop ^0 (%2:i32 = 0, %3:i32 = 0) {
    %4:bool = uge %2, %0
    if %4 {
      exit ^0 %3
    }
    %5:i32 = iadd %3, %2
    repeat 1, %5
  }
  return %1
}
)");
}

TEST(Text, ConstantsKeepTheirBits) {
  std::mt19937_64 random(1);
  for (const Type type : {Type::Bool, Type::I8, Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64}) {
    std::vector<u64> samples{0, 1, sign_bit(type), sign_bit(type) - 1, all_ones(type)};
    if (is_float(type)) samples.insert(samples.end(), {float_bits(type, HUGE_VAL), float_bits(type, -1e4)});
    for (int i = 0; i < 300; ++i) samples.push_back(random() >> random() % 64 & all_ones(type));
    for (const u64 bits : samples) {
      const std::string text = print(returning(type, bits));
      ASSERT_EQ(returned_bits(parse(text)), bits) << text;
    }
  }
}

TEST(Text, PrintsAFunctionWithoutItsModule) {
  EXPECT_CONTAINS(print(parse(everything()).main()), "%1:ref = variable[@0]\n");
}

TEST(Text, NamesThePlaceAndTheCauseOfASyntaxError) {
  const auto in_body = [](const std::string& body) { return syntax_error("function @f(%a:i32) {\n" + body + "\n}"); };
  EXPECT_EQ(in_body("%b = iad %a, 1"), "t.ir:2:6: expected an op, found `iad`");
  EXPECT_EQ(in_body("%b = iadd %a, %c"), "t.ir:2:15: %c is not declared");
  EXPECT_EQ(in_body("%b = iadd %a"), "t.ir:2:1: iadd takes 2 operands, not 1");
  EXPECT_EQ(in_body("%a = ineg %a"), "t.ir:2:1: %a is defined twice");
  EXPECT_EQ(in_body("%b = i2f %a"), "t.ir:2:1: %b needs a type, as in %b:i32");
  EXPECT_EQ(in_body("%b = ineg 256:i8"), "t.ir:2:11: 256 is not a value of i8");
  EXPECT_EQ(in_body("return 1"), "t.ir:2:1: this leaves with 1 values, where 0 are wanted");
  EXPECT_EQ(in_body("return\nreturn"), "t.ir:3:1: nothing reaches this");
  EXPECT_EQ(in_body("exit ^out"), "t.ir:2:6: no construct around this is called ^out");
  EXPECT_EQ(in_body("block {\n%b = ineg %a\n}\n%c = ineg %b"), "t.ir:5:11: %b is not visible here");
  EXPECT_EQ(in_body("barrier[scope=device]"), "t.ir:2:9: expected one of execution memory semantics, found `scope`");
  EXPECT_EQ(syntax_error("function @f() {\n"), "t.ir:2:1: expected `}`, found the end of the text");
  EXPECT_EQ(syntax_error(""), "t.ir:1:1: expected a function, found the end of the text");
}

TEST(Text, RefusesDeepNesting) {
  std::string text = "function @f() {\n";
  for (int i = 0; i < 100000; ++i) text += "block {\n";
  EXPECT_CONTAINS(error_from(Error::Kind::Limit, [&] { parse(text); }), "nests deeper");
}

TEST(Text, DamagedTextIsRefusedOrRoundTrips) {
  const std::string whole = everything();
  std::mt19937 random(2);
  int parsed = 0;
  for (int i = 0; i < 2000; ++i) {
    std::string text = whole;
    text.replace(random() % text.size(), random() % 4, whole.substr(random() % whole.size(), random() % 4));
    std::string printed;
    try {
      printed = print(parse(text));
    } catch (const Error& error) {
      ASSERT_EQ(error.kind(), Error::Kind::Invalid) << error.what();
      continue;
    }
    ASSERT_EQ(print(parse(printed)), printed);
    ++parsed;
  }
  EXPECT_GT(parsed, 100);
}

}  // namespace
}  // namespace weft::ir
