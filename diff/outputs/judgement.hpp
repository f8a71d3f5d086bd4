#pragma once

// What a player could tell of the difference between two runs.

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/cells.hpp"
#include "analysis/point.hpp"
#include "diff/both.hpp"
#include "schemas/outputs.hpp"

namespace latchtrace {

struct Survey;

enum class Output : std::uint8_t { Picture, Sound, Collision, Pace, End };
// These excuse a difference in an output, and nothing else does.
enum class WaiverRule : std::uint8_t { Random, Jitter, Lag };

// As JSON has them: "picture", "jitter".
std::string_view name_of(Output output);
std::string_view name_of(WaiverRule rule);

// In the coordinates of a Picture.
struct PixelDifference {
  std::uint32_t count = 0;
  std::uint32_t left = 0, top = 0, right = 0, bottom = 0;  // all included
  std::uint32_t x = 0, y = 0;                              // the first that no waiver covers
  bool by_timing = false;  // the same values were stored, at other times
};

struct TimedSound {
  std::uint64_t frame = 0;
  SoundChange change{};

  bool operator==(const TimedSound&) const = default;
};

struct OutputDifference {
  Output kind = Output::Picture;
  Both<std::uint64_t> frame{};
  std::optional<PixelDifference> pixels;  // of a picture, or of the pace if that shows in one
  Both<std::optional<TimedSound>> sound;  // the first changes of one register that do not agree
  const Latch* latch = nullptr;
  std::string detail;  // "b crashes, while a goes on"
};

struct Waiver {
  WaiverRule rule = WaiverRule::Jitter;
  std::uint64_t count = 0;  // numbers lent, or frames
  std::optional<Point> at;  // the first, in run B
};

// From a frame of run A on, run B is so many frames later.
struct Lag {
  std::uint64_t from = 0;
  std::int64_t frames = 0;

  bool operator==(const Lag&) const = default;
};

// `lags` are in order.
std::int64_t lag_at(const std::vector<Lag>& lags, std::uint64_t frame_of_a);

struct Judgement {
  std::optional<OutputDifference> first;
  std::uint64_t frames = 0;  // of run A, that were found to agree
  std::vector<Output> compared;
  std::vector<Waiver> waivers;
  std::vector<Lag> lags;
  std::vector<Lag> possible_lags;  // that the set-ups would justify, if the input kept step
  // Kept, as one of the runs may be judged again. Null if the outputs are plainly the same.
  Both<std::shared_ptr<const Survey>> surveys;
  Both<Moment> unpacked;           // where a packer handed over to the program
  bool is_still = false;           // the second half of run A shows one picture, in silence
  std::vector<std::string> notes;  // what was left out, and why

  [[nodiscard]] bool agree() const { return !first; }
  [[nodiscard]] bool covers(Output output) const;

  // Adds to the rule's count. `at` is kept only the first time.
  void waive(WaiverRule rule, std::uint64_t count, std::optional<Point> at);
  // Keeps whichever comes sooner.
  void note_difference(OutputDifference difference);
};

}  // namespace latchtrace
