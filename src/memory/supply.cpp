#include "memory/supply.hpp"

#include <bit>
#include <stdexcept>
#include <system_error>

namespace vmcost::detail {
namespace {

MemoryOptions checked(MemoryOptions options) {
  validate(options);
  options.pretouch = resolve(options.pretouch);
  return options;
}

}  // namespace

Supply::Supply(MemoryOptions options)
    : options_(checked(std::move(options))), source_(options_), releaser_(make_releaser(options_)) {}

std::span<std::byte> Supply::acquire(std::size_t size, std::size_t alignment) try {
  if (size == 0 || !std::has_single_bit(alignment)) {
    throw std::invalid_argument("a buffer needs a size above zero and an alignment that is a power of two");
  }
  const std::size_t capacity = releaser_->capacity_for(size);
  std::optional<Block> block = releaser_->reuse(capacity, alignment);
  if (!block) {
    block = source_.allocate(capacity, alignment);
  }
  if (options_.pretouch != Pretouch::none && options_.pretouch != Pretouch::map_populate) {
    pretouch(block->bytes().first(size), options_.pretouch, options_.pretouch_threads);
  }
  return block->detach().first(size);
} catch (const std::system_error& error) {
  // Containers and their users expect this, whichever call ran out.
  if (error.code() == std::errc::not_enough_memory) {
    throw std::bad_alloc();
  }
  throw;
}

void Supply::release(std::span<std::byte> bytes) {
  releaser_->release(Block({bytes.data(), releaser_->capacity_for(bytes.size())}, options_.source));
}

void Supply::release_quietly(std::span<std::byte> bytes) noexcept {
  errors_.catch_from([&] { release(bytes); });
}

void Supply::drain() {
  releaser_->drain();
  errors_.rethrow();
}

}  // namespace vmcost::detail
