#pragma once

#include <array>
#include <map>
#include <vector>

#include "recorder/input_script.hpp"
#include "schemas/notation.hpp"

namespace latchtrace {

// Turns a script into events as a run goes on, since only the run shows when an `after` comes.
class ScriptPlayer {
 public:
  // Throws, with the line, for an address that `names` cannot give. The script must outlive it.
  ScriptPlayer(const InputScript& script, const Header& names);

  // Those up to `frame` that have not been given yet.
  std::vector<InputEvent> due(std::uint64_t frame);
  // Those of the sections that have begun.
  std::vector<InputEvent> all_remaining() { return due(UINT64_MAX); }
  // To be shown each frame once it has run. A section begins with the frame after its event.
  void watch(const Frame& frame);

  // The first section whose event has not come; null if all have.
  [[nodiscard]] const ScriptSection* awaited() const;
  [[nodiscard]] bool is_over() const { return awaited() == nullptr && pending_.empty(); }
  // The frame in which the latest section began.
  [[nodiscard]] std::uint64_t origin() const { return origin_; }

 private:
  // A switch is closed while the last line with a single frame says so, or any range holds it.
  // A key is a device with a single switch.
  class Switches {
   public:
    void apply(const InputChange& change);
    // The closed switches, if they are others than at the last call.
    std::optional<std::int32_t> news();

   private:
    std::int32_t set_ = 0;
    std::int32_t reported_ = 0;
    std::array<int, 8> holds_{};
  };

  void begin_section(std::uint64_t frame);
  void add_events(std::uint32_t frame, std::span<const InputChange> changes,
                  std::vector<InputEvent>& events);

  const InputScript& script_;
  std::vector<AddressRange> poked_;
  std::vector<Position> events_;  // of each section
  std::size_t begun_ = 0;         // sections
  std::uint64_t origin_ = 0;
  std::map<std::uint64_t, std::vector<InputChange>> pending_;  // by frame
  std::map<std::pair<Device, std::int32_t>, Switches> devices_;
};

// Where each of the script's pokes goes.
std::vector<AddressRange> poked_ranges(const InputScript& script, const Header& names);

// Throws, with the line, if it asks for one past these further disks.
void require_disks(const InputScript& script, std::size_t disks);

}  // namespace latchtrace
