// A user's program, which needs code from the library's archive and its headers alone.
#include <cstdio>
#include <vmcost/memory/allocator.hpp>
#include <vmcost/os/mapping.hpp>
#include <vmcost/sync/asymmetric_fence.hpp>

int main() {
  const vmcost::Mapping mapping(std::size_t{1} << 20);
  vmcost::AsymmetricFence().heavy();
  std::printf("%zu bytes beside %s\n", mapping.bytes().size(), vmcost::allocator_in_use().name.c_str());
}
