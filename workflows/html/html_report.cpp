#include "workflows/html/html_report.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "diff/report.hpp"
#include "workflows/html/assets.hpp"
#include "workflows/html/figures.hpp"

namespace latchtrace {

namespace html {

namespace {

constexpr std::size_t most_sites = 300;

std::string_view kind_in_words(Finding::Kind kind) {
  constexpr std::array words = {"comparison", "latch read", "write", "timing",
                                "flow",       "picture",    "sound"};
  return words.at(static_cast<std::size_t>(kind));
}

std::string both_bases(std::uint32_t value) {
  constexpr std::uint32_t first_with_two_digits = 10;
  return value < first_with_two_digits ? std::to_string(value)
                                       : fmt::format("{0} (${0:02x})", value);
}

std::string time_of(const Point& point) {
  if (!point.beam) return fmt::format("instruction {}", point.instruction);
  return fmt::format("frame {}, line {}, column {}", point.frame, point.beam->line,
                     point.beam->column);
}

// A cause quotes instructions between backticks.
Markup with_code_spans(std::string_view text) {
  const std::size_t open = text.find('`');
  const std::size_t close = open == std::string_view::npos ? open : text.find('`', open + 1);
  if (close == std::string_view::npos) return markup("{}", text);
  return markup("{}<code>{}</code>{}", text.substr(0, open),
                text.substr(open + 1, close - open - 1), with_code_spans(text.substr(close + 1)));
}

// The rows of the table that sets the two runs side by side.
struct Fact {
  std::string_view name;
  std::string (*text_of)(const Point&);
  bool is_telling;  // a difference here is the divergence, not just another layout or timing
};

constexpr Fact facts[] = {
    {"place", [](const Point& p) { return p.place(); }, false},
    {"source", [](const Point& p) { return p.source; }, false},
    {"inside", [](const Point& p) { return p.within; }, false},
    {"call stack", [](const Point& p) { return fmt::format("{}", fmt::join(p.stack, " < ")); },
     false},
    {"instruction", [](const Point& p) { return p.text; }, false},
    {"operands",
     [](const Point& p) {
       return p.operands ? both_bases((*p.operands)[0]) + " vs " + both_bases((*p.operands)[1])
                         : "";
     },
     true},
    {"then", [](const Point& p) { return p.outcome; }, true},
    {"address", [](const Point& p) { return p.target; }, false},
    {"value", [](const Point& p) { return p.value ? both_bases(*p.value) : ""; }, true},
    {"execution",
     [](const Point& p) { return p.occurrence != 0 ? std::to_string(p.occurrence) : ""; }, false},
    {"when", time_of, false},
    {"position", [](const Point& p) { return fmt::format("instruction:{}", p.instruction); },
     false},
};

class PageWriter {
 public:
  PageWriter(const ShownRuns& runs, const DiffResult& result)
      : runs_(runs),
        result_(result),
        sites_(std::span(result.sites).first(std::min(result.sites.size(), most_sites))) {}

  [[nodiscard]] Markup page() const {
    return markup(R"(<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">)"
                  R"(<meta name="viewport" content="width=device-width, initial-scale=1">)"
                  R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; )"
                  R"(img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">)"
                  "<title>{} against {}: {}</title><style>{}</style></head><body>\n{}\n{}\n{}\n{}\n"
                  "<footer>{}</footer><script>{}</script></body></html>\n",
                  runs_.a.name, runs_.b.name, name_of(result_.verdict),
                  Markup::trusted(std::string(style_sheet)), header(), outputs(),
                  timeline(runs_, sites_), sites(), this_producer(),
                  Markup::trusted(std::string(script)));
  }

 private:
  [[nodiscard]] Markup run(Side side) const {
    return markup(R"(<span class="run {}">{}</span>)", class_of(side), runs_[side].name);
  }

  [[nodiscard]] Markup header() const {
    Markup notes;
    for (const std::string& note : result_.notes)
      notes += markup(R"(<p class="note">{}</p>)", note);
    return markup(
        R"(<header><button id="theme" hidden>Light or dark</button>)"
        R"(<h1>{} against {} <span class="verdict {}">{}</span></h1>)"
        R"(<p class="muted">{} mode on the {}; {} and {} instructions compared{}</p>{}</header>)",
        run(Side::A), run(Side::B), name_of(result_.verdict), name_of(result_.verdict),
        name_of(result_.mode), runs_.a.trace.machine().name, result_.compared_a, result_.compared_b,
        result_.complete ? "" : ", which is not all of both runs", notes);
  }

  [[nodiscard]] Markup outputs() const {
    const Judgement& outputs = result_.outputs;
    Markup waivers;
    for (const Waiver& waiver : outputs.waivers)
      waivers += markup("<li>{}</li>", sentence_of(waiver));
    if (!waivers.empty()) waivers = markup("<h3>Waived</h3><ul>{}</ul>", waivers);
    return markup(R"(<section id="outputs"><h2>{}</h2>{}{}{}</section>)",
                  outputs.first ? sentence_of(*outputs.first) : coverage_of(outputs),
                  film(runs_, outputs), waivers, never_ran());
  }

  [[nodiscard]] Markup never_ran() const {
    const std::vector<Unreached>& places = result_.changes->never_ran;
    Markup list;
    for (const Unreached& place : std::span(places).first(std::min(places.size(), most_sites))) {
      list += markup("<li><code>{}</code> <small>{} byte{} from ${:04x} in {}</small></li>",
                     place.symbol.empty() ? "(no name)" : place.symbol, place.bytes,
                     place.bytes == 1 ? "" : "s", place.address, run(place.side));
    }
    if (list.empty()) return list;
    return markup("<h3>Changes that never ran <small>{} in all</small></h3><ul>{}</ul>",
                  places.size(), list);
  }

  [[nodiscard]] Markup sites() const {
    if (sites_.empty()) {
      return markup("<main><p>{}</p></main>", result_.verdict == Verdict::Identical
                                                  ? "Every event of the two runs agrees."
                                                  : "The runs differ, but nothing diverges.");
    }
    Markup list;
    Markup articles;
    for (std::size_t n = 0; n < sites_.size(); ++n) {
      list += site_entry(sites_[n], n + 1);
      articles += site_article(sites_[n], n + 1);
    }
    const Markup rest =
        sites_.size() == result_.sites.size()
            ? Markup{}
            : markup(R"(<p class="note">The first {}; --json lists all.</p>)", most_sites);
    return markup(
        R"(<div class="sites"><nav aria-label="Sites"><h2>Sites <small>{} in all</small></h2>)"
        R"(<ol>{}</ol>{}<p class="muted" id="keys" hidden><span><kbd>j</kbd> next</span> )"
        "<span><kbd>k</kbd> previous</span> <span><kbd>m</kbd> marks</span> "
        "<span><kbd>t</kbd> theme</span></p></nav><main>{}</main></div>",
        result_.sites.size(), list, rest, articles);
  }

  [[nodiscard]] Markup site_entry(const Finding& site, std::size_t number) const {
    const bool is_first = &site == result_.first();
    const Point point = (site.a ? site.a : site.b).value_or(Point{});
    const std::string_view role = is_first ? "first cause" : site.consequence ? "consequence" : "";
    return markup(R"(<li><a href="#site-{}"><code>{}</code><em class="{}">{}</em>)"
                  R"(<small>{}, from frame {}, {}&times;</small></a></li>)",
                  number, point.place(), is_first ? "first" : "", role, kind_in_words(site.kind),
                  point.frame, site.count);
  }

  [[nodiscard]] Markup site_article(const Finding& site, std::size_t number) const {
    const bool is_pictured = &site == result_.first(Finding::Kind::LatchRead);
    const Markup detail = site.detail.empty() ? Markup{} : markup("<p>{}</p>", site.detail);
    return markup(R"(<article id="site-{}" class="{}"><h2>{}</h2>{}{}{}{}{}</article>)"
                  "\n",
                  number, &site == result_.first() ? "first" : "", headline_of(site), detail,
                  side_by_side(site), causes(site),
                  is_pictured ? pictures(runs_, site, number) : Markup{}, context(site));
  }

  [[nodiscard]] Markup side_by_side(const Finding& site) const {
    Markup rows;
    for (const Fact& fact : facts) {
      const auto text = [&](const std::optional<Point>& point) {
        return point ? fact.text_of(*point)
                     : std::string(&fact == facts ? "(not in this run)" : "");
      };
      const Both<std::string> texts{text(site.a), text(site.b)};
      if (texts.a.empty() && texts.b.empty()) continue;
      rows += markup(R"(<tr class="{}"><th scope="row">{}</th><td>{}</td><td>{}</td></tr>)",
                     fact.is_telling && texts.a != texts.b ? "differs" : "", fact.name, texts.a,
                     texts.b);
    }
    return markup(
        R"(<table class="facts"><tr><td></td><th scope="col">{}</th><th scope="col">{}</th>)"
        "</tr>{}</table>",
        run(Side::A), run(Side::B), rows);
  }

  [[nodiscard]] Markup causes(const Finding& site) const {
    Markup chain;
    for (const Cause& cause : site.causes) {
      const Markup where =
          !cause.at ? Markup{}
                    : markup("<small><code>{} &nbsp;{}</code> {} {}</small>", cause.at->place(),
                             cause.at->text, cause.at->source, time_of(*cause.at));
      chain += markup(R"(<li><span class="kind">{}</span>{}: {}{}</li>)", name_of(cause.kind),
                      run(cause.side), with_code_spans(cause.what), where);
    }
    return chain.empty() ? chain : markup(R"(<h3>Why</h3><ol class="chain">{}</ol>)", chain);
  }

  [[nodiscard]] Markup context(const Finding& site) const {
    Markup rows;
    for (const ContextRow& row : site.context) {
      Markup cells;
      for (const Side side : both_sides) {
        const std::optional<Point>& point = side == Side::A ? row.a : row.b;
        cells +=
            point ? markup(R"(<td class="muted">{}</td><td>{}</td>)", point->place(), point->text)
                  : markup(R"(<td class="absent" colspan="2"></td>)");
      }
      rows += markup(R"(<tr class="{}">{}</tr>)", row.is_finding ? "differs" : "", cells);
    }
    if (rows.empty()) return rows;
    return markup(R"(<h3>Instructions</h3><table class="context"><tr><th colspan="2">{}</th>)"
                  R"(<th colspan="2">{}</th></tr>{}</table>)",
                  run(Side::A), run(Side::B), rows);
  }

  const ShownRuns& runs_;
  const DiffResult& result_;
  std::span<const Finding> sites_;
};

}  // namespace

}  // namespace html

std::string html_report(const Trace& a, const Trace& b, const DiffResult& result,
                        const std::vector<std::string>& roms_a,
                        const std::vector<std::string>& roms_b) {
  const html::ShownRuns runs{{a, roms_a, result.name_a}, {b, roms_b, result.name_b}};
  return html::PageWriter(runs, result).page().text();
}

}  // namespace latchtrace
