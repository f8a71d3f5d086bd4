#include "models/a500/media/startup_sequence.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "models/a500/media/hunk_file.hpp"
#include "schemas/notation.hpp"

namespace latchtrace::a500 {
namespace {

// What boot disks run before their program, none of which it needs here.
constexpr std::string_view housekeeping[] = {
    "add21k",   "add36k",      "add44k",       "addbuffers", "addmem",        "alias",   "ask",
    "avail",    "binddrivers", "border",       "break",      "changetaskpri", "cls",     "conclip",
    "copy",     "cpu",         "date",         "delete",     "dir",           "echo",    "endcli",
    "endshell", "failat",      "fastmemfirst", "ff",         "info",          "iprefs",  "lab",
    "list",     "loadwb",      "makedir",      "more",       "mount",         "newcli",  "newshell",
    "noclick",  "nofastmem",   "path",         "prompt",     "resident",      "set",     "setclock",
    "setcpu",   "setenv",      "setkeyboard",  "setmap",     "type",          "version", "wait",
    "why"};
constexpr std::string_view launchers[] = {"run", "runback", "runbackground"};
constexpr unsigned max_scripts = 32;
constexpr std::size_t max_commands = 16;

bool is_housekeeping(std::string_view name) {
  return name.starts_with("setpatch") || std::ranges::count(housekeeping, name) > 0;
}

std::string_view take_word(std::string_view& line) {
  line = trimmed(line);
  const bool is_quoted = line.starts_with('"');
  if (is_quoted) line.remove_prefix(1);
  const std::string_view word = line.substr(0, line.find_first_of(is_quoted ? "\"" : " \t"));
  line.remove_prefix(std::min(word.size() + 1, line.size()));
  return word;
}

void drop_redirections(std::string_view& line) {
  while ((line = trimmed(line)).starts_with('>') || line.starts_with('<')) {
    line.remove_prefix(std::min(line.find_first_not_of("<>"), line.size()));
    take_word(line);
  }
}

std::string_view without_comment(std::string_view line) {
  bool in_quotes = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '"') in_quotes = !in_quotes;
    if (line[at] == ';' && !in_quotes) return line.substr(0, at);
  }
  return line;
}

class Shell {
 public:
  Shell(Volume& volume, std::string_view file, const std::optional<DiskEntry>& wanted)
      : volume_(volume), file_(file), wanted_(wanted) {}

  // Whether the sequence has ended.
  bool run_script(const std::optional<DiskEntry>& script) {
    if (!script || script->is_folder) return false;
    if (++scripts_ > max_scripts)
      fail("{}: its startup scripts call each other without end", file_);
    Bytes text = volume_.read(*script);
    std::erase(text, 0);  // some tools pad the file
    const std::string name = fmt::format("{}: {}", file_, printable(script->name));
    for (const std::string_view line : text_lines(text, name)) {
      if (run_line(without_comment(line))) return true;
    }
    return false;
  }

  std::vector<StartupCommand> commands;

 private:
  [[nodiscard]] std::optional<DiskEntry> find(std::string_view path) const {
    return volume_.find(path, folder_);
  }

  // Only EXISTS can be decided; no command has failed or warned.
  [[nodiscard]] bool holds(std::string_view condition) const {
    const std::string word = lower_case(take_word(condition));
    if (word == "not")
      return !(lower_case(take_word(condition)) == "exists" && find(take_word(condition)));
    return word == "exists" && find(take_word(condition));
  }

  // Whether the line is a part of an If, or is skipped by one.
  bool follow_conditions(std::string_view name, std::string_view rest) {
    if (name == "if") {
      if (skipped_depth_ > 0 || !holds(rest)) ++skipped_depth_;
    } else if (name == "else") {
      if (skipped_depth_ <= 1) skipped_depth_ = 1 - skipped_depth_;
    } else if (name == "endif") {
      if (skipped_depth_ > 0) --skipped_depth_;
    } else {
      return skipped_depth_ > 0;
    }
    return true;
  }

  // Whether it is a command that changes what a program finds.
  bool change_surroundings(std::string_view name, std::string_view rest) {
    const std::string_view first = take_word(rest);
    if (name == "stack") {
      stack_size_ = std::min<std::uint64_t>(parse_number(first).value_or(0), max_program_size);
    } else if (name == "cd" || name == "assign") {
      const auto folder = find(name == "cd" ? first : take_word(rest));
      if (!folder || !folder->is_folder) return true;
      if (name == "cd") folder_ = folder->block;
      if (name == "assign")
        volume_.assign(std::string(first.substr(0, first.find(':'))), folder->block);
    } else {
      return false;
    }
    return true;
  }

  bool run_line(std::string_view line) {
    std::string_view path;
    std::string name;
    do {
      path = take_word(line);
      name = lower_case(path.substr(path.find_last_of(":/") + 1));
      drop_redirections(line);
    } while (std::ranges::count(launchers, name) > 0 && !line.empty());

    if (path.empty() || path.starts_with('.')) return false;
    if (follow_conditions(name, line) || change_surroundings(name, line)) return false;
    if (name == "execute") return run_script(find_command(take_word(line), "s:"));
    const auto program = find_command(path, "c:");
    const bool is_wanted = wanted_ && program && program->block == wanted_->block;
    if (!is_wanted && is_housekeeping(name)) return false;
    if (!program || program->is_folder) {
      if (wanted_ || !commands.empty()) return !commands.empty();
      fail("{}: the startup-sequence runs \"{}\", which is not on the disk", file_,
           printable(path));
    }
    if (wanted_ && !is_wanted) return false;
    commands.push_back({*program, std::string(line), folder_, stack_size_});
    return commands.size() == max_commands;
  }

  [[nodiscard]] std::optional<DiskEntry> find_command(std::string_view path,
                                                      const std::string& fallback) const {
    const auto here = find(path);
    return here ? here : find(fallback + std::string(path));
  }

  Volume& volume_;
  std::string_view file_;
  const std::optional<DiskEntry>& wanted_;
  std::uint32_t folder_ = disk::root_block;
  std::uint32_t stack_size_ = 0;
  unsigned scripts_ = 0;
  unsigned skipped_depth_ = 0;
};

}  // namespace

std::vector<StartupCommand> follow_startup_sequence(Volume& volume, std::string_view file,
                                                    const std::optional<DiskEntry>& wanted) {
  Shell shell(volume, file, wanted);
  shell.run_script(volume.find("s:startup-sequence"));
  return std::move(shell.commands);
}

}  // namespace latchtrace::a500
