#pragma once

#include <deque>
#include <unordered_map>

#include "layer/tracker/call.hpp"

namespace cldiag::layer {

/// Follows what exists in the program: its objects, their references and arguments, and which commands are complete.
/// It never calls the driver.
class Tracker {
 public:
  /// A handle is recognised for this many releases after its own.
  static constexpr std::size_t remembered_releases = 8192;

  /// Looks up the call's handles, and gives a launch its record.
  void begin(Call& call);
  /// Returns the objects of which this call is the program's last release. That is noted before the driver gets the
  /// call, since the driver may give the address to a new object at once.
  std::vector<std::shared_ptr<Object>> release(Call& call);
  /// Drops what a released object holds, once the observers have seen it.
  static void let_go(Object& object);
  /// Takes in what a call did, and adds the objects in `call.created`.
  void end(Call& call);

  /// Once nothing needs the record of the call's launch any more.
  static void recycle_launch(Call& call);

  /// For a check that reports on a launch long after its call.
  static const std::shared_ptr<const IssuedLaunch>& issued(const Call& call);

  /// Gives it a new number.
  void set_source(Program& program, ProgramSource source);

  /// Released objects are found too.
  template <Handle H>
  std::shared_ptr<typename Tracked<H>::As> find(H handle) const {
    using As = typename Tracked<H>::As;
    const auto found = objects_.find(handle);
    if (found == objects_.end() || found->second->type != As::object_type) return nullptr;
    return std::static_pointer_cast<As>(found->second);
  }

  /// The block of shared memory that holds this address, even if it has been freed.
  std::shared_ptr<Buffer> block_at(const void* pointer) const;
  /// The addresses of all such blocks, in ascending order.
  std::vector<Interval> block_addresses() const;
  std::uint64_t block_changes() const { return block_changes_; }
  /// Fills in what the argument's address leads into, and returns that block.
  std::shared_ptr<Buffer> look_up_pointer(Argument& argument) const;

  /// Whether the handle is certainly a released one's, and not that of an object that the tracker has not seen.
  bool is_released(const Object& object) const;
  /// Whether a handle that is not found was never returned by any call.
  bool knows_all_handles() const { return !unseen_objects_ && released_.size() < remembered_releases; }
  /// Extension functions enqueue commands that the tracker does not see.
  bool has_unseen_commands() const { return unseen_commands_; }
  bool has_unseen_objects() const { return unseen_objects_; }
  /// Whether a value may be the handle of a memory object that the tracker does not know.
  bool may_be_unknown_object(const Kernel& kernel, const Argument& argument) const;
  bool has_unseen_launches() const { return unseen_launches_; }
  /// The first extension function that the program has fetched and that could do anything; empty if there is none.
  const std::string& unknown_extension() const { return unknown_extension_; }
  /// The program has fetched a function whose calls will not come through the layer.
  void note_extension(std::string_view name);
  /// The program has used an object that it made before the layer was there.
  bool began_late() const { return began_late_; }
  bool has_unset_user_event() const { return unset_user_events_ > 0; }
  bool user_event_failed() const { return user_event_failed_; }
  bool has_mapped() const { return has_mapped_; }
  bool had_context() const { return had_context_; }
  std::uint64_t launches() const { return launches_; }
  std::uint64_t commands() const { return commands_; }
  const std::string& latest_kernel() const { return latest_kernel_; }

  /// The device has failed. From here on no launch counts as complete, and the layer makes no calls of its own.
  void lose_device() { device_lost_ = true; }
  bool device_lost() const { return device_lost_; }

 private:
  void look_up(HandleUse& use) const;
  void add(const Call& call, const std::shared_ptr<Object>& object);
  void note_query(Call& call, const Query& query);

  // shared_memory.cpp
  void add_block(const std::shared_ptr<Buffer>& block);
  std::vector<std::shared_ptr<Object>> free_blocks(const FreeShared& freed);
  void look_up_uses(Transfer& transfer) const;
  void look_up_pointers(Kernel& kernel) const;

  // mapped_regions.cpp
  void look_up_mapping(const Call& call, Unmap& unmap) const;
  void note_mapping(const Call& call);

  // sources.cpp
  void note_build(const Call& call, Build& build);
  static void specialise(const Call& call, const Specialise& given);
  void end_build(const Call& call, const Build& build);
  void link(const Call& call, const Build& build);

  // kernels.cpp
  void look_up_argument(const Call& call, SetArgument& argument) const;
  void set_argument(Kernel& kernel, const SetArgument& given) const;
  void begin_launch(Call& call, const NDRange& range);

  // commands.cpp
  void note_flushes(const Call& call);
  static void place_in_order(Call& call);
  static void note_destructors(const Call& call);
  static void note_waits(const Call& call);
  void note_submission(Call& call);
  void note_completion(const Call& call) const;

  std::unordered_map<const void*, std::shared_ptr<Object>> objects_;
  std::deque<std::pair<const void*, std::uint64_t>> released_;
  std::map<std::uintptr_t, std::shared_ptr<Buffer>> blocks_;  ///< By their addresses.
  std::deque<std::shared_ptr<Buffer>> freed_blocks_;
  std::uint64_t last_id_ = 0;
  std::uint64_t launches_ = 0;
  std::uint64_t commands_ = 0;
  std::uint64_t sources_ = 0;
  std::uint64_t block_changes_ = 0;
  std::string latest_kernel_;
  std::uint64_t latest_kernel_id_ = 0;
  int unset_user_events_ = 0;
  bool user_event_failed_ = false;
  bool unseen_commands_ = false;
  bool unseen_objects_ = false;
  bool unseen_launches_ = false;
  std::string unknown_extension_;
  bool began_late_ = false;
  bool had_context_ = false;
  bool has_mapped_ = false;
  bool device_lost_ = false;
};

}  // namespace cldiag::layer
