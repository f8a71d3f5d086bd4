#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

namespace latchtrace::a500 {

// What a program has printed, as UTF-8. Of a long text only the end is kept.
class ConsoleText {
 public:
  static constexpr std::size_t kept_size = 64U << 10U;

  // `letter` is in the Amiga's Latin-1.
  void put(std::uint8_t letter) {
    if (letter == 0 || letter == '\r') return;
    if (text_.size() >= 2 * kept_size) text_.erase(0, kept_size);
    text_ += static_cast<char>(letter);
  }
  void clear() { text_.clear(); }

  [[nodiscard]] std::string text() const {
    std::string text;
    for (const std::uint8_t letter :
         text_.substr(text_.size() - std::min(text_.size(), kept_size))) {
      if (letter >= 0x80) text += static_cast<char>(0xc0U | letter >> 6U);
      text += static_cast<char>(letter >= 0x80 ? letter & 0xbfU : letter);
    }
    return text;
  }

 private:
  std::string text_;
};

}  // namespace latchtrace::a500
