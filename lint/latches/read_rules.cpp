#include "lint/latches/read_rules.hpp"

#include <fmt/core.h>

#include <utility>

#include "diff/explain/registers.hpp"
#include "diff/explain/wording.hpp"

namespace latchtrace {

namespace {

constexpr std::uint64_t habit_frames = 2;
constexpr std::uint64_t unacknowledged_frames = 3;
constexpr Cycle unwatched_frames = 5;  // a pause this long is a title screen or a new life
constexpr Cycle unwatched_turns = 4;   // of a program that looks less often than in each frame
// A read in the next frame finds its own collisions, though jitter may bring it a little nearer.
constexpr double longest_emptiness = 0.9;  // frames
// Two reads this close are of one turn of a game, even across the top of a frame.
constexpr double one_turn = 0.25;  // frames
constexpr std::size_t most_emptyings = 16;

// The first hit that set any of `bits`.
const Hit* hit_of(const LatchRead& read, std::uint32_t bits) {
  const auto found =
      std::ranges::find_if(read.hits, [&](const Hit& hit) { return (hit.set.bits & bits) != 0; });
  return found == read.hits.end() ? nullptr : &*found;
}

}  // namespace

ReadRules::ReadRules(const Machine& machine, Complaints& complaints)
    : machine_(machine),
      hardware_(collision_hardware(machine)),
      complaints_(complaints),
      frame_length_(machine.frame_clocks()) {}

void ReadRules::judge(const LatchRead& read) {
  switch (read.latch->clears) {
    case Clears::OnRead:
      judge_emptied_latch(read);
      break;
    case Clears::OnWritingOne:
      judge_poll(read);
      break;
    case Clears::OnNextBlit:
      check_blitter(read);
      break;
  }
}

void ReadRules::finish() {
  for (const CollisionInterrupt& interrupt : hardware_.interrupts) {
    const PolledBit& polled = polled_[interrupt.bit];
    if (polled.frames >= unacknowledged_frames && !polled.latch_was_read) {
      complain_of_poll(interrupt, polled);
    }
  }
}

void ReadRules::judge_emptied_latch(const LatchRead& read) {
  LatchState& state = latches_[read.latch->address];
  std::erase_if(state.emptyings, [&](const Emptying& earlier) {
    return read.when.cycle - earlier.read.when.cycle > frame_length_ * longest_emptiness;
  });
  for (Emptying& earlier : state.emptyings) {
    earlier.sprites_begun |= read.sprites_begun;
    earlier.sprites_drawn |= read.sprites_drawn;
    earlier.sprites_placed |= read.sprites_placed;
  }
  for (const Emptying& earlier : state.emptyings) {
    if (check_thrown_away(earlier, read) || check_read_twice(earlier, read)) break;
  }
  check_stale(read);
  check_left_out(read);

  const auto [last, is_new] = last_frames_.try_emplace(read.when.pc, read.when.at.frame());
  const std::uint64_t frames_since =
      read.when.at.frame() - std::exchange(last->second, read.when.at.frame());
  if (read.set_bits() != 0) {
    if (state.emptyings.size() == most_emptyings) state.emptyings.erase(state.emptyings.begin());
    state.emptyings.push_back({.read = read,
                               .is_habit = frames_since > 0 && frames_since <= habit_frames,
                               .is_first = !state.last_consulted});
  }
  if (read.uses.used() != 0) note_consulted(read.latch->address, read.when.cycle);
  for (const CollisionInterrupt& interrupt : hardware_.interrupts) {
    PolledBit& polled = polled_[interrupt.bit];
    polled.latch_was_read |= interrupt.latch == read.latch->address && polled.frames > 0;
  }
}

bool ReadRules::check_thrown_away(const Emptying& earlier, const LatchRead& read) {
  const LatchRead& thief = earlier.read;
  const std::uint32_t lost =
      thief.set_bits() & ~thief.uses.used() & ~read.value & read.uses.wanted();
  const Hit* hit = hit_of(thief, lost);
  if (hit == nullptr) return false;
  const std::uint32_t objects = narrowed(machine_, hit->set, lost).objects;
  if ((objects & earlier.sprites_begun) != 0) return false;
  // Emptying the latch is right when it holds hits from before the scene was set up.
  const bool sets_up = (hit->is_left && !hit->is_multiplexed) || earlier.sprites_placed ||
                       (earlier.is_first && !earlier.is_habit);
  // A multiplexer begins a frame so, as its sprites then stand for other objects.
  const bool starts_afresh = hit->is_multiplexed && hit->frame < thief.when.at.frame();
  if (thief.uses.used() == 0 && (sets_up || starts_afresh)) return false;
  if (auto* complaint = complain(complaints_, LintRule::HitsThrownAway, *read.latch, read.when)) {
    complaint->finding.message =
        fmt::format("this test of {} misses that {} met: an earlier read got {} and threw {} away",
                    name(read), names_of_objects(machine_, objects), hex(thief.value),
                    thief.uses.used() == 0 ? "it" : "those bits");
    complaint->finding.advice =
        thief.uses.used() == 0
            ? "remove the earlier read, or have it OR its value into a variable that is tested here"
            : fmt::format("read {} once a frame into a variable, and test each bit in that copy",
                          name(read));
    complaint->finding.relation = "emptied by";
    complaint->related = thief.when.at;
  }
  return true;
}

bool ReadRules::check_read_twice(const Emptying& earlier, const LatchRead& read) {
  const LatchRead& first = earlier.read;
  const bool is_same_frame = first.when.at.frame() == read.when.at.frame() ||
                             read.when.cycle - first.when.cycle < frame_length_ * one_turn;
  // A loop that asks the same question until it gets an answer misses nothing.
  const bool polls =
      first.when.pc == read.when.pc && (read.uses.wanted() & ~first.uses.used()) == 0;
  if (!is_same_frame || polls || earlier.sprites_drawn || first.uses.used() == 0 ||
      read.uses.accumulated || (first.set_bits() & ~read.value & read.uses.used()) == 0) {
    return false;
  }
  if (auto* complaint = complain(complaints_, LintRule::ReadTwice, *read.latch, read.when)) {
    complaint->finding.message =
        fmt::format("{} is read again and gives {}: the read before it got {} and emptied it",
                    name(read), hex(read.value), hex(first.value));
    complaint->finding.advice = fmt::format(
        "read {} once a frame into a variable or a register, and use that copy here", name(read));
    complaint->finding.relation = "emptied by";
    complaint->related = first.when.at;
  }
  return true;
}

// A program that looks every frame or so gets news, even of a sprite that has moved on since.
void ReadRules::check_stale(const LatchRead& read) {
  const LatchState& state = latches_[read.latch->address];
  if (state.last_consulted &&
      read.when.cycle - *state.last_consulted <
          std::max(unwatched_frames * frame_length_, unwatched_turns * state.consulted_every)) {
    return;
  }
  for (const Hit& hit : read.hits) {
    if (!hit.is_left || hit.is_multiplexed || (hit.set.bits & read.uses.wanted()) == 0) continue;
    if (auto* complaint = complain(complaints_, LintRule::StaleLatch, *read.latch, read.when)) {
      complaint->finding.message = fmt::format(
          "{} gives {} from before the sprites were placed: {} met in frame {}, at line {}, x {}",
          name(read), hex(read.value),
          names_of_objects(machine_, narrowed(machine_, hit.set, read.uses.wanted()).objects),
          hit.frame, hit.set.line, hit.set.x);
      complaint->finding.advice =
          fmt::format("read {} once after placing the sprites, and drop that value", name(read));
      complaint->finding.relation = "placed by";
      if (hit.left_by) complaint->related = *hit.left_by;
    }
    return;
  }
}

void ReadRules::check_left_out(const LatchRead& read) {
  constexpr std::uint32_t odd_sprites = 0b10101010;
  for (LatchSet missed : read.left_out) {
    const std::uint32_t bits = missed.bits & read.uses.tested & ~read.value;
    if (bits == 0) continue;
    missed.address = read.latch->address;
    missed = narrowed(machine_, missed, bits);
    if (auto* complaint =
            complain(complaints_, LintRule::OddSpriteLeftOut, *read.latch, read.when)) {
      const std::string switches = register_text(machine_, hardware_.odd_sprite_switches);
      std::uint32_t needed = 0;
      for (unsigned n = 1; n < object::sprite_count; n += 2) {
        needed |= (missed.objects >> n & 1U) << (hardware_.first_odd_sprite_switch + n / 2);
      }
      complaint->finding.message =
          fmt::format("bit {} of {} is clear although {} met at line {}, x {}: {} leaves out {}",
                      std::countr_zero(bits), name(read),
                      names_of_objects(machine_, missed.objects), missed.line, missed.x, switches,
                      names_of_objects(machine_, missed.objects & odd_sprites));
      complaint->finding.advice =
          fmt::format("set the bits {} in {}, or use an even sprite", hex(needed), switches);
    }
    return;
  }
}

void ReadRules::check_blitter(const LatchRead& read) {
  const std::uint32_t busy = hardware_.blitter_busy.bits;
  // What stores the DMA switches along with the flag is saving them.
  const bool saves = read.uses.tested == 0 && (read.uses.kept & amiga::blitter_dma) != 0;
  if (saves || !read.follows_blit || (read.value & busy) == 0 || (read.uses.tested & busy) != 0 ||
      (read.uses.wanted() & read.latch->bits) == 0) {
    return;
  }
  if (auto* complaint = complain(complaints_, LintRule::BlitterBusy, *read.latch, read.when)) {
    complaint->finding.message = fmt::format(
        "BZERO is read while the Blitter is busy ({} is {}), so it covers only part of the blit",
        name(read), hex(read.value));
    complaint->finding.advice =
        fmt::format("wait until BBUSY, bit {} of {}, is clear before reading BZERO",
                    std::countr_zero(busy), name(read));
  }
}

void ReadRules::judge_poll(const LatchRead& read) {
  for (const CollisionInterrupt& interrupt : hardware_.interrupts) {
    PolledBit& polled = polled_[interrupt.bit];
    if (((read.acknowledged | ~read.value) & interrupt.bit) != 0) polled = {};
    if ((read.uses.tested & interrupt.bit) == 0) continue;
    if ((read.value & interrupt.bit) == 0) {
      note_consulted(interrupt.latch, read.when.cycle);  // as good as finding the latch empty
      continue;
    }
    if (polled.frames > 0 && polled.last_frame == read.when.at.frame()) continue;
    polled.last_frame = read.when.at.frame();
    if (++polled.frames == 2) polled.repeat = read;
    // It may put off the whole collision for a while, but not handle it and leave the bit set.
    if (polled.frames >= unacknowledged_frames && polled.latch_was_read) {
      complain_of_poll(interrupt, polled);
    }
  }
}

void ReadRules::complain_of_poll(const CollisionInterrupt& interrupt, const PolledBit& polled) {
  if (!polled.repeat) return;
  const LatchRead& read = *polled.repeat;
  if (auto* complaint =
          complain(complaints_, LintRule::NeverAcknowledged, *read.latch, read.when)) {
    complaint->finding.message = fmt::format(
        "bit {} of {} is polled and never acknowledged, so one collision shows for ever",
        std::countr_zero(interrupt.bit), name(read));
    complaint->finding.advice =
        fmt::format("write {} to {} after finding the bit set; reading clears nothing there",
                    hex(interrupt.bit), name(read));
  }
}

void ReadRules::note_consulted(Address latch, Cycle now) {
  LatchState& state = latches_[latch];
  if (state.last_consulted) state.consulted_every = now - *state.last_consulted;
  state.last_consulted = now;
}

std::string ReadRules::name(const LatchRead& read) const {
  return register_text(machine_, read.latch->address);
}

std::string ReadRules::hex(std::uint32_t value) const {
  return hex_of(value, machine_.chip_register_size);
}

}  // namespace latchtrace
