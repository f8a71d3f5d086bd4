#include "models/a500/system/tags.hpp"

#include <algorithm>

#include "models/a500/system/functions.hpp"

namespace latchtrace::a500 {
namespace {

constexpr std::size_t longest_tag_list = 1024;  // one that leads back to itself has no end

std::uint32_t find_tag_item(System& os) {
  for (const Address item : tag_items(os, os.a(0))) {
    if (os.longword(item) == os.d(0)) return item;
  }
  return 0;
}

std::uint32_t tag_data(System& os) {
  const Address item = find_tag_item(os);
  return item != 0 ? os.longword(item + 4) : os.d(1);
}

std::uint32_t walk_tag_list(System& os) {
  const Address item = next_tag_item(os, os.longword(os.a(0)));
  os.put_longword(os.a(0), item != 0 ? item + tag_item_size : 0);
  return item;
}

constexpr Function tag_table[] = {
    {"FindTagItem", gives<find_tag_item>},
    {"GetTagData", gives<tag_data>},
    {"NextTagItem", gives<walk_tag_list>},
};

}  // namespace

std::span<const Function> tag_functions() { return tag_table; }

Address next_tag_item(const Guest& guest, Address at) {
  enum : std::uint32_t { End, Ignore, More, Skip };
  for (std::size_t n = 0; at != 0 && n < longest_tag_list; ++n) {
    const std::uint32_t tag = guest.longword(at);
    const std::uint32_t value = guest.longword(at + 4);
    if (tag == End) break;
    if (tag > Skip) return at;
    at = tag == More ? value : at + tag_item_size * (tag == Ignore ? 1 : value + 1);
  }
  return 0;
}

std::vector<Address> tag_items(const Guest& guest, Address list) {
  std::vector<Address> items;
  for (Address at = next_tag_item(guest, list); at != 0 && items.size() < longest_tag_list;
       at = next_tag_item(guest, at + tag_item_size))
    items.push_back(at);
  return items;
}

std::uint32_t Tags::take(std::uint32_t tag, std::uint32_t otherwise) {
  std::uint32_t value = otherwise;
  for (const Address item : items_) {
    if (os_.longword(item) == tag) value = os_.longword(item + 4);
  }
  std::erase_if(items_, [&](Address item) { return os_.longword(item) == tag; });
  return value;
}

void Tags::refuse_all_but(std::initializer_list<std::uint32_t> harmless) const {
  for (const Address item : items_) {
    const std::uint32_t tag = os_.longword(item);
    if (os_.longword(item + 4) != 0 && std::ranges::count(harmless, tag) == 0)
      os_.refuse(fmt::format("{} with the tag ${:08x}", os_.serving().name, tag));
  }
}

}  // namespace latchtrace::a500
