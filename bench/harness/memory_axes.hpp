// The axes that choose the library's memory options, and the proofs that go with them.
#pragma once

#include <span>

#include "harness/axis.hpp"
#include "harness/case.hpp"
#include "harness/sample.hpp"
#include "vmcost/memory/buffer.hpp"

namespace vmcost::bench {

Axis source_axis();
Axis strategy_axis();
Axis pages_axis();
Axis slice_axis();

/// From whichever of those axes the question has, validated. The strategy's bound is `limit_bytes`: pass what a sample
/// releases, so that the row measures the strategy and not what it falls back to beyond its bound.
MemoryOptions memory_options(const Case& chosen, std::size_t limit_bytes);

/// The share of the buffers that lies in huge pages.
std::optional<double> huge_ratio(std::span<const Buffer> buffers);

/// Throws Skip if the case asks for huge pages and backed memory has none.
void require_promised_pages(Pages pages, std::optional<double> huge_ratio);

}  // namespace vmcost::bench
