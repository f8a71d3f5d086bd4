#include "lint/sarif.hpp"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace latchtrace {

namespace fs = std::filesystem;

namespace {

using SarifJson = nlohmann::ordered_json;

constexpr std::size_t most_files_searched = 200'000;

struct FileAndLine {
  std::string file;
  std::uint64_t line = 0;
};

std::optional<FileAndLine> file_and_line(const Point& point) {
  const std::size_t colon = point.source.rfind(':');
  if (colon == std::string::npos) return std::nullopt;
  const std::uint64_t line = parse_number(point.source.substr(colon + 1)).value_or(0);
  return line == 0 ? std::nullopt : std::optional(FileAndLine{point.source.substr(0, colon), line});
}

std::string uri_of(const fs::path& path) {
  std::string uri = path.is_absolute() ? "file://" : "";
  for (const char c : path.generic_string()) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = (byte < 0x80 && std::isalnum(byte) != 0) ||
                          std::string_view("-._~/").find(c) != std::string_view::npos;
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

// In a message, braces are placeholders and brackets are links.
SarifJson sarif_message(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '{' || c == '}') escaped += c;
    if (c == '[' || c == ']') escaped += '\\';
    escaped += c;
  }
  return {{"text", escaped}};
}

class SourceFinder {
 public:
  SourceFinder(const std::vector<LintFinding>& findings, const fs::path& run, const fs::path& root)
      : run_(fs::proximate(run, root)) {
    for (const LintFinding& finding : findings) {
      for (const Point& point : {finding.at, finding.related.value_or(Point{})}) {
        if (const auto source = file_and_line(point)) paths_[source->file];
      }
    }
    if (!paths_.empty()) search(root);
    if (*run_.begin() == "..") run_ = fs::weakly_canonical(run);
  }

  [[nodiscard]] SarifJson location_of(const Point& point) const {
    const std::optional<FileAndLine> source = file_and_line(point);
    SarifJson physical;
    physical["artifactLocation"]["uri"] =
        uri_of(source ? paths_.at(source->file).value_or(source->file) : run_);
    if (source) physical["region"]["startLine"] = source->line;
    physical["address"]["absoluteAddress"] = point.pc;
    return {{"physicalLocation", physical},
            {"logicalLocations", SarifJson::array({{{"name", point.place()}}})}};
  }

 private:
  void search(const fs::path& root) {
    const auto distance = [&](const fs::path& path) {
      const fs::path way = path.lexically_relative(run_.parent_path());
      return std::pair(std::distance(way.begin(), way.end()), path);
    };
    std::error_code error;
    fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied,
                                           error);
    for (std::size_t seen = 0; !error && entry != end(entry) && seen < most_files_searched;
         entry.increment(error), ++seen) {
      const std::string name = entry->path().filename().string();
      if (name.starts_with('.')) entry.disable_recursion_pending();
      const auto wanted = paths_.find(printable(name));
      if (wanted == paths_.end()) continue;
      const fs::path found = entry->path().lexically_relative(root);
      std::optional<fs::path>& best = wanted->second;
      if (!best || distance(found) < distance(*best)) best = found;
    }
  }

  fs::path run_;
  std::map<std::string, std::optional<fs::path>> paths_;  // by the file's name
};

SarifJson sarif_result(const LintFinding& finding, const SourceFinder& sources) {
  SarifJson result{
      {"ruleId", name_of(finding.rule)},
      {"ruleIndex", static_cast<int>(finding.rule)},
      {"level", "warning"},
      {"message", sarif_message(fmt::format("{}. First at {}, `{}`, in frame {}. To fix it: {}.",
                                            finding.message, finding.at.place(), finding.at.text,
                                            finding.at.frame, finding.advice))},
      {"locations", SarifJson::array({sources.location_of(finding.at)})},
      {"occurrenceCount", finding.count}};
  if (finding.related) {
    SarifJson related = sources.location_of(*finding.related);
    related["id"] = 1;
    related["message"] =
        sarif_message(fmt::format("{} `{}`", finding.relation, finding.related->text));
    result["relatedLocations"] = SarifJson::array({related});
  }
  return result;
}

}  // namespace

std::string sarif_report(const std::vector<LintFinding>& findings, const fs::path& run,
                         const fs::path& root) {
  const std::string_view producer = this_producer();
  const std::size_t space = producer.find(' ');
  SarifJson driver{{"name", producer.substr(0, space)}, {"version", producer.substr(space + 1)}};
  for (const RuleText& rule : lint_rules())
    driver["rules"].push_back(
        {{"id", rule.name}, {"shortDescription", sarif_message(rule.summary)}});

  SarifJson one_run;
  one_run["tool"]["driver"] = std::move(driver);
  one_run["results"] = SarifJson::array();
  const SourceFinder sources(findings, run, root);
  for (const LintFinding& finding : findings)
    one_run["results"].push_back(sarif_result(finding, sources));

  const SarifJson log{{"$schema",
                       "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                       "sarif-schema-2.1.0.json"},
                      {"version", "2.1.0"},
                      {"runs", SarifJson::array({one_run})}};
  return log.dump(2) + "\n";
}

}  // namespace latchtrace
