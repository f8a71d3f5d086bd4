#pragma once

// What the second run is given of the first, so that the two can be compared in full.

#include <vector>

#include "analysis/chance.hpp"
#include "diff/both.hpp"
#include "diff/outputs/judgement.hpp"
#include "recorder/rerecord.hpp"

namespace latchtrace {

// `survey` is of that run, or null.
Chance chance_in(const Trace& trace, const Survey* survey, const Progress& progress);

struct RandomLoans {
  std::vector<Loan> loans;
  std::uint64_t count = 0;  // of numbers
  Moment first;             // where run B first took another one; "never" if it took none
};

// For the instructions of run B that take numbers as one of run A does, from a source that is set
// up alike. A comparison with the beam counts as taking one only if `comparisons`.
RandomLoans random_loans(Both<const Header*> headers, Both<const Chance*> chance, bool comparisons);

// Null if what it was lent leads the program to hardware that is not modelled.
std::unique_ptr<Trace> try_to_record(const Trace& trace, const Rerun& rerun,
                                     const Progress& progress);

// Run A's input, as much later as run B is at each point. Pokes at the entry stay there.
std::vector<InputEvent> input_after(std::vector<InputEvent> input, const std::vector<Lag>& lags);

}  // namespace latchtrace
