// dos.library's buffered input and output, which here needs no buffers.

#include "base/text.hpp"
#include "models/a500/system/functions.hpp"
#include "models/a500/system/handles.hpp"
#include "models/a500/system/services.hpp"

namespace latchtrace::a500 {
namespace {

constexpr std::size_t longest_printed = 1U << 20U;

std::uint32_t output_of(const System& os) { return os.longword(os.task() + process::Output); }

std::uint32_t put_text(System& os, std::uint32_t handle, Address text) {
  write_bytes(os, handle, as_bytes(os.text(text, longest_printed)));
  return 0;
}

std::uint32_t put_formatted(System& os, std::uint32_t handle, Address format, Address arguments) {
  const std::string text = format_text(os, format, arguments, longest_printed).text;
  write_bytes(os, handle, as_bytes(text));
  return text.size();
}

std::uint32_t put_character(System& os) {
  const auto letter = static_cast<std::uint8_t>(os.d(2));
  write_bytes(os, os.d(1), {&letter, 1});
  return os.d(2);
}

std::uint32_t get_character(System& os) {
  const ByteView taken = take_bytes(os, os.d(1), 1);
  return taken.empty() ? dos_minus_one : taken[0];
}

std::uint32_t get_line(System& os) {
  Bytes line;
  while (line.size() + 1 < os.d(3) && (line.empty() || line.back() != '\n')) {
    const ByteView taken = take_bytes(os, os.d(1), 1);
    if (taken.empty()) break;
    line.push_back(taken[0]);
  }
  if (line.empty()) return 0;
  line.push_back(0);
  os.deliver(os.d(2), line);
  return os.d(2);
}

// d3 is the size of a block, and d4 their number.
template <auto Move>
std::uint32_t move_blocks(System& os) {
  return os.d(3) == 0 ? 0 : Move(os, os.d(1), os.d(2), os.d(3) * os.d(4)) / os.d(3);
}

constexpr Function stream_table[] = {
    {"PutStr", [](System& os) { os.give(put_text(os, output_of(os), os.d(1))); }},
    {"FPuts", [](System& os) { os.give(put_text(os, os.d(1), os.d(2))); }},
    {"VPrintf", [](System& os) { os.give(put_formatted(os, output_of(os), os.d(1), os.d(2))); }},
    {"VFPrintf", [](System& os) { os.give(put_formatted(os, os.d(1), os.d(2), os.d(3))); }},
    {"WriteChars", [](System& os) { os.give(write_from(os, output_of(os), os.d(1), os.d(2))); }},
    {"FPutC", gives<put_character>},
    {"FGetC", gives<get_character>},
    {"FGets", gives<get_line>},
    {"FRead", gives<move_blocks<read_to>>},
    {"FWrite", gives<move_blocks<write_from>>},
    {"Flush", [](System& os) { os.give(dos_true); }},
    {"SetVBuf", [](System& os) { os.give(0); }},
};

}  // namespace

std::span<const Function> stream_functions() { return stream_table; }

}  // namespace latchtrace::a500
