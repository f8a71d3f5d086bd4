#pragma once

#include <bitset>
#include <optional>

#include "diff/exact/follow/context.hpp"

namespace latchtrace::exact {

// Runs the model through what a log leaves out, and compares the time that takes.
class UntracedCode {
 public:
  UntracedCode(FollowContext& context, const Trace& log);

  // Whether the log would show an instruction at `pc`.
  [[nodiscard]] bool is_traced(Address pc) const;

  // To the log's `next` instruction, which begins `at` on the model's clock. If `counts`, the model
  // was on time when it set out. The code is outside the traced range unless `anywhere`.
  void run_to(const HeldStep& next, Cycle at, bool counts, bool anywhere);

  // Whether there was a stretch whose time could not be compared.
  [[nodiscard]] bool has_untimed() const { return has_untimed_; }

 private:
  struct Passage {
    Cycle given_back = 0;
    Cycle timer_interrupts = 0;
    std::optional<Cycle> open_from;   // when the CPU would first have taken one
    std::optional<Cycle> open_until;  // and last
    bool counted_jiffy = false;
    bool used_cursor = false;
    bool read_row = false;
    bool used_drive = false;
  };

  void note_step(Passage& passage);
  void vote_on_timer(const Passage& passage, Cycle extra);
  void judge(const Passage& passage, const HeldStep& next, Cycle at);

  FollowContext& context_;
  std::bitset<0x10000> logged_;
  AddressRange logged_range_{0xffff, 0};
  bool knows_cursor_ = false;
  bool has_untimed_ = false;
};

}  // namespace latchtrace::exact
