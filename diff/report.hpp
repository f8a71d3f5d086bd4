#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "diff/diff.hpp"

namespace latchtrace {

nlohmann::ordered_json json_of(const Point& point);
nlohmann::ordered_json json_of(const Finding& finding);
nlohmann::ordered_json json_of(const DifferenceKind& kind);
nlohmann::ordered_json json_of(const Judgement& outputs);
nlohmann::ordered_json json_of(const std::vector<Unreached>& places);
nlohmann::ordered_json json_of(const DiffResult& result);

struct ReportStyle {
  bool colour = false;
  bool all_sites = false;  // otherwise as many as fit one screen
};

// "diverged at a comparison in boxes_overlap, on its 2nd execution (frame 0, line 3)"
std::string headline_of(const Finding& finding);

// "the picture differs in frame 27: 126 pixels, within x 96..119, y 52..72"
std::string sentence_of(const OutputDifference& difference);
// "picture, sound, collision, pace and end agree in 500 frames"
std::string coverage_of(const Judgement& outputs);
// "jitter: 12 frames, first at irq+4 (frame 3, line 100)"
std::string sentence_of(const Waiver& waiver);

// Whole lines.
std::string report_of(const Finding& finding, std::string_view name_a, std::string_view name_b,
                      ReportStyle style = {});
std::string report_of(const DiffResult& result, ReportStyle style = {});

}  // namespace latchtrace
