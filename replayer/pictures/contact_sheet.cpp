#include "replayer/pictures/contact_sheet.hpp"

#include <cmath>

namespace latchtrace {

namespace {

constexpr std::uint32_t sheet_paper = 0x303030;
constexpr std::uint32_t sheet_ink = 0xffffff;
constexpr std::uint32_t sheet_gap = 4;
constexpr std::uint32_t digit_scale = 2;
constexpr std::uint32_t label_height = 5 * digit_scale + sheet_gap;
constexpr double full_size_pictures = 64;

// Five rows of three dots, an octal digit a row.
constexpr std::uint16_t digit_dots[] = {075557, 026227, 071747, 071717, 055711,
                                        074717, 074757, 071111, 075757, 075717};

std::uint32_t mean_colour(const Picture& picture, std::uint32_t left, std::uint32_t top,
                          std::uint32_t width, std::uint32_t height) {
  std::uint32_t mean = 0;
  for (const unsigned shift : {0U, 8U, 16U}) {
    std::uint32_t sum = 0;
    for (std::uint32_t y = top; y < top + height; ++y) {
      for (std::uint32_t x = left; x < left + width; ++x) {
        sum += (picture.pixels[y * picture.width + x] >> shift) & 0xffU;
      }
    }
    mean |= sum / (width * height) << shift;
  }
  return mean;
}

class ContactSheet {
 public:
  ContactSheet(const Picture& sample, std::uint32_t count)
      : shrink_(std::ceil(std::sqrt(count / full_size_pictures))),
        columns_(std::ceil(std::sqrt(count))),
        cell_width_(sample.width / sample.pixels_per_x / shrink_ + sheet_gap),
        cell_height_(sample.height / shrink_ + label_height + sheet_gap) {
    sheet_.width = columns_ * cell_width_ + sheet_gap;
    sheet_.height = (count + columns_ - 1) / columns_ * cell_height_ + sheet_gap;
    sheet_.pixels.assign(std::size_t{sheet_.width} * sheet_.height, sheet_paper);
  }

  void add(const Picture& picture, std::uint64_t frame) {
    const std::uint32_t left = added_ % columns_ * cell_width_ + sheet_gap;
    const std::uint32_t top = added_ / columns_ * cell_height_ + sheet_gap;
    ++added_;
    write_number(frame, left, top);
    const std::uint32_t across = shrink_ * picture.pixels_per_x;
    const std::uint32_t width = std::min(cell_width_ - sheet_gap, picture.width / across);
    const std::uint32_t height =
        std::min(cell_height_ - label_height - sheet_gap, picture.height / shrink_);
    for (std::uint32_t y = 0; y < height; ++y) {
      for (std::uint32_t x = 0; x < width; ++x) {
        at(left + x, top + label_height + y) =
            mean_colour(picture, x * across, y * shrink_, across, shrink_);
      }
    }
  }

  Picture finish() { return std::move(sheet_); }

 private:
  std::uint32_t& at(std::uint32_t x, std::uint32_t y) {
    return sheet_.pixels[y * sheet_.width + x];
  }

  void write_number(std::uint64_t number, std::uint32_t left, std::uint32_t top) {
    for (const char digit : std::to_string(number)) {
      for (std::uint32_t y = 0; y < 5 * digit_scale; ++y) {
        for (std::uint32_t x = 0; x < 3 * digit_scale; ++x) {
          const std::uint32_t dot = 14 - (y / digit_scale * 3 + x / digit_scale);
          if (((digit_dots[digit - '0'] >> dot) & 1U) != 0) at(left + x, top + y) = sheet_ink;
        }
      }
      left += 4 * digit_scale;
    }
  }

  std::uint32_t shrink_;
  std::uint32_t columns_;
  std::uint32_t cell_width_;
  std::uint32_t cell_height_;
  std::uint32_t added_ = 0;
  Picture sheet_;
};

}  // namespace

Picture contact_sheet(const Trace& trace, Replay& replay, const Place& end, std::uint64_t every,
                      const Progress& progress) {
  const std::uint64_t frames = whole_frames_before(trace, end);
  if (frames == 0)
    fail("{}: no frame is whole by then, so there is none for a sheet", trace.name());
  const std::uint64_t count = (frames - 1) / every + 1;
  if (count > max_contact_sheet_pictures) {
    fail("{}: a sheet holds up to {} pictures, so of these {} frames take every {} or fewer",
         trace.name(), max_contact_sheet_pictures, frames,
         (frames - 1) / max_contact_sheet_pictures + 1);
  }
  throw_if_mismatch(trace, replay.seek_frame(1));
  ContactSheet sheet(replay.picture(), count);
  for (std::uint64_t i = 0; i < count; ++i) {
    throw_if_mismatch(trace, replay.seek_frame(i * every + 1));
    sheet.add(replay.picture(), i * every);
    progress.report(i + 1, count);
  }
  return sheet.finish();
}

}  // namespace latchtrace
