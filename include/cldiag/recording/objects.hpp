// Follows the objects of a recording from call to call, and says which bytes each command reads and writes.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "cldiag/base/region.hpp"
#include "cldiag/recording/call.hpp"

namespace cldiag::recording {

struct Object {
  enum class Type : std::uint8_t { context, queue, program, kernel, buffer, image, block, sampler, event, mapping };

  Id id = 0;
  Type type = Type::context;
  Call creation;  ///< Without its data. For the event of a command, only that command's function and number.
  std::int64_t references = 1;
  /// What it keeps alive: its parent, its program, its mapped object, its queue or its context.
  std::shared_ptr<Object> owner;

  // Of a memory object.
  Object* root = nullptr;  ///< The one that holds its data; often itself.
  Region layout;           ///< All of it in its root. An image of its own counts as rows without gaps.
  std::uint64_t pixel = 1;
  std::vector<Id> parts;  ///< Its sub-buffers. Some may be gone.
  IntervalSet written;    ///< Of a root, all bytes that a command may have written.

  bool was_awaited = false;  ///< Of an event.

  /// Of a kernel, the call that last set each.
  std::map<std::uint64_t, Call> arguments;

  bool is_memory() const { return root != nullptr; }
  std::uint64_t bytes() const { return layout.runs() * layout.width; }
  bool is_out_of_order() const;
  /// Of an image, as a transfer of all of it counts.
  Numbers image_region() const { return {layout.width / pixel, layout.rows, layout.slices}; }
};

struct Bytes {
  Object* root = nullptr;
  Region region;

  explicit operator bool() const { return root != nullptr; }
  std::uint64_t count() const { return region.runs() * region.width; }
};

class Objects {
 public:
  /// Null once nothing keeps it alive.
  Object* find(Id id) const;
  Object& operator[](Id id) const;

  /// Why the call cannot come next, such as "object 7 does not exist"; empty if it can.
  std::string problem(const Call& call) const;
  void apply(const Call& call);

  // For a call that has no problem. A launch has neither.
  Bytes read_by(const Call& call) const;
  Bytes written_by(const Call& call) const;
  /// Where the data of a creation, a transfer or a map lies, counted from the host's pointer.
  Region host_side(const Call& call) const;
  /// How many bytes the call's `data` must have. Nothing for a fill, whose pattern has a size of its own.
  std::optional<std::uint64_t> data_bytes(const Call& call) const;
  /// The memory objects among the arguments of a launch.
  std::vector<Object*> memory_of(const Call& launch) const;

 private:
  struct Entry {
    std::weak_ptr<Object> object;
    std::shared_ptr<Object> held;  ///< While the program has a reference.
  };

  std::shared_ptr<Object> shared(Id id) const;
  Bytes operand(const Call& call, Key key) const;
  std::string wrong_operand(const Call& call, Key key) const;
  void lay_out(Object& object) const;
  void add(Id id, Object object);

  std::unordered_map<Id, Entry> entries_;
  std::size_t next_sweep_ = 1024;
};

/// The data of an unmap with this in its `flags` has the stale mark for each word that the host left as it was, unless
/// that word is zero. Such a word may be one that nothing has written, and so anything from the process's past.
constexpr std::uint64_t only_changes = 1;
/// False if there is no such word.
bool hide_unchanged(std::string& bytes, std::string_view before);
/// The data of an unmap, with those words taken from what the region holds.
std::string with_unchanged(const Call& unmap, std::string data, const char* base, const Region& region);

/// The bytes of a region, one run after the other.
std::string gather(const char* base, const Region& region);
void scatter(std::string_view packed, char* base, const Region& region);

}  // namespace cldiag::recording
