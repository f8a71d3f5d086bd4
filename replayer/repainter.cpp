#include "replayer/repainter.hpp"

#include <algorithm>

#include "recorder/rerecord.hpp"

namespace latchtrace {

Repainter::Repainter(const Trace& trace, const std::vector<std::string>& roms)
    : run_(launch_again(trace, roms, Start::AtKeyframe).model, std::vector<InputEvent>()) {}

void Repainter::start(const MachineSnapshot& snapshot) {
  run_.restore(snapshot);
  if (!snapshot.canvas) run_.draw(Drawing::Pictures);
  run_.model().stop_cpu();
  put_off_.clear();
}

const Picture& Repainter::next_frame(std::span<const TimedStore> stores) {
  const Cycle latest = StateArchive::longest_run;
  const std::size_t left = make(put_off_, stores.empty() ? latest : stores.front().at).size();
  put_off_.erase(put_off_.begin(), put_off_.end() - static_cast<std::ptrdiff_t>(left));
  if (put_off_.empty()) stores = make(stores, latest);
  put_off_.insert(put_off_.end(), stores.begin(), stores.end());
  run_.idle_through_frame();
  run_.show_picture(picture_);
  return picture_;
}

std::span<const TimedStore> Repainter::make(std::span<const TimedStore> stores, Cycle latest) {
  while (!stores.empty() &&
         run_.make_store(std::min(stores.front().at, latest), stores.front().access)) {
    stores = stores.subspan(1);
  }
  return stores;
}

}  // namespace latchtrace
