#include "vmcost/os/mapping.hpp"

#include <sys/mman.h>

#include <bit>
#include <stdexcept>

#include "os/align.hpp"
#include "os/check.hpp"
#include "vmcost/os/pages.hpp"

namespace vmcost {
namespace {

std::span<std::byte> map(std::size_t size, bool populate) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (populate ? MAP_POPULATE : 0);
  void* address = mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (address == MAP_FAILED) {
    detail::throw_errno("mmap", size, populate ? "MAP_ANONYMOUS|MAP_POPULATE" : "MAP_ANONYMOUS");
  }
  return {static_cast<std::byte*>(address), size};
}

void unmap_pages(std::span<std::byte> pages) {
  if (!pages.empty() && munmap(pages.data(), pages.size()) != 0) {
    detail::throw_errno("munmap", static_cast<void*>(pages.data()), pages.size());
  }
}

}  // namespace

// Delegating to the default constructor makes the destructor run if a later step throws.
Mapping::Mapping(std::size_t size, MappingOptions options) : Mapping() {
  if (size == 0 || !std::has_single_bit(options.alignment)) {
    throw std::invalid_argument("a mapping needs a size above zero and an alignment that is a power of two");
  }
  size = detail::round_up(size, page_size());
  if (options.alignment <= page_size()) {
    bytes_ = map(size, options.populate);
    return;
  }
  // mmap takes no alignment: map more than is needed, and give back both ends.
  bytes_ = map(detail::round_up(detail::round_up(size, options.alignment) + 1, options.alignment), options.populate);
  const std::uintptr_t address = detail::address_of(bytes_.data());
  unmap_front(detail::round_up(address, options.alignment) - address);
  unmap_pages(bytes_.subspan(size));
  bytes_ = bytes_.first(size);
}

Mapping::~Mapping() {
  if (!bytes_.empty() && munmap(bytes_.data(), bytes_.size()) != 0) {
    // Only vm.max_map_count can refuse, when neighbours have merged with this mapping. The addresses stay taken, but
    // the memory can still go back.
    madvise(bytes_.data(), bytes_.size(), MADV_DONTNEED);
  }
}

Mapping Mapping::adopt(std::span<std::byte> pages) noexcept {
  Mapping mapping;
  mapping.bytes_ = pages;
  return mapping;
}

void Mapping::unmap_front(std::size_t size) {
  if (size > bytes_.size() || size % page_size() != 0) {
    throw std::invalid_argument("only whole pages inside a mapping can be unmapped");
  }
  unmap_pages(bytes_.first(size));
  bytes_ = bytes_.subspan(size);
}

}  // namespace vmcost
