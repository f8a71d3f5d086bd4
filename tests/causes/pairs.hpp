#pragma once

// Two builds from one source, and the first output in which their runs differ.

#include <optional>
#include <string>

#include "diff/outputs/judgement.hpp"
#include "replayer/projector.hpp"
#include "schemas/all_outputs.hpp"

namespace latchtrace {

// In a source, `[x|y]` is x in the first build and y in the second.
inline std::string build_of(std::string source, Side side) {
  for (std::size_t open = 0; (open = source.find('[')) != std::string::npos;) {
    const std::size_t bar = source.find('|', open);
    const std::size_t close = source.find(']', open);
    source.replace(open, close + 1 - open,
                   side == Side::A ? source.substr(open + 1, bar - open - 1)
                                   : source.substr(bar + 1, close - bar - 1));
  }
  return source;
}

// With no waivers, but sound may come at any time in its frame.
inline std::optional<OutputDifference> first_output_difference(const Trace& a, const Trace& b,
                                                               std::uint64_t from = 0) {
  const Both<std::vector<FrameOutputs>> outputs{all_outputs(a), all_outputs(b)};
  for (std::uint64_t frame = from; frame < std::min(outputs.a.size(), outputs.b.size()); ++frame) {
    if (outputs.a[frame].picture != outputs.b[frame].picture) {
      const Picture in_a = Projector(a, {}).picture(frame);
      const Picture in_b = Projector(b, {}).picture(frame);
      const auto index = static_cast<std::uint32_t>(
          std::ranges::mismatch(in_a.pixels, in_b.pixels).in1 - in_a.pixels.begin());
      return OutputDifference{Output::Picture,
                              {frame, frame},
                              PixelDifference{.x = index % in_a.width, .y = index / in_a.width}};
    }
    const auto& [sound_a, sound_b] = std::tie(outputs.a[frame].sound, outputs.b[frame].sound);
    const auto [in_a, in_b] =
        std::ranges::mismatch(sound_a, sound_b, [](const SoundChange& x, const SoundChange& y) {
          return x.address == y.address && x.value == y.value;
        });
    OutputDifference difference{Output::Sound, {frame, frame}};
    if (in_a != sound_a.end()) difference.sound.a = {frame, *in_a};
    if (in_b != sound_b.end() && (in_a == sound_a.end() || in_a->address == in_b->address))
      difference.sound.b = {frame, *in_b};
    if (difference.sound.a || difference.sound.b) return difference;
  }
  return std::nullopt;
}

}  // namespace latchtrace
