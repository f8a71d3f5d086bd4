#pragma once

#include <map>

#include "diff/match/alignment.hpp"

namespace latchtrace::match {

// Decides which entries into interrupt handlers correspond: the nth of a source in one run with the
// nth in the other, wherever in the main program they land.
class HandlerMatcher {
 public:
  struct Match {
    Both<std::optional<HandlerEntry>> handler_entries;
    bool excused = false;  // for a lone one: it only shows that one run took longer
  };

  explicit HandlerMatcher(Both<RunState>& runs) : runs_(runs) {}

  // Takes the next match off the runs' lists. `now` is where the main programs are.
  std::optional<Match> next(Both<Cycle> now);
  // Both main programs have left the same wait. If one is now a frame later than it was, the
  // handlers that ran in that frame have no partners.
  void note_wait_ended(Both<Cycle> now);

  // How much later B is, as of the last wait that tied both to the frame.
  [[nodiscard]] Cycle frame_lag() const { return frame_lag_; }

 private:
  struct Rhythm {
    Both<Cycle> last;                 // the last pair's times
    Both<std::uint64_t> unmatched{};  // how many more may go unmatched with no finding
  };

  static std::uint32_t source_of(const HandlerEntry& handler_entry);
  std::optional<Match> next_pair(Both<Cycle> now);
  std::optional<Match> next_overdue(Both<Cycle> now);
  Match take_lone(Side side, std::size_t index, bool excused);

  Both<RunState>& runs_;
  std::map<std::uint32_t, Rhythm> rhythms_;
  Cycle frame_lag_ = 0;
  Both<Cycle> surplus_before_{-1, -1};
};

}  // namespace latchtrace::match
