#pragma once

#include <optional>

#include "models/a500/media/program.hpp"
#include "models/a500/system/devices.hpp"
#include "models/a500/system/files.hpp"
#include "models/a500/system/guest.hpp"
#include "models/a500/system/heap.hpp"
#include "models/a500/system/input.hpp"
#include "models/a500/system/rom.hpp"
#include "models/a500/system/sectors.hpp"
#include "models/a500/system/shortfalls.hpp"
#include "models/a500/system/structures.hpp"
#include "models/a500/system/tasks.hpp"

namespace latchtrace::a500 {

// Chip RAM below this is the system's, roughly as under Kickstart 1.3.
inline constexpr Address programs_chip_ram = 0x8000;

// Where a structure of the system's goes. Spare memory is just below the program's chip RAM, and so
// takes nothing from it. It is far from the idle sprite, past which the channels run on for a
// program whose Copper list leaves their pointers alone.
enum class Home : std::uint8_t { Anywhere, Chip, Spare };

// What stands in for Kickstart: the calls through which a game takes over the
// machine or opens a screen, and loads its files. Its structures lie in guest memory, where
// programs expect them.
class System final : public Host, public Guest {
 public:
  System(A500& machine, const Machine& kind, Program started, std::vector<Bytes> further_disks,
         const Chosen& chosen);

  std::optional<Halt> reached(A500& machine, Address pc) override;
  [[nodiscard]] std::string crash_reason() const override { return crash_reason_; }
  [[nodiscard]] std::string remarks() const override { return shortfalls.remarks(); }
  void check_blank() const override { shortfalls.check_blank(); }
  void transfer(StateArchive& archive) override;

  // Cleared memory for a structure of the system's. Throws an Error if there is none.
  Address new_structure(std::uint32_t size, Home home = Home::Anywhere);
  Address new_text(std::string_view letters, Home home = Home::Anywhere);
  void put_jump_table(Address base, std::span<const Address> entries);  // below `base`
  // Gives the base, which lies behind a table of jumps to `entries`.
  Address new_library(std::span<const Address> entries, std::uint32_t size,
                      Home home = Home::Anywhere);
  // The base of a library, device or resource, which is made when first asked for; 0 if the
  // system has none of that name.
  Address base_of(std::string_view name, std::uint32_t size = 64, Home home = Home::Anywhere);
  [[nodiscard]] Address base_if_made(std::string_view name) const;
  [[nodiscard]] const Library* library_at(Address base) const;

  [[nodiscard]] Address task() const { return tasks.all.front().address; }  // the running one
  [[nodiscard]] bool is_ntsc() const { return model.lines_alternate; }
  [[nodiscard]] std::uint32_t frame_rate() const { return is_ntsc() ? 60 : 50; }

  void print(std::string_view letters);
  void exit(std::uint32_t return_code);
  void crash(std::string reason);
  // Throws the Error for something that only real firmware can do.
  [[noreturn]] void refuse(std::string_view what) const;
  [[nodiscard]] const RomSlot& serving() const { return *serving_; }

  const Machine& model;
  const Program program;
  const std::vector<Bytes> disks;  // the further ones
  Heap heap;
  Files files;
  std::vector<Sectors> floppies;  // by DriveState::number
  DeviceState devices;
  InputState input;
  Tasks tasks;
  Shortfalls shortfalls;

  // Fixed once the system is set up.
  Address exec = 0;
  Address first_task = 0;
  Address graphics = 0;
  Address blank_view = 0;
  Address dos_resident = 0;
  Address input_handlers = 0;  // a list
  Address input_event = 0;
  Address mouse_interrupt = 0;
  Address key_matrix = 0;
  Address no_sprite = 0;
  Address formatted_text = 0;
  Address file_port = 0;
  Address console_port = 0;
  std::vector<Address> volume_nodes;  // in the order of Files::roots()

  std::uint32_t frames = 0;  // vertical blanks that the system has handled
  Cycle last_vertical_blank = 0;

 private:
  std::vector<Address> bases_;  // in the order of libraries()
  const RomSlot* serving_ = nullptr;
  std::optional<Halt> halt_;
  std::string crash_reason_;
};

// Makes a Function of one that returns its result.
template <std::uint32_t (*Result)(System&)>
void gives(System& os) {
  os.give(Result(os));
}

// Places the hunks as LoadSeg does: each behind its size and a link to the next. `addresses` has 0
// for a hunk that may go anywhere; the others are already allocated. Gives all of their addresses,
// or nothing if memory runs out. They are those of `file`.
std::optional<std::vector<Address>> load_segments(System& os, std::span<const Hunk> hunks,
                                                  Files::Key file, std::vector<Address> addresses);
inline constexpr std::uint32_t segment_header_size = 8;

}  // namespace latchtrace::a500
