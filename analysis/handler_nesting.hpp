#pragma once

#include <vector>

#include "isa/instruction.hpp"
#include "schemas/header.hpp"

namespace latchtrace {

// Follows which interrupt handlers are under way. A handler ends when its frame leaves the stack,
// which covers those that drop it instead of returning, as a C64's stable raster routine does.
class HandlerNesting {
 public:
  // A handler that has not returned by then has taken over from the code that it interrupted.
  static constexpr std::uint64_t longest_handler = 4;  // frames
  // The 68000 has seven levels. Deeper than this, a handler is being entered again without end.
  static constexpr std::size_t deepest = 12;

  explicit HandlerNesting(const Header& header);

  // 0 in the main program.
  [[nodiscard]] std::size_t depth() const { return open_.size(); }

  // For an Interrupt step.
  void enter(const Frame& frame, std::size_t step);
  // For an instruction, which belongs to the handlers that it ends.
  void pass(const Frame& frame, std::size_t step) {
    if (!open_.empty()) close_ended(frame, step);
  }
  // Whether the outermost handler has become the main program. If so, none is under way any more.
  bool abandon_if_overdue(std::uint64_t frame);

 private:
  struct Open {
    std::uint32_t stack;
    std::uint64_t frame;
  };

  [[nodiscard]] std::uint32_t handler_stack(Registers registers) const;
  void close_ended(const Frame& frame, std::size_t step);

  const Machine* machine_;
  bool has_stack_;  // a log may not
  std::vector<Open> open_;
};

}  // namespace latchtrace
