#include "models/c64/system/start_up.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "isa/mos6510_opcodes.hpp"
#include "models/c64/media/bytes.hpp"
#include "models/c64/system/kernal_calls.hpp"
#include "models/cia/timer.hpp"

namespace latchtrace::c64 {
namespace {

using kernal::light_blue;

constexpr Address screen_start = 0x0400;
constexpr Address text_colour = 0x0286;
constexpr Address colours_start = 0xd800;
constexpr std::size_t screen_cells = 1000;
constexpr std::uint8_t stack_after_sys = 0xf6;
constexpr std::uint32_t pal_lines = 312;
// Cycles between the KERNAL's interrupts, less one.
constexpr Address jiffy_timer_latch = 0xdc04;
constexpr std::uint16_t pal_jiffy = 0x4025;
constexpr std::uint16_t ntsc_jiffy = 0x4295;

struct Setting {
  Address address;
  std::initializer_list<std::uint8_t> values;
};

// The 6510's port, the VIC-II and both CIAs.
const Setting chips_after_boot[] = {
    {0x0001, {0xe7}},
    {0x0000, {0x2f}},
    {0xd011, {0x9b, 0x37}},
    {0xd016, {0x08, 0x00, 0x14}},
    {0xdc00, {0x7f, 0x00, 0xff}},
    {0xdc0d, {0x81, 0x01, 0x08}},  // timer A runs and interrupts
    {0xdd00, {0x07, 0x00, 0x3f}},
    {0xdd0e, {0x08, 0x08}},
};

const Setting variables_after_boot[] = {
    {kernal::program_start, {0x01, 0x08}},
    {0x0037, {0x00, 0xa0}},  // the end of BASIC's memory
    {0x00c5, {kernal::no_key}},
    {kernal::held_key, {kernal::no_key, 0x01}},
    {text_colour, {light_blue, 0x00, screen_start >> 8U}},
    {kernal::irq_handler, {0x31, 0xea, 0x66, 0xfe, 0x47, 0xfe}},
};

// Ends a run when the CPU comes to RAM, but for the routine there with which BASIC reads its text.
class StopInRam : public Traps {
 public:
  static void install(C64& machine) {
    constexpr AddressRange text_reader{0x73, 0x8a};
    std::vector<Address> addresses;
    for (Address at = 0; at < memory_size; ++at) {
      if (!kernal::is_under_rom(at) && !text_reader.contains(at)) addresses.push_back(at);
    }
    machine.set_traps(std::make_unique<StopInRam>(), addresses);
  }

  Outcome reached(C64& /*machine*/, Address /*pc*/) override { return Outcome::Exit; }
  [[nodiscard]] std::string crash_reason(const C64& /*machine*/) const override { return ""; }
};

// Runs the firmware, and lets the events go.
class Booter {
 public:
  explicit Booter(C64& machine) : machine_(machine) {
    await_prompt();
    const ByteView memory = machine.memory();
    places_ = {.load_routine = word_at(memory, kernal::load_handler),
               .print_routine = word_at(memory, kernal::print_handler),
               .break_handler = word_at(memory, kernal::brk_handler)};
    memory_at_prompt_.assign(memory.begin(), memory.end());
  }

  // The name is put in place afterwards, as it may hold characters that cannot be typed.
  void begin_load(std::string_view name, unsigned device) {
    constexpr Address after_typed_line = 0x0210;
    type(fmt::format("LOAD\"*\",{},1\r", device));
    if (!run_until({}, *places_.load_routine)) fail("the firmware's LOAD command does not work");
    if (name == "*") return;
    machine_.store(after_typed_line, as_bytes(name));
    machine_.store(kernal::name_pointer, word_bytes(after_typed_line));
    machine_.store(kernal::name_length, Bytes{static_cast<std::uint8_t>(name.size())});
  }

  void run_into_ram(Cycle loading_cycles) {
    // Commodore's LOAD shows the name of a tape's file for about ten seconds.
    constexpr Cycle longest_pauses = 30'000'000;
    StopInRam::install(machine_);
    for (const Cycle end = machine_.now() + loading_cycles + longest_pauses;
         machine_.now() < end;) {
      const Halt halt = machine_.run({});
      if (halt == Halt::Exit) return;
      if (halt != Halt::FrameEnd) break;
      machine_.take_frame(discarded_);
    }
    fail("loading it does not start it. Say where it starts, with --entry");
  }

  // Commodore's LOAD asks about the STOP key before each byte, and Open ROMs' only now and then.
  void load_past_stop_vector() {
    constexpr unsigned most_steps = 5'000'000;
    for (unsigned step = 0;
         word_at(machine_.memory(), kernal::load_end) != kernal::stop_handler + 2; ++step) {
      const Halt halt = machine_.run({.cycle = machine_.now() + 1});
      if (halt == Halt::FrameEnd) machine_.take_frame(discarded_);
      if (step == most_steps)
        fail("Open ROMs cannot load it: give Commodore's KERNAL and BASIC with --rom");
    }
  }

  void load(const Program& program, LoadMessages messages) {
    begin_load("*", DiskDrive::device_number);
    if (messages == LoadMessages::Printed) print_in_load("\rSEARCHING FOR *\rLOADING");
    machine_.store(program.address, program.body);
    finish_load(machine_, program.end());
  }

  void run_to_entry(Address entry) {
    if (!run_until({}, entry)) {
      fail(
          "BASIC does not get to ${:04x}, the program's entry. If it needs Commodore's ROMs, give "
          "them with --rom",
          entry);
    }
    places_.caller = stacked_return_address(machine_);
  }

  [[nodiscard]] Start start() const {
    return {machine_.cpu_registers(), places_, memory_at_prompt_};
  }

  // BASIC waits for a line when the cursor shows and no key is left.
  void await_prompt() {
    const ByteView memory = machine_.memory();
    const bool prompted = run_until([&] {
      return memory[kernal::cursor_hidden] == 0 && memory[kernal::key_count] == 0 &&
             word_at(memory, kernal::program_start) == basic_start &&
             machine_.bank_at(machine_.pc()) == Bank::Kernal;
    });
    if (!prompted) fail("the firmware does not come to BASIC's prompt");
  }

  // The last few keys are still in the buffer afterwards.
  void type(std::string_view keys) {
    constexpr std::size_t buffer_size = 10;
    for (;; await_prompt()) {
      const std::string_view batch = keys.substr(0, buffer_size);
      machine_.store(kernal::key_buffer, Bytes(batch.begin(), batch.end()));
      machine_.store(kernal::key_count, Bytes{static_cast<std::uint8_t>(batch.size())});
      keys.remove_prefix(batch.size());
      if (keys.empty()) return;
    }
  }

 private:
  void print_in_load(std::string_view text) {
    for (const char letter : text) {
      push_return_address(machine_, *places_.load_routine);
      CpuRegisters registers = machine_.cpu_registers();
      registers.a = letter;
      registers.pc = *places_.print_routine;
      machine_.set_cpu_registers(registers);
      if (!run_until({}, *places_.load_routine)) fail("the firmware cannot print");
    }
  }

  // Checks `done` once a frame. False if neither it nor `pc` comes within a few seconds.
  bool run_until(const std::function<bool()>& done, Address pc = EventLog::no_address) {
    constexpr unsigned max_frames = 500;
    for (unsigned frame = 0; frame < max_frames; ++frame) {
      const Halt halt = machine_.run({.pc = pc});
      if (halt == Halt::PcReached) return true;
      if (halt != Halt::FrameEnd) return false;
      machine_.take_frame(discarded_);
      if (done && done()) return true;
    }
    return false;
  }

  C64& machine_;
  KernalTraps::Places places_;
  Bytes memory_at_prompt_;
  Frame discarded_;
};

// As LOAD leaves it.
void place_program(C64& machine, const Program& program) {
  machine.store(kernal::device, Bytes{DiskDrive::device_number});
  machine.store(kernal::program_end, word_bytes(program.end()));
  machine.store(kernal::load_end, word_bytes(program.end()));
  machine.store(program.address, program.body);
}

}  // namespace

Start start_without_firmware(C64& machine, const Machine& kind, const Program& program,
                             Address entry) {
  const bool is_pal = kind.lines == pal_lines;
  poke_all(machine, jiffy_timer_latch, word_bytes(is_pal ? pal_jiffy : ntsc_jiffy));
  for (const auto& [address, values] : chips_after_boot) poke_all(machine, address, values);
  poke_all(machine, kernal::border_colour, kernal::first_colours);
  poke_all(machine, colours_start, Bytes(screen_cells, light_blue));
  machine.store(0, Bytes(basic_start + 2));
  machine.store(screen_start, Bytes(screen_cells, ' '));
  for (const auto& [address, values] : variables_after_boot) machine.store(address, values);
  machine.store(kernal::is_pal, Bytes{is_pal});
  place_program(machine, program);
  machine.store(kernal::stack + stack_after_sys + 1, word_bytes(kernal::after_sys - 1));
  return {.registers = {.pc = static_cast<std::uint16_t>(entry), .sp = stack_after_sys},
          .places = {.caller = kernal::after_sys}};
}

// The program comes last, as typing would overwrite one that lies in the screen or BASIC's buffers.
Start start_with_sys(C64& machine, const Program& program, Address entry) {
  Booter booter(machine);
  booter.type(fmt::format("SYS{}\r", entry));
  booter.run_to_entry(entry);
  place_program(machine, program);
  return booter.start();
}

void enter_program(C64& machine, const Machine& kind, const CpuRegisters& registers, Beam at,
                   std::uint32_t timer_has_run) {
  constexpr Address jiffy_timer_control = 0xdc0e;
  const auto wait_until_before_entry = [&](std::uint32_t cycles) {
    const std::uint32_t frame = kind.lines * kind.columns;
    const std::uint32_t offset =
        (at.line * kind.columns + at.column + frame - cycles % frame) % frame;
    machine.enter(registers, {offset / kind.columns, offset % kind.columns});
  };
  const std::uint8_t control = machine.peek(jiffy_timer_control);
  machine.poke(jiffy_timer_control, control & ~cia::Timer::Start);
  // A whole frame passes first, so that the raster flag is set as it is long after a boot.
  machine.enter(registers, {.line = 1});
  machine.enter(registers, {});
  wait_until_before_entry(timer_has_run);
  machine.poke(jiffy_timer_control, control | cia::Timer::ForceLoad);
  if (timer_has_run == 0) return;
  wait_until_before_entry(timer_has_run / 2);  // each wait is shorter than a frame
  wait_until_before_entry(0);
}

void set_up_as_commodore(C64& machine, const Program& program) {
  poke_all(machine, kernal::border_colour, kernal::first_colours);
  if (!program.contains(kernal::held_key)) machine.store(kernal::held_key, Bytes{kernal::no_key});
  if (!program.contains(text_colour)) machine.store(text_colour, Bytes{light_blue});
  poke_all(machine, colours_start, Bytes(screen_cells, light_blue));
}

Start start_with_load(C64& machine, const Program& program, LoadMessages messages) {
  Booter booter(machine);
  booter.load(program, messages);
  return booter.start();
}

Start start_at_hook(C64& machine, const Program& program, Autostart autostart) {
  constexpr std::uint8_t stack_at_prompt = 0xfa;
  Start start = start_with_load(machine, program, LoadMessages::None);
  start.registers.pc = autostart.target;
  start.registers.sp = stack_at_prompt;
  if (autostart.hook == Autostart::Hook::Stack)
    start.registers.sp = kernal::return_from_load + 1 - kernal::stack;
  if (autostart.hook == Autostart::Hook::MainLoop)
    machine.store(kernal::program_end, word_bytes(program.end()));
  return start;
}

Start start_during_load(C64& machine, const Medium& medium, bool is_open_roms,
                        const std::function<void()>& plug_in) {
  Booter booter(machine);
  plug_in();
  if (medium.cassette) {
    const auto& [pulses, file] = *medium.cassette;
    booter.begin_load("", kernal::tape_device);
    booter.run_into_ram(std::accumulate(pulses.begin() + file.first_pulse,
                                        pulses.begin() + file.end_pulse, Cycle{0}));
    return booter.start();
  }
  booter.begin_load(medium.load_name, DiskDrive::device_number);
  is_open_roms ? booter.load_past_stop_vector() : booter.run_into_ram(0);
  Start start = booter.start();
  if (is_open_roms) start.registers.pc = word_at(machine.memory(), kernal::stop_handler);
  return start;
}

Start start_with_run(C64& machine, const Program& program, std::optional<Address> entry,
                     LoadMessages messages) {
  Booter booter(machine);
  booter.load(program, messages);
  booter.await_prompt();
  booter.type("RUN\r");
  if (entry) booter.run_to_entry(*entry);
  return booter.start();
}

// In Ultimax mode the cartridge has the reset vector. Otherwise the KERNAL's first act is to look
// for a signature and to jump through the vector before it.
std::optional<Address> cartridge_entry(const Cartridge& cartridge) {
  if (!cartridge.lines().exrom) return word_at(cartridge.rom_high(), Cartridge::window_size - 4);
  if (Cartridge::has_signature(cartridge.rom_low())) return word_at(cartridge.rom_low(), 0);
  return std::nullopt;
}

Start start_cartridge(C64& machine, std::optional<Address> entry) {
  CpuRegisters registers = machine.cpu_registers();
  registers.pc = entry.value_or(registers.pc);
  registers.sp = 0xff;
  registers.status |= mos6510::InterruptBit;
  // The KERNALs agree on these, to which a cartridge's own set-up will point the vectors.
  return {.registers = registers, .places = {.load_routine = 0xf4a5, .print_routine = 0xf1ca}};
}

}  // namespace latchtrace::c64
