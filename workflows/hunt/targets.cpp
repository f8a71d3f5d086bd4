#include "workflows/hunt/targets.hpp"

#include <deque>

#include "diff/programs/edits.hpp"

namespace latchtrace::hunt {

namespace {

using programs::Image;
using programs::Unit;

// Further than this, nearness says nothing.
constexpr unsigned furthest = 8;

// Backwards along branches, jumps and calls. Bytes that are not known to be code are read as if
// they were, since that is how code looks which only a pointer leads to.
Distances distances_to(const Image& image, std::span<const Address> targets) {
  std::unordered_multimap<Address, const Unit*> ways_to;
  for (const Unit& unit : image.units()) {
    if (unit.kind == Unit::Kind::Fill) continue;
    if (programs::falls_through(unit.flow)) ways_to.emplace(unit.end(), &unit);
    if (unit.flow == isa::Flow::Next) continue;
    if (const auto target = fixed_target(image.instruction(unit.address)))
      ways_to.emplace(*target, &unit);
  }
  Distances distances;
  std::deque<std::pair<Address, unsigned>> waiting;
  for (const Address target : targets) waiting.emplace_back(target, 0);
  while (!waiting.empty()) {
    const auto [pc, distance] = waiting.front();
    waiting.pop_front();
    if (distance > furthest || !distances.emplace(pc, distance).second) continue;
    for (auto [way, end] = ways_to.equal_range(pc); way != end; ++way) {
      if (way->second->flow == isa::Flow::Branch) {
        waiting.emplace_back(way->second->address, distance + 1);
      } else {
        waiting.emplace_front(way->second->address, distance);
      }
    }
  }
  return distances;
}

// The partners of the nearest paired units before and after one of `side`, or of itself.
std::vector<std::uint32_t> counterparts(const programs::Pairing& pairing, Side side,
                                        std::size_t unit) {
  constexpr std::size_t longest_insertion = 256;  // in units; its ends stand for a longer one
  const std::vector<std::uint32_t>& partners = pairing.partner[side];
  std::vector<std::uint32_t> found;
  for (const std::size_t direction : {~std::size_t{0}, std::size_t{1}}) {
    std::size_t at = unit;
    for (std::size_t n = 0; n < longest_insertion && at < partners.size(); ++n, at += direction) {
      if (partners[at] == programs::Pairing::none) continue;
      found.push_back(partners[at]);
      break;
    }
  }
  return found;
}

}  // namespace

Both<Targets> targets_of_edits(const Trace& a, const Trace& b) {
  const Both<Image> images{Image(a), Image(b)};
  if (images.a.is_unpacked() != images.b.is_unpacked()) return {};
  const programs::Pairing pairing = programs::pair_images(images.a, images.b);
  const auto edits = programs::find_edits(images.a, images.b, pairing);
  Both<Targets> targets;
  bool are_all = !images.a.is_unpacked() && !(edits.a.empty() && edits.b.empty());
  for (const Side side : both_sides) {
    for (const programs::Edit& edit : edits[side]) {
      const std::optional<std::size_t> unit = images[side].unit_at(edit.range.first);
      if (!unit) continue;
      are_all &= images[side].units()[*unit].is_code();
      targets[side].instructions.push_back(images[side].units()[*unit].address);
      for (const std::uint32_t partner : counterparts(pairing, side, *unit))
        targets[other(side)].instructions.push_back(images[other(side)].units()[partner].address);
    }
  }
  for (const Side side : both_sides) {
    targets[side].distances = distances_to(images[side], targets[side].instructions);
    targets[side].are_all = are_all;
  }
  return targets;
}

Targets target_at(const Trace& run, Address pc) {
  Targets targets{.instructions = {pc}};
  targets.distances = distances_to(Image(run), targets.instructions);
  return targets;
}

}  // namespace latchtrace::hunt
