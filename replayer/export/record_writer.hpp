#pragma once

#include <string_view>
#include <utility>

#include "replayer/text_output.hpp"

namespace latchtrace {

enum class RecordSyntax : std::uint8_t {
  Text,       // TYPE key=value key=$hex
  JsonLines,  // {"type":"TYPE","key":value}
  JsonArray,  // the same, with commas between the lines
};

// Writes flat records, one a line. Keys and types need no escaping.
class RecordWriter {
 public:
  RecordWriter(RecordSyntax syntax, TextOutput& out) : syntax_(syntax), out_(out) {}

  [[nodiscard]] bool is_json() const { return syntax_ != RecordSyntax::Text; }

  // Ends the record before it.
  RecordWriter& begin(std::string_view type) {
    if (open_) out_ << (syntax_ == RecordSyntax::JsonArray ? "},\n" : line_end());
    open_ = true;
    first_key_ = false;
    is_json() ? out_ << R"({"type":")" << type << '"' : out_ << type;
    return *this;
  }

  void finish() {
    if (open_) out_ << line_end();
    open_ = false;
  }

  RecordWriter& number(std::string_view name, std::int64_t value) {
    key(name).decimal(value);
    return *this;
  }

  // JSON has no hexadecimal numbers.
  RecordWriter& bits(std::string_view name, std::uint32_t value, unsigned digits) {
    is_json() ? key(name).decimal(value) : (key(name) << '$').hex(value, digits);
    return *this;
  }

  RecordWriter& flag(std::string_view name, bool value) {
    key(name) << (value ? "true" : "false");
    return *this;
  }

  // `value` is printable().
  RecordWriter& text(std::string_view name, std::string_view value) {
    write_quoted(key(name), value);
    return *this;
  }

  // For JSON's nested values: the caller writes the brackets, and fields may follow a `{`.
  TextOutput& nested(std::string_view name) { return key(name); }
  void punctuate(std::string_view brackets) {
    out_ << brackets;
    first_key_ = brackets.ends_with('{');
  }

  // Of the characters that JSON escapes, printable() leaves only these two.
  static void write_quoted(TextOutput& out, std::string_view text) {
    out << '"';
    for (const char character : text) {
      if (character == '"' || character == '\\') out << '\\';
      out << character;
    }
    out << '"';
  }

 private:
  [[nodiscard]] std::string_view line_end() const { return is_json() ? "}\n" : "\n"; }

  TextOutput& key(std::string_view name) {
    if (!is_json()) return out_ << ' ' << name << '=';
    if (!std::exchange(first_key_, false)) out_ << ',';
    return out_ << '"' << name << "\":";
  }

  RecordSyntax syntax_;
  TextOutput& out_;
  bool open_ = false;
  bool first_key_ = false;
};

}  // namespace latchtrace
