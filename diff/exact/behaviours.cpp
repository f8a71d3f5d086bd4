#include "diff/exact/behaviours.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "analysis/bit_tracker.hpp"
#include "isa/mos6510_opcodes.hpp"
#include "models/cia/cia.hpp"

namespace latchtrace::exact {

namespace {

constexpr std::uint32_t raster_high_bit = 0x80;  // of the register before the C64's raster counter

constexpr std::uint32_t any_request_bit = 0x80;

struct CiaRegister {
  std::string_view chip;
  unsigned index;
};

std::optional<CiaRegister> cia_register_at(const Machine& machine, Address address) {
  const Address at = machine.chip_register(address);
  switch (machine.family) {
    case Family::C64:
      if (!AddressRange{0xdc00, 0xddff}.contains(at)) return std::nullopt;
      return CiaRegister{at < 0xdd00 ? "CIA 1" : "CIA 2", at % 16};
    case Family::A500:
      if (!AddressRange{0xbfd000, 0xbfefff}.contains(at)) return std::nullopt;
      return CiaRegister{at % 2 != 0 ? "CIA A" : "CIA B", (at >> 8U) % 16};
  }
  return std::nullopt;
}

std::string register_title(const Machine& machine, Address address) {
  const std::string name = machine.chip_register_name(machine.chip_register(address));
  return machine.register_names().empty() ? "$" + name : name;
}

// How many cycles lie between a read and the nearest step of the C64's raster counter, which goes
// back to 0 a cycle later than it takes its other steps.
Cycle cycles_from_raster_step(const Machine& machine, Beam at) {
  const Cycle columns = machine.columns;
  const bool late_in_line = at.column >= columns / 2;
  const bool at_wrap = at.line == (late_in_line ? machine.lines - 1 : 0);
  const Cycle since = Cycle{at.column} - (late_in_line ? columns : 0) - (at_wrap ? 1 : 0);
  return since < 0 ? -since : since + 1;
}

std::optional<Behaviour> raster_differs(const Machine& machine, const Datum& read,
                                        std::uint32_t value, std::optional<Beam> at) {
  const Address address = machine.chip_register(read.address);
  const bool is_low_byte = address == machine.raster_register;
  if (!is_low_byte && (read.value ^ value) != raster_high_bit) return std::nullopt;
  const std::string name = register_title(machine, machine.raster_register);
  const auto shown = [&](std::uint32_t line) {
    line %= machine.lines;
    return is_low_byte ? line & 0xffU : (line >> 1U) & raster_high_bit;
  };
  const std::uint32_t mask = is_low_byte ? 0xff : raster_high_bit;
  if (at) {
    // The line that begins at the nearest step.
    const std::uint32_t next = at->line + (at->column >= machine.columns / 2 ? 1 : 0);
    const Both<std::uint32_t> around{shown(next + machine.lines - 1), shown(next)};
    const Both<std::uint32_t> values{read.value & mask, value & mask};
    const Cycle cycles = cycles_from_raster_step(machine, *at);
    if (values == around) return in_cycles(name + " steps early", cycles);
    if (values == Both<std::uint32_t>{around.b, around.a})
      return in_cycles(name + " steps late", cycles);
  }
  if (!is_low_byte) return std::nullopt;
  const unsigned lines = std::abs(static_cast<std::int8_t>(value - read.value));
  return Behaviour{name + " reads another line", lines, "line"};
}

std::optional<Behaviour> cia_counter_differs(CiaRegister cia, std::uint8_t first,
                                             std::uint8_t second) {
  if (cia.index < cia::TimerALow || cia.index > cia::Tod3) return std::nullopt;
  const int more = static_cast<std::int8_t>(second - first);
  const std::string_view part = cia.index >= cia::Tod0        ? "TOD"
                                : cia.index >= cia::TimerBLow ? "timer B"
                                                              : "timer A";
  const std::string name = fmt::format("{}'s {} reads ", cia.chip, part);
  if (cia.index >= cia::Tod0) return Behaviour{name + (second == 0xff ? "$FF" : "another time")};
  // One count can carry into the high byte.
  const bool is_high = cia.index % 2 != 0;
  const std::uint64_t counts = 1 + (std::abs(more) - 1) * (is_high ? 0x100 : 1);
  return Behaviour{name + (more > 0 ? "higher" : "lower"), counts, "count"};
}

Behaviour behaviour_of_read(const Machine& machine, const Datum& read, std::uint32_t value,
                            std::optional<Beam> at) {
  const std::string name = register_title(machine, read.address);
  if (machine.signal_at(read.address) == Signal::Beam) {
    if (machine.family != Family::C64) {
      return {name + " reads another position",
              std::max(value, read.value) - std::min(value, read.value), "count"};
    }
    if (auto raster = raster_differs(machine, read, value, at)) return *raster;
  }
  const std::optional<CiaRegister> cia = cia_register_at(machine, read.address);
  if (cia) {
    if (auto counter = cia_counter_differs(*cia, read.value, value)) return *counter;
    if (cia->index == cia::SerialData && value == 0xff) return {name + " reads $FF"};
  }
  if (machine.signal_at(read.address) == Signal::Noise) return {name + " reads another value"};
  // The bit that says whether any source asks for an interrupt only follows those of the sources.
  const bool has_summary =
      cia ? cia->index == cia::InterruptControl
          : machine.family == Family::C64 && machine.signal_at(read.address) == Signal::Request;
  std::uint32_t bits = value ^ read.value;
  if (has_summary && bits != any_request_bit) bits &= ~any_request_bit;
  return {.name = name + " reads other bits", .set = value & bits, .clear = read.value & bits};
}

}  // namespace

bool is_timer_count(const Machine& machine, Address address) {
  const std::optional<CiaRegister> cia = cia_register_at(machine, address);
  return cia && cia->index >= cia::TimerALow && cia->index <= cia::TimerBHigh;
}

bool is_counter(const Machine& machine, Address address) {
  return machine.chip_register(address) == machine.raster_register ||
         is_timer_count(machine, address);
}

Occurrence chip_read_differs(const Machine& machine, const HeldStep& step, const Datum& read,
                             std::uint32_t value, std::optional<Beam> at) {
  const Latch* latch = latch_read_by(machine, read);
  const std::uint32_t bits = latch != nullptr ? latch_bits_in(machine, *latch, read) : 0;
  // A log shows no read whose value goes only to the flags.
  const bool is_latch = ((read.value ^ value) & bits) != 0 &&
                        (!latch->shares_register || step.accesses().empty() ||
                         uses_bits_read(machine, *step.frame, step.index, bits));
  return {behaviour_of_read(machine, read, value, at),
          is_latch ? Finding::Kind::LatchRead : Finding::Kind::Flow, step.step().pc,
          machine.chip_register(read.address)};
}

Behaviour other_result(const isa::Instruction& instruction, bool decimal, std::uint32_t flags) {
  const bool adds = instruction.mnemonic == "adc" || instruction.mnemonic == "sbc";
  const std::string name =
      instruction.mnemonic.empty()
          ? "an instruction"
          : fmt::format("{}`{}`", adds && decimal ? "decimal " : "", instruction.mnemonic);
  if (flags == 0) return {name + " gives another result"};
  return {.name = name + " sets other flags", .set = flags, .clear = flags};
}

std::string instruction_name(Cpu cpu, const isa::Instruction& instruction, std::uint32_t code) {
  constexpr std::string_view modes[] = {"",       " a",     " #",      "",        " zp",
                                        " zp,x",  " zp,y",  " (zp,x)", " (zp),y", " abs",
                                        " abs,x", " abs,y", " (abs)"};
  if (instruction.mnemonic.empty()) return "an instruction";
  const std::string_view mode =
      cpu == Cpu::Mos6510 ? modes[static_cast<std::size_t>(mos6510::opcodes[code >> 24U].mode)]
                          : "";
  return fmt::format("`{}{}`", instruction.mnemonic, mode);
}

Behaviour in_cycles(std::string name, Cycle cycles) {
  return {std::move(name), static_cast<std::uint64_t>(std::abs(cycles)), "cycle"};
}

Behaviour other_length(std::string_view what, Cycle extra) {
  return in_cycles(fmt::format("{} takes {}", what, extra > 0 ? "longer" : "less time"), extra);
}

std::string_view stall_name(bool by_bad_line) { return by_bad_line ? "a bad line" : "sprite DMA"; }

Behaviour other_stall(bool by_bad_line, Cycle extra) {
  return in_cycles(fmt::format("{} stops the CPU for {}", stall_name(by_bad_line),
                               extra > 0 ? "longer" : "less time"),
                   extra);
}

std::string takes(Cycle cycles) {
  return fmt::format("takes {} cycle{}", cycles, cycles == 1 ? "" : "s");
}

}  // namespace latchtrace::exact
