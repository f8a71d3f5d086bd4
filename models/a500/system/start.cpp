// Sets the machine up as Kickstart and AmigaDOS leave it for a program.

#include <algorithm>

#include "base/error.hpp"
#include "models/a500/system/boot.hpp"
#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/system.hpp"
#include "models/m68000/state.hpp"

namespace latchtrace::a500 {
namespace {

constexpr std::uint32_t system_stack_size = 6 * kilobyte;
constexpr std::uint32_t default_stack_size = 16 * kilobyte;
// Boot blocks keep clear of where that Kickstart puts them, and of little else.
constexpr Address usual_boot_block = 0x1558;

struct ChipWrite {
  Address address;
  std::uint16_t value;
};

constexpr ChipWrite ports_at_rest[] = {
    {chip_register::CiaADdra, 0x03},  // the overlay and the LED
    {chip_register::CiaAPra, 0x00},
    {chip_register::CiaBPra, 0xc0},  // the serial port's handshake
    {chip_register::CiaBDdra, 0xc0},
    {chip_register::CiaBPrb, 0xff},  // no drive selected
    {chip_register::CiaBDdrb, 0xff},
    {chip_register::CiaATodLow, 0},  // a write starts the count of frames
    {chip_register::CiaBTodLow, 0},  // and of lines
    {chip_register::CiaACrb, 0x01},  // timer B runs, and gives programs their random numbers
    {chip_register::Potgo, 0xff00},  // pulls up the second and third buttons
};

constexpr ChipWrite display_at_rest[] = {
    {chip_register::Diwstrt, 0x2c81},           {chip_register::Diwstop, 0x2cc1},
    {chip_register::Ddfstrt, 0x0038},           {chip_register::Ddfstop, 0x00d0},
    {chip_register::Bplcon2, 0x0024},            // sprites in front
    {chip_register::Adkcon, set_bits | 0x1100},  // MFM at 2 microseconds
    {chip_register::Dmacon, set_bits | 0x03f0},  // all but audio
};

void write_all(A500& machine, std::span<const ChipWrite> writes) {
  for (const auto [address, value] : writes) machine.write_chip(address, value);
}

// Done first, so that the system's structures keep out of their way.
std::vector<Address> claim_fixed_hunks(System& os, const Entry& entry) {
  std::vector<Address> addresses(os.program.hunks.size());
  for (std::size_t n = 0; n < std::min(addresses.size(), entry.hunk_addresses.size()); ++n) {
    addresses[n] = entry.hunk_addresses[n].value_or(0);
    if (addresses[n] == 0) continue;
    const std::uint32_t size = os.program.hunks[n].size + segment_header_size;
    if (addresses[n] % 2 != 0 || !os.heap.allocate_at(addresses[n] - segment_header_size, size)) {
      fail("{}: hunk {} cannot be loaded at ${:06x}, which is not free RAM", os.program.name, n,
           addresses[n]);
    }
  }
  return addresses;
}

// Gives the top of the stack: `wanted`, if any.
Address make_stack(System& os, std::uint32_t size, const std::optional<Address>& wanted,
                   Heap::End end) {
  constexpr std::uint32_t above = 16;  // the return address and the stack's size
  constexpr std::uint32_t least = 256;
  if (wanted) {
    while (size >= least && !os.heap.allocate_at(*wanted - size, size + above)) size /= 2;
    return *wanted;
  }
  const Address bottom = os.heap.allocate(size + above, MemoryKind::Any, end);
  if (bottom == 0)
    fail("{}: the machine has no memory for a stack of {} bytes", os.program.name, size);
  return bottom + size;
}

struct Stacks {
  Address system;
  Address user;
  std::uint32_t user_size;
};

Stacks make_stacks(System& os, const std::vector<std::optional<std::uint32_t>>& registers) {
  const bool is_supervisor =
      (registers[m68000_register::Status].value_or(0) & m68000::Supervisor) != 0;
  const auto& user = registers[is_supervisor ? m68000_register::InactiveSp : m68000_register::Sp];
  const auto& system = registers[is_supervisor ? m68000_register::Sp : m68000_register::InactiveSp];
  const std::uint32_t size = std::max(os.program.stack_size / 8 * 8, default_stack_size);
  return {make_stack(os, system_stack_size, system, Heap::End::High),
          make_stack(os, size, user, Heap::End::Low), size};
}

void enter_stacks(System& os, const Stacks& stacks) {
  os.set_status(m68000::Supervisor);
  os.set_a(7, stacks.system);
  os.set_status(0);
  os.set_a(7, stacks.user);
  os.put_longword(os.exec + exec_base::SystemStackUpper, stacks.system);
  os.put_longword(os.exec + exec_base::SystemStackLower, stacks.system - system_stack_size);
  os.put_longword(stacks.user + 4, stacks.user_size);
  os.put_longword(os.task() + process::StackLower, stacks.user - stacks.user_size);
  os.put_longword(os.task() + process::StackUpper, stacks.user + 8);
  os.put_longword(os.task() + process::StackSize, stacks.user_size);
  os.put_longword(os.task() + process::ReturnAddress, stacks.user + 4);
}

// What is left of it then stays the system's.
void fill_spare_memory(System& os) {
  set_up_devices(os);
  set_up_font(os);
  set_up_mouse(os);
  os.heap.reserve_below(programs_chip_ram);
}

std::vector<Address> load_boot_block(System& os) {
  const Address at = os.heap.allocate_at(usual_boot_block, disk::boot_size)
                         ? usual_boot_block
                         : os.new_structure(disk::boot_size, Home::Chip);
  os.set_a(1, boot_request(os, at));
  os.set_a(4, at);  // as Kickstart 1.3 happens to leave it
  fill_spare_memory(os);
  return {at};
}

// AmigaDOS leaves the list of hunks in a3, and the smallest unpackers begin with a MOVE.L from it.
// Other programs find 0 there, as they do in traces of version 1, which thus still replay.
constexpr bool reads_a3(std::uint16_t opcode) {
  const unsigned mode = opcode >> 3U & 7U;
  return opcode >> 12U == 2 && (opcode & 7U) == 3 && mode >= 1 && mode <= 5;
}

std::vector<Address> load_executable(System& os, std::vector<Address> fixed) {
  const std::string arguments = os.program.arguments + '\n';
  os.set_a(0, os.new_text(arguments));
  os.set_d(0, arguments.size());
  os.put_longword(os.task() + process::Arguments, os.a(0));
  fill_spare_memory(os);
  const auto addresses = load_segments(os, os.program.hunks, os.program.file, std::move(fixed));
  if (!addresses) {
    std::uint32_t sizes[3] = {};
    for (const Hunk& hunk : os.program.hunks)
      sizes[static_cast<unsigned>(hunk.memory)] += hunk.size;
    const bool lacks_chip = sizes[1] > os.heap.largest(MemoryKind::Chip);
    throw MemoryNeeded(
        fmt::format("{}: it does not fit in memory: it needs {} KB of chip RAM, {} KB of other RAM "
                    "and {} KB "
                    "of either; see --chip-ram, --slow-ram and --fast-ram",
                    os.program.name, sizes[1] / kilobyte, sizes[2] / kilobyte, sizes[0] / kilobyte),
        lacks_chip ? MemoryNeed::MoreChip : MemoryNeed::MoreOfAny);
  }
  if (reads_a3(os.word(addresses->front()))) os.set_a(3, addresses->front() - 4);
  const Address command_line = from_bptr(os.longword(os.task() + process::Cli));
  os.put_longword(command_line + cli::Module, to_bptr(addresses->front() - 4));
  os.put_longword(command_line + cli::DefaultStack,
                  os.longword(os.task() + process::StackSize) / 4);
  return *addresses;
}

// A program that is refused counts as one that crashes.
Halt trial_without_firmware(const Program& program, Cycle seconds) try {
  const Machine& kind = machine_named("a500");
  return run_for(seconds, *start_without_firmware({.machine = &kind}, program, {}).machine, kind);
} catch (const Error&) {
  return Halt::Crash;
}

}  // namespace

Booted start_without_firmware(Config config, const Program& program, const Entry& entry,
                              const Chosen& chosen) {
  const Machine& kind = *config.machine;
  config.rom = Rom::instance().image();
  std::vector<Bytes> disks = config.further_disks;
  Booted booted{A500::create(std::move(config))};
  A500& machine = *booted.machine;
  auto host = std::make_unique<System>(machine, kind, program, std::move(disks), chosen);
  System& os = *host;
  machine.set_host(std::move(host));
  machine.hook({Rom::instance().extent()});
  write_all(machine, ports_at_rest);

  std::vector<Address> fixed = claim_fixed_hunks(os, entry);
  auto registers = entry.registers;
  registers.resize(m68000_register::Count);
  const Stacks stacks = make_stacks(os, registers);
  set_up_exec(os);
  set_up_graphics(os);
  set_up_interrupts(os);
  set_up_dos(os);
  write_all(machine, display_at_rest);
  enter_stacks(os, stacks);
  booted.addresses =
      program.is_boot_block() ? load_boot_block(os) : load_executable(os, std::move(fixed));

  count_free_memory(os);
  os.set_a(6, os.exec);
  if (const auto status = registers[m68000_register::Status]) os.set_status(*status);
  for (std::size_t index = 0; index < m68000_register::Sp; ++index) {
    if (const auto value = registers[index]) machine.set_register(index, *value);
  }
  os.put_longword(
      os.a(7), Rom::address_of(program.is_boot_block() ? Routine::LeaveBootBlock : Routine::Exit));
  machine.enter(entry.address.value_or(booted.addresses.front() + program.entry_offset()),
                entry.beam);
  // The frame's own interrupt counts as handled.
  machine.write_chip(chip_register::Intreq, 1U << interrupt_bit::VerticalBlank);
  return booted;
}

bool returns_soon_without_firmware(const Program& program) {
  return trial_without_firmware(program, helper_seconds) == Halt::Exit;
}

bool outlasts_a_logo(const Program& boot_block) {
  return trial_without_firmware(boot_block, boot_logo_seconds) == Halt::CycleLimit;
}

}  // namespace latchtrace::a500
