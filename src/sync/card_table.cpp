#include "vmcost/sync/card_table.hpp"

#include <algorithm>
#include <stdexcept>

namespace vmcost {
namespace detail {
namespace {

// The largest line, or pair of lines fetched together, of current x86 and arm64 CPUs.
constexpr std::size_t line_size = 128;

}  // namespace

Cards::Cards(std::span<std::byte> heap, FenceMode mode) : heap_(heap), fence_(mode) {
  const std::size_t count = (heap.size() + card_size - 1) / card_size;
  // The slack keeps other data out of the first and last lines.
  storage_ = std::vector<std::atomic<Card>>(count + (2 * line_size));
  const std::size_t skipped = line_size - (reinterpret_cast<std::uintptr_t>(storage_.data()) % line_size);
  cards_ = std::span(storage_).subspan(skipped, count);
}

}  // namespace detail

using detail::Cards;

Precleaner::Precleaner(Cards& table, std::size_t batch) : table_(&table), batch_(batch) {
  if (batch == 0) {
    throw std::invalid_argument("a precleaner's batch must hold at least one card");
  }
}

Precleaner::Counts Precleaner::pass(const Scan& scan) {
  // Nothing may fail between cleaning a card and noting it.
  cleaned_.reserve(std::min(batch_, table_->card_count()));
  Counts counts;
  const auto cards = table_->cards_;
  for (std::size_t index = 0; index < cards.size(); ++index) {
    // Both are relaxed: a mark that is missed stays for the next pass, and finish_batch() orders the cleaning.
    if (cards[index].load(std::memory_order_relaxed) == Cards::Card::dirty) {
      cards[index].store(Cards::Card::clean, std::memory_order_relaxed);
      cleaned_.push_back(index);
      if (cleaned_.size() == batch_) {
        finish_batch(scan, counts);
      }
    }
  }
  if (!cleaned_.empty()) {
    finish_batch(scan, counts);
  }
  return counts;
}

void Precleaner::finish_batch(const Scan& scan, Counts& counts) {
  std::size_t scanned = 0;
  try {
    // Pairs with CardTable::mark(): a mutator that has not seen these cards clean has its store visible by now.
    table_->fence_.heavy();
    for (; scanned < cleaned_.size(); ++scanned) {
      const auto rest = table_->heap_.subspan(cleaned_[scanned] * Cards::card_size);
      scan(rest.first(std::min(rest.size(), Cards::card_size)));
    }
  } catch (...) {
    for (const std::size_t index : std::span(cleaned_).subspan(scanned)) {
      table_->cards_[index].store(Cards::Card::dirty);
    }
    cleaned_.clear();
    throw;
  }
  ++counts.fences;
  counts.cards_cleaned += scanned;
  cleaned_.clear();
}

}  // namespace vmcost
