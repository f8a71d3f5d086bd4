#include "workflows/compare.hpp"

#include "recorder/rerecord.hpp"
#include "workflows/proof.hpp"
#include "workflows/retakes.hpp"

namespace latchtrace {

Comparison::Comparison(const Trace& a, const Trace& b, const DiffOptions& options)
    : given_{&a, &b} {
  Both<bool> can_run{};
  const bool own_models = !a.header().model.empty() && !b.header().model.empty();
  for (const Side side : both_sides) {
    if (!own_models) break;
    can_run[side] = can_run_again(*given_[side], options.roms[side]);
    if (can_run[side] && given_[side]->has_outputs()) continue;
    again_[side] = by_todays_model(*given_[side], options.roms[side], options.progress);
    can_run[side] = can_run[side] || again_[side].has_value();
  }

  Retakes retakes{.outputs = judge_runs(run(Side::A), run(Side::B), options)};
  const bool can_experiment = mode_for(a, b, options) == DiffMode::Aligned && can_run.b;
  if (can_experiment)
    retakes =
        retake({&run(Side::A), &run(Side::B)}, can_run.a, options, std::move(retakes.outputs));
  for (const Side side : both_sides) {
    if (retakes.runs[side]) again_[side] = std::move(retakes.runs[side]);
  }
  result_ = diff_traces(run(Side::A), run(Side::B), options, std::move(retakes.outputs));
  if (can_experiment && can_run.a && options.explain) {
    prove_causes({&run(Side::A), &run(Side::B)},
                 retakes.later_loans.value_or(run(Side::B).header().loans), options, result_);
  }
}

}  // namespace latchtrace
