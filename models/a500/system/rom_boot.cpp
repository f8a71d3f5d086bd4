#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/files.hpp"
#include "models/a500/system/boot.hpp"
#include "models/a500/system/guest.hpp"
#include "models/a500/system/structures.hpp"

namespace latchtrace::a500 {
namespace {

constexpr unsigned longest_boot_seconds = 180;
constexpr AddressRange all_ram{0, custom_base - 1};

// A ROM begins with $1111 or $1114 and a JMP to its start.
void check_rom(const NamedFile& rom) {
  const std::string_view text = as_text(rom.bytes);
  if (text.starts_with("AMIROMTYPE1"))
    fail("{}: this ROM image is encrypted; give a plain one", rom.name);
  if (text.size() != 256 * kilobyte && text.size() != 512 * kilobyte) {
    fail("{}: a Kickstart image has 256 or 512 KB, but this has {} bytes", rom.name, text.size());
  }
  if (text.substr(2, 2) == "\xf9\x4e")
    fail("{}: this ROM image has its bytes swapped, as for an EPROM", rom.name);
  if (text[0] != 0x11 || text.substr(2, 2) != "\x4e\xf9")
    fail("{}: not a Kickstart image", rom.name);
}

// An extension's JMP leads to that of the main ROM.
bool is_extension(const NamedFile& rom) { return longword_at(rom.bytes, 4) == rom_base + 2; }

// Ends the run where the program returns to its caller.
class ReturnWatch final : public Host, private Guest {
 public:
  // The machine is at the program's first instruction, or is about to be restored.
  explicit ReturnWatch(A500& machine)
      : Guest(machine), caller_(longword(a(7))), stack_after_(a(7) + 4) {
    machine.hook(AddressRange{caller_, caller_});
  }

  std::optional<Halt> reached(A500& /*machine*/, Address /*pc*/) override {
    return a(7) == stack_after_ ? std::optional(Halt::Exit) : std::nullopt;
  }
  [[nodiscard]] std::string crash_reason() const override { return {}; }
  void transfer(StateArchive& archive) override {
    archive(caller_, stack_after_);
    machine().hook(AddressRange{caller_, caller_});
  }

 private:
  Address caller_;
  Address stack_after_;
};

// Stops the machine where the program begins.
class EntryWatch final : public Host, private Guest {
 public:
  EntryWatch(A500& machine, Program program) : Guest(machine), program_(std::move(program)) {
    machine.hook(all_ram);
  }

  std::optional<Halt> reached(A500& /*machine*/, Address pc) override {
    addresses_ = program_.is_boot_block() ? boot_block_at(pc - disk::boot_code) : hunks_from(pc);
    if (addresses_.empty()) return std::nullopt;
    machine().hook(std::nullopt);
    return Halt::Exit;
  }
  [[nodiscard]] std::string crash_reason() const override { return {}; }
  void transfer(StateArchive& /*archive*/) override {}
  [[nodiscard]] const std::vector<Address>& addresses() const { return addresses_; }

 private:
  [[nodiscard]] bool holds(Address at, ByteView expected) const {
    return std::ranges::all_of(expected, [&](std::uint8_t value) { return byte(at++) == value; });
  }

  [[nodiscard]] std::vector<Address> boot_block_at(Address at) const {
    if (!holds(at, ByteView(*program_.disk).first(disk::boot_size))) return {};
    return {at};
  }

  // If `first` is the head of a segment list that holds the program, relocated for where it lies.
  [[nodiscard]] std::vector<Address> hunks_from(Address first) const {
    const std::vector<Hunk>& hunks = program_.hunks;
    const ByteView code = hunks.front().bytes;
    if (first % 4 != 0 || !holds(first, code.first(std::min<std::size_t>(code.size(), 2))))
      return {};
    std::vector<Address> found{first};
    while (found.size() < hunks.size()) found.push_back(from_bptr(longword(found.back() - 4)) + 4);
    if (longword(found.back() - 4) != 0) return {};
    const Bytes expected = relocated(hunks, 0, found);
    return holds(first, ByteView(expected).first(code.size())) ? found : std::vector<Address>{};
  }

  Program program_;
  std::vector<Address> addresses_;
};

// After a boot block, booting goes on.
void watch_for_return(A500& machine, const Program& program) {
  if (!program.is_boot_block()) machine.set_host(std::make_unique<ReturnWatch>(machine));
}

}  // namespace

Halt run_unrecorded(A500& machine, const RunLimits& limits) {
  Frame discarded;
  Halt halt = Halt::FrameEnd;
  while (halt == Halt::FrameEnd) {
    halt = machine.run(limits);
    machine.take_frame(discarded);
  }
  return halt;
}

std::vector<Firmware> install_roms(Config& config, std::span<const NamedFile> roms) {
  std::vector<Firmware> firmware;
  for (const NamedFile& rom : roms) {
    check_rom(rom);
    Bytes& socket = is_extension(rom) ? config.extension_rom : config.rom;
    if (!socket.empty()) fail("{}: another --rom already fills its place in the machine", rom.name);
    socket = rom.bytes;
    firmware.push_back({is_extension(rom) ? "extension" : "kickstart",
                        std::filesystem::path(rom.name).filename(), hash_of(rom.bytes), true});
  }
  if (config.rom.empty()) {
    fail("{}: this is an extension ROM; give the main one with another --rom", roms.front().name);
  }
  std::ranges::sort(firmware, std::greater(), &Firmware::role);
  return firmware;
}

std::unique_ptr<A500> machine_for_keyframe(Config config, const Program& program) {
  std::unique_ptr<A500> machine = A500::create(std::move(config));
  watch_for_return(*machine, program);
  return machine;
}

Booted boot_from_rom(Config config, const Program& program, const Entry& entry) {
  const bool lacks_half =
      config.extension_rom.empty() && as_text(config.rom).find("AROS") != std::string_view::npos;
  RunLimits limits{.cycle = Cycle{longest_boot_seconds} * config.machine->clock_hz};
  Booted booted{A500::create(std::move(config))};
  auto host = std::make_unique<EntryWatch>(*booted.machine, program);
  const EntryWatch& watch = *host;
  booted.machine->set_host(std::move(host));

  const Halt halt = run_unrecorded(*booted.machine, limits);
  if (halt != Halt::Exit) {
    fail("{}: the ROM {}{}", program.name,
         halt == Halt::Crash
             ? "crashed before it started the program"
             : fmt::format("has not started the program after {} seconds", longest_boot_seconds),
         lacks_half ? "; AROS needs its extension ROM too, as a second --rom" : "");
  }
  booted.addresses = watch.addresses();
  watch_for_return(*booted.machine, program);
  limits.pc = entry.address.value_or(booted.machine->pc());
  if (limits.pc != booted.machine->pc() &&
      run_unrecorded(*booted.machine, limits) != Halt::PcReached) {
    fail("{}: the program does not come to its --entry, ${:06x}", program.name, limits.pc);
  }
  return booted;
}

}  // namespace latchtrace::a500
