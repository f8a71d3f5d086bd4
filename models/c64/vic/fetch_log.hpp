#pragma once

#include <vector>

#include "models/c64/vic/graphics.hpp"
#include "models/model.hpp"

namespace latchtrace::c64 {

// Tells the trace which memory was displayed, once a frame for each area, and a listener which
// cycles the chip took from the CPU.
class FetchLog {
 public:
  explicit FetchLog(EventLog& log) : log_(log) {}

  void begin_frame();
  // Call when the bank, the mode or $D018 may have changed.
  void sources_changed() { sources_logged_ = false; }

  void graphics(const GraphicsFetches& fetches, Cycle line_start) {
    if (!sources_logged_) log_sources(fetches, line_start + fetches.columns.first);
  }
  void sprite_pointer(Cycle at, int sprite, Address address);
  void sprite_image(Cycle at, int sprite, Address address);

  void report_to(std::vector<DmaAccess>* accesses) { accesses_ = accesses; }
  [[nodiscard]] bool reports_dma() const { return accesses_ != nullptr; }
  void dma(Cycle at, std::string_view channel, Address address, std::uint16_t value) {
    if (reports_dma()) accesses_->push_back({at, channel, address, value});
  }

  void transfer(StateArchive& archive);

 private:
  void log_sources(const GraphicsFetches& fetches, Cycle at);
  void log_once(Cycle at, Layer layer, Address address, std::uint32_t width, std::uint32_t rows);
  void log_area(Cycle at, Layer layer, std::uint32_t number, Address address, std::uint32_t width,
                std::uint32_t rows);

  EventLog& log_;
  std::vector<DmaAccess>* accesses_ = nullptr;
  std::array<std::uint64_t, 6> logged_{};  // by layer, a bit for each 1 KB at which an area began
  bool sources_logged_ = false;
};

}  // namespace latchtrace::c64
