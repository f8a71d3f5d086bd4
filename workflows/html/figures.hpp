#pragma once

// The parts of the page that are drawn.

#include <vector>

#include "analysis/history.hpp"
#include "diff/diff.hpp"
#include "models/model.hpp"
#include "workflows/html/markup.hpp"

namespace latchtrace::html {

struct ShownRun {
  const Trace& trace;
  const std::vector<std::string>& roms;
  std::string_view name;
};
using ShownRuns = Both<ShownRun>;

// The class that gives a run its colour.
constexpr std::string_view class_of(Side side) { return side == Side::A ? "a" : "b"; }

// Each run's collisions by frame, and a link to `#site-N` where each site first diverges.
Markup timeline(const ShownRuns& runs, std::span<const Finding> sites);

// What each run showed in the frame whose collision a latch read disagrees about. `id` is unique in
// the page.
Markup pictures(const ShownRuns& runs, const Finding& read, std::size_t id);

// Both runs' pictures and their difference, for the frames around the first that differs. Empty if
// it is another output that differs.
Markup film(const ShownRuns& runs, const Judgement& outputs);

// For the `href` of an SVG image.
std::string png_address(const Picture& picture);

}  // namespace latchtrace::html
