// Runs the SingleStepTests/m68000 vectors, and holds the registers, memory, length and every bus
// access with its clock against them.
//
//   m68000_vectors CHECKOUT/v1 [NAME...]

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "base/files.hpp"
#include "tests/m68000/rig/rig.hpp"

namespace latchtrace::test {
namespace {

namespace fs = std::filesystem;

struct Snapshot {
  m68000::State cpu;
  std::map<Address, std::uint16_t> words;
};

struct Vector {
  std::string name;
  Snapshot before;
  Snapshot after;
  Cycle length = 0;
  std::vector<BusCycle> cycles;
};

// The format is that of the repository's decode.py.
class VectorFile {
 public:
  explicit VectorFile(const fs::path& path) : bytes_(read_file(path, 1U << 28U)) {
    if (number() != 0x1a3f5d71) fail("{}: not a file of vectors", path.string());
    count_ = number();
  }

  [[nodiscard]] unsigned count() const { return count_; }

  Vector next() {
    Vector vector;
    skip_heading();
    skip_heading();
    for (unsigned length = number(); length > 0; --length)
      vector.name += static_cast<char>(number(1));
    vector.before = snapshot();
    vector.after = snapshot();
    skip_heading();
    vector.length = number();
    vector.cycles = cycles();
    return vector;
  }

 private:
  std::uint32_t number(unsigned size = 4) {
    std::uint32_t value = 0;
    for (unsigned byte = 0; byte < size; ++byte) value |= bytes_.at(at_++) << (8 * byte);
    return value;
  }

  void skip_heading() { at_ += 8; }

  Snapshot snapshot() {
    Snapshot result;
    m68000::State& cpu = result.cpu;
    skip_heading();
    for (unsigned index = 0; index <= m68000_register::Sp; ++index) cpu.registers[index] = number();
    cpu.registers[m68000_register::InactiveSp] = number();
    cpu.set_status(number());
    cpu.pc = number() - 4;  // the file has the address of the next fetch
    cpu.opcode = number();
    cpu.prefetched = number();
    for (unsigned count = number(); count > 0; --count) {
      const Address address = number();
      result.words[address] = number(2);
    }
    return result;
  }

  std::vector<BusCycle> cycles() {
    enum Kind : std::uint8_t { Idle, Write, Read, TestAndSet, FailedRead, FailedWrite };
    std::vector<BusCycle> result;
    Cycle now = 0;
    for (unsigned count = number(); count > 0; --count) {
      const unsigned kind = number(1);
      const Cycle at = std::exchange(now, now + number());
      if (kind == Idle) continue;
      number();  // the function code, which nothing in an Amiga 500 reads
      const Address address = number();
      const std::uint16_t data = number();
      const bool upper = number() != 0;
      const bool lower = number() != 0;
      if (kind >= FailedRead) continue;  // these never reach the bus
      const std::uint16_t value = upper && lower ? data : upper ? data >> 8U : data & 0xffU;
      result.push_back({at, kind == Write, upper && lower, address + (upper ? 0 : 1), value});
    }
    return result;
  }

  Bytes bytes_;
  std::size_t at_ = 0;
  unsigned count_ = 0;
};

std::string text_of(const std::vector<BusCycle>& cycles) {
  std::string text;
  for (const BusCycle& cycle : cycles) {
    text += fmt::format(" {}:{}{:06x}={:0{}x}", cycle.at, cycle.is_write ? 'w' : 'r', cycle.address,
                        cycle.value, cycle.is_word ? 4 : 2);
  }
  return text;
}

// Empty if there is none.
std::string first_difference(const Vector& vector, const m68000::State& cpu, PlainBus& bus) {
  const auto differs = [](std::string_view what, std::uint32_t ours, std::uint32_t expected) {
    return fmt::format("{} is {:x}, not {:x}", what, ours, expected);
  };
  if (bus.cycles != vector.cycles) {
    return fmt::format("the accesses are\n   {}, not\n   {}", text_of(bus.cycles),
                       text_of(vector.cycles));
  }
  if (bus.now != vector.length) return differs("the length", bus.now, vector.length);
  const m68000::State& expected = vector.after.cpu;
  for (unsigned index = 0; index < cpu.registers.size(); ++index) {
    if (cpu.registers[index] == expected.registers[index]) continue;
    return differs(fmt::format("register {}", index), cpu.registers[index],
                   expected.registers[index]);
  }
  // The vectors leave the pc at a STOP, where we keep the address that an interrupt will stack.
  const std::uint32_t pc = cpu.pc - (cpu.activity == m68000::Activity::Stopped ? 4 : 0);
  if (pc != expected.pc) return differs("the pc", pc, expected.pc);
  if (cpu.code() != expected.code()) return differs("the queue", cpu.code(), expected.code());
  for (const auto& [address, word] : vector.after.words) {
    if (bus.words[address] == word) continue;
    return differs(fmt::format("the word at {:06x}", address), bus.words[address], word);
  }
  return {};
}

struct Tally {
  unsigned run = 0;
  unsigned failed = 0;
};

Tally run_file(const fs::path& path) {
  constexpr unsigned failures_shown = 3;
  VectorFile file(path);
  m68000::Core<PlainBus> core;
  PlainBus& bus = core.bus();
  Tally tally;
  for (; tally.run < file.count(); ++tally.run) {
    Vector vector = file.next();
    bus = {.words = std::move(vector.before.words)};
    core.state() = vector.before.cpu;
    core.execute_untraced();
    const std::string difference = first_difference(vector, core.state(), bus);
    if (!difference.empty() && tally.failed++ < failures_shown) {
      fmt::print("  {}: {}\n", vector.name, difference);
    }
  }
  return tally;
}

int run_folder(const fs::path& folder, std::vector<std::string> names) {
  if (names.empty()) {
    for (const fs::path& path : fs::directory_iterator(folder)) {
      if (path.extension() == ".bin") names.push_back(path.stem().stem());
    }
    std::ranges::sort(names);
  }
  Tally total;
  for (const std::string& name : names) {
    const Tally tally = run_file(folder / (name + ".json.bin"));
    if (tally.failed > 0) fmt::print("{}: {} of {} fail\n", name, tally.failed, tally.run);
    total = {total.run + tally.run, total.failed + tally.failed};
  }
  fmt::print("{} of {} vectors in {} files pass\n", total.run - total.failed, total.run,
             names.size());
  return total.run > 0 && total.failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace latchtrace::test

int main(int argc, char** argv) try {
  if (argc < 2) latchtrace::fail("usage: m68000_vectors FOLDER [NAME...]");
  return latchtrace::test::run_folder(argv[1], {argv + 2, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
