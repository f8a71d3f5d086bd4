#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace latchtrace::html {

// Finished HTML. It comes only from markup(), so a name from a user's file is never taken for it.
class Markup {
 public:
  Markup() = default;

  Markup& operator+=(const Markup& more) {
    text_ += more.text_;
    return *this;
  }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] bool empty() const { return text_.empty(); }

  // For the page's own style sheet and script.
  static Markup trusted(std::string text) {
    Markup result;
    result.text_ = std::move(text);
    return result;
  }

 private:
  std::string text_;
};

// Safe between tags and in a quoted attribute.
std::string escaped(std::string_view text);

inline const std::string& spliced(const Markup& markup) { return markup.text(); }
inline std::string spliced(std::string_view text) { return escaped(text); }
template <class Number>
requires std::is_arithmetic_v<Number> Number spliced(Number number) { return number; }

// Like fmt::format, but every argument that is text is escaped.
template <class... Args>
Markup markup(fmt::format_string<decltype(spliced(std::declval<const Args&>()))...> format,
              const Args&... args) {
  return Markup::trusted(fmt::format(format, spliced(args)...));
}

}  // namespace latchtrace::html
