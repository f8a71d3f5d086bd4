#pragma once

// Whether bytes differ only because something that they point to has moved.

#include <map>
#include <set>
#include <vector>

#include "diff/programs/pairing.hpp"

namespace latchtrace::programs {

// Bytes of A and of B that stand for each other.
struct Overlay {
  Both<Address> first{};
  std::uint32_t size = 0;
};

class Moves {
 public:
  // `overlays` are in A's order. All must outlive this.
  Moves(const Image& a, const Image& b, const Pairing& pairing, std::span<const Overlay> overlays);

  // Of two units of one shape, whose bytes differ.
  [[nodiscard]] bool explain_instruction(std::size_t unit_a, std::size_t unit_b) const;
  // Of a byte of data that differs.
  [[nodiscard]] bool explain_byte(Both<Address> at) const;

 private:
  // A variable outside the image, or a field at a distance from a register.
  struct Variable {
    bool is_field = false;
    std::uint32_t value = 0;

    auto operator<=>(const Variable&) const = default;
  };

  void find_moved_variables();
  [[nodiscard]] bool explain_operand(Both<std::size_t> unit, const isa::Operand& operand,
                                     Both<std::uint32_t> value, unsigned size) const;
  [[nodiscard]] bool same_place(Both<Address> place) const;
  [[nodiscard]] bool same_name(Both<Address> place) const;
  [[nodiscard]] bool is_moved_pointer(Both<Address> pointer) const;
  [[nodiscard]] bool is_part_of_pointer(Both<std::size_t> unit, Both<std::uint32_t> value) const;
  [[nodiscard]] bool is_block_number(Both<std::uint32_t> value) const;
  [[nodiscard]] bool is_in_split_table(Both<Address> at) const;
  [[nodiscard]] bool is_in_offset_table(Both<Address> at) const;
  [[nodiscard]] Both<std::uint32_t> numbers(Both<Address> at, int offset, std::size_t size) const;

  const Image& a_;
  const Image& b_;
  const Pairing& pairing_;
  std::span<const Overlay> overlays_;
  std::set<Address> distances_;  // by which anything moved
  std::map<Variable, std::uint32_t> moved_variables_;
};

}  // namespace latchtrace::programs
