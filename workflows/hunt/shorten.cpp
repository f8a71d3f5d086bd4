#include "workflows/hunt/shorten.hpp"

#include <bit>
#include <map>

namespace latchtrace::hunt {

namespace {

using Simplification = void (*)(Controls&);

constexpr Simplification simplifications[] = {
    [](Controls& held) { held.keys.clear(); },
    [](Controls& held) { held.sticks[0] = 0; },
    [](Controls& held) { held.right = held.down = 0; },
    [](Controls& held) { held.buttons = 0; },
    [](Controls& held) { held.disk.reset(); },
    [](Controls& held) { held.sticks[1] &= Fire | Fire2; },
    [](Controls& held) { held.sticks[1] &= ~(Fire | Fire2); },
    [](Controls& held) { held.sticks[1] &= ~Fire2; },
};

class Shortener {
 public:
  Shortener(Moves moves, const Shortening& how) : best_(std::move(moves)), how_(how) {}

  Moves run() {
    cut_detours();
    for (Moves before; before != best_ && how_.may_go_on();) {
      before = best_;
      for (const Simplification simplify : simplifications) change(0, best_.size(), simplify);
      for (std::size_t size = std::bit_floor(best_.size()); size != 0; size /= 2)
        cut_stretches(size);
      for (std::size_t index = best_.size(); index-- > 0;) trim(index);
    }
    return best_;
  }

 private:
  struct Detour {
    std::size_t first;
    std::size_t end;
  };

  bool adopt(const Moves& moves) {
    Moves tidy = joined(moves, {});
    if (tidy == best_ || !how_.may_go_on()) return false;
    const std::optional<std::uint64_t> frames = how_.shows(tidy);
    if (frames) best_ = first_frames_of(tidy, *frames);
    return frames.has_value();
  }

  template <class Change>
  bool change(std::size_t first, std::size_t end, Change changed) {
    Moves moves = best_;
    for (std::size_t index = first; index < std::min(end, moves.size()); ++index) {
      if constexpr (std::is_invocable_v<Change, Move&>) {
        changed(moves[index]);
      } else {
        changed(moves[index].held);
      }
    }
    return adopt(moves);
  }

  // All at once if that works, and otherwise each half.
  void cut_detours() {
    std::map<std::uint64_t, std::size_t> last_visits;
    for (std::size_t at = 0; at < how_.situations.size(); ++at)
      last_visits[how_.situations[at]] = at;
    std::vector<Detour> detours;
    for (std::size_t at = 0; at < how_.situations.size(); ++at) {
      const std::size_t back = last_visits[how_.situations[at]];
      if (back > at) detours.push_back({at, back});
      at = back;
    }
    Moves moves = best_;
    cut_detours(moves, detours);
  }

  // A move that is cut stays in `moves` with no frames, so that the others keep their places.
  void cut_detours(Moves& moves, std::span<const Detour> detours) {
    if (detours.empty()) return;
    Moves without = moves;
    for (const Detour detour : detours) {
      for (std::size_t index = detour.first; index < detour.end; ++index) without[index].frames = 0;
    }
    if (adopt(without)) {
      moves = std::move(without);
    } else if (detours.size() > 1) {
      cut_detours(moves, detours.subspan(detours.size() / 2));
      cut_detours(moves, detours.first(detours.size() / 2));
    }
  }

  // Where the time itself is needed, the input in it may not be.
  void cut_stretches(std::size_t size) {
    for (std::size_t end = best_.size(); end != 0; end -= std::min(end, size)) {
      const std::size_t first = end - std::min(end, size);
      if (!change(first, end, [](Move& move) { move.frames = 0; }))
        change(first, end, [](Controls& held) { held = {}; });
    }
  }

  void trim(std::size_t index) {
    for (std::uint32_t cut = index < best_.size() ? std::bit_floor(best_[index].frames) : 0;
         cut != 0; cut /= 2) {
      change(index, index + 1, [&](Move& move) { move.frames -= move.frames > cut ? cut : 0; });
    }
    for (const Simplification simplify : simplifications) change(index, index + 1, simplify);
  }

  Moves best_;
  const Shortening& how_;
};

}  // namespace

Moves shortened(const Moves& moves, const Shortening& shortening) {
  return Shortener(moves, shortening).run();
}

}  // namespace latchtrace::hunt
