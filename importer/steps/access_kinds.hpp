#pragma once

// An emulator's bus knows only reads and writes. These tell which of them fetch code and which
// are dummies, whether it reports all of a step's accesses or only some.

#include <vector>

#include "importer/steps/instruction_facts.hpp"

namespace latchtrace::logs {

struct ReportedAccess {
  AccessKind kind = AccessKind::Read;
  Address address = 0;
  std::uint32_t value = 0;
  unsigned size = 1;  // in bytes
  std::optional<Cycle> cycle;
};

// `facts` is null for an interrupt. `next` is where the CPU went.
void label_accesses(Cpu cpu, const InstructionFacts* facts, const Observation& step, Address next,
                    std::vector<ReportedAccess>& accesses);

}  // namespace latchtrace::logs
