#pragma once

#include <string>

#include "replayer/listing/event_walk.hpp"

namespace latchtrace {

// "read", "dummy write"
std::string_view name_of(AccessKind kind);

// A chip register's name, a symbol, or empty.
std::string target_name(const Header& header, Access access);

// One printable line, without its time: "copper COLOR00 = $0012, from copper+72".
std::string describe(const Header& header, const Frame& frame, const ChipEvent& event);

}  // namespace latchtrace
