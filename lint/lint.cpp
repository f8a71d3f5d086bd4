#include "lint/lint.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "lint/watchers.hpp"
#include "schemas/read_ahead.hpp"

namespace latchtrace {

namespace {

constexpr WatcherMaker* watcher_makers[] = {
    watch_latches,
    watch_busy_blitter_written,
    watch_dma_outside_chip_ram,
    watch_write_only_read,
    watch_uninitialised_read,
    watch_decimal_in_handler,
    watch_handler_clobbers_register,
    watch_interrupt_storm,
    watch_wait_never_ends,
    watch_indirect_jump_wraps,
    watch_stack_overrun,
    watch_frame_overrun,
};

using enum LintRule;

constexpr RuleText rule_texts[] = {
    {NeverAcknowledged, "never-acknowledged", "A polled collision bit is never acknowledged."},
    {ReadTwice, "read-twice", "A second read finds a collision latch emptied by the first."},
    {HitsThrownAway, "hits-thrown-away", "A read drops collisions that a later test wants."},
    {StaleLatch, "stale-latch", "A collision from before the sprites were placed is used."},
    {InterruptBlocked, "interrupt-blocked", "A full latch keeps the collision interrupt off."},
    {BlitterBusy, "blitter-busy", "BZERO is read while the Blitter is busy."},
    {OddSpriteLeftOut, "odd-sprite-left-out", "CLXCON leaves out an odd sprite that collides."},
    {BusyBlitterWritten, "busy-blitter-written",
     "A Blitter register is written while a blit that uses it runs."},
    {DmaOutsideChipRam, "dma-outside-chip-ram", "DMA uses a pointer outside chip RAM."},
    {WriteOnlyRead, "write-only-read", "A write-only register is read."},
    {UninitialisedRead, "uninitialised-read",
     "Memory that nothing loaded or wrote decides a branch or reaches an output."},
    {DecimalInHandler, "decimal-in-handler",
     "An interrupt handler does arithmetic with an inherited decimal flag."},
    {HandlerClobbersRegister, "handler-clobbers-register",
     "An interrupt handler changes a register that the interrupted code then uses."},
    {InterruptStorm, "interrupt-storm",
     "An interrupt is not acknowledged, and comes again at once."},
    {WaitNeverEnds, "wait-never-ends", "A loop waits for something that cannot come."},
    {IndirectJumpWraps, "indirect-jump-wraps", "An indirect jump's vector straddles two pages."},
    {StackOverrun, "stack-overrun", "The stack runs into data, or wraps."},
    {FrameOverrun, "frame-overrun", "A loop that keeps the frame rate now and then misses it."},
};

static_assert(std::size(rule_texts) == static_cast<std::size_t>(FrameOverrun) + 1);

}  // namespace

std::span<const RuleText> lint_rules() { return rule_texts; }

std::string_view name_of(LintRule rule) {
  return lint_rules()[static_cast<std::size_t>(rule)].name;
}

bool suits_every_rule(const Header& header) { return header.coverage == Coverage{}; }

std::vector<LintFinding> lint(const Trace& trace, const Progress& progress) {
  const Coverage& coverage = trace.header().coverage;
  if (!coverage.chips || !coverage.accesses || !coverage.code || !coverage.beam) {
    fail(
        "{}: lint needs every bus access and every collision, and this trace from {} lacks them; "
        "record the program with latchtrace",
        printable(trace.name()), printable(trace.header().producer));
  }
  ReadAhead reader(trace);
  LintContext context(trace);
  const bool is_whole = suits_every_rule(trace.header());
  std::vector<std::unique_ptr<Watcher>> watchers;
  for (WatcherMaker* make : watcher_makers) {
    if (!is_whole && make != watch_latches) continue;
    if (std::unique_ptr<Watcher> watcher = make(context)) watchers.push_back(std::move(watcher));
  }
  FrameIndex index(trace.header());
  for (Frame frame; reader.next(frame);) {
    index.build(frame);
    for (const auto& watcher : watchers) watcher->watch(index);
    progress.advance(frame.number + 1, trace.summary().frames);
  }
  for (const auto& watcher : watchers) watcher->finish();
  return context.complaints.findings(trace);
}

}  // namespace latchtrace
