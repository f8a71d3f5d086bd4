#include "workflows/conform/known_answers.hpp"

#include <limits>
#include <sstream>

#include "base/files.hpp"
#include "workflows/golden/toml_table.hpp"

namespace latchtrace::conform {

namespace {

constexpr std::size_t largest_answers_file = 1U << 20U;
// As a check with the answer 0, it stands for a test that breaks down.
constexpr const char* number_of_answers = "answers";

}  // namespace

KnownAnswers::KnownAnswers(const std::filesystem::path& file) {
  if (file.empty()) return;
  const toml::table document =
      golden::parse_toml(as_text(read_file(file, largest_answers_file)), file);
  golden::TomlTable top({&document}, file);
  std::optional<golden::TomlTable> tests = top.table("conform");
  top.finish();
  if (!tests) return;
  for (const std::string& name : tests->keys()) {
    std::optional<golden::TomlTable> checks = tests->table(name);
    if (!checks) continue;
    for (const std::string& text : checks->keys())
      answers_[name][text] = checks->number(text, std::numeric_limits<Answer>::max()).value_or(0);
  }
}

void KnownAnswers::mark(TestResult& result) const {
  const auto test = answers_.find(result.test->name);
  if (test == answers_.end()) return;
  result.known_breakdown = test->second.contains(number_of_answers);
  for (CheckResult& check : result.checks) {
    const auto known = test->second.find(check.check->text);
    check.known = check.wrong() && known != test->second.end() && known->second == check.answer;
  }
}

void KnownAnswers::accept(const TestResult& result) {
  const std::string& name = result.test->name;
  answers_.erase(name);
  if (!result.breakdown.empty()) answers_[name][number_of_answers] = 0;
  for (const CheckResult& check : result.checks) {
    if (check.wrong()) answers_[name][check.check->text] = check.answer;
  }
}

std::string KnownAnswers::toml() const {
  toml::table tests;
  for (const auto& [name, answers] : answers_) {
    toml::table checks;
    for (const auto& [text, answer] : answers) checks.insert(text, answer);
    tests.insert(name, std::move(checks));
  }
  toml::table document;
  document.insert("conform", std::move(tests));
  std::ostringstream text;
  text << "# Wrong answers that `latchtrace conform --known` passes over, while they stay the "
          "same.\n"
       << toml::toml_formatter(document, toml::format_flags::none) << '\n';
  return text.str();
}

}  // namespace latchtrace::conform
