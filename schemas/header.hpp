#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/basics.hpp"
#include "machines/machine.hpp"
#include "schemas/frame.hpp"
#include "schemas/symbols.hpp"

namespace latchtrace {

enum class Device : std::uint8_t {
  Joystick1,  // `value` is the set of Stick bits now held
  Joystick2,
  Key,           // `code` goes down (`value` 1) or up (0)
  MouseMove,     // `code` counts to the right and `value` down
  MouseButtons,  // `value` is the set now held: 1 left, 2 right
  Poke,          // the CPU's address `code` takes the byte `value`
  Disk,          // the drive gets Header::disks[`value` - 1], or with 0 the program's own
};
enum Stick : std::uint8_t { Up = 1, Down = 2, Left = 4, Right = 8, Fire = 16, Fire2 = 32 };

// Takes effect before the first step of `frame`. A key's code is the Amiga's raw key code, or on
// the C64 8 * its CIA port A bit + its port B bit, with 64 for RESTORE.
struct InputEvent {
  std::uint32_t frame = 0;
  Device device = Device::Joystick1;
  std::int32_t code = 0;
  std::int32_t value = 0;

  bool operator==(const InputEvent&) const = default;
};

struct NamedFile {
  std::string name;  // as the user gave it, for messages
  Bytes bytes;

  bool operator==(const NamedFile&) const = default;
};

struct Firmware {
  std::string role;  // "kernal", "basic", "chargen", "kickstart"
  std::string name;  // the file's, without its folder
  std::uint64_t hash = 0;
  bool chosen_by_user = false;

  bool operator==(const Firmware&) const = default;
};

// What a trace's events hold. Our own models give everything; another emulator's log gives less.
struct Coverage {
  bool cycles = true;           // otherwise every offset is 0, and frames are only batches of steps
  bool beam = true;             // frames are the machine's own, so lines and columns are true
  bool code = true;             // Step::code and the fetches that complete it
  bool text_only_code = false;  // `code` was assembled from a disassembly, or is an opcode alone
  bool interrupts = true;       // as steps of their own
  bool accesses = true;         // all of them, in order; otherwise only those whose value is known
  bool chips = true;            // the tables of a Frame, and Step::stall
  std::uint32_t registers = ~0U;  // bit n: register n of each row
  std::uint32_t status_bits = ~0U;

  bool operator==(const Coverage&) const = default;
};

// Values that a run is given in place of its own. Each list counts from 0, and a place in it that
// is empty, or past its end, leaves the run its own value.
struct Loan {
  enum class Kind : std::uint8_t {
    // The n-th bus read of the chip at `address` by the instruction at `pc` returns values[n]. The
    // chip is read all the same.
    Read,
    // Just before the n-th execution of the instruction at `pc`, the `size` bytes of RAM at
    // `address` (as a keyframe has it) take values[n], in the CPU's byte order.
    Memory,
    Register,  // the same for register number `address` of a row
  };
  Kind kind = Kind::Read;
  Address pc = 0;
  Address address = 0;
  std::uint8_t size = 1;
  std::vector<std::optional<std::uint32_t>> values;

  bool operator==(const Loan&) const = default;
};

// Recording options, by their names.
using Settings = std::map<std::string, std::string>;

// Empty if it is not set.
std::string_view setting_of(const Settings& settings, const std::string& name);

// Everything that decides a run, and what is needed to talk about it.
struct Header {
  const Machine* machine = nullptr;
  std::string producer;  // "latchtrace 0.1.0", "VICE monitor trace"
  // Identifies the model's behaviour and keyframe layout; empty for another emulator's trace.
  std::string model;
  Coverage coverage;

  std::string program_name;       // the file's, without its folder
  Bytes program;                  // the whole file
  std::vector<NamedFile> disks;   // further ones
  std::vector<NamedFile> files;   // of the program's folder, by their paths in it
  std::uint64_t loaded_hash = 0;  // of the program as it lay in memory, whatever file it came in
  Address entry = 0;
  std::vector<Firmware> firmware;
  std::vector<InputEvent> input;  // in order of frames
  Settings settings;              // those that have no field here
  SymbolTable symbols;
  std::vector<Loan> loans;
  std::uint64_t frame_limit = 0;  // how many frames the run was allowed; 0 if that is not known

  bool operator==(const Header&) const = default;
};

enum class StopReason : std::uint8_t { Frames, Until, Exit, Crash, Interrupted, EndOfLog };

// As `info` prints it.
std::string_view name_of(StopReason reason);

struct Stop {
  StopReason reason = StopReason::Frames;
  std::optional<std::uint32_t> value;  // what a `write:` event wrote
  Address pc = 0;                      // of the instruction that would have come next
  std::string detail;                  // of a crash
  std::string console;  // what the program has printed to a console or the serial port

  bool operator==(const Stop&) const = default;
};

struct MemoryImage {
  Address address = 0;
  Bytes bytes;

  bool operator==(const MemoryImage&) const = default;
};

// The machine before the first step of a chunk.
struct Keyframe {
  std::vector<MemoryImage> memory;  // all RAM; means the same to every reader
  Bytes state;                      // the rest; only the model that Header::model names reads it

  bool operator==(const Keyframe&) const = default;
};

// "latchtrace 0.1.0"
std::string_view this_producer();

}  // namespace latchtrace
