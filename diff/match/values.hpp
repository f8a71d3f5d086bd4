#pragma once

#include "diff/match/explainer.hpp"

namespace latchtrace::match {

// Follows the values that differ between the runs, from where each difference came in to the
// stores and comparisons that it reaches. Values that agree cost next to nothing.
class Values {
 public:
  Values(Alignment& alignment, Stores& stores)
      : alignment_(alignment),
        taints_(alignment.taints),
        stores_(stores),
        explainer_(alignment, stores),
        cpu_(alignment.runs.a.machine.cpu) {}

  // Each takes the instructions at the context's cursors, and returns why their results differ.
  // `latch_is_polled` says that both are in a loop that waits for the latch which they read.
  Taint pair(Link& link, Context& context, bool latch_is_polled);
  // `reason` is why the other run does not execute it; None if its build lacks the code.
  Taint alone(Side side, Context& context, Taint reason);

  // The vectors that this step read led to a handler, which the other run entered too.
  void accept_vectors(Side side, std::span<const Access> accesses);
  // Why interrupts may come at other times, or in one run only.
  [[nodiscard]] Taint taint_of_interrupts() const;

 private:
  [[nodiscard]] bool registers_differ(const Link& link, const Context& context) const;
  [[nodiscard]] bool is_routine_read(const Link& link, const Context& context) const;
  void label_results(const Link& link, Context& context, Taint taint) const;
  Taint pair_in_memory(Link& link, Context& context, bool latch_is_polled);
  Taint pair_jumps(const Context& context);
  Taint pair_register_lists(Link& link, Context& context);
  Taint compare_latch_reads(Link& link, const Executions& pair, bool latch_is_polled);
  void note_read_place(Link& link, const Executions& pair);
  Taint vote_on_place(const Executions& pair, WhichOperand operand, const Both<Datum>& data);
  void store(Link& link, const Executions& pair, const Both<Datum>& data, Taint taint);
  void compare_blits(Link& link, const Executions& pair);
  Taint own_code(Side side, Context& context);
  void store_alone(Side side, const Context& context, const Datum& datum, Taint taint, bool is_own);
  void register_list_alone(Side side, Context& context, Taint reason, bool is_own);

  Alignment& alignment_;
  Taints& taints_;
  Stores& stores_;
  Explainer explainer_;
  CpuLayout cpu_;
  Taint interrupt_mask_ = Taint::None;  // of the last change that only one run made to it
};

}  // namespace latchtrace::match
