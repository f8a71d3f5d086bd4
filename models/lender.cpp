#include "models/lender.hpp"

#include <algorithm>
#include <functional>

namespace latchtrace {

namespace {

void check_loan(const Loan& loan, const CpuLayout& cpu) {
  if (loan.kind == Loan::Kind::Register && loan.address >= cpu.register_names.size())
    fail("a loan is for register {}, which the CPU does not have", loan.address);
  if (loan.kind == Loan::Kind::Memory && (loan.size == 0 || loan.size > sizeof(std::uint32_t)))
    fail("a loan of memory has 1 to 4 bytes, not {}", loan.size);
}

// A byte that is not RAM is dropped, as a write to it would be.
void set_ram_byte(std::span<const RamRegion> ram, Address address, std::uint8_t value) {
  for (const RamRegion& region : ram) {
    if (address - region.address < region.bytes.size())
      region.bytes[address - region.address] = value;
  }
}

}  // namespace

Lender::Lender(std::vector<Loan> loans, const CpuLayout& cpu)
    : loans_(std::move(loans)), big_endian_(cpu.id == Cpu::M68000) {
  List last_list{};
  for (std::size_t index = 0; index < loans_.size(); ++index) {
    const Loan& loan = loans_[index];
    check_loan(loan, cpu);
    low_pc_bits_.set(loan.pc % low_pc_bits_.size());
    const auto [entry, is_new] = borrowers_.try_emplace(loan.pc);
    Borrower& borrower = entry->second;
    if (is_new) borrower.counter = new_counter();
    if (loan.kind != Loan::Kind::Read && !shares(index) && !shares(index + 1)) {
      borrower.state.push_back(index);
      continue;
    }
    if (!shares(index)) last_list = {index, new_counter()};
    (loan.kind == Loan::Kind::Read ? borrower.reads : borrower.shared_memory).push_back(last_list);
  }
  for (auto& [pc, borrower] : borrowers_) {
    std::ranges::stable_sort(borrower.state, std::greater(),
                             [&](std::size_t index) { return loans_[index].values.size(); });
  }
}

bool Lender::shares(std::size_t index) const {
  if (index == 0 || index >= loans_.size()) return false;
  const Loan& loan = loans_[index];
  return loan.values.empty() && loan.kind != Loan::Kind::Register &&
         loan.kind == loans_[index - 1].kind && loan.address == loans_[index - 1].address;
}

std::size_t Lender::new_counter() {
  counters_.push_back(0);
  return counters_.size() - 1;
}

void Lender::patch_entry(Model& model) const {
  if (lends_to(model.pc())) give(model, borrowers_.at(model.pc()), 0, false);
}

void Lender::serve(Model& model) {
  const Borrower& borrower = borrowers_.at(model.pc());
  give(model, borrower, counters_[borrower.counter]++, true);
  for (const auto& [index, counter] : borrower.shared_memory) {
    const Loan& loan = loans_[index];
    const std::uint64_t nth = counters_[counter]++;
    if (nth >= loan.values.size()) continue;
    if (const std::optional<std::uint32_t> value = loan.values[nth])
      give_memory(model.ram(), loan, *value);
  }
}

void Lender::give_memory(std::span<const RamRegion> ram, const Loan& loan,
                         std::uint32_t value) const {
  for (unsigned byte = 0; byte < loan.size; ++byte) {
    set_ram_byte(ram, loan.address + (big_endian_ ? loan.size - 1 - byte : byte),
                 value >> (8 * byte));
  }
}

void Lender::give(Model& model, const Borrower& borrower, std::uint64_t execution,
                  bool registers) const {
  std::vector<RamRegion> ram;
  for (const std::size_t index : borrower.state) {
    const Loan& loan = loans_[index];
    if (execution >= loan.values.size()) return;
    const std::optional<std::uint32_t> value = loan.values[execution];
    if (!value) continue;
    if (loan.kind == Loan::Kind::Register) {
      if (registers) model.set_register(loan.address, *value);
      continue;
    }
    if (ram.empty()) ram = model.ram();
    give_memory(ram, loan, *value);
  }
}

std::uint16_t Lender::read(Address pc, Address address, std::uint16_t value) {
  if (!lends_to(pc)) return value;
  for (const auto& [index, counter] : borrowers_.at(pc).reads) {
    const Loan& loan = loans_[index];
    if (loan.address != address) continue;
    const std::uint64_t nth = counters_[counter]++;
    if (nth < loan.values.size()) value = loan.values[nth].value_or(value);
  }
  return value;
}

void Lender::transfer(StateArchive& archive) {
  for (std::uint64_t& counter : counters_) archive(counter);
}

}  // namespace latchtrace
