#pragma once

#include <array>
#include <memory>
#include <vector>

#include "schemas/basics.hpp"

namespace latchtrace::align {

// Set in the address of a chip register, since a C64 has RAM at the same addresses.
constexpr Address chip_space = 1U << 24U;

// An entry for every address, of which only the pages in use take memory.
template <class Entry>
class PagedTable {
 public:
  static constexpr Address page_size = 1024;

  // Null if nothing on its page was ever asked for.
  [[nodiscard]] Entry* find(Address address) const {
    Page* page = pages_[page_of(address)].get();
    return page == nullptr ? nullptr : &(*page)[address % page_size];
  }

  Entry& operator[](Address address) {
    std::unique_ptr<Page>& page = pages_[page_of(address)];
    if (!page) [[unlikely]]
      page = std::make_unique<Page>();
    return (*page)[address % page_size];
  }

  template <class Visitor>
  void for_each(Visitor visit) const {
    for (std::size_t page = 0; page < pages_.size(); ++page) {
      if (!pages_[page]) continue;
      for (Address index = 0; index < page_size; ++index) {
        visit(static_cast<Address>(page * page_size + index), (*pages_[page])[index]);
      }
    }
  }

 private:
  using Page = std::array<Entry, page_size>;
  static constexpr std::size_t page_count = 2 * chip_space / page_size;

  static std::size_t page_of(Address address) { return address / page_size % page_count; }

  std::vector<std::unique_ptr<Page>> pages_{page_count};
};

}  // namespace latchtrace::align
