// One object a line. An instruction's may hold an array of its accesses.

#include <simdjson.h>

#include <cmath>

#include "base/text.hpp"
#include "importer/line_reader.hpp"
#include "importer/records.hpp"
#include "importer/scanner.hpp"

namespace latchtrace::logs {

namespace {

namespace dom = simdjson::dom;

static_assert(LineReader::padding >= simdjson::SIMDJSON_PADDING);

bool is_json_object(std::string_view line, const Layout& /*layout*/) {
  Scanner scanner(line);
  return scanner.skip_blanks().take('{') && scanner.skip_blanks().take('"');
}

// Some languages write every number with a point. A fraction is refused only in a field that we
// read.
NamedValue whole_number(std::string_view key, double number) {
  constexpr double largest_exact = 0x1p53;
  if (std::abs(number) > largest_exact || number != std::trunc(number))
    return {key, "a fraction or too large"};
  return {key, {}, static_cast<std::int64_t>(number)};
}

class JsonLinesSplitter : public RecordSplitter {
 public:
  using RecordSplitter::RecordSplitter;

  void split(std::string_view line, RecordSink& sink) override {
    const char first = Scanner(line).skip_blanks().peek();
    begun_ = begun_ || first == '{';
    if (!begun_ || first == '\0' || first == '#') return;
    dom::object object;
    const simdjson::error_code error = parser_.parse(line.data(), line.size(), false).get(object);
    if (error != simdjson::SUCCESS)
      reject("it is not a JSON object: {}", simdjson::error_message(error));

    accesses_.reset();
    coverage_.reset();
    emit(object, "", sink);
    if (coverage_) emit(*coverage_, "coverage", sink);
    if (!accesses_) return;
    for (const dom::element access : dom::array(*accesses_)) {
      if (access.get(object) != simdjson::SUCCESS) reject("an access is not a JSON object");
      emit(object, "read", sink);
    }
  }

 private:
  void emit(dom::object object, std::string_view usual_type, RecordSink& sink) {
    values_.clear();
    type_ = {};
    collect(object);
    sink.record(type_.empty() ? usual_type : type_, values_);
  }

  void collect(dom::object object) {
    for (const auto [name, value] : object) {
      const std::string_view key = layout_.renamed(name);
      switch (value.type()) {
        case dom::element_type::INT64:
          values_.push_back({key, {}, value.get_int64().value_unsafe()});
          break;
        case dom::element_type::BOOL:
          values_.push_back({key, {}, value.get_bool().value_unsafe() ? 1 : 0});
          break;
        case dom::element_type::STRING:
          values_.push_back({key, value.get_string().value_unsafe()});
          if (equal_ignoring_case(key, "type") ||
              (equal_ignoring_case(key, "kind") && type_.empty()))
            type_ = values_.back().text;
          break;
        case dom::element_type::ARRAY:
          if (equal_ignoring_case(key, "accesses")) accesses_ = value.get_array().value_unsafe();
          break;
        case dom::element_type::OBJECT:
          if (key == "coverage") coverage_ = value.get_object().value_unsafe();
          if (equal_ignoring_case(key, "registers") || equal_ignoring_case(key, "regs"))
            collect(value.get_object().value_unsafe());
          break;
        case dom::element_type::NULL_VALUE:
          break;
        default:
          values_.push_back(whole_number(key, value.get_double().value_unsafe()));
      }
    }
  }

  dom::parser parser_;
  bool begun_ = false;
  std::string_view type_;
  std::vector<NamedValue> values_;
  std::optional<dom::array> accesses_;
  std::optional<dom::object> coverage_;
};

}  // namespace

const LogFormat json_lines_format{"jsonl", "JSON Lines log", is_json_object,
                                  open_records<JsonLinesSplitter>};

}  // namespace latchtrace::logs
