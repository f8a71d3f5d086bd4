#include "diff/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/runtime.hpp"
#include "base/text.hpp"
#include "diff/explain/wording.hpp"

namespace latchtrace {

namespace {

using Kind = Finding::Kind;
using TextRow = std::vector<std::string>;

constexpr std::string_view bold = "1";
constexpr std::string_view dim = "2";
constexpr std::string_view bold_red = "1;31";
constexpr std::string_view bold_green = "1;32";
constexpr std::string_view colour_of_a = "36";
constexpr std::string_view colour_of_b = "35";

std::string ordinal(std::uint64_t number) {
  constexpr std::string_view endings[] = {"th", "st", "nd", "rd"};
  const bool regular = number % 10 > 3 || number % 100 / 10 == 1;
  return fmt::format("{}{}", number, endings[regular ? 0 : number % 10]);
}

// Small numbers read best in decimal, and masks and addresses in hexadecimal.
bool needs_hexadecimal(const Finding& finding) {
  constexpr std::uint32_t largest_decimal = 999;
  const auto is_large = [](const std::optional<Point>& point) {
    if (!point) return false;
    const auto [first, second] = point->operands.value_or(std::array<std::uint32_t, 2>{});
    return std::max({first, second, point->value.value_or(0)}) > largest_decimal;
  };
  return is_large(finding.a) || is_large(finding.b);
}

std::string number_text(const Finding& finding, std::uint32_t value) {
  if (needs_hexadecimal(finding)) return fmt::format("${:04x}", value);
  return finding.kind == Kind::LatchRead || finding.in_chip ? fmt::format("${:02x}", value)
                                                            : std::to_string(value);
}

std::string when_of(const Point& point) {
  if (!point.beam) return fmt::format("instruction {}", point.instruction);
  return fmt::format("frame {}, line {}", point.frame, point.beam->line);
}

const Point& main_point(const Finding& finding) { return finding.a ? *finding.a : *finding.b; }

std::string subject_of(const Finding& finding) {
  const Point& point = main_point(finding);
  switch (finding.kind) {
    case Kind::Comparison:
      return "a comparison";
    case Kind::LatchRead:
      return fmt::format("a read of {}",
                         finding.latch != nullptr ? finding.latch->name : "a latch");
    case Kind::Write:
      return fmt::format("a {}write{}{}", point.by_copper ? "Copper " : "",
                         point.target.empty() ? "" : " to ", point.target);
    case Kind::Timing:
      return "a difference in timing";
    case Kind::Picture:
      return "the graphics";
    case Kind::Sound:
      return "the sound";
    case Kind::Flow:
      if (finding.in_chip && !point.target.empty()) return "a read of " + point.target;
      break;
  }
  return "an instruction";
}

// "a comparison in boxes_overlap, on its 2nd execution (frame 0, line 3)"
std::string description_of(const Finding& finding) {
  const Point& point = main_point(finding);
  const std::string where = point.symbol.empty()
                                ? "at " + point.place()
                                : "in " + point.symbol.substr(0, point.symbol.rfind('+'));
  const std::string which =
      point.occurrence == 0 ? "" : fmt::format(", on its {} execution", ordinal(point.occurrence));
  return fmt::format("{} {}{} ({})", subject_of(finding), where, which, when_of(point));
}

std::string values_of(const Finding& finding, const Point& point) {
  if (point.operands) {
    return fmt::format("{} vs {}", number_text(finding, (*point.operands)[0]),
                       number_text(finding, (*point.operands)[1]));
  }
  if (!point.value) return {};
  if (finding.kind != Kind::LatchRead && !point.target.empty()) {
    return fmt::format("{} = {}", point.target, number_text(finding, *point.value));
  }
  return "reads " + number_text(finding, *point.value);
}

// Pads every column to its widest cell, and leaves out empty columns.
std::vector<std::string> aligned_lines(const std::vector<TextRow>& rows) {
  std::vector<std::size_t> widths;
  for (const TextRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::vector<std::string> lines;
  for (const TextRow& row : rows) {
    std::string& line = lines.emplace_back();
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (widths[column] != 0) line += fmt::format("  {:{}}", row[column], widths[column]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return lines;
}

class ReportWriter {
 public:
  ReportWriter(std::string_view name_a, std::string_view name_b, ReportStyle style)
      : name_a_(name_a), name_b_(name_b), style_(style) {}

  std::string take() { return std::move(text_); }

  void line(std::string_view text, std::string_view paint = {}) {
    const bool painted = style_.colour && !paint.empty();
    text_ += painted ? fmt::format("\x1b[{}m{}\x1b[0m\n", paint, text) : fmt::format("{}\n", text);
  }

  void points(const Finding& finding) {
    std::vector<TextRow> rows;
    for (const Side side : {Side::A, Side::B}) {
      const std::optional<Point>& point = finding.at(side);
      TextRow& row = rows.emplace_back(TextRow{std::string(name(side))});
      if (point) {
        row.insert(row.end(), {point->place(), point->source, point->text,
                               values_of(finding, *point), point->outcome});
      } else {
        row.emplace_back(finding.kind == Kind::Write ? "(does not make this store here)"
                                                     : "(nothing)");
      }
    }
    const std::vector<std::string> lines = aligned_lines(rows);
    line(lines[0], colour_of_a);
    line(lines[1], colour_of_b);
    if (!finding.detail.empty()) line("  " + finding.detail);
    if (const std::string calls = calls_text(main_point(finding)); !calls.empty())
      line("  " + calls);
  }

  // If there are too many, the steps on the way give place to where it began and ended.
  void causes(const Finding& finding, std::size_t limit) {
    std::vector<Cause> shown = finding.causes;
    for (auto step = shown.end(); shown.size() > limit && step != shown.begin();) {
      if ((--step)->kind == Cause::Kind::Value) step = shown.erase(step);
    }
    for (std::size_t index = 0; index < std::min(limit + 1, shown.size()); ++index) {
      const Cause& cause = shown[index];
      if (cause.kind == Cause::Kind::Experiment) {
        line(fmt::format("  proof: {}", cause.what));
        continue;
      }
      const std::string where =
          cause.at ? fmt::format(", at {} ({})", cause.at->place(), when_of(*cause.at)) : "";
      line(fmt::format("  {} {}: {}{}", index == 0 ? "why:" : "    ", name(cause.side), cause.what,
                       where));
    }
  }

  void effect(const Finding& write) {
    const Point& point = main_point(write);
    if (!point.value) return;
    if (write.a && write.b && write.b->value && write.a->value != write.b->value) {
      line(fmt::format("  first effect: {} is {} in {}, {} in {}", point.target,
                       number_text(write, *point.value), name_a_,
                       number_text(write, *write.b->value), name_b_));
    } else {
      line(fmt::format("  first effect: only {} stores {} in {}, at {}",
                       write.a ? name_a_ : name_b_, number_text(write, *point.value), point.target,
                       point.place()));
    }
  }

  void context(const Finding& finding) {
    if (finding.context.empty()) return;
    std::vector<TextRow> rows{{" ", std::string(name_a_), "", std::string(name_b_)}};
    for (const ContextRow& row : finding.context) {
      rows.push_back({row.is_finding ? ">" : "", row.a ? row.a->place() : "",
                      row.a ? row.a->text : "", row.b ? row.b->place() : "",
                      row.b ? row.b->text : ""});
    }
    line("");
    const std::vector<std::string> lines = aligned_lines(rows);
    for (std::size_t index = 0; index < lines.size(); ++index) {
      line(lines[index], index > 0 && finding.context[index - 1].is_finding ? bold : dim);
    }
  }

  void sites(const std::vector<Finding>& all, std::size_t limit) {
    std::vector<TextRow> rows;
    const std::size_t causes = std::ranges::count(all, false, &Finding::consequence);
    for (const Finding& site : all) {
      if (!style_.all_sites && (site.consequence || causes == 1 || rows.size() == limit)) continue;
      rows.push_back({main_point(site).place(), subject_of(site), counted(site.count, "time"),
                      "from " + when_of(main_point(site)),
                      site.consequence ? "(a consequence)" : ""});
    }
    line(fmt::format("{} places diverge, from {}{}", all.size(), counted(causes, "cause"),
                     rows.size() < all.size() ? "; --all-sites lists them all" : ":"),
         bold);
    for (const std::string& text : aligned_lines(rows)) line(text);
  }

  void kinds(const std::vector<DifferenceKind>& all, bool known) {
    const std::size_t count = std::ranges::count(all, known, &DifferenceKind::known);
    if (count == 0) return;
    const bool has_known = std::ranges::any_of(all, &DifferenceKind::known);
    line(fmt::format("{} of difference{}:",
                     counted(count, known       ? "known kind"
                                    : has_known ? "new kind"
                                                : "kind"),
                     known ? ", passed over" : ""),
         known ? dim : bold);
    for (const DifferenceKind& kind : all) {
      if (kind.known != known) continue;
      const Point& point = main_point(kind.first);
      const std::string text =
          fmt::format("  {}; {}", kind.behaviour.text(), counted(kind.count, "time"));
      if (known) {
        line(text, dim);
        continue;
      }
      line(fmt::format("{}, first at {}{} ({})", text, point.place(),
                       point.text.empty() ? "" : ": " + point.text, when_of(point)));
      // A finding's detail is its behaviour, and then what the model's chips did.
      if (const std::size_t note = kind.first.detail.find("; "); note != std::string::npos)
        line("    " + kind.first.detail.substr(note + 2));
    }
  }

  void adopted(const std::vector<Adoption>& all) {
    std::vector<std::string> items;
    items.reserve(all.size());
    for (const Adoption& adoption : all)
      items.push_back(fmt::format("{} ({})", adoption.what, adoption.count));
    if (!all.empty()) line(fmt::format("inherited, and so adopted: {}", fmt::join(items, ", ")));
  }

  void never_ran(const std::vector<Unreached>& places) {
    constexpr std::size_t most_shown = 6;
    std::vector<std::string> names;
    for (const Unreached& place : places) {
      const std::string text =
          place.symbol.empty() ? fmt::format("${:04x}", place.address) : printable(place.symbol);
      if (std::ranges::count(names, text) == 0) names.push_back(text);
    }
    const std::size_t shown = style_.all_sites ? names.size() : std::min(most_shown, names.size());
    if (shown == 0) return;
    line(fmt::format("never ran, and so not tested: the changes in {}{}",
                     fmt::join(std::span(names).first(shown), ", "),
                     shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : ""),
         bold);
  }

  [[nodiscard]] bool lists_all_sites() const { return style_.all_sites; }
  [[nodiscard]] std::size_t lines_written() const { return std::ranges::count(text_, '\n'); }

 private:
  [[nodiscard]] std::string_view name(Side side) const {
    return side == Side::A ? name_a_ : name_b_;
  }

  std::string_view name_a_;
  std::string_view name_b_;
  ReportStyle style_;
  std::string text_;
};

constexpr std::size_t causes_shown = 4;

// After the first finding comes the one that people look for: a latch read, or else a comparison.
const Finding* second_finding(const DiffResult& result) {
  const Kind first = result.first()->kind;
  if (first == Kind::LatchRead) return nullptr;
  if (const Finding* read = result.first(Kind::LatchRead)) return read;
  if (first == Kind::Picture || first == Kind::Sound) return nullptr;
  if (first == Kind::Timing && result.sites.size() > 1) return &result.sites[1];
  return first == Kind::Comparison ? nullptr : result.first(Kind::Comparison);
}

void write_findings(ReportWriter& writer, const DiffResult& result) {
  constexpr std::size_t screen_lines = 23;
  constexpr std::size_t closing_lines = 3;
  const Finding& first = *result.first();
  const Finding* second = second_finding(result);
  const bool halts_first = result.halt && result.halt->site == result.first_site;
  if (result.halt && !halts_first) {
    const Finding& halt = result.sites[result.halt->site];
    const Point where = halt.at(result.halt->side).value_or(main_point(halt));
    writer.line(fmt::format("{}: at {} ({})", halt.detail, where.place(), when_of(where)),
                bold_red);
    writer.causes(halt, 2);
  }
  const bool is_inner =
      result.outputs.agree() && result.mode == DiffMode::Aligned && result.kinds.empty();
  const std::string halts = halts_first ? first.detail + ": " : "";
  writer.line(halts + headline_of(first) + (is_inner ? "; the outputs agree" : ""), bold_red);
  writer.points(first);
  if (const std::optional<OutputDifference>& output = result.outputs.first;
      output && (output->pixels || output->detail != first.detail)) {
    writer.line("  " + sentence_of(*output));
  }
  const Finding* write = result.first(Kind::Write);
  if (write != nullptr && write > &first && write->consequence) writer.effect(*write);
  writer.causes(first, second != nullptr ? causes_shown - 1 : causes_shown);
  // A comparison needs its branch to be understood; the rest can spare the room.
  if (second == nullptr || first.kind == Kind::Comparison) writer.context(first);
  if (second != nullptr) {
    writer.line("");
    writer.line("then at " + description_of(*second), bold);
    writer.points(*second);
    writer.causes(*second, causes_shown - 1);
  }
  writer.line("");
  writer.kinds(result.kinds, false);
  if (!result.kinds.empty() && !writer.lists_all_sites()) return;
  if (result.sites.size() > 1) {
    const std::size_t used = writer.lines_written() + closing_lines + result.notes.size() +
                             result.outputs.waivers.size();
    writer.sites(result.sites, std::max(screen_lines - std::min(used, screen_lines), causes_shown));
  } else if (first.count > 1) {
    writer.line(fmt::format("only this place diverges, {}", counted(first.count, "time")));
  }
}

}  // namespace

std::string headline_of(const Finding& finding) { return "diverged at " + description_of(finding); }

std::string sentence_of(const OutputDifference& difference) {
  constexpr std::string_view openings[] = {"the picture differs", "the sound differs",
                                           "a collision differs", "the pace differs",
                                           "the end differs"};
  std::string text = fmt::format(
      "{} in frame {}", openings[static_cast<std::size_t>(difference.kind)], difference.frame.a);
  if (const std::optional<PixelDifference>& pixels = difference.pixels) {
    text += fmt::format(": {}, within x {}..{}, y {}..{}", counted(pixels->count, "pixel"),
                        pixels->left, pixels->right, pixels->top, pixels->bottom);
  }
  return difference.detail.empty() ? text : text + ": " + difference.detail;
}

std::string coverage_of(const Judgement& outputs) {
  std::string list;
  for (const Output output : outputs.compared) {
    list += fmt::format("{}{}",
                        list.empty()                        ? ""
                        : output == outputs.compared.back() ? " and "
                                                            : ", ",
                        name_of(output));
  }
  return fmt::format("{} agree{} in {}", list, outputs.compared.size() == 1 ? "s" : "",
                     counted(outputs.frames, "frame"));
}

std::string sentence_of(const Waiver& waiver) {
  constexpr std::string_view units[] = {"lent number", "frame", "frame"};
  return fmt::format(
      "{}: {}{}", name_of(waiver.rule),
      counted(waiver.count, units[static_cast<std::size_t>(waiver.rule)]),
      waiver.at ? fmt::format(", first at {} ({})", waiver.at->place(), when_of(*waiver.at)) : "");
}

std::string report_of(const Finding& finding, std::string_view name_a, std::string_view name_b,
                      ReportStyle style) {
  ReportWriter writer(name_a, name_b, style);
  writer.line(headline_of(finding), bold_red);
  writer.points(finding);
  writer.causes(finding, causes_shown);
  writer.context(finding);
  return writer.take();
}

std::string report_of(const DiffResult& result, ReportStyle style) {
  ReportWriter writer(result.name_a, result.name_b, style);
  const std::string_view extent = result.complete ? "" : ", as far as they were compared";
  if (const std::optional<Both<Beam>>& starts = result.other_starts) {
    writer.line(
        fmt::format("the runs begin at other beam positions: {} at line {}, column {}, and {} "
                    "at line {}, column {}",
                    result.name_a, starts->a.line, starts->a.column, result.name_b, starts->b.line,
                    starts->b.column),
        bold);
  }
  if (result.first() != nullptr) {
    write_findings(writer, result);
  } else if (result.missed_until) {
    writer.line(
        fmt::format("{} so far, but an event that was awaited never came", name_of(result.verdict)),
        bold_red);
  } else if (result.verdict == Verdict::Identical) {
    writer.line(fmt::format("identical: every event agrees{}", extent), bold_green);
  } else if (!result.kinds.empty()) {
    writer.line(fmt::format("equivalent: every difference is known{}", extent), bold_green);
  } else {
    writer.line(fmt::format("equivalent: the runs differ, but nothing diverges{}", extent),
                bold_green);
  }
  if (result.first() == nullptr) writer.line(coverage_of(result.outputs));
  for (const Waiver& waiver : result.outputs.waivers)
    writer.line("waived as " + sentence_of(waiver));
  writer.kinds(result.kinds, true);
  writer.adopted(result.adopted);
  writer.never_ran(result.changes->never_ran);
  writer.line(fmt::format("compared {} of {} with {} of {}, in {} mode",
                          counted(result.compared_a, "instruction"), result.name_a,
                          result.compared_b, result.name_b, name_of(result.mode)),
              dim);
  for (const std::string& note : result.notes) writer.line("note: " + note);
  return writer.take();
}

}  // namespace latchtrace
