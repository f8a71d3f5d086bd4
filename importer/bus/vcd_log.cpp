// A value change dump (IEEE 1364), as simulators and logic analysers write it.

#include <optional>
#include <unordered_map>

#include "base/text.hpp"
#include "importer/bus/capture.hpp"
#include "importer/scanner.hpp"

namespace latchtrace::logs {

namespace {

class VcdParser : public LineParser {
 public:
  explicit VcdParser(const LogStart& start) : start_(start) {}

  void parse(std::string_view line) override {
    for (Scanner words(line); !words.skip_blanks().at_end();) {
      const std::string_view word = words.word();
      if (!section_.empty() || (word.front() == '$' && !vector_)) {
        take_keyword(word);
      } else if (capture_) {
        take_change(word, *capture_);
      }
    }
  }

  void finish(Header header) override {
    if (!capture_) reject("it is cut short: $enddefinitions is missing");
    if (has_changed_) capture_->add(sample_);
    capture_->finish(std::move(header));
  }

 private:
  static constexpr std::size_t most_signals = 1U << 20U;
  static constexpr std::size_t longest_section = 16;

  void take_keyword(std::string_view word) {
    if (word != "$end") {
      // The values of $dumpvars and its like are changes as any other.
      const bool is_kept =
          section_.empty() ? !word.starts_with("$dump") : section_.size() < longest_section;
      if (is_kept) section_.emplace_back(word);
      return;
    }
    const std::vector<std::string> words = std::exchange(section_, {});
    if (words.empty() || capture_) return;
    if (words[0] == "$scope" && words.size() > 2) {
      scope_lengths_.push_back(scope_.size());
      scope_ += (scope_.empty() ? "" : ".") + words[2];
      if (scope_.size() > UINT8_MAX * longest_section) reject("its scopes are nested too deeply");
    } else if (words[0] == "$upscope" && !scope_lengths_.empty()) {
      scope_.resize(scope_lengths_.back());
      scope_lengths_.pop_back();
    } else if (words[0] == "$var" && words.size() > 4) {
      if (signals_.size() == most_signals) reject("it has more than {} signals", most_signals);
      signals_.push_back({scope_, words[4] + (words.size() > 5 ? words[5] : "")});
      codes_.push_back(words[3]);
    } else if (words[0] == "$enddefinitions") {
      for (const Wire& wire : capture_.emplace(start_, signals_).wires())
        wires_.emplace(codes_[wire.signal], wire);
    }
  }

  void take_change(std::string_view word, Capture& capture) {
    const int first = word.front() | 0x20;
    if (vector_) {
      drive(word, *std::exchange(vector_, {}));
    } else if (word.front() == '#') {
      const std::optional<std::uint64_t> time = Scanner(word.substr(1)).number(10);
      if (!time) reject("'{}' is not a time", printable(word));
      if (std::exchange(has_changed_, false)) capture.add(sample_);
      sample_.time = static_cast<double>(*time);
    } else if (first == 'b' || first == 'r' || first == 's') {
      std::uint64_t value = 0;
      for (const char bit : word.substr(1)) value = (value << 1U) | (is_high(bit) ? 1U : 0U);
      vector_ = value;
    } else {
      drive(word.substr(1), is_high(word.front()) ? 1 : 0);
    }
  }

  // VHDL has a weak one too. What floats or is unknown counts as low.
  static bool is_high(char level) { return level == '1' || level == 'H' || level == 'h'; }

  void drive(std::string_view code, std::uint64_t value) {
    for (auto [wire, end] = wires_.equal_range(code); wire != end; ++wire) {
      wire->second.drive(sample_, value);
      has_changed_ = true;
    }
  }

  LogStart start_;
  std::vector<std::string> section_;  // the words since a keyword
  std::string scope_;
  std::vector<std::size_t> scope_lengths_;
  std::vector<NamedSignal> signals_;
  std::vector<std::string> codes_;  // of each signal

  std::optional<Capture> capture_;
  std::unordered_multimap<std::string_view, Wire> wires_;
  std::optional<std::uint64_t> vector_;  // whose signal comes next
  Sample sample_;
  bool has_changed_ = false;
};

bool is_vcd_line(std::string_view line, const Layout& /*layout*/) {
  const std::string_view word = Scanner(line).skip_blanks().word();
  return word == "$var" || word == "$scope" || word == "$timescale";
}

}  // namespace

const LogFormat vcd_format{"vcd", "VCD bus capture", is_vcd_line,
                           [](const LogStart& start) -> std::unique_ptr<LineParser> {
                             return std::make_unique<VcdParser>(start);
                           }};

}  // namespace latchtrace::logs
