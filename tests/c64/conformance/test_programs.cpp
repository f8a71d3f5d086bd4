// Runs VICE's test programs on our C64 and on x64sc, and prints a table by folder.

#include <map>
#include <sstream>

#include "machines/c64/description.hpp"
#include "tests/c64/oracle/screenshot.hpp"
#include "tests/c64/oracle/verdict.hpp"
#include "tests/c64/oracle/x64sc.hpp"
#include "tests/support/support.hpp"

namespace latchtrace::test {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view default_folders[] = {"VICII/", "CIA/", "interrupts/", "general/Lorenz",
                                                "CPU/"};

struct RunnerOptions {
  bool c64c = false;
  bool only_failures = false;  // x64sc is asked only about those, and taken to pass the rest
};

struct TestProgram {
  std::string name;  // its path in the checkout
  X64sc::Question question;
  bool expects_timeout = false;
  bool expects_error = false;
  fs::path reference;  // the right picture, if it is judged by one; the checkout lacks some
};

std::vector<std::string> fields_of(const std::string& line) {
  std::vector<std::string> fields;
  std::istringstream stream(line);
  for (std::string field; std::getline(stream, field, ',');) fields.push_back(field);
  return fields;
}

fs::path reference_picture(const fs::path& program, const Machine& machine) {
  const std::string stem = program.parent_path() / "references" / program.filename();
  const std::map<std::string_view, std::vector<std::string>> endings_by_machine{
      {"c64", {}},
      {"c64-ntsc", {"-ntsc.png"}},
      {"c64-ntsc-old", {"-ntscold.png"}},
      {"c64c", {"-8565.png"}},
      {"c64c-ntsc", {"-ntsc-8562.png", "-8562.png", "-ntsc.png"}}};
  for (const std::string& ending : endings_by_machine.at(machine.name)) {
    if (fs::exists(stem + ending)) return stem + ending;
  }
  return stem + ".png";
}

// A line is FOLDER,PROGRAM,KIND,CYCLES,OPTION... Nothing comes of a test that needs a person, other
// chip revisions or other hardware.
std::optional<TestProgram> parse_test(const std::string& line, const fs::path& checkout,
                                      bool c64c) {
  const std::vector<std::string> fields = fields_of(line);
  if (fields.size() < 4 || !line.starts_with("../")) return std::nullopt;
  if (fields[2] != "exitcode" && fields[2] != "screenshot") return std::nullopt;
  const bool is_drive_test = line.starts_with("../drive/");
  TestProgram test;
  std::string file = fields[1];
  std::string disk;
  std::string machine = "c64";
  for (const std::string& option : std::span(fields).subspan(4)) {
    if (option.starts_with("comment:")) break;
    if (option == "vicii-ntsc") {
      machine = "c64-ntsc";
    } else if (option == "vicii-ntscold") {
      machine = "c64-ntsc-old";
    } else if (option.starts_with("expect:")) {
      (option == "expect:timeout" ? test.expects_timeout : test.expects_error) = true;
    } else if (option.starts_with("mountcrt:") && file.empty()) {
      file = option.substr(option.find(':') + 1);
    } else if (is_drive_test &&
               (option.starts_with("mountd64:") || option.starts_with("mountg64:"))) {
      disk = option.substr(option.find(':') + 1);
    } else if (option != "vicii-pal" && !option.ends_with(c64c ? "-new" : "-old") &&
               !option.starts_with("warn:")) {
      return std::nullopt;
    }
  }
  const Machine* chosen = c64c ? with_other_chips(machine_named(machine)) : &machine_named(machine);
  if (chosen == nullptr) return std::nullopt;
  test.name = (fs::path(fields[0].substr(3)) / file).string();
  test.question = {.machine = chosen,
                   .program = checkout / test.name,
                   .cycle_limit = std::stoll(fields[3]),
                   .wants_screenshot = fields[2] == "screenshot",
                   .wants_drive = is_drive_test};
  if (!disk.empty()) {
    test.question.disk = test.question.program.parent_path() / disk;
    test.name += " with " + disk;
  }
  if (test.question.wants_screenshot) {
    test.reference = reference_picture(test.question.program, *test.question.machine);
  }
  return fs::is_regular_file(test.question.program) ? std::optional(test) : std::nullopt;
}

struct Result {
  std::optional<std::uint8_t> verdict;
  Picture picture;
  std::string error;
};

Result run_on_x64sc(const TestProgram& test, const X64sc& x64sc) {
  const X64sc::Answer answer = x64sc.ask(test.question);
  const bool drawn = test.question.wants_screenshot && answer.verdict;
  return {answer.verdict, drawn ? read_screenshot(answer.screenshot) : Picture{}};
}

Result run_on_our_model(const TestProgram& test, const X64sc& x64sc) try {
  const auto file_at = [](const fs::path& path) {
    return NamedFile{path.filename(), read_file(path, 4U << 20U)};
  };
  LaunchRequest request{.machine = test.question.machine,
                        .program = file_at(test.question.program),
                        .roms = x64sc.roms(test.question)};
  if (!test.question.disk.empty()) request.disks.push_back(file_at(test.question.disk));
  const Launch launch = launch_c64(request);
  Model& machine = *launch.model;
  if (test.question.wants_screenshot) machine.start_drawing();
  const auto verdict = run_to_verdict(machine, test.question.cycle_limit);
  return {verdict, test.question.wants_screenshot ? machine.picture() : Picture{}};
} catch (const Error& error) {
  return {.error = error.what()};
}

// Empty for a pass.
std::string fault_in(const TestProgram& test, const Result& result) {
  if (!result.error.empty()) return result.error;
  if (test.expects_timeout) return result.verdict ? "it should not have ended" : "";
  if (!result.verdict) return "no verdict in time";
  if (!test.reference.empty()) return difference(read_screenshot(test.reference), result.picture);
  const bool failed = *result.verdict != 0;
  return failed == test.expects_error ? "" : fmt::format("verdict ${:02x}", *result.verdict);
}

// Prints the fault, if there is one, and counts 1 if there is none.
int score(std::string_view heading, const TestProgram& test, const std::string& fault) {
  if (!fault.empty()) fmt::print("{} {}: {}\n", heading, test.name, fault);
  std::fflush(stdout);
  return fault.empty() ? 1 : 0;
}

struct Tally {
  int tests = 0;
  int x64sc = 0;
  int ours = 0;
  int both = 0;
  int pictures = 0;
  int equal_pictures = 0;

  void add(const TestProgram& test, const Result& theirs, const Result& our_result) {
    if (test.question.wants_screenshot) {
      ++pictures;
      equal_pictures +=
          score("not as x64sc draws", test, difference(theirs.picture, our_result.picture));
      if (!fs::exists(test.reference)) return;
    }
    const int they_pass = score("x64sc fails", test, fault_in(test, theirs));
    const int we_pass = score("latchtrace fails", test, fault_in(test, our_result));
    ++tests;
    x64sc += they_pass;
    ours += we_pass;
    both += they_pass * we_pass;
  }
};

// True if we pass all that x64sc does.
bool run_test_programs(const fs::path& checkout, const X64sc& x64sc,
                       std::span<const std::string_view> prefixes, RunnerOptions options) {
  const std::string list = read_text(checkout / "testbench" / "c64-testlist.in");
  std::string table =
      "| folder | tests | x64sc passes | latchtrace passes | both pass | pictures as x64sc's |\n"
      "| --- | ---: | ---: | ---: | ---: | ---: |\n";
  bool complete = true;
  for (const std::string_view prefix : prefixes) {
    Tally tally;
    std::istringstream lines(list);
    for (std::string line; std::getline(lines, line);) {
      const std::optional<TestProgram> test = parse_test(line, checkout, options.c64c);
      if (!test || !test->name.starts_with(prefix)) continue;
      if (options.only_failures && test->question.wants_screenshot && !fs::exists(test->reference))
        continue;
      const Result ours = run_on_our_model(*test, x64sc);
      const bool spares_x64sc = options.only_failures && fault_in(*test, ours).empty();
      tally.add(*test, spares_x64sc ? ours : run_on_x64sc(*test, x64sc), ours);
    }
    if (tally.tests + tally.pictures == 0) fail("no test program's path begins with {}", prefix);
    table += fmt::format("| {} | {} | {} | {} | {} | {} of {} |\n", prefix, tally.tests,
                         tally.x64sc, tally.ours, tally.both, tally.equal_pictures, tally.pictures);
    complete = complete && tally.both == tally.x64sc;
  }
  fmt::print("\n{}", table);
  return complete;
}

}  // namespace

}  // namespace latchtrace::test

int main(int argc, char** argv) try {
  using namespace latchtrace::test;
  if (argc < 5)
    latchtrace::fail(
        "usage: {} TESTPROGS X64SC VICE_DATA CACHE [--c64c] [--only-failures] [PREFIX...]",
        argv[0]);
  std::vector<std::string_view> prefixes(argv + 5, argv + argc);
  const RunnerOptions options{.c64c = std::erase(prefixes, "--c64c") != 0,
                              .only_failures = std::erase(prefixes, "--only-failures") != 0};
  if (prefixes.empty()) prefixes.assign(std::begin(default_folders), std::end(default_folders));
  return run_test_programs(argv[1], X64sc(argv[2], argv[3], argv[4]), prefixes, options) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
