#include "schemas/container/messages.hpp"

#include <capnp/message.h>
#include <capnp/serialize.h>
#include <trace.capnp.h>

#include "schemas/codec/columns.hpp"

namespace latchtrace::container {

namespace {

using codec::malformed;
using WireHeader = wire::Header;

capnp::Data::Reader as_data(ByteView bytes) { return {bytes.data(), bytes.size()}; }
capnp::Data::Reader as_data(std::string_view text) {
  return {reinterpret_cast<const kj::byte*>(text.data()), text.size()};
}
std::string text(capnp::Data::Reader bytes) { return {bytes.begin(), bytes.end()}; }

template <class List, class Items, class Fill>
void fill_list(List list, const Items& items, Fill fill) {
  unsigned index = 0;
  for (const auto& item : items) fill(list[index++], item);
}

template <class List, class Read>
auto read_list(List list, Read read) {
  std::vector<decltype(read(list[0]))> items;
  for (const auto item : list) items.push_back(read(item));
  return items;
}

void write_coverage(WireHeader::Coverage::Builder out, const Coverage& coverage) {
  out.setCycles(coverage.cycles);
  out.setBeam(coverage.beam);
  out.setCode(coverage.code);
  out.setTextOnlyCode(coverage.text_only_code);
  out.setInterrupts(coverage.interrupts);
  out.setAccesses(coverage.accesses);
  out.setChips(coverage.chips);
  out.setRegisters(coverage.registers);
  out.setStatusBits(coverage.status_bits);
}

Coverage read_coverage(WireHeader::Coverage::Reader in) {
  return {in.getCycles(),       in.getBeam(),       in.getCode(),
          in.getTextOnlyCode(), in.getInterrupts(), in.getAccesses(),
          in.getChips(),        in.getRegisters(),  in.getStatusBits()};
}

void write_symbols(WireHeader::Builder header, const SymbolTable& table) {
  fill_list(
      header.initSegments(table.segments().size()), table.segments(),
      [](auto out, const Segment& segment) {
        out.setAddress(segment.address);
        out.setSize(segment.size);
        if (segment.hunk) out.setHunk(*segment.hunk);
        out.setRelocations(kj::arrayPtr(segment.relocations.data(), segment.relocations.size()));
      });
  fill_list(header.initSymbols(table.symbols().size()), table.symbols(),
            [](auto out, const Symbol& symbol) {
              out.setName(as_data(symbol.name));
              out.setAddress(symbol.address);
            });
  std::map<std::string_view, unsigned> files;
  fill_list(header.initLines(table.lines().size()), table.lines(),
            [&](auto out, const SourceLine& line) {
              out.setAddress(line.address);
              out.setSize(line.size);
              out.setFile(files.try_emplace(line.file, files.size()).first->second);
              out.setLine(line.line);
            });
  auto names = header.initSourceFiles(files.size());
  for (const auto& [name, index] : files) names.set(index, as_data(name));
}

Segment read_segment(WireHeader::Segment::Reader in) {
  Segment segment{.address = in.getAddress(), .size = in.getSize()};
  if (in.getHunk() >= 0) segment.hunk = in.getHunk();
  segment.relocations = read_list(in.getRelocations(), [](std::uint32_t offset) { return offset; });
  if (std::uint64_t{segment.address} + segment.size > 1U << 24U)
    malformed("a segment is off the bus");
  return segment;
}

SymbolTable read_symbols(WireHeader::Reader header) {
  const auto symbol = [](auto in) { return Symbol{text(in.getName()), in.getAddress()}; };
  const auto line = [files = header.getSourceFiles()](auto in) {
    if (in.getFile() >= files.size()) malformed("a source line names no file");
    return SourceLine{in.getAddress(), in.getSize(), text(files[in.getFile()]), in.getLine()};
  };
  return {read_list(header.getSegments(), read_segment), read_list(header.getSymbols(), symbol),
          read_list(header.getLines(), line)};
}

void write_loan(WireHeader::Loan::Builder out, const Loan& loan) {
  out.setKind(static_cast<WireHeader::Loan::Kind>(loan.kind));
  out.setPc(loan.pc);
  out.setAddress(loan.address);
  out.setSize(loan.size);
  auto values = out.initValues(loan.values.size());
  auto lent = out.initLent(loan.values.size());
  for (unsigned i = 0; i < loan.values.size(); ++i) {
    values.set(i, loan.values[i].value_or(0));
    lent.set(i, loan.values[i].has_value());
  }
}

Loan read_loan(WireHeader::Loan::Reader in) {
  const auto values = in.getValues();
  const auto lent = in.getLent();
  if (in.getKind() > WireHeader::Loan::Kind::REGISTER || lent.size() != values.size())
    malformed("a bad loan");
  Loan loan{static_cast<Loan::Kind>(in.getKind()), in.getPc(), in.getAddress(), in.getSize()};
  for (unsigned i = 0; i < values.size(); ++i) {
    loan.values.push_back(lent[i] ? std::optional(values[i]) : std::nullopt);
  }
  return loan;
}

void write_file(WireHeader::File::Builder out, const NamedFile& file) {
  out.setName(as_data(file.name));
  out.setBytes(as_data(file.bytes));
}

NamedFile read_stored_file(WireHeader::File::Reader in) {
  return {text(in.getName()), Bytes(in.getBytes().begin(), in.getBytes().end())};
}

void write_header(WireHeader::Builder to, const Header& header) {
  to.setMachine(as_data(header.machine->name));
  to.setProducer(as_data(header.producer));
  to.setModel(as_data(header.model));
  write_coverage(to.initCoverage(), header.coverage);
  to.setProgramName(as_data(header.program_name));
  to.setProgram(as_data(header.program));
  fill_list(to.initDisks(header.disks.size()), header.disks, write_file);
  fill_list(to.initFiles(header.files.size()), header.files, write_file);
  to.setLoadedHash(header.loaded_hash);
  to.setEntry(header.entry);
  fill_list(to.initFirmware(header.firmware.size()), header.firmware,
            [](auto out, const Firmware& rom) {
              out.setRole(as_data(rom.role));
              out.setName(as_data(rom.name));
              out.setHash(rom.hash);
              out.setChosenByUser(rom.chosen_by_user);
            });
  fill_list(to.initInput(header.input.size()), header.input, [](auto out, const InputEvent& event) {
    out.setFrame(event.frame);
    out.setDevice(static_cast<WireHeader::InputEvent::Device>(event.device));
    out.setCode(event.code);
    out.setValue(event.value);
  });
  fill_list(to.initSettings(header.settings.size()), header.settings,
            [](auto out, const auto& setting) {
              out.setName(as_data(setting.first));
              out.setValue(as_data(setting.second));
            });
  write_symbols(to, header.symbols);
  fill_list(to.initLoans(header.loans.size()), header.loans, write_loan);
  to.setFrameLimit(header.frame_limit);
}

InputEvent read_input(WireHeader::InputEvent::Reader in) {
  if (in.getDevice() > WireHeader::InputEvent::Device::DISK) malformed("an unknown device");
  return {in.getFrame(), static_cast<Device>(in.getDevice()), in.getCode(), in.getValue()};
}

Header read_header(WireHeader::Reader from) {
  const auto firmware = [](auto in) {
    return Firmware{text(in.getRole()), text(in.getName()), in.getHash(), in.getChosenByUser()};
  };
  Header header{.machine = &machine_named(text(from.getMachine())),
                .producer = text(from.getProducer()),
                .model = text(from.getModel()),
                .coverage = read_coverage(from.getCoverage()),
                .program_name = text(from.getProgramName()),
                .program = Bytes(from.getProgram().begin(), from.getProgram().end()),
                .disks = read_list(from.getDisks(), read_stored_file),
                .files = read_list(from.getFiles(), read_stored_file),
                .loaded_hash = from.getLoadedHash(),
                .entry = from.getEntry(),
                .firmware = read_list(from.getFirmware(), firmware),
                .input = read_list(from.getInput(), read_input),
                .symbols = read_symbols(from),
                .loans = read_list(from.getLoans(), read_loan),
                .frame_limit = from.getFrameLimit()};
  for (const auto setting : from.getSettings()) {
    header.settings[text(setting.getName())] = text(setting.getValue());
  }
  return header;
}

void write_stop(wire::Stop::Builder out, const Stop& stop) {
  out.setReason(static_cast<wire::Stop::Reason>(stop.reason));
  out.setHasValue(stop.value.has_value());
  out.setValue(stop.value.value_or(0));
  out.setPc(stop.pc);
  out.setDetail(as_data(stop.detail));
  out.setConsole(as_data(stop.console));
}

Stop read_stop(wire::Stop::Reader in) {
  if (in.getReason() > wire::Stop::Reason::END_OF_LOG) malformed("an unknown reason to stop");
  return {static_cast<StopReason>(in.getReason()),
          in.getHasValue() ? std::optional(in.getValue()) : std::nullopt, in.getPc(),
          text(in.getDetail()), text(in.getConsole())};
}

void write_block(wire::Block::Builder out, const Block& block) {
  out.setSize(block.size);
  out.setUnpackedSize(block.unpacked_size);
  out.setChecksum(block.checksum);
}

Block read_block(wire::Block::Reader in) {
  return {in.getSize(), in.getUnpackedSize(), in.getChecksum()};
}

void write_chunk(wire::Chunk::Builder out, const StoredChunk& chunk) {
  out.setFrames(chunk.frames);
  out.setFirstInstruction(chunk.first_instruction);
  out.setFirstCycle(chunk.first_cycle);
  write_block(out.initKeyframe(), chunk.keyframe);
  write_block(out.initEvents(), chunk.events);
  write_block(out.initActivity(), chunk.activity);
  write_block(out.initOutputs(), chunk.outputs);
}

StoredChunk read_chunk(wire::Chunk::Reader in) {
  if (in.getFrames() == 0 || in.getFrames() > max_chunk_frames) malformed("a bad count of frames");
  return {in.getFrames(),
          in.getFirstInstruction(),
          in.getFirstCycle(),
          read_block(in.getKeyframe()),
          read_block(in.getEvents()),
          read_block(in.getActivity()),
          read_block(in.getOutputs())};
}

Bytes flatten(capnp::MessageBuilder& message) {
  Bytes bytes(capnp::computeSerializedSizeInWords(message) * sizeof(capnp::word));
  kj::ArrayOutputStream stream(kj::arrayPtr(bytes.data(), bytes.size()));
  capnp::writeMessage(stream, message);
  return bytes;
}

// `bytes` is a vector's whole storage, and so is aligned for words.
template <class Root, class Read>
auto parse(ByteView bytes, Read read) {
  const std::size_t words = bytes.size() / sizeof(capnp::word);
  try {
    // Pointers that share their target cannot make a small message cost much.
    const capnp::ReaderOptions options{.traversalLimitInWords = 16 * words};
    capnp::FlatArrayMessageReader message(
        {reinterpret_cast<const capnp::word*>(bytes.data()), words}, options);
    return read(message.getRoot<Root>());
  } catch (const kj::Exception& exception) {
    malformed(exception.getDescription().cStr());
  }
}

}  // namespace

Bytes to_message(const Contents& contents) {
  capnp::MallocMessageBuilder message;
  auto root = message.initRoot<wire::Contents>();
  write_header(root.initHeader(), contents.header);
  write_stop(root.initStop(), contents.stop);
  root.setInstructions(contents.instructions);
  root.setCycles(contents.cycles);
  fill_list(root.initChunks(contents.chunks.size()), contents.chunks, write_chunk);
  return flatten(message);
}

Contents contents_from(ByteView message) {
  return parse<wire::Contents>(message, [](wire::Contents::Reader root) {
    return Contents{read_header(root.getHeader()), read_stop(root.getStop()),
                    root.getInstructions(), root.getCycles(),
                    read_list(root.getChunks(), read_chunk)};
  });
}

Bytes to_message(const Keyframe& keyframe) try {
  capnp::MallocMessageBuilder message;
  auto root = message.initRoot<wire::Keyframe>();
  fill_list(root.initMemory(keyframe.memory.size()), keyframe.memory,
            [](auto out, const MemoryImage& image) {
              out.setAddress(image.address);
              out.setBytes(as_data(image.bytes));
            });
  root.setState(as_data(keyframe.state));
  return flatten(message);
} catch (const kj::Exception&) {
  // Only memory can fail here. Cap'n Proto's own exceptions abort if they leave their thread.
  throw std::bad_alloc();
}

Keyframe keyframe_from(ByteView message) {
  return parse<wire::Keyframe>(message, [](wire::Keyframe::Reader root) {
    const auto image = [](auto in) {
      const auto bytes = in.getBytes();
      if (in.getAddress() + bytes.size() > 1U << 24U) malformed("memory lies off the bus");
      return MemoryImage{in.getAddress(), Bytes(bytes.begin(), bytes.end())};
    };
    const auto state = root.getState();
    return Keyframe{read_list(root.getMemory(), image), Bytes(state.begin(), state.end())};
  });
}

}  // namespace latchtrace::container
