#include "models/a500/system/shortfalls.hpp"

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

}  // namespace

void Shortfalls::add(Shortfall shortfall) {
  constexpr std::size_t most_kept = 8;
  if (all_.size() == most_kept) all_.erase(all_.begin() + most_kept / 2);
  shortfall.at = machine_.now();
  all_.push_back(std::move(shortfall));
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
  if (is_found) return relax(Refuses::UntilItGetsOn, Refuses::WithFailure);
  add({.name = last_name_in(path),
       .text = fmt::format("could not open \"{}\"{}", printable(path),
                           chosen_.files ? "" : "; --folder gives an executable its files"),
       .refuses = chosen_.files ? Refuses::Never : Refuses::UnlessExplained});
}

// A program that is refused often asks again, for another kind or for less. One that asks for more
// than any machine has only wants the system to tidy up.
void Shortfalls::note_memory(std::uint32_t size, std::uint32_t flags, bool is_found) {
  if (size == 0 || size > max_program_size || asks_for_both_kinds(flags)) return;
  std::erase_if(all_, [&](const Shortfall& one) {
    return one.name.empty() && (!is_found || size >= one.size / 2);
  });
  if (is_found) return relax(Refuses::UntilItGetsOn, Refuses::WithFailure);
  const bool is_chip = (flags & memory_flag::Chip) != 0;
  add({.size = size,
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

void Shortfalls::relax(Refuses from, Refuses to) {
  for (Shortfall& one : all_) {
    if (one.refuses == from) one.refuses = to;
  }
}

void Shortfalls::note_output() {
  has_printed_ = true;
  relax(Refuses::UnlessExplained, Refuses::Never);
  relax(Refuses::UntilItGetsOn, Refuses::WithFailure);
}

// Assembly programs leave anything in d0, so only a small number is taken for a failure.
void Shortfalls::check_exit(std::uint32_t return_code) {
  enum : std::uint32_t { ReturnsError = 10, ReturnsFailure = 20 };
  const bool has_failed =
      return_code != 0 && (return_code <= UINT8_MAX || return_code == UINT32_MAX);
  std::string reasons;
  for (const Shortfall& one : all_) {
    if (one.refuses == Refuses::WithFailure && !has_failed) continue;
    if (one.refuses == Refuses::Never || machine_.now() - one.at > patience_) continue;
    reasons += (reasons.empty() ? "" : "; and ") + one.text;
  }
  if (!reasons.empty()) throw GaveUp("the program quit after it " + reasons);
  const bool is_unexplained = all_.empty() && !has_printed_;
  if (is_unexplained && (return_code == ReturnsError || return_code == ReturnsFailure))
    add({.name = "result", .text = fmt::format("returned {}, for a failure", return_code)});
}

std::string Shortfalls::remarks() const {
  std::string lines;
  for (const Shortfall& one : all_) lines += fmt::format("[the program {}]\n", one.text);
  return lines;
}

}  // namespace latchtrace::a500
