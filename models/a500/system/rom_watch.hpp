#pragma once

#include "models/a500/media/program.hpp"
#include "models/a500/system/guest.hpp"
#include "models/a500/system/sectors.hpp"
#include "models/a500/system/shortfalls.hpp"

namespace latchtrace::a500 {

// Looks on as a ROM's system runs: for gurus, for what is printed, and for what a program asks for
// in vain. It serves the hard disk's sectors, and otherwise keeps out of the program's way.
class RomWatch : public Guest {
 public:
  RomWatch(A500& machine, const Config& config, const Program& program, const Chosen& chosen);

  // The instructions that reached() must be told of, going by the system's tables as they are now.
  void find_entries();
  [[nodiscard]] std::vector<AddressRange> hooks() const;
  // Gives the reason if the system is about to show a guru. `pc` may be any instruction.
  std::optional<std::string> reached(Address pc);
  // Whether hooks() has changed since this was last asked.
  bool take_change() { return std::exchange(has_changed_, false); }

  // From here on, only the program's own calls count.
  void begin_program();
  // Why a boot has not come to the program, as far as that has shown; or nothing.
  [[nodiscard]] std::string boot_trouble() const;
  [[nodiscard]] const Shortfalls& shortfalls() const { return shortfalls_; }
  // Whether the program, as it returns, has left its code to a process of its own.
  [[nodiscard]] bool has_detached() const;
  // These throw GaveUp for an ending that is not the program's own fault.
  void check_crash(std::string_view reason) const;
  void check_exit() { shortfalls_.check_exit(d(0)); }

  void transfer(StateArchive& archive);

 private:
  enum class Call : std::uint8_t {
    Alert,
    Allocate,
    OpenLibrary,
    Open,
    Lock,
    LoadSeg,
    Write,
    StartProcess,
    MergeView,
    AskBriefly,
    Ask,
    HardDisk
  };
  struct Watched {
    std::string_view library;
    Address offset;
    Call call;
  };
  // A call whose result is awaited.
  struct Pending {
    Call call;
    Address caller;
    Address stack_after;
    std::string name;
    std::uint32_t size;
    std::uint32_t flags;
  };
  static std::span<const Watched> watched();

  [[nodiscard]] Address exec() const;
  [[nodiscard]] bool is_guru(unsigned vector) const;
  [[nodiscard]] bool is_console(Address handle) const;
  void enter(Call call);
  void await(Call call, std::string name);
  void note_result(const Pending& pending);
  void show_requester(const std::string& text);
  void serve_hard_disk(Address request);

  std::shared_ptr<const Bytes> image_;
  Sectors hard_disk_;
  Shortfalls shortfalls_;
  bool can_change_disks_;
  bool is_aros_;
  std::vector<Address> entries_;   // in jump tables
  std::vector<Address> handlers_;  // by exception vector; 0 for one that is not the ROM's
  std::vector<Pending> pending_;
  bool has_changed_ = false;
  bool is_booting_ = true;
  bool has_started_process_ = false;
  std::string boot_text_;
  std::string last_loaded_;
};

}  // namespace latchtrace::a500
