// exec.library: lists, resources and the rest.

#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

void rem_tail(System& os) {
  const Address last = os.longword(os.a(0) + list::Last);
  if (last != os.a(0)) os.remove(last);
  os.give(last != os.a(0) ? last : 0);
}

// A library joins exec's list only when it is first asked for.
std::uint32_t find_node(System& os) {
  const std::string name = os.text(os.a(1));
  if (os.a(0) == os.exec + exec_base::LibraryList || os.a(0) == os.exec + exec_base::ResourceList)
    os.base_of(name);
  return os.find_name(os.a(0), name);
}

void set_function(System& os) {
  const Address target = os.a(1) + static_cast<std::int16_t>(os.a(0)) + 2;
  const Address old = os.longword(target);
  os.put_longword(target, os.d(0));
  os.give(old);
}

constexpr Function exec_table[] = {
    {"Insert", [](System& os) { os.insert_after(os.a(2) != 0 ? os.a(2) : os.a(0), os.a(1)); }},
    {"AddHead", [](System& os) { os.insert_after(os.a(0), os.a(1)); }},
    {"AddTail", [](System& os) { os.append(os.a(0), os.a(1)); }},
    {"Enqueue", [](System& os) { os.enqueue(os.a(0), os.a(1)); }},
    {"Remove", [](System& os) { os.remove(os.a(1)); }},
    {"RemHead", [](System& os) { os.give(os.take_first(os.a(0))); }},
    {"RemTail", rem_tail},
    {"FindName", gives<find_node>},

    {"OpenResource", [](System& os) { os.give(os.base_of(os.text(os.a(1)))); }},
    {"FindResident",
     [](System& os) { os.give(os.text(os.a(1)) == "dos.library" ? os.dos_resident : 0); }},
    {"SetFunction", set_function},
    {"SumLibrary"},

    // A 68000 has no cache.
    {"CacheClearU"},
    {"CacheClearE"},
    {"CacheControl", [](System& os) { os.give(0); }},
    {"Alert", [](System& os) { os.crash(describe_alert(os.d(7))); }},
    {"RawIOInit"},
    {"RawMayGetChar", [](System& os) { os.give(-1); }},
    {"RawPutChar", [](System& os) { os.print(std::string(1, static_cast<char>(os.d(0)))); }},
    {"ColdReboot", [](System& os) { os.exit(0); }},
};

}  // namespace

std::span<const Function> exec_functions() { return exec_table; }

void set_up_exec(System& os) {
  os.exec = os.base_of("exec.library", exec_base::Size);
  os.put_longword(exec_base_pointer, os.exec);
  os.put_longword(os.exec + exec_base::Complement, ~os.exec);
  for (Address at = exec_base::MemoryList; at <= exec_base::SoftInterrupts; at += list::Size) {
    os.new_list(os.exec + at);
  }
  os.new_list(os.exec + exec_base::SemaphoreList);
  os.append(os.exec + exec_base::LibraryList, os.exec);
  os.put_byte(os.exec + exec_base::DisableCount, -1);
  os.put_byte(os.exec + exec_base::ForbidCount, -1);
  os.put_byte(os.exec + exec_base::FrameRate, os.frame_rate());
  os.put_byte(os.exec + exec_base::MainsFrequency, os.frame_rate());
  os.put_longword(os.exec + exec_base::EClockFrequency, os.model.clock_hz / 10);
  os.formatted_text = os.new_structure(formatted_text_size);
  describe_memory(os);
  os.tasks.all.front().address = os.first_task = new_process(os, "Initial CLI");
  os.put_longword(os.exec + exec_base::ThisTask, os.first_task);
}

}  // namespace latchtrace::a500
