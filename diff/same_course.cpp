#include "diff/same_course.hpp"

#include <algorithm>
#include <unordered_set>
#include "analysis/frame_cache.hpp"
#include "diff/on_both_sides.hpp"
#include "recorder/latch_readers.hpp"

namespace latchtrace {

namespace {

// The walk calls no shorter wait a hang.
constexpr std::uint64_t frames_at_the_end = 3;

bool have_same_latch_readers(Both<const Trace*> traces, std::span<const Both<Address>> twins) {
  const auto in_a = stored_latch_readers(traces.a->header());
  const auto in_b = stored_latch_readers(traces.b->header());
  return in_a && in_b &&
         std::ranges::equal(*in_a, *in_b, [&](const LatchReader& a, const LatchReader& b) {
           return a.digest == b.digest && std::ranges::count(twins, Both<Address>{a.pc, b.pc}) != 0;
         });
}

std::unordered_set<Address> code_at_the_end(const Trace& trace) {
  const std::uint64_t end = trace.summary().frames;
  std::unordered_set<Address> code;
  FrameCache frames(trace);
  for (std::uint64_t number = end - std::min(end, frames_at_the_end); number < end; ++number) {
    for (const Step& step : frames.frame(number).steps) code.insert(step.pc);
  }
  return code;
}

}  // namespace

bool take_same_course(Both<const Trace*> traces, std::span<const Both<Address>> twins) {
  if (twins.empty() || !have_same_latch_readers(traces, twins)) return false;
  const auto code = on_both_sides([&](Side side) { return code_at_the_end(*traces[side]); });
  std::size_t shared = 0;
  for (const Both<Address> twin : twins) {
    if (code.a.contains(twin.a) != code.b.contains(twin.b)) return false;
    shared += code.a.contains(twin.a) ? 1 : 0;
  }
  // Of code without a twin nothing is known.
  return 2 * shared >= std::max(code.a.size(), code.b.size());
}

}  // namespace latchtrace
