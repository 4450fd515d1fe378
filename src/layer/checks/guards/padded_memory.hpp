#pragma once

#include "layer/checks/guards/zone_budget.hpp"
#include "layer/session/own_work.hpp"

namespace cldiag::layer {

/// How a buffer gets room before and after it.
enum class Padding : std::uint8_t {
  none,
  host_memory,  ///< A CPU driver works in memory that the layer has allocated, with CL_MEM_USE_HOST_PTR.
  sub_buffer,   ///< The program's buffer is a sub-buffer in the middle of a larger one.
  zone_behind,  ///< It is a sub-buffer at the start of a larger one, and has no zone before it.
  enlarged,     ///< It is itself larger than the program asked for, and has no zone before it.
};

/// The offsets, from the buffer's start, of the first and the last changed byte of a zone.
using Damage = std::pair<std::int64_t, std::int64_t>;

/// Holds `kept` until the driver has destroyed the buffer. False where the driver takes no destructor callback.
bool keep_until_destroyed(const Driver& driver, cl_mem buffer, std::shared_ptr<const void> kept);

/// Whether the host can reach the zone of such a block of shared memory without a command.
bool is_in_hosts_reach(const DeviceInfo& device, const AllocateShared& block);

/// The memory of one buffer, between two guard zones that hold a pattern. Unless it is enlarged, the program gets a
/// real buffer of the size that it asked for, so the driver itself checks every transfer. Called without the session's
/// lock.
class PaddedMemory {
 public:
  /// Makes the program's buffer too, and leaves it in `buffer`. Null if memory is short.
  static std::shared_ptr<PaddedMemory> make(Session& session, const Context& context, Padding padding,
                                            const CreateBuffer& wanted, ZoneSizes zones, cl_mem& buffer);

  /// The zone behind a block of shared memory that was allocated with room for it.
  static std::shared_ptr<PaddedMemory> behind_block(Session& session, const Buffer& block, const AllocateShared& wanted,
                                                    Function allocation);

  PaddedMemory(std::size_t bytes, std::size_t front_bytes, std::size_t zone_bytes);
  virtual ~PaddedMemory() = default;

  /// Repairs what it finds, or later kernels would take the blame.
  std::optional<Damage> take_damage();
  /// Has the zones read on the program's queue, before this command of the program's. It does not wait.
  virtual bool save_zones(const Call& /*call*/) { return false; }
  /// From what that has read. The zones stay as they are, and their damage does not count again.
  std::optional<Damage> take_saved_damage();
  /// Whether a look at the zones waits for the driver.
  virtual bool needs_commands() const { return false; }
  /// Whether such a look moves the memory between the device and the host.
  virtual bool moves_when_read() const { return false; }
  /// The memory is about to be freed, and must not be read again.
  virtual void retire() {}
  /// The buffer's start in host memory, or 0.
  virtual std::uintptr_t address() const { return 0; }
  /// Sub-buffers do not nest, so those of a sub-buffer have to be cut from this one. Null where there is no such need.
  virtual cl_mem whole_buffer() const { return nullptr; }
  /// The whole buffer is the program's own.
  virtual bool is_enlarged() const { return false; }
  /// Whether the driver's count of references to the buffer includes one that the program did not make.
  virtual bool holds_reference() const { return false; }

  const std::size_t size;
  const std::size_t front;  ///< The sizes of the two zones.
  const std::size_t zone;

 protected:
  /// Both zones, the front one first.
  std::string pattern() const;
  virtual bool read_zones(std::string& zones) const = 0;
  virtual bool write_zones(const std::string& zones) const = 0;

  std::shared_ptr<std::string> saved_;  ///< The driver writes it.

 private:
  std::optional<Damage> compare(const std::string& found, const std::string& whole) const;

  std::uint64_t seed_;
  std::string unrepaired_;  ///< What the zones hold, if that is not their pattern.
  std::mutex mutex_;        ///< For that.
};

}  // namespace cldiag::layer
