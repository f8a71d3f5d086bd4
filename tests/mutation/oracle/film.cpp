#include "tests/mutation/oracle/film.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "models/c64/c64.hpp"
#include "recorder/input_script.hpp"
#include "recorder/request.hpp"
#include "recorder/run.hpp"
#include "tests/support/scripts.hpp"

namespace latchtrace::oracle {

namespace {

bool is_video_register(const Machine& machine, Address reg) {
  if (machine.family == Family::C64) return reg >= 0xd000 && reg <= 0xd02e;
  return reg >= 0xdff0e0 && reg <= 0xdff1be;
}

// $D019 is left out: most reads of it only acknowledge the raster.
bool is_collision_latch(Address reg) { return reg == 0xd01e || reg == 0xd01f || reg == 0xdff00e; }

class Camera {
 public:
  Camera(const FilmRequest& request, const LaunchRequest& launching)
      : request_(request),
        machine_(*launching.machine),
        run_(launch(launching).model, std::vector<InputEvent>{}),
        soundtrack_(machine_.family, run_.model()) {
    film_.entry = run_.model().pc();
    if (const std::string& script = request.options.input; !script.empty()) {
      input_ =
          parse_input_script(read_file(script, max_input_script_size), script, machine_.family);
    }
    run_.draw(Drawing::ForPeople);
    if (request.lists_uses) run_.model().report_dma(&dma_);
  }

  Film shoot() && {
    try {
      while (film_.end.empty()) run_frame();
    } catch (const c64::FirmwareNeeded&) {
      throw;
    } catch (const Error& error) {
      film_.end = error.what();
      film_.refused = true;
    }
    film_.sound = soundtrack_.settings();
    film_.sound_writes = soundtrack_.writes();
    for (const auto& use : film_.uses) {
      const Address first = std::max(use.first, use_margin) - use_margin;
      for (Address at = first; at <= use.first + use_margin; ++at) {
        if (!film_.memory.contains(at)) film_.memory[at] = run_.model().peek(at);
      }
    }
    return std::move(film_);
  }

 private:
  void run_frame() {
    give_input();
    const Halt halt = run_.advance();
    run_.take_frame(frame_);
    if (halt != Halt::FrameEnd) {
      film_.end = halt == Halt::Exit ? "exit" : "crash";
      return;
    }
    Still still = still_of(run_.model().picture());
    for (const Step& step : frame_.steps) watch(step, still);
    for (const CopperWrite& write : frame_.copper_writes) {
      soundtrack_.write(time_of(write.offset), write.address, write.value);
    }
    soundtrack_.end_frame();
    if (request_.lists_uses) note_uses();
    film_.stills.push_back(std::move(still));
    if (run_.frame() == request_.options.frames.value_or(RecordOptions::default_frames)) {
      film_.end = "frames";
    }
  }

  // A build that sets up more slowly gets its input that much later.
  void give_input() {
    auto frame = static_cast<std::int64_t>(run_.frame());
    if (request_.input_begin_frame) {
      if (!film_.begin_frame) return;
      frame -= *film_.begin_frame - *request_.input_begin_frame;
    }
    for (const InputEvent& event : input_due(input_, frame)) run_.model().apply(event);
  }

  Still still_of(const Picture& picture) {
    first_line_ = picture.first_line;
    Still still;
    for (std::size_t y = 0; y < picture.height; ++y) {
      const auto row = std::span(picture.pixels).subspan(y * picture.width, picture.width);
      const auto before = film_.stills.empty() ? nullptr : film_.stills.back().rows[y];
      const bool is_unchanged = before && std::equal(row.begin(), row.end(), before->begin());
      still.rows.push_back(is_unchanged ? before
                                        : std::make_shared<PixelRow>(row.begin(), row.end()));
    }
    return still;
  }

  void watch(const Step& step, Still& still) {
    still.step_times.push_back(step.offset);
    if (step.kind != StepKind::Instruction) return;
    const std::int64_t place = std::int64_t{step.pc} - film_.entry;
    if (!film_.begin_frame && place == request_.begin) film_.begin_frame = frame_.number;
    const auto site = request_.random_reads.find(place);
    for (const Access access : frame_.accesses_of(step)) {
      if (site != request_.random_reads.end() && access.kind() == AccessKind::Read) {
        film_.random_numbers[site->second].push_back(access.value());
      }
      if (access.is_chip()) watch_chip(access, step.offset + access.offset(), still);
    }
  }

  void watch_chip(Access access, std::uint32_t offset, Still& still) {
    const Address reg = machine_.chip_register(access.address());
    if (access.kind() == AccessKind::Read && is_collision_latch(reg)) {
      film_.latch_reads[reg].push_back({time_of(offset), access.value()});
    }
    if (access.kind() != AccessKind::Write) return;
    // A byte that the 68000 writes is on both halves of the bus.
    const bool is_doubled = machine_.family == Family::A500 && !access.is_word();
    soundtrack_.write(time_of(offset), reg, (is_doubled ? 0x101U : 1U) * access.value());
    const std::uint32_t line = machine_.beam(frame_.timing, offset).line;
    if (is_video_register(machine_, reg) && line >= first_line_) {
      still.raced_rows.insert(line - first_line_);
    }
  }

  [[nodiscard]] double time_of(std::uint32_t offset) const {
    return static_cast<double>(frame_.number) + static_cast<double>(offset) / frame_.timing.length;
  }

  void note_uses() {
    const auto note = [&](Address first, Address size, Use use) {
      for (Address at = first; at < first + size; ++at) {
        if (!written_.contains(at)) film_.uses.try_emplace(at, use);
      }
    };
    for (const Access access : frame_.accesses) {
      if (access.is_chip()) continue;
      const AddressRange bytes = access.range();
      if (access.is_write()) written_.insert({bytes.first, bytes.last});
      if (access.kind() == AccessKind::Fetch) note(bytes.first, bytes.size(), Use::Executed);
      if (access.kind() == AccessKind::Read) note(bytes.first, bytes.size(), Use::Read);
    }
    for (const Displayed& area : frame_.displayed) {
      for (std::uint32_t row = 0; row < area.rows; ++row) {
        note(area.address + row * area.stride, area.width, Use::Displayed);
      }
    }
    // The Copper's lists, the Blitter's sources and the samples.
    for (const DmaAccess& access : dma_) {
      if (machine_.family == Family::A500 && !access.is_write) note(access.address, 2, Use::Read);
    }
    dma_.clear();
  }

  const FilmRequest& request_;
  const Machine& machine_;
  std::vector<DmaAccess> dma_;
  Run run_;
  Soundtrack soundtrack_;
  std::vector<InputEvent> input_;
  Frame frame_;
  std::uint32_t first_line_ = 0;
  std::set<Address> written_;
  Film film_;
};

}  // namespace

Film shoot(const FilmRequest& request) {
  LaunchRequest launching = make_request(request.program, request.options);
  try {
    return Camera(request, launching).shoot();
  } catch (const c64::FirmwareNeeded&) {
    if (!launching.settings.try_emplace("firmware", "open-roms").second) throw;
  }
  return Camera(request, launching).shoot();
}

}  // namespace latchtrace::oracle
