#include "harness/api/question.hpp"

#include <algorithm>
#include <limits>

#include "vmcost/error.hpp"
#include "vmcost/os/affinity.hpp"

namespace vmcost::bench {
namespace {

std::vector<Question (*)()>& makers() {
  static std::vector<Question (*)()> all;
  return all;
}

}  // namespace

std::string up_to_all_cpus() try {
  const std::size_t cpus = allowed_cpus().size();
  std::string counts;
  for (std::size_t count = 1; count < cpus; count *= 2) {
    counts += std::to_string(count) + ',';
  }
  return counts + std::to_string(cpus);
} catch (const Unavailable&) {
  return "1";
}

std::uint64_t saturated_product(std::uint64_t a, std::uint64_t b) {
  std::uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? std::numeric_limits<std::uint64_t>::max() : product;
}

const Axis* Question::find_axis(std::string_view axis) const {
  const auto found = std::ranges::find(axes, axis, &Axis::name);
  return found == axes.end() ? nullptr : &*found;
}

std::vector<Question> registered_questions() {
  std::vector<Question> questions;
  for (const auto make : makers()) {
    questions.emplace_back(make()).counters.emplace_back("samples");
  }
  std::ranges::sort(questions, {},
                    [](const Question& question) { return std::pair(question.position, question.name); });
  return questions;
}

void register_question(Question (*make)()) { makers().push_back(make); }

}  // namespace vmcost::bench
