#include "vmcost/memory/allocator.hpp"

#include <algorithm>
#include <filesystem>

#include "memory/allocators/kind.hpp"

namespace vmcost {
namespace {

/// Sees through the preloaded release, and through an adapter of src/preload/adapter to the library that its calls are bound
/// to.
std::optional<detail::LoadedObject> owner_of_malloc() {
  const auto owner = detail::LoadedObject::defining("malloc", detail::release_library);
  auto* const target = owner ? owner->function<const char*()>("vmcost_malloc_target") : nullptr;
  return target != nullptr ? detail::LoadedObject::defining(target()) : owner;
}

const detail::AllocatorKind* kind_of(const detail::LoadedObject& owner) {
  const auto& kinds = detail::allocator_kinds();
  const auto kind = std::ranges::find_if(kinds, [&](const detail::AllocatorKind& candidate) {
    return owner.function<void()>(candidate.marker) != nullptr;
  });
  return kind == kinds.end() ? nullptr : &*kind;
}

}  // namespace

AllocatorInfo allocator_in_use() {
  const auto owner = owner_of_malloc();
  if (!owner) {
    return {.name = "unknown"};
  }
  const detail::AllocatorKind* kind = kind_of(*owner);
  if (kind == nullptr) {
    return {.name = std::filesystem::path(owner->path()).filename(), .path = owner->path()};
  }
  return {.name = std::string(kind->name),
          .version = kind->version(*owner),
          .path = owner->path(),
          .options = kind->read_options(detail::current_environment())};
}

void purge_allocator() {
  static const auto owner = owner_of_malloc();
  static const detail::AllocatorKind* const kind = owner ? kind_of(*owner) : nullptr;
  if (!owner || kind == nullptr) {
    detail::throw_unavailable(ENOSYS, "no way is known to purge the allocator '" + allocator_in_use().name + "'");
  }
  kind->purge(*owner);
}

}  // namespace vmcost
