#include "models/c64/system/open_roms.hpp"

#include <algorithm>

#include "models/c64/media/bytes.hpp"
#include "models/c64/media/program.hpp"
#include "models/c64/system/kernal_calls.hpp"
#include "models/mos6510/core.hpp"

namespace latchtrace::c64 {
namespace {

// Where Open ROMs does what Commodore's do, by its own list of what is done.
constexpr std::uint16_t shared_entries[] = {
    // BASIC: linking, printing, and the floating-point routines.
    0xa533, 0xa68e, 0xab1e, 0xbdcd, 0xb849, 0xb850, 0xb853, 0xb862, 0xb867, 0xb86a, 0xb8fe, 0xba28,
    0xba2b, 0xba8c, 0xbae2, 0xbafe, 0xbb0f, 0xbb12, 0xbba2, 0xbbc7, 0xbbca, 0xbbd0, 0xbbd4, 0xbbfc,
    0xbc0c, 0xbc0f, 0xbc1b, 0xbc2b, 0xbfb4, 0xe097, 0xe09a, 0xe0be, 0xe394, 0xe422,
    // These only return. They prepare for running BASIC, which run_basic() does without them.
    0xe3bf, 0xe453,
    // The screen and the keyboard.
    0xe50a, 0xe50c, 0xe510, 0xe518, 0xe51b, 0xe544, 0xe566, 0xe56c, 0xe5a0, 0xe8ea, 0xe9ff, 0xeb48,
    // Interrupts.
    0xea31, 0xea34, 0xea7e, 0xea81, 0xea82, 0xea83, 0xea84, 0xea85, 0xea86, 0xfe47, 0xfe66,
    // Files.
    0xf13e, 0xf142, 0xf157, 0xf1ca, 0xf20e, 0xf250, 0xf291, 0xf32f, 0xf333, 0xf34a, 0xf49e, 0xf4a5,
    0xf5dd, 0xf5ed, 0xf6ed,
    // Starting up.
    0xfce2, 0xfd15, 0xfd50, 0xfda3, 0xfe25, 0xfe2d, 0xff5b};

struct Equivalent {
  std::uint16_t commodore;
  std::uint16_t open_roms;
};

constexpr Equivalent equivalent_entries[] = {
    {0xe500, 0xfff3},  // IOBASE
    {0xe505, 0xffed},  // SCREEN
    {0xe5b4, 0xf142},  // take a key from the buffer
    {0xea61, 0xea34},  // the interrupt, without the cursor
    {0xea7b, 0xea34},  // the same
    {0xea87, 0xff9f},  // SCNKEY
    {0xed09, 0xffb4},  // TALK
    {0xed0c, 0xffb1},  // LISTEN
    {0xedb9, 0xff93},  // SECOND
    {0xedc7, 0xff96},  // TKSA
    {0xeddd, 0xffa8},  // CIOUT
    {0xedef, 0xffab},  // UNTLK
    {0xedfe, 0xffae},  // UNLSN
    {0xee13, 0xffa5},  // ACPTR
    {0xf69b, 0xffea},  // UDTIM
    {0xf6dd, 0xffde},  // RDTIM
    {0xf6e4, 0xffdb},  // SETTIM
    {0xfd1a, 0xff8d},  // VECTOR
    {0xfdf9, 0xffbd},  // SETNAM
    {0xfe00, 0xffba},  // SETLFS
    {0xfe07, 0xffb7},  // READST
    {0xfe18, 0xff90},  // SETMSG
    {0xfe34, 0xff9c},  // MEMBOT
    {0xfebc, 0xea81},  // leave an NMI
    {0xfec1, 0xea86},  // RTI
};

enum InnerEntry : std::uint16_t {
  BasicReady = 0xa474,
  RewindBasic = 0xa659,
  NextStatement = 0xa7ae,
  BasicRun = 0xa871,
  WarmStart = 0xe37b,
  PrintToScreen = 0xe716,
  PointAtColours = 0xea24,
  StopKeyOff = 0xf6ea,  // both skip STOP's look at the key
  StopKeyIgnored = 0xf6ef,
  NmiEntry = 0xfe43,
  IrqEntry = 0xff48,
};

constexpr AddressRange kernal_jump_table{0xff81, 0xfff3};
constexpr Address basic_warm_start_vector = 0xa002;
constexpr std::array<Address, 5> printing_entries{0xffd2, 0xf1ca, 0xab1e, 0xbdcd, PrintToScreen};
constexpr std::uint8_t jsr_opcode = 0x20;
constexpr std::uint8_t rti_opcode = 0x40;
constexpr std::uint8_t jmp_indirect_opcode = 0x6c;
constexpr std::uint8_t lda_opcode = 0xad;
constexpr std::uint8_t beq_opcode = 0xf0;

Address peek_word(C64& machine, Address address) {
  return machine.peek(address) | (machine.peek(address + 1) << 8U);
}

bool is_shared(C64& machine, Address entry) {
  if (kernal_jump_table.contains(entry)) return (entry - kernal_jump_table.first) % 3 == 0;
  if (std::ranges::count(shared_entries, entry) != 0) return true;
  const auto leads_there = [&](Address vector) { return peek_word(machine, vector) == entry; };
  return leads_there(mos6510::irq_vector) || leads_there(mos6510::nmi_vector) ||
         leads_there(basic_warm_start_vector);
}

bool is_return(C64& machine, Address from, Address to) {
  const std::uint8_t opcode = machine.peek(from);
  return opcode == rti_opcode || (opcode == rts_opcode && machine.peek(to - 3) == jsr_opcode);
}

Address point_at_colours(C64& machine) {
  constexpr Address colour_line = 0xf3;
  const Address line = word_at(machine.memory(), kernal::cursor.first);
  machine.store(colour_line, word_bytes(0xd800 + line % 0x400));
  return find_rts(machine);
}

void set_status_bits(C64& machine, std::uint8_t bits, std::uint8_t values) {
  CpuRegisters registers = machine.cpu_registers();
  registers.status = (registers.status & ~bits) | (values & bits);
  machine.set_cpu_registers(registers);
}

Address report_no_stop_key(C64& machine) {
  set_status_bits(machine, mos6510::ZeroBit | mos6510::CarryBit, 0);
  return find_rts(machine);
}

[[noreturn]] void refuse_entry(std::string_view way, Address entry) {
  fail(
      "{} leads to ${:04x}, where Open ROMs does not have Commodore's routine: give Commodore's "
      "KERNAL and BASIC with --rom",
      way, entry);
}

}  // namespace

OpenRomsGuard::OpenRomsGuard(const std::optional<Bytes>& booted_memory,
                             std::optional<Address> caller)
    : basic_is_set_up_(booted_memory.has_value()) {
  if (caller) own_targets_.push_back(*caller);
  if (!booted_memory) return;
  for (const Address vector : {0x028f, 0x0300, 0x0302, 0x0304, 0x0306, 0x0308, 0x030a})
    own_targets_.push_back(word_at(*booted_memory, vector));
}

std::vector<Address> OpenRomsGuard::find_vector_uses(ByteView kernal_rom) {
  constexpr AddressRange vectors{kernal::irq_handler, kernal::load_handler + 2};
  std::vector<Address> uses;
  for (std::size_t at = 0; at + 3 < kernal_rom.size(); ++at) {
    const Address operand = word_at(kernal_rom, at + 1);
    if (kernal_rom[at] == jmp_indirect_opcode && vectors.contains(operand))
      uses.push_back(kernal::rom_start + at);
    const bool is_page = operand == kernal::irq_handler + 1 || operand == kernal::nmi_handler + 1;
    if (kernal_rom[at] == lda_opcode && is_page && kernal_rom[at + 3] == beq_opcode)
      uses.push_back(kernal::rom_start + at + 3);
  }
  return uses;
}

void OpenRomsGuard::crossed(C64& machine, Address from) {
  const Address entry = machine.pc();
  if (entry == after_second_) {
    // Commodore's SECOND ends by reading the bus, so loaders take N for "no such device".
    after_second_.reset();
    set_status_bits(machine, mos6510::NegativeBit, machine.memory()[kernal::io_status]);
  }
  if (!is_firmware(machine.bank_at(entry)) || is_firmware(machine.bank_at(from))) return;
  program_prints_ = std::ranges::count(printing_entries, entry) != 0;
  if (is_return(machine, from, entry)) return;
  const std::optional<Address> next = enter(machine, entry);
  if (!next) refuse_entry(fmt::format("the instruction at ${:04x}", from), entry);
  if (*next == kernal::second) after_second_ = stacked_return_address(machine);
  go_to(machine, *next);
}

void OpenRomsGuard::check_vector(C64& machine) {
  // Open ROMs takes a handler in the zero page for none.
  if (machine.peek(machine.pc()) == beq_opcode)
    return set_status_bits(machine, mos6510::ZeroBit, 0);
  if (machine.peek(machine.pc()) != jmp_indirect_opcode) return;
  const Address vector = peek_word(machine, machine.pc() + 1);
  const Address entry = peek_word(machine, vector);
  if (!is_firmware(machine.bank_at(entry))) return;
  const std::optional<Address> next = enter(machine, entry);
  if (!next) refuse_entry(fmt::format("the vector at ${:04x}", vector), entry);
  if (next != entry) go_to(machine, *next);
}

bool OpenRomsGuard::resume_basic(C64& machine) {
  if (word_at(machine.memory(), kernal::text_pointer) != basic_start - 1) return false;
  program_prints_ = false;
  const std::optional<Address> next = run_basic(machine);
  if (!next) refuse_entry("the program's return", NextStatement);
  go_to(machine, *next);
  return true;
}

std::optional<Address> OpenRomsGuard::enter(C64& machine, Address entry) const {
  if (is_shared(machine, entry) || std::ranges::count(own_targets_, entry) != 0) return entry;
  const auto* equivalent = std::ranges::find(equivalent_entries, entry, &Equivalent::commodore);
  if (equivalent != std::end(equivalent_entries)) return equivalent->open_roms;
  switch (entry) {
    case RewindBasic:  // which only returns
      machine.store(kernal::text_pointer, word_bytes(basic_start - 1));
      return entry;
    case NextStatement:
    case BasicRun:
      return run_basic(machine);
    case BasicReady:
    case WarmStart:
      if (!basic_is_set_up_) return std::nullopt;
      return peek_word(machine, basic_warm_start_vector);
    case PrintToScreen:
      if (machine.memory()[kernal::output_device] != kernal::screen_device) return std::nullopt;
      return 0xf1ca;
    case PointAtColours:
      return point_at_colours(machine);
    case StopKeyOff:
    case StopKeyIgnored:
      return report_no_stop_key(machine);
    case NmiEntry:
      return peek_word(machine, mos6510::nmi_vector);
    case IrqEntry:
      return peek_word(machine, mos6510::irq_vector);
    default:
      return std::nullopt;
  }
}

// Packers end so, having unpacked a program with a SYS line of its own. Open ROMs takes the entry
// for RUN.
std::optional<Address> OpenRomsGuard::run_basic(C64& machine) const {
  const ByteView text =
      machine.memory().subspan(basic_start, kernal::basic_rom_start - basic_start);
  const std::optional<BasicStart> start =
      find_basic_start({basic_start, Bytes(text.begin(), text.end())});
  if (!start) return std::nullopt;
  if (basic_is_set_up_ && start->is_plain_basic) return NextStatement;
  if (!start->sys) return std::nullopt;
  // Should it return, then it does so to an entry that is refused.
  push_return_address(machine, kernal::after_sys);
  return start->sys;
}

// Open ROMs' BASIC lacks most statements, and stops at one with a message. The rest of the run
// would mean nothing.
void OpenRomsGuard::watch_printing(std::uint8_t character) {
  constexpr std::size_t longest_message = 40;
  if (program_prints_ || character == '?' || character < ' ' || message_.size() > longest_message)
    message_.clear();
  if (message_.empty() && character != '?') return;
  message_.push_back(static_cast<char>(character));
  if (!message_.ends_with(" ERROR")) return;
  fail(
      "Open ROMs, which has only a part of BASIC, stops with \"{}\": give Commodore's KERNAL and "
      "BASIC with --rom",
      printable(message_));
}

}  // namespace latchtrace::c64
