#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "analysis/page_packing.hpp"

namespace latchtrace {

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
    if (page == nullptr && !shelves_.empty()) [[unlikely]]
      page = take_from_shelf(page_of(address));
    return page == nullptr ? nullptr : &(*page)[address % page_size];
  }

  Entry& operator[](Address address) {
    if (Entry* entry = find(address)) [[likely]]
      return *entry;
    return open(page_of(address))[address % page_size];
  }

  template <class Visitor>
  void for_each(Visitor visit) const {
    const auto unpacked = std::make_unique<Page>();
    for (std::size_t number = 0; number < page_count; ++number) {
      const Page* page = pages_[number].get();
      if (page == nullptr && !is_shelved(number)) continue;
      if (page == nullptr) unpack_page(shelves_[number].packed, bytes_of_page(*unpacked));
      for (Address index = 0; index < page_size; ++index) {
        visit(static_cast<Address>(number * page_size + index),
              (page != nullptr ? *page : *unpacked)[index]);
      }
    }
  }

  // Call it once a frame, with no reference to an entry in hand. Once more addresses are in use
  // than an unexpanded A500 has, it packs the pages that were opened first. One that is then soon
  // wanted again is spared for longer each time, so that little time goes on packing.
  void shelve_old_pages() {
    constexpr std::size_t most_pages = 512;
    ++frame_;
    for (std::size_t turns = open_.size(); turns > 0 && open_.size() > most_pages; --turns) {
      shelves_.resize(page_count);
      const std::uint32_t number = open_.front();
      open_.pop_front();
      Shelf& shelf = shelves_[number];
      if (frame_ < shelf.frame + shelf.respite) {
        open_.push_back(number);
        continue;
      }
      shelf.packed = pack_page(bytes_of_page(*pages_[number]));
      shelf.frame = frame_;
      pages_[number].reset();
    }
  }

 private:
  using Page = std::array<Entry, page_size>;
  static constexpr std::size_t page_count = 2 * chip_space / page_size;

  struct Shelf {
    Bytes packed;
    std::uint32_t frame = 0;  // when it was last put there
    std::uint32_t respite = 0;
  };

  static std::size_t page_of(Address address) { return address / page_size % page_count; }
  static PageBytes bytes_of_page(Page& page) {
    static_assert(std::is_trivially_copyable_v<Entry>);
    return {std::as_writable_bytes(std::span(page)), sizeof page / page_size};
  }
  [[nodiscard]] bool is_shelved(std::size_t number) const {
    return !shelves_.empty() && !shelves_[number].packed.empty();
  }

  [[gnu::noinline]] Page& open(std::size_t number) const {
    open_.push_back(number);
    return *(pages_[number] = std::make_unique<Page>());
  }

  [[gnu::noinline]] Page* take_from_shelf(std::size_t number) const {
    constexpr std::uint32_t soon = 32;  // frames
    constexpr std::uint32_t longest_respite = 1U << 24U;
    if (!is_shelved(number)) return nullptr;
    Shelf& shelf = shelves_[number];
    shelf.respite =
        frame_ - shelf.frame < soon ? std::min(4 * (shelf.respite + soon), longest_respite) : 0;
    Page& page = open(number);
    unpack_page(std::exchange(shelf.packed, {}), bytes_of_page(page));
    return &page;
  }

  // Reading a page opens it.
  mutable std::vector<std::unique_ptr<Page>> pages_{page_count};
  mutable std::deque<std::uint32_t> open_;  // the numbers of those pages, the oldest first
  mutable std::vector<Shelf> shelves_;      // empty until the first is needed
  std::uint32_t frame_ = 0;
};

}  // namespace latchtrace
