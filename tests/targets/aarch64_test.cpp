// AArch64's selection and encoding, on any host. What the code computes is tested by `./dev arm`.
//
// Each case in aarch64/*.ir shows the code for a function of vector IR. With `//passes: armv8.0`, it is for a CPU with
// none of the later features.
#include "targets/aarch64/aarch64.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "base/fail.h"
#include "ir/text/text.h"
#include "lower/expand.h"
#include "support/expected.h"
#include "support/temporary_folder.h"
#include "targets/aarch64/expand.h"

namespace weft::aarch64 {
namespace {

using ir::Op, ir::Type;

struct Compiled {
  Compiled(ir::Function function, Features features) {
    const targets::Cpu cpu = describe(features);
    lower::lower_ops(function, cpu.vectors.lacks, cpu.vectors.lacks_in_vectors);
    code = cpu.select(function);
    allocate_registers(code);
    check_allocation(code);
    order = lay_out(code);
  }
  explicit Compiled(const test::TextCase& test)
      : Compiled(ir::parse(test.input, test.title).main(), test.passes.empty() ? kAllFeatures : Features{}) {}

  std::string listing() const { return list_code(code, order); }

  MachineCode code;
  std::vector<BlockId> order;
};

/// Checks each case's text too.
template <class Visit>
void for_each_text_case(Visit visit) {
  for (const std::string& name : test::case_files(TEST_DIR "/aarch64"))
    test::check_text_cases(TEST_DIR "/aarch64/" + name + ".ir", [&](const test::TextCase& test) {
      Compiled compiled(test);
      std::string listing = compiled.listing();
      visit(test, std::move(compiled));
      return listing;
    });
}

// A function that applies `op` to values that it knows nothing of. Nothing where the types do not suit.
std::optional<ir::Function> applying(Op op, Type lower_case, Type upper_case, bool is_vector) {
  const auto type_of = [&](char letter) {
    const Type fixed = letter == 'b' ? Type::Bool : letter == 'w' ? Type::I32 : letter == 's' ? Type::F32 : Type::Void;
    const std::string_view name = name_of(fixed != Type::Void         ? fixed
                                          : std::islower(letter) != 0 ? lower_case
                                                                      : upper_case);
    return is_vector ? fmt::format("<{}>", name) : std::string(name);
  };
  std::string inputs;
  std::vector<std::string> operands;
  for (const char letter : info(op).operands()) {
    const std::string type = type_of(letter), name = operands.emplace_back(fmt::format("%x{}", operands.size()));
    const std::string scalar = is_vector ? type.substr(1, type.size() - 2) : type;
    inputs += scalar == "bool"
                  ? fmt::format("{}s:bool = ieq %p, {}:i64\n", name, operands.size())
                  : fmt::format("{}s:{} = load_at[bytes={}] %p, 0, true\n", name, scalar, scalar[1] == '6' ? 8 : 4);
    if (is_vector) inputs += fmt::format("{0}:{1} = splat {0}s\n", name, type);
    if (!is_vector) operands.back() += 's';
  }
  const std::string text =
      fmt::format("function @main(%p:i64) {{\n{0}%kept:{1} = block ^0 {{\n%r:{1} = {2} {3}\nexit ^0 %r\n}}\n}}", inputs,
                  type_of(info(op).result()), name_of(op), fmt::join(operands, ", "));
  try {
    return ir::parse(text).main();
  } catch (const Error&) {
    return std::nullopt;
  }
}

// At every type that is left after widening, on scalars and on vectors.
std::vector<Compiled> compile_alu_op(Op op) {
  constexpr Type kTypes[] = {Type::Bool, Type::I32, Type::I64, Type::F32, Type::F64};
  const auto suits = [&](std::string_view letters, Type type) {
    const size_t at = info(op).signature.find_first_of(letters);
    return at == std::string_view::npos ? type == Type::Bool : ir::fits(info(op).signature[at], type);
  };
  std::vector<Compiled> all;
  for (const Type lower_case : kTypes)
    for (const Type upper_case : kTypes)
      for (const bool is_vector : {false, true})
        if (suits("ifnla", lower_case) && suits("IFN", upper_case))
          if (const auto function = applying(op, lower_case, upper_case, is_vector))
            all.emplace_back(*function, kAllFeatures);
  return all;
}

std::vector<Op> alu_ops() {
  std::vector<Op> ops;
  for (u32 i = 0; i < ir::kOpCount; ++i)
    if (const auto op = static_cast<Op>(i); has(op, ir::kAlu) && !has(op, ir::kExpanded)) ops.push_back(op);
  return ops;
}

std::vector<u32> assemble_with_binutils(const std::string& source) {
  const test::TemporaryFolder folder;
  std::ofstream(folder.path() + "/code.s") << source;
  const std::string command = fmt::format(
      "cd '{}' && aarch64-linux-gnu-as -march=armv8.2-a+dotprod+fp16 code.s -o code.o && "
      "aarch64-linux-gnu-objcopy -O binary -j .text code.o code.bin",
      folder.path());
  if (std::system(command.c_str()) != 0) throw std::runtime_error("failed: " + command);
  std::ifstream file(folder.path() + "/code.bin", std::ios::binary);
  std::vector<u32> words;
  for (u32 word = 0; file.read(reinterpret_cast<char*>(&word), sizeof word);) words.push_back(word);
  return words;
}

// Each program's labels get a number of their own.
void expect_same_words_as_binutils(std::span<const Compiled> programs) {
  std::string source;
  for (const Compiled& program : programs) {
    source += fmt::format(".set data, .\n.set pool, .\n.fill {}\n", expand(program.code, program.order, 0).entry);
    for (const char letter : program.listing())
      source += letter == 'L' ? fmt::format("P{}L", &program - programs.data()) : std::string{letter};
  }
  const std::vector<u32> theirs = assemble_with_binutils(source);
  size_t at = 0;
  for (const Compiled& program : programs) {
    const targets::Image image = encode(program.code, program.order, {}, targets::Caller::Host);
    const std::span ours(reinterpret_cast<const u32*>(image.bytes.get()), image.size / 4);
    ASSERT_LE(at + ours.size(), theirs.size());
    for (size_t i = image.entry / 4; i < ours.size(); ++i)
      ASSERT_EQ(ours[i], theirs[at + i]) << "instruction " << i - image.entry / 4 << " of\n" << program.listing();
    at += ours.size();
  }
}

TEST(Aarch64, GivesTheExpectedOutputForEachOpOfVectorIr) {
  // The vectoriser makes these for itself, and none reaches selection.
  const std::set<Op> gone{Op::GangLane, Op::GroupEnd, Op::InRange, Op::GangAll, Op::GangFew, Op::GangFirst};
  std::set<Op> shown;
  for_each_text_case([&](const test::TextCase& test, const Compiled&) {
    const ir::Module module = ir::parse(test.input);
    for (const ir::Value value : module.main().values()) shown.insert(module.main()[value].op);
  });
#define OP(op, name, ...) EXPECT_TRUE(shown.contains(Op::op) || gone.contains(Op::op)) << "no case has " name;
#include "ir/ops/vector.def"
#undef OP
}

TEST(Aarch64, SelectsOrLowersEveryAluOpAndEncodesEveryRowAsBinutilsDoes) {
  std::vector<Compiled> programs;
  for_each_text_case([&](const test::TextCase&, Compiled compiled) { programs.push_back(std::move(compiled)); });
  for (const Op op : alu_ops()) {
    std::vector<Compiled> own = compile_alu_op(op);
    EXPECT_GE(own.size(), 2U) << name_of(op);
    std::ranges::move(own, std::back_inserter(programs));
  }
  expect_same_words_as_binutils(programs);

  std::set<Mnemonic> seen;
  for (const Compiled& program : programs)
    for (const Instruction& instruction : expand(program.code, program.order, 0).instructions)
      seen.insert(instruction.mnemonic);
#define A64(mnemonic, form, traits, bits, syntax) \
  EXPECT_TRUE(bits == 0 || seen.contains(Mnemonic::mnemonic)) << "no program has " #mnemonic;
#include "targets/aarch64/instructions.def"
#undef A64
}

TEST(Aarch64Unsanitized, BranchesAndFindsConstantsFromOverAMebibyteAway) {
  std::string text = R"(function @main(%p:i64, %n:i32) {
    %steps:<i32> = build 0, 4, 12, 8
    %on:<bool> = ilt %steps, %n
    %is_skipped:bool = ieq %n, 7
    if %is_skipped {} else {
  )";
  for (u32 i = 0; i < 16000; ++i) text += "scatter %p, 0, %steps, %on, %steps\n";
  const Compiled program(ir::parse(text + "}\nscatter %p, 0, %steps, true, 123456\n}").main(), kAllFeatures);
  // Encoding refuses a distance that does not fit.
  ASSERT_GT(encode(program.code, program.order, {}, targets::Caller::Host).size, 1U << 20);

  const Program far = expand(program.code, program.order, 0);
  const auto find = [&](Mnemonic mnemonic) {
    return std::ranges::find(far.instructions, mnemonic, &Instruction::mnemonic);
  };
  const auto skip = find(Mnemonic::b_if);
  EXPECT_EQ(skip->condition, kNotEqual);
  EXPECT_EQ(skip->imm, 8);
  EXPECT_GT(skip[1].imm, 1 << 20);

  auto step = find(Mnemonic::adr);
  i64 address = far.entry + 4 * (step - far.instructions.begin());
  while ((++step)->mnemonic == Mnemonic::sub_imm) address -= step->imm;
  EXPECT_EQ(program.code.pool.at(address / 4), 123456U);
}

TEST(Aarch64, EncodesEveryLogicalImmediateAsBinutilsDoes) {
  std::string source;
  std::vector<u32> ours;
  for (u32 period = 2; period <= 64; period *= 2) {
    for (u32 ones = 1; ones < period; ++ones) {
      u64 pattern = 0;
      for (u32 start = 0; start < 64; start += period) pattern |= ((u64{1} << ones) - 1) << start;
      for (u32 rotation = 0; rotation < period; ++rotation) {
        const auto value = static_cast<i64>(std::rotl(pattern, static_cast<int>(rotation)));
        const u8 bytes = period < 64 && rotation % 2 == 0 ? 4 : 8;
        const Instruction instruction{.mnemonic = Mnemonic::eor_imm, .bytes = bytes, .imm = value};
        source += to_text(instruction, {}) + '\n';
        ours.push_back(assemble(instruction));
      }
    }
  }
  EXPECT_EQ(ours, assemble_with_binutils(source));
  for (const u64 other : {u64{0}, ~u64{0}, u64{5}, u64{0x00ff00ff00ff00fe}}) EXPECT_FALSE(logical_immediate(other, 8));
}

}  // namespace
}  // namespace weft::aarch64
