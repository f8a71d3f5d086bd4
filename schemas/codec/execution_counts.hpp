#pragma once

#include <array>
#include <memory>
#include <vector>

#include "schemas/codec/activity.hpp"

namespace latchtrace::codec {

// How often each address has run by a shared shape, which cannot count that for itself.
class ExecutionCounts {
 public:
  explicit ExecutionCounts(Address address_mask) : pages_(address_mask / page_size + 1) {}

  std::uint32_t& at(Address pc) {
    std::unique_ptr<Page>& page = pages_[pc / page_size];
    if (!page) page = std::make_unique<Page>();
    return (*page)[pc % page_size];
  }

  // Leaves all at zero.
  void move_to(ActivityWriter& activity) {
    for (std::size_t number = 0; number < pages_.size(); ++number) {
      const std::unique_ptr<Page> page = std::move(pages_[number]);
      for (std::size_t i = 0; page && i < page_size; ++i) {
        if ((*page)[i] != 0) activity.add_executions(number * page_size + i, (*page)[i]);
      }
    }
  }

 private:
  static constexpr std::size_t page_size = 4096;
  using Page = std::array<std::uint32_t, page_size>;

  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace latchtrace::codec
