#include "models/event_log.hpp"

#include "schemas/repeats.hpp"

namespace latchtrace {

namespace {

template <class Row>
void sort_by_time(std::vector<Row>& table) {
  if (!std::ranges::is_sorted(table, {}, &Row::offset)) {
    std::ranges::stable_sort(table, {}, &Row::offset);
  }
}

}  // namespace

void EventLog::open(FrameTiming timing, Registers registers) {
  frame_.timing = timing;
  frame_.register_count = registers.size();
  frame_.steps.resize(Frame::max_steps);
  frame_.accesses.resize(Frame::max_accesses);
  frame_.registers.resize((Frame::max_steps + 1) * registers.size());
  frame_.repeats.clear();
  frame_.turn_waits.clear();
  std::apply([](auto&... table) { (table.clear(), ...); }, frame_.tables());
  sound_.clear();
  step_ = frame_.steps.data();
  access_ = frame_.accesses.data();
  first_access_ = 0;
  wait_count_ = 0;
  registers_ = std::ranges::copy(registers, frame_.registers.data()).out;
}

void EventLog::close(Cycle now, Frame& out) {
  frame_.end_offset = offset_of(now);
  frame_.steps.resize(step_ - frame_.steps.data());
  frame_.accesses.resize(access_ - frame_.accesses.data());
  frame_.registers.resize(registers_ - frame_.registers.data());
  std::apply([](auto&... table) { (sort_by_time(table), ...); }, frame_.tables());
  sort_by_time(sound_);
  std::swap(sound_, closed_sound_);
  if (keeps_repeats_ || frame_.repeats.empty()) return std::swap(frame_, out);
  unroll(frame_, out);
}

}  // namespace latchtrace
