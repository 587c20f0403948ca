#include "text/wording.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace vmcost::inline text {
namespace {

std::string factor_digits(double factor) {
  if (std::isinf(factor)) {
    return "∞";
  }
  if (factor < 0.1 || factor >= 1e9) {
    return fmt::format("{:.2g}", factor);
  }
  if (factor < 9.95) {
    return fmt::format("{:.{}f}", factor, factor < 1.995 ? 2 : 1);
  }
  const double step = std::pow(10, std::max(std::floor(std::log10(factor)) - 1, 0.0));
  return fmt::format("{}", fmt::group_digits(std::llround(std::round(factor / step) * step)));
}

}  // namespace

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) {
      text += i + 1 == items.size() ? " and " : ", ";
    }
    text += items[i];
  }
  return text;
}

std::string times(double factor) { return factor_digits(factor) + "×"; }

std::string times_range(double low, double high) {
  if (std::isinf(high)) {
    return "at least " + times(low);
  }
  return times(low) == times(high) ? "about " + times(low) : factor_digits(low) + " to " + times(high);
}

std::string ratio_in_words(double ratio, std::string_view above, std::string_view below) {
  return fmt::format("{} {}", times(ratio < 1 ? 1 / ratio : ratio), ratio < 1 ? below : above);
}

std::string as_factor(double ratio) { return ratio < 1 ? ratio_in_words(ratio) : times(ratio); }

std::string factor_range(double low, double high) {
  if (low >= 1) {
    return times_range(low, high);
  }
  if (low <= 0 && high > 1) {
    return std::isinf(high) ? "any factor" : "at most " + ratio_in_words(high);
  }
  if (std::isinf(high)) {
    return "at most " + ratio_in_words(low);
  }
  return high <= 1 ? times_range(1 / high, 1 / low) + " smaller" : ratio_in_words(low) + " to " + ratio_in_words(high);
}

std::string range_of(std::string low, const std::string& high) {
  if (low == high) {
    return "";
  }
  if (const std::size_t space = low.find(' '); space != std::string::npos && high.ends_with(low.substr(space))) {
    low.resize(space);
  }
  return low + " to " + high;
}

}  // namespace vmcost::inline text
