#pragma once

#include <string>

#include "analysis/decode_cache.hpp"
#include "schemas/header.hpp"

namespace latchtrace {

// What listings and questions need to know of a step. Its texts are printable().
struct KnownStep {
  isa::Instruction instruction;  // blank for an interrupt, or if the trace holds no code
  std::string text;              // "lda $d01e", "interrupt: raster"
  std::string symbol;            // "boxes_overlap+44", or empty
};

class KnownSteps {
 public:
  explicit KnownSteps(const Header& header) : header_(header) {}

  // Valid until the next call.
  const KnownStep& of(const Frame& frame, const Step& step);

 private:
  const Header& header_;
  DecodeCache<KnownStep> cache_;
  KnownStep other_;  // the last step that was no instruction
};

KnownStep describe_instruction(const Header& header, Address pc, ByteView bytes);

}  // namespace latchtrace
