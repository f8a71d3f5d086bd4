#include "cli/console.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <system_error>

#include "base/text.hpp"
#include "cli/signals.hpp"

namespace latchtrace::cli {

namespace {

constexpr const char* erase_line = "\r\x1b[K";

bool is_capable_terminal(int descriptor) {
  const char* terminal = std::getenv("TERM");
  return isatty(descriptor) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail("standard output: cannot write: {}", std::generic_category().message(errno));
  }
}

void print_json(const nlohmann::ordered_json& object) {
  print(object.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n');
}

void note(std::string_view message) {
  std::string text = "latchtrace: ";
  for (std::size_t start = 0; start < message.size();) {
    const std::size_t end = std::min(message.find('\n', start), message.size());
    text += printable(message.substr(start, end - start)) + '\n';
    start = end + 1;
  }
  std::fputs(text.c_str(), stderr);
}

bool wants_colour() {
  static const bool wanted = [] {
    const char* refusal = std::getenv("NO_COLOR");
    return (refusal == nullptr || *refusal == '\0') && is_capable_terminal(STDOUT_FILENO);
  }();
  return wanted;
}

std::string styled(Style style, std::string_view text) {
  if (!wants_colour()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(style), text);
}

void ProgressBar::erase() {
  if (drawn_.exchange(false)) std::fputs(erase_line, stderr);
}

Progress ProgressBar::progress() {
  if (!is_capable_terminal(STDERR_FILENO)) return {.cancel = signal_token()};
  return {[this](std::uint64_t done, std::uint64_t total) { update(done, total); }, signal_token()};
}

void ProgressBar::update(std::uint64_t done, std::uint64_t total) {
  const Clock::time_point now = Clock::now();
  if (total == 0 || now < next_draw_.load()) return;
  next_draw_ = now + std::chrono::milliseconds(100);
  drawn_ = true;
  constexpr std::size_t width = 30;
  const std::uint64_t percent = std::min(done, total) * 100 / total;
  fmt::print(stderr, "{}{} [{:<{}}] {:3}%", erase_line, label_,
             std::string(percent * width / 100, '#'), width, percent);
}

}  // namespace latchtrace::cli
