#pragma once

// Phrases and JSON that several commands share.

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "analysis/call_stack.hpp"
#include "replayer/known_steps.hpp"
#include "replayer/place.hpp"
#include "replayer/stretch.hpp"

namespace latchtrace::cli {

// "1,234,567"
std::string grouped(std::uint64_t number);
// "1 frame", "3,000 frames"
std::string counted(std::uint64_t number, std::string_view noun);
// Lines that each hold as many of the words as fit.
std::vector<std::string> wrapped(std::string_view words, std::size_t width);

// "frame 80, line 251, column 12 (cycle 1588705, instruction 510233)"
std::string describe(const Header& header, const Place& place);
// "read_d01e ($0810, game.a:12)"
std::string describe_code(const Header& header, Address pc);
// "collide, called from loop+24"
std::string describe(const Header& header, const Call& call);
// "the program returned"
std::string describe(const Header& header, const Stop& stop);

nlohmann::ordered_json stop_json(const Stop& stop);
nlohmann::ordered_json code_json(const Header& header, Address pc);
nlohmann::ordered_json place_json(const Header& header, const Place& place);

}  // namespace latchtrace::cli
