#include "models/a500/system/guest.hpp"

#include "isa/m68000_operands.hpp"
#include "models/a500/media/big_endian.hpp"
#include "models/a500/system/structures.hpp"
#include "models/m68000/alu.hpp"

namespace latchtrace::a500 {

using m68000::address_mask;

void Guest::give(std::uint32_t result) {
  std::uint32_t flags = status();
  set_d(0, m68000::tested<4>(flags, result));
  set_status(flags);
}

std::uint8_t Guest::byte(Address at) const { return machine_.peek(at & address_mask); }

std::uint16_t Guest::word(Address at) const { return (byte(at) << 8U) | byte(at + 1); }

std::uint32_t Guest::longword(Address at) const {
  return (std::uint32_t{word(at)} << 16U) | word(at + 2);
}

Bytes Guest::bytes(Address at, std::uint32_t size) const {
  Bytes values(size);
  for (std::uint8_t& value : values) value = byte(at++);
  return values;
}

std::string Guest::text(Address at, std::size_t longest) const {
  std::string letters;
  for (; byte(at) != 0 && letters.size() < longest; ++at) letters += static_cast<char>(byte(at));
  return letters;
}

std::string Guest::counted_text(Address at) const { return text(at + 1, byte(at)); }

void Guest::put_bytes(Address at, ByteView values) {
  machine_.write_memory(at & address_mask, values);
}

void Guest::put_byte(Address at, std::uint8_t value) { put_bytes(at, {&value, 1}); }

void Guest::put_word(Address at, std::uint16_t value) {
  put_byte(at, value >> 8U);
  put_byte(at + 1, value);
}

void Guest::put_longword(Address at, std::uint32_t value) {
  std::array<std::uint8_t, 4> values{};
  a500::put_longword(values, 0, value);
  put_bytes(at, values);
}

void Guest::set_bits_at(Address at, std::uint32_t bits, bool are_set) {
  put_longword(at, are_set ? longword(at) | bits : longword(at) & ~bits);
}

void Guest::deliver(Address at, ByteView values) {
  if (!values.empty()) machine_.deliver(at & address_mask, values);
}

void Guest::push_word(std::uint16_t value) {
  set_a(7, a(7) - 2);
  put_word(a(7), value);
}

void Guest::push_longword(std::uint32_t value) {
  set_a(7, a(7) - 4);
  put_longword(a(7), value);
}

void Guest::new_list(Address header) {
  put_longword(header + list::Head, header + list::Tail);
  put_longword(header + list::Tail, 0);
  put_longword(header + list::Last, header);
}

std::vector<Address> Guest::nodes(Address header) const {
  constexpr std::size_t longest = 4096;
  std::vector<Address> found;
  for (Address at = first_node(header); at != 0 && found.size() < longest; at = first_node(at)) {
    found.push_back(at);
  }
  return found;
}

std::vector<Address> Guest::chain(Address first, Address link) const {
  constexpr std::size_t longest = 256;
  std::vector<Address> found;
  for (Address at = first; at != 0 && found.size() < longest; at = longword(at + link))
    found.push_back(at);
  return found;
}

bool Guest::unchain(Address head, Address removed, Address link) {
  for (const Address at : chain(longword(head), link)) {
    if (at == removed) {
      put_longword(head, longword(at + link));
      return true;
    }
    head = at + link;
  }
  return false;
}

int Guest::priority_of(Address listed) const {
  return static_cast<std::int8_t>(byte(listed + node::Priority));
}

Address Guest::first_node(Address header) const {
  const Address first = longword(header + list::Head);
  return longword(first + node::Next) != 0 ? first : 0;
}

Address Guest::find_name(Address header, std::string_view name) const {
  for (const Address at : nodes(header)) {
    if (text(longword(at + node::Name)) == name) return at;
  }
  return 0;
}

Address Guest::take_first(Address header) {
  const Address first = first_node(header);
  if (first != 0) remove(first);
  return first;
}

void Guest::insert_after(Address previous, Address added) {
  const Address next = longword(previous + node::Next);
  put_longword(added + node::Next, next);
  put_longword(added + node::Previous, previous);
  put_longword(next + node::Previous, added);
  put_longword(previous + node::Next, added);
}

void Guest::append(Address header, Address added) {
  insert_after(longword(header + list::Last), added);
}

void Guest::enqueue(Address header, Address added) {
  Address previous = header;
  for (const Address at : nodes(header)) {
    if (priority_of(at) < priority_of(added)) break;
    previous = at;
  }
  insert_after(previous, added);
}

void Guest::remove(Address removed) {
  const Address next = longword(removed + node::Next);
  const Address previous = longword(removed + node::Previous);
  put_longword(previous + node::Next, next);
  put_longword(next + node::Previous, previous);
}

}  // namespace latchtrace::a500
