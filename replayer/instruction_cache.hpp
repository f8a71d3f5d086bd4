#pragma once

#include <string>
#include <unordered_map>

#include "isa/instruction.hpp"
#include "schemas/header.hpp"

namespace latchtrace {

// What listings and questions need to know of a step. Its texts are printable().
struct KnownStep {
  isa::Instruction instruction;  // blank for an interrupt, or if the trace holds no code
  std::string text;              // "lda $d01e", "interrupt: raster"
  std::string symbol;            // "boxes_overlap+44", or empty
};

// Decodes each address once, and again whenever the code there changes.
class InstructionCache {
 public:
  explicit InstructionCache(const Header& header) : header_(header) {}

  // Valid until the next call.
  const KnownStep& of(const Frame& frame, const Step& step);

 private:
  struct Entry {
    InstructionBytes bytes{};
    KnownStep known;
  };

  const Header& header_;
  std::unordered_map<Address, Entry> entries_;
  KnownStep other_;  // the last step that was no instruction
};

KnownStep describe_instruction(const Header& header, Address pc, ByteView bytes);

}  // namespace latchtrace
