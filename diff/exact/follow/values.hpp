#pragma once

#include "diff/exact/follow/context.hpp"

namespace latchtrace::exact {

// Before the instruction runs: gives the model the log's code.
void lend_code(FollowContext& context);

// After it has run: says why the log shows other values, and corrects the model's memory. `after`
// is the log's registers, if it shows them. Unless `on_time`, the clocks differed during the step.
void judge_values(FollowContext& context, const std::optional<Mos6510Row>& after, bool on_time);

// The model went on elsewhere than the log, which is at `next`.
void judge_flow(FollowContext& context, const ModelStep& step, Address in_model, Address next);

// Keeps the books for what a step of the model wrote.
void note_writes(FollowContext& context, const ModelStep& step, Inheritance::State state);

}  // namespace latchtrace::exact
