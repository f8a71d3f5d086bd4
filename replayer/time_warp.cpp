#include "replayer/time_warp.hpp"

#include <algorithm>

namespace latchtrace {

namespace {

using Drawn = std::vector<TimedStore>;

bool may_move(const CuedStore& store) { return store.by_main_program && !store.recurs; }

// The times count from the start of `frame`.
Drawn drawn_about(Film& film, std::uint64_t frame, std::uint64_t before, std::uint64_t after) {
  const Cycle origin = film.origin_of(frame);
  Drawn drawn;
  for (std::uint64_t made = frame - std::min(frame, before); made <= frame + after; ++made) {
    for (const CuedStore& store : film.stores(made)) {
      if (store.shows && may_move(store)) drawn.push_back({store.at - origin, store.access});
    }
  }
  return drawn;
}

struct Pairing {
  std::span<const TimedStore> own;
  std::span<const TimedStore> theirs;
};

// The longest stretch that is the same in both, and holds the first store of the frame.
Pairing common_stretch(const Drawn& own, const Drawn& theirs, Cycle farthest) {
  if (own.empty()) return {};
  const auto same = [&](const TimedStore& one, const TimedStore& another) {
    return one.access.address() == another.access.address() &&
           one.access.value() == another.access.value() && std::abs(one.at - another.at) < farthest;
  };
  const auto anchor =
      std::min(std::ranges::lower_bound(own, 0, {}, &TimedStore::at), own.end() - 1);
  Pairing best;
  for (auto partner = theirs.begin(); partner != theirs.end(); ++partner) {
    if (!same(*anchor, *partner)) continue;
    const auto last = std::mismatch(anchor, own.end(), partner, theirs.end(), same);
    const auto first = std::mismatch(std::make_reverse_iterator(anchor), own.rend(),
                                     std::make_reverse_iterator(partner), theirs.rend(), same);
    const Pairing found{{first.first.base(), last.first}, {first.second.base(), last.second}};
    if (found.own.size() > best.own.size()) best = found;
  }
  return best;
}

}  // namespace

std::optional<Picture> on_clock_of(Film& own, std::uint64_t frame, Film& theirs,
                                   std::uint64_t their_frame, std::uint64_t past, Cycle farthest) {
  // A store of the frame before may move into this one, and one of the next frame back into it.
  const std::uint64_t before = std::min<std::uint64_t>(past, 2);
  const Drawn own_drawn = drawn_about(own, frame, before, 1);
  const Drawn their_drawn = drawn_about(theirs, their_frame, before + 1, 2);
  const Pairing pairs = common_stretch(own_drawn, their_drawn, farthest);
  if (pairs.own.empty()) return std::nullopt;

  const Cycle origin = own.origin_of(frame);
  std::vector<TimedStore> stores;
  std::size_t next = 0;  // pair
  Cycle latest = 0;
  for (std::uint64_t made = frame - before; made <= frame + 1; ++made) {
    for (const CuedStore& store : own.stores(made)) {
      Cycle at = store.at;
      if (may_move(store)) {
        while (next + 1 < pairs.own.size() && pairs.own[next].at < at - origin) ++next;
        at = latest = std::max(latest, at + pairs.theirs[next].at - pairs.own[next].at);
      }
      stores.push_back({at, store.access});
    }
  }
  std::ranges::stable_sort(stores, {}, &TimedStore::at);
  return own.repainted(frame, frame - before, stores);
}

}  // namespace latchtrace
