#include "workflows/hunt/node.hpp"

namespace latchtrace::hunt {

std::uint64_t Way::length() const { return (from ? from->length : 0) + length_of(moves); }

Moves Way::moves_since(const Node* node) const {
  Moves all;
  for (const Way* way = this;; way = &way->from->way) {
    all.insert(all.end(), way->moves.rbegin(), way->moves.rend());
    if (!way->from || way->from.get() == node) break;
  }
  std::ranges::reverse(all);
  return joined(all, {});
}

// A long way would overflow the stack if each node freed the one before it.
Node::~Node() {
  for (NodePointer before = std::move(way.from); before.use_count() == 1;)
    before = NodePointer(before->way.from);
}

}  // namespace latchtrace::hunt
