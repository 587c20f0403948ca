#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include "harness/api/sample.hpp"

namespace vmcost::bench {

/// Thrown by an experiment that cannot show what its name says. vmcost::Unavailable and running out of memory or
/// threads also skip a case; any other exception fails it.
class Skip : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Setback {
  /// Otherwise it fails the case.
  bool skips = false;
  std::string reason;
};

/// What the exception that is being handled means for its case.
Setback current_setback();

/// One case at work. The constructor sets up what all samples share. Warm-up samples come first, and are dropped.
class Experiment {
 public:
  Experiment() = default;
  Experiment(const Experiment&) = delete;
  Experiment& operator=(const Experiment&) = delete;
  virtual ~Experiment() = default;

  /// Prepares, takes one timed step and cleans up. It must set `sample.time`.
  virtual void take(Sample& sample) = 0;

  /// How many of the first samples are warm-ups.
  virtual std::size_t warm_ups() const { return 1; }

  /// Sets the counters that follow from the whole row.
  virtual void conclude(Sample& /*row*/) {}
};

}  // namespace vmcost::bench
