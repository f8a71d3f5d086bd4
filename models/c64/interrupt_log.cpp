#include "models/c64/interrupt_log.hpp"

namespace latchtrace::c64 {

void InterruptLog::flush(Cycle now, EventLog& log) {
  std::ranges::stable_sort(changes_, {}, &Change::at);
  auto change = changes_.begin();
  while (change != changes_.end() && change->at < now) {
    const Cycle at = change->at;
    const std::uint32_t before = requesting_;
    for (; change != changes_.end() && change->at == at; ++change) {
      requesting_ = (requesting_ & ~change->sources) | change->requesting;
    }
    if (requesting_ == before) continue;
    log.frame().interrupt_requests.push_back({log.offset_of(at), requesting_});
  }
  changes_.erase(changes_.begin(), change);
}

}  // namespace latchtrace::c64
