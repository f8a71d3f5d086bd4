#pragma once

#include <gmock/gmock.h>

#include "models/a500/a500.hpp"
#include "models/a500/registers.hpp"

namespace latchtrace::a500 {

using Words = std::vector<std::uint16_t>;

constexpr Register bltdpt = reg::BLTCPTH + 12;

// An A500 at the start of a frame, whose CPU idles in ROM unless it is given code.
class Rig {
 public:
  static constexpr Address code_address = 0x1000;
  static constexpr Address list_address = 0x2000;
  static constexpr Address data_address = 0x10000;
  static constexpr int top = 50;  // the first line of show_planes()
  static constexpr int left = 0x80;

  explicit Rig(std::string_view machine_name = "a500", Bytes disk = {})
      : machine(machine_named(machine_name)),
        amiga(A500::create({.machine = &machine,
                            .fast_ram = 64 * kilobyte,
                            .rom = idle_rom(),
                            .disk = std::move(disk)})) {
    amiga->write_chip(0xbfe201, 3);
    amiga->write_chip(0xbfe001, 2);
    amiga->enter(rom_base + 8, {});
  }

  void set(Register target, std::uint16_t value) { amiga->write_chip(custom_base + target, value); }
  void point(Register target, Address address) {
    set(target, address >> 16U);
    set(target + 2, address);
  }
  std::uint16_t word_at(Address address) {
    return (amiga->peek(address) << 8U) | amiga->peek(address + 1);
  }
  std::uint16_t get(Register source) { return word_at(custom_base + source); }

  void store(Address address, const Words& words) {
    Bytes bytes;
    for (const std::uint16_t word : words) {
      bytes.push_back(word >> 8U);
      bytes.push_back(word);
    }
    amiga->write_memory(address, bytes);
  }
  Words load(Address address, std::size_t count) {
    Words words;
    while (words.size() < count) words.push_back(word_at(address + 2 * words.size()));
    return words;
  }

  // From the next frame on.
  void execute(const Words& code) {
    store(code_address, code);
    amiga->enter(code_address, {});
  }

  void run_copper(Words list) {
    list.insert(list.end(), {0xffff, 0xfffe});
    store(list_address, list);
    point(reg::COP1LCH, list_address);
    set(reg::COPJMP1, 0);
    set(reg::DMACON, set_bits | dmacon::Master | dmacon::Copper);
  }

  // A display of the usual width, in whose first 20 lines each plane repeats one word.
  void show_planes(const Words& patterns, std::uint16_t mode = 0) {
    for (std::size_t plane = 0; plane < patterns.size(); ++plane) {
      store(plane_address(plane), Words(400, patterns[plane]));
      point(reg::BPL1PTH + 4 * plane, plane_address(plane));
    }
    set(reg::DIWSTRT, (top << 8U) | (left + 1));
    set(reg::DIWSTOP, 0xf0c1);
    set(reg::DDFSTRT, 0x38);
    set(reg::DDFSTOP, 0xd0);
    set(reg::BPLCON0, (patterns.size() << 12U) | mode);
    set(reg::DMACON, set_bits | dmacon::Master | dmacon::Bitplanes);
  }
  static Address plane_address(std::size_t plane) { return data_address + 0x4000 * plane; }

  // One pixel, by hand, in every line.
  void show_dot(int sprite, int x, bool attached = false) {
    const Register first = reg::SPR0POS + 8 * sprite;
    set(first, x / 2);
    set(first + 2, x % 2 + (attached ? 0x80 : 0));
    set(first + 4, 0x8000);
  }

  void run_to(int line, int column = 0) {
    const Cycle slot = Cycle{line} * machine.columns + column;
    amiga->run({.cycle = amiga->log().frame().timing.origin + 2 * slot});
  }
  void run_for(Cycle clocks) {
    const RunLimits limits{.cycle = amiga->now() + clocks};
    while (amiga->run(limits) == Halt::FrameEnd) amiga->take_frame(frame);
  }
  const Frame& finish_frame() {
    EXPECT_EQ(amiga->run({}), Halt::FrameEnd);
    amiga->take_frame(frame);
    return frame;
  }
  [[nodiscard]] Beam beam_at(std::uint32_t offset) const {
    return machine.beam(frame.timing, offset);
  }

  const Machine& machine;
  std::unique_ptr<A500> amiga;
  Frame frame;

 private:
  // A stack pointer, the reset vector, and STOP #$2700.
  static Bytes idle_rom() { return {0, 8, 0, 0, 0, 0xf8, 0, 8, 0x4e, 0x72, 0x27, 0, 0, 0, 0, 0}; }
};

}  // namespace latchtrace::a500
