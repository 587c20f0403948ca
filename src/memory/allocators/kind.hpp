// All that vmcost knows about one allocator. To add one, write a file like its neighbours and list it in kind.cpp.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "memory/allocators/environment.hpp"
#include "os/check.hpp"
#include "os/loaded_object.hpp"
#include "vmcost/memory/allocator.hpp"

namespace vmcost::detail {

/// The file name and soname of the library that stands in front of an allocator. It defines `malloc`, and is none.
inline constexpr const char* release_library = "libvmcost-preload.so";

/// Where an allocator shows what it made of its options.
enum class Evidence {
  messages,      ///< What it prints in a trial: a program that starts, does nothing and exits.
  tunables,      ///< `ld.so --list-tunables`.
  library_file,  ///< The bytes of the library, which name the variables that it reads.
};

struct OptionReview {
  /// Every option that this version has, where the evidence lists them.
  std::optional<std::vector<std::string>> known;
  /// A sentence that says why a value would not take effect as written, or nothing.
  std::string complaint;
};

/// Whether `free` would hand the pages of this live block to the kernel before it returns.
using GivesBack = bool (*)(std::span<const std::byte> block) noexcept;

struct AllocatorKind {
  std::string_view name;
  /// A function that no other allocator exports.
  const char* marker;
  /// For the loader to search for, in this order.
  std::vector<std::string_view> file_names;
  std::string_view debian_package;

  std::string (*version)(const LoadedObject&);
  void (*purge)(const LoadedObject&);
  /// The rule of this version, with the options in force.
  GivesBack (*release_rule)(const LoadedObject&);

  AllocatorOptions (*read_options)(const Environment&);
  /// Makes these the only options of this allocator in the environment.
  void (*write_options)(const AllocatorOptions&, Environment&);

  Evidence evidence;
  /// Changes the options for a trial, so that the evidence appears. Null if they need no change.
  void (*prepare_trial)(AllocatorOptions&);
  OptionReview (*review)(const AllocatorOptions&, std::string_view evidence);
};

AllocatorKind glibc_kind();
AllocatorKind jemalloc_kind();
AllocatorKind mimalloc_kind();
AllocatorKind tcmalloc_kind();

const std::vector<AllocatorKind>& allocator_kinds();

inline bool never_gives_back(std::span<const std::byte> /*block*/) noexcept { return false; }

template <std::size_t mebibytes>
bool gives_back_from(std::span<const std::byte> block) noexcept {
  return block.size() >= mebibytes << 20;
}

/// Whoever owns `malloc` in this process.
struct ProcessAllocator {
  std::optional<LoadedObject> owner;
  /// Null for one that vmcost does not know.
  const AllocatorKind* kind = nullptr;
  /// Few allocators keep a block of this size.
  GivesBack gives_back = gives_back_from<32>;
};

/// Only the first call looks, and may throw.
const ProcessAllocator& find_allocator();

/// A whole number as a person writes it: in decimal with any sign, or in hexadecimal after `0x`. A negative one wraps
/// around, as in the allocators' own parsers.
std::optional<std::uint64_t> written_number(std::string_view text);

/// The complaint about a value that the allocator turns into another.
std::string misread(std::string_view option, std::string_view written, std::string_view in_force);

/// The allocator's function of this name. Throws Unavailable if it has none.
template <class Signature>
Signature& required_function(const LoadedObject& object, const char* name) {
  auto* function = object.function<Signature>(name);
  if (function == nullptr) {
    throw_unavailable(ENOSYS, object.path() + " has no " + name);
  }
  return *function;
}

}  // namespace vmcost::detail
