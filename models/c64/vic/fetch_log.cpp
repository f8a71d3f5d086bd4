#include "models/c64/vic/fetch_log.hpp"

namespace latchtrace::c64 {

namespace {

constexpr Address colour_ram_address = 0xd800;
constexpr std::uint32_t screen_columns = 40;
constexpr std::uint32_t screen_rows = 25;
constexpr std::uint32_t cell_bytes = 8;

}  // namespace

void FetchLog::begin_frame() {
  logged_ = {};
  sources_logged_ = false;
}

void FetchLog::sprite_pointer(Cycle at, int sprite, Address address) {
  log_area(at, Layer::SpritePointer, sprite, address, 1, 1);
}

void FetchLog::sprite_image(Cycle at, int sprite, Address address) {
  log_area(at, Layer::Sprite, sprite, address, 3, 21);
}

void FetchLog::log_sources(const GraphicsFetches& fetches, Cycle at) {
  const VicRegisters& registers = *fetches.registers;
  const VideoMemory& memory = *fetches.memory;
  const bool bitmap = registers.has1(control1::Bitmap);
  if (!memory.is_rom(registers.screen())) {
    log_once(at, Layer::Screen, memory.bank + registers.screen(), screen_columns, screen_rows);
  }
  if (!bitmap || registers.has2(control2::Multicolour)) {
    log_once(at, Layer::Colours, colour_ram_address, screen_columns, screen_rows);
  }
  if (bitmap) {
    log_once(at, Layer::Bitmap, memory.bank + registers.bitmap(), screen_columns * cell_bytes,
             screen_rows);
  } else if (!memory.is_rom(registers.characters())) {
    log_once(at, Layer::Characters, memory.bank + registers.characters(), cell_bytes,
             registers.has1(control1::ExtendedColour) ? 64 : 256);
  }
  sources_logged_ = true;
}

void FetchLog::log_once(Cycle at, Layer layer, Address address, std::uint32_t width,
                        std::uint32_t rows) {
  std::uint64_t& logged = logged_[static_cast<std::size_t>(layer)];
  const std::uint64_t bit = std::uint64_t{1} << (address >> 10U);
  if ((logged & bit) != 0) return;
  logged |= bit;
  log_area(at, layer, 0, address, width, rows);
}

void FetchLog::log_area(Cycle at, Layer layer, std::uint32_t number, Address address,
                        std::uint32_t width, std::uint32_t rows) {
  const auto stride = static_cast<std::int32_t>(width);
  log_.frame().displayed.push_back(
      {log_.offset_of(at), layer, number, address, width, rows, stride});
}

void FetchLog::transfer(StateArchive& archive) {
  archive(logged_);
  sources_logged_ = false;
}

}  // namespace latchtrace::c64
