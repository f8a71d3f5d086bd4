#include "diff/scope.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace latchtrace {

namespace {

// A symbol alone stands for everything up to the next.
AddressRange ignored_range(std::string_view text, const Header& header) {
  const std::optional<Address> symbol = header.symbols.find(trimmed(text));
  return symbol ? header.symbols.extent_of(*symbol) : parse_range(text, header);
}

Moment moment_of(const Trace& trace, Position position, std::string_view text) {
  if (const std::optional<std::size_t> chunk = trace.chunk_for(position)) {
    FrameReader reader(trace, *chunk);
    for (Frame frame; reader.next(frame);) {
      if (const auto step = find_step(frame, position)) return {frame.number, *step};
    }
  }
  fail("{}: the run never reaches {}", printable(trace.name()), printable(text));
}

}  // namespace

Scope scope_of(const Trace& a, const Trace& b, const DiffOptions& options) {
  const Both<const Trace*> traces{&a, &b};
  Scope scope;
  for (const std::string& text : options.ignore) {
    // What was added or removed has a name in one build only.
    int failures = 0;
    for (const Side side : both_sides) {
      try {
        scope.ignored[side].push_back(ignored_range(text, traces[side]->header()));
      } catch (const Error&) {
        if (++failures == 2) throw;
      }
    }
  }
  if (options.from.empty()) return scope;
  for (const Side side : both_sides) {
    const Position position = parse_position(options.from, traces[side]->header());
    scope.from[side] = moment_of(*traces[side], position, options.from);
    scope.from_is_event =
        position.kind == Position::Kind::Execute || position.kind == Position::Kind::Write;
  }
  return scope;
}

}  // namespace latchtrace
