#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "replayer/projector.hpp"
#include "workflows/html/figures.hpp"

namespace latchtrace::html {

namespace {

constexpr std::int64_t frames_before = 3;
constexpr std::int64_t frames_after = 6;
constexpr std::uint32_t close_up_width = 72;  // in low-resolution pixels: three sprites
constexpr std::uint32_t close_up_lines = 40;

struct PictureDifference {
  Picture picture;
  std::size_t count = 0;
};

// What agrees is dimmed, so that the rest stands out and can still be placed.
PictureDifference difference_of(const Picture& a, const Picture& b) {
  constexpr std::uint32_t marked = 0xff2d55;
  if (a.pixels.size() != b.pixels.size()) fail("the pictures are of different sizes");
  PictureDifference difference{a};
  for (std::size_t i = 0; i < a.pixels.size(); ++i) {
    const bool differs = a.pixels[i] != b.pixels[i];
    difference.picture.pixels[i] = differs ? marked : a.pixels[i] >> 2U & 0x3f3f3fU;
    difference.count += differs ? 1 : 0;
  }
  return difference;
}

class FrameStrip {
 public:
  FrameStrip(const ShownRuns& runs, const Judgement& outputs)
      : runs_(runs),
        outputs_(outputs),
        first_(outputs.first.value()),
        judged_{{runs.a.trace, runs.a.roms}, {runs.b.trace, runs.b.roms}},
        shown_{{runs.a.trace, runs.a.roms, Glyphs::Borrowed},
               {runs.b.trace, runs.b.roms, Glyphs::Borrowed}} {}

  Markup all_frames() {
    Markup frames;
    for (std::int64_t step = -frames_before; step <= frames_after; ++step) {
      const std::uint64_t a = first_.frame.a + step;
      const std::uint64_t b = step < 0 ? a + lag_at(outputs_.lags, a) : first_.frame.b + step;
      if (a < runs_.a.trace.summary().frames && b < runs_.b.trace.summary().frames)
        frames += frame({a, b}, step == 0);
    }
    return frames;
  }

 private:
  Markup frame(Both<std::uint64_t> number, bool is_first) {
    Markup figures;
    for (const Side side : both_sides) {
      figures += figure(markup(R"(<span class="run {}">{}</span> frame {})", class_of(side),
                               runs_[side].name, number[side]),
                        shown_[side].picture(number[side]));
    }
    const auto [picture, count] =
        difference_of(judged_.a.picture(number.a), judged_.b.picture(number.b));
    const std::string_view remark = is_first ? ", the first that count"
                                    : count != 0 && number.a < first_.frame.a
                                        ? ", which do not count"
                                        : "";
    figures += figure(count == 0 ? markup("no pixel differs")
                                 : markup("{} {}{}", count,
                                          count == 1 ? "pixel differs" : "pixels differ", remark),
                      picture);
    return markup(R"(<div class="frame" data-frame="{}" {}>{}</div>)", number.a,
                  is_first ? "" : "hidden", figures);
  }

  // In the coordinates of a screenshot, with a close-up of the first pixel that differs.
  Markup figure(const Markup& caption, const Picture& picture) {
    const std::uint32_t scale = picture.pixels_per_x;  // of the lines
    const std::uint32_t height = picture.height * scale;
    const std::uint32_t zoom_width = std::min(close_up_width * scale, picture.width);
    const std::uint32_t zoom_height = std::min(close_up_lines * scale, height);
    const PixelDifference& pixels = first_.pixels.value();
    const bool all_fit =
        pixels.right - pixels.left < zoom_width && pixels.bottom - pixels.top < close_up_lines;
    const auto start = [](std::uint32_t middle, std::uint32_t size, std::uint32_t whole) {
      return std::min(middle - std::min(middle, size / 2), whole - size);
    };
    const std::uint32_t left =
        start(all_fit ? (pixels.left + pixels.right) / 2 : pixels.x, zoom_width, picture.width);
    const std::uint32_t top =
        start(scale * (all_fit ? (pixels.top + pixels.bottom) / 2 : pixels.y), zoom_height, height);
    return markup(R"(<figure><figcaption>{0}</figcaption>)"
                  R"(<svg viewBox="0 0 {1} {2}" role="img" aria-label="The whole picture">)"
                  R"(<image id="film-{3}" width="{1}" height="{2}" href="{4}"/>)"
                  R"(<rect class="ring" x="{5}" y="{6}" width="{7}" height="{8}"/></svg>)"
                  R"(<svg viewBox="{5} {6} {7} {8}" role="img" aria-label="Close-up">)"
                  R"(<use href="#film-{3}"/></svg></figure>)",
                  caption, picture.width, height, ++images_, png_address(picture), left, top,
                  zoom_width, zoom_height);
  }

  const ShownRuns& runs_;
  const Judgement& outputs_;
  const OutputDifference& first_;
  Both<Projector> judged_;  // the very pixels that were compared
  Both<Projector> shown_;
  unsigned images_ = 0;
};

}  // namespace

Markup film(const ShownRuns& runs, const Judgement& outputs) {
  if (!outputs.first || !outputs.first->pixels) return {};
  try {
    return markup(
        R"(<div id="film"><p id="steps" hidden><button id="earlier">&larr; Earlier</button> )"
        R"(<button id="later">Later &rarr;</button> <span class="muted">or the arrow keys</span>)"
        "</p>{}</div>",
        FrameStrip(runs, outputs).all_frames());
  } catch (const Error& error) {
    return markup(R"(<p class="note">No pictures: {}</p>)", printable(error.what()));
  }
}

}  // namespace latchtrace::html
