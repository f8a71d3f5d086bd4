#include "models/a500/media/startup_sequence.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "models/a500/media/hunk_file.hpp"
#include "schemas/notation.hpp"

namespace latchtrace::a500 {
namespace {

// AmigaDOS's own commands, and what else boot disks run before their program. It needs none here.
constexpr std::string_view housekeeping =
    " add21k add36k add44k addbuffers adddatatypes addmem alias ask avail binddrivers border "
    "break changetaskpri cls conclip copy cpu date delete dir diskchange echo endcli endshell "
    "eval failat fastmemfirst fault ff filenote get getenv info iprefs join lab list loadwb "
    "lock makedir makelink more mount newcli newshell noclick nofastmem path prompt protect "
    "relabel remrad rename resident search set setclock setcpu setdate setenv setfont "
    "setkeyboard setmap sort status type unalias unset unsetenv version wait which why ";
constexpr std::string_view launchers[] = {"run", "runback", "runbackground"};
constexpr unsigned max_scripts = 32;
constexpr std::size_t max_commands = 16;

bool is_housekeeping(std::string_view name) {
  return name.starts_with("setpatch") ||
         housekeeping.find(fmt::format(" {} ", name)) != housekeeping.npos;
}

// The BCPL commands of Workbench 1.x begin by calling the system through a5, with a routine of the
// global vector in a4: move.l n(a2),a4; moveq #12,d0; jsr (a5).
bool is_bcpl_command(ByteView file) try {
  if (!is_executable(file)) return false;
  const Bytes code = parse_hunks(file, "").front().bytes;
  return code.size() >= 8 && longword_at(code, 0) >> 16U == 0x286a &&
         longword_at(code, 4) == 0x700c4e95;
} catch (const Error&) {
  return false;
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
      if (std::exchange(quits_script_, false)) break;
    }
    sought_label_.reset();
    return false;
  }

  std::vector<StartupCommand> commands;
  bool loads_workbench = false;

 private:
  [[nodiscard]] std::optional<DiskEntry> find(std::string_view path) const {
    return volume_.find(path, folder_);
  }

  // No command has failed or warned, so WARN, ERROR and FAIL do not hold.
  [[nodiscard]] bool holds(std::string_view condition) const {
    std::vector<std::string> words;
    while (!trimmed(condition).empty()) words.push_back(lower_case(take_word(condition)));
    const bool is_negated = std::erase(words, "not") > 0;
    const bool has_numbers = std::erase(words, "val") > 0;
    if (words.size() == 2 && words[0] == "exists") return find(words[1]).has_value() != is_negated;
    if (words.size() != 3) return is_negated;
    const auto order =
        has_numbers ? parse_number(words[0]) <=> parse_number(words[2]) : words[0] <=> words[2];
    const bool is_so = words[1] == "eq"   ? std::is_eq(order)
                       : words[1] == "gt" ? std::is_gt(order)
                                          : std::is_gteq(order);
    return is_so != is_negated;
  }

  // Whether the line is a Skip or a Quit, or is passed over by a Skip. One that goes back only
  // repeats what has been seen.
  bool follow_skip(std::string_view name, std::string_view rest) {
    const std::string label = lower_case(take_word(rest));
    if (sought_label_) {
      const bool is_label = name == "lab" && (sought_label_->empty() || label == *sought_label_);
      if (is_label || name == "endskip") sought_label_.reset();
      return true;
    }
    if (skipped_depth_ > 0) return false;
    if (name == "skip") sought_label_ = label;
    quits_script_ = name == "quit";
    return name == "skip" || name == "quit";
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
    if (follow_skip(name, line)) return false;
    if (follow_conditions(name, line) || change_surroundings(name, line)) return false;
    if (name == "execute") return run_script(find_command(take_word(line), "s:"));
    if (name == "loadwb") loads_workbench = true;
    const auto program = find_command(path, "c:");
    const bool is_wanted = wanted_ && program && program->block == wanted_->block;
    if (!is_wanted && is_housekeeping(name)) return false;
    if (!program || program->is_folder) {
      if (wanted_ || !commands.empty()) return !commands.empty();
      fail("{}: the startup-sequence runs \"{}\", which is not on the disk", file_,
           printable(path));
    }
    if (!is_wanted && (wanted_ || is_bcpl_command(volume_.read(*program)))) return false;
    commands.push_back({*program, std::string(line), folder_, stack_size_, true});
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
  std::optional<std::string> sought_label_;  // empty for any
  bool quits_script_ = false;
};

}  // namespace

StartupSequence follow_startup_sequence(Volume& volume, std::string_view file,
                                        const std::optional<DiskEntry>& wanted) {
  Shell shell(volume, file, wanted);
  shell.run_script(volume.find("s:startup-sequence"));
  return {std::move(shell.commands), shell.loads_workbench};
}

}  // namespace latchtrace::a500
