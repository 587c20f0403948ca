// Mutators store references while a precleaner runs flat out. What does each barrier cost a store, and how many cards
// must share a global fence before it beats a fence in every store?
#include <numeric>

#include "fence/barriers.hpp"
#include "harness/api/question.hpp"
#include "harness/instruments/crew.hpp"

namespace vmcost::bench {
namespace {

using Slot = std::atomic<std::uint64_t>;
constexpr std::size_t card_size = CardTable<WriteBarrier::unconditional>::card_size;
constexpr std::size_t slots_per_card = card_size / sizeof(Slot);
constexpr std::size_t cards_per_mutator = 4096;

template <WriteBarrier Barrier>
class Marking final : public Experiment {
 public:
  explicit Marking(const Case& c)
      : placement_(c.count("threads"), 1),
        shared_lines_(c.is("lines", "shared")),
        heap_(placement_.callers() * cards_per_mutator * slots_per_card),
        precleaner_(table_, c.count("batch")) {}

  void take(Sample& sample) override {
    std::vector<std::uint64_t> stores(crew_.size());
    std::packaged_task<Precleaner::Counts()> precleaning([this] { return preclean(); });
    phase_ = Phase::waiting;
    collector_.start([&] {
      precleaning();  // It keeps any exception, so that the mutators always stop.
      phase_ = Phase::over;
    });
    const Lap lap = crew_.time([&](std::size_t i) { stores[i] = mutate(i); },
                               {.at_start = [&](TimePoint) { phase_ = Phase::running; }});
    collector_.wait();

    const Precleaner::Counts counts = precleaning.get_future().get();
    const auto total = static_cast<double>(std::reduce(stores.begin(), stores.end()));
    sample.time = lap.elapsed() * crew_.size() / total;
    sample.set("fences", static_cast<double>(counts.fences) * 1e6 / total);
    sample.set("cards_cleaned", static_cast<double>(counts.cards_cleaned) * 1e6 / total);
    if (counts.cards_cleaned > 0) {
      sample.set("card_ns", lap.elapsed() / counts.cards_cleaned);
    }
    sample.set("oversubscribed", placement_.oversubscribed());
  }

 private:
  enum class Phase { waiting, running, over };

  /// Stores to one slot of each of its cards in turn. With shared lines, the mutators' cards alternate.
  std::uint64_t mutate(std::size_t mutator) {
    const std::size_t stride = (shared_lines_ ? crew_.size() : 1) * slots_per_card;
    Slot* const first = &heap_[mutator * (shared_lines_ ? 1 : cards_per_mutator) * slots_per_card];
    std::uint64_t stores = 0;
    do {
      for (std::size_t card = 0; card < cards_per_mutator; ++card) {
        // The slot moves along the card, or all of them would fall into a few cache sets.
        table_.store(first[(card * stride) + (card % slots_per_card)], stores);
      }
      stores += cards_per_mutator;
    } while (phase_.load(std::memory_order_relaxed) != Phase::over);
    return stores;
  }

  /// The mutators run for a whole number of passes, so that the counts belong to their stores.
  Precleaner::Counts preclean() {
    const Precleaner::Scan scan = [](std::span<std::byte> card) {
      for (const Slot& slot : std::span(reinterpret_cast<Slot*>(card.data()), slots_per_card)) {
        asm volatile("" : : "r"(slot.load(std::memory_order_acquire)));
      }
    };
    while (phase_ == Phase::waiting) {
    }
    Precleaner::Counts total;
    for (const TimePoint end = Clock::now() + std::chrono::milliseconds(2); Clock::now() < end;) {
      const Precleaner::Counts pass = precleaner_.pass(scan);
      total.fences += pass.fences;
      total.cards_cleaned += pass.cards_cleaned;
    }
    return total;
  }

  Placement placement_;
  bool shared_lines_;
  std::vector<Slot> heap_;
  CardTable<Barrier> table_{std::as_writable_bytes(std::span(heap_))};
  alignas(128) std::atomic<Phase> phase_;
  alignas(128) Precleaner precleaner_;
  alignas(128) Crew crew_{placement_};
  Worker collector_{placement_.watcher_cpu(0)};
};

class CardMark final : public Experiment {
 public:
  static Question question() {
    return {
        .name = "fence/card_mark",
        .position = 4,
        .summary = "What a write barrier costs each store while a precleaner runs",
        .real_time = "one reference store, with its barrier",
        .axes = {barrier_axis(), count_axis("batch", "the most cards that one fence serves"),
                 choice_axis("lines", "the cache lines of the card table",
                             {{"shared", "every line holds cards of several mutators"},
                              {"separate", "each mutator has its own"}}),
                 count_axis("threads", "mutators, with 4,096 cards each")},
        .counters = {"fences", "cards_cleaned", "card_ns", "oversubscribed"},
        .quick = {{"barrier=unconditional,conditional_unfenced batch=1024 lines=separate threads=1"},
                  {"barrier=conditional_storeload,conditional_global batch=4,64,1024 lines=separate threads=1"},
                  {"barrier=unconditional batch=1024 lines=shared,separate threads=2"}},
        .full =
            {{"barrier=conditional_storeload,conditional_global batch=1,2,8,16,32,256,4096 lines=separate threads=1"},
             {"barrier=unconditional,conditional_storeload,conditional_global batch=1024 lines=shared,separate "
              "threads=2,4,8," +
              up_to_all_cpus()}},
        .needs =
            [](const Case& c) {
              const std::uint64_t cards = saturated_product(c.count("threads"), cards_per_mutator);
              if (c.count("batch") > cards) {
                throw std::invalid_argument("the batch is larger than the mutators' 4,096 cards each");
              }
              return Needs{.bytes = saturated_product(cards, card_size), .threads = c.count("threads"), .cpus = 2};
            },
        .default_time = std::chrono::milliseconds(12),
    };
  }

  explicit CardMark(const Case& c)
      : marking_(with_barrier(c.choice<WriteBarrier>("barrier"), [&](auto barrier) -> std::unique_ptr<Experiment> {
          return std::make_unique<Marking<barrier()>>(c);
        })) {}

  void take(Sample& sample) override { marking_->take(sample); }

 private:
  std::unique_ptr<Experiment> marking_;
};

const Registration<CardMark> registration;

}  // namespace
}  // namespace vmcost::bench
