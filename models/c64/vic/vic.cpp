#include "models/c64/vic/vic.hpp"

namespace latchtrace::c64 {

Vic::Vic(const Revision& revision, EventLog& log, InterruptLog& interrupt_log)
    : revision_(revision),
      fetch_log_(log),
      interrupts_(interrupt_log),
      matrix_(revision, registers_, memory_, fetch_log_),
      sprite_dma_(revision, registers_, memory_, fetch_log_),
      sprite_output_(revision),
      collisions_(revision, interrupts_, log),
      raster_(revision.lines - 1) {}

inline int Vic::steady_until() const {
  if (just_written_ || border_.about_to_blank()) return column_ + 1;
  if (line_.number == 0 && column_ == 0) return 1;
  // The first fetch of a line is the first chance to take over a new horizontal scroll.
  const bool scroll_due = graphics_.scroll() != registers_.scroll_x() && !border_.blanks_graphics();
  if (scroll_due && column_ < column::graphics_fetch_end) {
    return std::max(column_, column::first_graphics_fetch) + 1;
  }
  return revision_.columns;
}

inline void Vic::compare_line() {
  const bool matched = std::exchange(raster_matches_, raster_ == registers_.compared_line());
  if (raster_matches_ && !matched) interrupts_.raise(VicInterrupts::Raster, next_cycle());
  border_.compare_line(registers_, raster_);
  matrix_.compare_line(raster_, column_);
}

inline void Vic::begin_line() {
  matrix_.end_line(raster_);
  if (line_.number != 0) raster_ = line_.number;
  compare_line();
  border_.begin_line();
}

void Vic::begin_frame() {
  raster_ = 0;
  matrix_.begin_frame();
  fetch_log_.begin_frame();
  pen_latched_ = false;
  if (pen_down_) latch_pen(revision_.held_pen_x, true);
  compare_line();
}

void Vic::run_span(Cycle now) {
  if (column_ == 0) {
    begin_line();
  } else if (column_ == 1 && line_.number == 0) {
    begin_frame();
  }
  const Span columns{column_,
                     static_cast<int>(std::min<Cycle>(steady_until(), now + 1 - line_.start))};
  const Span open = border_.run(registers_, raster_, columns);
  matrix_.begin(columns, border_.blanks_graphics());
  if (just_written_) react_to_write();
  matrix_.run(line_, columns, cpu_data_);
  run_pixels(columns, open);
  just_written_ = false;

  column_ = columns.end;
  if (column_ < revision_.columns) return;
  line_ = {line_.start + column_, line_.number + 1 < revision_.lines ? line_.number + 1 : 0};
  column_ = 0;
  if (line_.number == 0 && painter_) painter_->canvas().end_frame(line_.start);
}

void Vic::react_to_write() {
  compare_line();
  if (!std::exchange(pen_just_down_, false)) return;
  const int pen_lag = revision_.hmos ? 1 : 2;
  const int next_pixel = (column_ + 1) % revision_.columns * pixels_per_column;
  latch_pen(revision_.x_at(next_pixel) / 2 + pen_lag, false);
}

// The pen is latched once a frame, and not in its last line.
void Vic::latch_pen(std::uint8_t x, bool held) {
  if (std::exchange(pen_latched_, true)) return;
  if (raster_ == revision_.lines - 1 && column_ > 0) return;
  registers_.values[vic_register::PenX] = x;
  registers_.values[vic_register::PenY] = raster_;
  if (held || !revision_.only_held_pen_interrupts)
    interrupts_.raise(VicInterrupts::Pen, next_cycle());
}

inline void Vic::run_pixels(Span columns, Span open) {
  SpriteLoads loads;
  const bool has_sprites = sprite_dma_.run(line_, columns, loads) || sprite_output_.busy();
  const SpriteLoads* sprites = has_sprites ? &loads : nullptr;
  const GraphicsFetches& fetches = matrix_.fetches();
  Span pixels{columns.first * pixels_per_column, columns.end * pixels_per_column};

  if (just_written_ && !(graphics_.follows(registers_) && sprite_output_.follows(registers_))) {
    for (const int pixel : {4, 6, 7, pixels_per_column}) {
      const Span part{pixels.first, columns.first * pixels_per_column + pixel};
      show(part, open, sprites);
      part.end < pixels.end ? graphics_.pass(fetches, part) : graphics_.finish(fetches, part);
      graphics_.settle(revision_, registers_, pixel);
      sprite_output_.settle(registers_, pixel);
      if (painter_) painter_->settle(pixel);
      pixels.first = part.end;
    }
  } else {
    if (has_sprites || painter_) show(pixels, open, sprites);
    graphics_.finish(fetches, pixels);
  }
  for_each_sprite(std::exchange(moved_sprites_, 0),
                  [this](int sprite) { sprite_output_.take_position(registers_, sprite); });
}

void Vic::show(Span pixels, Span open, const SpriteLoads* loads) {
  PixelRun run{line_, pixels, {}, matrix_.fetches()};
  if (loads != nullptr) run.strips = sprite_output_.run(pixels, *loads);
  if (!run.strips.empty()) collisions_.detect(run, graphics_);
  if (painter_) painter_->paint(run, open, sprite_output_.behind_foreground());
}

void Vic::set_light_pen(bool down, Cycle now) {
  if (down == pen_down_) return;
  catch_up(now);
  pen_down_ = down;
  if (down) pen_just_down_ = just_written_ = true;
}

void Vic::set_memory(const VideoMemory& memory) {
  fetch_log_.sources_changed();
  memory_ = memory;
  if (painter_) painter_->set_memory(memory);
}

std::uint8_t Vic::last_fetch(Cycle now) {
  catch_up(now);
  const int at = (column_ == 0 ? revision_.columns : column_) - 1;
  if (sprite_dma_.has_slot_in(at)) return memory_[sprite_dma_.address_fetched_in(at)];
  if (matrix_.fetches().columns.covers(at)) return memory_[matrix_.fetches().address(at)];
  constexpr Span refreshes{column::first_refresh, column::first_graphics_fetch};
  if (!refreshes.covers(at)) return memory_[VideoMemory::idle_address];
  const unsigned earlier = line_.number * refreshes.size() + at - refreshes.first;
  return memory_[VideoMemory::idle_address - earlier % 0x100];
}

void Vic::draw(Drawing drawing) {
  if (drawing == Drawing::Off) {
    painter_.reset();
  } else if (!painter_ || painter_->canvas().drawing() != drawing) {
    painter_ = std::make_unique<PaintQueue>(revision_, registers_, graphics_, drawing);
    painter_->set_memory(memory_);
  }
}

void Vic::transfer(StateArchive& archive) {
  archive(registers_, fetch_log_, interrupts_, matrix_, border_, graphics_, sprite_dma_,
          sprite_output_, collisions_, line_.start, line_.number, column_, raster_, cpu_data_,
          just_written_, moved_sprites_, raster_matches_, pen_down_, pen_just_down_, pen_latched_);
  if (!archive.is_restoring()) return;
  archive.require_within(0, StateArchive::longest_run, line_.start);
  archive.require_within(0, revision_.lines - 1, line_.number, raster_);
  archive.require_within(0, revision_.columns - 1, column_);
  painter_.reset();
  forecast_bus(next_cycle());
}

}  // namespace latchtrace::c64
