#include "tests/c64_media/images.hpp"

#include <bit>

#include "models/c64/media/gcr_disk.hpp"
#include "tests/support/support.hpp"

namespace latchtrace::test {
namespace {

void put_bytes(Bytes& image, std::size_t at, ByteView bytes) {
  image.resize(std::max(image.size(), at + bytes.size()));
  std::ranges::copy(bytes, image.begin() + at);
}

Bytes little_word(std::size_t value) {
  return {static_cast<std::uint8_t>(value), static_cast<std::uint8_t>(value >> 8U)};
}

Bytes big_word(std::size_t value) { return {little_word(value)[1], little_word(value)[0]}; }

void append_tape_block(Bytes& tape, Bytes block) {
  constexpr std::uint8_t shortest = 0x30;
  constexpr std::uint8_t medium = 0x42;
  constexpr std::uint8_t longest = 0x56;
  const auto append_byte = [&](unsigned byte) {
    tape.insert(tape.end(), {longest, medium});
    const unsigned bits = byte | (std::popcount(byte) % 2 == 0 ? 0x100 : 0);
    for (unsigned bit = 0; bit < 9; ++bit) {
      const bool is_one = ((bits >> bit) & 1U) != 0;
      tape.insert(tape.end(), {is_one ? medium : shortest, is_one ? shortest : medium});
    }
  };
  std::uint8_t sum = 0;
  for (const std::uint8_t byte : block) sum ^= byte;
  block.push_back(sum);
  for (const unsigned copy : {0x80, 0x00}) {
    tape.insert(tape.end(), copy != 0 ? 5000 : 80, shortest);
    for (unsigned count = 9; count > 0; --count) append_byte(copy | count);
    for (const std::uint8_t byte : block) append_byte(byte);
    tape.insert(tape.end(), {longest, shortest});
  }
}

}  // namespace

Bytes bytes_of(std::string_view text) { return {text.begin(), text.end()}; }

Bytes assembled(const std::string& source) {
  const ScratchFolder folder;
  return read_file(assemble_c64(folder.path(), "program", source + "\n"), 0x10002);
}

Bytes sys_program(const std::string& source) {
  return assembled("*=$0801\n !byte $0b,8,10,0,$9e,'2','0','6','1',0,0,0\n" + source);
}

// Files fill the tracks from 1 on, which have 21 sectors each.
Bytes d64_of(const C64Files& files) {
  constexpr std::size_t directory = 0x16600;
  const auto link_to = [](std::size_t block) {
    return little_word((block / 21 + 1) | (block % 21 << 8U));
  };
  Bytes image(174848);
  std::size_t block = 0;
  std::size_t entry = directory;
  for (const auto& [name, content] : files) {
    image[entry + 2] = 0x82;
    put_bytes(image, entry + 3, link_to(block));
    put_bytes(image, entry + 5, bytes_of(name + std::string(16 - name.size(), '\xa0')));
    entry += 32;
    for (std::size_t at = 0; at < content.size(); at += 254, ++block) {
      const std::size_t rest = content.size() - at;
      put_bytes(image, block * 256, rest > 254 ? link_to(block + 1) : big_word(rest + 1));
      put_bytes(image, block * 256 + 2,
                ByteView(content).subspan(at, std::min<std::size_t>(rest, 254)));
    }
  }
  return image;
}

Bytes g64_of(const Bytes& d64) {
  const c64::GcrDisk surface = c64::encode_gcr(c64::Disk(d64));
  Bytes image = bytes_of("GCR-1541");
  image.insert(image.end(), {0, 84, 0xf8, 0x1e});
  image.resize(12 + 84 * 8);
  for (const unsigned half : {0, 34}) {
    const Bytes& track = surface.half_tracks[half];
    put_bytes(image, 12 + 4 * half, little_word(image.size()));
    put_bytes(image, image.size(), little_word(track.size()));
    for (std::size_t at = 0; at < track.size(); ++at)
      image.push_back((track[at] << 3U) | (track[(at + 1) % track.size()] >> 5U));
  }
  return image;
}

Bytes tap_of(std::string_view name, const Bytes& program, const Bytes& more) {
  Bytes header(192, ' ');
  put_bytes(header, 0, Bytes{3, program[0], program[1]});
  put_bytes(header, 3, little_word(program[0] + 256 * program[1] + program.size() - 2));
  put_bytes(header, 5, bytes_of(name));
  Bytes image = bytes_of("C64-TAPE-RAW\1");
  image.resize(20);
  append_tape_block(image, header);
  append_tape_block(image, {program.begin() + 2, program.end()});
  put_bytes(image, image.size(), more);
  return image;
}

Bytes t64_of(const C64Files& files) {
  Bytes image = bytes_of("C64S tape image file");
  image.resize(0x40 + 0x20 * files.size());
  put_bytes(image, 0x22, little_word(files.size()));
  std::size_t slot = 0x40;
  for (const auto& [name, content] : files) {
    put_bytes(image, slot, Bytes{1, 0x82, content[0], content[1]});
    put_bytes(image, slot + 4, little_word(content[0] + 256 * content[1] + content.size() - 2));
    put_bytes(image, slot + 8, little_word(image.size()));
    put_bytes(image, slot + 16, bytes_of(name + std::string(16 - name.size(), ' ')));
    put_bytes(image, image.size(), ByteView(content).subspan(2));
    slot += 0x20;
  }
  return image;
}

Bytes crt_of(std::uint8_t type, std::uint8_t exrom, std::uint8_t game,
             const std::vector<CrtChip>& chips) {
  Bytes image = bytes_of("C64 CARTRIDGE   ");
  put_bytes(image, 0x10, Bytes{0, 0, 0, 0x40, 1, 0, 0, type, exrom, game});
  image.resize(0x40);
  for (const auto& [bank, address, rom] : chips) {
    const std::size_t at = image.size();
    put_bytes(image, at, bytes_of("CHIP"));
    put_bytes(image, at + 6, big_word(rom.size() + 16));
    put_bytes(image, at + 10, big_word(bank));
    put_bytes(image, at + 12, big_word(address));
    put_bytes(image, at + 14, big_word(rom.size()));
    put_bytes(image, at + 16, rom);
  }
  return image;
}

LaunchRequest c64_request(std::string name, Bytes bytes, Settings settings) {
  return {.machine = &machine_named("c64"),
          .program = {std::move(name), std::move(bytes)},
          .settings = std::move(settings)};
}

C64Run::C64Run(const LaunchRequest& request, unsigned frames, const std::vector<InputEvent>& input)
    : launch(launch_c64(request)) {
  for (const InputEvent& event : input) launch.model->apply(event);
  Frame frame;
  for (; halt == Halt::FrameEnd && frames > 0; --frames) {
    halt = launch.model->run({});
    launch.model->take_frame(frame);
    transfers.insert(transfers.end(), frame.transfers.begin(), frame.transfers.end());
  }
}

Bytes C64Run::memory(Address first, unsigned size) const {
  Bytes bytes(size);
  for (std::uint8_t& byte : bytes) byte = launch.model->peek(first++);
  return bytes;
}

std::string c64_error(const LaunchRequest& request) {
  try {
    const C64Run run(request);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace latchtrace::test
