#include "replayer/names.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace latchtrace {

namespace {

void append_listed(std::string& list, std::string_view item) {
  list.append(list.empty() ? "" : ", ").append(item);
}

}  // namespace

std::string hex_address(const Machine& machine, Address address) {
  return fmt::format("${:0{}x}", address, address_digits(machine));
}

std::string place_name(const Header& header, Address address) {
  const std::string symbol = header.symbols.describe(address);
  return symbol.empty() ? hex_address(*header.machine, address) : printable(symbol);
}

std::string interrupt_names(const Machine& machine, std::uint32_t sources) {
  std::string names;
  for (unsigned bit = 0; bit < machine.interrupt_sources.size(); ++bit) {
    if (((sources >> bit) & 1U) != 0) append_listed(names, machine.interrupt_sources[bit]);
  }
  return names.empty() ? "none" : names;
}

std::string object_names(const Machine& machine, std::uint32_t objects) {
  std::string names;
  for (unsigned sprite = 0; sprite < 8; ++sprite) {
    if (((objects >> sprite) & 1U) != 0) append_listed(names, fmt::format("sprite {}", sprite));
  }
  if ((objects & LatchSet::playfield1) != 0) {
    append_listed(names, machine.playfield_names.front());
  }
  if ((objects & LatchSet::playfield2) != 0) append_listed(names, "playfield 2");
  return names.empty() ? "nothing visible" : names;
}

std::string register_list(const Header& header, Registers registers) {
  const Machine& machine = *header.machine;
  std::string list;
  for (std::size_t i = 0; i < registers.size(); ++i) {
    if (((header.coverage.registers >> i) & 1U) == 0) continue;
    list += fmt::format("{}{}={:0{}x}", list.empty() ? "" : " ", machine.cpu.register_names[i],
                        registers[i], register_digits(machine, i));
  }
  return list;
}

}  // namespace latchtrace
