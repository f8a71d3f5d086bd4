// exec.library's I/O calls and the devices behind them. Every request is finished at once.

#include <algorithm>

#include "models/a500/system/functions.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

enum IoError : std::int8_t {
  Done = 0,
  OpenFailed = -1,
  BadLength = -4,
  WriteProtected = 28,
  NoDisk = 29,
  BadUnit = 32
};
constexpr std::uint8_t io_quick = 1;
constexpr std::uint16_t read_command = 2;

// Nothing if the command is not built in.
using IoResult = std::optional<IoError>;

IoError read_sectors(System& os, Address request) {
  if (!os.program.disk) return NoDisk;
  const ByteView image = *os.program.disk;
  const std::uint32_t offset = os.longword(request + io_request::Offset);
  const std::uint32_t length = os.longword(request + io_request::Length);
  if (offset % disk::block_size != 0 || std::uint64_t{offset} + length > image.size())
    return BadLength;
  os.deliver(os.longword(request + io_request::Data), image.subspan(offset, length));
  os.put_longword(request + io_request::Actual, length);
  return Done;
}

IoResult trackdisk_command(System& os, Address request, std::uint16_t command) {
  enum : std::uint16_t {
    Read = read_command,
    Write,
    Update,
    Clear,
    Motor = 9,
    Seek,
    Format,
    Remove,
    ChangeCount,
    ChangeState,
    ProtectionState,
    Extended = 0x8000,
  };
  const auto answer = [&](std::uint32_t actual) {
    os.put_longword(request + io_request::Actual, actual);
    return Done;
  };
  switch (command & ~Extended) {
    case Read:
      return read_sectors(os, request);
    case Write:
    case Format:
      return WriteProtected;
    case Update:
    case Clear:
    case Motor:
    case Seek:
    case Remove:
    case ChangeCount:
      return answer(0);
    case ChangeState:
      return answer(os.program.disk ? 0 : 1);
    case ProtectionState:
      return answer(1);
    default:
      return std::nullopt;
  }
}

IoResult input_command(System& os, Address request, std::uint16_t command) {
  enum : std::uint16_t { AddHandler = 9, RemoveHandler };
  const Address handler = os.longword(request + io_request::Data);
  switch (command) {
    case AddHandler:
      os.enqueue(os.input_handlers, handler);
      return Done;
    case RemoveHandler:
      os.remove(handler);
      return Done;
    default:
      return std::nullopt;
  }
}

IoResult keyboard_command(System& os, Address request, std::uint16_t command) {
  constexpr std::uint16_t read_matrix = 10;
  if (command != read_matrix) return std::nullopt;
  const std::uint32_t length = std::min(os.longword(request + io_request::Length), key_matrix_size);
  os.deliver(os.longword(request + io_request::Data), os.bytes(os.key_matrix, length));
  os.put_longword(request + io_request::Actual, length);
  return Done;
}

// Games only claim the channels, and then play through the registers.
IoResult audio_command(System& os, Address request, std::uint16_t command) {
  enum : std::uint16_t { Reset = 1, Free = 9, SetPrecedence, Finish, Allocate = 32 };
  constexpr std::uint32_t all_channels = 15;
  if (command == Allocate) os.put_longword(request + io_request::Unit, all_channels);
  if (command == Allocate || command == Reset || (command >= Free && command <= Finish))
    return Done;
  return std::nullopt;
}

void perform(System& os, Address request) {
  const Library* device = os.library_at(os.longword(request + io_request::Device));
  if (device == nullptr) return os.crash("an I/O request was sent to a device that is not open");
  const std::uint16_t command = os.word(request + io_request::Command);
  IoResult result;
  if (device->name == "trackdisk.device") result = trackdisk_command(os, request, command);
  if (device->name == "input.device") result = input_command(os, request, command);
  if (device->name == "keyboard.device") result = keyboard_command(os, request, command);
  if (device->name == "audio.device") result = audio_command(os, request, command);
  if (!result) os.refuse(fmt::format("{}'s command {}", device->name, command));
  os.put_byte(request + io_request::Error, *result);
  if ((os.byte(request + io_request::Flags) & io_quick) == 0) reply(os, request);
}

void give_error(System& os, Address request) {
  os.give(static_cast<std::int8_t>(os.byte(request + io_request::Error)));
}

void open_device(System& os) {
  const std::string name = os.text(os.a(0));
  const Address device = name.ends_with(".device") ? os.base_of(name) : 0;
  IoError error = device == 0 ? OpenFailed : Done;
  if (name == "trackdisk.device" && os.d(0) != 0) error = BadUnit;
  os.put_longword(os.a(1) + io_request::Device, error == Done ? device : 0);
  os.put_byte(os.a(1) + io_request::Error, error);
  give_error(os, os.a(1));
}

void do_io(System& os) {
  os.put_byte(os.a(1) + io_request::Flags, io_quick);
  perform(os, os.a(1));
  give_error(os, os.a(1));
}

void send_io(System& os) {
  os.put_byte(os.a(1) + io_request::Flags, 0);
  perform(os, os.a(1));
}

void wait_io(System& os) {
  const Address request = os.a(1);
  const Address replies = os.longword(request + message::ReplyPort) + port::Messages;
  if (std::ranges::count(os.nodes(replies), request) > 0) os.remove(request);
  give_error(os, request);
}

Address new_request(System& os, Address reply_port, std::uint16_t size) {
  const Address request = os.new_structure(std::max<std::uint32_t>(size, io_request::Actual));
  os.put_byte(request + node::Type, node_type::Reply);
  os.put_longword(request + message::ReplyPort, reply_port);
  os.put_word(request + message::Length, size);
  return request;
}

constexpr Function io_table[] = {
    {"OpenDevice", open_device},
    {"CloseDevice"},
    {"DoIO", do_io},
    {"SendIO", send_io},
    {"WaitIO", wait_io},
    {"CheckIO", [](System& os) { os.give(os.a(1)); }},
    {"AbortIO"},
    {"CreateIORequest",
     [](System& os) { os.give(os.a(0) != 0 ? new_request(os, os.a(0), os.d(0)) : 0); }},
    {"DeleteIORequest",
     [](System& os) { os.heap.release(os.a(0), os.word(os.a(0) + message::Length)); }},
};

constexpr Function device_table[] = {
    {"BeginIO", [](System& os) { perform(os, os.a(1)); }},
    {"AbortIO"},
};

}  // namespace

std::span<const Function> io_functions() { return io_table; }
std::span<const Function> device_functions() { return device_table; }

Address boot_request(System& os, Address at) {
  const Address request = new_request(os, os.task + process::Port, io_request::Size);
  os.put_longword(request + io_request::Device, os.base_of("trackdisk.device"));
  os.put_word(request + io_request::Command, read_command);
  os.put_longword(request + io_request::Length, disk::boot_size);
  os.put_longword(request + io_request::Data, at);
  read_sectors(os, request);
  return request;
}

}  // namespace latchtrace::a500
