#include "models/a500/system/rom.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

#include "models/a500/system/function_names.hpp"
#include "models/a500/system/functions.hpp"
#include "models/a500/system/system.hpp"
#include "models/m68000/state.hpp"

namespace latchtrace::a500 {
namespace {

std::vector<Function> joined(std::initializer_list<std::span<const Function>> parts) {
  std::vector<Function> all;
  for (const auto part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

void append_words(std::vector<std::string_view>& words, std::string_view text) {
  while (!text.empty()) {
    words.push_back(text.substr(0, text.find(' ')));
    text.remove_prefix(std::min(words.back().size() + 1, text.size()));
  }
}

}  // namespace

// A new one goes last, so that the others keep their addresses in stored traces.
std::span<const Library> libraries() {
  namespace names = function_names;
  using enum LibraryKind;
  constexpr std::string_view of_device = "BeginIO AbortIO";
  constexpr std::string_view of_cia = "AddICRVector RemICRVector AbleICR SetICR";
  static const std::vector<Function> exec =
      joined({exec_functions(), memory_functions(), formatting_functions(), message_functions(),
              interrupt_functions(), library_functions(), io_functions(), task_functions(),
              semaphore_functions()});
  static const std::vector<Function> dos =
      joined({dos_functions(), stream_functions(), path_functions(), segment_functions(),
              process_functions()});
  static const std::vector<Function> graphics =
      joined({graphics_functions(), rast_port_functions(), bitmap_functions(), sprite_functions(),
              area_functions(), region_functions(), font_functions(), view_functions(),
              colour_functions(), copper_list_functions(), drawing_functions()});
  static const std::vector<Function> intuition =
      joined({intuition_functions(), screen_functions(), window_functions(), image_functions()});
  static const std::vector<Function> utility = joined({utility_functions(), tag_functions()});
  static const std::vector<Function> console = joined({device_functions(), keymap_functions()});
  static const std::vector<Function> timer = joined({device_functions(), timer_functions()});
  static const a500::Library all[] = {
      {"exec.library", Library, names::exec, exec},
      {"dos.library", Library, names::dos, dos},
      {"graphics.library", Library, names::graphics, graphics},
      {"intuition.library", Library, names::intuition, intuition},
      {"diskfont.library", Library, names::diskfont, font_functions()},
      {"expansion.library", Library, names::expansion},
      {"icon.library", Library, names::icon},
      {"layers.library", Library, names::layers, layer_functions()},
      {"mathffp.library", Library, names::mathffp, ffp_functions()},
      {"mathieeedoubbas.library", Library, names::mathieeedoubbas, double_functions()},
      {"mathtrans.library", Library, names::mathtrans},
      {"utility.library", Library, names::utility, utility},
      {"audio.device", Device, of_device, device_functions()},
      {"console.device", Device, "BeginIO AbortIO CDInputHandler RawKeyConvert", console},
      {"gameport.device", Device, of_device, device_functions()},
      {"input.device", Device, of_device, device_functions()},
      {"keyboard.device", Device, of_device, device_functions()},
      {"timer.device", Device, names::timer, timer},
      {"trackdisk.device", Device, of_device, device_functions()},
      {"ciaa.resource", Resource, of_cia, cia_functions()},
      {"ciab.resource", Resource, of_cia, cia_functions()},
      {"disk.resource", Resource, "AllocUnit FreeUnit GetUnit GiveUnit GetUnitID"},
      {"misc.resource", Resource, "AllocMiscResource FreeMiscResource", resource_functions()},
      {"potgo.resource", Resource, "AllocPotBits FreePotBits WritePotgo", resource_functions()},
      {"mathieeesingbas.library", Library, names::mathieeesingbas, single_functions()},
      {"mathieeedoubtrans.library", Library, names::mathieeedoubtrans},
      {"mathieeesingtrans.library", Library, names::mathieeesingtrans},
  };
  return all;
}

const Rom& Rom::instance() {
  static const Rom rom;
  return rom;
}

Rom::Rom() {
  add_vectors();
  for (const Function& routine : routines()) add({.function = &routine}, routine.code);
  for (const Library& library : libraries()) add_library(library);
  for (const auto later : {task_routines(), input_routines()}) {
    for (const Function& routine : later)
      add({.name = routine.name, .function = &routine}, routine.code);
  }
  image_.resize(std::bit_ceil(image_.size()));
}

void Rom::add(RomSlot slot, Code code) {
  assert(code.size_bytes() <= slot_size);
  slots_.push_back(slot);
  for (const std::uint16_t word : code) {
    image_.push_back(word >> 8U);
    image_.push_back(word);
  }
  image_.resize(slots_.size() * slot_size);
}

// The first slot holds the ROM's header instead, which leads to the second.
void Rom::add_vectors() {
  static constexpr Function reset{
      "Reset",
      [](System& os) { os.crash("it jumped to the start of the ROM, which resets the machine"); }};
  static constexpr Function interrupt{"Interrupt", reschedule_after_interrupt, {}};
  constexpr Address start = slot_address(1);
  constexpr std::uint16_t header[] = {0x1111, 0x4ef9, start >> 16U, start & 0xffffU,
                                      0,      0xffff, version};
  add({}, header);
  add({.function = &reset}, reset.code);
  for (unsigned slot = 2; slot < vector_count; ++slot) {
    const unsigned vector = vector_slot(slot);
    const unsigned level = vector - m68000::vectors::Autovector;
    if (level >= 1 && level <= 6) {
      add({.function = &interrupt}, interrupt_handler(level));
    } else {
      add({.offset = vector, .function = &exception_handler()}, exception_handler().code);
    }
  }
}

void Rom::add_library(const Library& library) {
  std::vector<std::string_view> names;
  if (library.kind != LibraryKind::Resource) names.assign(4, "-");  // Open, Close, Expunge, a spare
  append_words(names, library.function_names);
  unsigned offset = 0;
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(library.functions, name, &Function::name);
    const Function* function = found == library.functions.end() ? nullptr : &*found;
    add({&library, offset += 6, name, function},
        function != nullptr ? function->code : stub::returns);
  }
}

const RomSlot* Rom::slot_at(Address address) const {
  if (address % slot_size != 0 || !extent().contains(address)) return nullptr;
  return &slots_[(address - base) / slot_size];
}

Address Rom::entry_of(std::string_view name) const {
  return slot_address(std::ranges::find(slots_, name, &RomSlot::name) - slots_.begin());
}

std::string_view Rom::name_of(std::string_view library, unsigned offset) const {
  const auto found = std::ranges::find_if(slots_, [&](const RomSlot& slot) {
    return slot.library != nullptr && slot.library->name == library && slot.offset == offset;
  });
  return found == slots_.end() || found->name == "-" ? "function" : found->name;
}

std::vector<Address> Rom::entries_of(const Library& library) const {
  std::vector<Address> entries;
  for (std::size_t number = 0; number < slots_.size(); ++number) {
    if (slots_[number].library == &library) entries.push_back(slot_address(number));
  }
  return entries;
}

}  // namespace latchtrace::a500
