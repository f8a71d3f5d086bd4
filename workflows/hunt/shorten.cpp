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

// What one line of a script can say. It is copied from one set of controls to another.
using Part = void (*)(Controls& to, const Controls& from);

constexpr Part parts[] = {
    [](Controls& to, const Controls& from) { to.keys = from.keys; },
    [](Controls& to, const Controls& from) { to.sticks[0] = from.sticks[0]; },
    [](Controls& to, const Controls& from) { to.sticks[1] = from.sticks[1]; },
    [](Controls& to, const Controls& from) { to.buttons = from.buttons; },
    [](Controls& to, const Controls& from) { to.disk = from.disk; },
    [](Controls& to, const Controls& from) {
      to.right = from.right;
      to.down = from.down;
    },
};

struct Line {
  std::uint64_t first = 0;  // frame
  std::uint64_t end = 0;
  Controls held;
};

std::vector<Line> lines_of(const Moves& moves, Part part) {
  std::vector<Line> lines;
  std::uint64_t frame = 0;
  for (const Move& move : moves) {
    Line line{frame, frame += move.frames};
    part(line.held, move.held);
    if (!lines.empty() && lines.back().end == line.first && lines.back().held == line.held) {
      lines.back().end = line.end;
    } else if (line.held != Controls{}) {
      lines.push_back(line);
    }
  }
  return lines;
}

std::size_t line_count(const Moves& moves) {
  std::size_t count = 0;
  for (const Part part : parts) count += lines_of(moves, part).size();
  return count;
}

// With the line in place of what that part was in its frames.
Moves with_line(const Moves& moves, Part part, const Line& line) {
  Moves within = after_frames(first_frames_of(moves, line.end), line.first);
  for (Move& move : within) part(move.held, line.held);
  return joined(joined(first_frames_of(moves, line.first), within), after_frames(moves, line.end));
}

class Shortener {
 public:
  Shortener(Moves moves, const Shortening& how) : best_(std::move(moves)), how_(how) {}

  Moves shorten(std::span<const std::uint64_t> situations) {
    cut_detours(situations);
    for (Moves before; before != best_ && how_.may_go_on();) {
      before = best_;
      for (const Simplification simplify : simplifications) change(0, best_.size(), simplify);
      for (std::size_t size = std::bit_floor(best_.size()); size != 0; size /= 2)
        cut_stretches(size);
      for (const Part part : parts) join_lines(part);
      for (std::size_t index = best_.size(); index-- > 0;) trim(index);
    }
    return best_;
  }

  Moves drop_needless_lines() {
    for (Moves before; before != best_ && how_.may_go_on();) {
      before = best_;
      for (const Part part : parts) drop_lines(part);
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
    if (tidy == best_ || line_count(tidy) > line_count(best_) || !how_.may_go_on()) return false;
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
  void cut_detours(std::span<const std::uint64_t> situations) {
    std::map<std::uint64_t, std::size_t> last_visits;
    for (std::size_t at = 0; at < situations.size(); ++at) last_visits[situations[at]] = at;
    std::vector<Detour> detours;
    for (std::size_t at = 0; at < situations.size(); ++at) {
      const std::size_t back = last_visits[situations[at]];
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

  // The last first, which take the fewest frames to try.
  void drop_lines(Part part) {
    const std::vector<Line> lines = lines_of(best_, part);
    for (std::size_t n = lines.size(); n-- > 0;)
      adopt(with_line(best_, part, {lines[n].first, lines[n].end}));
  }

  // One line may do the work of two, by going on through the next.
  void join_lines(Part part) {
    std::vector<Line> lines = lines_of(best_, part);
    for (std::size_t n = lines.size(); n-- > 1;) {
      Line longer = lines[n - 1];
      longer.end = lines[n].end;
      if (adopt(with_line(best_, part, longer))) lines[n - 1] = longer;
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

Moves shortened(const Moves& moves, std::span<const std::uint64_t> situations,
                const Shortening& shortening) {
  return Shortener(moves, shortening).shorten(situations);
}

Moves without_needless_lines(const Moves& moves, const Shortening& shortening) {
  return Shortener(moves, shortening).drop_needless_lines();
}

}  // namespace latchtrace::hunt
