#pragma once

// The bytes of the calls in a journal, as docs/format.md gives them. A step leaves out the code and
// the registers that are as before: packing those took longer than all the rest of a call.

#include "importer/steps/calls.hpp"

namespace latchtrace::logs {

// What the writer and the reader both remember of the calls so far.
struct EarlierCalls {
  static constexpr std::size_t code_slots = 4096;

  Code& code_at(Address address) { return codes[address % code_slots]; }

  std::uint64_t cycle = 0;
  Address pc = 0;
  std::array<std::uint32_t, m68000_register::Count> registers{};
  std::array<Code, code_slots> codes{};
};

class CallWriter {
 public:
  // No more than this is touched, though less may be used.
  static constexpr std::size_t most_bytes = 128;

  explicit CallWriter(Cpu cpu) : cpu_(cpu) {}

  // Both return where the call ends.
  std::uint8_t* write(const Call& call, std::uint8_t* at);
  std::uint8_t* write(const StepCall& call, std::uint8_t* at);

 private:
  Cpu cpu_;
  EarlierCalls earlier_;
};

// Makes the calls again.
class CallReader {
 public:
  explicit CallReader(CalledRun& run) : run_(run) {}

  // Whole calls, in the order in which they were written.
  void read(ByteView calls);

 private:
  void take(void* into, std::size_t size);
  std::uint64_t take_number(std::size_t size);
  std::uint64_t take_small(std::size_t full_size);
  void read_step(StepCall call, std::uint8_t head);

  CalledRun& run_;
  ByteView rest_;
  EarlierCalls earlier_;
};

}  // namespace latchtrace::logs
