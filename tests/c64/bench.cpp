#include "tests/c64/bench.hpp"

#include <map>

#include "models/c64/cartridge.hpp"
#include "tests/support/support.hpp"

namespace latchtrace::test {

namespace {

ByteView assembled(std::string_view code) {
  static std::map<std::string, Bytes, std::less<>> programs;
  const auto [entry, is_new] = programs.try_emplace(std::string(code));
  if (is_new) {
    const ScratchFolder folder;
    const std::string source = fmt::format(" *= {}\n {}\n", Bench::code_address, code);
    entry->second = read_file(assemble_c64(folder.path(), "bench", source), 0x10002);
  }
  return ByteView(entry->second).subspan(2);
}

}  // namespace

Bench::Bench(std::string_view code, Beam at, std::string_view machine)
    : machine_(c64::make_c64(machine_named(machine), {.absent = true}, nullptr)) {
  fill(0, 0x10000, 0);
  fill(screen + 0x3f8, 8, sprite_image / 64);
  fill(sprite_image, 1, 0x80);
  machine_->store(code_address, assembled(code));
  machine_->poke(1, 0x35);
  machine_->poke(0, 0x2f);
  machine_->poke(0xd011, 0x1b);
  machine_->poke(0xd016, 0x08);
  machine_->poke(0xd018, 0x18);
  machine_->enter({.pc = code_address, .status = 0x24}, at);
}

void Bench::fill(Address address, std::size_t size, std::uint8_t value) {
  machine_->store(address, Bytes(size, value));
}

void Bench::place_sprite(unsigned sprite, unsigned x, std::uint8_t y) {
  const unsigned bit = 1U << sprite;
  machine_->poke(0xd000 + 2 * sprite, x & 0xffU);
  machine_->poke(0xd001 + 2 * sprite, y);
  machine_->poke(0xd010, (machine_->peek(0xd010) & ~bit) | (x > 0xff ? bit : 0));
  machine_->poke(0xd015, machine_->peek(0xd015) | bit);
}

const Frame& Bench::run_frame() {
  if (machine_->run({}) != Halt::FrameEnd) fail("the program stopped at ${:04x}", machine_->pc());
  machine_->take_frame(frame_);
  return frame_;
}

}  // namespace latchtrace::test
