// dos.library: starting processes.

#include "models/a500/system/functions.hpp"
#include "models/a500/system/handles.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/tags.hpp"

namespace latchtrace::a500 {
namespace {

struct ProcessWish {
  std::string name = "New Process";
  std::uint8_t priority = 0;
  Address entry = 0;
  std::uint32_t stack_size = 0;
};

Address start_process(System& os, const ProcessWish& wish) {
  constexpr std::uint32_t least_stack = 4096;
  const std::uint32_t size = std::max(wish.stack_size, least_stack) / 8 * 8;
  const Address stack = allocate_for_program(os, size, memory_flag::Public);
  if (stack == 0) return dos_failure(os, NoFreeStore);
  const Address made = new_process(os, wish.name);
  os.put_byte(made + node::Priority, wish.priority);
  os.put_longword(made + process::StackLower, stack);
  os.put_longword(made + process::StackUpper, stack + size);
  os.put_longword(made + process::StackSize, size);
  os.put_longword(made + process::StackPointer, stack + size - 4);
  os.put_longword(stack + size - 4, size);
  os.put_longword(made + process::FilePort, os.file_port);
  add_task(os, made, wish.entry, 0);
  return made;
}

std::uint32_t create_process(System& os) {
  const Address made = start_process(
      os, {os.text(os.d(1)), static_cast<std::uint8_t>(os.d(2)), from_bptr(os.d(3)) + 4, os.d(4)});
  return made != 0 ? made + process::Port : 0;
}

std::uint32_t create_process_by_tags(System& os) {
  // clang-format off
  enum : std::uint32_t { Hunks = user_tag + 1001, FreeHunks, Entry, Input, Output, CloseInput,
                         CloseOutput, Folder = user_tag + 1010, StackSize, Name, Priority,
                         Window = user_tag + 1015, Home, CopyVariables };
  // clang-format on
  Tags tags(os, os.d(1));
  ProcessWish wish;
  wish.entry = tags.take(Entry, from_bptr(tags.take(Hunks, 0)) + 4);
  wish.stack_size = tags.take(StackSize, 0);
  wish.priority = tags.take(Priority, os.priority_of(os.task()));
  if (const Address name = tags.take(Name, 0)) wish.name = os.text(name);
  const Address made = start_process(os, wish);
  if (made == 0) return 0;

  for (const auto& [tag, field] : {std::pair{Input, process::Input}, {Output, process::Output}})
    os.put_longword(made + field, tags.take(tag, new_file_handle(os, Files::nil)));
  for (const auto& [tag, field] :
       {std::pair{Folder, process::CurrentFolder}, {Home, process::HomeFolder}}) {
    const auto own = locked_entry(os, os.longword(os.first_task + field));
    os.put_longword(made + field, tags.take(tag, own ? new_lock(os, own->block) : 0));
  }
  tags.refuse_all_but({FreeHunks, CloseInput, CloseOutput, Window, CopyVariables});
  return made;
}

constexpr Function process_table[] = {
    {"CreateProc", gives<create_process>},
    {"CreateNewProc", gives<create_process_by_tags>},
    {"Exit", [](System& os) { return_from_program(os, os.d(1)); }},
};

}  // namespace

std::span<const Function> process_functions() { return process_table; }

Address new_process(System& os, std::string_view name) {
  constexpr std::uint8_t dos_signal = 8;
  const Address made = os.new_structure(process::Size);
  os.put_byte(made + node::Type, node_type::Process);
  os.put_longword(made + node::Name, os.new_text(name));
  os.put_longword(made + process::SignalsAllocated, signals_of_the_system);
  init_port(os, made + process::Port, dos_signal);
  os.put_longword(made + process::Port + port::Task, made);
  return made;
}

}  // namespace latchtrace::a500
