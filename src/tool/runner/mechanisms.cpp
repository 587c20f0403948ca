#include "tool/runner/mechanisms.hpp"

#include <functional>
#include <system_error>

#include "os/huge_pages.hpp"
#include "vmcost/os/advice.hpp"
#include "vmcost/os/affinity.hpp"
#include "vmcost/sync/fence.hpp"

namespace vmcost::tool {
namespace {

std::optional<std::string> refusal_of(const std::function<void()>& attempt) {
  try {
    attempt();
    return std::nullopt;
  } catch (const std::system_error& error) {
    return error.what();
  }
}

}  // namespace

std::vector<Mechanism> try_mechanisms() {
  const auto advice = [](Advice tried) { return refusal_of([tried] { require(tried); }); };
  std::vector<Mechanism> mechanisms{
      {"pinning threads", refusal_of([] { pin_this_thread(allowed_cpus()); })},
      {"pages:huge", detail::why_no_huge_pages()},
      {"MADV_DONTNEED", advice(Advice::dont_need)},
      {"MADV_FREE", advice(Advice::free)},
      {"MADV_POPULATE_READ", advice(Advice::populate_read)},
      {"MADV_POPULATE_WRITE", advice(Advice::populate_write)},
  };
  for (const Named<FenceMethod>& method : names(FenceMethod{})) {
    if (method.value != FenceMethod::local) {
      mechanisms.push_back({"fence " + std::string(method.name), refusal_of([&] { Fence(method.value).issue(); }),
                            std::optional<std::string>(why_unsound(method.value))});
    }
  }
  return mechanisms;
}

}  // namespace vmcost::tool
