#pragma once

// The Copper's instructions, and the CopLists in which graphics.library keeps them until it merges
// those of a view.

#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {

inline constexpr std::uint32_t copper_end = 0xfffffffe;
inline constexpr std::uint16_t no_planes = 0x0200;  // in BPLCON0

constexpr std::uint32_t copper_move(Address chip, std::uint16_t value) {
  return ((chip & 0x1feU) << 16U) | value;
}

// An instruction of a CopList: a move of `second` to the register `first`, or a wait for the line
// `first` of its ViewPort and the column `second`.
struct ListEntry {
  bool is_wait = false;
  std::uint16_t first = 0;
  std::uint16_t second = 0;

  static ListEntry move(Address chip, unsigned value) {
    return {false, static_cast<std::uint16_t>(chip & 0x1feU), static_cast<std::uint16_t>(value)};
  }
};

std::vector<ListEntry> entries_of(const System& os, Address list);
// Puts them in place of those of `list`, or in a new list if that is 0. Gives the list.
Address store_entries(System& os, Address list, std::span<const ListEntry> entries);
// Notes where a list of moves has been merged to.
void note_merged(System& os, Address list, Address place);
// Changes the moves of a list, and those that the Copper runs for it, if it has been merged.
void change_moves(System& os, Address list, std::span<const ListEntry> changed);
// Of a ViewPort's UCopLists.
std::vector<Address> user_lists_of(const System& os, Address port);

}  // namespace latchtrace::a500
