@0xc6d1a5b47e3f9021;

# The messages of a .ltr file; docs/format.md gives the layout around them. Names that came from
# users' files are Data, as they need not be UTF-8.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("latchtrace::wire");

struct Contents {
  header @0 :Header;
  stop @1 :Stop;
  instructions @2 :UInt64;
  cycles @3 :UInt64;

  # In the order of the file, which they fill from its preamble up to this message.
  chunks @4 :List(Chunk);
}

struct Block {
  # One zstd frame.
  size @0 :UInt32;
  unpackedSize @1 :UInt32;
  checksum @2 :UInt64;  # XXH3 of the bytes as stored
}

struct Chunk {
  frames @0 :UInt32;  # at least 1
  firstInstruction @1 :UInt64;
  firstCycle @2 :Int64;

  # The blocks lie in this order.
  keyframe @3 :Block;  # a Keyframe; of size 0 if there is none
  events @4 :Block;
  activity @5 :Block;
  outputs @6 :Block;  # since version 2; of size 0 in every chunk or in none
}

struct Keyframe {
  memory @0 :List(MemoryImage);
  state @1 :Data;  # read only by the model that Header.model names

  struct MemoryImage {
    address @0 :UInt32;
    bytes @1 :Data;
  }
}

struct Stop {
  reason @0 :Reason;
  hasValue @1 :Bool;
  value @2 :UInt32;
  pc @3 :UInt32;
  detail @4 :Data;
  console @5 :Data;  # since version 2

  enum Reason {
    frames @0;
    until @1;
    exit @2;
    crash @3;
    interrupted @4;
    endOfLog @5;
  }
}

struct Header {
  machine @0 :Data;  # as --machine takes it
  producer @1 :Data;
  model @2 :Data;  # empty for another emulator's trace
  coverage @3 :Coverage;
  programName @4 :Data;
  program @5 :Data;
  loadedHash @6 :UInt64;
  entry @7 :UInt32;
  firmware @8 :List(Firmware);
  input @9 :List(InputEvent);  # in order of frames
  settings @10 :List(Setting);
  segments @11 :List(Segment);
  symbols @12 :List(Symbol);
  sourceFiles @13 :List(Data);
  lines @14 :List(SourceLine);

  # Since version 2.
  loans @15 :List(Loan);
  frameLimit @16 :UInt64;  # how many frames the run was allowed; 0 if that is not known
  disks @17 :List(File);  # further ones
  files @18 :List(File);  # of the program's folder, by their paths in it

  struct File {
    name @0 :Data;
    bytes @1 :Data;
  }

  struct Coverage {
    cycles @0 :Bool;
    beam @1 :Bool;
    code @2 :Bool;
    textOnlyCode @3 :Bool;
    interrupts @4 :Bool;
    accesses @5 :Bool;
    chips @6 :Bool;
    registers @7 :UInt32;
    statusBits @8 :UInt32;
  }

  struct Firmware {
    # Named, never stored.
    role @0 :Data;
    name @1 :Data;
    hash @2 :UInt64;
    chosenByUser @3 :Bool;
  }

  struct InputEvent {
    frame @0 :UInt32;
    device @1 :Device;
    code @2 :Int32;
    value @3 :Int32;

    enum Device {
      joystick1 @0;
      joystick2 @1;
      key @2;
      mouseMove @3;
      mouseButtons @4;
      poke @5;  # since version 2, like the next
      disk @6;
    }
  }

  struct Loan {
    # Values that the run was given in place of its own; schemas/header.hpp says when.
    kind @0 :Kind;
    pc @1 :UInt32;
    address @2 :UInt32;
    size @3 :UInt8;
    values @4 :List(UInt32);
    lent @5 :List(Bool);  # for each of the values, whether it counts

    enum Kind {
      read @0;
      memory @1;
      register @2;
    }
  }

  struct Setting {
    name @0 :Data;
    value @1 :Data;
  }

  struct Segment {
    address @0 :UInt32;
    size @1 :UInt32;
    hunk @2 :Int64 = -1;  # -1 if it is none
    relocations @3 :List(UInt32);
  }

  struct Symbol {
    name @0 :Data;
    address @1 :UInt32;
  }

  struct SourceLine {
    address @0 :UInt32;
    size @1 :UInt32;
    file @2 :UInt32;  # an index into sourceFiles
    line @3 :UInt32;
  }
}
