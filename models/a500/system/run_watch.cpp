#include "models/a500/system/run_watch.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "models/a500/system/default_memory.hpp"
#include "models/a500/system/later_models.hpp"
#include "models/a500/system/system.hpp"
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

// "at $c01234, reading $c00100", if the program's code does nothing but read memory that only the
// system could change, in a loop that comes round to the same registers.
std::string describe_spin(const Frame& frame) {
  constexpr Address near_stack = 256;
  std::size_t reader = 0;
  std::optional<Address> read;
  bool has_come_round = false;
  for (std::size_t n = 0; n < frame.steps.size(); ++n) {
    const Step& step = frame.steps[n];
    if (is_in_rom(step.pc) || step.kind != StepKind::Instruction) continue;
    const Registers before = frame.before(n);
    has_come_round |= read && step.pc == frame.steps[reader].pc &&
                      std::ranges::equal(before, frame.before(reader));
    for (const Access access : frame.accesses_of(step)) {
      const bool is_on_stack =
          access.address() - before[m68000_register::Sp] + near_stack < 2 * near_stack;
      if (access.kind() == AccessKind::Fetch || is_on_stack) continue;
      if (access.is_write() || access.is_chip()) return "";
      if (!read) reader = n;
      read = read.value_or(access.address());
    }
  }
  if (!read || !has_come_round) return "";
  return fmt::format("at ${:06x}, reading ${:06x}", frame.steps[reader].pc, *read);
}

[[noreturn]] void refuse_scaled_index(Address pc) {
  fail("the program needs a 68020: it scales an index, as at ${:06x}", pc);
}

}  // namespace

// A boot block, or a program that asks for chip RAM throughout, has not left its place to chance.
RunWatch::RunWatch(const LaunchRequest& request, const Launch& launched)
    : Guest(dynamic_cast<A500&>(*launched.model)),
      second_(request.machine->clock_hz),
      start_(machine().now()),
      has_rom_(!request.roms.empty()),
      last_shown_(start_),
      last_active_(start_),
      last_not_spinning_(start_) {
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
  watch_display(frame);
  if (std::ranges::any_of(frame.displayed, is_plane)) last_shown_ = machine().now();
  if (has_rom_) follow_calls(frame);
  if (++frames_ % frames_between_looks == 0 && stray_frames_ == 0) look_closely(frame);
}

void RunWatch::watch_display(const Frame& frame) {
  stray_frames_ = has_stray_display(frame) ? stray_frames_ + 1 : 0;
  if (stray_frames_ > longest_stray_frames) {
    throw MemoryNeeded("its Copper list or its picture lies outside chip RAM; give --slow-ram 0",
                       MemoryNeed::OnlyChip);
  }
}

void RunWatch::look_closely(const Frame& frame) {
  const auto chips = later_chips_used(*this, frame);
  if (std::exchange(has_used_later_chips_, chips.has_value()) && chips)
    fail("the program needs {}", *chips);
  note_scaled_indexes(frame);
  if (scaled_indexes_.size() >= least_scaled_indexes) refuse_scaled_index(*scaled_indexes_.begin());
  if (has_rom_) return;
  if (!std::ranges::all_of(frame.steps, is_in_rom, &Step::pc)) last_active_ = machine().now();
  spin_ = last_shown_ == machine().now() ? "" : describe_spin(frame);
  if (spin_.empty()) last_not_spinning_ = machine().now();
}

void RunWatch::note_scaled_indexes(const Frame& frame) {
  for (const Step& step : frame.steps) {
    if (scales_an_index(step)) scaled_indexes_.insert(step.pc);
  }
}

void RunWatch::check_halt(Halt halt, const Frame& frame, const LaunchRequest& request) {
  if (halt == Halt::Crash) check_crash(frame);
  const bool is_alert = halt == Halt::Crash && machine().crash_reason().starts_with("guru");
  if (halt == Halt::Exit || is_alert) check_quitting(request);
}

// A jump into data may meet any opcode, but most often runs through zeros first.
void RunWatch::check_crash(const Frame& frame) {
  constexpr std::size_t steps_back = 8;
  if (const auto chips = later_chips_used(*this, frame)) fail("the program needs {}", *chips);
  if (frame.steps.empty()) return;
  const std::span last = std::span(frame.steps.data(), frame.steps.size())
                             .last(std::min(frame.steps.size(), steps_back));
  if (std::ranges::any_of(last, [](const Step& step) { return step.code >> 16U == 0; })) return;
  const std::uint16_t opcode = last.back().code >> 16U;
  if (const auto processor = processor_for(opcode)) {
    fail("the program needs {}: a 68000 has no instruction ${:04x}, which it runs at ${:06x}",
         *processor, opcode, last.back().pc);
  }
  note_scaled_indexes(frame);
  if (scales_an_index(last.back()) || scaled_indexes_.size() >= least_scaled_indexes)
    refuse_scaled_index(*scaled_indexes_.begin());
}

// Under a ROM, the shell's screen is on show.
void RunWatch::check_quitting(const LaunchRequest& request) const {
  constexpr Cycle longest_unpacking = 120;
  constexpr Cycle spare = 2;
  const Cycle seconds = (machine().now() - start_) / second_;
  if (seconds > (has_rom_ ? longest_stall_seconds : longest_unpacking)) return;
  if (!has_rom_ && last_shown_ != start_) return;
  if (const auto claim = claim_that_keeps_it_going(request, seconds + spare))
    fail("the program quit at its start, as it needs {}", *claim);
  const std::string said = machine().console();
  // A read of that register, which no OCS chip has, counts as a write.
  const bool has_asked_denise = machine().last_written(chip_register::Deniseid) != 0;
  if (!has_rom_ && has_asked_denise && said.empty())
    fail("the program quit at its start, having asked DENISEID for ECS or AGA");
  if (const std::string line = wish_for_later_machine(said); !line.empty())
    fail("the program printed \"{}\" and quit; the A500 has a 68000 and OCS", line);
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
  const Cycle long_ago = machine().now() - longest_stall_seconds * second_;
  const bool is_blank = last_shown_ < long_ago;
  const bool is_idle = last_active_ < long_ago;
  if (is_blank) machine().host().check_blank();
  if (open_call_.base != 0 && is_idle) check_call(is_blank);
  if (has_rom_) return;
  if (is_blank || is_idle)
    check_waits(dynamic_cast<const System&>(machine().host()), long_ago, !is_blank);
  if (last_not_spinning_ < long_ago) {
    fail(
        "the program hangs {}, which the built-in system does not change; boot it with --rom and a "
        "Kickstart or AROS image",
        spin_);
  }
}

}  // namespace latchtrace::a500
