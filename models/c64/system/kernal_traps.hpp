#pragma once

#include <optional>

#include "models/c64/c64.hpp"
#include "models/c64/media/media.hpp"
#include "models/c64/system/serial_device.hpp"

namespace latchtrace::c64 {

// Writes as the CPU would, so also to the chips.
void poke_all(C64& machine, Address address, ByteView bytes);
// Returns from the KERNAL's LOAD as it does after storing a file that ends just before `end`.
void finish_load(C64& machine, Address end);

// What a running program finds outside the machine: its disk or tape, and a caller to return to.
class KernalTraps : public Traps {
 public:
  // Where to step in. Those in ROM count only while a ROM is banked in there.
  struct Places {
    std::optional<Address> caller;  // to which the program returns
    std::optional<Address> load_routine;
    std::optional<Address> print_routine;
    std::optional<Address> break_handler;
    std::vector<Address> loose_ends;  // see find_loose_ends()
  };

  // `machine` is about to enter the program.
  static void install(C64& machine, Medium medium, Places places);
  KernalTraps(const C64& machine, Medium medium, Places places);

  Outcome reached(C64& machine, Address pc) override;
  [[nodiscard]] std::string crash_reason(const C64& machine) const override;
  void serial_lines_changed(C64& machine, std::uint8_t lines) override;
  std::uint8_t serial_lines_held(C64& machine) override;
  void transfer(StateArchive& archive) override;

 private:
  Outcome reached_rom(C64& machine, Address pc);
  [[nodiscard]] bool is_unchanged(const C64& machine, Address address, std::size_t size) const;
  void check_loose_end(const C64& machine, Address pc) const;
  void watch_printing(std::uint8_t character);
  void select_file(const C64& machine);
  void serve_load(C64& machine);
  std::optional<Program> read_from_disk(std::string_view name);
  std::optional<Program> read_from_tape(std::string_view name);

  Places places_;
  Bytes memory_at_entry_;
  Address program_end_ = 0;
  std::optional<SerialDevice> serial_device_;
  std::vector<TapeFile> tape_;
  std::uint32_t tape_position_ = 0;
  std::uint8_t complaint_printed_ = 0;  // how many of its characters
};

}  // namespace latchtrace::c64
