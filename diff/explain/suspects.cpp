#include "diff/explain/suspects.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "analysis/effects.hpp"
#include "analysis/history.hpp"
#include "base/text.hpp"
#include "recorder/rerecord.hpp"
#include "replayer/projector.hpp"

namespace latchtrace {

namespace {

using match::Suspect;
using Remedy = Both<std::vector<Loan>>;

// More than this is no edit of a table or a picture, and would take long to lend.
constexpr std::uint32_t most_bytes_lent = 1U << 16U;

struct Executed {
  Point point;
  InstructionBytes bytes{};
  isa::Instruction instruction;
};

std::optional<Executed> executed_at(FrameCache& frames, Moment at) {
  const Trace& trace = frames.trace();
  const SharedFrame frame = at ? frames.get(at.frame()) : nullptr;
  if (!frame || at.step() >= frame->steps.size()) return std::nullopt;
  const Step& step = frame->steps[at.step()];
  return Executed{point_at(trace.header(), *frame, at.step()),
                  instruction_bytes(step, frame->accesses_of(step)),
                  instruction_at(trace.machine().cpu.id, *frame, at.step())};
}

// Memory as the program began, which is after its packer if it has one.
class Image {
 public:
  Image(const RunsInQuestion& runs, Side side)
      : trace_(*runs.traces[side]), start_(trace_.header().entry) {
    if (const Moment unpacked = runs.unpacked[side];
        unpacked && can_run_again(trace_, runs.roms[side])) {
      start_ = unpacked.pc();
      const std::uint64_t frame = std::min(unpacked.frame() + 1, trace_.summary().frames - 1);
      memory_ = Projector(trace_, runs.roms[side]).snapshot(frame).keyframe.memory;
    } else if (!trace_.chunks().empty() && trace_.chunks().front().has_keyframe) {
      memory_ = trace_.keyframe(0).memory;
    }
  }

  [[nodiscard]] std::uint8_t operator[](Address address) const {
    const std::uint8_t* byte = byte_in(memory_, address);
    return byte != nullptr ? *byte : 0;
  }

  [[nodiscard]] bool holds_address_at(Address address) const {
    const Segment* segment = trace_.header().symbols.segment_at(address);
    return segment != nullptr &&
           std::ranges::any_of(segment->relocations, [&](std::uint32_t offset) {
             return address - (segment->address + offset) < trace_.machine().cpu.pointer_size;
           });
  }

  void patch(Address address, std::uint8_t value, std::vector<Loan>& loans) const {
    if (byte_in(memory_, address) == nullptr || (*this)[address] == value) return;
    loans.push_back(
        {.kind = Loan::Kind::Memory, .pc = start_, .address = address, .values = {value}});
  }

 private:
  const Trace& trace_;
  Address start_;
  std::vector<MemoryImage> memory_;
};

Bytes no_operation(Cpu cpu) {
  switch (cpu) {
    case Cpu::Mos6510:
      return {0xea};
    case Cpu::M68000:
      return {0x4e, 0x71};
  }
  std::abort();
}

// With the branches at its end that lead back into it, or past what follows.
Remedy without_own_code(const RunsInQuestion& runs, const Suspect& suspect) {
  const Side side = suspect.at.a ? Side::A : Side::B;
  const CpuLayout& cpu = runs.traces[side]->machine().cpu;
  const Image image(runs, side);
  const Address first = suspect.at[side].pc();
  Address end = first + suspect.size;
  while (suspect.size != 0) {
    InstructionBytes bytes{};
    for (Address n = 0; n < bytes.size(); ++n) bytes[n] = image[end + n];
    const isa::Instruction next = isa::decode(cpu.id, end, bytes);
    if (next.flow != isa::Flow::Branch || runs.maps.code_from(side).find(end)) break;
    end += next.length;
  }
  Remedy remedy;
  const Bytes nop = no_operation(cpu.id);
  for (Address at = first; at < end; ++at)
    image.patch(at, nop[(at - first) % nop.size()], remedy[side]);
  return remedy;
}

// B's instruction gets A's opcode, or else A's operand, as the place in B that it names.
Remedy with_instruction_of_a(const RunsInQuestion& runs, const Suspect& suspect) {
  const std::optional<Executed> a = executed_at(runs.frames.a, suspect.at.a);
  const std::optional<Executed> b = executed_at(runs.frames.b, suspect.at.b);
  if (!a || !b || a->instruction.length != b->instruction.length) return {};
  const CpuLayout& cpu = runs.traces.a->machine().cpu;
  const Image image(runs, Side::B);
  InstructionBytes bytes = a->bytes;
  std::size_t count = cpu.opcode_size;
  if (suspect.kind == Suspect::Kind::Decision) {
    count = 1;  // the rest of a short branch is its distance
  } else if (std::equal(bytes.begin(), bytes.begin() + count, b->bytes.begin())) {
    const bool immediate = a->instruction.source.kind == isa::Operand::Kind::Immediate &&
                           suspect.kind != Suspect::Kind::Place;
    count =
        immediate ? count + std::max(a->instruction.size, cpu.opcode_size) : a->instruction.length;
    if (!immediate && !cpu.big_endian) {
      const isa::Operand& operand =
          is_memory(a->instruction.source) ? a->instruction.source : a->instruction.destination;
      const bool is_fixed = runs.traces.a->header().symbols.segment_at(operand.value) == nullptr;
      const Address place = is_fixed ? operand.value : runs.maps.data_to_b.estimate(operand.value);
      bytes[1] = place;
      bytes[2] = place >> 8U;
    }
  }
  Remedy remedy;
  for (Address n = 0; n < std::min<std::size_t>(count, a->instruction.length); ++n) {
    if (!image.holds_address_at(b->point.pc + n)) image.patch(b->point.pc + n, bytes[n], remedy.b);
  }
  return remedy;
}

Cause cause_of_data(const RunsInQuestion& runs, const Suspect& suspect, Point point) {
  const Header& header = runs.traces.b->header();
  const std::uint8_t in_a = Image(runs, Side::A)[suspect.address.a];
  const std::uint8_t in_b = Image(runs, Side::B)[suspect.address.b];
  const std::string name = name_of_address(header, suspect.address.b);
  point.address = point.pc = suspect.address.b;
  point.value = in_b;
  point.target = name;
  point.symbol = printable(header.symbols.describe(point.pc));
  point.source = printable(header.symbols.source_of(point.pc));
  point.text.clear();
  const std::string what =
      in_a != in_b
          ? fmt::format("{} is ${:02x}, not ${:02x}, in the program as loaded", name, in_b, in_a)
          : fmt::format("{} differs, and no CPU store made it", name);
  return {Side::B, what, std::move(point), Cause::Kind::Data};
}

}  // namespace

Cause cause_of(const RunsInQuestion& runs, const Suspect& suspect) {
  const Side side = suspect.at.b ? Side::B : Side::A;
  const std::optional<Executed> own = executed_at(runs.frames[side], suspect.at[side]);
  const std::optional<Executed> theirs =
      executed_at(runs.frames[other(side)], suspect.at[other(side)]);
  if (!own) return {side, "the code differs", std::nullopt, Cause::Kind::Code};
  const auto cause = [&](Cause::Kind kind, std::string what) {
    return Cause{side, std::move(what), own->point, kind};
  };
  const std::string& text = own->point.text;
  const std::string their_text = theirs ? theirs->point.text : "";
  switch (suspect.kind) {
    case Suspect::Kind::OwnCode:
      return cause(Cause::Kind::Code,
                   fmt::format("the code differs, as only this run executes `{}`", text));
    case Suspect::Kind::Duration:
      return cause(Cause::Kind::Timing,
                   fmt::format("`{}` and the branch or NOPs after it take another time", text));
    case Suspect::Kind::Data:
      return cause_of_data(runs, suspect, own->point);
    case Suspect::Kind::Latch:
      return cause(Cause::Kind::Hardware, "a latch reads differently");
    case Suspect::Kind::Input:
      return cause(Cause::Kind::Input, "the input differs");
    case Suspect::Kind::Blit:
      return cause(Cause::Kind::Hardware, "the blit writes other data");
    case Suspect::Kind::Operand:
    case Suspect::Kind::Operation:
    case Suspect::Kind::Place:
    case Suspect::Kind::Decision:
      break;
  }
  if (text == their_text)
    return cause(Cause::Kind::Value, fmt::format("the runs first differ at `{}`", text));
  return cause(
      Cause::Kind::Code,
      fmt::format("the code differs, with `{}` where the other run has `{}`", text, their_text));
}

std::vector<std::pair<Side, Point>> edits_run_before(Both<const Trace*> traces,
                                                     const ProgramChanges& changes,
                                                     Both<std::uint64_t> frames) {
  std::vector<std::pair<Side, Point>> found;
  std::set<std::string> named;
  for (const Side side : {Side::B, Side::A}) {
    std::unordered_map<Address, const Unreached*> awaited;
    for (const Unreached& place : changes.edited_and_ran) {
      if (place.side != side || !place.is_code || named.contains(place.symbol)) continue;
      for (const AddressRange range : place.ranges) awaited[range.first] = &place;
    }
    FrameReader reader(*traces[side]);
    for (Frame frame; !awaited.empty() && reader.next(frame) && frame.number <= frames[side];) {
      for (std::size_t step = 0; step < frame.steps.size(); ++step) {
        const auto entry = awaited.find(frame.steps[step].pc);
        if (entry == awaited.end()) continue;
        const Unreached* place = entry->second;
        found.emplace_back(side, point_at(traces[side]->header(), frame, step));
        if (!place->symbol.empty()) named.insert(place->symbol);
        std::erase_if(awaited, [&](const auto& each) { return each.second == place; });
      }
    }
  }
  std::ranges::stable_sort(found, std::greater(),
                           [](const auto& each) { return each.second.moment(); });
  return found;
}

Remedy remedy_for(const RunsInQuestion& runs, Both<Address> first, std::uint32_t size) {
  const Both<Image> images{{runs, Side::A}, {runs, Side::B}};
  Remedy remedy;
  for (Address n = 0; n < std::min(size, most_bytes_lent); ++n) {
    if (images.a[first.a + n] == images.b[first.b + n] || images.b.holds_address_at(first.b + n))
      continue;
    images.b.patch(first.b + n, images.a[first.a + n], remedy.b);
  }
  return remedy;
}

Remedy remedy_for(const RunsInQuestion& runs, const Suspect& suspect) {
  switch (suspect.kind) {
    case Suspect::Kind::OwnCode:
      return without_own_code(runs, suspect);
    case Suspect::Kind::Data:
      return remedy_for(runs, suspect.address, suspect.size);
    case Suspect::Kind::Operand:
    case Suspect::Kind::Operation:
    case Suspect::Kind::Place:
    case Suspect::Kind::Decision:
      return with_instruction_of_a(runs, suspect);
    case Suspect::Kind::Duration:
    case Suspect::Kind::Latch:
    case Suspect::Kind::Input:
    case Suspect::Kind::Blit:
      break;
  }
  return {};
}

}  // namespace latchtrace
