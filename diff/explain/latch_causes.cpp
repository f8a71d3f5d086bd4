#include "diff/explain/latch_causes.hpp"

#include <fmt/core.h>

#include <utility>

#include "diff/explain/collision_hardware.hpp"
#include "diff/explain/run_pair.hpp"
#include "diff/explain/scene_differences.hpp"
#include "diff/explain/wording.hpp"

namespace latchtrace {

namespace {

template <class Row>
struct Dated {
  Row row;
  BeamTime time;
  Moment at;
  Cycle cycle;
};

struct LatchAccess {
  Address pc;
  std::uint32_t value;
};

// The last things that happened to one bit of a latch before a read.
struct BitStory {
  std::optional<Dated<LatchSet>> hit;
  std::optional<Dated<LatchAccess>> emptying;  // an access that found the bit set, and cleared it
  std::optional<Dated<LatchAccess>> previous;  // any that would have cleared it
  std::optional<Dated<Blit>> blit;
  std::optional<Dated<LatchSet>> late_hit;  // after the read, in its frame
  Cycle read_cycle = 0;
};

class StoryReader {
 public:
  StoryReader(History& history, const Latch& latch, std::uint32_t bit, Moment read)
      : history_(history), latch_(latch), bit_(bit), read_(read) {}

  // Goes back, twice as far each time, until the story has a beginning.
  BitStory read(bool bit_is_set) {
    const std::size_t last = history_.chunk_of(read_.frame());
    const std::uint32_t end = offset_of_read();
    for (std::size_t chunks = 1;; chunks *= 2) {
      story_ = {};
      LatchHistory latches(history_.header(), LatchHistory::Writes::All);
      const std::size_t first = last + 1 - std::min(chunks, last + 1);
      for (std::size_t chunk = first; chunk <= last; ++chunk) {
        history_.scan(chunk, read_.frame(), [&](const Frame& frame) {
          follow(frame, latches.events_of(frame), frame.number == read_.frame() ? end : ~0U);
        });
      }
      const bool has_beginning = story_.blit || (story_.previous && (story_.hit || !bit_is_set));
      if (has_beginning || first == 0 || history_.is_spent()) return story_;
    }
  }

 private:
  std::uint32_t offset_of_read() {
    const Frame& frame = history_.frame(read_.frame());
    const Step& step = frame.steps[read_.step()];
    const std::span<const Access> accesses = frame.accesses_of(step);
    const auto read = std::ranges::find_if(accesses, &Access::is_chip);
    return step.offset + (read == accesses.end() ? 0 : read->offset());
  }

  void follow(const Frame& frame, const std::vector<LatchEvent>& events, std::uint32_t end) {
    story_.read_cycle = frame.cycle_of(end);
    for (const LatchEvent& event : events) {
      if (event.latch != &latch_) continue;
      if (event.step && Moment(frame.number, *event.step) < read_) note_access(frame, event);
      if (!event.collision || (event.bits & bit_) == 0) continue;
      // An interrupt's bit stands for every bit of the latch that raised it.
      const std::uint32_t bits = event.collision->address == latch_.address ? bit_ : ~0U;
      const auto hit =
          dated(frame, event.offset, narrowed(history_.machine(), *event.collision, bits));
      if (event.offset <= end) {
        story_.hit = hit;
      } else if (!story_.late_hit) {
        story_.late_hit = hit;
      }
    }
    for (const Blit& blit : frame.blits) {
      if (latch_.clears != Clears::OnNextBlit || blit.offset > end) break;
      story_.blit = dated(frame, blit.offset, blit);
    }
  }

  void note_access(const Frame& frame, const LatchEvent& event) {
    const auto access =
        dated(frame, event.offset, LatchAccess{frame.steps[event.step.value_or(0)].pc, event.bits});
    const bool would_clear = latch_.clears == Clears::OnRead || (event.named & bit_) != 0;
    if (!would_clear) return;
    story_.previous = access;
    const bool was_hit =
        story_.hit && (!story_.emptying || story_.emptying->cycle < story_.hit->cycle);
    if (was_hit || (latch_.clears == Clears::OnRead && (event.bits & bit_) != 0))
      story_.emptying = access;
  }

  template <class Row>
  static Dated<Row> dated(const Frame& frame, std::uint32_t offset, const Row& row) {
    return {row, {frame.number, offset}, step_during(frame, offset), frame.cycle_of(offset)};
  }

  History& history_;
  const Latch& latch_;
  std::uint32_t bit_;
  Moment read_;
  BitStory story_;
};

// The latch's bits as a read found them.
std::uint32_t latch_value(History& history, const Latch& latch, Moment read) {
  const Frame& frame = history.frame(read.frame());
  for (const Access access : frame.accesses_of(frame.steps[read.step()])) {
    if (access.is_chip() && !access.is_write() &&
        history.machine().chip_register(access.address()) == latch.address) {
      return register_value(history.machine(), access) & latch.bits;
    }
  }
  return 0;
}

class LatchInquiry {
 public:
  LatchInquiry(RunPair& runs, const Finding& finding, Both<Moment> reads)
      : runs_(runs), latch_(*finding.latch), reads_(reads) {
    const Both<std::uint32_t> values{latch_value(runs.history.a, latch_, reads.a),
                                     latch_value(runs.history.b, latch_, reads.b)};
    const std::uint32_t difference = values.a ^ values.b;
    if (difference == 0) return;
    const std::uint32_t bit = std::bit_floor(difference);  // in CLXDAT, the sprites come last
    set_in_ = (values.a & bit) != 0 ? Side::A : Side::B;
    for (const Side side : {Side::A, Side::B}) {
      stories_[side] =
          StoryReader(runs.history[side], latch_, bit, reads[side]).read(side == set_in_);
    }
  }

  [[nodiscard]] std::optional<DecisiveHit> hit() const {
    const auto& found = stories_[set_in_].hit;
    if (!found) return std::nullopt;
    // The reads may lie on either side of a frame's start, so go back by time, not by frames.
    const Side missed = other(set_in_);
    History& history = runs_.history[missed];
    const FrameTiming timing = history.frame(reads_[missed].frame()).timing;
    const Cycle origin = stories_[missed].read_cycle -
                         (stories_[set_in_].read_cycle - found->cycle) - found->time.offset;
    const Cycle length = std::max<Cycle>(timing.length, 1);
    const auto frames_back = static_cast<std::uint64_t>(
        std::max<Cycle>(timing.origin - origin + length / 2, 0) / length);
    DecisiveHit decisive{set_in_, found->row, {found->time, found->time}};
    decisive.time[missed].frame =
        reads_[missed].frame() - std::min(frames_back, reads_[missed].frame());
    return decisive;
  }

  std::vector<Cause> causes() {
    if (latch_.clears == Clears::OnNextBlit) return causes_in_blits();
    const std::optional<DecisiveHit> decisive = hit();
    std::optional<SceneDifference> difference = extra_clearing();
    if (!difference && decisive) difference = hit_after_read();
    if (!difference && decisive && has_scenes()) {
      const Both<Scene> scenes{{runs_.history.a, decisive->time.a},
                               {runs_.history.b, decisive->time.b}};
      difference = difference_behind_hit(runs_, scenes, set_in_, decisive->set);
    }
    if (!difference && decisive) difference = blocked_interrupt();
    std::optional<Cause> fact;
    if (decisive) {
      const LatchSet& set = decisive->set;
      fact = {set_in_,
              fmt::format("{} meet at line {}, x {}, in frame {}",
                          names_of_objects(runs_.machine(), set.objects), set.line, set.x,
                          decisive->time[set_in_].frame),
              {},
              Cause::Kind::Hardware};
    }
    return in_order(std::move(difference), std::move(fact));
  }

 private:
  static std::vector<Cause> in_order(std::optional<SceneDifference> difference,
                                     std::optional<Cause> fact) {
    std::vector<Cause> causes;
    if (difference) causes.push_back(difference->cause);
    if (fact) causes.push_back(std::move(*fact));
    if (difference) causes.insert(causes.end(), difference->chain.begin(), difference->chain.end());
    return causes;
  }

  [[nodiscard]] bool has_scenes() const {
    return runs_.history.a.header().coverage.chips && runs_.history.b.header().coverage.chips;
  }

  // The run that found the bit clear had it set too, until an access that the other did not make.
  std::optional<SceneDifference> extra_clearing() {
    const Side missed = other(set_in_);
    const auto& thief = stories_[missed].emptying;
    if (!thief) return std::nullopt;
    if (const auto& previous = stories_[set_in_].previous) {
      const Cycle age = stories_[missed].read_cycle - thief->cycle;
      const Cycle other_age = stories_[set_in_].read_cycle - previous->cycle;
      const bool corresponds = runs_.maps.code_from(missed).find(thief->row.pc) == previous->row.pc;
      if (corresponds ? 2 * age > other_age : age > other_age) return std::nullopt;
    }
    const std::string name = register_text(runs_.machine(), latch_.address);
    const std::string what =
        latch_.clears == Clears::OnRead
            ? fmt::format("an extra read of {} got {} and emptied the latch first", name,
                          hex_of(thief->row.value, runs_.machine().chip_register_size))
            : fmt::format("an extra write to {} acknowledged the collision first", name);
    return SceneDifference{
        {missed, what, runs_.history[missed].point(thief->at), Cause::Kind::Code}};
  }

  [[nodiscard]] std::optional<SceneDifference> hit_after_read() const {
    const auto& late = stories_[other(set_in_)].late_hit;
    const auto& timely = stories_[set_in_].hit;
    if (!late || !timely || timely->time.frame != reads_[set_in_].frame()) return std::nullopt;
    if (late->row.line != timely->row.line || late->row.x != timely->row.x) return std::nullopt;
    return SceneDifference{
        {other(set_in_),
         fmt::format("the read comes {} cycles before the beam draws that collision",
                     late->cycle - stories_[other(set_in_)].read_cycle),
         {},
         Cause::Kind::Timing}};
  }

  [[nodiscard]] std::optional<SceneDifference> blocked_interrupt() const {
    const auto& old_hit = stories_[other(set_in_)].hit;
    if (latch_.clears != Clears::OnWritingOne || !old_hit) return std::nullopt;
    return SceneDifference{
        {other(set_in_),
         fmt::format("{} last filled in frame {}, and only an empty latch raises the bit",
                     register_text(runs_.machine(), old_hit->row.address), old_hit->time.frame),
         {},
         Cause::Kind::Hardware}};
  }

  std::vector<Cause> causes_in_blits() {
    const RegisterBits busy = collision_hardware(runs_.machine()).blitter_busy;
    const Latch busy_bit{latch_.name, latch_.address, busy.bits, latch_.clears, true};
    // The circumstances tell of a blit that is not over.
    for (const Side side : both_sides) {
      if (latch_value(runs_.history[side], busy_bit, reads_[side]) != 0) return {};
    }
    if (!stories_.a.blit || !stories_.b.blit) return {};
    const Both<Dated<Blit>> blits{*stories_.a.blit, *stories_.b.blit};
    const Both<Scene> scenes{{runs_.history.a, start_of(blits.a, runs_.history.a)},
                             {runs_.history.b, start_of(blits.b, runs_.history.b)}};
    const Side overlapping = other(set_in_);
    Cause fact{
        overlapping, "the blit's sources overlap, which clears BZERO", {}, Cause::Kind::Hardware};
    const Address trigger = collision_hardware(runs_.machine()).blitter_start;
    if (const auto* write = scenes[overlapping].last_write(trigger); write && !write->by_copper) {
      fact.at = runs_.history[overlapping].point(write->at);
    }
    return in_order(difference_behind_blit(runs_, scenes, {blits.a.row, blits.b.row}), fact);
  }

  static BeamTime start_of(const Dated<Blit>& blit, History& history) {
    const Cycle start = blit.cycle - blit.row.duration;
    std::uint64_t frame = blit.time.frame;
    while (frame > 0 && history.frame(frame).timing.origin > start) --frame;
    return {frame, static_cast<std::uint32_t>(start - history.frame(frame).timing.origin)};
  }

  RunPair& runs_;
  const Latch& latch_;
  Both<Moment> reads_;
  Side set_in_ = Side::A;
  Both<BitStory> stories_;
};

}  // namespace

std::optional<DecisiveHit> decisive_hit(const Trace& a, const Trace& b, const Finding& read) {
  if (!read.a || !read.b) return std::nullopt;
  const Correspondence no_maps;
  RunPair runs{{History(a), History(b)}, no_maps};
  return LatchInquiry(runs, read, {read.a->moment(), read.b->moment()}).hit();
}

std::vector<Cause> causes_of_latch_read(RunPair& runs, const Finding& read) {
  if (!read.a || !read.b) return {};
  return LatchInquiry(runs, read, {read.a->moment(), read.b->moment()}).causes();
}

}  // namespace latchtrace
