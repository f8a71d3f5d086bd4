#pragma once

// How findings write numbers and name places.

#include <string>
#include <string_view>
#include "schemas/header.hpp"

namespace latchtrace {

// "1 frame", "3 frames"
std::string counted(std::uint64_t count, std::string_view noun);
// "$0041" or "$7f", by its size in bytes.
std::string hex_of(std::uint32_t value, unsigned size);
// Pixel data at a fixed address often has no label, and lies far behind some variable's.
bool has_own_label(const Header& header, Address address);
// As name_of_address(), but a bare address for data without a label of its own.
std::string name_of_data(const Header& header, Address address);
// As a programmer would write it: "$D01E", "CLXDAT".
std::string register_text(const Machine& machine, Address address);

}  // namespace latchtrace
