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

  /// When memory runs out, it gives back what is cached or pending and tries again. Then it throws std::bad_alloc.
  Buffer acquire(std::size_t size, std::size_t alignment = alignof(std::max_align_t));

  /// These two take the place of `free` and `munmap` for memory that you made yourself, and release it by this
  /// resource's strategy. They never keep it for reuse. Memory that cannot be purged, such as locked pages, is released
  /// directly. After std::invalid_argument the memory is untouched and still yours; after anything else it is gone.
  ///
  /// The block comes from `malloc` or one of its kin, or is null. Its size is asked of the allocator.
  void release_heap_block(void* block);
  /// Any kind of mapping, or whole pages of one. What was written to a shared file stays in the file. Under `deferred`
  /// the addresses stay taken, and the file stays in use, until drain() returns.
  void release_mapping(void* address, std::size_t size);

  /// Waits until all that was released before this call has been dealt with, and ends the thread of `deferred` unless
  /// more has come. Then throws the first failure since the last drain that a destructor, deallocate() or that thread
  /// could not throw. No memory is lost to such a failure.
  void drain();

  /// Gives back all that `lazy` or `pool` has cached.
  void trim();

  /// Bytes that are released but still cached or pending.
  std::size_t held_bytes() const;

 private:
  void* do_allocate(std::size_t size, std::size_t alignment) override;
  void do_deallocate(void* address, std::size_t size, std::size_t alignment) override;
  bool do_is_equal(const std::pmr::memory_resource& other) const noexcept override { return this == &other; }
  void* allocate_with_care(std::size_t size, std::size_t alignment);
  bool is_plain(std::size_t size, std::size_t alignment) const;

  std::shared_ptr<detail::Supply> supply_;
  std::pmr::memory_resource* upstream_;
  std::size_t upstream_below_;
  /// Where the upstream resource is only `new` and `delete`, smaller requests go straight to those.
  std::size_t plain_below_;
};

}  // namespace vmcost
