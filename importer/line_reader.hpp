#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace latchtrace::logs {

// Cuts a stream into lines, without their ends (LF, CRLF or CR) or a byte order mark.
class LineReader {
 public:
  static constexpr std::size_t max_line_size = 512U << 10U;
  // So many bytes after any line may be read.
  static constexpr std::size_t padding = 64;

  using Fill = std::function<std::size_t(std::span<char>)>;

  // Errors begin with `name`.
  LineReader(Fill fill, std::string name);

  // The first lines, which next() still gives. Valid until next() is called.
  [[nodiscard]] std::vector<std::string_view> head() const;

  // Valid until the next call.
  std::optional<std::string_view> next();
  [[nodiscard]] std::uint64_t line_number() const { return line_number_; }
  // Whether the last line given had no end, as when an emulator is killed while it writes.
  [[nodiscard]] bool was_cut() const { return cut_; }

 private:
  void refill();
  [[nodiscard]] std::optional<std::string_view> take_line(std::string_view& text) const;

  Fill fill_;
  std::string name_;
  std::vector<char> buffer_;
  std::string_view unread_;
  char line_end_ = '\n';
  bool exhausted_ = false;
  bool cut_ = false;
  std::uint64_t line_number_ = 0;
};

}  // namespace latchtrace::logs
