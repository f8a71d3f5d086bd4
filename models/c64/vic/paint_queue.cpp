#include "models/c64/vic/paint_queue.hpp"

#include "models/backlog.hpp"

namespace latchtrace::c64 {

PaintQueue::PaintQueue(const Revision& revision, const VicRegisters& registers,
                       const GraphicsPipeline& graphics, Drawing drawing)
    : revision_(revision), registers_(registers), painter_(revision, graphics, drawing) {}

void PaintQueue::set_memory(const VideoMemory& memory) {
  const bool for_people = canvas().drawing() == Drawing::ForPeople;
  memory_ = memory.with_rom(for_people ? memory.rom_for_people : memory.rom_for_pictures);
}

[[gnu::flatten]] void PaintQueue::paint(const PixelRun& run, Span open,
                                        std::uint8_t sprites_behind) {
  Backlog* const backlog = canvas().backlog();
  const bool is_later = backlog != nullptr;
  Stroke& stroke = is_later ? backlog->add<Stroke, &Painter::paint>(painter_) : stroke_;
  stroke.line = run.line.number;
  stroke.pixels = run.pixels;
  stroke.open = open;
  stroke.sprites_behind = sprites_behind;
  stroke.strips = is_later ? backlog->keep(run.strips) : run.strips;
  stroke.colours = Colours(registers_);
  stroke.of_first_pixel = nullptr;
  if (run.line.start * pixels_per_column + run.pixels.first == stale_pixel_time_) {
    stroke.of_first_pixel =
        is_later ? backlog->keep<Colours>({&stale_colours_, 1}).data() : &stale_colours_;
  }
  FetchedCells& fetched = stroke.fetches;
  fetched.span_start = run.fetches.span_start;
  fetched.columns = run.fetches.columns;
  fetched.blanked = run.fetches.blanked;
  fetched.scroll_x = registers_.scroll_x();
  fetched.row = nullptr;
  if (run.fetches.shows_any()) {
    CellRow* const cells = is_later ? new (backlog->make_room<CellRow>(1).data()) CellRow : &cells_;
    run.fetches.cells(memory_, *cells);
    fetched.row = cells;
  }
  if (!is_later) painter_.paint(stroke);
}

void PaintQueue::settle(int pixel) {
  const NewMode mode{registers_, pixel};
  if (canvas().backlog() == nullptr) return painter_.settle(mode);
  canvas().backlog()->add<NewMode, &Painter::settle>(painter_) = mode;
}

void PaintQueue::note_colour_write(unsigned index, Cycle now) {
  constexpr std::uint8_t light_grey = 15;
  const Cycle pixel_time = (now + 1) * pixels_per_column;
  if (std::exchange(stale_pixel_time_, pixel_time) != pixel_time)
    stale_colours_ = Colours(registers_);
  if (revision_.hmos) stale_colours_.set(index, light_grey);
}

}  // namespace latchtrace::c64
