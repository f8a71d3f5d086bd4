#pragma once

#include <map>

#include "analysis/history.hpp"
#include "diff/explain/collision_hardware.hpp"

namespace latchtrace {

// An instant, as the beam knows it.
struct BeamTime {
  std::uint64_t frame = 0;
  std::uint32_t offset = 0;

  auto operator<=>(const BeamTime&) const = default;
};

// What the video chips and the Blitter had to work with at one instant of a run.
class Scene {
 public:
  struct RegisterWrite {
    std::uint16_t value = 0;
    Moment at;
    std::optional<CopperWrite> by_copper;
  };

  struct Area {
    Displayed memory;
    std::uint32_t first_line = 0;
  };

  Scene(History& history, BeamTime time);

  // The step under way.
  [[nodiscard]] Moment step() const { return step_; }
  // The last write to one of CollisionHardware::controls; null if there was none.
  [[nodiscard]] const RegisterWrite* last_write(Address address) const;
  [[nodiscard]] std::uint32_t bits_of(RegisterBits bits) const;
  // What has been fetched for display in this frame so far, in order, and the sprites yet to come.
  [[nodiscard]] const std::vector<Area>& areas() const { return areas_; }
  // As the last keyframe and the CPU left it.
  [[nodiscard]] std::uint8_t byte(Address address) const;
  [[nodiscard]] Datum datum(Address address, unsigned size) const;
  // Those since that keyframe, whose results byte() lacks.
  [[nodiscard]] const std::vector<Blit>& blits() const { return blits_; }

 private:
  using Writes = std::map<Address, RegisterWrite>;

  void note_register_writes(const Frame& frame, Writes& writes) const;
  [[nodiscard]] std::uint32_t bitplane_row_size() const;
  void apply(const Frame& frame);
  void find_earlier_writes(History& history, std::size_t chunk);

  const Machine* machine_;
  BeamTime time_;
  Moment step_ = Moment::first();
  Writes writes_;
  std::vector<Area> areas_;
  std::vector<MemoryImage> memory_;
  std::vector<Blit> blits_;
};

}  // namespace latchtrace
