#include "models/a500/system/mounter.hpp"

#include "models/a500/media/disk_layout.hpp"
#include "models/a500/media/hunk_file.hpp"
#include "models/a500/system/structures.hpp"

namespace latchtrace::a500 {
namespace {

// Offsets in the command's one hunk.
namespace mounter {
enum : std::uint16_t {
  ForAros = 0x4e,
  ForAll = 0x5e,
  Nothing = 0x7a,
  BeginIo = 0x7e,
  JumpTable = 0x94,
  Device = 0xb8,
  Parameters = 0xdc,
  DeviceName = 0x130,
  DriveName = 0x144,
  Path = 0x148,
  DosName = 0x14e,
  ExpansionName = 0x15a,
  Size = 0x16c
};
}

// clang-format off
constexpr std::uint16_t mounter_code[] = {
    0x2c78, 0x0004,                         //          move.l 4.w,a6
    0x206e, exec_base::ThisTask,            //          move.l ThisTask(a6),a0
    0x2068, process::Cli,                   //          move.l Cli(a0),a0
    0xd1c8, 0xd1c8,                         //          add.l a0,a0; add.l a0,a0
    0x42a8, cli::Module,                    //          clr.l Module(a0): the hunk stays loaded
    0x43fa, mounter::Device - 0x16,         //          lea Device(pc),a1
    0x41fa, mounter::DeviceName - 0x1a,     //          lea DeviceName(pc),a0
    0x2348, node::Name,                     //          move.l a0,Name(a1)
    0x45fa, mounter::Parameters - 0x22,     //          lea Parameters(pc),a2
    0x2548, 0x0004,                         //          move.l a0,4(a2)
    0x41fa, mounter::DriveName - 0x2a,      //          lea DriveName(pc),a0
    0x2488,                                 //          move.l a0,(a2)
    0x4eae, 0xfe50,                         //          jsr AddDevice(a6)
    0x43fa, mounter::DosName - 0x34,        //          lea DosName(pc),a1
    0x4eae, 0xfe68,                         //          jsr OldOpenLibrary(a6)
    0x2a40,                                 //          move.l d0,a5
    0x43fa, mounter::ExpansionName - 0x3e,  //          lea ExpansionName(pc),a1
    0x4eae, 0xfe68,                         //          jsr OldOpenLibrary(a6)
    0x2c40, 0x204a,                         //          move.l d0,a6; move.l a2,a0
    0x4eae, 0xff70,                         //          jsr MakeDosNode(a6)
    0x2040,                                 //          move.l d0,a0
    0x226d, 0x0022,                         // ForAros: move.l Root(a5),a1
    0x2169, 0x001c, 0x0020,                 //          move.l FileHandlerSegment(a1),SegList(a0)
    0x72ff, 0x2141, 0x0024,                 //          moveq #-1,d1; move.l d1,GlobalVec(a0)
    0x7080, 0x7201,                         // ForAll:  moveq #-128,d0; moveq #1,d1
    0x4eae, 0xff6a,                         //          jsr AddDosNode(a6)
    0x2c4d,                                 //          move.l a5,a6
    0x41fa, mounter::Path - 0x6a,           //          lea Path(pc),a0
    0x2208, 0x74fe,                         //          move.l a0,d1; moveq #-2,d2
    0x4eae, 0xffac,                         //          jsr Lock(a6)
    0x2200,                                 //          move.l d0,d1
    0x4eae, 0xff82,                         //          jsr CurrentDir(a6)
    0x7000,                                 // Nothing: moveq #0,d0
    0x4e75,                                 //          rts
    0x0829, 0x0000, io_request::Flags,      // BeginIo: btst #Quick,Flags(a1)
    0x66f4,                                 //          bne.s Nothing
    0x2f0e,                                 //          move.l a6,-(sp)
    0x2c78, 0x0004,                         //          move.l 4.w,a6
    0x4eae, 0xfe86,                         //          jsr ReplyMsg(a6)
    0x2c5f,                                 //          move.l (sp)+,a6
    0x4e75,                                 //          rts
};
// clang-format on
static_assert(sizeof mounter_code == mounter::JumpTable);

Bytes mounter_hunk(ByteView image, bool for_aros) {
  constexpr std::uint32_t bra = 0x60000000;
  constexpr std::size_t begin_io = mounter::Device - 30;
  Bytes hunk(mounter::Size);
  for (std::size_t n = 0; n < std::size(mounter_code); ++n)
    put_longword(hunk, 2 * n, std::uint32_t{mounter_code[n]} << 16U);
  for (std::size_t at = mounter::JumpTable; at < mounter::Device; at += 6) {
    const std::size_t target = at == begin_io ? mounter::BeginIo : mounter::Nothing;
    put_longword(hunk, at, bra | static_cast<std::uint16_t>(target - (at + 2)));
  }
  // Kickstart gives a node that names no file system its own.
  if (!for_aros)
    put_longword(hunk, mounter::ForAros, bra | (mounter::ForAll - (mounter::ForAros + 2)));
  hunk[Address{mounter::Device} + node::Type] = node_type::Device;

  const std::uint32_t last_cylinder = image.size() / disk::block_size / disk::hard_track_blocks - 1;
  // clang-format off
  const std::uint32_t parameters[] = {
      0, 0, 0, 0,                         // the two names, the unit and its flags
      16, disk::block_size / 4, 0,        // the longwords that follow, and those in a block
      1, 1, disk::hard_track_blocks,      // heads, sectors in a block, blocks in a track
      2, 0, 0, 0, last_cylinder,          // boot blocks; the first and last cylinders
      32, memory_flag::Public,            // buffers
      0x7fffffff, 0x7ffffffe,             // a transfer's length and address
      0, longword_at(image, 0)};          // the boot priority and the file system
  // clang-format on
  for (std::size_t n = 0; n < std::size(parameters); ++n)
    put_longword(hunk, mounter::Parameters + 4 * n, parameters[n]);

  std::ranges::copy(hard_disk_device, &hunk[mounter::DeviceName]);
  std::ranges::copy(hard_disk_drive.substr(0, hard_disk_drive.find(':')),
                    &hunk[mounter::DriveName]);
  std::ranges::copy(hard_disk_drive, &hunk[mounter::Path]);
  std::ranges::copy(as_bytes("dos.library"), &hunk[mounter::DosName]);
  std::ranges::copy(as_bytes("expansion.library"), &hunk[mounter::ExpansionName]);
  return hunk;
}

}  // namespace

Bytes drive_geometry(ByteView image) {
  const std::uint32_t blocks = image.size() / disk::block_size;
  const std::uint32_t fields[] = {disk::block_size,        blocks, blocks / disk::hard_track_blocks,
                                  disk::hard_track_blocks, 1,      disk::hard_track_blocks,
                                  memory_flag::Public,     0};
  Bytes geometry(sizeof fields);
  for (std::size_t n = 0; n < std::size(fields); ++n) put_longword(geometry, 4 * n, fields[n]);
  return geometry;
}

Bytes make_mounter(ByteView image, bool for_aros) {
  return executable_of(mounter_hunk(image, for_aros));
}

}  // namespace latchtrace::a500
