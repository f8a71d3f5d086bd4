#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "models/event_log.hpp"
#include "models/state_archive.hpp"
#include "schemas/header.hpp"

namespace latchtrace {

class Canvas;
class Lender;

// Both are checked before each step.
struct RunLimits {
  Cycle cycle = std::numeric_limits<Cycle>::max();  // no step begins at or after it
  Address pc = EventLog::no_address;                // stop when this instruction is next
};

enum class Halt : std::uint8_t {
  FrameEnd,
  CycleLimit,
  PcReached,
  WatchedWrite,  // see EventLog::watch_writes_to; the step that wrote has ended
  Exit,          // the program returned
  Crash,         // the CPU jammed, or took an exception that nothing handles
};

// The visible part of a frame.
struct Picture {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::uint32_t first_line = 0;
  std::int32_t first_x = 0;        // of the left edge, in LatchSet::x's coordinates
  std::uint32_t pixels_per_x = 1;  // 2 where hires pixels are kept; a viewer doubles the lines too
  std::vector<std::uint32_t> pixels;  // 0xRRGGBB
  // What lies at each pixel, hidden or not, as in LatchSet::objects.
  std::vector<std::uint16_t> objects;
};

// What is made of the pixels. Only the last borrows glyphs from the host for a character ROM that
// is missing; the others show a stand-in for each screen code.
enum class Drawing : std::uint8_t { Off, Digests, Pictures, ForPeople };

// A slot in which a chip other than the CPU had the bus.
struct DmaAccess {
  Cycle at = 0;
  std::string_view channel;  // "sprite", "bitplane", "blitter A", "copper", "bad line", ...
  Address address = 0;
  std::uint16_t value = 0;
  bool is_write = false;
};

struct RamRegion {
  Address address = 0;
  std::span<std::uint8_t> bytes;
};

struct ChipValue {
  std::string name;
  std::uint32_t value = 0;

  bool operator==(const ChipValue&) const = default;
};

// A whole machine. Its clock starts at power-on. What it does never depends on how a run is cut
// into calls of run(), or on what is being watched, peeked at or drawn.
// It throws an Error when the program uses hardware that is not modelled.
class Model {
 public:
  Model() = default;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  virtual ~Model() = default;

  // Runs whole steps to the end of the frame at most. After Halt::FrameEnd, call take_frame().
  virtual Halt run(const RunLimits& limits) = 0;

  // Catches every chip up, closes the log into `out` and opens it again: for the next frame if this
  // one has ended, and otherwise for the rest of it.
  virtual void take_frame(Frame& out) = 0;

  virtual void apply(const InputEvent& input) = 0;

  [[nodiscard]] virtual Cycle now() const = 0;
  [[nodiscard]] virtual Address pc() const = 0;
  [[nodiscard]] virtual Registers registers() const = 0;
  [[nodiscard]] virtual std::string crash_reason() const = 0;
  // Stop::console
  [[nodiscard]] virtual std::string console() const { return {}; }

  // What the CPU would read, without the side effects.
  virtual std::uint8_t peek(Address address) = 0;
  // Chip registers as they stand, the write-only ones too.
  virtual std::vector<ChipValue> chip_state() = 0;

  // A keyframe is ram() and transfer(), straight after take_frame(). RAM is restored first;
  // transfer() then restores all else, opens the log again and stops drawing.
  virtual std::vector<RamRegion> ram() = 0;
  virtual void transfer(StateArchive& archive) = 0;

  // Colours are resolved only from this call on. A change begins with a black canvas.
  virtual void draw(Drawing drawing) = 0;
  void start_drawing() { draw(Drawing::ForPeople); }
  // Null while nothing is drawn.
  [[nodiscard]] virtual Canvas* canvas() = 0;
  // For people: this frame up to the beam, over the previous one.
  const Picture& picture();
  // Appends each DMA slot to `accesses` as the chips catch up; null stops that.
  virtual void report_dma(std::vector<DmaAccess>* accesses) = 0;

  [[nodiscard]] virtual EventLog& log() = 0;

  // At the entry. `lender` must last for as long as the model runs.
  virtual void lend(Lender& lender) = 0;
  // `index` is that in a row. A 68000's status swaps the stack pointers if the mode changes.
  virtual void set_register(std::size_t index, std::uint32_t value) = 0;

  // From this call until a keyframe is restored the chips run without the CPU, for their picture
  // alone, and throw nothing. A blit that is under way finishes at once.
  virtual void stop_cpu() = 0;
  // Runs to where a write of the CPU that begins `at` would land, unless that is past, and makes it
  // in no time. Returns false, with the write not made, if the frame ends first.
  virtual bool make_store(Cycle at, Access write) = 0;
  virtual void idle_to_frame_end() = 0;

 private:
  Picture picture_;
};

}  // namespace latchtrace
