// The file system's port, to which a program that reads while it works sends packets itself.

#include "models/a500/system/functions.hpp"
#include "models/a500/system/handles.hpp"
#include "models/a500/system/services.hpp"

namespace latchtrace::a500 {
namespace {

namespace packet {
enum : Address { ReplyPort = 4, Action = 8, Result = 12, Error = 16, Arguments = 20 };
}

std::uint32_t carry_out_packet(System& os, Address at) {
  enum Action : std::uint32_t {
    Flush = 27,
    Read = 'R',
    Write = 'W',
    ScreenMode = 994,
    Seek = 1008
  };
  const auto argument = [&](unsigned n) { return os.longword(at + packet::Arguments + 4 * n); };
  switch (const std::uint32_t action = os.longword(at + packet::Action)) {
    case Read:
      return read_to(os, argument(0), argument(1), argument(2));
    case Write:
      return write_from(os, argument(0), argument(1), argument(2));
    case Seek:
      return seek(os, argument(0), argument(1), static_cast<std::int32_t>(argument(2)));
    case Flush:
    case ScreenMode:
      return dos_true;
    default:
      os.refuse(fmt::format("AmigaDOS's packet {}", action));
  }
}

}  // namespace

// The message's name is the packet.
void serve_packet(System& os, Address sent) {
  const Address at = os.longword(sent + node::Name);
  const std::uint32_t own_error = os.longword(os.task() + process::Result);
  os.put_longword(os.task() + process::Result, 0);
  os.put_longword(at + packet::Result, carry_out_packet(os, at));
  os.put_longword(at + packet::Error, os.longword(os.task() + process::Result));
  os.put_longword(os.task() + process::Result, own_error);
  const Address sender = os.longword(at + packet::ReplyPort);
  os.put_longword(at + packet::ReplyPort, os.file_port);
  put_message(os, sender, sent, node_type::Message);
}

}  // namespace latchtrace::a500
