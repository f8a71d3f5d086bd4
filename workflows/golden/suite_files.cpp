#include "workflows/golden/suite_files.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "recorder/release.hpp"
#include "recorder/request.hpp"
#include "schemas/notation.hpp"

namespace latchtrace::golden {

namespace fs = std::filesystem;

namespace {

std::pair<std::uint64_t, std::uint64_t> parse_shard(std::string_view text) {
  if (text.empty()) return {1, 1};
  const std::size_t slash = text.find('/');
  const auto number = parse_number(text.substr(0, slash));
  const auto count =
      slash == std::string_view::npos ? std::nullopt : parse_number(text.substr(slash + 1));
  if (!number || !count || *number == 0 || *number > *count) {
    fail("'{}' is not a shard: that is K/N, with K from 1 to N", printable(text));
  }
  return {*number, *count};
}

bool is_likely_program(const fs::path& path) {
  // An Amiga's executables often have no extension, and anything at all can pass for a PRG.
  const bool must_be_amiga =
      !path.has_extension() || lower_case(path.extension().string()) == ".exe";
  if (!must_be_amiga && !has_program_extension(path)) return false;
  try {
    return make_request(path, {}).machine->family == Family::A500 || !must_be_amiga;
  } catch (const Error&) {
    return false;
  }
}

std::vector<fs::path> programs_below(const fs::path& folder) {
  constexpr int deepest = 1;  // as far as build/game.prg
  std::vector<fs::path> programs;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied);
  for (; entry != end(entry); ++entry) {
    const bool hidden = entry->path().filename().string().starts_with('.');
    if (hidden || entry.depth() == deepest) entry.disable_recursion_pending();
    if (!hidden && entry->is_regular_file() && is_likely_program(*entry))
      programs.push_back(*entry);
  }
  std::ranges::sort(programs);
  return programs;
}

}  // namespace

std::optional<fs::path> nearest_suite_file() {
  fs::path relative = suite_file_name;
  for (fs::path folder = fs::current_path();; folder = folder.parent_path()) {
    if (fs::exists(relative)) return relative;
    if (folder == folder.root_path()) return std::nullopt;
    relative = ".." / relative;
  }
}

std::vector<Silence> silences_for(const Suite& suite, const fs::path& run) {
  std::vector<Silence> silences = suite.lint_off;
  for (const Case& one : suite.cases) {
    std::error_code missing;
    if (fs::equivalent(one.program, run, missing) || fs::equivalent(one.golden, run, missing))
      silences.insert(silences.end(), one.lint_off.begin(), one.lint_off.end());
  }
  return silences;
}

Suite open_suite(const fs::path& path) {
  const std::optional<fs::path> given = path.empty() ? nearest_suite_file() : path;
  if (!given)
    fail("there is no {} here or above; `latchtrace golden init` writes one", suite_file_name);
  const fs::path file = fs::is_directory(*given) ? *given / suite_file_name : *given;
  const Bytes text = read_file(file, max_suite_size);
  return parse_suite(std::string(text.begin(), text.end()), file);
}

std::vector<const Case*> choose_cases(const Suite& suite, const std::vector<std::string>& names,
                                      std::string_view shard) {
  const auto [shard_number, shard_count] = parse_shard(shard);
  if (suite.cases.empty()) fail("{}: it has no [[case]]", suite.file.string());
  std::vector<bool> named(suite.cases.size(), names.empty());
  for (const std::string& name : names) {
    bool found = false;
    for (std::size_t i = 0; i < suite.cases.size(); ++i) {
      if (fnmatch(name.c_str(), suite.cases[i].name.c_str(), 0) == 0) named[i] = found = true;
    }
    if (!found) fail("{}: no case is named '{}'", suite.file.string(), printable(name));
  }
  std::vector<const Case*> chosen;
  for (std::size_t i = 0, seen = 0; i < suite.cases.size(); ++i) {
    if (named[i] && seen++ % shard_count == shard_number - 1) chosen.push_back(&suite.cases[i]);
  }
  return chosen;
}

Suite start_suite(const fs::path& path, const std::vector<std::string>& programs,
                  const ScriptFinder& find_scripts) {
  const Suite place{.file = path.empty() || fs::is_directory(path) ? path / suite_file_name : path};
  if (fs::exists(place.file)) fail("{} exists already", place.file.string());
  for (const std::string& program : programs) make_request(program, {});
  std::vector<fs::path> found(programs.begin(), programs.end());
  if (found.empty()) found = programs_below(place.folder());
  if (found.empty() && find_scripts) fail("there is no program here or one folder down to hunt in");

  OutputFile suite_file(place.file);
  std::vector<FirstCase> cases;
  std::vector<std::pair<fs::path, std::string>> scripts;
  std::set<std::string> names;
  for (const fs::path& program : found) {
    const fs::path relative = fs::absolute(program).lexically_normal().lexically_relative(
        fs::absolute(place.folder()).lexically_normal());
    cases.push_back({new_case_name(program.stem(), names), relative});
    if (!find_scripts) continue;
    for (hunt::Script& script : find_scripts(program)) {
      FirstCase played{.program = relative, .frames = script.frames};
      do {
        played.name = new_case_name(program.stem().string() + "-play", names);
        played.input = fs::path("golden") / (played.name + ".input");
      } while (fs::exists(place.folder() / played.input));
      scripts.emplace_back(place.folder() / played.input, std::move(script.text));
      cases.push_back(std::move(played));
    }
  }
  const std::string text = first_suite_text(cases);
  Suite suite = parse_suite(text, place.file);
  for (const auto& [script_path, script] : scripts) {
    fs::create_directories(script_path.parent_path());
    OutputFile file(script_path);
    file.write(script);
    file.commit();
  }
  suite_file.write(text);
  suite_file.commit();
  return suite;
}

}  // namespace latchtrace::golden
