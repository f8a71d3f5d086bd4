#pragma once

#include "models/a500/denise/painter.hpp"
#include "models/backlog.hpp"

namespace latchtrace::a500 {

// Gives a Painter its spans at once or, if the canvas is painted later, when their line is whole.
class PaintQueue {
 public:
  PaintQueue(const Machine& machine, Drawing drawing) : painter_(machine, drawing) {}

  [[nodiscard]] bool shows(int line) const { return painter_.shows(line); }
  [[nodiscard]] std::span<std::uint16_t, BitRow::width> objects() { return painter_.objects(); }
  [[nodiscard]] Canvas& canvas() { return painter_.canvas(); }

  // What `pixels` has in the span stays there until the line ends.
  void paint(const ColourRules& rules, const PixelLine& pixels, int line, const PaintSpan& span) {
    Backlog* const backlog = canvas().backlog();
    if (backlog == nullptr) return painter_.paint(rules, pixels, line, span);
    Stroke& stroke = backlog->add<Stroke, &PaintQueue::gather>(*this);
    stroke.rules = rules;
    stroke.span = {span.from, span.border_end, span.end};
    stroke.line = line;
  }
  void end_line(const PixelLine& pixels, int line);

 private:
  struct Stroke {
    ColourRules rules;
    PaintSpan span;
    int line;
  };

  struct PackedLine {
    LineContents contents;
    const BitRow* rows;
    int line;
  };

  void gather(const Stroke& stroke) { strokes_.push_back(stroke); }
  void paint_gathered(const PackedLine& packed);

  Painter painter_;
  std::vector<Stroke> strokes_;  // of this line
  PixelLine unpacked_;
};

}  // namespace latchtrace::a500
