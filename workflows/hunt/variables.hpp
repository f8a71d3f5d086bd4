#pragma once

// A program's variables, found without symbols: the bytes that an instruction stores to which
// stores to few others. That leaves out screens, buffers and stacks.

#include <bitset>
#include <unordered_map>

#include "recorder/live/live_run.hpp"
#include "workflows/hunt/lateness.hpp"

namespace latchtrace::hunt {

// Of the variables, by their numbers. One that is taken later may have more.
using Values = Bytes;

class Variables {
 public:
  explicit Variables(const Machine& machine) : machine_(machine) {}

  // Learns from the frame's stores and loads.
  void study(const Frame& frame);
  // By their numbers. That of a chip's register is in no RAM.
  [[nodiscard]] std::span<const Address> addresses() const { return keys_; }
  [[nodiscard]] Values read(Model& model) const;
  // The numbers of those that never had their value before. `before` is from earlier in that run.
  std::vector<std::size_t> note(const Values& before, const Values& now, Lateness lateness);

  [[nodiscard]] bool has_few_values(std::size_t number) const;
  // It seldom changes and has few values, like a level, a room, or whether a key was picked up.
  [[nodiscard]] bool is_slow(std::size_t number) const;
  // Frames that read it have nearly always written it first, so it carries nothing over.
  [[nodiscard]] bool is_scratch(std::size_t number) const;
  [[nodiscard]] std::uint8_t first_value(std::size_t number) const {
    return variables_[number].first_value;
  }

 private:
  struct Variable {
    std::uint8_t first_value = 0;
    std::uint16_t value_count = 0;
    std::uint32_t writers = 0;  // none once they have all turned out to fill buffers
    std::uint64_t changes = 0;
    std::uint64_t read_first = 0;  // in so many of the frames that were studied
    std::uint64_t read_back = 0;
    std::array<Lateness, 256> values;
  };
  struct Writer {
    std::vector<Address> keys;  // of what it wrote
    std::size_t counted = 0;    // how many of those it has been made a writer of
    bool fills_buffer = false;
  };

  [[nodiscard]] bool may_be_variable(Access write, Registers registers) const;
  void find_writers(const Frame& frame);
  void find_scratch(const Frame& frame);
  void count_in(Writer& writer);

  const Machine& machine_;
  std::vector<Variable> variables_;
  std::vector<Address> keys_;
  std::unordered_map<Address, std::size_t> numbers_;  // by key
  std::unordered_map<Address, Writer> writers_;       // by pc
  std::bitset<0x10000> low_address_bits_;             // of them all, which spares most look-ups
  std::uint64_t notes_ = 0;
};

}  // namespace latchtrace::hunt
