#pragma once

#include "diff/exact/rejoin/chip_reads.hpp"

namespace latchtrace::exact {

// Whether the registers that an instruction uses agree, as far as the logs show them.
bool have_same_inputs(const RejoinContext& context, const StepPair& pair);

// Reports a result that differs although all that went into it agrees. Returns whether all agrees.
bool judge_pair_values(RejoinContext& context, ChipReads& chips, const StepPair& pair);

}  // namespace latchtrace::exact
