#include "importer/line_reader.hpp"

#include <cstring>
#include <utility>

#include "base/error.hpp"

namespace latchtrace::logs {

LineReader::LineReader(Fill fill, std::string name)
    : fill_(std::move(fill)), name_(std::move(name)), buffer_(max_line_size + padding) {
  refill();
  if (unread_.empty()) fail("{}: it is empty", name_);
  if (unread_.starts_with("\xff\xfe") || unread_.starts_with("\xfe\xff")) {
    fail("{}: it is UTF-16 text; save it as UTF-8", name_);
  }
  if (unread_.substr(0, 512).find('\0') != std::string_view::npos) {
    fail("{}: it is not text, so not a log", name_);
  }
  if (unread_.starts_with("\xef\xbb\xbf")) unread_.remove_prefix(3);
  if (unread_.find('\n') == std::string_view::npos) line_end_ = '\r';
}

void LineReader::refill() {
  const std::size_t kept = unread_.size();
  if (kept == max_line_size) {
    fail("{}:{}: the line is longer than {} bytes", name_, line_number_ + 1, max_line_size);
  }
  if (kept != 0) std::memmove(buffer_.data(), unread_.data(), kept);
  const std::size_t count = fill_({buffer_.data() + kept, max_line_size - kept});
  unread_ = {buffer_.data(), kept + count};
  exhausted_ = unread_.size() < max_line_size;
}

std::optional<std::string_view> LineReader::take_line(std::string_view& text) const {
  const std::size_t end = text.find(line_end_);
  if (end == std::string_view::npos) return std::nullopt;
  std::string_view line(text.data(), end);
  text.remove_prefix(end + 1);
  while (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

std::vector<std::string_view> LineReader::head() const {
  std::vector<std::string_view> lines;
  std::string_view text = unread_;
  while (const auto line = take_line(text)) lines.push_back(*line);
  if (exhausted_ && !text.empty()) lines.push_back(text);
  return lines;
}

std::optional<std::string_view> LineReader::next() {
  for (;;) {
    if (const auto line = take_line(unread_)) {
      ++line_number_;
      return line;
    }
    if (exhausted_) break;
    refill();
  }
  if (unread_.empty()) return std::nullopt;
  ++line_number_;
  cut_ = true;
  return std::exchange(unread_, {});
}

}  // namespace latchtrace::logs
