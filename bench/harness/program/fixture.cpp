#include "harness/program/fixture.hpp"

#include <utility>

#include <benchmark/benchmark.h>

#include "harness/instruments/resident.hpp"

namespace vmcost::bench {
namespace {

class CaseFixture final : public benchmark::Fixture {
 public:
  CaseFixture(const Case& chosen, Repetition repetition, Outcome& outcome)
      : case_(chosen), repetition_(std::move(repetition)), outcome_(outcome) {
    Name(chosen.name());
    Iterations(1);
    UseManualTime();
  }

 protected:
  void BenchmarkCase(benchmark::State& state) override {
    while (state.KeepRunning()) {
      if (outcome_.status == Outcome::Status::measured) {
        measure(state);
      }
    }
  }

 private:
  void measure(benchmark::State& state) try {
    const Sample row = repetition_(case_);
    state.SetIterationTime(std::chrono::duration<double>(row.time.value_or(Nanoseconds())).count());
    state.counters.insert(row.counters.begin(), row.counters.end());
    if (row.trace) {
      outcome_.traces.push_back(*row.trace);
    }
  } catch (const std::exception&) {
    const Setback setback = current_setback();
    outcome_.status = setback.skips ? Outcome::Status::skipped : Outcome::Status::failed;
    outcome_.reason = setback.reason;
  }

  const Case& case_;
  Repetition repetition_;
  Outcome& outcome_;
};

/// The registry takes a raw pointer up to Google Benchmark 1.9.1, and a unique_ptr after.
template <class Fixture>
void hand_over(std::unique_ptr<Fixture> fixture) {
  if constexpr (requires { benchmark::internal::RegisterBenchmarkInternal(std::move(fixture)); }) {
    benchmark::internal::RegisterBenchmarkInternal(std::move(fixture));
  } else {
    benchmark::internal::RegisterBenchmarkInternal(fixture.release());
  }
}

}  // namespace

Repetition in_this_process(const Sampling& sampling) {
  return [sampling, is_first = true](const Case& chosen) mutable {
    if (!std::exchange(is_first, false)) {
      // What the last repetition left in the allocator would count against this one's memory.
      purge_if_possible();
    }
    Resident::at_start();
    const TimePoint started = Clock::now();
    return sample_case(chosen.question(), *chosen.question().start(chosen), sampling, started);
  };
}

void register_fixture(const Case& chosen, Repetition repetition, Outcome& outcome) {
  hand_over(std::make_unique<CaseFixture>(chosen, std::move(repetition), outcome));
}

}  // namespace vmcost::bench
