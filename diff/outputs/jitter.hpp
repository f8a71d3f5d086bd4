#pragma once

// The `jitter` waiver for pictures: the same values, stored after the same wait, met the beam at
// another place.

#include <optional>

#include "diff/outputs/judgement.hpp"
#include "replayer/film.hpp"

namespace latchtrace::outputs {

// What comes a whole frame later has waited once more, and is no jitter.
constexpr double longest_jitter = 0.9;  // frames

// Nothing if the two are equal.
std::optional<PixelDifference> difference_of(const Picture& a, const Picture& b);

class JitterCheck {
 public:
  explicit JitterCheck(Both<Film*> films) : films_(films) {}

  // For two frames whose pictures differ. Nothing if jitter explains every pixel. Up to `past`
  // frames before these correspond too.
  std::optional<PixelDifference> check(Both<std::uint64_t> frames, std::uint64_t past);
  // The first tear, if one run tore again and again where the other did not.
  [[nodiscard]] std::optional<OutputDifference> recurring_tear() const;
  // The store of run B that was nearest to the first pixel ever waived.
  [[nodiscard]] Moment first_store() const { return first_store_; }

 private:
  struct Tears {
    std::uint64_t frames = 0;
    std::uint64_t alone = 0;  // while the other run showed the same thing whole
    std::optional<OutputDifference> first_alone;
  };

  [[nodiscard]] bool runs_free(Both<std::uint64_t> frames) const;
  [[nodiscard]] std::uint64_t lateness(Both<std::uint64_t> frames) const;
  bool is_shifted(Both<std::uint64_t> frames, std::uint64_t past);
  [[nodiscard]] bool keep_same_time(Both<std::uint64_t> frames, std::uint64_t back) const;
  std::optional<std::size_t> check_values(Both<std::uint64_t> frames, std::uint64_t back);
  std::optional<std::size_t> check_times(Both<std::uint64_t> frames, std::uint64_t back);
  void count_tears(Both<std::uint64_t> frames, std::uint64_t back, const PixelDifference& pixels);

  Both<Film*> films_;
  Both<Tears> tears_;
  Moment first_store_;
};

}  // namespace latchtrace::outputs
