#pragma once

#include <deque>

#include "diff/match/context.hpp"
#include "diff/match/stores.hpp"

namespace latchtrace::match {

// The instructions at a context's cursors, with their operands in memory.
struct Executions {
  const Context& context;
  Both<const isa::Instruction*> instructions;
  Both<DataAccesses> data;

  explicit Executions(const Context& in)
      : context(in),
        instructions{&in.at.a.site().instruction, &in.at.b.site().instruction},
        data{in.at.a.data(), in.at.b.data()} {}
};

using WhichOperand = isa::Operand isa::Instruction::*;

// Works out why what a pair of instructions read differs between the runs.
class Explainer {
 public:
  Explainer(Alignment& alignment, Stores& stores)
      : alignment_(alignment), taints_(alignment.taints), stores_(stores) {}

  // Why their results differ. `first_read`, unless None, is why their first reads do.
  Taint results(Link& link, const Executions& pair, Taint first_read);
  // Why an operand's addresses differ; None if only the instructions say so.
  Taint address(const Executions& pair, WhichOperand which);
  // Why two reads differ, given why their addresses do.
  Taint reads(Link& link, const Context& context, const Both<Datum>& read, Taint place);

  // What is known against an operand of one run, with no other to compare it with.
  Taint lone_operand(Side side, const Context& context, const isa::Operand& operand,
                     const Datum& read);
  Taint lone_bytes(Side side, Address first, unsigned size);

  // The Blitter's results are not in the walk's memory, so they carry their taint by area.
  void taint_area(AddressRange in_a, Taint taint);
  [[nodiscard]] Taint taint_of_area(AddressRange in_a);

 private:
  Taint operand(Link& link, const Executions& pair, WhichOperand which);
  Taint constant(Link& link, const Executions& pair);
  Taint registers(const Context& context, Both<std::uint8_t> numbers, std::uint32_t mask);
  Taint patched_operand(const Executions& pair);
  Taint chip_reads(const Context& context, const Both<Datum>& read);
  Taint byte(Link& link, const Context& context, Both<Address> address, Both<std::uint8_t> value,
             Taint place);
  Taint misplaced(Link& link, const Context& context, Both<Address> address);
  Taint data(const Context& context, Both<Address> address, Both<std::uint8_t> value, Taint place);

  Alignment& alignment_;
  Taints& taints_;
  Stores& stores_;
  Taint input_ = Taint::None;
  std::deque<std::pair<AddressRange, Taint>> areas_;
};

}  // namespace latchtrace::match
