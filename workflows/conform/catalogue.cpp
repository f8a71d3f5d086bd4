#include "workflows/conform/catalogue.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <stdexcept>

#include "base/error.hpp"
#include "base/text.hpp"

namespace latchtrace::conform {

namespace {

// The first word of a test's name.
constexpr std::string_view subjects[] = {"latch",     "sprite", "display", "copper", "blitter",
                                         "interrupt", "timer",  "port",    "cpu"};

std::ptrdiff_t rank_of(const ProgramTest& test) {
  return std::ranges::find(subjects, test.name.substr(0, test.name.find('-'))) - subjects;
}

// `ntsc: 65, ntsc-old: 64` gives other values to the machines whose names hold those words. The
// last that applies counts.
std::string value_on(const Machine& machine, std::string usual, std::string exceptions) {
  std::ranges::replace(exceptions, ',', ' ');
  std::istringstream words(exceptions);
  for (std::string part, value; words >> part >> value;) {
    part.pop_back();
    if (machine.name.find(part) != std::string_view::npos) usual = value;
  }
  return usual;
}

// Of a line that ends in `VALUE, "TEXT"`, and perhaps a comment with exceptions.
std::optional<Check> check_in(std::string_view line, const Machine& machine) {
  const std::size_t open = line.rfind(", \"");
  if (open == std::string_view::npos || !line.starts_with(' ')) return std::nullopt;
  const std::size_t text = line.find('"', open) + 1;
  const std::size_t close = line.find('"', text);
  const std::size_t value = line.rfind(' ', open) + 1;
  const std::string_view comment = trimmed(line.substr(close + 1));
  const std::string number = value_on(machine, std::string(line.substr(value, open - value)),
                                      std::string(comment.substr(comment.empty() ? 0 : 1)));
  const std::optional<std::uint64_t> expected = parse_number(number);
  if (!expected) return std::nullopt;
  const std::size_t prefix = number.find_first_of("$x");
  return Check{.text = std::string(line.substr(text, close - text)),
               .expected = static_cast<Answer>(*expected),
               .hex_digits = prefix == std::string::npos ? 0 : number.size() - prefix - 1};
}

ProgramTest read_test(const EmbeddedFile& source, const EmbeddedFile& program,
                      const Machine& machine) {
  std::vector<Check> checks;
  std::size_t number = 0;
  for (const std::string_view line : text_lines(source.bytes, source.path)) {
    ++number;
    std::optional<Check> check = check_in(line, machine);
    if (!check) continue;
    check->line = number;
    checks.push_back(std::move(*check));
  }
  if (checks.empty()) throw std::logic_error(fmt::format("{} has no title", source.path));
  return {.name = std::filesystem::path(source.path).stem(),
          .title = checks.front().text,
          .frames = checks.front().expected,
          .checks = {checks.begin() + 1, checks.end()},
          .source = source,
          .program = program};
}

// A program and its source have the same stem.
std::vector<ProgramTest> all_tests(const Machine& machine) {
  const auto stem = [](std::string_view path) { return path.substr(0, path.rfind('.')); };
  const std::span<const EmbeddedFile> files = conformance_files();
  std::vector<ProgramTest> tests;
  for (const EmbeddedFile& source : files) {
    if (!source.path.starts_with(machine.family_name)) continue;
    if (!source.path.ends_with(".a") && !source.path.ends_with(".s")) continue;
    for (const EmbeddedFile& program : files) {
      if (&program != &source && stem(program.path) == stem(source.path))
        tests.push_back(read_test(source, program, machine));
    }
  }
  std::ranges::stable_sort(tests, {}, rank_of);
  return tests;
}

}  // namespace

std::string Check::written(Answer answer) const {
  return hex_digits == 0 ? std::to_string(answer) : fmt::format("${:0{}x}", answer, hex_digits);
}

std::vector<ProgramTest> tests_for(const Machine& machine, const std::vector<std::string>& names) {
  const auto matches = [](const std::string& name, const ProgramTest& test) {
    return fnmatch(name.c_str(), test.name.c_str(), 0) == 0;
  };
  std::vector<ProgramTest> tests = all_tests(machine);
  for (const std::string& name : names) {
    if (std::ranges::none_of(tests, [&](const ProgramTest& test) { return matches(name, test); })) {
      fail("no test of the {} is named '{}'; `latchtrace conform --machine {} --list` lists them",
           machine.name, printable(name), machine.name);
    }
  }
  std::erase_if(tests, [&](const ProgramTest& test) {
    return !names.empty() && std::ranges::none_of(names, [&](const std::string& name) {
      return matches(name, test);
    });
  });
  return tests;
}

}  // namespace latchtrace::conform
