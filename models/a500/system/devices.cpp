// exec.library's I/O calls and the small devices. Every request but a timer's or a sound's is
// finished at once.

#include <algorithm>

#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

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

void perform(System& os, Address request) {
  const Library* device = os.library_at(os.longword(request + io_request::Device));
  if (device == nullptr) return os.crash("an I/O request was sent to a device that is not open");
  const std::uint16_t command = os.word(request + io_request::Command);
  IoResult result;
  if (device->name == "trackdisk.device") result = trackdisk_command(os, request, command);
  if (device->name == "input.device") result = input_command(os, request, command);
  if (device->name == "keyboard.device") result = keyboard_command(os, request, command);
  if (device->name == "audio.device") result = audio_command(os, request, command);
  if (device->name == "timer.device") result = timer_command(os, request, command);
  if (!result) os.refuse(fmt::format("{}'s command {}", device->name, command));
  os.put_byte(request + io_request::Error, *result);
  const std::uint8_t flags = os.byte(request + io_request::Flags);
  if (is_pending(os, request)) {
    os.put_byte(request + io_request::Flags, flags & ~io_quick);
    os.put_byte(request + node::Type, node_type::Message);
  } else if ((flags & io_quick) == 0) {
    reply(os, request);
  }
}

void give_error(System& os, Address request) {
  os.give(static_cast<std::int8_t>(os.byte(request + io_request::Error)));
}

IoError open_unit(System& os, std::string_view name, Address request) {
  constexpr std::uint32_t timer_units = 5;
  if (name == "trackdisk.device") return os.d(0) == 0 ? Done : BadUnit;
  if (name == "audio.device") return allocate_channels(os, request);
  if (name != "timer.device") return Done;
  os.put_longword(request + io_request::Unit, os.d(0));
  return os.d(0) < timer_units ? Done : OpenFailed;
}

void open_device(System& os) {
  const std::string name = os.text(os.a(0));
  const Address device = name.ends_with(".device") ? os.base_of(name) : 0;
  os.shortfalls.note_library(name, device != 0);
  const IoError error = device == 0 ? OpenFailed : open_unit(os, name, os.a(1));
  os.put_longword(os.a(1) + io_request::Device, error == Done ? device : 0);
  os.put_byte(os.a(1) + io_request::Error, error);
  give_error(os, os.a(1));
}

void close_device(System& os) {
  const Library* device = os.library_at(os.longword(os.a(1) + io_request::Device));
  if (device != nullptr && device->name == "audio.device") free_channels(os, os.a(1));
}

void do_io(System& os) {
  os.put_byte(os.a(1) + io_request::Flags, io_quick);
  perform(os, os.a(1));
  if (is_pending(os, os.a(1))) return os.push_longword(Rom::instance().entry_of("WaitIO"));
  give_error(os, os.a(1));
}

void abort_io(System& os) { end_early(os, os.a(1), Aborted); }

void send_io(System& os) {
  os.put_byte(os.a(1) + io_request::Flags, 0);
  perform(os, os.a(1));
}

void wait_io(System& os) {
  const Address request = os.a(1);
  if (!await(os, {Awaited::Request, request})) return;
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
    {"CloseDevice", close_device},
    {"DoIO", do_io},
    {"SendIO", send_io},
    {"WaitIO", wait_io},
    {"CheckIO", [](System& os) { os.give(is_pending(os, os.a(1)) ? 0 : os.a(1)); }},
    {"AbortIO", abort_io},
    {"CreateIORequest",
     [](System& os) { os.give(os.a(0) != 0 ? new_request(os, os.a(0), os.d(0)) : 0); }},
    {"DeleteIORequest",
     [](System& os) { os.heap.release(os.a(0), os.word(os.a(0) + message::Length)); }},
};

constexpr Function device_table[] = {
    {"BeginIO", [](System& os) { perform(os, os.a(1)); }},
    {"AbortIO", abort_io},
};

}  // namespace

std::span<const Function> io_functions() { return io_table; }
std::span<const Function> device_functions() { return device_table; }

// Programs look for them in ExecBase's list without opening them.
void set_up_devices(System& os) {
  constexpr std::uint32_t base_size =
      320;  // Blitz Basic writes to private fields of the keyboard's
  for (const Library& library : libraries()) {
    if (library.kind == LibraryKind::Device) os.base_of(library.name, base_size, Home::Spare);
  }
}

Address boot_request(System& os, Address at) {
  const Address request = new_request(os, os.task() + process::Port, io_request::Size);
  os.put_longword(request + io_request::Device, os.base_of("trackdisk.device"));
  os.put_word(request + io_request::Command, IoRead);
  os.put_longword(request + io_request::Length, disk::boot_size);
  os.put_longword(request + io_request::Data, at);
  trackdisk_command(os, request, IoRead);
  return request;
}

}  // namespace latchtrace::a500
