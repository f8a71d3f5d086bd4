#pragma once

#include <gtest/gtest.h>

#include "schemas/codec/decoder.hpp"
#include "schemas/codec/encoder.hpp"

namespace latchtrace::test {

inline Bytes joined(std::span<const Bytes> parts) {
  Bytes all;
  for (const Bytes& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

inline Frame stored_and_read(const Machine& machine, const Frame& frame) {
  const auto encoder = codec::Encoder::create(machine);
  EXPECT_EQ(encoder->encode(frame, 0), frame.instruction_count());
  const Bytes columns = joined(encoder->finish_chunk().events);
  const auto decoder = codec::Decoder::create(machine);
  decoder->begin_chunk(columns);
  Frame read;
  EXPECT_EQ(decoder->decode(read), frame.instruction_count());
  return read;
}

}  // namespace latchtrace::test
