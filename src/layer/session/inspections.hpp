// When the layer reads back what kernels may have left: guard zones, and the records of checked kernels.
#pragma once

#include <deque>

#include "layer/tracker/objects.hpp"

namespace cldiag::layer {

class Inspectable : public std::enable_shared_from_this<Inspectable> {
 public:
  virtual ~Inspectable() = default;
  /// Called without the session's lock.
  virtual void inspect() = 0;
  /// Whether reading it now would disturb the program. With `last_chance` it is about to go away.
  virtual bool is_out_of_reach(bool /*last_chance*/) const { return false; }
  /// The memory that keeping it alive keeps from being freed.
  virtual std::uint64_t held_bytes() const { return 0; }

  /// Whether it has been in a launch since it was last inspected.
  bool is_waiting() const { return queue_ != nullptr; }

 private:
  friend class Inspections;

  std::shared_ptr<Queue> queue_;
  std::uint64_t last_launch_ = 0;
  bool listed_ = false;
  bool put_off_ = false;
};

/// Damage stays until it is read, so an inspection that is put off only widens the range of suspect launches. Every
/// operation takes constant time on average, however many buffers there are.
class Inspections {
 public:
  using Batch = std::vector<std::shared_ptr<Inspectable>>;

  enum class Scope : std::uint8_t {
    released,    ///< What the program has released, and whose launches are complete.
    rationed,    ///< All whose launches are complete, unless inspections have taken their share of the time.
    complete,    ///< All whose launches are complete.
    everything,  ///< The program is about to exit.
  };

  void note_launch(Inspectable& item, const std::shared_ptr<Queue>& queue, const Launch& launch);
  /// Keeps an item alive that its owner lets go of, until it has been inspected. False if another had to be given up
  /// for it.
  bool keep(const std::shared_ptr<Inspectable>& item);

  /// Lets go of the items that are kept while their launches run. They stay counted as waiting. False if there are
  /// none.
  bool give_up_kept();
  /// The item may be in reach again.
  void resume(Inspectable& item);

  /// Takes an item off the lists. Returns whether its launches are complete.
  bool take_now(Inspectable& item);
  /// Takes what is due off the lists.
  Batch take(Scope scope, double now);
  /// The time that a batch took counts against the next ones.
  void note_time(double began, double ended);
  std::uint64_t waiting() const { return waiting_; }

 private:
  struct Running {
    std::shared_ptr<Queue> queue;
    std::deque<std::pair<std::uint64_t, std::weak_ptr<Inspectable>>> items;
  };

  static bool is_complete(const Inspectable& item) { return item.last_launch_ <= item.queue_->completed_launch; }
  void list(Inspectable& item);
  void sort_out_completed(bool all);
  void take(const std::shared_ptr<Inspectable>& item, bool last_chance, Batch& batch);

  std::map<std::uint64_t, Running> running_;
  std::vector<std::weak_ptr<Inspectable>> completed_;
  std::vector<std::weak_ptr<Inspectable>> put_off_;
  std::map<const Inspectable*, std::shared_ptr<Inspectable>> kept_;
  Batch kept_and_complete_;
  std::uint64_t kept_bytes_ = 0;
  std::uint64_t waiting_ = 0;
  std::uint64_t inspected_ = 0;
  std::uint64_t latest_work_items_ = 0;
  double next_allowed_ = 0;
};

}  // namespace cldiag::layer
