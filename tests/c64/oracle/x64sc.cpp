#include "tests/c64/oracle/x64sc.hpp"

#include <sstream>

#include "tests/support/support.hpp"

namespace latchtrace::test {

namespace fs = std::filesystem;

namespace {

constexpr std::size_t x64sc_file_limit = 4U << 20U;
constexpr const char* kernal_rom = "kernal-901227-03.bin";
constexpr const char* basic_rom = "basic-901226-01.bin";
constexpr const char* character_rom = "chargen-901225-01.bin";
constexpr const char* drive_rom = "dos1541ii-251968-03.bin";

// No sound, nothing left to chance, and screenshots in the plain palette.
constexpr const char* fixed_options =
    "-warp +sound -debugcart -jamaction 1 "
    "-raminitrandomchance 0 -autostartprgmode 1 +autostart-delay-random -VICIIfilter 0 "
    "-VICIIextpal -VICIIpalette pepto-pal.vpl -VICIIsaturation 1000 -VICIIbrightness 1000 "
    "-VICIIcontrast 1000 -VICIIgamma 1000 -VICIItint 1000";

std::string x64sc_model(const Machine& machine) {
  if (machine.name == "c64-ntsc") return "ntsc";
  if (machine.name == "c64c") return "c64c";
  if (machine.name == "c64c-ntsc") return "c64cntsc";
  return machine.name == "c64-ntsc-old" ? "oldntsc" : "c64";
}

std::uint64_t question_hash(const std::vector<std::string>& options, const fs::path& program) {
  Bytes question = read_file(program, x64sc_file_limit);
  for (const std::string& option : options) {
    question.insert(question.end(), option.begin(), option.end());
  }
  return hash_of(question);
}

std::optional<std::uint8_t> verdict_in(const std::string& log) {
  constexpr std::string_view mark = "DBGCART: exit(";
  const std::size_t at = log.find(mark);
  if (at != std::string::npos) return std::stoi(log.substr(at + mark.size(), 4));
  if (log.find("cycle limit reached") == std::string::npos) fail("x64sc failed:\n{}", log);
  return std::nullopt;
}

}  // namespace

X64sc::X64sc(const fs::path& command, const fs::path& data, const fs::path& cache)
    : command_(fs::absolute(command)), data_(fs::absolute(data)), cache_(fs::absolute(cache)) {}

std::vector<NamedFile> X64sc::roms(const Question& question) const {
  std::vector<NamedFile> files;
  for (const char* name : {kernal_rom, basic_rom, character_rom}) {
    files.push_back({name, read_file(data_ / "C64" / name, x64sc_file_limit)});
  }
  if (question.wants_drive)
    files.push_back({drive_rom, read_file(data_ / "DRIVES" / drive_rom, x64sc_file_limit)});
  return files;
}

std::vector<std::string> X64sc::options_for(const Question& question) const {
  std::vector<std::string> options{"-model", x64sc_model(*question.machine), "-kernal", kernal_rom};
  std::istringstream words(fixed_options);
  for (std::string word; words >> word;) options.push_back(word);
  options.insert(options.end(), {"-limitcycles", std::to_string(question.cycle_limit)});
  options.insert(options.end(), {"-drive8type", question.wants_drive ? "1542" : "0"});
  if (!question.disk.empty()) options.insert(options.end(), {"-8", question.disk.filename()});
  if (question.wants_screenshot) options.insert(options.end(), {"-exitscreenshot", "screen.png"});
  if (question.wants_memory) options.insert(options.end(), {"-moncommands", "commands"});
  if (question.program.extension() == ".crt") {
    options.insert(options.end(), {"+easyflashcrtwrite", "-cartcrt"});  // or it rewrites the file
  } else {
    options.emplace_back("-autostart");
  }
  return options;
}

X64sc::Answer X64sc::ask(const Question& question) const {
  const std::vector<std::string> options = options_for(question);
  const fs::path folder = cache_ / fmt::format("{:016x}", question_hash(options, question.program));
  if (!fs::exists(folder / "log")) {
    fs::create_directories(folder);
    if (const auto dump = question.wants_memory) {
      write_file(
          folder / "commands",
          fmt::format("trace exec {:04x}\ncommand 1 \"bsave \\\"memory\\\" 0 {:04x} {:04x}\"\n",
                      dump->when, dump->range.first, dump->range.last));
    }
    // x64sc writes to the image itself.
    if (!question.disk.empty())
      write_file(folder / question.disk.filename(), read_file(question.disk, x64sc_file_limit));
    // x64sc takes these only before any others.
    std::vector<std::string> command{command_,   "-default", "+logcolorize",
                                     "-console", "-seed",    "1"};
    command.insert(command.end(), {"-directory", data_});
    command.insert(command.end(), options.begin(), options.end());
    command.push_back(fs::absolute(question.program));
    const Outcome outcome = run(command, folder);
    verdict_in(outcome.out + outcome.err);
    write_file(folder / "log", outcome.out + outcome.err);
  }
  Answer answer{verdict_in(read_text(folder / "log")), folder / "screen.png", {}};
  if (question.wants_memory) answer.memory = read_file(folder / "memory", x64sc_file_limit);
  return answer;
}

}  // namespace latchtrace::test
