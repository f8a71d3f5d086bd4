#pragma once

#include <array>
#include <optional>
#include <vector>

#include "models/c64/cartridge_flash.hpp"
#include "models/state_archive.hpp"

namespace latchtrace::c64 {

class Cartridge {
 public:
  static constexpr std::size_t window_size = 0x2000;
  using Window = std::array<std::uint8_t, window_size>;

  enum class Kind : std::uint8_t { Normal, Ocean, MagicDesk, EasyFlash };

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

  // $DE00 to $DFFF. A read has no side effect, and gives nothing if it leaves the bus open.
  [[nodiscard]] std::optional<std::uint8_t> read_io(Address address) const;
  // True if the lines or the windows may have changed.
  bool write_io(Address address, std::uint8_t value);
  // A write that selects ROML or ROMH, which happens only in Ultimax mode. The windows may
  // change.
  void write_rom(Address address, std::uint8_t value);

  void transfer(StateArchive& archive);

 private:
  // Bank bits that no ROM is wired to are ignored.
  void select(unsigned bank) { bank_ = bank % banks_.size(); }

  void erase(Window Bank::*chip, unsigned first_bank, unsigned count);
  void rewrite(unsigned bank);

  Kind kind_;
  Lines lines_;
  std::vector<Bank> banks_;
  std::uint8_t bank_ = 0;
  std::array<std::uint8_t, 0x100> ram_{};  // an EasyFlash's, at $DF00
  std::array<FlashCommands, 2> flash_;
  // Keyframes hold only the banks that have been written to.
  std::vector<std::uint8_t> rewritten_;
  std::vector<Bank> originals_;
};

}  // namespace latchtrace::c64
