#include "vmcost/memory/buffer.hpp"

#include <stdexcept>
#include <string>

#include "memory/supply.hpp"

namespace vmcost {
namespace {

std::shared_ptr<detail::Supply> private_supply(const MemoryOptions& options) {
  const Strategy strategy = options.strategy;
  if (strategy == Strategy::lazy || strategy == Strategy::deferred || strategy == Strategy::pool) {
    throw std::invalid_argument(std::string(name_of(strategy)) + " needs a MemoryResource that outlasts the buffer");
  }
  return std::make_shared<detail::Supply>(options);
}

}  // namespace

Buffer::Buffer(std::size_t size, const MemoryOptions& options)
    : Buffer(private_supply(options), size, alignof(std::max_align_t)) {}

Buffer::Buffer(std::shared_ptr<detail::Supply> supply, std::size_t size, std::size_t alignment)
    : supply_(std::move(supply)), bytes_(supply_->acquire(size, alignment)) {}

Buffer::~Buffer() {
  if (supply_) {
    supply_->release_quietly(bytes_);
  }
}

void Buffer::release() {
  if (const auto supply = std::exchange(supply_, nullptr)) {
    supply->release(std::exchange(bytes_, {}));
  }
}

}  // namespace vmcost
