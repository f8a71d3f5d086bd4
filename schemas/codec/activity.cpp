#include "schemas/codec/activity.hpp"

#include <bit>
#include <utility>

#include "schemas/blit_area.hpp"
#include "schemas/codec/columns.hpp"

namespace latchtrace::codec {

namespace {

struct ActivityParts {
  ByteView edges;   // distances between the addresses where "written" begins and ends
  ByteView pcs;     // distances between the addresses that ran
  ByteView counts;  // each as its difference from the one before
};

ActivityParts split_activity(ByteView activity) {
  const std::uint64_t edges = take_varint(activity);
  const std::uint64_t pcs = take_varint(activity);
  if (edges > activity.size() || pcs > activity.size() - edges) malformed("a bad activity list");
  return {activity.first(edges), activity.subspan(edges, pcs), activity.subspan(edges + pcs)};
}

}  // namespace

void ActivityWriter::add_chip_writes(const Frame& frame) {
  for (const CopperWrite& write : frame.copper_writes)
    add_writes({write.address, write.address + 1});
  for (const Transfer& transfer : frame.transfers) {
    if (transfer.size != 0) add_writes({transfer.address, transfer.address + transfer.size - 1});
  }
  for (const Blit& blit : frame.blits) {
    if (const auto bounds = blit_bounds(blit, BlitChannel::D)) add_writes(*bounds);
  }
}

void ActivityWriter::add_writes(AddressRange range) {
  constexpr std::uint64_t all = ~std::uint64_t{0};
  const std::size_t last = std::min<std::size_t>(range.last, 64 * (written_.size() - 1) - 1);
  for (std::size_t at = range.first; at <= last; at = (at | 63U) + 1) {
    written_[at / 64] |= (all << (at % 64)) & (all >> (63 - std::min(last, at | 63U) % 64));
  }
}

Bytes ActivityWriter::take_writes() {
  Bytes edges;
  std::uint64_t carry = 0;
  std::size_t last_edge = 0;
  for (std::size_t i = 0; i < written_.size(); ++i) {
    if (written_[i] == 0 && carry == 0) continue;
    const std::uint64_t word = std::exchange(written_[i], 0);
    for (std::uint64_t changes = word ^ (word << 1U | carry); changes != 0;
         changes &= changes - 1) {
      const std::size_t edge = 64 * i + std::countr_zero(changes);
      append_varint(edges, edge - std::exchange(last_edge, edge));
    }
    carry = word >> 63U;
  }
  return edges;
}

std::vector<Bytes> ActivityWriter::take_parts() {
  Bytes edges = take_writes();
  Bytes pcs;
  Bytes counts;
  Address last_pc = 0;
  std::uint64_t last_count = 0;
  std::ranges::sort(executions_);
  for (auto entry = executions_.begin(); entry != executions_.end();) {
    const Address pc = entry->first;
    std::uint64_t count = 0;
    for (; entry != executions_.end() && entry->first == pc; ++entry) count += entry->second;
    append_varint(pcs, pc - std::exchange(last_pc, pc));
    append_varint(counts, zigzag(count - std::exchange(last_count, count)));
  }
  executions_.clear();
  Bytes sizes;
  append_varint(sizes, edges.size());
  append_varint(sizes, pcs.size());
  return {std::move(sizes), std::move(edges), std::move(pcs), std::move(counts)};
}

bool has_write(ByteView activity, AddressRange range) {
  ByteView edges = split_activity(activity).edges;
  for (std::uint64_t end = 0; !edges.empty();) {
    const std::uint64_t first = end + take_varint(edges);
    end = first + take_varint(edges);
    if (end > range.first) return first <= range.last;
  }
  return false;
}

std::uint64_t count_executions(ByteView activity, Address pc) {
  ActivityParts parts = split_activity(activity);
  for (std::uint64_t at = 0, count = 0; !parts.pcs.empty();) {
    at += take_varint(parts.pcs);
    count += unzigzag(take_varint(parts.counts));
    if (at >= pc) return at == pc ? count : 0;
  }
  return 0;
}

std::vector<Address> list_executed(ByteView activity) {
  std::vector<Address> addresses;
  Address at = 0;
  for (ByteView pcs = split_activity(activity).pcs; !pcs.empty();) {
    at += take_varint(pcs);
    addresses.push_back(at);
  }
  return addresses;
}

}  // namespace latchtrace::codec
