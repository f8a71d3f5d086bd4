#include "diff/explain/leads/blits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "diff/blit_channel.hpp"
#include "diff/explain/registers.hpp"
#include "diff/explain/wording.hpp"
#include "schemas/blit_area.hpp"

namespace latchtrace {

namespace {

constexpr std::uint32_t blit_fills = 0x18;
constexpr int blit_word_bits = 16;

// Words count from 0 in the order in which the Blitter takes them.
Address address_of_word(const Blit& blit, BlitChannel channel, std::uint32_t word) {
  const ChannelSetup setup = setup_of(blit, channel);
  const int rows = static_cast<int>(word / words_across(blit));
  const int distance = static_cast<int>(2 * word) + rows * static_cast<std::int16_t>(setup.modulo);
  return setup.start + ((blit.control & blit_descends) != 0 ? -distance : distance);
}

std::optional<std::uint32_t> word_written_to(const Blit& blit, Address address) {
  if (draws_line(blit) || !setup_of(blit, BlitChannel::D).is_on) return std::nullopt;
  for (std::uint32_t word = words_across(blit) * rows_down(blit); word-- > 0;) {
    if (address - address_of_word(blit, BlitChannel::D, word) < 2) return word;
  }
  return std::nullopt;
}

// One blit in each run, which ought to have written the same into `result`.
class BlitPair {
 public:
  BlitPair(LeadFinder& finder, const ChipInput& result, const Both<TimedBlit>& blits, Path path)
      : finder_(finder),
        result_(result),
        blits_{blits.a.blit, blits.b.blit},
        when_{blits.a.start, blits.b.start},
        path_(std::move(path)) {}

  // Returns whether anything differs that can matter.
  bool compare() {
    const Both<std::optional<std::uint32_t>> word{word_written_to(blits_.a, result_.address.a),
                                                  word_written_to(blits_.b, result_.address.b)};
    if (draws_line(blits_.a) || draws_line(blits_.b)) return compare_lines();
    if (!word.a || word.a != word.b || words_across(blits_.a) != words_across(blits_.b))
      return compare_areas();
    if (compare_controls()) return true;
    bool differs = false;
    for (const BlitChannel channel : blit_sources) differs |= compare_source(channel, *word.a);
    return differs || compare_masks();
  }

 private:
  ChipInput setting(Address address, std::uint16_t mask, std::uint32_t a, std::uint32_t b,
                    std::string what) const {
    const Both<std::uint16_t> value{static_cast<std::uint16_t>(a), static_cast<std::uint16_t>(b)};
    return {Space::Chip, {address, address}, mask, when_, value, std::move(what)};
  }

  [[nodiscard]] Both<ChannelSetup> setups(BlitChannel channel) const {
    return {setup_of(blits_.a, channel), setup_of(blits_.b, channel)};
  }

  static std::string name(BlitChannel channel) {
    return channel == BlitChannel::D
               ? "the blit's destination"
               : fmt::format("the blit's source {}", "ABC"[static_cast<int>(channel)]);
  }

  [[nodiscard]] ChipInput modulo(BlitChannel channel) const {
    const Both<ChannelSetup> setup = setups(channel);
    return setting(amiga::bltcmod + 2 * setup.a.place, amiga::modulo_bits, setup.a.modulo,
                   setup.b.modulo, "the modulo of " + name(channel));
  }

  ChipInput pointer(BlitChannel channel) {
    return finder_.pointer(amiga::bltcpt + 4 * setups(channel).a.place, when_,
                           "the pointer to " + name(channel));
  }

  bool compare_data(BlitChannel channel) {
    const Both<ChannelSetup> setup = setups(channel);
    return finder_.compare(setting(amiga::bltcdat + 2 * setup.a.place, 0xffff, setup.a.data,
                                   setup.b.data, "the fixed data of " + name(channel)),
                           path_);
  }

  bool compare_controls() {
    const bool first =
        finder_.compare(setting(amiga::bltcon0, 0xffff, blits_.a.control >> 16U,
                                blits_.b.control >> 16U, "the blit's shift, channels and minterm"),
                        path_);
    return finder_.compare(setting(amiga::bltcon1, 0xffff, blits_.a.control, blits_.b.control,
                                   "the blit's mode and second shift"),
                           path_) ||
           first;
  }

  bool compare_masks() {
    const bool first = finder_.compare(setting(amiga::bltafwm, 0xffff, blits_.a.masks >> 16U,
                                               blits_.b.masks >> 16U, "the blit's first mask"),
                                       path_);
    return finder_.compare(setting(amiga::bltalwm, 0xffff, blits_.a.masks, blits_.b.masks,
                                   "the blit's last mask"),
                           path_) ||
           first;
  }

  // The byte is the same place in both runs, so the destination must be as far from it.
  bool compare_areas() {
    bool differs = result_.address.a - blits_.a.d != result_.address.b - blits_.b.d;
    if (differs) finder_.follow(pointer(BlitChannel::D), path_);
    differs |= finder_.compare(
        setting(amiga::bltsize, 0xffff, blits_.a.size, blits_.b.size, "the blit's size"), path_);
    differs |= finder_.compare(modulo(BlitChannel::D), path_);
    return compare_controls() || differs;
  }

  // A line's slope is in A's pointer and the modulos of A and B.
  bool compare_lines() {
    bool differs = compare_areas();
    for (const BlitChannel channel : blit_sources)
      differs |= finder_.compare(modulo(channel), path_);
    differs |= finder_.compare(pointer(BlitChannel::A), path_);
    return differs || compare_data(BlitChannel::B);
  }

  bool compare_source(BlitChannel channel, std::uint32_t word) {
    const ChannelSetup setup = setup_of(blits_.a, channel);
    if (!matters(channel)) return false;
    if (!setup.is_on) return compare_data(channel);
    const auto compare_bits = [&](std::uint32_t in_word, bool is_low, std::uint8_t mask) {
      const Address half = is_low ? 1 : 0;
      const ChipInput source = finder_.memory({address_of_word(blits_.a, channel, in_word) + half,
                                               address_of_word(blits_.b, channel, in_word) + half},
                                              mask, when_, name(channel));
      if (!source.differs()) return false;
      const bool past_first_row = in_word >= words_across(blits_.a);
      if (past_first_row && finder_.compare(modulo(channel), path_)) return true;
      return finder_.compare_fetched(source, {pointer(channel)}, path_);
    };
    if ((blits_.a.control & blit_fills) != 0) {  // any earlier bit of the row turns the fill over
      for (std::uint32_t at = word - word % words_across(blits_.a); at <= word; ++at) {
        if (compare_bits(at, true, 0xff) || compare_bits(at, false, 0xff)) return true;
      }
      return false;
    }
    const unsigned differing = (result_.value.a ^ result_.value.b) & result_.mask;
    const int bit = static_cast<int>(std::bit_width(differing | 1U)) - 1 +
                    (result_.address.a % 2 == 0 ? 8 : 0) +
                    ((blits_.a.control & blit_descends) != 0 ? -setup.shift : setup.shift);
    const bool in_previous = bit < 0 || bit >= blit_word_bits;
    const unsigned source_bit = (bit + blit_word_bits) % blit_word_bits;
    if (in_previous && word == 0) return false;
    return compare_bits(in_previous ? word - 1 : word, source_bit < 8, 1U << (source_bit % 8));
  }

  // Whether the minterm depends on it at all.
  [[nodiscard]] bool matters(BlitChannel channel) const {
    constexpr std::array<unsigned, 3> where_clear{0x0f, 0x33, 0x55};
    const auto index = static_cast<unsigned>(channel);
    const unsigned table = blits_.a.control >> 16U;
    return ((table ^ (table >> (4U >> index))) & where_clear.at(index)) != 0;
  }

  LeadFinder& finder_;
  const ChipInput& result_;
  Both<Blit> blits_;
  Both<Cycle> when_;
  Path path_;
};

// Looks in the other run for the blit that corresponds to one that changed a byte.
class BlitFollower {
 public:
  BlitFollower(LeadFinder& finder, const ChipInput& input, Side side, const TimedBlit& blit)
      : finder_(finder),
        input_(input),
        side_(side),
        blit_(blit),
        start_(finder.writes(side).start_of(blit)),
        due_(time_in_other(side, blit.start, input.when)),
        frame_(finder.machine().frame_clocks()) {}

  void follow(const Path& onwards) {
    const Path path = after(describe(), onwards);
    const std::optional<TimedBlit> twin = nearest_twin();
    if (follow_spoiler(side_, blit_, onwards)) return;
    if (twin && follow_spoiler(other(side_), *twin, onwards)) return;
    // Waits and the load on the bus move a blit by some lines, and a slower run by more.
    const bool is_in_step = twin && std::abs(twin->start - due_) < frame_ / 8;
    if (!is_in_step && follow_late_twin(twin ? 4 : LeadFinder::longest_delay_in_frames, path))
      return;
    if (twin) {
      Both<TimedBlit> blits{*twin, *twin};
      blits[side_] = blit_;
      if (BlitPair(finder_, input_, blits, path).compare() || follow_late_twin(1, path)) return;
    }
    finder_.add_stores(starts(std::nullopt), path);
    if (start_ && start_->by == Write::By::Copper) {
      Both<Cycle> when{due_, due_};
      when[side_] = blit_.start;
      finder_.follow(finder_.chip(amiga::bltsize, 0xffff, when, "the blit's size"), path);
    }
  }

 private:
  Cause describe() {
    History& history = finder_.history(side_);
    const std::string starter =
        start_ ? " started at " + place_of_code(history.header(), start_->source) : "";
    return {side_,
            fmt::format("the blit{} {} {}", starter,
                        draws_line(blit_.blit) ? "draws a line through" : "writes",
                        name_of_data(history.header(), input_.address[side_])),
            {},
            Cause::Kind::Hardware};
  }

  [[nodiscard]] bool touches(const TimedBlit& in_other) const {
    return blit_touches(in_other.blit, BlitChannel::D, byte_at(input_.address[other(side_)]).range);
  }

  bool has_same_starter(const TimedBlit& in_other) {
    const std::optional<Write> start = finder_.writes(other(side_)).start_of(in_other);
    return start_ && start && finder_.same_instruction(side_, *start_, *start);
  }

  std::optional<TimedBlit> nearest_twin() {
    constexpr std::uint32_t channels_and_minterm = 0x0fff0000;
    const auto unlikeness = [&](const TimedBlit& blit) {
      const bool same_job = ((blit.blit.control ^ blit_.blit.control) & channels_and_minterm) == 0;
      const bool is_there = draws_line(blit.blit) ? is_repeat(blit) : touches(blit);
      return std::tuple(!same_job, !is_there, blit.blit.size != blit_.blit.size,
                        std::abs(blit.start - due_));
    };
    std::optional<TimedBlit> best;
    const Cycle end = due_ + blit_.blit.duration;
    for (const TimedBlit& blit :
         finder_.writes(other(side_)).blits(due_ - frame_ / 2, end + frame_)) {
      if (std::abs(blit.start - due_) > frame_ / 2) continue;
      if ((!best || unlikeness(blit) < unlikeness(*best)) && has_same_starter(blit)) best = blit;
    }
    return best;
  }

  [[nodiscard]] bool is_repeat(const TimedBlit& in_other) const {
    const Blit& blit = in_other.blit;
    return blit.control == blit_.blit.control && blit.size == blit_.blit.size &&
           input_.address[other(side_)] - blit.d == input_.address[side_] - blit_.blit.d;
  }

  bool follow_late_twin(Cycle frames, const Path& path) {
    const Side behind = other(side_);
    const auto is_twin = [&](const Write& write) {
      return write.blit && is_repeat(*write.blit) && write.blit->blit.digest == blit_.blit.digest;
    };
    const std::optional<Write> twin =
        finder_.writes(behind).next(byte_at(input_.address[behind]), input_.when[behind],
                                    input_.when[behind] + frames * frame_, is_twin);
    if (!twin || !has_same_starter(*twin->blit)) return false;
    finder_.add_late(starts(twin->blit), behind, twin->blit->start - due_, path);
    return true;
  }

  bool follow_spoiler(Side side, const TimedBlit& blit, const Path& path) {
    LastWrites stores;
    stores[side] = write_that_spoils(finder_.writes(side), blit);
    // Some programs set up the next blit during the last few words of this one, in both runs.
    if (!stores[side] || spoiled_in_both()) return false;
    const std::string what = spoiling_text(finder_.machine(), *stores[side]);
    finder_.add_stores(stores, after({side, what, {}, Cause::Kind::Hardware}, path));
    return true;
  }

  bool spoiled_in_both() {
    const std::optional<TimedBlit> twin = nearest_twin();
    return twin && write_that_spoils(finder_.writes(side_), blit_) &&
           write_that_spoils(finder_.writes(other(side_)), *twin);
  }

  LastWrites starts(const std::optional<TimedBlit>& twin) {
    LastWrites stores;
    stores[side_] = start_;
    if (twin) stores[other(side_)] = finder_.writes(other(side_)).start_of(*twin);
    return stores;
  }

  LeadFinder& finder_;
  const ChipInput& input_;
  Side side_;
  TimedBlit blit_;
  std::optional<Write> start_;
  Cycle due_;  // when the other run would have started it
  Cycle frame_;
};

}  // namespace

std::optional<Write> write_that_spoils(WriteLog& writes, const TimedBlit& blit) {
  // BBUSY falls a few slots before the last word is written.
  constexpr Cycle draining = 12;
  const Location registers{{amiga::bltcon0, amiga::bltadat + 1}, Space::Chip};
  if (auto write = writes.next(registers, blit.start + 1, blit.end - draining)) return write;
  // A restart ends the blit there and then.
  const std::optional<TimedBlit> next = writes.blit_under_way(blit.end + 1);
  return next && next->start == blit.end ? writes.start_of(*next) : std::nullopt;
}

std::string spoiling_text(const Machine& machine, const Write& write) {
  return fmt::format("{} is written while the Blitter is busy, which spoils the blit",
                     register_text(machine, write.range.first));
}

void follow_blit(LeadFinder& finder, const ChipInput& input, Side side, const Write& write,
                 Both<Cycle> until, const Path& path) {
  const TimedBlit& blit = *write.blit;
  const std::uint8_t before = finder.inspector(side).byte(input.address[side], blit.start);
  if (((before ^ input.value[side]) & (input.value.a ^ input.value.b) & input.mask) != 0)
    return BlitFollower(finder, input, side, blit).follow(path);
  until[side] = blit.start;  // it left those bits as they were
  finder.follow_writes(input, until, path);
}

}  // namespace latchtrace
