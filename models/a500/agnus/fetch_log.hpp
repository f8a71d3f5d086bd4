#pragma once

#include "models/a500/chip_bus.hpp"

namespace latchtrace::a500 {

// Folds what one sprite or plane fetches into few Displayed rows: adjacent words make a run, and
// runs of one width at one distance make a row. How the words are batched makes no difference.
class FetchLog {
 public:
  FetchLog() = default;
  FetchLog(Layer layer, std::uint32_t number) : block_{.layer = layer, .number = number} {}

  void add(ChipBus& bus, Address address, std::uint32_t size, Slot slot) {
    if (run_size_ == 0 || address != run_start_ + run_size_) {
      end_run(bus);
      run_start_ = address;
      run_offset_ = bus.offset_of(slot);
    }
    run_size_ += size;
  }

  // Must be called before the frame is closed.
  void flush(ChipBus& bus) {
    end_run(bus);
    end_block(bus);
  }

 private:
  void end_run(ChipBus& bus) {
    if (run_size_ == 0) return;
    const auto distance = static_cast<std::int32_t>(run_start_ - block_.address);
    if (block_.rows == 1 && run_size_ == block_.width) block_.stride = distance;
    if (run_size_ != block_.width || distance != std::int64_t{block_.stride} * block_.rows) {
      end_block(bus);
    }
    if (block_.rows++ == 0) {
      block_.offset = run_offset_;
      block_.address = run_start_;
      block_.width = run_size_;
      block_.stride = static_cast<std::int32_t>(run_size_);
    }
    run_size_ = 0;
  }

  void end_block(ChipBus& bus) {
    if (block_.rows != 0) bus.frame().displayed.push_back(block_);
    block_.rows = 0;
  }

  Displayed block_{};
  Address run_start_ = 0;
  std::uint32_t run_size_ = 0;
  std::uint32_t run_offset_ = 0;
};

}  // namespace latchtrace::a500
