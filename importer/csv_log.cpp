// A table whose first row, below any title, names the columns.

#include <algorithm>

#include "base/text.hpp"
#include "importer/csv_cells.hpp"
#include "importer/records.hpp"
#include "importer/scanner.hpp"

namespace latchtrace::logs {

namespace {

struct CsvHeader {
  char separator = ',';
  std::vector<std::string> names;
  std::optional<std::size_t> type_column;
  bool ends_with_text = false;
};

std::optional<CsvHeader> read_csv_header(std::string_view line, const Layout& layout) {
  CsvHeader header{separator_in(line)};
  Scanner scanner(line);
  scanner.take('#');
  std::vector<FieldId> ids;
  do {
    header.names.emplace_back(layout.renamed(read_csv_cell(scanner, header.separator)));
    ids.push_back(field_named(header.names.back(), Cpu::Mos6510));
  } while (scanner.take(header.separator));
  if (std::ranges::count(ids, FieldId::Pc) == 0) return std::nullopt;
  const auto type = std::ranges::find(ids, FieldId::Type);
  if (type != ids.end()) header.type_column = type - ids.begin();
  header.ends_with_text = ids.back() == FieldId::Text;
  return header;
}

class CsvSplitter : public RecordSplitter {
 public:
  using RecordSplitter::RecordSplitter;

  void split(std::string_view line, RecordSink& sink) override {
    if (!header_) return find_header(line);
    Scanner scanner(line);
    const char separator = header_->separator;
    // A rule under the header is an empty row too.
    const bool is_empty = std::ranges::all_of(line, [=](char c) {
      return c == separator || is_blank(c) || c == '-' || c == ':' || c == '=';
    });
    const bool is_comment = is_csv_comment(line, separator);
    if (is_empty || is_comment || line == header_line_) return;
    for (NamedValue& value : values_) {
      // A last column of disassembly may hold commas without quotes.
      const bool takes_rest = header_->ends_with_text && &value == &values_.back();
      value.text = read_csv_cell(scanner, takes_rest ? '\n' : separator);
      scanner.take(separator);
    }
    if (!trimmed(scanner.rest()).empty()) {
      reject("the row has more than the {} columns that the header names", values_.size());
    }
    sink.record(header_->type_column ? values_[*header_->type_column].text : "", values_);
  }

 private:
  void find_header(std::string_view line) {
    header_ = read_csv_header(line, layout_);
    if (!header_) return;
    header_line_ = line;
    for (const std::string& name : header_->names) values_.push_back({.name = name});
  }

  std::optional<CsvHeader> header_;
  std::string header_line_;
  std::vector<NamedValue> values_;
};

bool is_csv_header(std::string_view line, const Layout& layout) {
  return read_csv_header(line, layout).has_value();
}

}  // namespace

const LogFormat csv_format{"csv", "CSV log", is_csv_header, open_records<CsvSplitter>};

}  // namespace latchtrace::logs
