#include "workflows/golden/expectations.hpp"

#include <sha2.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/files.hpp"
#include "base/text.hpp"
#include "diff/report.hpp"
#include "models/a500/media/program.hpp"
#include "recorder/record.hpp"
#include "recorder/request.hpp"
#include "recorder/stored_script.hpp"
#include "replayer/replay.hpp"

namespace latchtrace::golden {

namespace fs = std::filesystem;

namespace {

using Sha256Text = std::array<char, SHA256_DIGEST_STRING_LENGTH>;

std::string shown(const fs::path& path) { return printable(path.string()); }

std::string pin_mismatch(const Pin& pin) {
  Sha256Text hash{};
  if (SHA256File(pin.file.c_str(), hash.data()) == nullptr) {
    return fmt::format("{} cannot be read: {}", shown(pin.file), std::strerror(errno));
  }
  if (pin.sha256 == hash.data()) return "";
  return fmt::format("{} has the SHA-256 {}, not {}", shown(pin.file), hash.data(), pin.sha256);
}

std::string firmware_mismatch(const std::vector<Pin>& pins, const Header& run) {
  std::vector<std::uint64_t> pinned;
  pinned.reserve(pins.size());
  for (const Pin& pin : pins) pinned.push_back(hash_of(read_file(pin.file, max_rom_size)));
  for (const Firmware& used : run.firmware) {
    if (std::ranges::count(pinned, used.hash) != 0) continue;
    return fmt::format("the run used the {} {}, which is not pinned", used.role,
                       printable(used.name));
  }
  return run.firmware.empty() && !pins.empty() ? "the run used no firmware" : "";
}

std::string stop_mismatch(const Case& tested, const Stop& stop) {
  const std::string_view reason = name_of(stop.reason);
  if (!tested.expect.stop.empty()) {
    if (reason == tested.expect.stop) return "";
    return fmt::format("the run ended by '{}', not by '{}'", reason, tested.expect.stop);
  }
  if (stop.reason == StopReason::Crash) return "the program crashed: " + printable(stop.detail);
  if (stop.reason == StopReason::EndOfLog || !missed_until(tested.recording, stop)) return "";
  return fmt::format("the run never reached '{}'", printable(tested.recording.until));
}

// "results+1 is $01, not $00; 32 of 184 bytes differ"
std::string bytes_mismatch(ByteView actual, ByteView expected, const Header& header,
                           const std::function<Address(std::size_t)>& address_of) {
  const std::size_t first = std::ranges::mismatch(actual, expected).in1 - actual.begin();
  if (first == actual.size()) return "";
  std::size_t count = 0;
  for (std::size_t i = first; i < actual.size(); ++i) count += actual[i] != expected[i] ? 1 : 0;
  return fmt::format("{} is ${:02x}, not ${:02x}; {} of {} bytes differ",
                     name_of_address(header, address_of(first)), actual[first], expected[first],
                     count, actual.size());
}

unsigned value_size_of(const ExpectedMemory& memory, const Machine& machine) {
  if (memory.value_size != 0) return memory.value_size;
  const std::uint32_t value = memory.values.front();
  return std::max(machine.chip_register_size, value > 0xffff ? 4U : value > 0xff ? 2U : 1U);
}

Bytes in_byte_order(const std::vector<std::uint32_t>& values, unsigned size, Cpu cpu) {
  Bytes bytes;
  for (const std::uint32_t value : values) {
    for (unsigned i = 0; i < size; ++i)
      bytes.push_back(value >> (8 * (layout_of(cpu).big_endian ? size - 1 - i : i)));
  }
  return bytes;
}

std::vector<MemoryImage> prg_images(const fs::path& executable, const Bytes& file) {
  if (file.size() < 3 || !equal_ignoring_case(executable.extension().string(), ".prg")) {
    fail("{} is not a PRG; name the program's as 'executable'", shown(executable));
  }
  return {{static_cast<Address>(file[0] | (file[1] << 8U)), {file.begin() + 2, file.end()}}};
}

std::vector<MemoryImage> hunk_images(const fs::path& executable, const Bytes& file,
                                     const Header& run) {
  const std::vector<a500::Hunk> hunks =
      a500::find_program({shown(executable), file},
                         a500::is_executable(file) ? "" : setting_of(run.settings, "file"))
          .hunks;
  if (hunks.empty()) fail("{} starts no executable", shown(executable));
  std::vector<Address> addresses;
  for (std::size_t i = 0; i < hunks.size(); ++i)
    addresses.push_back(parse_address(fmt::format("hunk{}", i), run));
  std::vector<MemoryImage> images;
  for (std::size_t i = 0; i < hunks.size(); ++i) {
    images.push_back({addresses[i], a500::relocated(hunks, i, addresses)});
  }
  return images;
}

// An executable as it should lie in the memory of `run`.
std::vector<MemoryImage> loaded_images(const fs::path& executable, const Header& run) {
  const Bytes file = read_file(executable, max_program_size);
  switch (run.machine->family) {
    case Family::C64:
      return prg_images(executable, file);
    case Family::A500:
      return hunk_images(executable, file, run);
  }
  std::abort();
}

// Looks at the machine at any moment of a run.
class RunInspector {
 public:
  RunInspector(const Case& tested, const Trace& run) : tested_(tested), run_(run) {}

  std::string memory_mismatch(const ExpectedMemory& memory) {
    const Header& header = run_.header();
    const unsigned size = value_size_of(memory, run_.machine());
    Bytes expected = in_byte_order(memory.values, size, run_.machine().cpu.id);
    if (!memory.file.empty()) expected = read_file(memory.file, max_expected_size);
    if (!memory.file.empty() && expected.empty()) fail("{} is empty", shown(memory.file));

    const std::uint64_t start = parse_address(memory.at, header);
    const std::uint64_t stride = memory.stride != 0 ? memory.stride : size;
    const auto address_of = [&](std::size_t i) { return start + i / size * stride + i % size; };
    Bytes actual(memory.sha256.empty() ? expected.size() : memory.length);
    if (address_of(actual.size() - 1) > run_.machine().cpu.address_mask) {
      fail("{} bytes from {} run past the end of memory", actual.size(), printable(memory.at));
    }
    Model& model = at(memory.when).model();
    for (std::size_t i = 0; i < actual.size(); ++i) actual[i] = model.peek(address_of(i));

    if (!memory.sha256.empty()) {
      Sha256Text hash{};
      if (memory.sha256 == SHA256Data(actual.data(), actual.size(), hash.data())) return "";
      return fmt::format("{} has the SHA-256 {}, not {}", printable(memory.at), hash.data(),
                         memory.sha256);
    }
    const std::string mismatch = bytes_mismatch(actual, expected, header, address_of);
    return mismatch.empty() || memory.file.empty() ? mismatch
                                                   : mismatch + " from " + shown(memory.file);
  }

  std::string code_mismatch(const ExpectedCode& code) {
    const Header& header = run_.header();
    const AddressRange range = code.range.empty()
                                   ? AddressRange{0, header.machine->cpu.address_mask}
                                   : parse_range(code.range, header);
    Model& model = at(code.range.empty() ? "instruction:0" : "").model();
    std::uint32_t compared = 0;
    for (const MemoryImage& image : loaded_images(code.executable, header)) {
      const Address first = std::max(range.first, image.address);
      const Address end = std::min<Address>(range.last + 1, image.address + image.bytes.size());
      if (first >= end) continue;
      compared += end - first;
      const std::string mismatch =
          bytes_mismatch(ram_of(model, {first, end - 1}),
                         ByteView(image.bytes).subspan(first - image.address, end - first), header,
                         [&](std::size_t i) { return first + i; });
      if (!mismatch.empty())
        return mismatch + " from " + shown(code.executable) + " after relocation";
    }
    if (code.range.empty() || compared == range.size()) return "";
    return fmt::format("{} is not all in {}", printable(code.range), shown(code.executable));
  }

  std::string signature_mismatch(std::string_view signature) {
    Model& model = at("").model();
    std::size_t count = 0;
    for (const Segment& segment : run_.header().symbols.segments()) {
      const Bytes bytes = ram_of(model, {segment.address, segment.address + segment.size - 1});
      const std::string text(bytes.begin(), bytes.end());
      for (std::size_t i = text.find(signature); i != std::string::npos;
           i = text.find(signature, i + 1))
        ++count;
    }
    if (count == 1) return "";
    return fmt::format("\"{}\" stands {} times in the loaded program, not once",
                       printable(signature), count);
  }

  Replay& at(const std::string& position) {
    if (!replay_) {
      replay_.emplace(run_, ReplayOptions{.roms = tested_.recording.roms,
                                          .draws = !tested_.expect.pictures.empty()});
    }
    if (position_ == position) return *replay_;
    position_.reset();
    throw_if_mismatch(run_,
                      replay_->seek(position.empty() ? end_of(run_) : place_named(run_, position)));
    position_ = position;
    return *replay_;
  }

 private:
  // On the C64 a program may lie under the ROMs or the chips, where the CPU does not see it.
  static Bytes ram_of(Model& model, AddressRange range) {
    for (const RamRegion& region : model.ram()) {
      const std::size_t offset = range.first - region.address;
      if (range.first < region.address || offset + range.size() > region.bytes.size()) continue;
      const ByteView bytes = region.bytes.subspan(offset, range.size());
      return {bytes.begin(), bytes.end()};
    }
    Bytes bytes(range.size());
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = model.peek(range.first + i);
    return bytes;
  }

  const Case& tested_;
  const Trace& run_;
  std::optional<Replay> replay_;
  std::optional<std::string> position_;
};

// A bare symbol stands for its whole routine.
AddressRange place_meant(const std::string& place, const Header& run) {
  if (const std::optional<Address> symbol = run.symbols.find(place))
    return run.symbols.extent_of(*symbol);
  return parse_range(place, run);
}

}  // namespace

void check_pins(const Case& tested, Failures& failures) {
  const Expectations& expect = tested.expect;
  if (!expect.program_sha256.empty()) {
    failures.run("program pin", [&] {
      return pin_mismatch({tested.program, expect.program_sha256});
    });
  }
  for (const Pin& pin : expect.sources)
    failures.run("source pin", [&] { return pin_mismatch(pin); });
  for (const Pin& pin : expect.firmware.value_or(std::vector<Pin>{})) {
    failures.run("firmware pin", [&] { return pin_mismatch(pin); });
  }
}

void check_run(const Case& tested, const Trace& run, Failures& failures) {
  const Expectations& expect = tested.expect;
  if (expect.firmware) {
    failures.run("firmware pin", [&] { return firmware_mismatch(*expect.firmware, run.header()); });
  }
  failures.run("stop", [&] { return stop_mismatch(tested, run.summary().stop); });
  if (run.summary().stop.reason != StopReason::Until)
    failures.run("input", [&] { return printable(missed_event(run.header())); });
  for (const std::string& position : expect.reaches) {
    failures.run("reaches", [&] {
      const bool reached = find_place(run, parse_position(position, run.header())).has_value();
      return reached ? "" : fmt::format("the run never reached '{}'", printable(position));
    });
  }
  RunInspector inspector(tested, run);
  for (const ExpectedCode& code : expect.code) {
    failures.run("code", [&] { return inspector.code_mismatch(code); });
  }
  if (!expect.signature.empty()) {
    failures.run("signature", [&] { return inspector.signature_mismatch(expect.signature); });
  }
  for (const ExpectedMemory& memory : expect.memory) {
    failures.run(memory.label, [&] { return inspector.memory_mismatch(memory); });
  }
  for (const ExpectedPicture& picture : expect.pictures) {
    failures.run(picture.label,
                 [&] { return picture_mismatch(picture, inspector.at(picture.when).picture()); });
  }
}

std::string divergence_mismatch(const ExpectedDivergence& expected, const DiffResult& from_other,
                                const Header& run) {
  const std::string other = printable(expected.from);
  if (from_other.verdict != Verdict::Diverged) {
    return fmt::format("this run and {}'s are {}", other, name_of(from_other.verdict));
  }
  const auto found = std::ranges::find_if(from_other.sites, [&](const Finding& finding) {
    return expected.kind.empty() ? &finding == from_other.first()
                                 : name_of(finding.kind) == expected.kind;
  });
  if (found == from_other.sites.end())
    return fmt::format("no {} diverges from {}", expected.kind, other);
  const std::optional<Point>& point = found->b;
  const bool is_there = point && place_meant(expected.at, run).contains(point->pc);
  const bool is_then =
      is_there && point->occurrence == expected.occurrence.value_or(point->occurrence);
  if (is_then && (expected.operands.empty() ||
                  (point->operands && std::ranges::equal(*point->operands, expected.operands)))) {
    return "";
  }
  const std::string wanted = !is_there ? "at " + printable(expected.at)
                             : !is_then
                                 ? fmt::format("on execution {}", expected.occurrence.value_or(0))
                                 : "with the expected operands";
  return fmt::format("it parts from {}, but not {}:\n{}", other, wanted,
                     trimmed(report_of(*found, from_other.name_a, from_other.name_b)));
}

}  // namespace latchtrace::golden
