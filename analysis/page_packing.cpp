// A loop leaves each entry much like the one a longword before it, so zstd is given the
// differences, and those of one field together.

#include "analysis/page_packing.hpp"

#include <cstring>

#include "schemas/container/packing.hpp"

namespace latchtrace {

namespace {

constexpr std::size_t word_size = sizeof(std::uint32_t);

// Calls visit(place in the page, place in the packed bytes, the word a longword's entries before).
// It gives the page's word there.
template <class Visit>
void for_each_word(PageBytes page, Visit visit) {
  constexpr std::size_t entries_in_longword = 4;
  const std::size_t stride = entries_in_longword * page.entry_size;
  std::size_t to = 0;
  for (std::size_t field = 0; field < stride; field += word_size) {
    std::uint32_t before = 0;
    for (std::size_t at = field; at < page.bytes.size(); at += stride, to += word_size) {
      before = visit(&page.bytes[at], to, before);
    }
  }
}

std::uint32_t word_at(const void* bytes) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes, word_size);
  return word;
}

}  // namespace

Bytes pack_page(PageBytes page) {
  Bytes differences(page.bytes.size());
  for_each_word(page, [&](const std::byte* at, std::size_t to, std::uint32_t before) {
    const std::uint32_t difference = word_at(at) - before;
    std::memcpy(&differences[to], &difference, word_size);
    return word_at(at);
  });
  thread_local container::Packer packer;
  return packer.pack_image(differences);
}

void unpack_page(ByteView packed, PageBytes page) {
  const Bytes differences = container::unpack(packed, page.bytes.size());
  for_each_word(page, [&](std::byte* at, std::size_t from, std::uint32_t before) {
    const std::uint32_t word = before + word_at(&differences[from]);
    std::memcpy(at, &word, word_size);
    return word;
  });
}

}  // namespace latchtrace
