#include "models/canvas.hpp"

#include <algorithm>
#include <utility>

#include "base/files.hpp"
#include "models/backlog.hpp"

namespace latchtrace {

Canvas::Canvas(Picture shape, std::span<const std::uint32_t> palette, Drawing drawing)
    : shape_(std::move(shape)),
      palette_(palette),
      drawing_(drawing),
      row_size_(std::size_t{shape_.width} * (palette.size() > UINT8_MAX + 1 ? 2 : 1)),
      rows_(shape_.height),
      row_digests_(shape_.height) {
  sheet_.colours.resize(row_size_ * shape_.height);
  if (keeps_pictures()) sheet_.objects.resize(std::size_t{shape_.width} * shape_.height);
}

void Canvas::end_frame(Cycle end) {
  if (backlog_ == nullptr) return set_aside(end);
  backlog_->add<Cycle, &Canvas::set_aside>(*this) = end;
}

void Canvas::set_aside(Cycle end) {
  if (std::exchange(blacked_out_, false)) std::ranges::fill(rows_, RowState{});
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    const RowState state = rows_[row];
    rows_[row] = {.changed = false, .blank = !state.crossed};
    if (state.crossed && !state.changed) continue;
    const std::span colours = std::span(sheet_.colours).subspan(row * row_size_, row_size_);
    if (!state.crossed) std::ranges::fill(colours, 0);
    if (!state.crossed && keeps_pictures()) std::ranges::fill(objects(row), 0);
    row_digests_[row] = hash_of(colours);
  }
  const ByteView digests(reinterpret_cast<const std::uint8_t*>(row_digests_.data()),
                         std::span(row_digests_).size_bytes());
  ended_.push_back(
      {end, hash_of(digests), keeps_pictures() ? std::make_shared<Sheet>(sheet_) : nullptr});
}

void Canvas::forget_frames_before(Cycle end) {
  if (backlog_ == nullptr) return drop_before(end);
  backlog_->add<Cycle, &Canvas::drop_before>(*this) = end;
}

void Canvas::drop_before(Cycle end) {
  while (!ended_.empty() && ended_.front().end < end) ended_.pop_front();
}

const Canvas::EndedFrame& Canvas::ended_at(Cycle end) const {
  const auto found = std::ranges::find(ended_, end, &EndedFrame::end);
  if (found == ended_.end()) fail("the beam and the frames of the run disagree");
  return *found;
}

void Canvas::resolve(const Sheet& sheet, Picture& picture) const {
  picture = shape_;
  picture.objects = sheet.objects;
  picture.pixels.resize(sheet.objects.size());
  const std::uint8_t* number = sheet.colours.data();
  if (row_size_ == shape_.width) {
    for (std::uint32_t& pixel : picture.pixels) pixel = palette_[*number++];
    return;
  }
  for (std::uint32_t& pixel : picture.pixels) {
    std::uint16_t wide = 0;
    std::memcpy(&wide, std::exchange(number, number + sizeof wide), sizeof wide);
    pixel = palette_[wide];
  }
}

}  // namespace latchtrace
