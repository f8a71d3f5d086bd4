#include "schemas/trace.hpp"

#include <mutex>

#include "base/error.hpp"
#include "schemas/codec/activity.hpp"
#include "schemas/codec/decoder.hpp"
#include "schemas/container/block_file.hpp"
#include "schemas/container/messages.hpp"
#include "schemas/container/outputs_block.hpp"

namespace latchtrace {

using Part = container::BlockFile::Part;

namespace {

template <class Work>
auto naming_errors(const std::string& name, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    fail("{}: {}", name, error.what());
  }
}

// The last chunk that begins at or before `value`.
template <class Value>
std::size_t last_from(std::span<const Chunk> chunks, Value value, Value Chunk::*first) {
  const auto after = std::ranges::upper_bound(chunks, value, {}, first);
  return std::max<std::size_t>(after - chunks.begin(), 1) - 1;
}

}  // namespace

struct Trace::Contents {
  Contents(const std::filesystem::path& path, std::string trace_name)
      : name(std::move(trace_name)), file(path) {
    const container::Contents& stored = file.contents();
    summary = {.format_version = file.version(),
               .instructions = stored.instructions,
               .cycles = stored.cycles,
               .stop = stored.stop,
               .file_size = file.size()};
    for (const container::StoredChunk& chunk : stored.chunks) {
      chunks.push_back({.first_frame = summary.frames,
                        .frames = chunk.frames,
                        .first_instruction = chunk.first_instruction,
                        .first_cycle = chunk.first_cycle,
                        .hash = chunk.events.checksum,
                        .has_keyframe = chunk.keyframe.size != 0});
      summary.frames += chunk.frames;
      summary.event_size += chunk.events.size;
      summary.keyframe_size += chunk.keyframe.size;
      summary.output_size += chunk.outputs.size;
    }
  }

  // Callers ask many questions of one chunk before they turn to the next.
  template <class Question>
  auto ask_activity(std::size_t chunk, Question question) {
    const std::lock_guard lock(activity_mutex);
    return naming_errors(name, [&] {
      if (activity_chunk != chunk) activity = file.read(chunk, Part::Activity);
      activity_chunk = chunk;
      return question(activity);
    });
  }

  std::string name;
  container::BlockFile file;
  Summary summary;
  std::vector<Chunk> chunks;

  std::mutex activity_mutex;
  std::optional<std::size_t> activity_chunk;
  Bytes activity;
};

Trace::Trace(const std::filesystem::path& path, std::string name) {
  if (name.empty()) name = path.string();
  contents_ = naming_errors(name, [&] { return std::make_unique<Contents>(path, name); });
}

Trace::Trace(Trace&&) noexcept = default;
Trace& Trace::operator=(Trace&&) noexcept = default;
Trace::~Trace() = default;

bool Trace::recognises(ByteView start) {
  // One wrong or missing byte makes a damaged trace, not some other kind of file.
  const container::Magic& magic = container::opening_magic;
  if (start.size() < magic.size())
    return start.size() >= 2 && std::ranges::equal(start, std::span(magic).first(start.size()));
  const auto [expected, found] = std::ranges::mismatch(magic, start);
  return expected == magic.end() || std::equal(expected + 1, magic.end(), found + 1) ||
         std::equal(expected + 1, magic.end(), found);
}

const std::string& Trace::name() const { return contents_->name; }
const Header& Trace::header() const { return contents_->file.contents().header; }
const Summary& Trace::summary() const { return contents_->summary; }
std::span<const Chunk> Trace::chunks() const { return contents_->chunks; }

std::optional<std::size_t> Trace::chunk_for(Position position) const {
  if (chunks().empty()) return std::nullopt;
  if (position.kind == Position::Kind::Frame)
    return last_from(chunks(), position.value, &Chunk::first_frame);
  if (position.kind == Position::Kind::Cycle) {
    return last_from(chunks(), static_cast<Cycle>(position.value), &Chunk::first_cycle);
  }
  if (position.kind == Position::Kind::Instruction) {
    return last_from(chunks(), position.value, &Chunk::first_instruction);
  }
  const auto address = static_cast<Address>(position.value);
  for (std::size_t chunk = 0; chunk < chunks().size(); ++chunk) {
    const bool holds = position.kind == Position::Kind::Write ? writes_to(chunk, {address, address})
                                                              : executions(chunk, address) != 0;
    if (holds) return chunk;
  }
  return std::nullopt;
}

bool Trace::writes_to(std::size_t chunk, AddressRange range) const {
  return contents_->ask_activity(
      chunk, [&](ByteView activity) { return codec::has_write(activity, range); });
}

std::uint64_t Trace::executions(std::size_t chunk, Address pc) const {
  return contents_->ask_activity(
      chunk, [&](ByteView activity) { return codec::count_executions(activity, pc); });
}

std::vector<Address> Trace::executed(std::size_t chunk) const {
  return contents_->ask_activity(chunk, codec::list_executed);
}

Keyframe Trace::keyframe(std::size_t chunk) const {
  return naming_errors(name(), [&] {
    if (chunk >= chunks().size() || !chunks()[chunk].has_keyframe)
      fail("the trace has no keyframe there");
    std::vector<std::size_t> chain{chunk};
    while (chain.back() != 0) chain.push_back(container::keyframe_base(chain.back()));
    Bytes message;
    for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
      message = contents_->file.read(*link, Part::Keyframe, message);
    }
    return container::keyframe_from(message);
  });
}

std::vector<FrameOutputs> Trace::outputs(std::size_t chunk) const {
  return naming_errors(name(), [&] {
    if (chunk >= chunks().size() || !has_outputs()) fail("the trace has no outputs there");
    return container::outputs_from(contents_->file.read(chunk, Part::Outputs),
                                   chunks()[chunk].frames);
  });
}

struct FrameReader::State {
  const Trace::Contents& trace;
  std::unique_ptr<codec::Decoder> decoder;
  std::size_t next_chunk = 0;
  Bytes columns;
  std::uint64_t frame = 0;
  std::uint64_t end_frame = 0;  // of the present chunk
  std::uint64_t instruction = 0;

  bool next(Frame& into) {
    if (frame == end_frame) {
      if (next_chunk >= trace.chunks.size()) return false;
      columns = trace.file.read(next_chunk, Part::Events);
      decoder->begin_chunk(columns);
      const Chunk& chunk = trace.chunks[next_chunk++];
      frame = chunk.first_frame;
      end_frame = frame + chunk.frames;
      instruction = chunk.first_instruction;
    }
    into.number = frame++;
    into.first_instruction = instruction;
    instruction += decoder->decode(into);
    return true;
  }
};

FrameReader::FrameReader(const Trace& trace, std::size_t first_chunk)
    : state_(new State{*trace.contents_, codec::Decoder::create(trace.machine()), first_chunk}) {}

FrameReader::FrameReader(FrameReader&&) noexcept = default;
FrameReader& FrameReader::operator=(FrameReader&&) noexcept = default;
FrameReader::~FrameReader() = default;

bool FrameReader::next(Frame& frame) {
  return naming_errors(state_->trace.name, [&] { return state_->next(frame); });
}

}  // namespace latchtrace
