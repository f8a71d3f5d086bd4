#pragma once

// Who wrote where, and when. A trace only decodes forwards, so the writes of each chunk that a
// search needs are listed once, and the last few lists are kept.

#include <array>
#include <functional>
#include <limits>
#include <list>
#include <optional>
#include <vector>

#include "analysis/moment.hpp"
#include "schemas/trace.hpp"

namespace latchtrace {

// Memory or chip registers, by their addresses on the bus. A C64 has RAM under its chips.
struct Location {
  AddressRange range;
  Space space = Space::Memory;
};

inline Location byte_at(Address address, Space space = Space::Memory) {
  return {{address, address}, space};
}

struct TimedBlit {
  Blit blit{};
  Cycle start = 0;
  Cycle end = 0;
};

struct Write {
  enum class By : std::uint8_t { Cpu, Copper, Blitter, Transfer };

  By by = By::Cpu;
  Cycle cycle = 0;  // of a whole blit, its end
  Moment at;        // the step that wrote, or was under way
  AddressRange range;
  std::optional<std::uint16_t> value;  // not of a transfer, nor of a whole blit
  Address source = 0;                  // the instruction, or the Copper's MOVE
  std::uint16_t opcode = 0;            // of that instruction
  std::optional<TimedBlit> blit;

  [[nodiscard]] std::uint8_t byte(Address address) const {
    return value.value_or(0) >> (address < range.last ? 8U : 0U);
  }
};

// "cpu", "copper", "blitter", "transfer"
std::string_view name_of(Write::By writer);

inline Cycle clocks_per_line(const Machine& machine) {
  return Cycle{machine.columns} * machine.clocks_per_column;
}

// A frame's place in time. Its steps begin at `start`, a little after its beam does.
struct FrameSpan {
  std::uint64_t number = 0;
  FrameTiming timing;
  Cycle start = 0;
  Cycle end = 0;
};

// Its searches go by time; in a log without times, a step stands for a cycle. `before` and `until`
// are left out, and `since` and `from` are included. A blit counts at its end, and a line for all
// that it could reach.
class WriteLog {
 public:
  using Filter = std::function<bool(const Write&)>;
  static constexpr Cycle dawn = std::numeric_limits<Cycle>::min();

  explicit WriteLog(const Trace& trace) : trace_(&trace) {}

  std::optional<Write> last(Location where, Cycle before, const Filter& wanted = {},
                            Cycle since = dawn);
  std::optional<Write> next(Location where, Cycle from, Cycle until, const Filter& wanted = {});
  std::vector<Write> all(Location where, Cycle from, Cycle until);

  // Those that end in that time, whether or not they write.
  std::vector<TimedBlit> blits(Cycle from, Cycle until);
  std::optional<TimedBlit> blit_under_way(Cycle at);
  // The write to BLTSIZE, if the trace shows it.
  std::optional<Write> start_of(const TimedBlit& blit);

  // Both give the last frame for anything past the end.
  FrameSpan span_of(std::uint64_t frame);
  FrameSpan span_at(Cycle cycle);
  // When a step begins, as the searches count time.
  [[nodiscard]] Cycle time_of(const Frame& frame, std::size_t step) const;

 private:
  struct Entry {
    Cycle cycle;
    Moment at;  // with Write::source
    AddressRange range;
    std::uint32_t datum;  // the value, or the blit's index
    std::uint16_t opcode;
    Write::By by;
  };

  // The writes to memory, or to chips. Where there are too many, only those near what is sought.
  struct Entries {
    void add(const Entry& entry) {
      if (entry.range.overlaps(kept)) all.push_back(entry);
    }
    void narrow_to(AddressRange sought);

    AddressRange kept{0, ~Address{0}};
    std::vector<Entry> all;
  };
  // The writes of a chunk's first frames.
  struct Listing {
    std::size_t chunk;
    FrameReader reader;
    std::vector<FrameSpan> frames;
    std::array<Entries, 2> spaces;
    std::vector<TimedBlit> blits;

    Entries& in(Space space) { return spaces.at(static_cast<std::size_t>(space)); }
    [[nodiscard]] const std::vector<Entry>& entries(Space space) const {
      return spaces.at(static_cast<std::size_t>(space)).all;
    }
  };

  [[nodiscard]] std::size_t chunk_at(Cycle cycle) const;
  [[nodiscard]] Cycle start_of_chunk(std::size_t chunk) const;
  // Valid until the next call.
  const Listing& listing(std::size_t chunk, Cycle until, std::optional<Location> sought = {},
                         std::uint64_t last_frame = ~0ULL);
  Listing& begin_listing(std::size_t chunk, std::optional<Location> sought);
  void list_stores(const Frame& frame, Listing& listing) const;
  static void list_chips(const Frame& frame, Listing& listing);
  static std::optional<Write> match(const Listing& listing, const Entry& entry, AddressRange range,
                                    const Filter& wanted);

  const Trace* trace_;
  std::list<Listing> listings_;  // the one used last comes first
  Frame decoded_;
};

// The step of `frame` that is under way at `offset`.
Moment step_during(const Frame& frame, std::uint32_t offset);

}  // namespace latchtrace
