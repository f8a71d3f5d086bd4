#pragma once

#include <array>
#include <vector>

#include "models/c64/cartridge_eeprom.hpp"
#include "models/c64/cartridge_flash.hpp"
#include "models/state_archive.hpp"

namespace latchtrace::c64 {

class Cartridge {
 public:
  static constexpr std::size_t window_size = 0x2000;
  using Window = std::array<std::uint8_t, window_size>;

  enum class Kind : std::uint8_t {
    Normal,
    SimonsBasic,
    Ocean,
    GameSystem,
    Dinamic,
    MagicDesk,
    EasyFlash,
    Gmod2,
    MagicDesk16
  };

  // True for a line that the cartridge pulls low. GAME alone is Ultimax mode.
  struct Lines {
    bool game = false;
    bool exrom = false;

    bool operator==(const Lines&) const = default;
  };

  struct Bank {
    Window low;   // ROML, at $8000
    Window high;  // ROMH, at $A000 or $E000
  };

  // Whether the KERNAL would start a ROM at $8000 that begins so.
  static bool has_signature(ByteView rom);
  // A ROM that is smaller than its window repeats in it.
  static void fill_window(Window& window, ByteView rom);

  // `banks` is not empty. `lines` are those at power-on.
  Cartridge(Kind kind, Lines lines, std::vector<Bank> banks);

  [[nodiscard]] Lines lines() const { return lines_; }
  [[nodiscard]] const Window& rom_low() const;
  [[nodiscard]] const Window& rom_high() const;

  // $DE00 to $DFFF. `open_bus` shows in the bits that nothing drives.
  [[nodiscard]] std::uint8_t peek_io(Address address, std::uint8_t open_bus) const;
  // Each is true if the lines or the windows may have changed.
  bool read_io(Address address);
  bool write_io(Address address, std::uint8_t value);
  // A write that selects ROML or ROMH, which happens only in Ultimax mode. The windows may
  // change.
  void write_rom(Address address, std::uint8_t value);

  void transfer(StateArchive& archive);

 private:
  // Bank bits that no ROM is wired to are ignored.
  void select(unsigned bank) { bank_ = bank % banks_.size(); }

  void control_gmod2(std::uint8_t value);
  void erase(Window Bank::*chip, unsigned first_bank, unsigned count);
  void rewrite(unsigned bank);

  Kind kind_;
  Lines lines_;
  std::vector<Bank> banks_;
  std::uint8_t bank_ = 0;
  std::array<std::uint8_t, 0x100> ram_{};  // an EasyFlash's, at $DF00
  std::array<FlashCommands, 2> flash_;
  SerialEeprom eeprom_;  // a GMod2's
  // Keyframes hold only the banks that have been written to.
  std::vector<std::uint8_t> rewritten_;
  std::vector<Bank> originals_;
};

}  // namespace latchtrace::c64
