#include "memory/block.hpp"

#include <cstdlib>

#include "vmcost/os/pages.hpp"

namespace vmcost::detail {

Block::~Block() {
  if (source_ == Source::mmap) {
    into_mapping();
  } else {
    std::free(bytes_.data());
  }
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
