#include "models/c64/system/kernal_traps.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "models/c64/media/bytes.hpp"
#include "models/c64/system/autostart.hpp"
#include "models/c64/system/kernal_calls.hpp"

namespace latchtrace::c64 {
namespace {

std::string file_name_of_call(C64& machine) {
  std::string name(machine.memory()[kernal::name_length], '\0');
  Address at = word_at(machine.memory(), kernal::name_pointer);
  for (char& letter : name) letter = static_cast<char>(machine.peek(at++ % memory_size));
  return name;
}

void log_transfer(C64& machine, Address address, ByteView body) {
  machine.log().frame().transfers.push_back({.offset = machine.log().offset_of(machine.now()),
                                             .address = address,
                                             .size = static_cast<std::uint32_t>(body.size()),
                                             .digest = static_cast<std::uint32_t>(hash_of(body))});
}

// In the KERNAL's handler. It has pushed A, X and Y on top of the status and the address two bytes
// after the BRK.
std::uint16_t address_of_break(const C64& machine) {
  const auto stacked = [&](unsigned depth) {
    return machine.memory()[kernal::stack + ((machine.cpu_registers().sp + depth) & 0xffU)];
  };
  return (stacked(5) | (stacked(6) << 8U)) - 2;
}

// Whether BASIC stands before another statement, or before another line.
bool has_text_left(ByteView memory) {
  const Address at = word_at(memory, kernal::text_pointer);
  if (at < basic_start - 1 || at >= kernal::basic_rom_start) return false;
  return memory[at] == ':' || (memory[at] == 0 && memory[at + 2] != 0);
}

}  // namespace

void KernalTraps::install(C64& machine, Surroundings surroundings, Places places) {
  std::vector<Address> addresses;
  for (const auto* list : {&places.loose_ends, &places.vector_uses, &places.device_calls})
    addresses.insert(addresses.end(), list->begin(), list->end());
  for (const Mend& mend : places.mends) addresses.push_back(mend.address);
  for (const auto& place :
       {places.caller, places.load_routine, places.print_routine, places.break_handler}) {
    if (place) addresses.push_back(*place);
  }
  if (surroundings.serial_device != nullptr)
    addresses.insert(addresses.end(),
                     {kernal::ciout, kernal::chkin, kernal::chkout, after_load_messages});
  machine.set_traps(
      std::make_unique<KernalTraps>(machine, std::move(surroundings), std::move(places)),
      addresses);
}

KernalTraps::KernalTraps(const C64& machine, Surroundings surroundings, Places places)
    : places_(std::move(places)),
      memory_at_entry_(machine.memory().begin(), machine.memory().end()),
      program_end_(surroundings.program_end),
      serial_device_(surroundings.serial_device),
      tape_(std::move(surroundings.tape)),
      open_roms_(std::move(surroundings.open_roms)) {}

Traps::Outcome KernalTraps::reached(C64& machine, Address pc) {
  const Bank bank = machine.bank_at(pc);
  if (bank == Bank::Ram && std::ranges::binary_search(places_.loose_ends, pc))
    check_loose_end(machine, pc);
  return is_firmware(bank) ? reached_rom(machine, pc) : Outcome::Continue;
}

Traps::Outcome KernalTraps::reached_rom(C64& machine, Address pc) {
  if (pc == places_.print_routine && open_roms_)
    open_roms_->watch_printing(machine.cpu_registers().a);
  if (const auto mend = std::ranges::find(places_.mends, pc, &Mend::address);
      mend != places_.mends.end()) {
    CpuRegisters registers = machine.cpu_registers();
    mend->apply(machine, registers);
    machine.set_cpu_registers(registers);
  }
  if (pc == kernal::ciout && serial_device_) serial_device_->expect_byte(machine.cpu_registers().a);
  if (std::ranges::count(places_.device_calls, pc) != 0) call_device(machine);
  if (pc == kernal::chkin || pc == kernal::chkout) select_file(machine);
  if (std::ranges::binary_search(places_.vector_uses, pc)) open_roms_->check_vector(machine);
  if (pc == places_.load_routine && machine.cpu_registers().a == 0) serve_load(machine, false);
  if (pc == after_load_messages && !open_roms_ && machine.memory()[kernal::verifies] == 0)
    serve_load(machine, true);
  if (pc == places_.break_handler) {
    // Code that only a vector leads to has no known loose ends, but soon meets a BRK past the file.
    constexpr Address reach = 16;
    if (address_of_break(machine) - program_end_ < reach) check_loose_end(machine, program_end_);
    return Outcome::Crash;
  }
  return pc == places_.caller ? return_to_basic(machine) : Outcome::Continue;
}

// A packer may return with BASIC set to run what it has unpacked. A program that leaves an
// interrupt handler behind lives on in it.
Traps::Outcome KernalTraps::return_to_basic(C64& machine) {
  if (!is_unchanged(machine, kernal::text_pointer, 2) && has_text_left(machine.memory())) {
    if (!open_roms_ || open_roms_->resume_basic(machine)) return Outcome::Continue;
  }
  if (places_.caller_needs_basic) {
    fail(
        "the program returns to BASIC lines that Open ROMs cannot run: give Commodore's KERNAL and "
        "BASIC with --rom");
  }
  const bool has_ended = is_unchanged(machine, kernal::irq_handler, 2) &&
                         is_unchanged(machine, kernal::nmi_handler, 2);
  return has_ended ? Outcome::Exit : Outcome::Continue;
}

bool KernalTraps::is_unchanged(const C64& machine, Address address, std::size_t size) const {
  size = std::min<std::size_t>(size, memory_size - address);
  return std::ranges::equal(machine.memory().subspan(address, size),
                            ByteView(memory_at_entry_).subspan(address, size));
}

void KernalTraps::check_loose_end(const C64& machine, Address pc) const {
  constexpr std::size_t longest_instruction = 3;
  if (!is_unchanged(machine, pc, longest_instruction)) return;
  fail(
      "the program runs on at ${:04x}, but its file ends at ${:04x} and nothing was put there: it "
      "is cut short",
      pc, program_end_ - 1);
}

std::string KernalTraps::crash_reason(const C64& machine) const {
  return fmt::format("a BRK at ${:04x} that the program does not handle",
                     address_of_break(machine));
}

std::string_view KernalTraps::crash_advice() const {
  return open_roms_ ? "; it ran on Open ROMs, so if it expects Commodore's, give those with --rom"
                    : "";
}

// Open ROMs does not put a missing device into the status, where programs look for it.
void KernalTraps::call_device(C64& machine) {
  constexpr std::uint8_t device_not_present = 0x80;
  const unsigned device = machine.cpu_registers().a;
  if (serial_device_) serial_device_->expect_device(device);
  if (serial_device_ && device == DiskDrive::device_number) return;
  const std::uint8_t status = machine.memory()[kernal::io_status] | device_not_present;
  machine.store(kernal::io_status, Bytes{status});
}

void KernalTraps::select_file(const C64& machine) {
  const ByteView memory = machine.memory();
  for (unsigned i = 0; i < memory[kernal::open_file_count]; ++i) {
    if (memory[kernal::file_numbers + i] != machine.cpu_registers().x) continue;
    if (memory[kernal::file_devices + i] != DiskDrive::device_number || !serial_device_) continue;
    serial_device_->expect_channel(memory[kernal::file_channels + i] & 0x0fU);
  }
}

// Other devices, and a file that takes over in the middle of its LOAD, are left to the KERNAL. The
// messages count: a program that types commands for the user leaves lines free for them.
void KernalTraps::serve_load(C64& machine, bool has_printed) {
  const unsigned device = machine.memory()[kernal::device];
  const bool from_disk = serial_device_ && device == DiskDrive::device_number;
  const bool from_tape =
      !tape_.empty() && (device == kernal::tape_device || device == DiskDrive::device_number);
  if (!from_disk && !from_tape) return;
  const std::string name = file_name_of_call(machine);
  const std::optional<Program> file = from_disk ? read_from_disk(name) : read_from_tape(name);
  const bool relocates = machine.memory()[kernal::secondary_address] == 0;
  const std::optional<Autostart> autostart =
      relocates || !file ? std::nullopt : find_autostart(*file);
  if (from_disk && autostart && autostart->hook == Autostart::Hook::StopKey) {
    if (!open_roms_) return;
    fail("\"{}\" takes over from Commodore's LOAD: give the KERNAL and BASIC with --rom",
         printable(name));
  }
  if (from_disk && !has_printed && print_load_messages(machine, file.has_value())) return;
  if (!file) return refuse_load(machine);
  const Address address = relocates ? word_at(machine.memory(), kernal::load_start) : file->address;
  const ByteView body =
      ByteView(file->body).first(std::min<std::size_t>(file->body.size(), memory_size - address));
  log_transfer(machine, address, body);
  poke_all(machine, address, body);
  finish_load(machine, address + body.size());
}

std::optional<Program> KernalTraps::read_from_disk(std::string_view name) {
  Drive& drive = serial_device_->drive();
  drive.open(serial::load_channel, name);
  const ByteView bytes = drive.unread(serial::load_channel);
  std::optional<Program> file;
  if (bytes.size() > 2) file = {word_at(bytes, 0), Bytes(bytes.begin() + 2, bytes.end())};
  drive.close(serial::load_channel);
  return file;
}

// A name matches those that begin with it, so an empty one means the next file.
std::optional<Program> KernalTraps::read_from_tape(std::string_view name) {
  for (std::size_t tried = 0; tried < tape_.size(); ++tried) {
    const TapeFile& file = tape_[tape_position_++ % tape_.size()];
    if (matches_file_name(std::string(name) + '*', file.name)) return file.program;
  }
  return std::nullopt;
}

void KernalTraps::transfer(StateArchive& archive) {
  archive(tape_position_);
  if (open_roms_) archive(*open_roms_);
}

}  // namespace latchtrace::c64
