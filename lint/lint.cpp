#include "lint/lint.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "lint/blocked_interrupts.hpp"
#include "lint/read_rules.hpp"
#include "schemas/read_ahead.hpp"

namespace latchtrace {

namespace {

constexpr std::uint64_t frames_followed = 2;    // a read's value may be tested in the next frame
constexpr std::uint32_t stride_of_a_frame = 8;  // pixels: a sprite that moves further is placed
constexpr Cycle lines_to_collide = 2;

// Whether a sprite at `position` is well away from `hit`. Only the low bytes are known.
bool is_away(std::uint32_t position, std::uint32_t size, std::uint32_t hit) {
  return static_cast<std::uint8_t>(hit - position + stride_of_a_frame) >
         size + 2 * stride_of_a_frame;
}

// Goes through a run in order of time, and hands each latch read to the rules with all that
// happened before it and all that became of its value.
class LatchWatcher {
 public:
  explicit LatchWatcher(const Header& header)
      : machine_(*header.machine),
        hardware_(collision_hardware(machine_)),
        line_length_(clocks_per_line(machine_)),
        history_(header, LatchHistory::Writes::All),
        tracker_(header),
        rules_(machine_, complaints_),
        interrupts_(machine_, complaints_) {
    for (const Latch& latch : machine_.latches) latches_.push_back({.next = {.latch = &latch}});
  }

  void watch(const Frame& frame) {
    events_ = history_.events_of(frame);
    next_event_ = next_set_ = next_area_ = 0;
    for (Sprite& sprite : sprites_) sprite.was_multiplexed = std::exchange(sprite.showings, 0) > 1;
    for (std::size_t n = 0; n < frame.steps.size(); ++n) {
      const Step& step = frame.steps[n];
      for (const Access access : frame.accesses_of(step)) {
        if (!access.is_chip() && !(access.is_write() && is_near_headers(access))) continue;
        const std::uint32_t offset = step.offset + access.offset();
        catch_up(frame, offset);
        on_access(access, {{frame.number, n}, step.pc, frame.cycle_of(offset)});
      }
      tracker_.execute(frame, n);
    }
    catch_up(frame, ~0U);
    while (!reads_.empty() &&
           reads_.front().when.at.frame() + frames_followed <= frame.number + 1) {
      judge_oldest_read();
    }
  }

  const Complaints& finish(std::uint64_t frames) {
    while (!reads_.empty()) judge_oldest_read();
    rules_.finish();
    interrupts_.finish(frames);
    return complaints_;
  }

 private:
  struct WatchedLatch {
    LatchRead next;            // fills up until the latch is read
    std::vector<Hit> emptied;  // by the last read that found any
    Cycle last_read = 0;
  };

  struct Sprite {
    Address header = 0;
    std::uint32_t height = 0;
    unsigned showings = 0;  // in this frame
    bool was_multiplexed = false;
  };

  void catch_up(const Frame& frame, std::uint32_t offset) {
    const auto display_until = [&](std::uint32_t until) {
      while (next_area_ < frame.displayed.size() && frame.displayed[next_area_].offset <= until) {
        on_display(frame, frame.displayed[next_area_++]);
      }
    };
    for (; next_event_ < events_.size() && events_[next_event_].offset <= offset; ++next_event_) {
      display_until(events_[next_event_].offset);
      on_event(frame, events_[next_event_]);
    }
    display_until(offset);
    for (; next_set_ < frame.latch_sets.size() && frame.latch_sets[next_set_].offset <= offset;
         ++next_set_) {
      if (frame.latch_sets[next_set_].address != hardware_.odd_sprite_switches) continue;
      for (WatchedLatch& latch : latches_) {
        if (latch.next.latch->clears == Clears::OnRead)
          latch.next.left_out.push_back(frame.latch_sets[next_set_]);
      }
    }
  }

  void on_event(const Frame& frame, const LatchEvent& event) {
    interrupts_.on_event(event, {{frame.number, event.step.value_or(0)},
                                 event.step ? frame.steps[*event.step].pc : 0,
                                 frame.cycle_of(event.offset)});
    LatchRead& next = latches_[event.latch - machine_.latches.data()].next;
    next.acknowledged |= event.named;
    if (event.collision && event.latch->clears == Clears::OnRead)
      next.hits.push_back({*event.collision, frame.number});
  }

  void on_display(const Frame& frame, const Displayed& area) {
    if (area.layer != Layer::Sprite || area.number >= object::sprite_count) return;
    Sprite& sprite = sprites_.at(area.number);
    sprite.height = split_into_rows(area, hardware_.sprite_row_size).rows
                    << (tall_sprites_ >> area.number & 1U);
    ++sprite.showings;
    on_placing(area.number, Control::Role::SpriteY, machine_.beam(frame.timing, area.offset).line,
               std::nullopt);
    if (hardware_.sprite_header_size != 0) {
      sprite.header = area.address - hardware_.sprite_header_size;
      headers_ = {std::min(headers_.first, sprite.header),
                  std::max(headers_.last, sprite.header + 1)};
    }
    const Cycle start = frame.cycle_of(area.offset);
    drawing_until_ = std::max(drawing_until_, start + sprite.height * line_length_);
    for (WatchedLatch& latch : latches_) {
      latch.next.sprites_begun |= 1U << area.number;
      latch.next.sprites_drawn = true;
    }
  }

  [[nodiscard]] bool is_near_headers(Access access) const {
    return headers_.overlaps(access.range());
  }

  void on_access(Access access, const Occasion& when) {
    if (!access.is_chip()) return on_header_write(access, when);
    const Address address = machine_.chip_register(access.address());
    if (access.is_write()) return on_register_write(address, access.value(), when);
    for (WatchedLatch& latch : latches_) {
      if (latch.next.latch->address == address) on_read(latch, access, when);
    }
  }

  void on_read(WatchedLatch& latch, Access access, const Occasion& when) {
    LatchRead read = std::exchange(latch.next, {.latch = latch.next.latch});
    read.when = when;
    read.value = register_value(machine_, access);
    read.follows_blit = has_blitted_;
    const Cycle drawn =
        std::min(drawing_until_, when.cycle) - std::exchange(latch.last_read, when.cycle);
    read.sprites_drawn |= drawn > lines_to_collide * line_length_;
    for (Hit& hit : read.hits) {
      hit.is_multiplexed = (hit.set.objects & multiplexed_sprites()) != 0;
      read.value |= hit.set.bits;  // reading one byte empties the other too
    }
    if (!read.hits.empty()) latch.emptied = read.hits;
    tracker_.add_read(access);
    reads_.push_back(std::move(read));
  }

  void on_register_write(Address address, std::uint32_t value, const Occasion& when) {
    interrupts_.on_write(address, value, when);
    has_blitted_ |= address == hardware_.blitter_start;
    if (address == hardware_.wide_sprites) wide_sprites_ = value;
    if (address == hardware_.tall_sprites) tall_sprites_ = value;
    const auto control = std::ranges::find(hardware_.controls, address, &Control::address);
    if (control == hardware_.controls.end()) return;
    if (control->role == Control::Role::SpriteX || control->role == Control::Role::SpriteY) {
      on_placing(std::countr_zero(control->objects), control->role, value, when.at);
    }
  }

  void on_header_write(Access access, const Occasion& when) {
    for (unsigned n = 0; n < object::sprite_count; ++n) {
      const Address header = sprites_.at(n).header;
      if (access.address() == header) {
        on_placing(n, Control::Role::SpriteY, access.value() >> (access.is_word() ? 8U : 0U),
                   when.at);
      }
      if (access.range().last == header + 1) {
        on_placing(n, Control::Role::SpriteX, 2 * access.value(), when.at);
      }
    }
  }

  void on_placing(unsigned number, Control::Role axis, std::uint32_t position,
                  std::optional<Moment> by) {
    const Sprite& sprite = sprites_.at(number);
    const std::uint32_t width = (8 * hardware_.sprite_row_size / hardware_.sprite_planes)
                                << (wide_sprites_ >> number & 1U);
    const auto leaves = [&](const Hit& hit) {
      return (hit.set.objects >> number & 1U) != 0 &&
             (axis == Control::Role::SpriteX ? is_away(position, width, hit.set.x)
                                             : is_away(position, sprite.height, hit.set.line));
    };
    for (WatchedLatch& latch : latches_) {
      latch.next.sprites_placed |=
          !sprite.was_multiplexed && std::ranges::any_of(latch.emptied, leaves);
      for (Hit& hit : latch.next.hits) {
        if (hit.is_left || !leaves(hit)) continue;
        hit.is_left = true;
        hit.left_by = by;
      }
    }
  }

  [[nodiscard]] std::uint32_t multiplexed_sprites() const {
    std::uint32_t found = 0;
    for (unsigned n = 0; n < object::sprite_count; ++n) {
      if (sprites_.at(n).was_multiplexed || sprites_.at(n).showings > 1) found |= 1U << n;
    }
    return found;
  }

  void judge_oldest_read() {
    reads_.front().uses = tracker_.retire();
    rules_.judge(reads_.front());
    reads_.pop_front();
  }

  const Machine& machine_;
  const CollisionHardware& hardware_;
  Cycle line_length_;
  Complaints complaints_;
  LatchHistory history_;
  BitTracker tracker_;
  ReadRules rules_;
  BlockedInterrupts interrupts_;

  std::vector<WatchedLatch> latches_;
  std::deque<LatchRead> reads_;  // whose values are still being followed
  std::array<Sprite, object::sprite_count> sprites_;
  AddressRange headers_{~Address{0}, 0};  // spans those of all sprites
  Cycle drawing_until_ = 0;
  std::uint32_t wide_sprites_ = 0;
  std::uint32_t tall_sprites_ = 0;
  bool has_blitted_ = false;
  std::vector<LatchEvent> events_;  // of this frame
  std::size_t next_event_ = 0;
  std::size_t next_set_ = 0;
  std::size_t next_area_ = 0;
};

Point lint_point(History& history, Moment at, const Latch* latch) {
  Point point = history.point(at);
  const Frame& frame = history.frame(at.frame());
  for (const Access access : frame.accesses_of(frame.steps[at.step()])) {
    if (!access.is_chip() || history.machine().latch_at(access.address()) != latch) continue;
    point.value = access.value();
    point.address = access.address();
    point.target = latch->name;
    break;
  }
  return point;
}

std::vector<LintFinding> findings_of(const Trace& trace, const Complaints& complaints) {
  History history(trace);
  std::vector<LintFinding> findings;
  for (const auto& [key, complaint] : complaints.all()) {
    LintFinding& finding = findings.emplace_back(complaint.finding);
    finding.at = lint_point(history, complaint.at, finding.latch);
    if (complaint.related) finding.related = lint_point(history, *complaint.related, finding.latch);
  }
  std::ranges::stable_sort(findings, {}, [](const LintFinding& f) { return f.at.instruction; });
  std::vector<Point*> points;
  for (LintFinding& finding : findings) {
    points.push_back(&finding.at);
    if (finding.related) points.push_back(&*finding.related);
  }
  count_occurrences(trace, points);
  return findings;
}

}  // namespace

std::vector<LintFinding> lint(const Trace& trace, const Progress& progress) {
  const Coverage& coverage = trace.header().coverage;
  if (!coverage.chips || !coverage.accesses || !coverage.code || !coverage.beam) {
    fail(
        "{}: lint needs every bus access and every collision, and this trace from {} lacks them; "
        "record the program with latchtrace",
        printable(trace.name()), printable(trace.header().producer));
  }
  LatchWatcher watcher(trace.header());
  ReadAhead reader(trace);
  const std::uint64_t frames = trace.summary().frames;
  for (Frame frame; reader.next(frame);) {
    watcher.watch(frame);
    progress.advance(frame.number + 1, frames);
  }
  return findings_of(trace, watcher.finish(frames));
}

}  // namespace latchtrace
