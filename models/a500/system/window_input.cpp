// What Intuition makes of keys and the mouse: its pointer, and the messages to the active window.

#include <algorithm>

#include "models/a500/system/functions.hpp"
#include "models/a500/system/intuition.hpp"
#include "models/a500/system/services.hpp"

namespace latchtrace::a500 {
namespace {

// clang-format off
namespace window_message {
enum : Address { Class = 20, Code = 24, Qualifiers = 26, Source = 28, X = 32, Y = 34, Seconds = 36,
                 Microseconds = 40, Window = 44, Size = 52 };
}
// clang-format on

bool has_bits(const System& os, Address at, std::uint32_t bits) {
  return (os.longword(at) & bits) != 0;
}

std::ptrdiff_t messages_waiting(const System& os, Address port, std::uint32_t kind) {
  return std::ranges::count_if(os.nodes(port + port::Messages), [&](Address sent) {
    return os.longword(sent + window_message::Class) == kind;
  });
}

void receive_key_in_window(System& os, Address at, Address event) {
  const std::uint16_t code = os.word(event + input_event::Code);
  if (has_bits(os, at + window::Classes, message_class::Letter)) {
    const std::string text = text_of_key(code, os.word(event + input_event::Qualifiers));
    if (text.size() == 1)
      return tell_window(os, at, message_class::Letter, static_cast<std::uint8_t>(text[0]), event);
  }
  tell_window(os, at, message_class::RawKey, code, event);
}

// AROS's pointer goes twice as far as a mouse that is moved quickly.
int accelerated(int counts) {
  constexpr int fastest_plain = 2;
  return std::abs(counts) > fastest_plain ? 2 * counts : counts;
}

void move_pointer(System& os, Address front, Address event) {
  const auto moved = [&](int place, Address step, Address room) {
    return std::clamp(place + accelerated(os.signed_word(event + step)), 0,
                      std::max(os.word(front + room) - 1, 0));
  };
  os.input.pointer_x = moved(os.input.pointer_x, input_event::X, screen::Width);
  os.input.pointer_y = moved(os.input.pointer_y, input_event::Y, screen::Height);
  show_mouse(os);
  const Address at = active_window(os);
  if (at != 0 && has_bits(os, at + window::Flags, window_flag::ReportsMouse))
    tell_window(os, at, message_class::MouseMove, input_event::no_button, event);
}

void click_on_screen(System& os, Address front) {
  const Box point{os.input.pointer_x, os.input.pointer_y, 1, 1};
  for (const Address at : windows_of(os, front)) {
    const Box box = box_of_window(os, at);
    if (point.within(box).is_empty()) continue;
    const Box inner{box.x + os.byte(at + window::Borders),
                    box.y + os.byte(at + window::Borders + 1), os.word(at + window::InnerWidth),
                    os.word(at + window::InnerHeight)};
    using namespace window_flag;
    if (point.within(inner).is_empty() &&
        has_bits(os, at + window::Flags, SizeGadget | DragBar | DepthGadget | CloseGadget))
      os.refuse("the gadgets in a window's frame");
    activate_window(os, at);
  }
}

void receive_button(System& os, Address front, Address event) {
  constexpr std::uint16_t no_menu = 0xffff;
  const std::uint16_t code = os.word(event + input_event::Code);
  if (code == input_event::left_button) click_on_screen(os, front);
  const Address at = active_window(os);
  if (at == 0) return;
  const bool is_for_menus = (code & ~input_event::released) == input_event::right_button &&
                            !has_bits(os, at + window::Flags, window_flag::TrapsRightButton);
  if (!is_for_menus) return tell_window(os, at, message_class::Buttons, code, event);
  if (os.longword(at + window::Menus) != 0) os.refuse("intuition.library's menus");
  if (code != input_event::right_button) tell_window(os, at, message_class::MenuPick, no_menu);
}

}  // namespace

void pass_to_intuition(System& os, Address events) {
  const std::vector<Address> all = screens(os);
  if (all.empty()) return;
  for (const Address event : os.chain(events)) {
    const std::uint8_t kind = os.byte(event + input_event::Class);
    if (kind == input_event::raw_key && active_window(os) != 0)
      receive_key_in_window(os, active_window(os), event);
    if (kind != input_event::raw_mouse) continue;
    if (os.longword(event + input_event::X) != 0) move_pointer(os, all.front(), event);
    if (os.word(event + input_event::Code) != input_event::no_button)
      receive_button(os, all.front(), event);
  }
}

void tick_active_window(System& os) {
  constexpr std::uint32_t ticks_a_second = 10;
  const Address at = active_window(os);
  if (at == 0 || os.frames % (os.frame_rate() / ticks_a_second) != 0) return;
  free_window_messages(os, at, false);
  if (!has_bits(os, at + window::Flags, window_flag::Ticked))
    tell_window(os, at, message_class::Tick);
}

void show_mouse(System& os) {
  if (const Address at = os.input.mouse_in_base)
    os.put_longword(at, std::uint32_t{os.input.pointer_y} << 16U | os.input.pointer_x);
  for (const Address shown : screens(os)) {
    os.put_word(shown + screen::MouseX, os.input.pointer_x);
    os.put_word(shown + screen::MouseY, os.input.pointer_y);
    for (const Address at : windows_of(os, shown)) {
      const Box box = box_of_window(os, at);
      const int x = os.input.pointer_x - box.x;
      const int y = os.input.pointer_y - box.y;
      os.put_word(at + window::MouseX, x);
      os.put_word(at + window::MouseY, y);
      os.put_word(at + window::InnerMouseX, x - os.byte(at + window::Borders));
      os.put_word(at + window::InnerMouseY, y - os.byte(at + window::Borders + 1));
    }
  }
  const Address at = active_window(os);
  const Address image = at != 0 ? os.longword(at + window::Pointer) : 0;
  if (std::exchange(os.input.shows_pointer, image != 0) && image == 0) hide_sprite(os, 0);
  if (image == 0) return;
  const auto offset = [&](Address field) { return static_cast<std::int8_t>(os.byte(at + field)); };
  SpritePlace place = sprite_place(os, os.longword(at + window::Screen) + screen::ViewPort,
                                   os.input.pointer_x, os.input.pointer_y);
  place.x += offset(window::PointerX);
  place.y += offset(window::PointerY);
  show_sprite(os, 0, image, os.byte(at + window::PointerHeight), place);
}

void tell_window(System& os, Address at, std::uint32_t kind, std::uint16_t code, Address event) {
  constexpr std::ptrdiff_t most_moves = 5;     // Intuition's own limit
  constexpr std::ptrdiff_t most_others = 256;  // for a program that never takes them
  const Address port = os.longword(at + window::UserPort);
  if (port == 0 || !has_bits(os, at + window::Classes, kind)) return;
  if (messages_waiting(os, port, kind) >=
      (kind == message_class::MouseMove ? most_moves : most_others))
    return;
  free_window_messages(os, at, false);
  if (kind == message_class::Tick) os.set_bits_at(at + window::Flags, window_flag::Ticked, true);

  const Address sent = os.new_structure(window_message::Size);
  os.put_longword(sent + message::ReplyPort, os.longword(at + window::ReplyPort));
  os.put_word(sent + message::Length, window_message::Size);
  os.put_longword(sent + window_message::Class, kind);
  os.put_word(sent + window_message::Code, code);
  os.put_word(sent + window_message::Qualifiers,
              event != 0 ? os.word(event + input_event::Qualifiers) : qualifiers_now(os));
  const bool is_key = kind == message_class::RawKey || kind == message_class::Letter;
  // A key's message points to the keys before it, for accents; its last field, 0, stands for none.
  os.put_longword(sent + window_message::Source, is_key ? sent + window_message::Size - 4 : at);
  const bool is_step =
      event != 0 && !is_key && has_bits(os, at + window::Classes, message_class::DeltaMove);
  os.put_word(sent + window_message::X,
              os.word(is_step ? event + input_event::X : at + window::MouseX));
  os.put_word(sent + window_message::Y,
              os.word(is_step ? event + input_event::Y : at + window::MouseY));
  put_current_time(os, sent + window_message::Seconds, sent + window_message::Microseconds);
  os.put_longword(sent + window_message::Window, at);
  put_message(os, port, sent, node_type::Message);
}

void free_window_messages(System& os, Address at, bool is_closing) {
  const Address port = os.longword(at + (is_closing ? window::UserPort : window::ReplyPort));
  for (const Address sent : os.nodes(port + port::Messages)) {
    if (os.longword(sent + window_message::Window) != at) continue;
    if (os.longword(sent + window_message::Class) == message_class::Tick)
      os.set_bits_at(at + window::Flags, window_flag::Ticked, false);
    os.remove(sent);
    os.heap.release(sent, window_message::Size);
  }
}

}  // namespace latchtrace::a500
