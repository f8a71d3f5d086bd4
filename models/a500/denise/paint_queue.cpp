#include "models/a500/denise/paint_queue.hpp"

namespace latchtrace::a500 {

void PaintQueue::end_line(const PixelLine& pixels, int line) {
  Backlog* const backlog = canvas().backlog();
  if (backlog == nullptr) return painter_.end_line(line);
  BitRow* const rows = backlog->make_room<BitRow>(pixels.packed_size()).data();
  pixels.pack(rows);
  PackedLine& packed = backlog->add<PackedLine, &PaintQueue::paint_gathered>(*this);
  packed.contents = pixels;
  packed.rows = rows;
  packed.line = line;
}

void PaintQueue::paint_gathered(const PackedLine& packed) {
  unpacked_.unpack(packed.contents, packed.rows);
  for (const Stroke& stroke : strokes_)
    painter_.paint(stroke.rules, unpacked_, stroke.line, stroke.span);
  strokes_.clear();
  painter_.end_line(packed.line);
}

}  // namespace latchtrace::a500
