#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "schemas/frame.hpp"
#include "schemas/header.hpp"
#include "schemas/notation.hpp"
#include "schemas/outputs.hpp"

namespace latchtrace {

struct Summary {
  std::uint32_t format_version = 0;
  std::uint64_t instructions = 0;
  std::uint64_t cycles = 0;
  std::uint64_t frames = 0;  // the last may be partial
  Stop stop;
  std::uint64_t file_size = 0;
  std::uint64_t event_size = 0;     // bytes of the file that hold events
  std::uint64_t keyframe_size = 0;  // keyframes
  std::uint64_t output_size = 0;    // and outputs
};

struct Chunk {
  std::uint64_t first_frame = 0;
  std::uint32_t frames = 0;
  std::uint64_t first_instruction = 0;
  Cycle first_cycle = 0;  // when the step before its first had ended
  // Equal hashes mean equal events. Two runs recorded by one release have equal hashes for as long
  // as their events have been equal.
  std::uint64_t hash = 0;
  bool has_keyframe = false;
};

// An open .ltr file. Opening checks every byte against its checksum, so a damaged trace never
// yields an event. It is safe to read from several threads.
class Trace {
 public:
  // `name` stands for the file in messages and reports; the default is the path.
  explicit Trace(const std::filesystem::path& path, std::string name = {});
  Trace(Trace&&) noexcept;
  Trace& operator=(Trace&&) noexcept;
  ~Trace();

  // Whether a file that begins with these bytes claims to be a trace; 8 are enough.
  static bool recognises(ByteView start);

  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] const Header& header() const;
  [[nodiscard]] const Machine& machine() const { return *header().machine; }
  [[nodiscard]] const Summary& summary() const;
  [[nodiscard]] std::span<const Chunk> chunks() const;

  // The first chunk that can hold `position`. Nothing for an event that never happens.
  [[nodiscard]] std::optional<std::size_t> chunk_for(Position position) const;
  // Whether anything writes into `range` during a chunk, known without decoding the chunk. A blit
  // counts for all within its bounds.
  [[nodiscard]] bool writes_to(std::size_t chunk, AddressRange range) const;
  // How often the instruction at `pc` runs during a chunk, known likewise.
  [[nodiscard]] std::uint64_t executions(std::size_t chunk, Address pc) const;
  // The addresses of the instructions that run during a chunk, in order, known likewise.
  [[nodiscard]] std::vector<Address> executed(std::size_t chunk) const;
  [[nodiscard]] Keyframe keyframe(std::size_t chunk) const;

  // A trace of format version 1 has none, and nor has another emulator's.
  [[nodiscard]] bool has_outputs() const { return summary().output_size != 0; }
  // For each frame of a chunk, known without decoding its events.
  [[nodiscard]] std::vector<FrameOutputs> outputs(std::size_t chunk) const;

 private:
  friend class FrameReader;
  struct Contents;
  std::unique_ptr<Contents> contents_;
};

// Decodes a trace's frames in order, from the start of a chunk. The trace must outlive it.
class FrameReader {
 public:
  explicit FrameReader(const Trace& trace, std::size_t first_chunk = 0);
  FrameReader(FrameReader&&) noexcept;
  FrameReader& operator=(FrameReader&&) noexcept;
  ~FrameReader();

  // Refills `frame`, reusing its buffers. False at the end of the trace.
  bool next(Frame& frame);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace latchtrace
