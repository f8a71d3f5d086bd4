#include "models/a500/system/rom_watch.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "models/a500/system/boot.hpp"
#include "models/a500/system/devices.hpp"
#include "models/a500/system/mounter.hpp"
#include "models/a500/system/rom.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/structures.hpp"
#include "models/a500/system/tasks.hpp"
#include "models/m68000/state.hpp"

namespace latchtrace::a500 {
namespace {

constexpr std::size_t longest_boot_text = 300;
constexpr std::uint32_t return_at_once = 0x70004e75;  // moveq #0,d0; rts

// These commands free memory by taking planes from Kickstart 1.3's screen. Under AROS they hang.
bool shrinks_the_screen(std::string_view path) {
  const std::string name = lower_case(path.substr(path.find_last_of(":/") + 1));
  return name == "add21k" || name == "add36k" || name == "add44k";
}

// Interrupts are no faults.
bool is_fault_vector(unsigned vector) {
  namespace vectors = m68000::vectors;
  return (vector >= vectors::AddressError && vector <= vectors::LineF) || vector >= vectors::Trap;
}

// The last line that is not the shell's prompt.
std::string last_message(std::string_view text) {
  while (!text.empty()) {
    const std::size_t start = text.rfind('\n') + 1;
    const std::string_view line = trimmed(text.substr(start));
    if (!line.empty() && !line.ends_with('>')) return printable(line);
    text = text.substr(0, start - std::min<std::size_t>(start, 1));
  }
  return "";
}

}  // namespace

RomWatch::RomWatch(A500& machine, const Config& config, const Program& program,
                   const Chosen& chosen)
    : Guest(machine),
      image_(program.hard_disk),
      hard_disk_(image_ ? ByteView(*image_) : ByteView()),
      shortfalls_(machine, *config.machine, chosen),
      can_change_disks_(!config.further_disks.empty()),
      is_aros_(is_aros(config.rom)) {}

std::span<const RomWatch::Watched> RomWatch::watched() {
  static constexpr Watched all[] = {
      {"exec.library", 108, Call::Alert},         {"exec.library", 198, Call::Allocate},
      {"exec.library", 408, Call::OpenLibrary},   {"exec.library", 552, Call::OpenLibrary},
      {"exec.library", 684, Call::Allocate},      {"dos.library", 30, Call::Open},
      {"dos.library", 48, Call::Write},           {"dos.library", 84, Call::Lock},
      {"dos.library", 150, Call::LoadSeg},        {"intuition.library", 360, Call::AskBriefly},
      {"intuition.library", 594, Call::Ask},      {hard_disk_device, 30, Call::HardDisk},
      {"dos.library", 138, Call::StartProcess},   {"dos.library", 498, Call::StartProcess},
      {"graphics.library", 210, Call::MergeView},
  };
  return all;
}

Address RomWatch::exec() const { return longword(exec_base_pointer); }

void RomWatch::find_entries() {
  entries_.clear();
  for (const Watched& one : watched()) {
    const Address list =
        one.call == Call::HardDisk ? exec_base::DeviceList : exec_base::LibraryList;
    if (const Address base = find_name(exec() + list, one.library))
      entries_.push_back(base - one.offset);
  }
  handlers_.assign(Rom::vector_count, 0);
  for (unsigned vector = 0; vector < handlers_.size(); ++vector) {
    if (is_fault_vector(vector) && is_in_rom(longword(4 * vector)))
      handlers_[vector] = longword(4 * vector);
  }
  has_changed_ = true;
}

std::vector<AddressRange> RomWatch::hooks() const {
  std::vector<AddressRange> ranges;
  const auto add = [&](Address at) {
    if (at != 0) ranges.push_back({at, at});
  };
  std::ranges::for_each(entries_, add);
  std::ranges::for_each(handlers_, add);
  std::ranges::for_each(pending_, add, &Pending::caller);
  return ranges;
}

// The system gets into supervisor mode by a privilege violation, and passes a task's exceptions on
// if the task has code for them.
bool RomWatch::is_guru(unsigned vector) const {
  if (vector == m68000::vectors::PrivilegeViolation && is_in_rom(exception_address(*this, vector)))
    return false;
  if (longword(exec() + exec_base::Complement) != ~exec()) return true;
  const Address trap_code = longword(longword(exec() + exec_base::ThisTask) + process::TrapCode);
  return trap_code == 0 || is_in_rom(trap_code);
}

// A program may load its own code over a jump table, so a call is known by its library's base.
std::optional<std::string> RomWatch::reached(Address pc) {
  if (is_in_rom(pc)) {
    const unsigned vector = std::ranges::find(handlers_, pc) - handlers_.begin();
    if (vector < handlers_.size() && is_guru(vector)) return describe_exception(*this, vector);
  }
  const auto returned = std::ranges::find(pending_, pc, &Pending::caller);
  if (returned != pending_.end() && a(7) == returned->stack_after) {
    note_result(*returned);
    pending_.erase(returned);
    has_changed_ = true;
  }
  const Address base = a(6);
  for (const Watched& one : watched()) {
    if (base - pc != one.offset || text(longword(base + node::Name)) != one.library) continue;
    if (one.call == Call::Alert) return describe_alert(d(7));
    enter(one.call);
  }
  return std::nullopt;
}

bool RomWatch::is_console(Address handle) const {
  const Address output =
      from_bptr(longword(longword(exec() + exec_base::ThisTask) + process::Output));
  return longword(handle + file_handle::Interactive) != 0 ||
         (handle == output && longword(handle + file_handle::Port) == 0);
}

void RomWatch::enter(Call call) {
  switch (call) {
    case Call::Allocate:
      return await(call, "");
    case Call::OpenLibrary:
      return await(call, text(a(1)));
    case Call::Open:
    case Call::Lock:
    case Call::LoadSeg: {
      std::string path = d(1) != 0 ? text(d(1)) : "";
      if (!is_booting_) shortfalls_.note_path(path);
      return await(call, std::move(path));
    }
    case Call::Write:
      if (is_console(from_bptr(d(1))) && d(3) <= max_program_size) {
        const Bytes letters = bytes(d(2), d(3));
        machine().print(as_text(letters));
        shortfalls_.note_output(as_text(letters));
        if (is_booting_) boot_text_ += as_text(letters);
        boot_text_.erase(0, boot_text_.size() - std::min(boot_text_.size(), longest_boot_text));
      }
      return;
    case Call::StartProcess:
      if (!is_booting_ && !is_in_rom(longword(a(7)))) has_started_process_ = true;
      return;
    case Call::MergeView:
      if (is_aros_ && !is_booting_ && !is_in_rom(longword(a(7)))) shortfalls_.note_view();
      return;
    case Call::AskBriefly:
      return show_requester(text_of_requester(*this));
    case Call::Ask:
      return show_requester(text_of_easy_requester(*this));
    case Call::HardDisk:
      return serve_hard_disk(a(1));
    case Call::Alert:
      return;
  }
}

// The system looks for much that is not there, so its own calls count only as it loads a command.
void RomWatch::await(Call call, std::string name) {
  constexpr std::size_t most_pending = 8;
  const Address caller = longword(a(7));
  const auto is_loading = [](const Pending& one) { return one.call == Call::LoadSeg; };
  const bool counts =
      is_booting_ ? call == Call::LoadSeg ||
                        (call == Call::Allocate && std::ranges::any_of(pending_, is_loading))
                  : !is_in_rom(caller);
  if (!counts) return;
  if (pending_.size() == most_pending) pending_.erase(pending_.begin());
  pending_.push_back({call, caller, a(7) + 4, std::move(name), d(0), d(1)});
  has_changed_ = true;
}

void RomWatch::note_result(const Pending& pending) {
  const bool has_worked = d(0) != 0;
  if (pending.call == Call::Allocate) {
    shortfalls_.note_memory(pending.size, pending.flags, has_worked);
  } else if (pending.call == Call::OpenLibrary) {
    shortfalls_.note_library(pending.name, has_worked);
  } else if (!is_booting_) {
    shortfalls_.note_file(pending.name, has_worked);
  } else if (has_worked) {
    last_loaded_ = pending.name;
    if (is_aros_ && shrinks_the_screen(pending.name))
      put_longword(from_bptr(d(0)) + 4, return_at_once);
    find_entries();
  }
}

// One that comes up inside a call of the program's is AmigaDOS asking for a disk.
void RomWatch::show_requester(const std::string& text) {
  const auto call = std::ranges::find_if(pending_, [](const Pending& one) {
    return one.call == Call::Open || one.call == Call::Lock || one.call == Call::LoadSeg;
  });
  if (call != pending_.end() && !can_change_disks_ && !is_booting_) {
    fail(
        "the program wants \"{}\", and the system waits at the requester \"{}\"; --disk gives "
        "further floppies",
        printable(call->name), text);
  }
  if (is_booting_) boot_text_ = text;
  machine().print(fmt::format("[requester: {}]\n", text));
}

// It is always in its drive, and has no motor.
void RomWatch::serve_hard_disk(Address request) {
  enum : std::uint16_t { AddChangeInterrupt = 20, Geometry = 22 };
  constexpr std::int8_t no_such_command = -3;
  const std::uint16_t command = word(request + io_request::Command);
  put_longword(request + io_request::Actual, 0);
  std::int8_t error = command > Geometry ? no_such_command : std::int8_t{Done};
  if (command == IoRead && !hard_disk_.read(*this, request)) error = BadLength;
  if (command == IoWrite && !hard_disk_.write(*this, request)) error = BadLength;
  if (command == Geometry && image_)
    put_bytes(longword(request + io_request::Data), drive_geometry(*image_));
  put_byte(request + io_request::Error, error);
  // The driver replies to any request that is not quick, and this one is to be kept.
  if (command == AddChangeInterrupt) put_byte(request + io_request::Flags, io_quick);
}

void RomWatch::begin_program() {
  is_booting_ = false;
  pending_.clear();
  shortfalls_.clear();
  machine().clear_console();
  find_entries();
}

// AROS names a function that it lacks on the serial port, and then raises an alert.
void RomWatch::check_crash(std::string_view reason) const {
  const std::string console = machine().console();
  const std::string said = last_message(
      std::string_view(console).substr(0, console.size() - shortfalls_.remarks().size()));
  if (is_aros_ && said.ends_with("is not implemented."))
    throw GaveUp(fmt::format(
        "AROS lacks what the program calls: \"{}\"; try a Kickstart image, or no ROM", said));
  shortfalls_.check_crash(reason);
}

bool RomWatch::has_detached() const {
  return has_started_process_ && has_kept_its_hunks(*this, longword(exec() + exec_base::ThisTask));
}

std::string RomWatch::boot_trouble() const {
  std::string trouble;
  if (last_loaded_.empty() && !is_in_rom(machine().pc()))
    trouble += "; the floppy's boot block has not returned, and may be waiting for input";
  if (!last_loaded_.empty())
    trouble += fmt::format("; the last command that it loaded is \"{}\"", printable(last_loaded_));
  if (const std::string said = last_message(boot_text_); !said.empty())
    trouble += fmt::format("; it says \"{}\"", said);
  if (const std::string wants = shortfalls_.remarks(); !wants.empty())
    trouble += " " + on_one_line(wants);
  return trouble;
}

void RomWatch::transfer(StateArchive& archive) {
  archive(hard_disk_, entries_, handlers_, has_started_process_);
  archive.require(entries_.size() <= watched().size() && handlers_.size() <= Rom::vector_count);
  if (!archive.is_restoring()) return;
  is_booting_ = false;
  pending_.clear();
  shortfalls_.clear();
}

}  // namespace latchtrace::a500
