// exec.library's semaphores. One that is shared is held by one task at a time too.

#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

namespace semaphore {
enum : Address { Nesting = 14, Owner = 40 };
}

void init_semaphore(System& os, Address at) {
  os.put_word(at + semaphore::Nesting, 0);
  os.put_longword(at + semaphore::Owner, 0);
}

void take_semaphore(System& os) {
  const Address at = os.a(0);
  const bool holds_it = os.longword(at + semaphore::Owner) == os.task();
  os.put_word(at + semaphore::Nesting, holds_it ? os.word(at + semaphore::Nesting) + 1 : 1);
  os.put_longword(at + semaphore::Owner, os.task());
}

void obtain_semaphore(System& os) {
  if (await(os, {Awaited::Semaphore, os.a(0)})) take_semaphore(os);
}

std::uint32_t attempt_semaphore(System& os) {
  if (!is_free_for(os, os.a(0), os.task())) return 0;
  take_semaphore(os);
  return 1;
}

void release_semaphore(System& os) {
  const int nesting = os.signed_word(os.a(0) + semaphore::Nesting);
  if (nesting <= 1) return init_semaphore(os, os.a(0));
  os.put_word(os.a(0) + semaphore::Nesting, nesting - 1);
}

void add_semaphore(System& os) {
  init_semaphore(os, os.a(1));
  os.enqueue(os.exec + exec_base::SemaphoreList, os.a(1));
}

constexpr Function semaphore_table[] = {
    {"InitSemaphore", [](System& os) { init_semaphore(os, os.a(0)); }},
    {"ObtainSemaphore", obtain_semaphore},
    {"ObtainSemaphoreShared", obtain_semaphore},
    {"AttemptSemaphore", gives<attempt_semaphore>},
    {"ReleaseSemaphore", release_semaphore},
    {"AddSemaphore", add_semaphore},
    {"RemSemaphore", [](System& os) { os.remove(os.a(1)); }},
    {"FindSemaphore",
     [](System& os) {
       os.give(os.find_name(os.exec + exec_base::SemaphoreList, os.text(os.a(1))));
     }},
};

}  // namespace

std::span<const Function> semaphore_functions() { return semaphore_table; }

bool is_free_for(const System& os, Address lock, Address task) {
  const Address owner = os.longword(lock + semaphore::Owner);
  return owner == task || !is_task(os, owner);
}

}  // namespace latchtrace::a500
