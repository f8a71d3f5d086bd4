#pragma once

#include <optional>

#include "models/a500/media/program.hpp"
#include "models/a500/system/devices.hpp"
#include "models/a500/system/files.hpp"
#include "models/a500/system/guest.hpp"
#include "models/a500/system/heap.hpp"
#include "models/a500/system/rom.hpp"
#include "models/a500/system/sectors.hpp"
#include "models/a500/system/shortfalls.hpp"
#include "models/a500/system/structures.hpp"

namespace latchtrace::a500 {

// What stands in for Kickstart: one process, with the calls through which a game takes over the
// machine and loads its files. Its structures lie in guest memory, where programs expect them.
class System final : public Host, public Guest {
 public:
  System(A500& machine, const Machine& kind, Program started, std::vector<Bytes> further_disks,
         const Chosen& chosen);

  std::optional<Halt> reached(A500& machine, Address pc) override;
  [[nodiscard]] std::string crash_reason() const override { return crash_reason_; }
  [[nodiscard]] std::string remarks() const override { return shortfalls.remarks(); }
  void transfer(StateArchive& archive) override;

  // Cleared memory for a structure of the system's. Throws an Error if there is none.
  Address new_structure(std::uint32_t size, MemoryKind kind = MemoryKind::Any);
  Address new_text(std::string_view letters, MemoryKind kind = MemoryKind::Any);
  // The base of a library, device or resource, which is made when first asked for; 0 if the
  // system has none of that name.
  Address base_of(std::string_view name, std::uint32_t size = 64,
                  MemoryKind kind = MemoryKind::Any);
  [[nodiscard]] const Library* library_at(Address base) const;

  // For a function whose code is stub::waits: it returns if `is_over`, and otherwise is served
  // again after the next interrupt.
  void wait_until(bool is_over);
  // For one whose code is stub::may_wait, and which is not over.
  void sleep_and_retry();
  // As wait_until(), until that many vertical blanks have passed.
  void wait_for_frames(std::uint32_t count);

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
  Shortfalls shortfalls;

  // Fixed once the system is set up.
  Address exec = 0;
  Address task = 0;
  Address graphics = 0;
  Address blank_view = 0;
  Address dos_resident = 0;
  Address input_handlers = 0;  // a list
  Address input_event = 0;
  Address key_matrix = 0;
  Address formatted_text = 0;
  Address file_port = 0;
  Address console_port = 0;
  std::vector<Address> volume_nodes;  // in the order of Files::roots()

  std::uint32_t frames = 0;  // vertical blanks that the system has handled

 private:
  std::vector<Address> bases_;  // in the order of libraries()
  std::optional<std::uint32_t> wakes_at_frame_;
  const RomSlot* serving_ = nullptr;
  std::optional<Halt> halt_;
  std::string crash_reason_;
};

// Chip RAM below the program's has room for structures that would otherwise take from its memory.
inline constexpr MemoryKind spare_memory = MemoryKind::Chip;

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
