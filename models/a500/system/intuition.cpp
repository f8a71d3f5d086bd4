// intuition.library, but for its screens, windows and images.

#include "base/text.hpp"
#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

namespace remembered {
enum : Address { Next = 0, Length = 4, Memory = 8, Size = 12 };
}

std::uint32_t allocate_remembered(System& os) {
  const Address memory = allocate_for_program(os, os.d(0), os.d(1));
  if (memory == 0) return 0;
  const Address note = os.new_structure(remembered::Size);
  os.put_longword(note + remembered::Next, os.longword(os.a(0)));
  os.put_longword(note + remembered::Length, os.d(0));
  os.put_longword(note + remembered::Memory, memory);
  os.put_longword(os.a(0), note);
  return memory;
}

void free_remembered(System& os) {
  for (const Address note : os.chain(os.longword(os.a(0)))) {
    if (os.signed_d(0) != 0)
      os.heap.release(os.longword(note + remembered::Memory),
                      os.longword(note + remembered::Length));
    os.heap.release(note, remembered::Size);
  }
  os.put_longword(os.a(0), 0);
}

// Nobody can answer one, but it most often says what the program lacks.
void refuse_requester(System& os, const std::string& text) {
  os.print(text + '\n');
  os.shortfalls.check_requester();
  os.refuse(fmt::format("a requester to say \"{}\"", text));
}

constexpr std::size_t longest_requester = 300;

// Each line of an alert follows three bytes for its place.
constexpr Function intuition_table[] = {
    {"AllocRemember", gives<allocate_remembered>},
    {"FreeRemember", free_remembered},
    {"CurrentTime", [](System& os) { put_current_time(os, os.a(0), os.a(1)); }},
    {"LockIBase", [](System& os) { os.give(0); }},
    {"UnlockIBase"},
    {"AutoRequest", [](System& os) { refuse_requester(os, text_of_requester(os)); }},
    {"EasyRequestArgs", [](System& os) { refuse_requester(os, text_of_easy_requester(os)); }},
    {"DisplayAlert", [](System& os) { refuse_requester(os, on_one_line(os.text(os.a(0) + 3))); }},
};

}  // namespace

std::span<const Function> intuition_functions() { return intuition_table; }

void put_current_time(System& os, Address seconds, Address microseconds) {
  os.put_longword(seconds, os.frames / os.frame_rate());
  os.put_longword(microseconds, os.frames % os.frame_rate() * 1'000'000 / os.frame_rate());
}

std::string on_one_line(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return printable(trimmed(text));
}

std::string text_of_requester(const Guest& guest) {
  std::string lines;
  for (const Address at : guest.chain(guest.a(1), intuition_text::Next))
    lines += guest.text(guest.longword(at + intuition_text::Letters)) + '\n';
  return on_one_line(lines.substr(0, longest_requester));
}

std::string text_of_easy_requester(const Guest& guest) {
  constexpr Address format = 12;
  return on_one_line(
      format_text(guest, guest.longword(guest.a(1) + format), guest.a(3), longest_requester).text);
}

}  // namespace latchtrace::a500
