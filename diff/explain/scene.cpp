#include "diff/explain/scene.hpp"

namespace latchtrace {

namespace {

constexpr std::size_t blits_kept = 256;

Address image_address(const CollisionHardware& hardware, Address address) {
  return hardware.colour_ram_image + (address - hardware.colour_ram.first);
}

}  // namespace

Scene::Scene(History& history, BeamTime time) : machine_(&history.machine()), time_(time) {
  const Trace& trace = history.trace();
  const std::size_t last = history.chunk_of(time.frame);
  std::size_t first = last;
  while (first > 0 && !trace.chunks()[first].has_keyframe) --first;
  if (trace.chunks()[first].has_keyframe) {
    memory_ = trace.keyframe(first).memory;
  } else {
    first = last;
  }
  for (std::size_t chunk = first; chunk <= last; ++chunk) {
    history.scan(chunk, time.frame, [&](const Frame& frame) {
      note_register_writes(frame, writes_);
      apply(frame);
    });
  }
  find_earlier_writes(history, first);
  for (Area& area : areas_) {
    if (area.memory.layer == Layer::Bitplane)
      area.memory = split_into_rows(area.memory, bitplane_row_size());
  }
}

std::uint32_t Scene::bits_of(RegisterBits bits) const {
  const RegisterWrite* write = last_write(bits.address);
  return write == nullptr ? 0 : write->value & bits.bits;
}

// Each fetch unit of eight colour clocks brings one word, or two in hires.
std::uint32_t Scene::bitplane_row_size() const {
  constexpr std::uint32_t unit = 8;
  const CollisionHardware& hardware = collision_hardware(*machine_);
  const std::uint32_t clocks = bits_of(hardware.fetch_stop) - bits_of(hardware.fetch_start);
  return ((clocks + unit - 1) / unit + 1) * (bits_of(hardware.hires) != 0 ? 4 : 2);
}

const Scene::RegisterWrite* Scene::last_write(Address address) const {
  const auto found = writes_.find(address);
  return found == writes_.end() ? nullptr : &found->second;
}

std::uint8_t Scene::byte(Address address) const {
  const std::uint8_t* found = byte_in(memory_, address);
  return found == nullptr ? 0 : *found;
}

Datum Scene::datum(Address address, unsigned size) const {
  Datum datum{.address = address, .size = static_cast<std::uint8_t>(size)};
  for (unsigned n = 0; n < size; ++n) datum.value = datum.value << 8U | byte(address + n);
  return datum;
}

void Scene::note_register_writes(const Frame& frame, Writes& writes) const {
  for (std::size_t n = 0; n < frame.steps.size(); ++n) {
    const Step& step = frame.steps[n];
    for (const Access access : frame.accesses_of(step)) {
      if (access.kind() != AccessKind::Write || !access.is_chip()) continue;
      if (BeamTime{frame.number, step.offset + access.offset()} > time_) break;
      writes[machine_->chip_register(access.address())] = {access.value(), {frame.number, n}};
    }
  }
  for (const CopperWrite& write : frame.copper_writes) {
    if (BeamTime{frame.number, write.offset} > time_) break;
    const Moment at = step_during(frame, write.offset);
    RegisterWrite& last = writes[machine_->chip_register(write.address)];
    if (last.at <= at) last = {static_cast<std::uint16_t>(write.value), at, write};
  }
}

void Scene::apply(const Frame& frame) {
  const CollisionHardware& hardware = collision_hardware(*machine_);
  const auto store = [&](Address address, std::uint8_t value) {
    if (std::uint8_t* found = byte_in(memory_, address)) *found = value;
  };
  for (const Step& step : frame.steps) {
    if (BeamTime{frame.number, step.offset} > time_) break;
    for (const Access access : frame.accesses_of(step)) {
      if (access.kind() != AccessKind::Write) continue;
      if (hardware.colour_ram.contains(access.address())) {
        store(image_address(hardware, access.address()), access.value() & 15U);
      } else if (!access.is_chip()) {
        if (access.is_word()) store(access.address(), access.value() >> 8U);
        store(access.range().last, access.value());
      }
    }
  }
  for (const Blit& blit : frame.blits) {
    if (BeamTime{frame.number, blit.offset} <= time_) blits_.push_back(blit);
  }
  if (blits_.size() > blits_kept) blits_.erase(blits_.begin(), blits_.end() - blits_kept);
  if (frame.number != time_.frame) return;
  step_ = step_during(frame, time_.offset);
  for (Displayed area : frame.displayed) {
    const auto is_same_sprite = [&](const Area& earlier) {
      return earlier.memory.layer == Layer::Sprite && earlier.memory.number == area.number;
    };
    if (area.offset > time_.offset &&
        (area.layer != Layer::Sprite || std::ranges::any_of(areas_, is_same_sprite))) {
      continue;
    }
    if (area.layer == Layer::Colours) area.address = image_address(hardware, area.address);
    if (area.layer == Layer::Sprite) area = split_into_rows(area, hardware.sprite_row_size);
    areas_.push_back({area, machine_->beam(frame.timing, area.offset).line});
  }
}

// A register may have been set once, long ago; the index tells which chunks are worth decoding.
void Scene::find_earlier_writes(History& history, std::size_t chunk) {
  while (chunk-- > 0 && !history.is_spent()) {
    const auto is_news = [&](const Control& control) {
      return !writes_.contains(control.address) &&
             history.trace().writes_to(chunk, {control.address, control.address});
    };
    if (std::ranges::none_of(collision_hardware(*machine_).controls, is_news)) continue;
    Writes earlier;
    history.scan(chunk, time_.frame,
                 [&](const Frame& frame) { note_register_writes(frame, earlier); });
    writes_.merge(earlier);
  }
}

}  // namespace latchtrace
