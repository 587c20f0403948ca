#pragma once

#include <cstddef>
#include <memory>
#include <memory_resource>

#include "vmcost/memory/buffer.hpp"
#include "vmcost/memory/options.hpp"

namespace vmcost {

/// Hands out memory as the options say, to Buffers and to std::pmr containers. Any thread may use it, and so may the
/// child of a fork. Its Buffers may outlive it; the last owner to go finishes pending work and empties the cache.
class MemoryResource : public std::pmr::memory_resource {
 public:
  /// Throws std::invalid_argument or Unavailable now, so that no later release has to.
  explicit MemoryResource(const MemoryOptions& options = {},
                          std::pmr::memory_resource* upstream = std::pmr::get_default_resource());
  MemoryResource(const MemoryResource&) = delete;
  MemoryResource& operator=(const MemoryResource&) = delete;
  ~MemoryResource() override = default;

  /// Throws std::bad_alloc when memory runs out.
  Buffer acquire(std::size_t size, std::size_t alignment = alignof(std::max_align_t));

  /// Waits until all that was released before this call has been dealt with. Then throws the first failure since the
  /// last drain that a destructor, deallocate() or the reclaimer could not throw. No memory is lost to such a failure.
  void drain();

  /// Gives back all that `lazy` or `pool` has cached.
  void trim();

  /// Bytes that are released but still cached or pending.
  std::size_t held_bytes() const;

 private:
  void* do_allocate(std::size_t size, std::size_t alignment) override;
  void do_deallocate(void* address, std::size_t size, std::size_t alignment) override;
  bool do_is_equal(const std::pmr::memory_resource& other) const noexcept override { return this == &other; }
  bool is_upstream(std::size_t size) const;

  std::shared_ptr<detail::Supply> supply_;
  std::pmr::memory_resource* upstream_;
};

}  // namespace vmcost
