#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/files.hpp"
#include "models/a500/system/boot.hpp"
#include "models/a500/system/rom_watch.hpp"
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

// Stops the machine where the program begins, and then where it returns to its caller or crashes.
class ProgramWatch final : public Host, private Guest {
 public:
  ProgramWatch(A500& machine, const Config& config, Program program, const Chosen& chosen)
      : Guest(machine), system_(machine, config, program, chosen), program_(std::move(program)) {
    set_hooks();
  }

  std::optional<Halt> reached(A500& /*machine*/, Address pc) override {
    if (auto guru = system_.reached(pc)) {
      crash_reason_ = std::move(*guru);
      return Halt::Crash;
    }
    if (system_.take_change()) set_hooks();
    if (!has_begun_) return begins_at(pc) ? std::optional(Halt::Exit) : std::nullopt;
    if (pc != caller_ || a(7) != stack_after_ || system_.has_detached()) return std::nullopt;
    system_.check_exit();
    return Halt::Exit;
  }
  [[nodiscard]] std::string crash_reason() const override { return crash_reason_; }
  [[nodiscard]] std::string remarks() const override { return system_.shortfalls().remarks(); }
  void transfer(StateArchive& archive) override {
    archive(caller_, stack_after_, system_);
    has_begun_ = true;
    set_hooks();
  }

  [[nodiscard]] const std::vector<Address>& addresses() const { return addresses_; }
  [[nodiscard]] std::string boot_trouble() const { return system_.boot_trouble(); }

 private:
  void set_hooks() {
    std::vector<AddressRange> hooks = system_.hooks();
    hooks.push_back(has_begun_ ? AddressRange{caller_, caller_} : all_ram);
    machine().hook(std::move(hooks));
  }

  bool begins_at(Address pc) {
    addresses_ = program_.is_boot_block() ? boot_block_at(pc - disk::boot_code) : hunks_from(pc);
    if (addresses_.empty()) return false;
    // After a boot block, booting goes on.
    if (!program_.is_boot_block()) caller_ = longword(a(7));
    stack_after_ = a(7) + 4;
    has_begun_ = true;
    system_.begin_program();
    set_hooks();
    return true;
  }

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
    Bytes expected = relocated(hunks, 0, found);
    if (hunks.front().overlays && expected.size() >= overlay_manager::End) {
      std::ranges::copy(
          bytes(first + overlay_manager::File, overlay_manager::End - overlay_manager::File),
          &expected[overlay_manager::File]);
    }
    return holds(first, ByteView(expected).first(code.size())) ? found : std::vector<Address>{};
  }

  RomWatch system_;
  Program program_;
  std::vector<Address> addresses_;
  bool has_begun_ = false;
  Address caller_ = EventLog::no_address;
  Address stack_after_ = 0;
  std::string crash_reason_;
};

// The watch belongs to the machine.
std::pair<std::unique_ptr<A500>, const ProgramWatch*> watched_machine(const Config& config,
                                                                      const Program& program,
                                                                      const Chosen& chosen) {
  std::unique_ptr<A500> machine = A500::create(config);
  auto host = std::make_unique<ProgramWatch>(*machine, config, program, chosen);
  const ProgramWatch* watch = host.get();
  machine->set_host(std::move(host));
  return {std::move(machine), watch};
}

// What can be told before booting.
std::string_view boot_advice(const Config& config) {
  constexpr std::uint32_t least_for_aros = 1536 * kilobyte;  // with less, few programs load
  if (!is_aros(config.rom)) return "";
  if (config.extension_rom.empty()) return "; AROS needs its extension ROM too, as a second --rom";
  if (config.chip_ram + config.slow_ram + config.fast_ram < least_for_aros) {
    return "; AROS takes nearly 1 MB for itself, see --chip-ram, --slow-ram and --fast-ram";
  }
  return "";
}

}  // namespace

bool is_aros(ByteView rom) { return as_text(rom).find("AROS") != std::string_view::npos; }

Halt run_for(Cycle seconds, A500& machine, const Machine& kind) try {
  return run_unrecorded(machine, {.cycle = machine.now() + seconds * kind.clock_hz});
} catch (const GaveUp&) {
  return Halt::Exit;
}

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

std::unique_ptr<A500> machine_for_keyframe(const Config& config, const Program& program,
                                           const Chosen& chosen) {
  return watched_machine(config, program, chosen).first;
}

Booted boot_from_rom(const Config& config, const Program& program, const Entry& entry,
                     const Chosen& chosen) {
  const std::string_view advice = boot_advice(config);
  RunLimits limits{.cycle = Cycle{longest_boot_seconds} * config.machine->clock_hz};
  auto [machine, watch] = watched_machine(config, program, chosen);
  Booted booted{std::move(machine)};

  const Halt halt = run_unrecorded(*booted.machine, limits);
  if (halt != Halt::Exit) {
    fail("{}: the ROM {}{}{}", program.name,
         halt == Halt::Crash
             ? "crashed before it started the program: " + booted.machine->crash_reason()
             : fmt::format("has not started the program after {} seconds", longest_boot_seconds),
         watch->boot_trouble(), advice);
  }
  booted.addresses = watch->addresses();
  limits.pc = entry.address.value_or(booted.machine->pc());
  if (limits.pc != booted.machine->pc() &&
      run_unrecorded(*booted.machine, limits) != Halt::PcReached) {
    fail("{}: the program does not come to its --entry, ${:06x}", program.name, limits.pc);
  }
  return booted;
}

}  // namespace latchtrace::a500
