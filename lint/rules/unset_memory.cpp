#include "lint/rules/unset_memory.hpp"

#include <fmt/core.h>

#include "diff/explain/wording.hpp"

namespace latchtrace {

void UnsetMemory::allocate(AddressRange block, Moment call) {
  bits.undefine(block);
  allocations_.insert_or_assign(block.first, Allocation{block, call});
}

std::optional<Moment> UnsetMemory::allocation_of(Address address) const {
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin() || !std::prev(after)->second.block.contains(address))
    return std::nullopt;
  return std::prev(after)->second.call;
}

std::string UnsetMemory::advice_for(Address address) const {
  return allocation_of(address)
             ? "allocate it with MEMF_CLEAR, or fill it before it is used"
             : "give it a value at the start: a real machine has there whatever was left in it";
}

Complaint* UnsetMemory::complain_of_read(UndefinedRead origin, std::string_view effect) {
  const Moment first = first_reads_.try_emplace(origin.address, origin.at).first->second;
  Complaint* complaint = context_.complaints.add(LintRule::UninitialisedRead, first);
  if (complaint == nullptr) return nullptr;
  complaint->say(fmt::format("nothing has loaded or written {}, and what is read there {}",
                             name_of_data(context_.header(), origin.address), effect),
                 advice_for(origin.address));
  return complaint;
}

}  // namespace latchtrace
