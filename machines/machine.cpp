#include "machines/machine.hpp"

#include <algorithm>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "machines/a500/description.hpp"
#include "machines/c64/description.hpp"

namespace latchtrace {

Beam Machine::beam(const FrameTiming& timing, std::uint32_t offset) const {
  bool first_line_long = timing.first_line_long;
  if (timing.length != 0 && offset >= timing.length) {
    const bool odd_lines = (timing.length / clocks_per_column / columns) % 2 != 0;
    first_line_long = first_line_long != odd_lines;
    offset %= timing.length;
  }
  const std::uint32_t column = offset / clocks_per_column;
  if (!lines_alternate) return {column / columns, column % columns};
  const std::uint32_t pair = 2 * columns + 1;
  const std::uint32_t first = columns + (first_line_long ? 1 : 0);
  const Beam in_pair{2 * (column / pair), column % pair};
  return in_pair.column < first ? in_pair : Beam{in_pair.line + 1, in_pair.column - first};
}

std::string Machine::chip_register_name(Address address) const {
  address = chip_register(address);
  const auto found = register_names().find(address);
  return found != register_names().end() ? found->second : fmt::format("{:04X}", address);
}

std::optional<Address> Machine::find_chip_register(std::string_view register_name) const {
  register_name = trimmed(register_name);
  for (const auto& [address, known] : register_names()) {
    if (equal_ignoring_case(known, register_name)) return address;
  }
  const auto address =
      parse_number(register_name.starts_with('$') || register_name.starts_with("0x")
                       ? std::string(register_name)
                       : fmt::format("${}", register_name));
  if (!address || *address < chip_addresses.first || *address > chip_addresses.last)
    return std::nullopt;
  return chip_register(*address);
}

bool Machine::is_rom_address(Address address) const {
  return std::ranges::any_of(rom_addresses,
                             [&](AddressRange rom) { return rom.contains(address); });
}

const Latch* Machine::latch_at(Address address) const {
  const Address reached = chip_register(address);
  const auto found = std::ranges::find(latches, reached, &Latch::address);
  return found == latches.end() ? nullptr : &*found;
}

ChipRange Machine::facts_of(Address address) const {
  const Address reached = chip_register(address);
  for (const ChipRange& range : chip_roles) {
    if (range.registers.contains(reached)) return range;
  }
  return {{reached, reached}};
}

bool Machine::selects_memory(Address address) const {
  const Address reached = chip_register(address);
  return role_of(reached) == ChipRole::Pointer ||
         std::ranges::count(block_pointers, reached, &BlockPointer::address) != 0;
}

std::span<const Machine> machines() {
  static const std::vector<Machine> all = [] {
    std::vector<Machine> listed;
    for (const auto& family : {c64_machines(), a500_machines()})
      listed.insert(listed.end(), family.begin(), family.end());
    return listed;
  }();
  return all;
}

const Machine& usual_machine(Family family) {
  return *std::ranges::find(machines(), family, &Machine::family);
}

const Machine& machine_named(std::string_view name) {
  std::string names;
  for (const Machine& machine : machines()) {
    if (equal_ignoring_case(machine.name, trimmed(name))) return machine;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", machine.name);
  }
  fail("'{}' is not a machine; the machines are {}", printable(name), names);
}

}  // namespace latchtrace
