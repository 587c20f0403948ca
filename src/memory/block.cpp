#include "memory/block.hpp"

#include <cstdlib>

#include "memory/allocators/kind.hpp"
#include "vmcost/os/pages.hpp"

namespace vmcost::detail {

Block::~Block() {
  if (source_ == Source::mmap) {
    into_mapping();
  } else {
    std::free(bytes_.data());
  }
}

bool Block::goes_back_to_kernel() const noexcept {
  return source_ == Source::mmap || find_allocator().gives_back(bytes_);
}

void Block::release() {
  if (source_ == Source::mmap) {
    into_mapping().unmap();
  } else {
    std::free(detach().data());
  }
}

Mapping Block::into_mapping() noexcept {
  const std::span<std::byte> bytes = detach();
  return Mapping::adopt({bytes.data(), (bytes.size() + page_size() - 1) / page_size() * page_size()});
}

}  // namespace vmcost::detail
