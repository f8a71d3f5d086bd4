#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/point.hpp"
#include "diff/both.hpp"

namespace latchtrace {

struct Cause {
  enum class Kind : std::uint8_t {
    Value,     // a step on the way that a difference took
    Code,      // that was edited, added or removed
    Data,      // that was loaded with other bytes
    Timing,    // what made a run late
    Hardware,  // what a chip did with it
    Input,
    Experiment,  // what came of running again with it put right
  };

  Side side = Side::A;
  std::string what;  // a printable phrase; the report adds the run's name and the place
  std::optional<Point> at;
  Kind kind = Kind::Value;
  std::optional<AddressRange> loaded;  // the variable of run B that a chain of values began in

  bool operator==(const Cause&) const = default;
};

// Corresponding instructions; one that only one run executes stands alone.
struct ContextRow {
  std::optional<Point> a;
  std::optional<Point> b;
  bool is_finding = false;

  bool operator==(const ContextRow&) const = default;
};

struct Finding {
  enum class Kind : std::uint8_t { Comparison, LatchRead, Write, Timing, Flow, Picture, Sound };

  Kind kind = Kind::Flow;
  // At least one is there. A store that only one run makes has no other.
  std::optional<Point> a;
  std::optional<Point> b;
  const Latch* latch = nullptr;  // of a latch read
  std::string detail;            // what the points do not show: "takes 4 cycles in a, 5 in b"
  std::uint64_t count = 1;       // how often this place diverges
  bool in_chip = false;          // the value is a chip register's
  bool consequence = false;      // what differs here comes from an earlier finding
  std::vector<Cause> causes;
  std::vector<ContextRow> context;

  [[nodiscard]] const std::optional<Point>& at(Side side) const { return side == Side::A ? a : b; }
  std::optional<Point>& at(Side side) { return side == Side::A ? a : b; }
  bool operator==(const Finding&) const = default;
};

// As JSON has it: "latchRead".
std::string_view name_of(Finding::Kind kind);
std::string_view name_of(Cause::Kind kind);

}  // namespace latchtrace
