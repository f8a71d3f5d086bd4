#pragma once

// Reports go to standard output; progress and messages go to standard error.

#include <atomic>
#include <chrono>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "base/progress.hpp"

namespace latchtrace::cli {

// Throws if the text cannot be written.
void print(std::string_view text);
void print_json(const nlohmann::ordered_json& object);
// "latchtrace: MESSAGE"
void note(std::string_view message);

// Standard output is a terminal, and NO_COLOR is not set.
bool wants_colour();

enum class Style : std::uint8_t { Bold = 1, Faint = 2, Red = 31, Green = 32, Yellow = 33 };
// Plain text unless wants_colour().
std::string styled(Style style, std::string_view text);

// Shows on a terminal only, once the work has taken a noticeable time, and is gone afterwards.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label) : label_(std::move(label)) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  // Draws this bar, and is cancelled by a signal.
  [[nodiscard]] Progress progress();
  void erase();
  // Only while one thread draws it.
  void relabel(std::string label) { label_ = std::move(label); }

 private:
  using Clock = std::chrono::steady_clock;

  void update(std::uint64_t done, std::uint64_t total);

  std::string label_;
  std::atomic<Clock::time_point> next_draw_ = Clock::now() + std::chrono::milliseconds(400);
  std::atomic<bool> drawn_ = false;
};

}  // namespace latchtrace::cli
