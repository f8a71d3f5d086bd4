#include "replayer/pictures/frame_map.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/call_stack.hpp"
#include "base/text.hpp"
#include "replayer/listing/event_text.hpp"
#include "replayer/names.hpp"
#include "replayer/stretch.hpp"

namespace latchtrace {

namespace {

struct MapInk {
  std::string_view name;  // of a DMA channel, its first word
  std::string_view colour;
};

// Areas are pale, and marks are strong.
constexpr MapInk dma_inks[] = {
    {"bitplane", "#a9c9ea"}, {"bad", "#a9c9ea"},   {"sprite", "#9bd7a6"}, {"blitter", "#cdb4e6"},
    {"copper", "#f2d28b"},   {"audio", "#f0b6cf"}, {"disk", "#c9b79c"}};
constexpr std::string_view other_dma_colour = "#d4d4d4";
constexpr MapInk handler_ink{"interrupt handler", "#fdeedd"};
constexpr MapInk read_ink{"register read", "#5b8db8"};
constexpr MapInk write_ink{"register write", "#1a1a1a"};
constexpr MapInk copper_ink{"Copper write", "#b36b00"};
constexpr MapInk latch_read_ink{"latch read", "#00796b"};
constexpr MapInk collision_ink{"collision", "#d50000"};

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char character : printable(text)) {
    const bool special = character == '<' || character == '>' || character == '&';
    escaped += special ? fmt::format("&#{};", static_cast<int>(character)) : std::string{character};
  }
  return escaped;
}

class FrameMap : public EventVisitor {
 public:
  explicit FrameMap(const Header& header)
      : header_(header),
        machine_(*header.machine),
        cell_width_(plot_width / (machine_.columns + 1)),
        calls_(header),
        latches_(header) {}

  void begin_frame(const FramePart& part) override {
    for (const LatchEvent& event : latches_.events_of(part.frame)) {
      if (event.kind == LatchEvent::Kind::Cleared) continue;
      if (event.step || event.collision) {
        ring(event.step ? latch_read_ink : collision_ink, part.frame, {event.offset, event});
      }
    }
  }

  void step(const ListedStep& listed) override {
    const Frame& frame = listed.frame;
    const Step& step = listed.step();
    calls_.follow(frame, listed.index);
    if (std::ranges::any_of(calls_.calls(), &Call::is_interrupt)) {
      const bool is_last = listed.index + 1 == frame.steps.size();
      const std::uint32_t end = is_last ? frame.end_offset : frame.steps[listed.index + 1].offset;
      for (std::uint32_t at = step.offset; at < end; at += machine_.clocks_per_column) {
        fill(handlers_, frame, at);
      }
    }
    for (const Access access : listed.accesses) {
      if (!access.is_chip()) continue;
      mark(access.is_write() ? write_ink : read_ink, frame, step.offset + access.offset(),
           fmt::format("{} {} = ${:x} at {}", name_of(access.kind()), target_name(header_, access),
                       access.value(), place_name(header_, step.pc)));
    }
  }

  void chip_event(const Frame& frame, const ChipEvent& event) override {
    if (const auto* dma = std::get_if<DmaAccess>(&event.what)) {
      const auto known = std::ranges::find_if(
          dma_inks, [&](const MapInk& ink) { return dma->channel.starts_with(ink.name); });
      const bool is_blitter = dma->channel.starts_with("blitter");
      const std::string name = fmt::format("{} DMA", is_blitter ? "blitter" : dma->channel);
      legend_[name] = known == std::end(dma_inks) ? other_dma_colour : known->colour;
      fill(dma_[name], frame, event.offset);
    } else if (std::holds_alternative<CopperWrite>(event.what)) {
      mark(copper_ink, frame, event.offset, describe(header_, frame, event));
    }
  }

  std::string finish(std::string_view title) {
    if (!handlers_.empty()) legend_[std::string(handler_ink.name)] = handler_ink.colour;
    const std::uint32_t width = margin + plot_width + legend_width;
    const std::uint32_t height = 2 * margin + machine_.lines * cell_height;
    std::string svg = fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
        R"(font-family="sans-serif" font-size="12"><title>{2}</title>)"
        "\n"
        R"(<rect width="100%" height="100%" fill="#fff"/><text x="{3}" y="20" font-size="15">{2}</text>)"
        "\n"
        R"svg(<g transform="translate({3} {3})">)svg"
        "\n",
        width, height, xml_text(title), margin);
    svg += fmt::format("<path fill=\"{}\" d=\"{}\"/>\n", handler_ink.colour, handlers_);
    for (const auto& [name, cells] : dma_) {
      svg += fmt::format("<path fill=\"{}\" d=\"{}\"><title>{}</title></path>\n", legend_[name],
                         cells, name);
    }
    return svg + axes() + marks_ + rings_ + legend() + "</g></svg>\n";
  }

 private:
  static constexpr std::uint32_t plot_width = 924;
  static constexpr std::uint32_t legend_width = 170;
  static constexpr std::uint32_t cell_height = 3;
  static constexpr std::uint32_t margin = 50;

  // The last step may end in the next frame.
  void fill(std::string& path, const Frame& frame, std::uint32_t offset) const {
    if (offset >= frame.timing.length) return;
    const Beam at = machine_.beam(frame.timing, offset);
    path += fmt::format("M{0} {1}h{2}v{3}h-{2}z", at.column * cell_width_, at.line * cell_height,
                        cell_width_, cell_height);
  }

  std::string tooltip(const MapInk& ink, Beam at, std::string_view text) {
    legend_[std::string(ink.name)] = ink.colour;
    return fmt::format("<title>line {}, column {}: {}</title>", at.line, at.column, xml_text(text));
  }

  void mark(const MapInk& ink, const Frame& frame, std::uint32_t offset, std::string_view text) {
    if (offset >= frame.timing.length) return;
    const Beam at = machine_.beam(frame.timing, offset);
    marks_ += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="{}">{}</rect>)"
                          "\n",
                          at.column * cell_width_, at.line * cell_height, cell_width_, cell_height,
                          ink.colour, tooltip(ink, at, text));
  }

  void ring(const MapInk& ink, const Frame& frame, const ChipEvent& event) {
    const Beam at = machine_.beam(frame.timing, event.offset);
    rings_ += fmt::format(
        R"(<circle cx="{}" cy="{}" r="8" fill-opacity="0" stroke="{}" stroke-width="2">{}</circle>)"
        "\n",
        (at.column + 0.5) * cell_width_, (at.line + 0.5) * cell_height, ink.colour,
        tooltip(ink, at, describe(header_, frame, event)));
  }

  [[nodiscard]] std::string axes() const {
    constexpr std::uint32_t lines_apart = 16;
    const std::uint32_t columns_apart = 8 * machine_.clocks_per_column;
    const std::uint32_t width = machine_.columns * cell_width_;
    const std::uint32_t height = machine_.lines * cell_height;
    std::string grid = fmt::format("M{0} 0V{1}H0", width, height);
    std::string labels;
    for (std::uint32_t line = 0; line < machine_.lines; line += lines_apart) {
      grid += fmt::format("M0 {}h{}", line * cell_height, width);
      labels += fmt::format(R"(<text x="-6" y="{}" text-anchor="end">{}</text>)",
                            line * cell_height + 6, line);
    }
    for (std::uint32_t column = 0; column < machine_.columns; column += columns_apart) {
      grid += fmt::format("M{} 0v{}", column * cell_width_, height);
      labels += fmt::format(R"(<text x="{}" y="-6">{}</text>)", column * cell_width_, column);
    }
    return fmt::format(R"(<path fill="none" stroke="#000" stroke-opacity=".15" d="{}"/>{})"
                       "\n",
                       grid, labels);
  }

  [[nodiscard]] std::string legend() const {
    std::string svg;
    std::uint32_t y = 0;
    for (const auto& [name, colour] : legend_) {
      svg += fmt::format(R"(<rect x="{}" y="{}" width="12" height="12" fill="{}"/>)"
                         R"(<text x="{}" y="{}">{}</text>)"
                         "\n",
                         plot_width + 10, y, colour, plot_width + 28, y + 10, name);
      y += 20;
    }
    return svg;
  }

  const Header& header_;
  const Machine& machine_;
  std::uint32_t cell_width_;
  CallTracker calls_;
  LatchHistory latches_;
  std::map<std::string, std::string_view> legend_;
  std::map<std::string, std::string> dma_;  // the cells of each channel, as a path
  std::string handlers_;
  std::string marks_;
  std::string rings_;
};

}  // namespace

std::string frame_map(const Trace& trace, std::uint64_t frame,
                      const std::vector<std::string>& roms) {
  const Header& header = trace.header();
  if (!header.coverage.beam) {
    fail("{}: a map needs the beam position, and {} gives none", trace.name(), header.producer);
  }
  if (frame >= trace.summary().frames) {
    fail("{}: there is no frame {}; it has {}, from 0", trace.name(), frame,
         trace.summary().frames);
  }
  FrameMap map(header);
  visit_events({.trace = trace,
                .stretch = {Place{.frame = frame}, Place{.frame = frame + 1}},
                .selection = {.dma = !header.model.empty(), .roms = roms}},
               map);
  return map.finish(
      fmt::format("{}, frame {}: raster lines down, {} across", trace.name(), frame,
                  header.machine->clocks_per_column == 1 ? "cycles" : "colour clocks"));
}

}  // namespace latchtrace
