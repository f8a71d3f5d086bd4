#include "workflows/hunt/code_map.hpp"

#include <bit>
#include <cstdlib>

namespace latchtrace::hunt {

namespace {

// No instruction is longer than five cells, so a branch that is taken never looks like one that is
// not. All further targets share two bits.
std::uint16_t exit_bit(Address cells_on) {
  return 1U << std::min(cells_on - 1, 5 + (cells_on & 1U));
}

}  // namespace

CodeMap::CodeMap(const Header& names)
    : names_(names),
      address_mask_(names.machine->cpu.address_mask),
      shift_(std::countr_zero(names.machine->cpu.opcode_size)),
      cells_(static_cast<Cell*>(std::calloc((address_mask_ >> shift_) + 1, sizeof(Cell))),
             std::free) {
  if (!cells_) throw std::bad_alloc();
}

void CodeMap::note(LiveRun& run, CodeNews& news) {
  const Buffer<Step>& steps = run.last_frame().steps;
  if (steps.empty()) return;
  const Cell* const cells = cells_.get();
  const Address mask = address_mask_;
  const unsigned shift = shift_;
  std::uint16_t all = 0;
  // An interrupt's pc is that of the instruction which it put off.
  const auto follow = [&](const Step& step, Address next) {
    const std::uint16_t known = cells[(step.pc & mask) >> shift].load(std::memory_order_relaxed);
    const std::uint16_t exit = exit_bit((next - step.pc) >> shift);
    all |= known;
    if ((known & exit) == 0) [[unlikely]]
      add_exit(run, step, exit, news);
  };
  const Step* const last = steps.end() - 1;
  for (const Step* step = steps.begin(); step != last; ++step) follow(step[0], step[1].pc);
  follow(*last, run.model().pc());
  news.ran_target |= (all & Target) != 0;
}

[[gnu::noinline]] void CodeMap::add_exit(LiveRun& run, const Step& step, std::uint16_t exit,
                                         CodeNews& news) {
  if (step.kind != StepKind::Instruction) return;
  const bool is_firmware = !has_run(step.pc) && lies_in_firmware(run, step);
  const std::uint16_t before = cell(step.pc).fetch_or(exit | (is_firmware ? Firmware : 0));
  if ((before & exit) != 0) return;
  // New ways through the firmware are no progress in the program.
  if (!is_firmware && (before & Firmware) == 0) news.exits.push_back(step.pc);
  if ((before & Exits) != 0 || is_firmware) return;
  ++news.instructions;
  ++instruction_count_;
}

// A C64 has RAM under its ROMs, and a cartridge is one of the program's segments.
bool CodeMap::lies_in_firmware(LiveRun& run, const Step& step) const {
  return names_.machine->is_rom_address(step.pc) && names_.symbols.segment_at(step.pc) == nullptr &&
         (ram_byte(run.model().ram(), step.pc) != step.code >> 24U || step.code >> 24U == 0);
}

std::vector<Address> CodeMap::instructions() const {
  std::vector<Address> all;
  for (Address pc = 0; pc <= address_mask_; pc += 1U << shift_) {
    const std::uint16_t bits = cell(pc).load(std::memory_order_relaxed);
    if ((bits & Exits) != 0 && (bits & Firmware) == 0) all.push_back(pc);
  }
  return all;
}

void Footprint::add(const Frame& frame, const CodeMap& code) {
  for (const Step& step : frame.steps) {
    auto seen = seen_[step.pc % seen_.size()];
    if (seen || step.kind != StepKind::Instruction || code.is_firmware(step.pc)) continue;
    seen = true;
    digest_ += mixed(step.pc, 0);
  }
}

}  // namespace latchtrace::hunt
