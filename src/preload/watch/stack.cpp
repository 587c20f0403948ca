#include "preload/watch/stack.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>
#include <unwind.h>

#include <csetjmp>
#include <cstring>
#include <functional>
#include <span>
#include <string_view>
#include <utility>

#include "preload/next.hpp"
#include "preload/watch/attachment.hpp"

namespace vmcost::watch {
namespace {

constinit std::uint32_t program_module = Frame::no_module;
constinit const link_map* allocator = nullptr;

/// The place of a file among the record's modules. `write_path` is called if it is new there.
template <class WritePath>
std::uint32_t place_of(std::uint64_t identity, const WritePath& write_path) {
  auto& modules = record->modules;
  for (std::uint32_t place = 0; place < modules.size(); ++place) {
    std::uint64_t found = modules[place].identity;
    if (found == 0 && modules[place].identity.compare_exchange_strong(found, identity)) {
      write_path(std::span<char>(modules[place].path.data(), modules[place].path.size() - 1));
      return place;
    }
    if (found == identity) {
      return place;
    }
  }
  return Frame::no_module;
}

std::uint32_t module_of(const link_map& object) {
  const std::string_view name = object.l_name;
  if (name.empty()) {
    return program_module;
  }
  // A library may have been deleted since it was loaded, and still has its name.
  const std::uint64_t identity = identity_of(object.l_name).value_or(std::hash<std::string_view>()(name) | 1);
  return place_of(identity, [&](std::span<char> path) {
    std::size_t used = 0;
    if (!name.starts_with('/') && getcwd(path.data(), path.size()) != nullptr) {
      used = std::strlen(path.data());
      path[used++] = '/';
    }
    name.copy(path.data() + used, path.size() - used);
  });
}

const link_map* object_at(void* address) {
  dl_find_object found{};
  return _dl_find_object(address, &found) == 0 ? found.dlfo_link_map : nullptr;
}

struct Walk {
  SlowCall& call;
  std::jmp_buf end{};
};

constinit thread_local Walk* current_walk = nullptr;

_Unwind_Reason_Code add_frame(SlowCall& call, std::uintptr_t address) {
  if (address == 0 || call.depth >= call.stack.size()) {
    return _URC_END_OF_STACK;
  }
  const link_map* object = object_at(reinterpret_cast<void*>(address - 1));
  if (call.depth > 0 || object != object_at(&program_module)) {
    call.stack[call.depth++] =
        object != nullptr ? Frame{module_of(*object), address - object->l_addr} : Frame{Frame::no_module, address};
  }
  return _URC_NO_REASON;
}

_Unwind_Reason_Code visit_frame(_Unwind_Context* context, void* call) {
  return add_frame(*static_cast<SlowCall*>(call), _Unwind_GetIP(context));
}

}  // namespace

// The unwinder asks this for each frame's table. Given none, it would read the code at the return address, and the last
// one on a coroutine's stack can be any number. So the walk ends at an address outside every loaded file.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,misc-use-internal-linkage): the linker's
// names.
extern "C" const void* __real__Unwind_Find_FDE(void* code, void* bases);
extern "C" const void* __wrap__Unwind_Find_FDE(void* code, void* bases) {
  if (current_walk != nullptr && object_at(code) == nullptr) {
    add_frame(current_walk->call, reinterpret_cast<std::uintptr_t>(code) + 1);
    std::longjmp(current_walk->end, 1);  // NOLINT(modernize-avoid-setjmp-longjmp): the unwinder has no other way out.
  }
  return __real__Unwind_Find_FDE(code, bases);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,misc-use-internal-linkage)

void note_program() noexcept {
  allocator = object_at(preload::find_next("malloc"));
  ++record->processes;
  constexpr const char* link = "/proc/self/exe";
  if (const auto identity = identity_of(link)) {
    program_module = place_of(*identity, [](std::span<char> path) { return readlink(link, path.data(), path.size()); });
  }
  if (program_module != Frame::no_module) {
    record->modules[program_module].was_watched = true;
  }
}

bool is_allocators(void* code) noexcept { return allocator != nullptr && object_at(code) == allocator; }

// The unwinder is this library's own copy. `backtrace` would load one into the program, and allocate.
void capture_stack(SlowCall& call) noexcept {
  call.allocator = allocator != nullptr ? module_of(*allocator) : Frame::no_module;
  call.depth = 0;
  Walk walk{call};
  Walk* const interrupted = std::exchange(current_walk, &walk);
  if (setjmp(walk.end) == 0) {  // NOLINT(modernize-avoid-setjmp-longjmp)
    _Unwind_Backtrace(visit_frame, &call);
  }
  current_walk = interrupted;
}

}  // namespace vmcost::watch
