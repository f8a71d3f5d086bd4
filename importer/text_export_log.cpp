// What `export --format text` writes: `TYPE key=12 key=$1f key=true key="text"`.

#include "base/text.hpp"
#include "importer/records.hpp"
#include "importer/scanner.hpp"

namespace latchtrace::logs {

namespace {

// Escapes stay in the text.
std::string_view read_quoted_text(Scanner& scanner) {
  const std::string_view start = scanner.rest();
  for (;;) {
    scanner.take_while([](char c) { return c != '"' && c != '\\'; });
    const std::size_t size = start.size() - scanner.rest().size();
    if (scanner.take('"')) return start.substr(0, size);
    if (!scanner.take('\\')) reject("a quote is not closed");
    scanner.take(scanner.peek());
  }
}

class TextExportSplitter : public RecordSplitter {
 public:
  using RecordSplitter::RecordSplitter;

  void split(std::string_view line, RecordSink& sink) override {
    Scanner scanner(line);
    const std::string_view type = scanner.skip_blanks().word();
    begun_ = begun_ || type == "header";
    if (!begun_ || type.empty() || type[0] == '#') return;
    values_.clear();
    while (!scanner.skip_blanks().at_end()) {
      NamedValue& value = values_.emplace_back();
      value.name = scanner.take_while([](char c) { return c != '='; });
      scanner.take('=');
      if (scanner.take('"')) {
        value.text = read_quoted_text(scanner);
      } else {
        value.number = scanner.take("true")    ? 1
                       : scanner.take("false") ? 0
                                               : scanner.signed_number(10);
        if (!value.number) reject("'{}' has no value", printable(value.name));
      }
    }
    sink.record(type, values_);
  }

 private:
  bool begun_ = false;
  std::vector<NamedValue> values_;
};

bool is_text_export_title(std::string_view line, const Layout& /*layout*/) {
  return trimmed(line) == "# latchtrace text 1";
}

}  // namespace

const LogFormat text_export_format{"text", "latchtrace text export", is_text_export_title,
                                   open_records<TextExportSplitter>};

}  // namespace latchtrace::logs
