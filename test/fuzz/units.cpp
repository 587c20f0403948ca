// A size, duration, count or percentage is refused with an InputError, or means the same when it is spelled again.
#include "support/units.hpp"

#include <cmath>
#include <optional>

#include "fuzzer.hpp"
#include "support/exit_code.hpp"
#include "tool/comparison/criteria.hpp"

namespace {

template <class Value>
std::optional<Value> attempt(Value (*parse)(std::string_view), std::string_view text) {
  try {
    return parse(text);
  } catch (const vmcost::support::InputError&) {
    return std::nullopt;
  }
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace vmcost::support;
  using vmcost::test::require;
  const std::string_view text = vmcost::test::text_of(data, size);
  if (const auto bytes = attempt(parse_size, text)) {
    require(parse_size(exact_size(*bytes)) == *bytes, "a size keeps its value");
  }
  if (const auto duration = attempt(parse_duration, text)) {
    require(duration->count() >= 0 && parse_duration(exact_duration(*duration)) == *duration,
            "a duration keeps its value");
  }
  if (const auto count = attempt(parse_count, text)) {
    require(text.ends_with(std::to_string(*count)) && parse_size(text) == *count, "a count is its digits");
  }
  if (const auto fraction = attempt(vmcost::tool::parse_fraction, text)) {
    require(std::isfinite(*fraction) && *fraction >= 0, "a percentage is finite and not negative");
  }
  return 0;
}
