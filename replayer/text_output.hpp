#pragma once

#include <charconv>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string_view>
#include <vector>

namespace latchtrace {

// Collects text and passes it on in blocks. Listings run to millions of lines a second, which
// leaves no time to interpret a format string for each.
class TextOutput {
 public:
  using Sink = std::function<void(std::string_view)>;

  explicit TextOutput(Sink sink) : sink_(std::move(sink)), buffer_(block_size) {}

  TextOutput& operator<<(std::string_view text) {
    if (text.size() > block_size) [[unlikely]] {
      flush();
      sink_(text);
    } else if (!text.empty()) {
      std::memcpy(extend(text.size()), text.data(), text.size());
    }
    return *this;
  }

  TextOutput& operator<<(char character) {
    *extend(1) = character;
    return *this;
  }

  TextOutput& spaces(std::size_t count) {
    std::memset(extend(count), ' ', count);
    return *this;
  }

  // Left-aligned.
  TextOutput& padded(std::string_view text, std::size_t width) {
    return (*this << text).spaces(width > text.size() ? width - text.size() : 0);
  }

  // Right-aligned.
  TextOutput& decimal(std::int64_t value, std::size_t width = 0) {
    char digits[20];
    const std::size_t count = std::to_chars(digits, std::end(digits), value).ptr - digits;
    return spaces(width > count ? width - count : 0) << std::string_view(digits, count);
  }

  TextOutput& hex(std::uint32_t value, unsigned digits) {
    char* const first = extend(digits);
    for (char* digit = first + digits; digit != first; value >>= 4U) {
      *--digit = "0123456789abcdef"[value & 15U];
    }
    return *this;
  }

  void flush() {
    sink_({buffer_.data(), used_});
    used_ = 0;
  }

 private:
  static constexpr std::size_t block_size = 1U << 16U;

  char* extend(std::size_t count) {
    if (used_ + count > block_size) [[unlikely]]
      flush();
    used_ += count;
    return buffer_.data() + used_ - count;
  }

  Sink sink_;
  std::vector<char> buffer_;
  std::size_t used_ = 0;
};

}  // namespace latchtrace
