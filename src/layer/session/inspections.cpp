#include "layer/session/inspections.hpp"

#include <utility>

namespace cldiag::layer {
namespace {

// The first inspections are free, so that a small program's overrun is pinned to one launch. Only small launches
// get many of them: beside a kernel of a millisecond they would cost a tenth of the time.
constexpr std::uint64_t free_inspections = 16;
constexpr std::uint64_t free_small_inspections = 256;
constexpr std::uint64_t small_launch = 4096;
constexpr double share_of_time = 0.015;

// A program that never waits must not make the layer hold on to all that it has released.
constexpr std::size_t most_kept = 4096;
constexpr std::uint64_t most_kept_bytes = std::uint64_t{256} << 20;

}  // namespace

void Inspections::list(Inspectable& item) {
  Running& running = running_[item.queue_->id];
  running.queue = item.queue_;
  running.items.emplace_back(item.last_launch_, item.weak_from_this());
  item.listed_ = true;
}

void Inspections::note_launch(Inspectable& item, const std::shared_ptr<Queue>& queue, const Launch& launch) {
  if (!item.is_waiting()) ++waiting_;
  if (item.queue_ != queue) item.queue_ = queue;
  item.last_launch_ = launch.number;
  latest_work_items_ = launch.work_items();
  if (!item.listed_) list(item);
}

bool Inspections::keep(const std::shared_ptr<Inspectable>& item) {
  if (!item->is_waiting()) return true;
  if (is_complete(*item)) {
    kept_and_complete_.push_back(item);
    return true;
  }
  const bool room = kept_.empty() || (kept_.size() < most_kept && kept_bytes_ + item->held_bytes() <= most_kept_bytes);
  if (!room) {
    item->queue_.reset();
    --waiting_;
    return false;
  }
  if (kept_.emplace(item.get(), item).second) kept_bytes_ += item->held_bytes();
  list(*item);
  return true;
}

void Inspections::sort_out_completed(bool all) {
  Batch launched_again;
  for (auto next = running_.begin(); next != running_.end();) {
    Running& running = next->second;
    for (; !running.items.empty() && (all || running.items.front().first <= running.queue->completed_launch);
         running.items.pop_front()) {
      const std::shared_ptr<Inspectable> item = running.items.front().second.lock();
      if (!item) continue;
      item->listed_ = item->is_waiting();
      if (!item->is_waiting()) continue;
      if (!all && !is_complete(*item)) {
        launched_again.push_back(item);
      } else if (kept_.erase(item.get()) > 0) {
        kept_bytes_ -= item->held_bytes();
        kept_and_complete_.push_back(item);
      } else {
        completed_.push_back(item);
      }
    }
    next = running.items.empty() ? running_.erase(next) : std::next(next);
  }
  for (const std::shared_ptr<Inspectable>& item : launched_again) list(*item);
}

bool Inspections::give_up_kept() {
  const bool any = !kept_.empty() || !kept_and_complete_.empty();
  kept_.clear();
  kept_and_complete_.clear();
  kept_bytes_ = 0;
  return any;
}

void Inspections::resume(Inspectable& item) {
  if (item.is_waiting() && !item.listed_) list(item);
}

void Inspections::take(const std::shared_ptr<Inspectable>& item, bool last_chance, Batch& batch) {
  if (!item->is_waiting()) return;
  if (item->is_out_of_reach(last_chance)) {
    // Each sweep is paid for by the entries that were added since the last.
    if (put_off_.size() == put_off_.capacity()) std::erase_if(put_off_, [](const auto& one) { return one.expired(); });
    if (!std::exchange(item->put_off_, true)) put_off_.push_back(item);
    return;
  }
  item->queue_.reset();
  --waiting_;
  batch.push_back(item);
}

Inspections::Batch Inspections::take(Scope scope, double now) {
  Batch batch;
  sort_out_completed(scope == Scope::everything);
  for (const std::shared_ptr<Inspectable>& item : std::exchange(kept_and_complete_, {})) take(item, true, batch);
  if (scope == Scope::everything) completed_.insert(completed_.end(), put_off_.begin(), put_off_.end());
  const bool free = inspected_ < (latest_work_items_ <= small_launch ? free_small_inspections : free_inspections);
  if (scope == Scope::released || (scope == Scope::rationed && !free && now < next_allowed_)) return batch;
  for (const std::weak_ptr<Inspectable>& entry : std::exchange(completed_, {})) {
    const std::shared_ptr<Inspectable> item = entry.lock();
    if (!item) continue;
    item->listed_ = false;
    if (item->is_waiting() && !is_complete(*item) && scope != Scope::everything) {
      list(*item);
    } else {
      take(item, scope == Scope::everything, batch);
    }
  }
  inspected_ += batch.size();
  return batch;
}

bool Inspections::take_now(Inspectable& item) {
  const bool complete = is_complete(item);
  item.queue_.reset();
  --waiting_;
  return complete;
}

void Inspections::note_time(double began, double ended) {
  if (began >= next_allowed_) next_allowed_ = began + (ended - began) / share_of_time;
}

}  // namespace cldiag::layer
