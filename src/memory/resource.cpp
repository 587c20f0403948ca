#include "vmcost/memory/resource.hpp"

#include <algorithm>

#include "memory/supply.hpp"

namespace vmcost {

MemoryResource::MemoryResource(const MemoryOptions& options, std::pmr::memory_resource* upstream)
    : supply_(std::make_shared<detail::Supply>(options)),
      upstream_(upstream),
      upstream_below_(std::max<std::size_t>(options.upstream_below_bytes, 1)),
      plain_below_(upstream == std::pmr::new_delete_resource() ? upstream_below_ : 0) {}

Buffer MemoryResource::acquire(std::size_t size, std::size_t alignment) { return {supply_, size, alignment}; }

void MemoryResource::release_heap_block(void* block) { supply_->release_heap_block(block); }

void MemoryResource::release_mapping(void* address, std::size_t size) {
  supply_->release_mapping({static_cast<std::byte*>(address), size});
}

void MemoryResource::drain() { supply_->drain(); }

void MemoryResource::trim() { supply_->releaser().trim(); }

std::size_t MemoryResource::held_bytes() const { return supply_->releaser().held_bytes(); }

// Kept apart, so that a plain request pays for none of it.
[[gnu::noinline]] void* MemoryResource::allocate_with_care(std::size_t size, std::size_t alignment) {
  if (is_plain(size, alignment)) {
    return supply_->giving_back_on_failure([size] { return ::operator new(size); });
  }
  if (size < upstream_below_) {
    return supply_->giving_back_on_failure([&] { return upstream_->allocate(size, alignment); });
  }
  return supply_->acquire(size, alignment).data();
}

void* MemoryResource::do_allocate(std::size_t size, std::size_t alignment) {
  try {
    if (is_plain(size, alignment)) {
      return ::operator new(size);
    }
  } catch (const std::bad_alloc&) {
    return allocate_with_care(size, alignment);
  }
  return allocate_with_care(size, alignment);
}

void MemoryResource::do_deallocate(void* address, std::size_t size, std::size_t alignment) {
  if (is_plain(size, alignment)) {
    ::operator delete(address);
  } else if (size < upstream_below_) {
    upstream_->deallocate(address, size, alignment);
  } else {
    supply_->release_quietly({static_cast<std::byte*>(address), size});
  }
}

inline bool MemoryResource::is_plain(std::size_t size, std::size_t alignment) const {
  return size < plain_below_ && alignment <= __STDCPP_DEFAULT_NEW_ALIGNMENT__;
}

}  // namespace vmcost
