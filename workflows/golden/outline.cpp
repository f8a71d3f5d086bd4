#include "workflows/golden/outline.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "base/files.hpp"
#include "base/text.hpp"
#include "schemas/read_ahead.hpp"

namespace latchtrace::golden {

namespace {

std::string outline_heading(const Trace& trace) {
  const Header& header = trace.header();
  const Summary& summary = trace.summary();
  std::string text =
      fmt::format("machine   {}\nmade by   {}\n", header.machine->name, printable(header.producer));
  if (!header.program.empty()) {
    text += fmt::format("program   {}, hash {:016x}\n", printable(header.program_name),
                        hash_of(header.program));
  }
  for (const Firmware& rom : header.firmware) {
    text += fmt::format("firmware  {}, hash {:016x}\n", printable(rom.role), rom.hash);
  }
  if (!header.input.empty()) text += fmt::format("input     {} events\n", header.input.size());
  return text + fmt::format("run       {} frames, {} instructions\nstop      {}\n\n",
                            summary.frames, summary.instructions, name_of(summary.stop.reason));
}

// A byte read gives one half of a 16-bit register.
std::uint16_t latch_bits_in(Access access, const Latch& latch, const Machine& machine) {
  const bool is_upper_half =
      machine.chip_register_size == 2 && !access.is_word() && access.address() % 2 == 0;
  return (is_upper_half ? access.value() << 8U : access.value()) & latch.bits;
}

}  // namespace

void write_outline(const Trace& trace, const std::function<void(std::string_view)>& write) {
  const Machine& machine = trace.machine();
  write(outline_heading(trace));
  std::map<std::pair<Address, const Latch*>, std::uint16_t> last_read;
  ReadAhead reader(trace);
  for (Frame frame; reader.next(frame);) {
    std::string text;
    for (const Step& step : frame.steps) {
      for (const Access access : frame.accesses_of(step)) {
        const bool reads_chip = access.is_chip() && access.kind() == AccessKind::Read;
        const Latch* latch = reads_chip ? machine.latch_at(access.address()) : nullptr;
        // A wait for the Blitter sees its zero flag come and go.
        const bool is_blitter_wait = latch != nullptr && latch->clears == Clears::OnNextBlit &&
                                     (access.value() & (access.is_word() ? 0x4000U : 0x40U)) != 0;
        if (latch == nullptr || is_blitter_wait) continue;
        const std::uint16_t bits = latch_bits_in(access, *latch, machine);
        if (std::exchange(last_read[{step.pc, latch}], bits) == bits) continue;
        const Symbol* symbol = trace.header().symbols.symbol_at(step.pc);
        text += fmt::format("from frame {}, {} is ${:0{}x}{}\n", frame.number, latch->name, bits,
                            2 * machine.chip_register_size,
                            symbol != nullptr ? " in " + printable(symbol->name) : "");
      }
    }
    if (!text.empty()) write(text);
  }
}

}  // namespace latchtrace::golden
