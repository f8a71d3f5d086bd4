#include "diff/kinds.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace latchtrace {

bool Behaviour::covers(const Behaviour& other) const {
  return name == other.name && other.by <= by && (other.set & ~set) == 0 &&
         (other.clear & ~clear) == 0;
}

void Behaviour::widen_to(const Behaviour& other) {
  by = std::max(by, other.by);
  set |= other.set;
  clear |= other.clear;
  if (unit.empty()) unit = other.unit;
}

std::string Behaviour::text() const {
  if (by == 1) return fmt::format("{}, by 1{}{}", name, unit.empty() ? "" : " ", unit);
  if (by != 0)
    return fmt::format("{}, by up to {}{}", name, by, unit.empty() ? "" : " " + unit + "s");
  if (set == clear) return set == 0 ? name : fmt::format("{}: ${:02x}", name, set);
  if (clear == 0) return fmt::format("{}: ${:02x} set", name, set);
  if (set == 0) return fmt::format("{}: ${:02x} clear", name, clear);
  return fmt::format("{}: ${:02x} set, ${:02x} clear", name, set, clear);
}

}  // namespace latchtrace
