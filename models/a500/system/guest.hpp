#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/a500/a500.hpp"

namespace latchtrace::a500 {

// The machine's registers, memory and exec lists, as the host sees them. Nothing here takes time,
// and any address is safe.
class Guest {
 public:
  explicit Guest(A500& machine) : machine_(machine) {}

  [[nodiscard]] A500& machine() const { return machine_; }

  [[nodiscard]] std::uint32_t d(unsigned n) const { return cpu(m68000_register::D0 + n); }
  [[nodiscard]] std::uint32_t a(unsigned n) const { return cpu(m68000_register::A0 + n); }
  // Its low word, as which coordinates are passed.
  [[nodiscard]] int signed_d(unsigned n) const { return static_cast<std::int16_t>(d(n)); }
  [[nodiscard]] std::uint32_t status() const { return cpu(m68000_register::Status); }
  void set_d(unsigned n, std::uint32_t value) {
    machine_.set_register(m68000_register::D0 + n, value);
  }
  void set_a(unsigned n, std::uint32_t value) {
    machine_.set_register(m68000_register::A0 + n, value);
  }
  void set_status(std::uint32_t value) { machine_.set_register(m68000_register::Status, value); }
  // A function's result: in d0, and in the flags, on which some programs rely.
  void give(std::uint32_t result);

  [[nodiscard]] std::uint8_t byte(Address at) const;
  [[nodiscard]] std::uint16_t word(Address at) const;
  [[nodiscard]] int signed_word(Address at) const { return static_cast<std::int16_t>(word(at)); }
  [[nodiscard]] std::uint32_t longword(Address at) const;
  [[nodiscard]] Bytes bytes(Address at, std::uint32_t size) const;
  // Up to its zero. AmigaDOS takes no name that is longer than the default.
  [[nodiscard]] std::string text(Address at, std::size_t longest = 255) const;
  // That begins with its length.
  [[nodiscard]] std::string counted_text(Address at) const;

  void put_bytes(Address at, ByteView values);
  void put_byte(Address at, std::uint8_t value);
  void put_word(Address at, std::uint16_t value);
  void put_longword(Address at, std::uint32_t value);
  void set_bits_at(Address at, std::uint32_t bits, bool are_set);  // of a longword
  // For data that the program asked for: the trace notes the transfer.
  void deliver(Address at, ByteView values);
  void push_word(std::uint16_t value);
  void push_longword(std::uint32_t value);

  void new_list(Address header);
  // A list that has been overwritten ends early.
  [[nodiscard]] std::vector<Address> nodes(Address header) const;
  // Of structures that have a link to the next at that offset.
  [[nodiscard]] std::vector<Address> chain(Address first, Address link = 0) const;
  // Takes one out of the chain that the longword at `head` leads to. False if it is not there.
  bool unchain(Address head, Address removed, Address link = 0);
  [[nodiscard]] int priority_of(Address listed) const;
  // These give 0 if there is no such node.
  [[nodiscard]] Address first_node(Address header) const;
  [[nodiscard]] Address find_name(Address header, std::string_view name) const;
  Address take_first(Address header);
  // The header of a list serves as the node before its first.
  void insert_after(Address previous, Address added);
  void append(Address header, Address added);
  void enqueue(Address header, Address added);
  void remove(Address removed);

 private:
  [[nodiscard]] std::uint32_t cpu(unsigned index) const { return machine_.registers()[index]; }

  A500& machine_;
};

}  // namespace latchtrace::a500
