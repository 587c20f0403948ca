#include "harness/instruments/resident.hpp"

#include <algorithm>

#include "os/residency.hpp"
#include "vmcost/error.hpp"
#include "vmcost/memory/allocator.hpp"

namespace vmcost::bench {

Resident Resident::now() {
  const auto residency = detail::process_residency();
  return residency ? Resident{residency->anonymous, residency->lazy_free} : Resident{};
}

const Resident& Resident::at_start() {
  static const Resident first = now();
  return first;
}

std::optional<std::uint64_t> Resident::held_since(const Resident& earlier) const {
  if (!bytes || !earlier.bytes) {
    return std::nullopt;
  }
  const std::uint64_t baseline = *earlier.bytes - earlier.lazy_bytes.value_or(0);
  return *bytes - std::min(*bytes, baseline + lazy_bytes.value_or(0));
}

void purge_if_possible() try { purge_allocator(); } catch (const Unavailable&) {
  return;
}

}  // namespace vmcost::bench
