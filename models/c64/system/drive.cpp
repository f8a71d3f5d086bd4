#include "models/c64/system/drive.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace latchtrace::c64 {

enum class Drive::Status : std::uint8_t {
  Ok = 0,
  WriteProtected = 26,
  BadCommand = 31,
  NotFound = 62,
  NoSuchBlock = 66,
  NoChannel = 70,
  JustReset = 73,
};

namespace {

using serial::command_channel;
using serial::load_channel;
constexpr unsigned save_channel = 1;
constexpr std::size_t drive_buffer_size = 256;

// Any other characters part them.
std::vector<std::uint8_t> numbers_in_command(std::string_view text) {
  std::vector<std::uint8_t> numbers;
  bool in_number = false;
  for (const unsigned char letter : text) {
    const bool is_digit = std::isdigit(letter) != 0;
    if (is_digit && !in_number) numbers.push_back(0);
    if (is_digit) numbers.back() = numbers.back() * 10 + (letter - '0');
    in_number = is_digit;
  }
  return numbers;
}

// The DOS reads only the initials of "BLOCK-READ", and takes "UA" for "U1".
std::string command_initials(std::string_view command) {
  std::string initials(command.substr(0, 1));
  if (initials == "U" && command.size() > 1)
    initials += static_cast<char>('0' + (command[1] & 0x0f));
  const std::size_t dash = command.find('-');
  if ((initials == "B" || initials == "M") && dash != std::string_view::npos) {
    initials += command.substr(dash, 2);
  }
  return initials;
}

}  // namespace

Drive::Drive(std::vector<Disk> disks, std::size_t inserted)
    : disks_(std::move(disks)), inserted_(inserted) {
  report(Status::Ok);
}

void Drive::insert(std::size_t number) {
  require_disk(number, disks_.size());
  inserted_ = number;
}

void Drive::refuse(std::string_view what) const {
  const bool fit_1541 =
      std::ranges::count(disks_, Disk::Kind::For1541, &Disk::kind) == std::ssize(disks_);
  fail("the program {}. That needs the drive's own CPU{}", what,
       fit_1541 ? ": give a 1541's ROM, and Commodore's KERNAL and BASIC, with --rom"
                : ", and only a 1541's is modelled: use a D64 image, and its ROM with --rom");
}

void Drive::open(unsigned channel, std::string_view name) {
  if (channel == command_channel) {
    write(channel, name);
  } else {
    close(channel);
    report(open_file(channel, name));
  }
}

// A name is "[@][drive:]pattern[,type][,mode]".
Drive::Status Drive::open_file(unsigned channel, std::string_view name) {
  Bytes& bytes = channels_[channel].bytes;
  if (name.starts_with('#')) {
    bytes.resize(drive_buffer_size);
    return Status::Ok;
  }
  if (name.starts_with('$')) {
    if (channel != load_channel) refuse("reads the disk's directory as a raw file");
    bytes = disk().listing();
    return Status::Ok;
  }
  name.remove_prefix(name.find(':') + 1);
  const auto has_option = [&](std::string_view option) {
    return name.find(option) != std::string_view::npos;
  };
  if (channel == save_channel || has_option(",W") || has_option(",A"))
    return Status::WriteProtected;
  std::optional<Disk::FileType> type;
  if (channel == load_channel && !has_option(",")) type = Disk::FileType::Program;
  const std::optional<Disk::Entry> entry = disk().find(name.substr(0, name.find(',')), type);
  if (!entry) return Status::NotFound;
  if (entry->type == Disk::FileType::Relative) refuse("opens a relative file");
  Disk::Content content = disk().read(*entry);
  bytes = std::move(content.bytes);
  return static_cast<Status>(content.error);
}

void Drive::write(unsigned channel, std::string_view bytes) {
  if (channel == command_channel && !bytes.empty()) report(execute(bytes));
}

Drive::Status Drive::execute(std::string_view command) {
  const std::string initials = command_initials(command);
  const auto is = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, initials) != 0;
  };
  if (is({"M-E", "M-R", "B-E", "&", "U3", "U4", "U5", "U6", "U7", "U8"})) {
    refuse(fmt::format("sends the disk drive the command {}, as a fast loader does",
                       printable(initials)));
  }
  if (is({"U1", "B-R", "B-P"})) return execute_on_block(command);
  if (is({"U9", "U:"})) return Status::JustReset;
  if (is({"I", "M-W", "U0", "B-A", "B-F", "\r"})) return Status::Ok;
  return is({"S", "R", "C", "N", "V", "U2", "B-W"}) ? Status::WriteProtected : Status::BadCommand;
}

// "U1 channel drive track sector", the same for B-R, and "B-P channel position".
Drive::Status Drive::execute_on_block(std::string_view command) {
  const std::string initials = command_initials(command);
  const std::vector<std::uint8_t> numbers = numbers_in_command(command.substr(2));
  if (numbers.size() < (initials == "B-P" ? 2U : 4U)) return Status::BadCommand;
  if (numbers[0] >= command_channel || channels_[numbers[0]].bytes.empty())
    return Status::NoChannel;
  Channel& channel = channels_[numbers[0]];
  if (initials == "B-P") {
    channel.position = numbers[1];
    return Status::Ok;
  }
  const Disk::Place place{numbers[2], numbers[3]};
  const ByteView block = disk().block(place);
  if (block.empty()) return Status::NoSuchBlock;
  channel = {Bytes(block.begin(), block.end())};
  if (initials == "B-R") {  // which takes the first byte for the index of the last
    channel.bytes.resize(block[0] + 1);
    channel.position = 1;
  }
  return static_cast<Status>(disk().read_error(place));
}

ByteView Drive::unread(unsigned channel) const {
  const auto& [bytes, position] = channels_[channel];
  return ByteView(bytes).subspan(std::min<std::size_t>(position, bytes.size()));
}

void Drive::take_byte(unsigned channel) {
  ++channels_[channel].position;
  if (channel == command_channel && unread(channel).empty()) report(Status::Ok);
}

void Drive::report(Status status) {
  const std::string_view words = [status] {
    switch (status) {
      case Status::Ok:
        return " OK";
      case Status::WriteProtected:
        return " WRITE PROTECT ON";
      case Status::BadCommand:
        return "SYNTAX ERROR";
      case Status::NotFound:
        return " FILE NOT FOUND";
      case Status::NoSuchBlock:
        return "ILLEGAL TRACK OR SECTOR";
      case Status::NoChannel:
        return "NO CHANNEL";
      case Status::JustReset:
        return "CBM DOS V2.6 1541";
    }
    return "READ ERROR";
  }();
  const std::string text = fmt::format("{:02},{},00,00\r", static_cast<unsigned>(status), words);
  channels_[command_channel] = {Bytes(text.begin(), text.end())};
}

}  // namespace latchtrace::c64
