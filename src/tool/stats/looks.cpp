#include "tool/stats/looks.hpp"

#include "tool/stats/signed_rank.hpp"

namespace vmcost::tool {
namespace {

constexpr double early_share = 0.25;

/// 1/4, 3/20, 1/10 and so on. However many there are, they add up to less than 1.
double weight(std::size_t look) { return 3 / static_cast<double>((look + 3) * (look + 4)); }

}  // namespace

std::optional<double> Looks::risk_at(std::size_t pairs) const {
  std::size_t look = 0;
  std::size_t due = tool::fewest_pairs(risk_ * early_share * weight(0));
  for (; due < pairs; ++look) {
    due += (due + 1) / 2;
  }
  return due == pairs ? std::optional(risk_ * early_share * weight(look)) : std::nullopt;
}

double Looks::last_risk() const { return risk_ * (1 - early_share); }

std::size_t Looks::fewest_pairs() const { return tool::fewest_pairs(last_risk()); }

}  // namespace vmcost::tool
