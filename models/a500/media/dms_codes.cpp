#include "models/a500/media/dms_codes.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace latchtrace::a500 {

unsigned BitReader::take(unsigned count) {
  // DiskMasher leaves out the last bits of a track if they are zero.
  constexpr std::size_t slack = 4;
  unsigned value = 0;
  for (; count > 0; --count, ++position_) {
    const std::size_t at = position_ / 8;
    if (at >= bytes_.size() + slack) fail("its packed data ends too soon");
    value = 2 * value + (at < bytes_.size() ? (bytes_[at] >> (7 - position_ % 8)) & 1U : 0);
  }
  return value;
}

PrefixCode::PrefixCode(const Bytes& lengths) {
  for (unsigned length = 1; length < counts_.size(); ++length) {
    for (unsigned symbol = 0; symbol < lengths.size(); ++symbol) {
      if (lengths[symbol] != length) continue;
      symbols_.push_back(symbol);
      ++counts_[length];
    }
  }
}

PrefixCode PrefixCode::read(BitReader& bits, unsigned count_width, unsigned length_width) {
  Bytes lengths(bits.take(count_width));
  for (std::uint8_t& length : lengths) length = bits.take(length_width);
  PrefixCode code(lengths);
  if (lengths.empty()) {
    code.counts_[0] = 1;
    code.symbols_ = {bits.take(count_width)};
  }
  return code;
}

unsigned PrefixCode::decode(BitReader& bits) const {
  std::uint64_t rank = 0;  // among the codes of this length and the starts of longer ones
  std::size_t shorter = 0;
  for (const unsigned count : counts_) {
    if (rank < count) return symbols_[shorter + rank];
    shorter += count;
    rank = 2 * (rank - count) + bits.take(1);
  }
  fail("its packed data has a code that stands for nothing");
}

AdaptiveCode::AdaptiveCode(unsigned symbol_count) : parents_(2 * symbol_count - 1) {
  for (unsigned symbol = 0; symbol < symbol_count; ++symbol) nodes_.push_back({1, symbol, true});
  grow_from_leaves();
}

void AdaptiveCode::grow_from_leaves() {
  for (unsigned first = 0; nodes_.size() < parents_.size(); first += 2) {
    const unsigned weight = nodes_[first].weight + nodes_[first + 1].weight;
    nodes_.insert(std::ranges::upper_bound(nodes_, weight, {}, &Node::weight),
                  {weight, first, false});
  }
  for (std::size_t at = 0; at < nodes_.size(); ++at) adopt_children(at);
}

void AdaptiveCode::adopt_children(std::size_t parent) {
  const Node& node = nodes_[parent];
  if (!node.is_leaf) parents_[node.value] = parents_[node.value + 1] = parent;
}

// A node that outgrows its equals changes places with the last of them.
void AdaptiveCode::count(std::size_t leaf) {
  const std::size_t root = nodes_.size() - 1;
  for (std::size_t at = leaf; at != root; at = parents_[at]) {
    const std::size_t from = at;
    while (nodes_[at + 1].weight == nodes_[from].weight) ++at;
    ++nodes_[from].weight;
    std::swap(nodes_[from], nodes_[at]);
    adopt_children(from);
    adopt_children(at);
  }
  ++nodes_[root].weight;
}

unsigned AdaptiveCode::decode(BitReader& bits) {
  constexpr unsigned heaviest = 0x8000;
  std::size_t at = nodes_.size() - 1;
  while (!nodes_[at].is_leaf) at = nodes_[at].value + bits.take(1);
  const unsigned symbol = nodes_[at].value;
  if (nodes_.back().weight == heaviest) {
    std::erase_if(nodes_, [](const Node& node) { return !node.is_leaf; });
    for (Node& leaf : nodes_) leaf.weight = (leaf.weight + 1) / 2;
    grow_from_leaves();
    const auto is_it = [&](const Node& node) { return node.is_leaf && node.value == symbol; };
    at = std::ranges::find_if(nodes_, is_it) - nodes_.begin();
  }
  count(at);
  return symbol;
}

}  // namespace latchtrace::a500
