#pragma once

#include "analysis/slicer.hpp"
#include "diff/match/differences.hpp"
#include "diff/relocations.hpp"

namespace latchtrace {

// The two runs, for questions about the matcher's suspects.
struct RunsInQuestion {
  Both<const Trace*> traces;
  Both<std::vector<std::string>> roms;
  Both<Moment> unpacked;
  const Correspondence& maps;
  mutable Both<History> history{History(*traces.a), History(*traces.b)};

  // The suspect's first. Nothing for a run that lacks its code.
  [[nodiscard]] std::optional<Execution> execution(Side side, const match::Suspect& suspect) const;
};

// Memory as a program began, which is after its packer if it has one.
class LoadedMemory {
 public:
  LoadedMemory(const RunsInQuestion& runs, Side side);

  [[nodiscard]] std::uint8_t operator[](Address address) const;
  // Adds a loan that gives the byte this value, unless it has it or is part of a relocated address.
  void patch(Address address, std::uint8_t value, std::vector<Loan>& loans) const;
  // The same for any byte.
  void overwrite(Address address, std::uint8_t value, std::vector<Loan>& loans) const;

 private:
  Address start_;
  Relocations relocations_;
  std::vector<MemoryImage> memory_;
};

}  // namespace latchtrace
