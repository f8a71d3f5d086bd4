#pragma once

#include <bitset>
#include <unordered_map>
#include <vector>

#include "models/model.hpp"

namespace latchtrace {

// Gives a running model the values of Header::loans, and counts how far each loan has come.
class Lender {
 public:
  // Throws an Error for a loan that `cpu` cannot take.
  Lender(std::vector<Loan> loans, const CpuLayout& cpu);

  // Whether the instruction at `pc` is lent anything. Quick to say no.
  [[nodiscard]] bool lends_to(Address pc) const {
    return low_pc_bits_[pc % low_pc_bits_.size()] && borrowers_.contains(pc);
  }

  // Gives the first instruction its memory ahead of time, so that the first keyframe has it too.
  void patch_entry(Model& model) const;
  // Once for each execution of an instruction that it lends_to(), just before it.
  void serve(Model& model);
  // What a read of a chip by the instruction at `pc` returns, where the chip gave `value`.
  std::uint16_t read(Address pc, Address address, std::uint16_t value);

  void transfer(StateArchive& archive);

 private:
  using List = std::pair<std::size_t, std::size_t>;  // the loan that has the values, and a counter

  // The loans of one instruction, as indices into loans_.
  struct Borrower {
    std::size_t counter = 0;         // of its executions
    std::vector<std::size_t> state;  // memory and registers, the longest lists first
    std::vector<List> reads;
    std::vector<List> shared_memory;
  };

  void give(Model& model, const Borrower& borrower, std::uint64_t execution, bool registers) const;
  void give_memory(std::span<const RamRegion> ram, const Loan& loan, std::uint32_t value) const;
  // Whether this loan draws on the values of the one before it.
  [[nodiscard]] bool shares(std::size_t index) const;
  std::size_t new_counter();

  std::vector<Loan> loans_;
  bool big_endian_;
  std::bitset<0x10000> low_pc_bits_;
  std::unordered_map<Address, Borrower> borrowers_;
  std::vector<std::uint64_t> counters_;
};

}  // namespace latchtrace
