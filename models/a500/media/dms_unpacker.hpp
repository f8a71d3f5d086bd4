#pragma once

#include "models/a500/media/dms_codes.hpp"

namespace latchtrace::a500 {

struct DmsTrack {
  ByteView bytes;
  unsigned method = 0;
  unsigned flags = 0;
  std::size_t middle_size = 0;  // with only its runs still packed
  std::size_t size = 0;
};

// DiskMasher's methods. Each is LZ77 over a window that a track may leave to the next, on top of a
// run-length code. Damage throws an Error.
class DmsUnpacker {
 public:
  Bytes unpack(const DmsTrack& track);

 private:
  // A literal if it has no length.
  struct Token {
    unsigned length;
    unsigned value;  // the literal, or the distance less one
  };
  struct Window {
    unsigned size;
    unsigned position;
    unsigned gap;  // by which the position moves on after a track
  };
  static constexpr unsigned largest_window = 0x4000;
  static constexpr unsigned deep_symbols = 314;

  // What a track forgets, unless it is flagged to keep it.
  struct History {
    Bytes text = Bytes(largest_window);
    Window quick{0x100, 251, 5};
    Window medium{largest_window, 0x3fbe, 66};
    Window deep{largest_window, 0x3fc4, 60};
    Window heavy{0, 0, 0};
    AdaptiveCode deep_code{deep_symbols};
  };

  Bytes unpack_matches(const DmsTrack& track);
  template <class Next>
  Bytes expand(Window& window, std::size_t size, Next next);
  Token deep_token(BitReader& bits);
  Token heavy_token(BitReader& bits, unsigned repeat_symbol);

  History history_;
  PrefixCode heavy_lengths_;
  PrefixCode heavy_distances_;
  unsigned last_distance_ = 0;
};

}  // namespace latchtrace::a500
