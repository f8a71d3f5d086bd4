#include <utility>

#include "lint/latches/blocked_interrupts.hpp"
#include "lint/latches/read_rules.hpp"
#include "lint/watchers.hpp"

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
class LatchWatcher : public Watcher {
 public:
  LatchWatcher(const Header& header, Complaints& complaints)
      : machine_(*header.machine),
        hardware_(collision_hardware(machine_)),
        line_length_(clocks_per_line(machine_)),
        history_(header, LatchHistory::Writes::All),
        tracker_(header),
        rules_(machine_, complaints),
        interrupts_(machine_, complaints) {
    for (const Latch& latch : machine_.latches) latches_.push_back({.next = {.latch = &latch}});
  }

  void watch(const FrameIndex& index) override {
    const Frame& frame = index.frame();
    frames_ = frame.number + 1;
    events_ = history_.events_of(frame);
    next_event_ = next_set_ = next_area_ = 0;
    for (Sprite& sprite : sprites_) sprite.was_multiplexed = std::exchange(sprite.showings, 0) > 1;
    next_step_ = 0;
    const std::span<const StepAccess> data = index.data();
    auto made = data.begin();
    for (const StepSpan& span : index.spans()) {
      want_step(frame, span.begin);
      for (; made != data.end() && made->step < span.end; ++made) follow(index, *made);
      want_step(frame, span.end - 1);
    }
    track_up_to(frame, frame.steps.size());
    catch_up(frame, ~0U);
    while (!reads_.empty() &&
           reads_.front().when.at.frame() + frames_followed <= frame.number + 1) {
      judge_oldest_read();
    }
  }

  void finish() override {
    while (!reads_.empty()) judge_oldest_read();
    rules_.finish();
    interrupts_.finish(frames_);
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

  void follow(const FrameIndex& index, StepAccess made) {
    const Access access = made.access;
    const Frame& frame = index.frame();
    if (is_step_wanted_ || tracker_.carries_in_processor()) track_up_to(frame, made.step);
    if (access.is_chip() ? matters(index, made) : access.is_write() && is_near_headers(access)) {
      const Step& step = frame.steps[made.step];
      catch_up(frame, step.offset + access.offset());
      next_step_ = std::max<std::size_t>(next_step_, made.step);
      on_access(access, {{frame.number, made.step}, step.pc, index.cycle(made)});
    } else if (!access.is_chip() && tracker_.may_concern(access)) {
      want_step(frame, made.step);
    }
  }

  // The Blitter's flag can mislead only while the Blitter is busy, and a wait does not look at it.
  [[nodiscard]] bool matters(const FrameIndex& index, StepAccess made) {
    if (made.access.is_write()) return true;
    const Latch* latch = index.facts(made.access.address()).latch;
    if (latch == nullptr || latch->clears != Clears::OnNextBlit) return latch != nullptr;
    if ((register_value(machine_, made.access) & hardware_.blitter_busy.bits) == 0) return false;
    const std::uint32_t offset = index.frame().steps[made.step].offset + made.access.offset();
    catch_up(index.frame(), offset);
    return last_read_event_ == index.cycle(made);
  }

  // Gives the tracker those steps before `step` that it needs, and lets `step` come next.
  void track_up_to(const Frame& frame, std::size_t step) {
    for (; next_step_ < step && (is_step_wanted_ || tracker_.carries_in_processor());
         ++next_step_) {
      tracker_.execute(frame, next_step_);
      is_step_wanted_ = false;
    }
    next_step_ = std::max(next_step_, step);
  }

  // It is given once all its accesses are known.
  void want_step(const Frame& frame, std::size_t step) {
    if (step < next_step_) return;
    track_up_to(frame, step);
    is_step_wanted_ = true;
  }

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
    if (event.kind == LatchEvent::Kind::Read) last_read_event_ = frame.cycle_of(event.offset);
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
    is_step_wanted_ = true;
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
  std::size_t next_step_ = 0;    // for the tracker
  bool is_step_wanted_ = false;  // by it, even if no register carries anything
  std::optional<Cycle> last_read_event_;
  std::uint64_t frames_ = 0;
};

}  // namespace

std::unique_ptr<Watcher> watch_latches(LintContext& context) {
  return std::make_unique<LatchWatcher>(context.header(), context.complaints);
}

}  // namespace latchtrace
