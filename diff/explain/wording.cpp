#include "diff/explain/wording.hpp"

#include <fmt/core.h>
#include "analysis/point.hpp"

namespace latchtrace {

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string hex_of(std::uint32_t value, unsigned size) {
  return fmt::format("${:0{}x}", value, 2 * size);
}

bool has_own_label(const Header& header, Address address) {
  constexpr Address longest_variable = 1000;  // a screen
  constexpr Address sprite_alignment = 64;    // of all that the video chip fetches
  constexpr Address load_address_size = 2;    // before a file that is included whole
  const Symbol* symbol = header.symbols.symbol_at(address);
  if (symbol == nullptr) return false;
  const bool names_graphics = symbol->address % sprite_alignment == 0 ||
                              (symbol->address + load_address_size) % sprite_alignment == 0;
  // Where programs are relocated, a bare address tells nothing.
  return address - symbol->address <= longest_variable || header.machine->relocates_programs ||
         (names_graphics && header.symbols.segment_at(address) != nullptr);
}

std::string name_of_data(const Header& header, Address address) {
  return has_own_label(header, address) ? name_of_address(header, address) : hex_of(address, 2);
}

std::string register_text(const Machine& machine, Address address) {
  const std::string name = machine.chip_register_name(address);
  return name == fmt::format("{:X}", machine.chip_register(address)) ? "$" + name : name;
}

}  // namespace latchtrace
