#pragma once

#include <string_view>

#include "base/text.hpp"
#include "importer/scanner.hpp"

namespace latchtrace::logs {

// The first that a header holds.
inline char separator_in(std::string_view header) {
  const std::size_t first = header.find_first_of(",;\t|");
  return first == std::string_view::npos ? ',' : header[first];
}

// No field that we read holds a quote, so doubled ones are left as they are.
inline std::string_view read_csv_cell(Scanner& scanner, char separator) {
  const auto is_padding = [separator](char c) { return c != separator && is_blank(c); };
  scanner.take_while(is_padding);
  if (scanner.take('"')) {
    const std::string_view start = scanner.rest();
    while (scanner.take_through('"') && scanner.take('"')) {
    }
    const std::size_t size = start.size() - scanner.rest().size();
    const std::string_view tail =
        scanner.take_while([separator](char c) { return c != separator; });
    return trimmed(
        start.substr(0, trimmed(tail).empty() && size > 0 ? size - 1 : size + tail.size()));
  }
  std::string_view cell = scanner.take_while([separator](char c) { return c != separator; });
  while (!cell.empty() && is_blank(cell.back())) cell.remove_suffix(1);
  return cell;
}

// A row whose first cell is a spreadsheet's error, such as #N/A, is damaged and not a comment.
inline bool is_csv_comment(std::string_view line, char separator) {
  return line.starts_with("# ") ||
         (line.starts_with('#') && line.find(separator) == std::string_view::npos);
}

}  // namespace latchtrace::logs
