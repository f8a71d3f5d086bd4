#include <kj/encoding.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "diff/explain/collision_hardware.hpp"
#include "diff/explain/latch_causes.hpp"
#include "replayer/png.hpp"
#include "replayer/replay.hpp"
#include "workflows/html/figures.hpp"

namespace latchtrace::html {

namespace {

constexpr int zoom_width = 48;  // in units of LatchSet::x, and in lines
constexpr int zoom_height = 28;

Picture picture_of_frame(const ShownRun& run, std::uint64_t frame) {
  Replay replay(run.trace, {.roms = run.roms, .draws = true});
  const auto next_frame = find_place(run.trace, {Position::Kind::Frame, frame + 1});
  if (replay.seek(next_frame ? *next_frame : end_of(run.trace))) {
    fail("today's model does not repeat this run");
  }
  return replay.picture();
}

// A path over the pixels at which the objects of `hit` meet, and their number.
std::pair<std::string, unsigned> contact_of(const Picture& picture, const LatchSet& hit) {
  std::string path;
  unsigned count = 0;
  for (std::size_t n = 0; n < picture.objects.size(); n += picture.pixels_per_x) {
    if (std::popcount(picture.objects[n] & hit.objects) < 2) continue;
    path +=
        fmt::format("M{} {}h1v1h-1z", n % picture.width / picture.pixels_per_x, n / picture.width);
    ++count;
  }
  return {path, count};
}

std::string contact_text(std::string_view objects, unsigned pixels, bool is_read) {
  if (pixels == 0)
    return fmt::format(": {} {}", objects, is_read ? "meet out of sight" : "do not meet");
  return fmt::format(": {} meet in {} pixel{}{}", objects, pixels, pixels == 1 ? "" : "s",
                     is_read ? "" : ", but the read does not show it");
}

Markup figure_of(const ShownRun& run, Side side, std::uint64_t frame,
                 const std::optional<DecisiveHit>& hit, const std::string& id) {
  const Picture picture = picture_of_frame(run, frame);
  const std::uint32_t width = picture.width / picture.pixels_per_x;
  Markup marks;
  Markup frame_of_zoom;
  Markup zoom;
  std::string caption;
  if (hit) {
    const int x = static_cast<int>(hit->set.x) - picture.first_x;
    const int y = static_cast<int>(hit->set.line - picture.first_line);
    const auto [path, count] = contact_of(picture, hit->set);
    caption = contact_text(names_of_objects(run.trace.machine(), hit->set.objects), count,
                           side == hit->side);
    marks =
        markup(R"(<path class="contact" d="{}"/><circle class="ring" cx="{}.5" cy="{}.5" r="3"/>)",
               path, x, y);
    const int left = x - zoom_width / 2;
    const int top = y - zoom_height / 2;
    frame_of_zoom = markup(R"(<rect class="ring" x="{}" y="{}" width="{}" height="{}"/>)", left,
                           top, zoom_width, zoom_height);
    zoom = markup(R"(<svg viewBox="{} {} {} {}" role="img" aria-label="Close-up of line {}, x {}">)"
                  R"(<use href="#{}"/>{}</svg>)",
                  left, top, zoom_width, zoom_height, hit->set.line, hit->set.x, id, marks);
  }
  return markup(R"(<figure><figcaption><span class="run {}">{}</span> frame {}{}</figcaption>{})"
                R"(<svg viewBox="0 0 {} {}" role="img" aria-label="The whole picture">)"
                R"(<image id="{}" width="{}" height="{}" href="{}"/>{}{}</svg></figure>)",
                class_of(side), run.name, frame, caption, zoom, width, picture.height, id, width,
                picture.height, png_address(picture), marks, frame_of_zoom);
}

}  // namespace

std::string png_address(const Picture& picture) {
  const Bytes png = encode_png(picture);
  return std::string("data:image/png;base64,") + kj::encodeBase64({png.data(), png.size()}).cStr();
}

Markup pictures(const ShownRuns& runs, const Finding& read, std::size_t id) {
  if (!read.a || !read.b) return {};
  const std::optional<DecisiveHit> hit = decisive_hit(runs.a.trace, runs.b.trace, read);
  const Both<std::uint64_t> frames = hit ? Both<std::uint64_t>{hit->time.a.frame, hit->time.b.frame}
                                         : Both<std::uint64_t>{read.a->frame, read.b->frame};
  Markup figures;
  for (const Side side : both_sides) {
    try {
      figures += figure_of(runs[side], side, frames[side], hit,
                           fmt::format("picture-{}{}", id, class_of(side)));
    } catch (const Error& error) {
      figures += markup(R"(<p class="note">No picture of <span class="run {}">{}</span>: {}</p>)",
                        class_of(side), runs[side].name, printable(error.what()));
    }
  }
  const Markup switch_for_marks =
      hit ? markup(R"(<label><input type="checkbox" checked> mark the colliding pixels</label>)")
          : Markup{};
  return markup(R"(<div class="pictures"><h3>Pictures {}</h3><div class="pair">{}</div></div>)",
                switch_for_marks, figures);
}

}  // namespace latchtrace::html
