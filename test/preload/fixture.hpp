// These tests run with the preload in force, and with the gate behind it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include <gtest/gtest.h>

#include "preload/gate/gate.hpp"
#include "preload/release/control.hpp"

namespace vmcost::test {

inline preload::Status status() { return preload::status().value_or(preload::Status{}); }

/// The bytes that this thread purges in `action`.
std::uint64_t purged_in(const std::function<void()>& action);

/// The id of the purging thread, or 0.
int purging_thread();

/// From `malloc` and from `mmap`, with every byte set to 1.
std::byte* filled_block(std::size_t size);
std::byte* filled_mapping(std::size_t size);

/// Whether this allocator's `free` hands a block of this size to the kernel.
bool allocator_gives_back(std::size_t size);

/// Frees a new block, and returns what that met. Inside a Gate, the block need not be filled to be handed over.
preload::Hindrance free_new(std::size_t size = std::size_t{40} << 20);

/// As in_child, with a second thread in the child for the preload to spare.
void in_threaded_child(const std::function<void()>& body);

/// The process has a second thread, and nothing is pending.
class Preload : public testing::Test {
 protected:
  void SetUp() override;
};

/// Besides, a large `free` is handed to the purging thread.
class Deferred : public Preload {
 protected:
  void SetUp() override;
};

}  // namespace vmcost::test
