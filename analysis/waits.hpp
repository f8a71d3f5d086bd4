#pragma once

// What a program waits for, told from its bus accesses alone. A loop idles while each turn touches
// exactly the addresses of the turn before. If it reads a chip or a handler's flag, it polls.

#include <array>
#include <unordered_set>
#include <vector>

#include "analysis/handler_nesting.hpp"

namespace latchtrace {

// The event that some code last waited for: when it would have run on a CPU of infinite speed.
struct Cue {
  Cycle at = 0;  // the start of that line
  bool follows_beam = true;

  bool operator==(const Cue&) const = default;
};

// The instructions that read what a loop waits for.
using PollSites = std::unordered_set<Address>;

// The loop in which some code idles.
struct IdleLoop {
  Address head = 0;
  Cycle began = 0;
  std::uint64_t turns = 0;  // repeated ones
  bool polls = false;       // otherwise it counts, or waits for a flag that has yet to change
  bool works = false;       // it waits for the Blitter or a drive, which is part of a job
};

class WaitFollower {
 public:
  // Work that goes on for longer after its cue runs free of the beam. Slow games in C take this
  // long.
  static constexpr Cycle longest_cued_frames = 5;
  // So many turns of a wait show all that it does.
  static constexpr std::uint64_t turns_followed = 32;

  // A wait that is over at once shows no loop, so `polls` are those that an earlier pass found.
  explicit WaitFollower(const Header& header, PollSites polls = {});

  // Every step, in order. The rest speak of the step last given.
  void follow(const Frame& frame, std::size_t index);
  // If that step began one more turn of a long wait, passes over the like turns that follow in this
  // frame, but for the last. Returns the step that then counts as the last given. delay() leaves
  // out the time of those turns.
  std::size_t skip_turns(const Frame& frame, std::size_t index) {
    return repeats_ && thread().loop.turns > turns_followed ? skip_like_turns(frame, index) : index;
  }

  [[nodiscard]] bool in_main_program() const { return level_ == 0; }
  [[nodiscard]] const Cue& cue() const { return thread().cue; }
  // The CPU's own clocks since it noticed the cue.
  [[nodiscard]] std::uint32_t delay() const { return thread().clock - thread().cued; }
  [[nodiscard]] const IdleLoop* idle_loop() const {
    return thread().clock <= thread().idle_until ? &thread().loop : nullptr;
  }
  [[nodiscard]] bool begins_repeated_turn() const { return repeats_; }
  // It polled, or the CPU had been stopped.
  [[nodiscard]] bool polled() const { return polled_; }
  // It saw a flag that a handler has set since the last time.
  [[nodiscard]] bool woke() const { return woke_; }
  // Polling, or in a delay that is more than the time of a multiplication or a shift.
  [[nodiscard]] bool waits() const;
  [[nodiscard]] const PollSites& polls() const { return polls_; }

 private:
  struct LoopHead {
    Address pc = 0;
    std::uint64_t footprint = 0;  // Thread::footprint at the last visit
    std::uint64_t turn = 0;       // and what the turn before that added
    Cycle clock = 0;
    Cycle cycle = 0;
  };
  struct Read {
    Address pc = 0;
    Cycle clock = 0;
    Signal signal = Signal::None;
  };
  // The main program, or the handlers at one depth.
  struct Thread {
    Cue cue;
    Cycle clock = 1;  // its own: handlers and DMA do not count
    Cycle cued = 0;
    Cycle worked = 0;  // when it last stored to a chip that shows or sounds
    Address last_pc = 0;
    std::uint64_t footprint = 0;  // a sum over all addresses touched
    std::array<LoopHead, 64> heads;
    std::array<Read, 16> reads;  // the latest
    std::size_t read_count = 0;
    IdleLoop loop;
    Cycle idle_until = 0;
    std::vector<Address> loop_reads;
  };
  struct Flag {
    Address address = ~Address{0};
    std::size_t level = 0;  // of the handler that wrote it last
    Cue cue;
  };

  [[nodiscard]] const Thread& thread() const { return threads_[level_]; }
  [[nodiscard]] Cycle start_of_line(const Frame& frame, std::uint32_t offset) const;
  std::size_t skip_like_turns(const Frame& frame, std::size_t index);
  void begin_frame(const Frame& frame);
  void enter_handler(const Frame& frame, std::size_t index);
  void visit_head(Thread& own, Address pc);
  void begin_idling(Thread& own, const LoopHead& head);
  void read(Thread& own, const Frame& frame, const Step& step, Access access);
  void write(Thread& own, Access access);
  void take_cue(Thread& own, Cue cue);

  const Machine& machine_;
  Cycle line_clocks_;
  Cycle frame_clocks_;
  PollSites polls_;
  HandlerNesting nesting_;
  std::vector<Thread> threads_;
  std::vector<Flag> flags_;
  std::size_t level_ = 0;
  Cycle now_ = 0;
  Cycle stall_ = 0;
  std::array<Cycle, 16> requested_{};  // when each source of interrupts last began to ask
  std::uint32_t requesting_ = 0;
  std::size_t requests_seen_ = 0;  // of this frame
  bool started_ = false;
  bool slept_ = false;
  bool repeats_ = false;
  bool polled_ = false;
  bool woke_ = false;
};

}  // namespace latchtrace
