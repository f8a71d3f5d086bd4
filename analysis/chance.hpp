#pragma once

// Where a run takes numbers that depend only on when it asks: the beam, a timer, the SID's noise,
// or a counter that it stirs while it waits.

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "analysis/moment.hpp"
#include "analysis/waits.hpp"
#include "base/progress.hpp"
#include "schemas/trace.hpp"

namespace latchtrace {

// One instruction's reads of one register.
struct ChanceRead {
  Moment first;
  Address address = 0;
  bool in_memory = false;      // a clock that the firmware keeps, or a byte that a wait stirs
  bool only_compared = false;  // it may be a check for being late, and no number at all
  std::vector<std::uint32_t> values;
  std::vector<Moment> times;
  std::map<Address, std::uint16_t> set_up;  // what that timer's chip had been given by then
};

// What a wait has stirred, each time that an instruction outside it runs.
struct StirredWait {
  struct Counter {
    bool is_register = false;
    Address address = 0;  // or the register's number
    std::vector<std::optional<std::uint32_t>> values;
  };

  Moment at;  // the first time
  std::vector<Counter> counters;
};

// Each in order of first use.
struct Chance {
  std::vector<ChanceRead> reads;
  std::vector<ChanceRead> readers;  // of one stirred byte each
  std::vector<StirredWait> exits;   // from waits, for counters that only the wait's own code reads
  std::set<Address> stirred;        // the bytes among the counters
  std::set<Address> stirring_code;
};

// Finds all but the counters' values, in a pass that its caller makes.
class ChanceFinder {
 public:
  explicit ChanceFinder(const Header& header);
  ChanceFinder(const ChanceFinder&) = delete;
  ChanceFinder& operator=(const ChanceFinder&) = delete;
  ~ChanceFinder();

  // Every step, once `waits` has followed it.
  void follow(const WaitFollower& waits, const Frame& frame, std::size_t index);
  Chance finish(const WaitFollower& waits);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Adds `readers` and the values of `exits`. That takes a second pass, if any wait stirs a counter.
Chance with_counters(Chance chance, const Trace& trace, const Progress& progress);

}  // namespace latchtrace
