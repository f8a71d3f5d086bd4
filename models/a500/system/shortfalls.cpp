#include "models/a500/system/shortfalls.hpp"

#include <algorithm>
#include <sstream>

#include "base/text.hpp"
#include "models/a500/media/hunk_file.hpp"
#include "models/a500/media/volume.hpp"
#include "models/a500/system/structures.hpp"

namespace latchtrace::a500 {
namespace {

// Programs look for one file in several places.
std::string last_name_in(std::string_view path) {
  return ":" + lower_case(path.substr(path.find_last_of(":/") + 1));
}

bool names_other_floppy(std::string_view path) {
  const std::string name = lower_case(path);
  return path_in_own_folder(path).empty() && !name.ends_with(':') && name.find(':') != name.npos &&
         !name.starts_with("env") && !name.starts_with("ram:") && !name.starts_with("t:");
}

// A program that explains itself in other words still has its return code to do so.
bool reports_failure(std::string_view line) {
  constexpr std::string_view phrases[] = {
      "cannot", "can not",   "can't",   "could not", "couldn't", "unable",     "error",
      "fail",   "not found", "missing", "require",   "need",     "not enough", "out of mem"};
  const std::string text = lower_case(line);
  return std::ranges::any_of(phrases, [&](auto phrase) { return text.find(phrase) != text.npos; });
}

}  // namespace

std::string wish_for_later_machine(const std::string& console) {
  constexpr std::string_view parts[] = {"AGA", "68020", "020+", "FPU", "A1200"};
  std::istringstream lines(console);
  for (std::string line; std::getline(lines, line);) {
    const auto is_named = [&](std::string_view part) { return line.find(part) != line.npos; };
    if (reports_failure(line) && std::ranges::any_of(parts, is_named))
      return printable(trimmed(line));
  }
  return "";
}

void Shortfalls::add(Shortfall shortfall) {
  constexpr std::size_t most_kept = 8;
  if (all_.size() == most_kept) all_.erase(all_.begin() + most_kept / 2);
  shortfall.at = machine_.now();
  all_.push_back(std::move(shortfall));
  printed_since_.clear();
}

void Shortfalls::forget(std::string_view name) {
  std::erase_if(all_, [&](const Shortfall& one) { return one.name == name; });
}

void Shortfalls::note_path(std::string_view path) const {
  if (!chosen_.on_path) return;
  if (const std::string below = path_in_own_folder(path); !below.empty()) chosen_.on_path(below);
}

void Shortfalls::note_stand_in(std::string_view name, std::string_view difference) {
  forget(name);
  add({.name = std::string(name), .text = fmt::format("opened {}, {}", name, difference)});
}

void Shortfalls::note_file(std::string_view path, bool is_found) {
  forget(last_name_in(path));
  if (is_found) return note_success();
  const Refuses if_given = chosen_.folder ? Refuses::Never : Refuses::WithFailureAtOnce;
  std::string_view advice = chosen_.files ? "" : "; --folder gives an executable its files";
  if (chosen_.files && !chosen_.folder && names_other_floppy(path))
    advice = "; --disk gives further floppies";
  add({.name = last_name_in(path),
       .text = fmt::format("could not open \"{}\"{}", printable(path), advice),
       .refuses = chosen_.files ? if_given : Refuses::UntilItPrints});
}

// A program that is refused often asks again, for another kind or for less. One that asks for more
// than any machine has only wants the system to tidy up.
void Shortfalls::note_memory(std::uint32_t size, std::uint32_t flags, bool is_found) {
  if (size == 0 || size > max_program_size || asks_for_both_kinds(flags)) return;
  std::erase_if(all_, [&](const Shortfall& one) {
    return one.name.empty() && (!is_found || size >= one.size / 2);
  });
  if (is_found) return note_success();
  const bool is_chip = (flags & memory_flag::Chip) != 0;
  add({.size = size,
       .need = is_chip ? MemoryNeed::MoreChip : MemoryNeed::MoreOfAny,
       .text =
           fmt::format("could not get {} KB of {}", (size + kilobyte - 1) / kilobyte,
                       is_chip ? "chip RAM; see --chip-ram" : "RAM; see --slow-ram and --fast-ram"),
       .refuses = chosen_.memory ? Refuses::Never : Refuses::Always});
}

void Shortfalls::note_library(std::string_view name, bool is_found, bool needs_rom) {
  forget(last_name_in(name));
  if (is_found) return;
  add({.name = last_name_in(name),
       .text = fmt::format("could not open {}{}", printable(name),
                           needs_rom ? "; boot it with --rom and a Kickstart or AROS image" : ""),
       .refuses = Refuses::UntilItGetsOn});
}

void Shortfalls::note_refusal(std::string_view name, std::string text) {
  forget(name);
  add({.name = std::string(name), .text = std::move(text), .refuses = Refuses::UntilItGetsOn});
}

void Shortfalls::note_console_read() {
  forget("console");
  add({.name = "console",
       .text = "read from the console, which gives no input without --rom",
       .refuses = Refuses::WithFailure});
}

void Shortfalls::note_view() { has_made_view_ = true; }

void Shortfalls::relax(Refuses from) {
  for (Shortfall& one : all_) {
    if (one.refuses == from) one.refuses = Refuses::WithFailure;
  }
}

void Shortfalls::note_success() {
  relax(Refuses::UntilItGetsOn);
  for (Shortfall& one : all_) {
    one.has_got_on = true;
    if (one.refuses == Refuses::WithFailureAtOnce) one.refuses = Refuses::Never;
  }
}

void Shortfalls::note_output(std::string_view letters) {
  constexpr std::size_t most_kept = 1024;
  has_printed_ = true;
  printed_since_ += letters.substr(0, most_kept - printed_since_.size());
  relax(Refuses::UntilItPrints);
  relax(Refuses::UntilItGetsOn);
}

void Shortfalls::clear() {
  all_.clear();
  printed_since_.clear();
  has_printed_ = has_returned_failure_ = has_made_view_ = false;
}

bool Shortfalls::is_within(Cycle seconds, const Shortfall& one) const {
  return machine_.now() - one.at <= seconds * second_;
}

std::string Shortfalls::complaint() const {
  std::istringstream lines(printed_since_);
  for (std::string line; std::getline(lines, line);) {
    if (reports_failure(line)) return printable(trimmed(line));
  }
  return "";
}

void Shortfalls::blame(std::string_view ending,
                       const std::function<bool(const Shortfall&)>& counts) const {
  std::string reasons;
  std::optional<MemoryNeed> need;
  for (const Shortfall& one : all_) {
    if (one.refuses == Refuses::Never || !counts(one)) continue;
    reasons += (reasons.empty() ? "" : "; and ") + one.text;
    if (one.name.empty()) need = one.need;
  }
  if (reasons.empty()) return;
  const std::string said = complaint();
  const std::string message =
      fmt::format("the program {}{} after it {}",
                  said.empty() ? "" : "printed \"" + said + "\" and ", ending, reasons);
  if (need) throw MemoryNeeded(message, *need);
  throw GaveUp(message);
}

void Shortfalls::check_crash(std::string_view reason) const {
  const bool has_complained = !complaint().empty();
  blame(fmt::format("crashed ({})", reason), [&](const Shortfall& one) {
    if (one.need == MemoryNeed::MoreChip) return true;  // nothing else can have served instead
    if (has_complained || one.refuses == Refuses::Always)
      return is_within(patience_in_seconds, one);
    return !one.has_got_on && is_within(crash_patience_in_seconds, one);
  });
}

void Shortfalls::check_requester() const {
  blame("showed a requester", [](const Shortfall& one) { return !one.has_got_on; });
}

void Shortfalls::check_blank() const {
  if (has_made_view_) {
    throw GaveUp(
        "the program shows nothing: AROS does not display the view that it made with MrgCop; run "
        "it without --rom, or with a Kickstart image");
  }
  const bool has_complained = !complaint().empty();
  blame("shows nothing", [&](const Shortfall& one) { return has_complained || !one.has_got_on; });
}

// Assembly programs leave anything in d0, so only a small number is taken for a failure.
void Shortfalls::check_exit(std::uint32_t return_code) {
  enum : std::uint32_t { ReturnsError = 10, ReturnsFailure = 20 };
  has_returned_failure_ =
      return_code != 0 && (return_code <= UINT8_MAX || return_code == UINT32_MAX);
  blame("quit", [&](const Shortfall& one) {
    return (has_failed() || one.refuses > Refuses::WithFailure) &&
           is_within(patience_in_seconds, one);
  });
  const bool is_unexplained = all_.empty() && !has_printed_;
  if (is_unexplained && (return_code == ReturnsError || return_code == ReturnsFailure))
    add({.name = "result", .text = fmt::format("returned {}, for a failure", return_code)});
}

std::string Shortfalls::remarks() const {
  std::string lines = chosen_.memory_remark;
  for (const Shortfall& one : all_) lines += fmt::format("[the program {}]\n", one.text);
  return lines;
}

}  // namespace latchtrace::a500
