#include "preload/watch/stack.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>
#include <unwind.h>

#include <cstring>
#include <functional>
#include <span>
#include <string_view>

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

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* argument) {
  SlowCall& call = *static_cast<SlowCall*>(argument);
  const std::uintptr_t address = _Unwind_GetIP(context);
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

}  // namespace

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
  _Unwind_Backtrace(add_frame, &call);
}

}  // namespace vmcost::watch
