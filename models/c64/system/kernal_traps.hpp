#pragma once

#include <optional>

#include "models/c64/c64.hpp"
#include "models/c64/media/media.hpp"
#include "models/c64/system/open_roms.hpp"
#include "models/c64/system/open_roms_mends.hpp"
#include "models/c64/system/serial_device.hpp"

namespace latchtrace::c64 {

// What a running program finds outside the machine: its disk or tape, and a caller to return to.
class KernalTraps : public Traps {
 public:
  // Where to step in. Those in ROM count only while a ROM is banked in there.
  struct Places {
    std::optional<Address> caller;  // to which the program returns
    std::optional<Address> load_routine;
    std::optional<Address> print_routine;
    std::optional<Address> break_handler;
    std::vector<Address> loose_ends;    // see find_loose_ends()
    std::vector<Address> vector_uses;   // see OpenRomsGuard
    std::vector<Address> device_calls;  // Open ROMs' LISTEN and TALK
    std::vector<Mend> mends;
    bool caller_needs_basic = false;  // more of it than Open ROMs has
  };

  struct Surroundings {
    SerialDevice* serial_device = nullptr;  // the machine's drive, unless that runs its own ROM
    std::vector<TapeFile> tape;
    std::optional<OpenRomsGuard> open_roms;
    Address program_end = 0;
  };

  // `machine` is about to enter the program.
  static void install(C64& machine, Surroundings surroundings, Places places);
  KernalTraps(const C64& machine, Surroundings surroundings, Places places);

  Outcome reached(C64& machine, Address pc) override;
  [[nodiscard]] std::string crash_reason(const C64& machine) const override;
  [[nodiscard]] std::string_view crash_advice() const override;
  [[nodiscard]] bool watches_crossings() const override { return open_roms_.has_value(); }
  void crossed(C64& machine, Address from) override { open_roms_->crossed(machine, from); }
  void transfer(StateArchive& archive) override;

 private:
  Outcome reached_rom(C64& machine, Address pc);
  Outcome return_to_basic(C64& machine);
  [[nodiscard]] bool is_unchanged(const C64& machine, Address address, std::size_t size) const;
  void check_loose_end(const C64& machine, Address pc) const;
  void call_device(C64& machine);
  void select_file(const C64& machine);
  void serve_load(C64& machine, bool has_printed);
  std::optional<Program> read_from_disk(std::string_view name);
  std::optional<Program> read_from_tape(std::string_view name);

  Places places_;
  Bytes memory_at_entry_;
  Address program_end_ = 0;
  SerialDevice* serial_device_;
  std::vector<TapeFile> tape_;
  std::uint32_t tape_position_ = 0;
  std::optional<OpenRomsGuard> open_roms_;
};

}  // namespace latchtrace::c64
