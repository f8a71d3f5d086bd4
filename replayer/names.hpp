#pragma once

// How listings and answers name things. All of it is printable().

#include <bit>
#include <string>

#include "schemas/header.hpp"

namespace latchtrace {

constexpr unsigned address_digits(const Machine& machine) {
  return std::bit_width(machine.cpu.address_mask) / 4;
}

constexpr unsigned register_digits(const Machine& machine, std::size_t index) {
  return 2U * (index == machine.cpu.status ? machine.cpu.status_size : machine.cpu.register_size);
}

// "$d01e" or "$dff00e".
std::string hex_address(const Machine& machine, Address address);
// A symbol, or else the same.
std::string place_name(const Header& header, Address address);
// "raster, CIA 1", or "none".
std::string interrupt_names(const Machine& machine, std::uint32_t sources);
// "sprite 0, playfield 1", from LatchSet::objects.
std::string object_names(const Machine& machine, std::uint32_t objects);

// "a=03 x=00 y=ff sp=f6 p=24", of those that the trace holds.
std::string register_list(const Header& header, Registers registers);

}  // namespace latchtrace
