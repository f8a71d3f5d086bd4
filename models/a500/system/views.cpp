// graphics.library's views: from a program's description of its display to the Copper's list.

#include <algorithm>

#include "models/a500/media/big_endian.hpp"
#include "models/a500/system/copper_lists.hpp"
#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"

namespace latchtrace::a500 {
namespace {

constexpr Address view_of_list = 4;    // a field of a CopList that is the system's own
constexpr int first_usable_line = 14;  // the list in COP1LC runs until then

// clang-format off
// d1 is the line. The nop keeps the loop off the instruction at which the host acts.
constexpr std::uint16_t wait_for_line_code[] = {
    0x4e71,                  //        nop
    0x2039, 0x00df, 0xf004,  // again: move.l VPOSR,d0
    0xe088,                  //        lsr.l #8,d0
    0x0240, 0x01ff,          //        andi.w #$1ff,d0
    0xb041,                  //        cmp.w d1,d0
    0x6df0,                  //        blt.s again
    0x4e75,                  //        rts
};
// clang-format on

constexpr int divided_down(int value, int by) { return (value - (value < 0 ? by - 1 : 0)) / by; }

int top_of(const System& os, Address shown, Address port) {
  return os.signed_word(shown + view::Top) + os.signed_word(port + view_port::Top);
}

int bottom_of(const System& os, Address shown, Address port) {
  return top_of(os, shown, port) + os.signed_word(port + view_port::Height);
}

// How the bitplanes are fetched. Positions are in low-resolution pixels, of which a colour clock
// has two.
struct Fetch {
  Fetch(bool is_hires, int leftmost)
      : word_width(is_hires ? 8 : 16),
        latency(word_width + 1),
        start(std::max(divided_down(leftmost - latency, word_width) * word_width / 2, earliest)) {}

  // Of the first pixel fetched, if it is not delayed.
  [[nodiscard]] int position() const { return 2 * start + latency; }
  // The sequencer works in blocks of eight colour clocks.
  [[nodiscard]] int stop_for(int right) const {
    return start +
           std::clamp((right - position() - 1) / 16, 0, std::max(latest - start, 0) / 8) * 8;
  }
  [[nodiscard]] int bytes_until(int stop) const { return (stop - start + 8) * 4 / word_width; }

  static constexpr int earliest = 0x18;
  static constexpr int latest = 0xd8;
  int word_width;
  int latency;
  int start;
};

struct Playfield {
  Address bitmap;
  int origin;  // where its bitmap's left edge would be shown
  int first_row;
};

std::vector<Playfield> playfields_of(const System& os, Address port, int left, int pixel_share) {
  const bool is_dual = (os.word(port + view_port::Modes) & view_mode::DualPlayfield) != 0;
  std::vector<Playfield> playfields;
  for (const Address raster : os.chain(os.longword(port + view_port::Raster))) {
    playfields.push_back({os.longword(raster + raster_info::BitMap),
                          left - divided_down(os.signed_word(raster + raster_info::X), pixel_share),
                          os.signed_word(raster + raster_info::Y)});
    if (playfields.size() == (is_dual ? 2 : 1)) break;
  }
  return playfields;
}

// All but the colours. The last move switches the planes on.
std::vector<ListEntry> display_moves(const System& os, Address shown, Address port) {
  using namespace chip_register;
  const std::uint16_t modes = os.word(port + view_port::Modes);
  if ((modes & view_mode::Interlace) != 0) os.refuse("graphics.library's interlaced views");
  const bool is_hires = (modes & view_mode::Hires) != 0;
  const int pixel_share = is_hires ? 2 : 1;
  const int left =
      os.signed_word(shown + view::Left) + os.signed_word(port + view_port::Left) / pixel_share;
  const int right = left + os.signed_word(port + view_port::Width) / pixel_share;
  const std::vector<Playfield> playfields = playfields_of(os, port, left, pixel_share);

  // Fetching covers the words in which the two edges lie.
  const int word_width = 16 / pixel_share;
  int leftmost = left;
  for (const Playfield& field : playfields)
    leftmost = std::min(leftmost,
                        field.origin + divided_down(left - field.origin, word_width) * word_width);
  const Fetch fetch(is_hires, leftmost);
  const int stop = fetch.stop_for(right);

  std::vector<ListEntry> moves;
  unsigned depth = 0;
  unsigned delays = 0;
  for (unsigned parity = 0; parity < 2 && !playfields.empty(); ++parity) {
    const Playfield& field = playfields[parity % playfields.size()];
    const int row_size = os.word(field.bitmap + bitmap::RowSize);
    const int words_early = divided_down(field.origin - fetch.position(), word_width);
    delays |= (field.origin - fetch.position() - words_early * word_width) << (4 * parity);
    moves.push_back(ListEntry::move(Bpl1mod + 2 * parity, row_size - fetch.bytes_until(stop)));
    const unsigned planes = os.byte(field.bitmap + bitmap::Depth);
    for (unsigned n = parity; n / playfields.size() < planes; n += 2, ++depth) {
      const Address at = os.longword(field.bitmap + bitmap::Planes + 4 * (n / playfields.size())) +
                         field.first_row * row_size - 2 * words_early;
      moves.push_back(ListEntry::move(Bpl1pt + 4 * n, at >> 16U));
      moves.push_back(ListEntry::move(Bpl1pt + 4 * n + 2, at));
    }
  }
  if (depth > (is_hires ? 4 : 6))
    fail("{}: it makes a view of {} planes, which takes AGA", os.program.name, depth);

  // The window is open on all lines, since BPLCON0 decides on which the planes show.
  constexpr unsigned from_line_5 = 0x0500;
  constexpr unsigned to_line_320 = 0x4000;
  constexpr unsigned passed_on =
      view_mode::Hires | view_mode::HoldAndModify | view_mode::DualPlayfield;
  moves.insert(moves.end(),
               {ListEntry::move(Diwstrt, from_line_5 | std::clamp(left, 2, 0xff)),
                ListEntry::move(Diwstop, to_line_320 | std::clamp(right - 0x100, 0, 0xff)),
                ListEntry::move(Ddfstrt, fetch.start), ListEntry::move(Ddfstop, stop),
                ListEntry::move(Bplcon1, delays),
                ListEntry::move(Bplcon2, os.byte(port + view_port::SpritePriorities) |
                                             (modes & view_mode::SecondInFront)),
                ListEntry::move(Bplcon0, no_planes | depth << 12U | (modes & passed_on))});
  return moves;
}

// A move, and when it is due.
struct TimedMove {
  int line;
  int column;
  std::uint32_t instruction;
  Address list = 0;  // whose first move it is

  [[nodiscard]] std::pair<int, int> time() const { return {line, column}; }
};

// A ViewPort's moves take most of a line. They begin two lines above it, or one if another ViewPort
// is shown until then. Its first line cannot be spared, so the other's last one may be lost.
void add_display(const System& os, Address shown, Address port, int previous_bottom,
                 std::vector<TimedMove>& moves) {
  constexpr std::uint32_t planes_off = copper_move(chip_register::Bplcon0, no_planes);
  const Address list = os.longword(port + view_port::DisplayList);
  const std::vector<ListEntry> entries = entries_of(os, list);
  const int top = std::max(top_of(os, shown, port), first_usable_line + 2);
  const int line = std::clamp(previous_bottom, top - 2, top - 1);
  std::erase_if(moves, [&](const TimedMove& move) {
    return move.line >= line && move.instruction == planes_off;
  });
  moves.push_back({line, 0, planes_off});
  for (const ListEntry& entry : entries) {
    moves.push_back({&entry == &entries.back() ? top : line, 0,
                     copper_move(entry.first, entry.second),
                     &entry == &entries.front() ? list : 0});
  }
  moves.push_back({bottom_of(os, shown, port), 0, planes_off});
}

void add_user_list(const System& os, Address list, int top, std::vector<TimedMove>& moves) {
  std::pair time(top, 0);
  bool has_waited = false;
  for (const ListEntry& entry : entries_of(os, list)) {
    if (!entry.is_wait) {
      moves.push_back({time.first, time.second, copper_move(entry.first, entry.second)});
      continue;
    }
    const std::pair<int, int> wanted(top + static_cast<std::int16_t>(entry.first),
                                     entry.second & 0xfeU);
    time = std::exchange(has_waited, true) ? std::max(time, wanted) : wanted;
  }
}

std::vector<TimedMove> moves_of_view(const System& os, Address shown) {
  std::vector<TimedMove> moves;
  int previous_bottom = 0;
  for (const Address port : os.chain(os.longword(shown + view::ViewPort))) {
    const bool is_hidden = (os.word(port + view_port::Modes) & view_mode::Hidden) != 0;
    if (is_hidden || os.longword(port + view_port::DisplayList) == 0) continue;
    add_display(os, shown, port, previous_bottom, moves);
    for (const Address list : user_lists_of(os, port))
      add_user_list(os, list, top_of(os, shown, port), moves);
    previous_bottom = bottom_of(os, shown, port);
  }
  std::erase_if(moves, [&](const TimedMove& move) {
    return std::cmp_greater_equal(move.line, os.model.lines);
  });
  std::ranges::stable_sort(moves, {}, &TimedMove::time);
  return moves;
}

void free_merged_list(System& os, Address list) {
  if (list == 0) return;
  os.heap.release(os.longword(list + copper_list::Start), 4 * os.word(list + copper_list::Room));
  os.heap.release(list, copper_list::Size);
}

// The old list serves again if it can, so that a view that is being shown changes at once.
Address room_for_merging(System& os, Address shown, std::size_t instructions) {
  Address list = os.longword(shown + view::LongFrameList);
  if (list == 0 || os.word(list + copper_list::Room) < instructions) {
    free_merged_list(os, list);
    list = os.new_structure(copper_list::Size);
    os.put_longword(list + copper_list::Start, os.new_structure(4 * instructions, Home::Chip));
    os.put_word(list + copper_list::Room, instructions);
    os.put_longword(shown + view::LongFrameList, list);
  }
  return os.longword(list + copper_list::Start);
}

// One that is not shown has no line to wait for.
void pass_bottom_line(System& os) {
  const Address list = os.longword(os.a(0) + view_port::DisplayList);
  const int bottom = list != 0 ? bottom_of(os, os.longword(list + view_of_list), os.a(0)) : 0;
  os.set_d(1, std::min<int>(bottom, os.model.lines - 2));
}

constexpr unsigned mode_bits = view_mode::Hires | view_mode::HoldAndModify |
                               view_mode::DualPlayfield | view_mode::SecondInFront |
                               view_mode::HalfBright;

// Later systems return an error code from these two.
constexpr Function view_table[] = {
    {"MakeVPort",
     [](System& os) {
       make_view_port(os, os.a(0), os.a(1));
       os.give(0);
     }},
    {"MrgCop",
     [](System& os) {
       merge_view(os, os.a(1));
       os.give(0);
     }},
    {"InitView", [](System& os) { init_view(os, os.a(1)); }},
    {"InitVPort", [](System& os) { init_view_port(os, os.a(0)); }},
    {"ScrollVPort", [](System& os) { scroll_view_port(os, os.a(0)); }},
    {"GetVPModeID", [](System& os) { os.give(os.word(os.a(0) + view_port::Modes) & mode_bits); }},
    {"WaitBOVP", pass_bottom_line, wait_for_line_code},
    {"FreeCprList", [](System& os) { free_merged_list(os, os.a(0)); }},
};

}  // namespace

std::span<const Function> view_functions() { return view_table; }

void init_view(System& os, Address at) {
  os.put_bytes(at, Bytes(view::Size));
  os.put_word(at + view::Top, standard_top);
  os.put_word(at + view::Left, standard_left);
}

void init_view_port(System& os, Address at) {
  constexpr std::uint8_t sprites_in_front = 0x24;
  os.put_bytes(at, Bytes(view_port::Size));
  os.put_byte(at + view_port::SpritePriorities, sprites_in_front);
}

void make_view_port(System& os, Address shown, Address port) {
  std::vector<ListEntry> moves = display_moves(os, shown, port);
  for (Address target = chip_register::Color00; const std::uint16_t colour : colours_of(os, port)) {
    moves.insert(moves.end() - 1, ListEntry::move(target, colour));
    target += 2;
  }
  const Address list = store_entries(os, os.longword(port + view_port::DisplayList), moves);
  note_merged(os, list, 0);
  os.put_longword(list + view_of_list, shown);
  os.put_longword(port + view_port::DisplayList, list);
}

// The move that switches the planes on lies apart from the others, and stays as it is.
void scroll_view_port(System& os, Address port) {
  const Address list = os.longword(port + view_port::DisplayList);
  if (list == 0) return;
  std::vector<ListEntry> moves = display_moves(os, os.longword(list + view_of_list), port);
  moves.pop_back();
  change_moves(os, list, moves);
}

void merge_view(System& os, Address shown) {
  constexpr std::uint32_t wait_for_line_256 = 0xffdffffe;
  std::vector<std::uint32_t> instructions;
  std::vector<std::pair<Address, std::size_t>> starts;
  std::pair now(0, 0);
  for (const TimedMove& move : moves_of_view(os, shown)) {
    if (move.line >= 256 && now.first < 256) instructions.push_back(wait_for_line_256);
    if (move.time() > now)
      instructions.push_back((move.line & 0xffU) << 24U | (move.column | 1U) << 16U | 0xfffeU);
    now = std::max(now, move.time());
    if (move.list != 0) starts.emplace_back(move.list, instructions.size());
    instructions.push_back(move.instruction);
  }
  instructions.push_back(copper_end);

  const Address start = room_for_merging(os, shown, instructions.size());
  Bytes bytes(4 * instructions.size());
  for (std::size_t n = 0; n < instructions.size(); ++n) put_longword(bytes, 4 * n, instructions[n]);
  os.deliver(start, bytes);
  for (const auto& [list, index] : starts) note_merged(os, list, start + 4 * index);
}

}  // namespace latchtrace::a500
