#include "vmcost/memory/allocator.hpp"

#include <algorithm>
#include <filesystem>
#include <memory>

#include "memory/allocators/kind.hpp"

namespace vmcost {
namespace {

/// Sees through the preloaded release, and through an adapter of src/preload/adapter to the library that its calls are
/// bound to.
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

const detail::ProcessAllocator& detail::find_allocator() {
  // Never destroyed, since a resource with static storage may release later.
  static const ProcessAllocator* const allocator = [] {
    auto found = std::make_unique<ProcessAllocator>(ProcessAllocator{.owner = owner_of_malloc()});
    found->kind = found->owner ? kind_of(*found->owner) : nullptr;
    if (found->owner && found->kind != nullptr) {
      found->gives_back = found->kind->release_rule(*found->owner);
    }
    return found.release();
  }();
  return *allocator;
}

AllocatorInfo allocator_in_use() {
  const auto& [owner, kind, gives_back] = detail::find_allocator();
  if (!owner) {
    return {.name = "unknown"};
  }
  if (kind == nullptr) {
    return {.name = std::filesystem::path(owner->path()).filename(), .path = owner->path()};
  }
  return {.name = std::string(kind->name),
          .version = kind->version(*owner),
          .path = owner->path(),
          .options = kind->read_options(detail::current_environment())};
}

void purge_allocator() {
  const auto& [owner, kind, gives_back] = detail::find_allocator();
  if (!owner || kind == nullptr) {
    detail::throw_unavailable(ENOSYS, "no way is known to purge the allocator '" + allocator_in_use().name + "'");
  }
  kind->purge(*owner);
}

}  // namespace vmcost
