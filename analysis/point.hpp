#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/moment.hpp"
#include "schemas/trace.hpp"

namespace latchtrace {

// One execution of one instruction, or one write by the Copper, with all that a report says of it.
// Its texts are already printable().
struct Point {
  Address pc = 0;  // for the Copper, the address of its MOVE
  std::optional<std::uint32_t> hunk;
  std::uint32_t offset = 0;      // in the hunk
  std::uint64_t occurrence = 0;  // from 1; 0 until counted
  bool by_copper = false;

  std::uint64_t instruction = 0;
  std::uint64_t frame = 0;
  std::size_t step = 0;        // in the frame; for the Copper, the step that was under way
  std::optional<Cycle> cycle;  // if the trace holds times
  std::optional<Beam> beam;    // if it holds the beam position

  std::string symbol;  // "boxes_overlap+44", or empty
  std::string source;  // "collision.inc:19", or empty
  std::string text;    // the disassembly
  // Inside a runtime or a ROM, show_at_callers() makes `symbol` and `source` those of the program's
  // own call, and fills these.
  std::string within;              // the routine that holds `pc`
  std::vector<std::string> stack;  // "draw+12 (game.c:40)", the innermost first

  std::optional<std::array<std::uint32_t, 2>> operands;  // of a comparison
  std::string outcome;                                   // "bhs taken -> boxes_apart"

  std::optional<std::uint32_t> value;  // read or stored
  std::optional<Address> address;      // where
  std::string target;                  // its name: "results+1", "CLXCON", "$0400"

  [[nodiscard]] Moment moment() const { return {frame, step}; }
  // The symbol, or else the hunk and offset, or else the address.
  [[nodiscard]] std::string place() const;
  bool operator==(const Point&) const = default;
};

// These leave `occurrence` at 0: see count_occurrences().
Point point_at(const Header& header, const Frame& frame, std::size_t step);
Point point_at(const Header& header, const Frame& frame, const CopperWrite& write);
// Decodes that frame's chunk.
Point point_at(const Trace& trace, Moment step);

// Fills in `occurrence` for any number of points of one trace, in one pass.
void count_occurrences(const Trace& trace, std::span<Point* const> points);

// What Point::place() gives for an instruction at `pc`.
std::string place_of_code(const Header& header, Address pc);

// A chip register's name, or a symbol, or hexadecimal digits after a `$`.
std::string name_of_address(const Header& header, Address address, Space space = Space::Memory);

}  // namespace latchtrace
