#pragma once

// CLI11 is slow to compile, so only the declare*.cpp files see it. They bind options to a plain
// struct for each command; the command itself is a function of that struct, in a file of its own.

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <functional>
#include <memory>

#include "cli/commands.hpp"
#include "cli/workflow_commands.hpp"

namespace latchtrace::cli {

// What the command line asked for, once it has been parsed.
using Action = std::function<Status()>;

inline constexpr const char* machine_choices =
    "c64|c64-ntsc|c64-ntsc-old|c64c|c64c-ntsc|a500|a500-ntsc";

struct CommandText {
  const char* name;
  const char* summary;
  const char* examples;  // one command a line
};

CLI::App& add_described(CLI::App& parent, const CommandText& text);

template <class Options>
struct Declared {
  CLI::App& command;
  Options& options;
};

// auto [command, options] = add_command(app, chosen, {"info", "...", "..."}, run_info);
template <class Options>
Declared<Options> add_command(CLI::App& parent, Action& chosen, const CommandText& text,
                              Status (*run)(const Options&)) {
  auto options = std::make_shared<Options>();
  CLI::App& command = add_described(parent, text);
  command.callback([&chosen, options, run] { chosen = [options, run] { return run(*options); }; });
  return {command, *options};
}

// `value` is what the help shows after the option's name.
CLI::Option* add_text(CLI::App& command, const std::string& names, std::string& text,
                      const char* value, const char* help);
CLI::Option* add_argument(CLI::App& command, const char* name, std::string& text, const char* help);
// One value each time, so that it cannot swallow a file name that follows.
CLI::Option* add_repeatable(CLI::App& command, const std::string& name,
                            std::vector<std::string>& values, const char* value, const char* help);
CLI::Option* add_count(CLI::App& command, const std::string& name,
                       std::optional<std::uint64_t>& count, const char* help);
// `choices` is "exact|aligned".
CLI::Option* add_choice(CLI::App& command, const std::string& name, std::string& text,
                        const std::string& choices, const char* help);

// --machine, --frames, --until and the rest.
// It becomes the setting "layout".
CLI::Option* add_layout(CLI::App& command, const char* name, RecordOptions& options);
void add_record_options(CLI::App& command, RecordOptions& options);
// The options of a comparison, and those above for both sides and for each.
void add_two_runs(CLI::App& command, TwoRuns& runs);
std::vector<CLI::Option*> add_search_options(CLI::App& command, SearchOptions& options,
                                             const char* seconds_help);
void add_json_flag(CLI::App& command, bool& json);

void declare_play(CLI::App& app, Action& chosen);
void declare_hunt(CLI::App& app, Action& chosen);
void declare_lint(CLI::App& app, Action& chosen);
// import, golden, bisect and conform.
void declare_workflows(CLI::App& app, Action& chosen);

}  // namespace latchtrace::cli
