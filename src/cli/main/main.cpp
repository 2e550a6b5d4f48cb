// Parses the command line, runs a registered subcommand, and reports its failure.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstring>

#include "cli/command.h"
#include "cli/main/exit_code.h"

namespace weft::cli {
namespace {

class AppArguments final : public Arguments {
 public:
  explicit AppArguments(CLI::App& app) : app_(app) {}

  Arguments& flag(Text names, bool& value, Text help) override { return added(app_.add_flag(names, value, help)); }

  Arguments& text(Text names, Text placeholder, std::string& value, Text help) override {
    return added(app_.add_option(names, value, help)->type_name(placeholder));
  }

  Arguments& choice(Text names, const std::vector<std::string>& choices, std::string& value, Text help) override {
    return added(app_.add_option(names, value, help)->type_name("NAME")->check(CLI::IsMember(choices)));
  }

  Arguments& number(Text names, u32 least, u32 most, u32& value, Text help) override {
    return added(app_.add_option(names, value, help)->type_name("N")->check(CLI::Range(least, most).description("")));
  }

  Arguments& real(Text names, Text placeholder, double& value, Text help) override {
    return added(app_.add_option(names, value, help)->type_name(placeholder));
  }

  Arguments& list(Text names, Text placeholder, std::vector<std::string>& values, Text help) override {
    CLI::Option* option = app_.add_option(names, values, help)->type_name(placeholder);
    return added(option->allow_extra_args(option->get_positional()));
  }

  Arguments& required() override { return added(last_->required()); }

  Arguments& heading(Text title) override {
    heading_ = title;
    return *this;
  }

  Arguments& footer(Text text) override {
    app_.footer(text);
    return *this;
  }

 private:
  Arguments& added(CLI::Option* option) {
    last_ = option->group(heading_);
    return *this;
  }

  CLI::App& app_;
  CLI::Option* last_ = nullptr;
  std::string heading_ = "Options";
};

struct Subcommand {
  const CLI::App* app;
  std::unique_ptr<Command> command;
};

std::string_view first_word(std::string_view name) { return name.substr(0, name.find(' ')); }

/// Declaring every subcommand would take longer than compiling a shader. So one that is `chosen` is alone, and without
/// one they are only listed.
std::vector<Subcommand> add_subcommands(CLI::App& root, std::string_view chosen) {
  std::vector<const Registration*> registered;
  for (const Registration* entry = Registration::first; entry != nullptr; entry = entry->next)
    registered.push_back(entry);
  const auto is_other = [&](const Registration* entry) { return first_word(entry->name) != chosen; };
  if (!std::ranges::all_of(registered, is_other)) std::erase_if(registered, is_other);
  // This also puts each group before its members.
  std::sort(registered.begin(), registered.end(), [](auto* a, auto* b) { return std::strcmp(a->name, b->name) < 0; });

  std::vector<Subcommand> subcommands;
  for (const Registration* entry : registered) {
    const std::vector<std::string> words = CLI::detail::split(entry->name, ' ');
    CLI::App* group = words.size() == 1 ? &root : root.get_subcommand(words[0]);
    CLI::App* app = group->add_subcommand(words.back(), entry->summary)->require_subcommand(0, 1);
    if (entry->make == nullptr || is_other(entry)) continue;
    subcommands.push_back({app, entry->make()});
    AppArguments arguments(*app);
    subcommands.back().command->declare(arguments);
  }
  return subcommands;
}

int run_subcommand(int argc, char** argv) {
  CLI::App root("Weft runs GPU shaders on the CPU.", "weft");
  root.set_version_flag("--version", "weft " WEFT_VERSION, "Print the version and exit");
  root.require_subcommand(0, 1)->get_formatter()->column_width(34);
  root.failure_message([](const CLI::App*, const CLI::Error& error) {
    return fmt::format("weft: {}\nRun with --help to see what it takes.\n", error.what());
  });
  const std::vector<Subcommand> subcommands = add_subcommands(root, argc > 1 ? argv[1] : "");
  try {
    root.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return root.exit(error) == 0 ? kSuccess : kUsage;
  }
  for (const Subcommand& subcommand : subcommands)
    if (subcommand.app->parsed()) return subcommand.command->run();
  std::fputs(root.help().c_str(), stderr);
  return kUsage;
}

}  // namespace
}  // namespace weft::cli

int main(int argc, char** argv) {
  return weft::cli::exit_code_of([&] { return weft::cli::run_subcommand(argc, argv); });
}
