#include "models/a500/system/run_watch.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "models/a500/system/default_memory.hpp"
#include "models/a500/system/rom.hpp"
#include "models/a500/system/structures.hpp"
#include "models/m68000/state.hpp"

namespace latchtrace::a500 {
namespace {

// No sprite shows without one.
bool is_plane(const Displayed& area) { return area.layer != Layer::Sprite; }

// These come back when the disk or the user is ready.
bool may_wait_long(std::string_view library, std::string_view function) {
  constexpr std::string_view of_exec[] = {"Wait",        "WaitPort",       "WaitIO",    "DoIO",
                                          "OpenLibrary", "OldOpenLibrary", "OpenDevice"};
  if (library == "exec.library") return std::ranges::count(of_exec, function) > 0;
  return library != "graphics.library";
}

}  // namespace

// A boot block, or a program that asks for chip RAM throughout, has not left its place to chance.
RunWatch::RunWatch(const LaunchRequest& request, const Launch& launched)
    : Guest(dynamic_cast<A500&>(*launched.model)),
      longest_stall_(longest_stall_seconds * request.machine->clock_hz),
      has_rom_(!request.roms.empty()),
      last_shown_(machine().now()),
      last_active_(machine().now()) {
  const auto is_in_chip_ram = [](Address hunk) { return hunk < fast_ram_base; };
  if (has_chosen_memory(request.settings) ||
      std::ranges::all_of(launched.hunk_addresses, is_in_chip_ram))
    return;
  for (const RamRegion& ram : machine().ram()) {
    if (ram.address >= fast_ram_base && !ram.bytes.empty())
      other_ram_.push_back({ram.address, static_cast<Address>(ram.address + ram.bytes.size() - 1)});
  }
}

void RunWatch::watch(const Frame& frame) {
  if (std::ranges::any_of(frame.displayed, is_plane)) last_shown_ = machine().now();
  if (has_rom_) follow_calls(frame);
  stray_frames_ = has_stray_display(frame) ? stray_frames_ + 1 : 0;
  if (stray_frames_ > longest_stray_frames) {
    throw MemoryNeeded("its Copper list or its picture lies outside chip RAM; give --slow-ram 0",
                       MemoryNeed::OnlyChip);
  }
}

bool RunWatch::points_outside_chip_ram(Address pointer) const {
  const Address target = machine().last_written(pointer) << 16U;
  return std::ranges::any_of(other_ram_, [&](AddressRange ram) { return ram.contains(target); });
}

bool RunWatch::has_stray_display(const Frame& frame) const {
  constexpr std::uint16_t copper_runs = 0x0280;  // in DMACON
  const auto is_stray_plane = [&](const Displayed& area) {
    return is_plane(area) && points_outside_chip_ram(chip_register::Bpl1pt + 4 * area.number);
  };
  const auto is_second_list = [](const CopperWrite& write) {
    return write.address == chip_register::Copjmp2;
  };
  if (std::ranges::any_of(frame.displayed, is_stray_plane)) return true;
  const bool has_stray_list = points_outside_chip_ram(chip_register::Cop1lc) ||
                              (points_outside_chip_ram(chip_register::Cop2lc) &&
                               std::ranges::any_of(frame.copper_writes, is_second_list));
  return has_stray_list && (word(chip_register::Dmaconr) & copper_runs) == copper_runs;
}

// Interrupts and the system's other tasks go on while the program hangs. They leave the ROM only in
// supervisor mode, or for a jump table.
void RunWatch::follow_calls(const Frame& frame) {
  enum Opcode : std::uint16_t { JsrByA6 = 0x4eae, JmpByA6 = 0x4eee, JmpAbsolute = 0x4ef9 };
  if (!frame.transfers.empty() || !is_in_rom(machine().pc())) last_active_ = machine().now();
  for (std::size_t n = frame.steps.size(); n-- > 0;) {
    const Step& step = frame.steps[n];
    const std::uint16_t opcode = step.code >> 16U;
    if (step.kind != StepKind::Instruction || is_in_rom(step.pc) || opcode == JmpAbsolute) continue;
    const Registers before = frame.before(n);
    if ((before[m68000_register::Status] & m68000::Supervisor) != 0) continue;
    const bool is_call = opcode == JsrByA6 || opcode == JmpByA6;
    open_call_ = {is_call ? before[m68000_register::A0 + 6] : 0, -step.code & 0xffffU};
    last_active_ = machine().now();
    return;
  }
}

void RunWatch::check_call(bool is_blank) const {
  const std::string library = text(longword(open_call_.base + node::Name));
  const std::string_view function = Rom::instance().name_of(library, open_call_.offset);
  const bool runs_program = function == "Supervisor" || function == "SuperState";
  if (runs_program || (may_wait_long(library, function) && !is_blank)) return;
  fail(
      "the program hangs in the ROM: {}'s {} (offset -{}) has not returned for over {} seconds; "
      "try another ROM, or none",
      printable(library), function, open_call_.offset, longest_stall_seconds);
}

void RunWatch::check_end() const {
  const bool is_blank = machine().now() - last_shown_ > longest_stall_;
  if (is_blank) machine().host().check_blank();
  if (open_call_.base != 0 && machine().now() - last_active_ > longest_stall_) check_call(is_blank);
}

}  // namespace latchtrace::a500
