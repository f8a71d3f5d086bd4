#pragma once

// What both halves of the rule `uninitialised-read` know of memory that nothing loaded or wrote.

#include <map>
#include <utility>

#include "analysis/undefined_bits.hpp"
#include "lint/watchers.hpp"

namespace latchtrace {

// Calls `visit` with each of `rows` runs of `width` bytes.
void visit_rows(std::int64_t first, std::uint32_t width, std::uint32_t rows, std::int64_t stride,
                auto visit) {
  if (stride == width) width *= std::exchange(rows, 1);
  for (; rows > 0 && width > 0; --rows, first += stride) {
    if (first >= 0 && first + width <= chip_space)
      visit(AddressRange{static_cast<Address>(first), static_cast<Address>(first + width - 1)});
  }
}

class UnsetMemory {
 public:
  UnsetMemory(LintContext& context, UndefinedBits::Listener listener)
      : bits(context.machine(), std::move(listener)), context_(context) {}

  // A library's `call` has returned this block without clearing it.
  void allocate(AddressRange block, Moment call);
  [[nodiscard]] std::optional<Moment> allocation_of(Address address) const;
  [[nodiscard]] std::string advice_for(Address address) const;
  // Null if that was known.
  Complaint* complain_of_read(UndefinedRead origin, std::string_view effect);

  UndefinedBits bits;
  Bytes c64_ram;  // as loaded or last stored, with the 6510's port

 private:
  struct Allocation {
    AddressRange block;
    Moment call;
  };

  LintContext& context_;
  std::map<Address, Allocation> allocations_;
  std::map<Address, Moment> first_reads_;  // that mattered: all reads of a byte are one mistake
};

// The rule's other half: such memory is shown or played. It watches each frame after `memory` has.
std::unique_ptr<Watcher> watch_unset_outputs(LintContext& context, UnsetMemory& memory);

}  // namespace latchtrace
