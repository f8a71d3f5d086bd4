#include "schemas/machine.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace latchtrace {

namespace {

constexpr std::string_view mos6510_registers[] = {"a", "x", "y", "sp", "p"};
constexpr std::string_view m68000_registers[] = {"d0", "d1", "d2", "d3", "d4", "d5",
                                                 "d6", "d7", "a0", "a1", "a2", "a3",
                                                 "a4", "a5", "a6", "a7", "sr", "other_sp"};

constexpr CpuLayout mos6510{.id = Cpu::Mos6510,
                            .register_names = mos6510_registers,
                            .stack_pointer = mos6510_register::Sp,
                            .status = mos6510_register::Status,
                            .address_mask = 0xffff,
                            .bus_clocks = 1};
constexpr CpuLayout m68000{.id = Cpu::M68000,
                           .register_names = m68000_registers,
                           .stack_pointer = m68000_register::Sp,
                           .status = m68000_register::Status,
                           .address_mask = 0xffffff,
                           .bus_clocks = 4};

constexpr Latch c64_latches[] = {
    {"D019", 0xd019, 0x06, Clears::OnWritingOne, true},
    {"D01E", 0xd01e, 0xff, Clears::OnRead, false},
    {"D01F", 0xd01f, 0xff, Clears::OnRead, false},
};
constexpr Latch a500_latches[] = {
    {"DMACONR", 0xdff002, 0x2000, Clears::OnNextBlit, true},
    {"CLXDAT", 0xdff00e, 0x7fff, Clears::OnRead, false},
};

constexpr std::string_view c64_interrupts[] = {
    "raster", "sprite-background", "sprite-sprite", "light pen", "CIA 1", "CIA 2", "RESTORE"};
// In the order of INTREQ's bits.
constexpr std::string_view a500_interrupts[] = {"TBE",   "DSKBLK", "SOFT",   "PORTS", "COPER",
                                                "VERTB", "BLIT",   "AUD0",   "AUD1",  "AUD2",
                                                "AUD3",  "RBF",    "DSKSYN", "EXTER"};

constexpr Machine c64(std::string_view name, std::uint32_t clock_hz, std::uint32_t lines,
                      std::uint32_t columns) {
  return {.name = name,
          .family_name = "c64",
          .family = Family::C64,
          .cpu = mos6510,
          .clock_hz = clock_hz,
          .lines = lines,
          .columns = columns,
          .clocks_per_column = 1,
          .lines_alternate = false,
          .chip_register_size = 1,
          .latches = c64_latches,
          .interrupt_sources = c64_interrupts};
}

constexpr std::uint32_t ntsc_amiga_lines = 263;

constexpr Machine a500(std::string_view name, std::uint32_t clock_hz, std::uint32_t lines) {
  return {.name = name,
          .family_name = "a500",
          .family = Family::A500,
          .cpu = m68000,
          .clock_hz = clock_hz,
          .lines = lines,
          .columns = 227,
          .clocks_per_column = 2,
          .lines_alternate = lines == ntsc_amiga_lines,
          .chip_register_size = 2,
          .latches = a500_latches,
          .interrupt_sources = a500_interrupts};
}

constexpr Machine all_machines[] = {
    c64("c64", 985248, 312, 63),
    c64("c64-ntsc", 1022727, 263, 65),
    c64("c64-ntsc-old", 1022727, 262, 64),
    a500("a500", 7093790, 313),
    a500("a500-ntsc", 7159090, ntsc_amiga_lines),
};

}  // namespace

Beam Machine::beam(const FrameTiming& timing, std::uint32_t offset) const {
  bool first_line_long = timing.first_line_long;
  if (timing.length != 0 && offset >= timing.length) {
    const bool odd_lines = (timing.length / clocks_per_column / columns) % 2 != 0;
    first_line_long = first_line_long != odd_lines;
    offset %= timing.length;
  }
  const std::uint32_t column = offset / clocks_per_column;
  if (!lines_alternate) return {column / columns, column % columns};
  const std::uint32_t pair = 2 * columns + 1;
  const std::uint32_t first = columns + (first_line_long ? 1 : 0);
  const Beam in_pair{2 * (column / pair), column % pair};
  return in_pair.column < first ? in_pair : Beam{in_pair.line + 1, in_pair.column - first};
}

const Latch* Machine::latch_at(Address address) const {
  const Address reached = chip_register(address);
  const auto found = std::ranges::find(latches, reached, &Latch::address);
  return found == latches.end() ? nullptr : &*found;
}

std::span<const Machine> machines() { return all_machines; }

const Machine& machine_named(std::string_view name) {
  std::string names;
  for (const Machine& machine : all_machines) {
    if (equal_ignoring_case(machine.name, trimmed(name))) return machine;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", machine.name);
  }
  fail("'{}' is not a machine; the machines are {}", printable(name), names);
}

}  // namespace latchtrace
