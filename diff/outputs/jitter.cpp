#include "diff/outputs/jitter.hpp"

#include <algorithm>
#include <map>

#include "replayer/time_warp.hpp"

namespace latchtrace::outputs {

namespace {

using Pixels = std::vector<std::uint32_t>;
using Frames = Both<std::uint64_t>;

// An object that crosses the place where one run updates it is torn for a few frames, as it is in
// the other run a little sooner or later.
constexpr std::uint64_t recurring_tears = 12;  // frames
// A store that misses its line by a hair shows for the rest of a sprite, the tallest thing latched.
constexpr std::uint32_t lines_latched = 21;

// What the shifted stores of raster effects can have done to a line.
enum class Shift : std::uint8_t { None, Jitter, Displaced };

using Changes = std::map<Address, std::vector<const CuedStore*>>;

Changes register_changes(Film& film, std::uint64_t frame) {
  const Machine& machine = film.trace().machine();
  Changes changes;
  for (const CuedStore& store : film.stores(frame)) {
    if (store.shows && store.access.is_chip() && machine.shapes_picture(store.access.address())) {
      changes[machine.chip_register(store.access.address())].push_back(&store);
    }
  }
  return changes;
}

// A register that changes twice in a frame makes a raster effect. Each change must follow the same
// cue in both runs, by a delay that differs no more than the first run's effect wanders anyway.
std::vector<Shift> shifts_by_line(Both<Film*> films, Frames frames) {
  const Machine& machine = films.a->trace().machine();
  const Both<Cycle> origins{films.a->origin_of(frames.a), films.b->origin_of(frames.b)};
  Both<Changes> changes{register_changes(*films.a, frames.a), register_changes(*films.b, frames.b)};
  for (const auto& [address, stores] : changes.b) changes.a[address];
  std::vector<Shift> lines(machine.lines);
  const auto mark = [&](std::uint32_t one, std::uint32_t another, Shift shift) {
    const std::uint32_t last =
        std::max(one, another) + (shift == Shift::Jitter ? lines_latched : 1);
    for (std::uint32_t line = std::min(one, another); line <= last && line < lines.size(); ++line) {
      lines[line] = std::max(lines[line], shift);
    }
  };
  for (const auto& [address, in_a] : changes.a) {
    const std::vector<const CuedStore*>& in_b = changes.b[address];
    const bool splits_copper = !in_a.empty() && in_a.front()->splits_copper;
    if (std::max(in_a.size(), in_b.size()) < 2 && !splits_copper) continue;
    const auto same_value = [&, points = machine.selects_memory(address)](const CuedStore* a,
                                                                          const CuedStore* b) {
      return points || a->access.value() == b->access.value();
    };
    if (!std::ranges::equal(in_a, in_b, same_value)) {
      for (const auto* stores : {&in_a, &in_b}) {
        if (!stores->empty()) mark(stores->front()->line, stores->back()->line, Shift::Displaced);
      }
      continue;
    }
    for (std::size_t n = 0; n < in_a.size(); ++n) {
      const CuedStore& a = *in_a[n];
      const CuedStore& b = *in_b[n];
      if (a.at - origins.a == b.at - origins.b) continue;
      const bool jitters = a.cue.at - origins.a == b.cue.at - origins.b &&
                           std::max(a.delay, b.delay) - std::min(a.delay, b.delay) <= a.wander;
      // What is stored only once, as a screen is set up, is no effect.
      mark(a.line, b.line, jitters || !a.recurs ? Shift::Jitter : Shift::Displaced);
    }
  }
  return lines;
}

// Whether, wherever the two pictures differ, each shows what the other's run shows a frame sooner
// or later.
bool is_among(const Picture& a, const Picture& b,
              const Both<std::vector<const Pixels*>>& neighbours) {
  constexpr std::size_t longest_gap = 8;  // pixels, within one thing
  for (std::size_t first = 0; first < a.pixels.size(); ++first) {
    if (a.pixels[first] == b.pixels[first]) continue;
    const std::size_t line_end = first - first % a.width + a.width;
    std::size_t last = first;
    for (std::size_t at = first; at < line_end && at <= last + longest_gap; ++at) {
      if (a.pixels[at] != b.pixels[at]) last = at;
    }
    const auto is_in = [&](const Picture& own, const std::vector<const Pixels*>& theirs) {
      return std::ranges::any_of(theirs, [&](const Pixels* each) {
        return std::equal(&own.pixels[first], &own.pixels[last] + 1, &(*each)[first]);
      });
    };
    if (!is_in(a, neighbours.b) || !is_in(b, neighbours.a)) return false;
    first = last;
  }
  return true;
}

}  // namespace

std::optional<PixelDifference> difference_of(const Picture& a, const Picture& b) {
  std::optional<PixelDifference> found;
  for (std::size_t at = 0; at < a.pixels.size(); ++at) {
    if (a.pixels[at] == b.pixels[at]) continue;
    const auto x = static_cast<std::uint32_t>(at % a.width);
    const auto y = static_cast<std::uint32_t>(at / a.width);
    if (!found) found = {.left = x, .top = y, .right = x, .x = x, .y = y};
    ++found->count;
    found->left = std::min(found->left, x);
    found->right = std::max(found->right, x);
    found->bottom = y;
  }
  return found;
}

// Work that will outlast its cue runs free from the start.
bool JitterCheck::runs_free(Frames frames) const {
  return std::ranges::all_of(both_sides, [&](Side side) {
    const std::uint64_t frame = frames[side];
    std::optional<Cue> cue;
    for (std::uint64_t made = frame - std::min<std::uint64_t>(frame, 1);
         made <= frame + WaitFollower::longest_cued_frames + 1; ++made) {
      const bool is_near = made <= frame + 1;
      for (const CuedStore& store : films_[side]->stores(made)) {
        if (!store.shows || !(is_near || store.by_main_program)) continue;
        if (!store.cue.follows_beam) return is_near || cue.has_value();
        if (!is_near && store.cue != cue) return false;
        if (store.by_main_program && made <= frame) cue = store.cue;
      }
    }
    return false;
  });
}

// How many frames before these the earliest cue lies of a store that they may be the first to show.
std::uint64_t JitterCheck::lateness(Frames frames) const {
  std::uint64_t most = 1;
  for (const Side side : both_sides) {
    Film& film = *films_[side];
    const std::uint64_t frame = frames[side];
    for (std::uint64_t made = frame - std::min<std::uint64_t>(frame, 1); made <= frame; ++made) {
      for (const CuedStore& store : film.stores(made)) {
        while (store.shows && most < std::min<std::uint64_t>(frame, Film::frames_kept - 3) &&
               store.cue.at < film.origin_of(frame - most)) {
          ++most;
        }
      }
    }
  }
  return most;
}

// Where nothing was drawn at another time, a difference is one of value, however briefly it shows.
// Whatever the CPU does takes bus cycles from a blit, so with a Blitter any store counts.
bool JitterCheck::keep_same_time(Frames frames, std::uint64_t back) const {
  Both<std::vector<Cycle>> times;
  for (const Side side : both_sides) {
    Film& film = *films_[side];
    for (std::uint64_t made = frames[side] - back; made <= frames[side]; ++made) {
      for (const CuedStore& store : film.stores(made)) {
        if (store.shows || film.trace().machine().has_blitter)
          times[side].push_back(store.at - film.origin_of(made));
      }
    }
  }
  return times.a == times.b && back != 0 && !films_.a->blanks_anything();
}

// The proof: with every store made at its cue, the pixels that differ must agree.
std::optional<std::size_t> JitterCheck::check_values(Frames frames, std::uint64_t back) {
  for (std::uint64_t age = back + 1; age-- > 0;) {
    const Pixels& instant_a = films_.a->instant(frames.a - age, frames.a - back).pixels;
    const Pixels& instant_b = films_.b->instant(frames.b - age, frames.b - back).pixels;
    if (instant_a == instant_b) continue;
    const Pixels& a = films_.a->shown(frames.a).pixels;
    const Pixels& b = films_.b->shown(frames.b).pixels;
    for (std::size_t at = 0; at < a.size(); ++at) {
      if (a[at] != b[at] && instant_a[at] != instant_b[at]) return at;
    }
  }
  return std::nullopt;
}

// Only timing differs. That is still no jitter where a raster effect has moved, or where a pixel
// stays different although nothing there jitters.
std::optional<std::size_t> JitterCheck::check_times(Frames frames, std::uint64_t back) {
  const std::vector<Shift> shifts = shifts_by_line(films_, frames);
  const Picture& a = films_.a->shown(frames.a);
  const Picture& b = films_.b->shown(frames.b);
  for (std::size_t at = 0; at < a.pixels.size(); ++at) {
    if (a.pixels[at] == b.pixels[at]) continue;
    const auto stays = [&](Side side) {
      return back != 0 && films_[side]->shown(frames[side] - 1).pixels[at] ==
                              (side == Side::A ? a : b).pixels[at];
    };
    const auto is_fleeting = [&](Side side) {
      for (std::uint64_t age = 0; age <= back; ++age) {
        const Picture& instant = films_[side]->instant(frames[side] - age, frames[side] - back);
        if (instant.pixels[at] == (side == Side::A ? a : b).pixels[at]) return false;
      }
      return true;
    };
    const Shift shift = shifts[(a.first_line + at / a.width) % shifts.size()];
    if (shift != Shift::Jitter && std::ranges::all_of(both_sides, stays)) return at;
    if (shift == Shift::Displaced && std::ranges::any_of(both_sides, is_fleeting)) return at;
  }
  return std::nullopt;
}

// Code that is paced by a timer or a delay loop has no line to wait for. What it shows may come a
// frame sooner or later, and no more.
bool JitterCheck::is_shifted(Frames frames, std::uint64_t past) {
  const std::uint64_t back = std::min(past, lateness(frames));
  const auto shown = [&](Side side, std::uint64_t frame) -> const Picture& {
    return films_[side]->shown(frame);
  };
  const auto instant = [&](Side side, std::uint64_t frame) -> const Picture& {
    return films_[side]->instant(frame, frames[side] - back);
  };
  Both<std::optional<Picture>> warped;
  const auto holds_for = [&](auto picture_of) {
    Both<std::vector<const Pixels*>> neighbours;
    for (const Side side : both_sides) {
      if (warped[side]) neighbours[side].push_back(&warped[side]->pixels);
      if (back != 0) neighbours[side].push_back(&picture_of(side, frames[side] - 1).pixels);
      if (frames[side] + 1 < films_[side]->trace().summary().frames)
        neighbours[side].push_back(&picture_of(side, frames[side] + 1).pixels);
    }
    return is_among(picture_of(Side::A, frames.a), picture_of(Side::B, frames.b), neighbours);
  };
  if (holds_for(shown)) return true;
  // The beam may have met a state between two others, which the instant pictures never show.
  if (instant(Side::A, frames.a).pixels != instant(Side::B, frames.b).pixels && holds_for(instant))
    return true;
  // The other run goes through that state too, and would show it at this one's pace.
  const auto farthest =
      static_cast<Cycle>(longest_jitter * films_.a->trace().machine().frame_clocks());
  for (const Side side : both_sides) {
    warped[side] = on_clock_of(*films_[side], frames[side], *films_[other(side)],
                               frames[other(side)], past, farthest);
  }
  return holds_for(shown);
}

// A thing is whole if all of it is shown as it was after one cue.
void JitterCheck::count_tears(Frames frames, std::uint64_t back, const PixelDifference& pixels) {
  constexpr std::size_t tile_height = 4;
  const Picture& a = films_.a->shown(frames.a);
  const std::size_t tile_width = 8 * a.pixels_per_x;
  const std::size_t columns = (a.width + tile_width - 1) / tile_width;
  const std::size_t tiles = columns * ((a.height + tile_height - 1) / tile_height);
  const auto differ = [&](std::size_t tile, const Picture& one, const Picture& another) {
    const std::size_t x = tile % columns * tile_width;
    const std::size_t top = tile / columns * tile_height;
    for (std::size_t y = top; y < std::min<std::size_t>(top + tile_height, a.height); ++y) {
      const std::uint32_t* row = &one.pixels[y * a.width + x];
      if (!std::equal(row, row + std::min(tile_width, a.width - x),
                      &another.pixels[y * a.width + x]))
        return true;
    }
    return false;
  };
  const auto instant = [&](Side side, std::uint64_t age) -> const Picture& {
    return films_[side]->instant(frames[side] - age, frames[side] - back);
  };
  const auto is_seed = [&](std::size_t tile) { return differ(tile, a, films_.b->shown(frames.b)); };

  Both<bool> torn{}, alone{};
  std::vector<bool> seen(tiles);
  const std::size_t end = std::min(tiles, (pixels.bottom / tile_height + 1) * columns);
  for (std::size_t seed = pixels.top / tile_height * columns; seed < end; ++seed) {
    if (seen[seed] || !is_seed(seed)) continue;
    std::vector<std::size_t> thing{seed};
    seen[seed] = true;
    for (std::size_t next = 0; next < thing.size(); ++next) {
      for (const std::size_t tile :
           {thing[next] - 1, thing[next] + 1, thing[next] - columns, thing[next] + columns}) {
        if (tile >= tiles || seen[tile]) continue;
        if (!is_seed(tile) && !differ(tile, instant(Side::A, 0), instant(Side::A, 1))) continue;
        seen[tile] = true;
        thing.push_back(tile);
      }
    }
    Both<bool> whole{};
    for (const Side side : both_sides) {
      for (std::uint64_t age = 0; age <= back && !whole[side]; ++age) {
        whole[side] = std::ranges::none_of(thing, [&](std::size_t tile) {
          return differ(tile, films_[side]->shown(frames[side]), instant(side, age));
        });
      }
    }
    for (const Side side : both_sides) {
      torn[side] = torn[side] || !whole[side];
      alone[side] = alone[side] || (!whole[side] && whole[other(side)]);
    }
  }
  for (const Side side : both_sides) {
    Tears& tears = tears_[side];
    tears.frames += torn[side] ? 1 : 0;
    tears.alone += alone[side] ? 1 : 0;
    if (alone[side] && !tears.first_alone) tears.first_alone = {.frame = frames, .pixels = pixels};
  }
}

std::optional<OutputDifference> JitterCheck::recurring_tear() const {
  constexpr std::uint64_t now_and_then = 4;  // times rarer
  for (const Side side : both_sides) {
    const Tears& tears = tears_[side];
    if (tears.alone < recurring_tears || now_and_then * tears_[other(side)].frames > tears.alone)
      continue;
    std::optional<OutputDifference> tear = tears.first_alone;
    tear->pixels->by_timing = true;
    tear->detail = fmt::format("the beam tears moving graphics in {} frames of {{{}}} alone",
                               tears.alone, side == Side::A ? 0 : 1);
    return tear;
  }
  return std::nullopt;
}

std::optional<PixelDifference> JitterCheck::check(Frames frames, std::uint64_t past) {
  const std::uint64_t back = std::min(past, lateness(frames));
  for (std::uint64_t age = back; age > 0; --age) {
    for (const Side side : both_sides) films_[side]->shown(frames[side] - age);
  }
  const Picture& picture = films_.a->shown(frames.a);
  std::optional<PixelDifference> pixels = difference_of(picture, films_.b->shown(frames.b));
  if (!pixels || keep_same_time(frames, back)) return pixels;

  std::optional<std::size_t> fault = check_values(frames, back);
  if (!fault && !films_.a->blanks_anything()) {
    fault = check_times(frames, back);
    pixels->by_timing = true;
    if (!fault && back != 0) count_tears(frames, back, *pixels);
  }
  if (fault && runs_free(frames) && is_shifted(frames, past)) fault.reset();
  if (fault) {
    pixels->x = *fault % picture.width;
    pixels->y = *fault / picture.width;
    return pixels;
  }
  if (first_store_) return std::nullopt;
  std::uint32_t nearest = ~0U;
  for (const CuedStore& store : films_.b->stores(frames.b)) {
    const auto distance = static_cast<std::uint32_t>(
        std::abs(static_cast<int>(store.line - picture.first_line - pixels->y)));
    if (store.shows && distance < nearest)
      std::tie(nearest, first_store_) = std::pair(distance, store.step);
  }
  return std::nullopt;
}

}  // namespace latchtrace::outputs
