#include "models/a500/media/dms_unpacker.hpp"

#include <bit>

#include "base/error.hpp"

namespace latchtrace::a500 {
namespace {

enum DmsMethod : unsigned { Stored, Simple, Quick, Medium, Deep, Heavy1, Heavy2 };
enum DmsFlag : unsigned { KeepsHistory = 1, HasHeavyCodes = 2, HeavyHasRuns = 4 };

constexpr unsigned literal_symbols = 256;
constexpr unsigned shortest_match = 3;

// LZHUF's fixed code for six bits.
unsigned take_six_bits(BitReader& bits) {
  static const PrefixCode code = [] {
    Bytes lengths;
    std::uint8_t length = 3;
    for (const unsigned count : {1, 3, 8, 12, 24, 16})
      lengths.insert(lengths.end(), count, length++);
    return PrefixCode(lengths);
  }();
  return code.decode(bits);
}

unsigned take_distance(BitReader& bits) {
  const unsigned high = take_six_bits(bits);
  return high << 8U | bits.take(8);
}

// The escape is followed by 0 for itself, or by a count and a byte. A count of 255 stands for a
// word that comes after the byte.
Bytes expand_runs(ByteView packed, std::size_t size) {
  constexpr unsigned escape = 0x90;
  BitReader bits(packed);
  Bytes out;
  while (out.size() < size) {
    unsigned byte = bits.take(8);
    unsigned count = byte == escape ? bits.take(8) : 0;
    if (count != 0) byte = bits.take(8);
    count = count == 255 ? bits.take(16) : std::max(count, 1U);
    out.insert(out.end(), count, byte);
  }
  out.resize(size);
  return out;
}

}  // namespace

Bytes DmsUnpacker::unpack(const DmsTrack& track) {
  const bool has_runs =
      track.method >= Heavy1 ? (track.flags & HeavyHasRuns) != 0 : track.method != Stored;
  Bytes out = unpack_matches(track);
  if ((track.flags & KeepsHistory) == 0) history_ = {};
  if (has_runs) return expand_runs(out, track.size);
  if (out.size() < track.size) fail("its data ends too soon");
  out.resize(track.size);
  return out;
}

template <class Next>
Bytes DmsUnpacker::expand(Window& window, std::size_t size, Next next) {
  Bytes out;
  const auto put = [&](std::uint8_t byte) {
    out.push_back(history_.text[window.position++ % window.size] = byte);
  };
  while (out.size() < size) {
    const Token token = next();
    if (token.length == 0) put(token.value);
    for (unsigned n = 0; n < token.length; ++n)
      put(history_.text[(window.position - token.value - 1) % window.size]);
  }
  window.position += window.gap;
  return out;
}

Bytes DmsUnpacker::unpack_matches(const DmsTrack& track) {
  BitReader bits(track.bytes);
  switch (track.method) {
    case Stored:
    case Simple:
      return {track.bytes.begin(), track.bytes.end()};
    case Quick:
      return expand(history_.quick, track.middle_size, [&] {
        return Token{bits.take(1) != 0 ? 0 : bits.take(2) + 2, bits.take(8)};
      });
    case Medium:
      return expand(history_.medium, track.middle_size, [&] {
        if (bits.take(1) != 0) return Token{0, bits.take(8)};
        return Token{take_six_bits(bits) + shortest_match, take_distance(bits)};
      });
    case Deep:
      return expand(history_.deep, track.middle_size, [&] { return deep_token(bits); });
    case Heavy1:
    case Heavy2:
      history_.heavy.size = track.method == Heavy1 ? 0x1000 : 0x2000;
      if ((track.flags & HasHeavyCodes) != 0) {
        heavy_lengths_ = PrefixCode::read(bits, 9, 5);
        heavy_distances_ = PrefixCode::read(bits, 5, 4);
      }
      return expand(history_.heavy, track.middle_size,
                    [&] { return heavy_token(bits, std::bit_width(history_.heavy.size)); });
    default:
      fail("it is packed by method {}, which is not known", track.method);
  }
}

DmsUnpacker::Token DmsUnpacker::deep_token(BitReader& bits) {
  const unsigned symbol = history_.deep_code.decode(bits);
  if (symbol < literal_symbols) return {0, symbol};
  return {symbol - literal_symbols + shortest_match, take_distance(bits)};
}

// A distance is given by its width and the bits below its top one, or as the same again.
DmsUnpacker::Token DmsUnpacker::heavy_token(BitReader& bits, unsigned repeat_symbol) {
  const unsigned symbol = heavy_lengths_.decode(bits);
  if (symbol < literal_symbols) return {0, symbol};
  const unsigned width = heavy_distances_.decode(bits);
  if (width != repeat_symbol)
    last_distance_ = width == 0 ? 0 : 1U << (width - 1) | bits.take(width - 1);
  return {symbol - literal_symbols + shortest_match, last_distance_};
}

}  // namespace latchtrace::a500
