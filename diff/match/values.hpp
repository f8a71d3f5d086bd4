#pragma once

#include "diff/match/explainer.hpp"

namespace latchtrace::align {

// Follows the values that differ between the runs, from where each difference came in to the
// stores and comparisons that it reaches. Values that agree cost next to nothing.
class Values {
 public:
  Values(Study& study, Stores& stores)
      : study_(study), stores_(stores), explainer_(study, stores), cpu_(study.runs.a.machine.cpu) {}

  // Each takes the instructions at the context's cursors, and returns why their results differ.
  // `latch_is_polled` says that both are in a loop that waits for the latch which they read.
  Origin pair(Link& link, Context& context, bool latch_is_polled);
  // `reason` is why the other run does not execute it; None if its build lacks the code.
  Origin alone(Side side, Context& context, Origin reason);

  // The vectors that these steps read led to corresponding handlers.
  void accept_vectors(Side side, std::span<const Access> accesses);

  // The first corresponding blits that wrote different data.
  [[nodiscard]] const std::optional<Candidate>& blit_difference() const { return blit_; }

 private:
  [[nodiscard]] bool registers_differ(const Link& link, const Context& context) const;
  [[nodiscard]] bool is_routine_read(const Link& link, const Context& context) const;
  void label_results(const Link& link, Context& context, Origin origin) const;
  Origin pair_in_memory(Link& link, Context& context, bool latch_is_polled);
  Origin pair_jumps(const Context& context);
  Origin pair_register_lists(Link& link, Context& context);

  Origin compare_latch_reads(Link& link, const Executions& pair, bool latch_is_polled);
  void note_read_place(Link& link, const Executions& pair);
  Origin vote_on_place(const Executions& pair, WhichOperand operand, const Both<Datum>& data);
  void store(const Executions& pair, const Both<Datum>& data, Origin origin);
  void compare_blits(const Executions& pair);

  void store_alone(Side side, const Context& context, const Datum& datum, Origin origin,
                   Origin reason);
  void register_list_alone(Side side, Context& context, Origin reason);

  Study& study_;
  Stores& stores_;
  Explainer explainer_;
  CpuLayout cpu_;
  std::optional<Candidate> blit_;
};

}  // namespace latchtrace::align
