#include "preload/release/callers.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "preload/next.hpp"

namespace vmcost::preload {
namespace {

/// Asking the loader at each call would take its lock.
constinit std::array<Segment, 3> locking_code{};

struct Walk {
  int frames_left;
  bool is_safe = true;
};

_Unwind_Reason_Code look_at(_Unwind_Context* frame, void* argument) {
  auto& walk = *static_cast<Walk*>(argument);
  int was_interrupted = 0;
  const auto* const code = reinterpret_cast<const void*>(_Unwind_GetIPInfo(frame, &was_interrupted));
  walk.is_safe = was_interrupted == 0 &&
                 std::ranges::none_of(locking_code, [code](const Segment& segment) { return segment.holds(code); });
  return walk.is_safe && --walk.frames_left > 0 ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

void find_callers() noexcept {
  // glibc's `malloc` calls nothing that can be interposed. A mimalloc may stand behind an adapter.
  void* const allocator = find_next("malloc");
  const bool is_glibcs = file_of(allocator) == file_of(find_next("gnu_get_libc_version"));
  locking_code = {is_glibcs ? Segment{} : segment_of(allocator), segment_of(find_next("mi_malloc")),
                  segment_of(find_next("__tls_get_addr"))};
}

bool may_call_allocator() noexcept {
  // An allocator is among the nearest callers, also with another preloaded library between. A handler may be further
  // up, but then it has blocked a signal.
  sigset_t blocked{};
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  Walk walk{.frames_left = sigisemptyset(&blocked) != 0 ? 12 : 64};
  _Unwind_Backtrace(look_at, &walk);
  return walk.is_safe;
}

bool is_defined_in_front(const char* symbol) noexcept {
  void* const first = dlsym(RTLD_DEFAULT, symbol);
  if (file_of(first) == file_of(reinterpret_cast<void*>(&find_callers))) {
    return false;
  }
  // A program that is not position-independent has a stub for each function whose address it takes.
  Dl_info file{};
  void* entry = nullptr;
  return dladdr1(first, &file, &entry, RTLD_DL_SYMENT) == 0 || entry == nullptr ||
         static_cast<ElfW(Sym)*>(entry)->st_shndx != SHN_UNDEF;
}

}  // namespace vmcost::preload
