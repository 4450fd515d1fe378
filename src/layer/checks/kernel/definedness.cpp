#include "layer/checks/kernel/definedness.hpp"

namespace cldiag::layer {
namespace {

constexpr std::size_t most_intervals = 4096;
constexpr std::size_t most_later_writes = 256;
constexpr std::size_t most_history = 6;

std::size_t bytes_of_bits(std::uint64_t size) { return (size + 63) / 64 * 8; }

/// A byte of bits that a write covers only in part counts as defined.
Interval in_bits(const Interval& run, const PartlyDefined& state) {
  return {run.begin / 8, (std::min(run.end, state.size) + 7) / 8};
}

std::uint64_t defined_start_of(const PartlyDefined& state) {
  std::uint64_t end = state.filled_end;
  for (const Interval& run : state.by_host.all()) {
    if (run.begin > end) break;
    end = std::max(end, run.end);
  }
  return end;
}

/// Whether `by_host` lacks some of what is known.
bool needs_bits(const PartlyDefined& state) { return state.bits || state.filled_end % 8 != 0; }

/// Counted from the start of the whole buffer, or as shadow memory counts an image.
Interval all_of(const Buffer& buffer) {
  if (buffer.kind != Buffer::Kind::image) return {buffer.origin, buffer.origin + buffer.size};
  return {0, CLD_PIXEL_BYTES * buffer.shape[0] * buffer.shape[1] * buffer.shape[2]};
}

Region region_of(const Box& box, const Buffer& image) {
  const std::size_t row = CLD_PIXEL_BYTES * image.shape[0];
  const std::size_t slice = row * image.shape[1];
  return {.offset = CLD_PIXEL_BYTES * box.origin[0] + row * box.origin[1] + slice * box.origin[2],
          .width = CLD_PIXEL_BYTES * box.size[0],
          .rows = box.size[1],
          .row_pitch = row,
          .slices = box.size[2],
          .slice_pitch = slice};
}

std::vector<Interval> bytes_used(const MemoryUse& use) {
  const Buffer& buffer = *use.buffer;
  if (buffer.kind == Buffer::Kind::image ? !use.box : !use.region) return {all_of(buffer)};
  const Region region = use.box ? region_of(*use.box, buffer) : *use.region;
  if (region.rows * region.slices > most_intervals)
    return {{buffer.origin + region.offset, buffer.origin + region.end()}};
  std::vector<Interval> runs;
  for (std::size_t i = 0; i < region.rows * region.slices; ++i) {
    const std::size_t start =
        buffer.origin + region.offset + i / region.rows * region.slice_pitch + i % region.rows * region.row_pitch;
    runs.push_back({start, start + region.width});
  }
  return runs;
}

bool is_one_run(const MemoryUse& use) {
  return use.buffer && !use.box && use.region && use.region->rows * use.region->slices == 1;
}

/// An extension has made it, and it may be another view of a buffer, or a way to launch a kernel unseen.
bool uses_unknown_object(const Tracker& tracker, const Call& call) {
  if (const auto* transfer = std::get_if<Transfer>(&call.details))
    return std::ranges::any_of(transfer->uses,
                               [](const MemoryUse& use) { return use.handle != nullptr && !use.buffer && use.writes; });
  if (call.kind != CallKind::launch) return false;
  return !call.launch || std::ranges::any_of(call.launch->arguments, [&](const Argument& argument) {
    return tracker.may_be_unknown_object(*call.kernel, argument);
  });
}

/// Properties and a vendor's flags can make it another interface's memory, or give it an address for kernels.
bool starts_undefined(const Call& call, const Buffer& made) {
  const auto are_plain = [](cl_mem_flags flags) {
    return (flags & ~(access_flags | host_access_flags | CL_MEM_ALLOC_HOST_PTR)) == 0;
  };
  if (const auto* wanted = std::get_if<CreateBuffer>(&call.details))
    return are_plain(wanted->flags) && !wanted->has_properties;
  if (const auto* wanted = std::get_if<CreateImage>(&call.details)) {
    const cl_image_desc description = wanted->description.value_or(cl_image_desc{});
    return are_plain(wanted->flags) && call.function != Function::clCreateImageWithProperties &&
           description.buffer == nullptr && description.num_mip_levels <= 1 && description.num_samples <= 1;
  }
  return made.kind == Buffer::Kind::shared_block && !made.host_access;
}

void remember(PartlyDefined& state, PartlyDefined::Write write) {
  const auto repeats = [&](const PartlyDefined::Write& one) { return one.what == write.what; };
  if (state.history.size() < most_history && std::none_of(state.history.begin(), state.history.end(), repeats))
    state.history.push_back(std::move(write));
}

}  // namespace

std::shared_ptr<PartlyDefined> Definedness::state_of(const Buffer* buffer) const {
  const auto found = buffer != nullptr ? states_.find(buffer->id) : states_.end();
  return found != states_.end() && !found->second->by_host.covers({0, found->second->size}) ? found->second : nullptr;
}

void Definedness::define(const Buffer& buffer, const std::vector<Interval>& bytes) {
  const std::shared_ptr<PartlyDefined> state = state_of(&buffer);
  if (!state) return;
  for (const Interval& run : bytes) {
    if (state->bits && !state->by_host.covers(run)) state->later.push_back({run.begin, std::min(run.end, state->size)});
    state->by_host.add(run);
  }
  state->by_host.coarsen(most_intervals);
  if (state->later.size() > most_later_writes) state->by_host.add({0, state->size});
  if (state->by_host.covers({0, state->size})) state->bits.reset();
}

void Definedness::settle(const Buffer& buffer, PartlyDefined& state, const protocol::SettledBuffer& settled) {
  state.has_padding = state.has_padding || settled.leaves_padding;
  if (settled.defined_start <= defined_start_of(state)) return;
  // If there are bits after all, another thread has just made them.
  define(buffer, {{0, state.bits ? settled.defined_start : settled.defined_start / 8 * 8}});
  state.filled_end = settled.defined_start;
}

void Definedness::note_write(const Call& call, const MemoryUse& use, const MemoryUse* source) {
  const std::shared_ptr<PartlyDefined> state = state_of(use.buffer.get());
  if (!state) return;
  std::vector<Interval> bytes = bytes_used(use);
  if (bytes.empty()) return;
  const std::shared_ptr<PartlyDefined> from = source != nullptr ? state_of(source->buffer.get()) : nullptr;
  const Interval whole{bytes.front().begin, bytes.back().end};
  const bool copies_undefined = from && !from->lost_bits && is_one_run(*source) && is_one_run(use) &&
                                !from->by_host.covers(bytes_used(*source).front());
  state->has_padding = !use.box && (state->has_padding || bytes.size() > 1 || (from && from->has_padding));
  remember(*state, {{call.function, "", whole, copies_undefined}, session_.tracker.launches(), platform::cheap_site()});
  if (copies_undefined && (!needs_bits(*from) || copies_bits(call, std::get<Transfer>(call.details)))) {
    const Interval read = bytes_used(*source).front();
    bytes.clear();
    for (const Interval& run : from->by_host.all()) {
      if (run.overlaps(read))
        bytes.push_back({std::max(run.begin, read.begin) - read.begin + whole.begin,
                         std::min(run.end, read.end) - read.begin + whole.begin});
    }
  }
  define(*use.buffer, bytes);
}

bool Definedness::copies_bits(const Call& call, const Transfer& transfer) const {
  if (transfer.uses.size() != 2 || !call.queue || !call.queue->in_order || !session_.device_usable()) return false;
  const auto fits = [&](const MemoryUse& use) {
    if (!is_one_run(use) || !state_of(use.buffer.get()) || use.region->end() > use.buffer->size) return false;
    const Interval run = bytes_used(use).front();
    return run.begin % 8 == 0 && run.size() % 8 == 0;
  };
  return fits(transfer.uses[0]) && fits(transfer.uses[1]) && needs_bits(*state_of(transfer.uses[0].buffer.get()));
}

// It goes before the program's copy, whose event then stands for both.
void Definedness::copy_bits(const Call& call, const Transfer& transfer) {
  session_.defer([this, &call, &transfer, from = state_of(transfer.uses[0].buffer.get()),
                  to = state_of(transfer.uses[1].buffer.get())] {
    Preamble preamble(session_, *call.queue);
    const Interval read = bytes_used(transfer.uses[0]).front();
    const std::shared_ptr<_cl_mem> source = prepare(*from, preamble);
    const std::shared_ptr<_cl_mem> target = prepare(*to, preamble);
    if (source && target &&
        session_.driver.clEnqueueCopyBuffer(call.queue->get(), source.get(), target.get(), read.begin / 8,
                                            bytes_used(transfer.uses[1]).front().begin / 8, read.size() / 8,
                                            static_cast<cl_uint>(call.wait_list.size()), call.wait_list.data(),
                                            nullptr) == CL_SUCCESS)
      return;
    const Session::Lock lock(session_);
    define(*transfer.uses[1].buffer, bytes_used(transfer.uses[1]));
  });
}

// A launch that waits for a user event has its bits already, and this write may run before it.
void Definedness::set_bits_at_once(const Call& call, const MemoryUse& use) {
  const std::shared_ptr<PartlyDefined> state = state_of(use.buffer.get());
  const std::vector<Interval> runs = state && state->bits ? bytes_used(use) : std::vector<Interval>();
  if (runs.empty() || runs.front().begin >= state->size) return;
  const Interval part{runs.front().begin / 8, (std::min(runs.back().end, state->size) + 7) / 8};
  session_.defer([this, &call, part, bits = state->bits] {
    constexpr cl_uchar defined = 0xFF;
    session_.driver.clEnqueueFillBuffer(call.queue->get(), bits.get(), &defined, 1, part.begin, part.size(),
                                        static_cast<cl_uint>(call.wait_list.size()), call.wait_list.data(), nullptr);
  });
}

void Definedness::before_call(const Call& call) {
  const Transfer* transfer = std::get_if<Transfer>(&call.details);
  if (transfer == nullptr || call.misused) return;
  if (copies_bits(call, *transfer)) return copy_bits(call, *transfer);
  if (!session_.tracker.has_unset_user_event() || !call.queue || !session_.device_usable()) return;
  for (const MemoryUse& use : transfer->uses) {
    if (use.writes && use.buffer) set_bits_at_once(call, use);
  }
}

void Definedness::after_call(const Call& call) {
  unseen_writes_ = unseen_writes_ || (call.code == CL_SUCCESS && uses_unknown_object(session_.tracker, call));
  for (const std::shared_ptr<Object>& object : call.created) {
    const auto* buffer = dynamic_cast<const Buffer*>(object.get());
    if (buffer == nullptr) continue;
    if (buffer->context && starts_undefined(call, *buffer)) {
      states_[buffer->id] = std::make_shared<PartlyDefined>(
          PartlyDefined{all_of(*buffer).size(), buffer->context, buffer->kind == Buffer::Kind::shared_block});
    }
    if (buffer->kind == Buffer::Kind::image && buffer->parent) define(*buffer->parent, {{0, buffer->root().size}});
    if (const auto state = buffer->kind == Buffer::Kind::sub_buffer ? state_of(buffer->parent.get()) : nullptr)
      states_[buffer->id] = state;
  }
  const Transfer* transfer = call.code == CL_SUCCESS ? std::get_if<Transfer>(&call.details) : nullptr;
  for (std::size_t i = 0; transfer != nullptr && i < transfer->uses.size(); ++i) {
    const bool is_copy = i == 1 && !transfer->uses[0].writes;
    if (transfer->uses[i].writes) note_write(call, transfer->uses[i], is_copy ? transfer->uses.data() : nullptr);
  }
}

void Definedness::forget(const Object& object) { states_.erase(object.id); }

void Definedness::give_way(const Context& context) {
  for (const auto& [id, state] : states_) {
    if (state->context.get() != &context || !state->bits) continue;
    state->bits.reset();
    state->lost_bits = true;
  }
}

ArgumentStates Definedness::look_up(Launch& launch, const std::vector<std::shared_ptr<Buffer>>& buffers) {
  if (has_unseen_writes()) states_.clear();
  ArgumentStates states(launch.arguments.size());
  for (std::size_t i = 0; i < states.size() && i < buffers.size(); ++i) {
    states[i] = state_of(buffers[i].get());
    Argument& argument = launch.arguments[i];
    argument.has_undefined_bytes = states[i] != nullptr;
    const bool has_start = states[i] && argument.kind == ArgumentKind::buffer && buffers[i]->origin == 0 &&
                           buffers[i]->kind != Buffer::Kind::image;
    argument.defined_start = has_start ? std::optional(defined_start_of(*states[i])) : std::nullopt;
    argument.has_bits = has_start && states[i]->bits;
  }
  return states;
}

void Definedness::note_launch(const Call& call, const std::vector<std::shared_ptr<Buffer>>& buffers,
                              const protocol::KernelInterface* interface, const std::set<std::uint32_t>& followed,
                              const protocol::SettledBuffers& settled) {
  const Kernel& kernel = *call.kernel;
  for (std::uint32_t i = 0; i < buffers.size(); ++i) {
    const Buffer* buffer = buffers[i].get();
    const std::shared_ptr<PartlyDefined> state = state_of(buffer);
    if (!state || (interface != nullptr ? !interface->written.contains(i) : (buffer->flags & CL_MEM_READ_ONLY) != 0))
      continue;
    const bool is_settled = interface != nullptr && settled.contains(i);
    if (is_settled) settle(*buffer, *state, settled.at(i));
    is_settled || followed.contains(i) ? remember(*state, {{call.function, kernel.name}, call.launch->number})
                                       : define(*buffer, {all_of(*buffer)});
  }
  // Pointers in memory can lead a kernel into any block of shared memory.
  const auto is_shared = [](const Argument& argument) { return argument.kind == ArgumentKind::shared_pointer; };
  const std::vector<Argument>& arguments = call.launch->arguments;
  const bool follows_pointers =
      (!kernel.exec_info.empty() || std::any_of(arguments.begin(), arguments.end(), is_shared)) &&
      (interface == nullptr || interface->follows_pointers);
  for (const auto& [id, state] : follows_pointers ? states_ : decltype(states_)()) {
    if (state->is_shared) state->by_host.add({0, state->size});
  }
}

std::shared_ptr<_cl_mem> Definedness::make_bits(const PartlyDefined& state, const std::vector<Interval>& defined,
                                                std::uint64_t filled_end, const Queue& queue) {
  // To send a GPU a megabyte takes ten times as long as to fill it there.
  constexpr std::size_t least_filled = 64 << 10;
  constexpr std::size_t most_fills = 16;
  const std::size_t bytes = bytes_of_bits(state.size);
  const Interval last_byte{filled_end / 8, (filled_end + 7) / 8};
  const auto last_bits = static_cast<cl_uchar>((1U << filled_end % 8) - 1);
  const bool is_filled = [&] {
    const Session::Lock lock(session_);
    return bytes >= least_filled && defined.size() <= most_fills && !queue.device->cpu && session_.may_await_commands();
  }();
  if (const std::shared_ptr<OwnQueue> own = is_filled ? session_.own_queue(*state.context, *queue.device) : nullptr) {
    std::shared_ptr<_cl_mem> bits = own_buffer(session_, state.context, bytes);
    const auto set = [&](const Interval& run) { return own->fill(bits.get(), in_bits(run, state), 0xFF); };
    const bool enqueued = bits && own->fill(bits.get(), {0, bytes}, 0) &&
                          (last_bits == 0 || own->fill(bits.get(), last_byte, last_bits)) &&
                          std::ranges::all_of(defined, set);
    return own->finish() && enqueued ? bits : nullptr;
  }
  std::string content(bytes, '\0');
  content.replace(last_byte.begin, last_byte.size(), last_byte.size(), static_cast<char>(last_bits));
  for (const Interval& run : defined) {
    const Interval part = in_bits(run, state);
    content.replace(part.begin, part.size(), part.size(), '\xFF');
  }
  return own_buffer(session_, state.context, bytes, content.data());
}

std::shared_ptr<_cl_mem> Definedness::prepare(PartlyDefined& state, Preamble& preamble) {
  std::vector<Interval> runs;
  std::shared_ptr<_cl_mem> bits;
  std::uint64_t filled_end = 0;
  {
    const Session::Lock lock(session_);
    if (state.lost_bits || (!state.bits && bytes_of_bits(state.size) > spare_bytes(*state.context))) return nullptr;
    bits = state.bits;
    filled_end = state.filled_end;
    const std::size_t done = preamble.queue.in_order ? state.applied[preamble.queue.id] : 0;
    runs = bits ? std::vector(state.later.begin() + static_cast<std::ptrdiff_t>(done), state.later.end())
                : state.by_host.all();
  }
  if (bits) {
    const auto set = [&](const Interval& run) { return preamble.fill(bits.get(), in_bits(run, state), 0xFF); };
    if (!std::all_of(runs.begin(), runs.end(), set)) return nullptr;
    const Session::Lock lock(session_);
    state.applied[preamble.queue.id] = std::min(state.applied[preamble.queue.id] + runs.size(), state.later.size());
    return bits;
  }
  bits = make_bits(state, runs, filled_end, preamble.queue);
  const Session::Lock lock(session_);
  if (state.bits || !bits) return state.bits;
  // Another thread may have written meanwhile.
  if (runs != state.by_host.all()) state.later = state.by_host.all();
  if (filled_end != state.filled_end) state.later.push_back({0, state.filled_end});
  return state.bits = bits;
}

std::vector<Interval> read_defined(const OwnQueue& queue, cl_mem bits, std::uint64_t size) {
  std::vector<std::uint8_t> content(bytes_of_bits(size));
  const bool enqueued = queue.read(bits, 0, content.size(), content.data());
  if (!queue.finish() || !enqueued) return {};
  IntervalSet defined;
  for (std::uint64_t byte = 0; byte < size && defined.all().size() < 64;) {
    const std::uint8_t eight = content[byte / 8];
    const std::uint64_t next = byte + (eight == 0 || eight == 0xFF ? 8 : 1);
    if ((eight >> byte % 8 & 1) != 0) defined.add({byte, std::min(next, size)});
    byte = next;
  }
  return defined.all();
}

}  // namespace cldiag::layer
