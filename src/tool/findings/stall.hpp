// How to read a row that has a watching thread and its idle control.
#pragma once

#include <optional>
#include <string>

#include "tool/findings/factor.hpp"
#include "tool/findings/rows.hpp"

namespace vmcost::tool {

inline constexpr std::string_view stall_max = "stall_max_ns";
inline constexpr std::string_view idle_stall_max = "idle_stall_max_ns";
inline constexpr std::string_view returned = "returned_ratio";

/// A stall has to be this many times another to be called a stall, or the other a cure.
inline constexpr double telling_factor = 3;

/// By how much the stall exceeds the idle control, if it clearly does.
std::optional<Factor> above_control(const Row& row);

/// The watcher is held for a good part of the release, and not just interrupted by it.
bool is_blocked(const Row& row);

/// Nearly all of the memory is known to have gone back to the kernel. No row is praised without it.
bool returns_memory(const Row& row);

/// `row` returns the memory, with a far smaller stall than `direct`.
bool cures(const Row& row, const Row& direct);

/// "256MiB", or "256MiB on each of 2 threads".
std::string released_amount(const Row& row);

/// The declaration that makes the library release as `row` did. Empty for a strategy that this release does not know.
std::string release_call(const Row& row);

}  // namespace vmcost::tool
