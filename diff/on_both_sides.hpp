#pragma once

#include <future>
#include "base/progress.hpp"
#include "diff/both.hpp"

namespace latchtrace {

// Calls `work` with each side, both at once.
template <class Work>
auto on_both_sides(Work work) {
  auto in_b = std::async(std::launch::async, work, Side::B);
  if constexpr (std::is_void_v<decltype(work(Side::A))>) {
    work(Side::A);
    in_b.get();
  } else {
    auto in_a = work(Side::A);
    return Both<decltype(in_a)>{std::move(in_a), in_b.get()};
  }
}

// Of two such pieces of work, only one says how far it is.
inline Progress progress_of(Side side, const Progress& progress) {
  return side == Side::A ? progress : Progress{.cancel = progress.cancel};
}

}  // namespace latchtrace
