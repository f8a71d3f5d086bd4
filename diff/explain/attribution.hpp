#pragma once

// Decides which of the differences that the matcher found are findings: those on the way to the
// first output that differs, and those that last.

#include "diff/diff.hpp"
#include "diff/explain/leads.hpp"
#include "diff/match/differences.hpp"

namespace latchtrace {

struct Evidence {
  Both<const Trace*> traces;
  const DiffOptions& options;
  match::Differences& found;
  const std::vector<Lead>& leads;
  const ProgramChanges& changes;
};

// Fills in the sites, with the causes that the evidence gives, and the remedies. A latch read that
// differs, and a hang, are differences in the outputs too.
void attribute(const Evidence& evidence, DiffResult& result);

void note_collision(const Finding& latch_read, Judgement& outputs);

// For a difference that nothing explains: where both runs were when it showed.
Finding finding_of(Both<const Trace*> traces, const OutputDifference& difference);

}  // namespace latchtrace
