#pragma once

// The lists of tags and values with which later systems' functions take their options.

#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {

inline constexpr std::uint32_t user_tag = 1U << 31U;
inline constexpr std::uint32_t tag_item_size = 8;

// The first item from `at` on that is no instruction for walking the list; 0 at its end.
Address next_tag_item(const Guest& guest, Address at);
std::vector<Address> tag_items(const Guest& guest, Address list);

// Notes which tags have been asked for, so that none is passed over in silence.
class Tags {
 public:
  Tags(const System& os, Address list) : os_(os), items_(tag_items(os, list)) {}

  // The last of that tag counts.
  std::uint32_t take(std::uint32_t tag, std::uint32_t otherwise);
  // Gives `flags` with `bits` as the tag says.
  std::uint32_t take_flag(std::uint32_t tag, std::uint32_t flags, std::uint32_t bits) {
    return take(tag, flags & bits) != 0 ? flags | bits : flags & ~bits;
  }
  // Of those that are left, and not 0.
  void refuse_all_but(std::initializer_list<std::uint32_t> harmless) const;

 private:
  const System& os_;
  std::vector<Address> items_;
};

}  // namespace latchtrace::a500
