// A Blitter register is written while a blit that uses it runs.

#include <fmt/core.h>

#include <deque>

#include "analysis/latch_history.hpp"
#include "diff/explain/leads/blits.hpp"
#include "diff/explain/registers.hpp"
#include "diff/explain/wording.hpp"
#include "lint/watchers.hpp"
#include "schemas/blit_area.hpp"

namespace latchtrace {

namespace {

// BBUSY falls a few slots before the last word is written, and all else has been used by then.
constexpr Cycle blit_draining = 12;
// Agnus takes this long to hear of a write to BLTSIZE.
constexpr Cycle blit_start_delay = 8;
// The longest blit lasts a few frames. Without DMA it may lie unfinished for ever.
constexpr std::size_t most_pending_writes = 1U << 16U;

// In the order of their registers.
constexpr BlitChannel channels_by_register[] = {BlitChannel::C, BlitChannel::B, BlitChannel::A,
                                                BlitChannel::D};

bool is_fetched(const Blit& blit, BlitChannel channel) {
  return (blit.control & (0x08000000U >> static_cast<unsigned>(channel))) != 0;
}

// Whether the truth table's result depends on a source.
bool is_combined(const Blit& blit, BlitChannel source) {
  constexpr std::uint32_t terms_without[] = {0x0f, 0x33, 0x55};
  const auto index = static_cast<unsigned>(source);
  const std::uint32_t table = blit.control >> 16U;
  return ((table ^ (table >> (4U >> index))) & terms_without[index]) != 0;
}

bool matters_to(const Blit& blit, BlitChannel channel) {
  return is_fetched(blit, channel) && (channel == BlitChannel::D || is_combined(blit, channel));
}

// Whether the rest of `blit` comes out differently for this write.
bool spoils(const Blit& blit, const ChipWrite& write) {
  const Address target = write.chip_register;
  const auto differs = [&](std::uint32_t pair, bool is_high, std::uint32_t bits = 0xffff) {
    return (((is_high ? pair >> 16U : pair) ^ write.value) & bits) != 0;
  };
  if (target <= amiga::bltcon1) return differs(blit.control, target == amiga::bltcon0);
  if (target <= amiga::bltalwm)
    return is_combined(blit, BlitChannel::A) && differs(blit.masks, target == amiga::bltafwm);
  if (target < amiga::bltsize) {
    const BlitChannel channel = channels_by_register[(target - amiga::bltcpt) / 4];
    if (draws_line(blit) && channel == BlitChannel::A) return target % 4 != 0;  // the error term
    if (!matters_to(blit, channel)) return false;
    const std::optional<AddressRange> bounds = blit_bounds(blit, channel);
    const bool stays = bounds && bounds->first >> 16U == write.value &&
                       bounds->last >> 16U == write.value && target % 4 == 0;
    return !stays;
  }
  if (target >= amiga::bltcmod && target < amiga::bltcmod + 8) {
    const BlitChannel channel = channels_by_register[(target - amiga::bltcmod) / 2];
    const bool is_used = draws_line(blit) ? channel != BlitChannel::D : matters_to(blit, channel);
    return is_used && rows_down(blit) > 1 &&
           differs(channel < BlitChannel::C ? blit.modulos_ab : blit.modulos_cd,
                   channel == BlitChannel::A || channel == BlitChannel::C, amiga::modulo_bits);
  }
  if (target < amiga::bltcdat) return false;
  const BlitChannel source = channels_by_register[(target - amiga::bltcdat) / 2];
  const bool is_constant =
      !is_fetched(blit, source) || (draws_line(blit) && source != BlitChannel::C);
  return is_constant && is_combined(blit, source) &&
         differs(source == BlitChannel::C ? blit.data_c : blit.data_ab, source == BlitChannel::A);
}

// A trace tells of a blit when it ends, so the writes wait until then.
class BusyBlitterWritten : public Watcher {
 public:
  explicit BusyBlitterWritten(LintContext& context) : context_(context) {}

  void watch(const FrameIndex& index) override {
    for (const ChipWrite& write : index.chip_writes()) {
      if (write.chip_register >= amiga::bltcon0 && write.chip_register <= amiga::bltadat)
        writes_.push_back(write);
    }
    for (const Blit& blit : index.frame().blits) judge(blit, index.frame().cycle_of(blit.offset));
    while (writes_.size() > most_pending_writes) writes_.pop_front();
  }

 private:
  void judge(const Blit& blit, Cycle end) {
    const Cycle start = end - blit.duration;
    std::optional<ChipWrite> starter;
    for (; !writes_.empty() && writes_.front().cycle <= start; writes_.pop_front()) {
      if (writes_.front().chip_register == amiga::bltsize) starter = writes_.front();
    }
    // A restart ends the blit there and then.
    const auto is_harmful = [&](const ChipWrite& write) {
      return write.chip_register == amiga::bltsize
                 ? write.cycle > start + blit_start_delay && write.cycle < end
                 : write.cycle < end - blit_draining && spoils(blit, write);
    };
    const auto over = std::ranges::lower_bound(writes_, end, {}, &ChipWrite::cycle);
    const auto spoiler = std::find_if(writes_.begin(), over, is_harmful);
    if (spoiler != over) complain(blit, *spoiler, spoiler->cycle - start, starter);
  }

  void complain(const Blit& blit, const ChipWrite& write, Cycle running_for,
                const std::optional<ChipWrite>& starter) {
    Complaint* complaint = context_.complaints.add(LintRule::BusyBlitterWritten, write);
    if (complaint == nullptr) return;
    const Write spoiler{.range = {write.chip_register, write.chip_register + 1}};
    const std::string what =
        draws_line(blit) ? fmt::format("a line of {} pixels", rows_down(blit))
                         : fmt::format("{} by {} words", words_across(blit), rows_down(blit));
    complaint->finding.chip_register = context_.machine().chip_register_name(write.chip_register);
    complaint->say(fmt::format("{}: it gets {} after {} of the {} cycles that {} take",
                               spoiling_text(context_.machine(), spoiler), hex_of(write.value, 2),
                               running_for, blit.duration, what),
                   write.by_copper
                       ? "put a WAIT whose bit 15, BFD, is clear before this MOVE"
                       : "wait until BBUSY, bit 14 of DMACONR, is clear before this write");
    if (starter) complaint->relate("started by", *starter);
  }

  LintContext& context_;
  std::deque<ChipWrite> writes_;  // since the start of the last blit that has ended
};

}  // namespace

std::unique_ptr<Watcher> watch_busy_blitter_written(LintContext& context) {
  return context.machine().has_blitter ? std::make_unique<BusyBlitterWritten>(context) : nullptr;
}

}  // namespace latchtrace
