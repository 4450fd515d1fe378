#include "layer/checks/guards/padded_memory.hpp"

#include <cstring>

#include "cldiag/base/clock.hpp"
#include "layer/checks/guards/leftovers.hpp"

namespace cldiag::layer {
namespace {

// It is never destroyed, since a kernel may still run at the program's end.
Leftovers& leftovers = *new Leftovers;

class InHostMemory final : public PaddedMemory {
 public:
  InHostMemory(std::size_t bytes, ZoneSizes zones, std::size_t alignment)
      : PaddedMemory(bytes, zones.front, zones.behind),
        memory_(static_cast<char*>(operator new (front + bytes + zone, std::align_val_t{alignment}, std::nothrow)),
                [alignment](char* memory) { operator delete (memory, std::align_val_t{alignment}); }),
        start_(memory_.get() + front) {}
  ~InHostMemory() override {
    if (held_ != nullptr) leftovers.add(held_, std::move(memory_));
  }
  InHostMemory(const InHostMemory&) = delete;
  InHostMemory& operator=(const InHostMemory&) = delete;

  static std::shared_ptr<PaddedMemory> make(Session& session, const Context& context, const CreateBuffer& wanted,
                                            ZoneSizes zones, cl_mem& buffer) {
    const Driver& driver = session.driver;
    const auto made = std::make_shared<InHostMemory>(wanted.size, zones, context.devices.front()->alignment);
    if (!made->memory_ || driver.clSetMemObjectDestructorCallback == nullptr) return nullptr;
    made->write_zones(made->pattern());
    if (wanted.host != nullptr) std::memcpy(made->start_, wanted.host, wanted.size);
    const cl_mem_flags flags = (wanted.flags & ~host_pointer_flags) | CL_MEM_USE_HOST_PTR;
    Owned<cl_mem> own_buffer =
        own(session, driver.clCreateBuffer(context.get(), flags, wanted.size, made->start_, nullptr));
    // The driver uses the memory until it destroys the buffer. Callbacks run in reverse order, so this one comes last.
    if (!own_buffer) return nullptr;
    if (!keep_until_destroyed(driver, own_buffer.get(), made)) {
      if (!context.devices.front()->is_pocl() || driver.clRetainMemObject(own_buffer.get()) != CL_SUCCESS)
        return nullptr;
      made->held_ = own_buffer.get();
      leftovers.free_unused(driver);
    }
    buffer = own_buffer.release();
    return made;
  }

  std::uintptr_t address() const override { return reinterpret_cast<std::uintptr_t>(start_); }
  bool holds_reference() const override { return held_ != nullptr; }

 private:
  bool read_zones(std::string& zones) const override {
    zones.assign(start_ - front, front).append(start_ + size, zone);
    return true;
  }

  bool write_zones(const std::string& zones) const override {
    zones.copy(start_ - front, front);
    zones.copy(start_ + size, zone, front);
    return true;
  }

  std::shared_ptr<char> memory_;
  char* start_;
  cl_mem held_ = nullptr;
};

class InLargerBuffer final : public PaddedMemory {
 public:
  InLargerBuffer(std::size_t bytes, ZoneSizes zones, bool enlarged)
      : PaddedMemory(bytes, zones.front, zones.behind), enlarged_(enlarged) {}

  static std::shared_ptr<PaddedMemory> make(Session& session, const Context& context, const CreateBuffer& wanted,
                                            ZoneSizes zones, bool enlarged, cl_mem& buffer) {
    const Driver& driver = session.driver;
    const auto [front, zone] = zones;
    const auto made = std::make_shared<InLargerBuffer>(wanted.size, zones, enlarged);
    made->queue_ = session.own_queue(context, *context.devices.front());
    if (!made->queue_ || driver.clCreateSubBuffer == nullptr) return nullptr;
    const cl_mem_flags flags = enlarged ? wanted.flags & ~cl_mem_flags{CL_MEM_COPY_HOST_PTR}
                                        : CL_MEM_READ_WRITE | (wanted.flags & CL_MEM_ALLOC_HOST_PTR);
    made->whole_ =
        own(session, driver.clCreateBuffer(context.get(), flags, front + wanted.size + zone, nullptr, nullptr));
    if (!made->whole_) return nullptr;
    const bool copied =
        wanted.host == nullptr || made->queue_->write(made->whole_.get(), front, wanted.size, wanted.host);
    // This write cannot be put off until a launch needs the zones: NVIDIA's driver crashes on some uses of sub-buffers
    // whose parent no command has used.
    if (!made->write_zones(made->pattern()) || !copied) return nullptr;
    if (enlarged) {
      buffer = driver.clRetainMemObject(made->whole_.get()) == CL_SUCCESS ? made->whole_.get() : nullptr;
      return buffer != nullptr ? made : nullptr;
    }
    const cl_buffer_region middle{front, wanted.size};
    buffer = driver.clCreateSubBuffer(made->whole_.get(), wanted.flags & ~host_pointer_flags,
                                      CL_BUFFER_CREATE_TYPE_REGION, &middle, nullptr);
    return buffer != nullptr ? made : nullptr;
  }

  cl_mem whole_buffer() const override { return whole_.get(); }
  bool needs_commands() const override { return true; }
  bool is_enlarged() const override { return enlarged_; }
  bool holds_reference() const override { return enlarged_; }

  bool save_zones(const Call& call) override {
    const Driver& driver = whole_.get_deleter().session->driver;
    if (!saved_) {
      const auto room = std::make_shared<std::string>(pattern());
      if (!keep_until_destroyed(driver, whole_.get(), room)) return false;
      saved_ = room;
    }
    const std::vector<cl_event> waits = call.all_waits();
    const auto read = [&](std::size_t offset, std::size_t bytes, char* into) {
      return driver.clEnqueueReadBuffer(call.queue->get(), whole_.get(), CL_FALSE, offset, bytes, into,
                                        static_cast<cl_uint>(waits.size()), waits.empty() ? nullptr : waits.data(),
                                        nullptr) == CL_SUCCESS;
    };
    return (front == 0 || read(0, front, saved_->data())) && read(front + size, zone, saved_->data() + front);
  }

 private:
  bool read_zones(std::string& zones) const override {
    zones.resize(front + zone);
    const bool enqueued = (front == 0 || queue_->read(whole_.get(), 0, front, zones.data())) &&
                          queue_->read(whole_.get(), front + size, zone, zones.data() + front);
    return queue_->finish() && enqueued;
  }

  bool write_zones(const std::string& zones) const override {
    const bool enqueued = (front == 0 || queue_->write(whole_.get(), 0, front, zones.data())) &&
                          queue_->write(whole_.get(), front + size, zone, zones.data() + front);
    return queue_->finish() && enqueued;
  }

  std::shared_ptr<OwnQueue> queue_;
  Owned<cl_mem> whole_;
  bool enlarged_;
};

class BehindBlock final : public PaddedMemory {
 public:
  using Copy = decltype(Driver::clEnqueueSVMMemcpy);

  /// Without a function, the host reads and writes the zone itself.
  BehindBlock(const Buffer& block, std::size_t zone_bytes, std::shared_ptr<OwnQueue> queue, Copy function, bool moves)
      : PaddedMemory(block.size, 0, zone_bytes),
        end_(static_cast<char*>(block.handle) + block.size),
        queue_(std::move(queue)),
        copy_(function),
        moves_(moves) {}

  bool fill() const { return write_zones(pattern()); }
  bool needs_commands() const override { return copy_ != nullptr; }
  bool moves_when_read() const override { return moves_; }

  void retire() override {
    retired_ = true;
    // A callback has no right to wait, and the copy may need its thread.
    for (const double until = now_seconds() + 0.1; users_ > 0 && (may_block() || now_seconds() < until);)
      std::this_thread::yield();
  }

 private:
  bool copy(void* to, const void* from) const {
    ++users_;
    bool done = !retired_;
    if (done && copy_ == nullptr) std::memcpy(to, from, zone);
    if (done && copy_ != nullptr)
      done = copy_(queue_->get(), CL_TRUE, to, from, zone, 0, nullptr, nullptr) == CL_SUCCESS;
    --users_;
    return done;
  }

  bool read_zones(std::string& zones) const override {
    zones.resize(zone);
    return copy(zones.data(), end_);
  }

  bool write_zones(const std::string& zones) const override { return copy(end_, zones.data()); }

  char* end_;
  std::shared_ptr<OwnQueue> queue_;
  Copy copy_;
  bool moves_;
  std::atomic<bool> retired_ = false;
  mutable std::atomic<int> users_ = 0;
};

}  // namespace

bool keep_until_destroyed(const Driver& driver, cl_mem buffer, std::shared_ptr<const void> kept) {
  using Kept = std::shared_ptr<const void>;
  auto keeper = std::make_unique<Kept>(std::move(kept));
  const auto let_go = [](cl_mem, void* given) { delete static_cast<Kept*>(given); };
  if (driver.clSetMemObjectDestructorCallback == nullptr ||
      driver.clSetMemObjectDestructorCallback(buffer, let_go, keeper.get()) != CL_SUCCESS)
    return false;
  [[maybe_unused]] const void* const with_driver = keeper.release();
  return true;
}

bool is_in_hosts_reach(const DeviceInfo& device, const AllocateShared& block) {
  return device.cpu || (block.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
}

std::shared_ptr<PaddedMemory> PaddedMemory::make(Session& session, const Context& context, Padding padding,
                                                 const CreateBuffer& wanted, ZoneSizes zones, cl_mem& buffer) {
  if (padding == Padding::host_memory) return InHostMemory::make(session, context, wanted, zones, buffer);
  return InLargerBuffer::make(session, context, wanted, zones, padding == Padding::enlarged, buffer);
}

std::shared_ptr<PaddedMemory> PaddedMemory::behind_block(Session& session, const Buffer& block,
                                                         const AllocateShared& wanted, Function allocation) {
  const Driver& driver = session.driver;
  const DeviceInfo& device = *block.context->devices.front();
  BehindBlock::Copy copy = nullptr;
  std::shared_ptr<OwnQueue> queue;
  if (!is_in_hosts_reach(device, wanted)) {
    copy = is_extension(allocation)
               ? reinterpret_cast<BehindBlock::Copy>(
                     driver.clGetExtensionFunctionAddressForPlatform(device.platform_handle, "clEnqueueMemcpyINTEL"))
               : driver.clEnqueueSVMMemcpy;
    queue = session.own_queue(*block.context, device);
    if (copy == nullptr || !queue) return nullptr;
  }
  // Intel's runtime moves a whole shared block to whichever side touches it. While it is on the device its pages are
  // protected, so that a system call such as read() fails on them. No command of the layer may therefore touch it.
  const bool moves = allocation == Function::clSharedMemAllocINTEL && !device.cpu;
  const auto made = std::make_shared<BehindBlock>(block, wanted.extra_bytes, queue, copy, moves);
  return made->fill() ? made : nullptr;
}

PaddedMemory::PaddedMemory(std::size_t bytes, std::size_t front_bytes, std::size_t zone_bytes)
    : size(bytes), front(front_bytes), zone(zone_bytes) {
  static std::atomic<std::uint64_t> buffers{0};
  seed_ = ++buffers * 0x9E3779B97F4A7C15U;
}

// It differs by offset and by buffer, so that a kernel that copies one zone onto another still shows.
std::string PaddedMemory::pattern() const {
  std::string bytes((front + zone + sizeof seed_ - 1) / sizeof seed_ * sizeof seed_, '\0');
  char* const start = bytes.data();
  for (std::size_t at = 0; at < bytes.size(); at += sizeof seed_) {
    const std::uint64_t noise = (seed_ + at) * 6364136223846793005U;
    // No byte is 0 or 0xFF, which programs write most.
    const std::uint64_t word = ((noise ^ noise >> 29) | 0x1010101010101010U) & 0xF7F7F7F7F7F7F7F7U;
    std::memcpy(start + at, &word, sizeof word);
  }
  bytes.resize(front + zone);
  return bytes;
}

std::optional<Damage> PaddedMemory::take_damage() {
  std::string found;
  if (!read_zones(found)) return std::nullopt;
  const std::string whole = pattern();
  if (found != whole) write_zones(whole);
  const std::scoped_lock lock(mutex_);
  const std::optional<Damage> damage = compare(found, whole);
  unrepaired_.clear();
  return damage;
}

std::optional<Damage> PaddedMemory::take_saved_damage() {
  const std::scoped_lock lock(mutex_);
  const std::optional<Damage> damage = compare(*saved_, pattern());
  if (damage) unrepaired_ = *saved_;
  return damage;
}

std::optional<Damage> PaddedMemory::compare(const std::string& found, const std::string& whole) const {
  const std::string& expected = unrepaired_.empty() ? whole : unrepaired_;
  if (found == expected) return std::nullopt;
  const bool past = found.compare(front, zone, expected, front, zone) != 0;
  std::size_t first = past ? front : 0;
  std::size_t last = first + (past ? zone : front) - 1;
  while (found[first] == expected[first]) ++first;
  while (found[last] == expected[last]) --last;
  const auto offset = [&](std::size_t at) {
    return static_cast<std::int64_t>(at + (past ? size : 0)) - static_cast<std::int64_t>(front);
  };
  return Damage(offset(first), offset(last));
}

}  // namespace cldiag::layer
