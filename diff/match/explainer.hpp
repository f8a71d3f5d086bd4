#pragma once

#include "diff/match/context.hpp"
#include "diff/match/stores.hpp"

namespace latchtrace::align {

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
  Explainer(Study& study, Stores& stores) : study_(study), stores_(stores) {}

  // Why their results differ. `first_read`, unless None, is why their first reads do.
  Origin results(Link& link, const Executions& pair, Origin first_read);
  // Why an operand's addresses differ; None if only the instructions say so.
  Origin address(const Executions& pair, WhichOperand which);
  // Why two reads differ, given why their addresses do.
  Origin reads(const Context& context, const Both<Datum>& read, Origin place);

  // What is known against an operand of one run, with no other to compare it with.
  Origin lone_operand(Side side, const Context& context, const isa::Operand& operand,
                      const Datum& read);
  Origin lone_bytes(Side side, Address first, unsigned size);

 private:
  Origin operand(Link& link, const Executions& pair, WhichOperand which);
  Origin constant(Link& link, const Executions& pair);
  Origin registers(const Context& context, Both<std::uint8_t> numbers, std::uint32_t mask);
  Origin patched_operand(const Executions& pair);
  Origin chip_reads(const Both<Datum>& read);
  Origin byte(const Context& context, Both<Address> address, Both<std::uint8_t> value,
              Origin place);
  Origin separate_stores(Both<Address> address, const Both<Cell>& cells, Origin place);
  Origin data(Both<Address> address, Origin place);

  Study& study_;
  Stores& stores_;
  Origin input_ = Origin::None;
};

}  // namespace latchtrace::align
