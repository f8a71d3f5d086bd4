#pragma once

// A program as it lies in memory, cut into units that can be paired with another build's.

#include <optional>
#include <vector>

#include "analysis/effects.hpp"
#include "analysis/keyframe_memory.hpp"
#include "isa/instruction.hpp"
#include "isa/traits.hpp"
#include "schemas/trace.hpp"

namespace latchtrace::programs {

// An instruction, or bytes that read as one, or a stretch of one filler byte.
struct Unit {
  enum class Kind : std::uint8_t {
    Unknown,  // data, or code that only a pointer leads to
    Fill,
    Reachable,  // by calls and branches from what ran
    Executed,
  };

  Address address = 0;
  std::uint32_t size = 0;
  std::uint32_t shape = 0;  // a hash of the operation and its addressing modes
  std::uint32_t key = 0;    // and of those operands that cannot be addresses in the program
  Kind kind = Kind::Unknown;
  isa::Flow flow = isa::Flow::Next;

  [[nodiscard]] bool is_code() const { return kind >= Kind::Reachable; }
  [[nodiscard]] Address end() const { return address + size; }
};

constexpr bool falls_through(isa::Flow flow) {
  return flow == isa::Flow::Next || flow == isa::Flow::Branch || flow == isa::Flow::Call;
}

class Image {
 public:
  // The trace must begin with a keyframe, and outlive the image.
  explicit Image(const Trace& trace);

  [[nodiscard]] const Header& header() const { return trace_.header(); }
  [[nodiscard]] const CpuLayout& cpu() const { return trace_.machine().cpu; }
  // The program unpacked or loaded most of what it ran. The image is then that code alone, as the
  // last keyframe has it.
  [[nodiscard]] bool is_unpacked() const { return is_unpacked_; }
  [[nodiscard]] const std::vector<Unit>& units() const { return units_; }  // by address
  [[nodiscard]] std::optional<std::size_t> unit_at(Address address) const;
  [[nodiscard]] bool holds(Address address) const;

  [[nodiscard]] ByteView bytes(Address address, std::size_t size) const {
    return memory_.view(address, size);
  }
  [[nodiscard]] std::uint32_t number(Address address, std::size_t size) const;
  [[nodiscard]] isa::Instruction instruction(Address address) const;
  // The last target of a call at or before `address`; 0 if there is none.
  [[nodiscard]] Address routine_of(Address address) const;

 private:
  void find_code();
  void cut_into_units(AddressRange range);
  [[nodiscard]] Unit unit_from(Address address, Address limit, bool is_code) const;

  const Trace& trace_;
  std::vector<Address> executed_;
  bool is_unpacked_;
  KeyframeMemory memory_;
  std::vector<AddressRange> ranges_;
  std::vector<Address> code_;  // where known instructions begin, in order
  std::vector<Address> routines_;
  std::vector<Unit> units_;
};

}  // namespace latchtrace::programs
