#include "layer/checks/recording/host_data.hpp"

#include "cldiag/evidence/stale_mark.hpp"
#include "cldiag/recording/data.hpp"
#include "cldiag/recording/files.hpp"
#include "layer/platform/memory.hpp"

namespace cldiag::layer {
namespace {

using recording::Fields;
using recording::Id;
using recording::Key;

constexpr std::size_t most_pending = 256;
constexpr const char* holds_pointers = "a recording cannot hold data with pointers to shared virtual memory";

bool is_there(const char* host, const Region& side) {
  return host != nullptr &&
         platform::is_mapped(reinterpret_cast<std::uintptr_t>(host) + side.offset, side.hull().size());
}

/// `room` takes a copy if the region has gaps.
std::string_view bytes_in(const char* host, const Region& side, std::string& room) {
  if (side.has_gaps()) return room = recording::gather(host, side);
  return {host + side.offset, side.hull().size()};
}

}  // namespace

std::string HostData::supply(Translation& translation) {
  recording::Call& call = translation.call;
  const bool has_data = !call.is(Function::clSetKernelArg) && objects_.data_bytes(call).value_or(0) > 0;
  Region side = has_data && !call.is_unmap() ? objects_.host_side(call) : Region{};
  const auto before = before_writing_.extract(call[Key::mapping]);
  if (call.is_unmap()) {
    side = mapped_[call[Key::mapping]];
    mapped_.erase(call[Key::mapping]);
    const auto map = std::ranges::find(pending_, call[Key::mapping], &Transfer::object);
    // The host cannot have used a region whose map it has not waited for.
    const bool is_untouched = map != pending_.end() && !map->is_lost;
    if (map != pending_.end()) pending_.erase(map);
    if (is_untouched) return "";
  }
  if (!has_data) return "";
  if (!is_there(translation.host, side)) return text("the host pointer of a {} is not valid", name_of(call.function));
  std::string room;
  std::string_view bytes = bytes_in(translation.host, side, room);
  std::string changes(before ? bytes : "");
  if (before && recording::hide_unchanged(changes, before.mapped())) {
    bytes = changes;
    call.set(Key::flags, recording::only_changes);
  }
  if (translator_.holds_address(bytes)) return holds_pointers;
  call.set_text(Key::data, writer_.add_data(bytes));
  constexpr std::uintptr_t page = 4096;
  if (call.lends_memory()) call.set(Key::alignment, reinterpret_cast<std::uintptr_t>(translation.host) % page);
  return "";
}

std::vector<Id> HostData::fine_blocks_of(const recording::Call& command) const {
  std::vector<Id> blocks;
  if (fine_blocks_.empty() || !is_command(command.kind())) return blocks;
  blocks = {command[Key::memory], command[Key::target]};
  for (const recording::Object* memory :
       command.is_launch() ? objects_.memory_of(command) : std::vector<recording::Object*>())
    blocks.push_back(memory->id);
  std::erase_if(blocks, [&](Id id) { return !fine_blocks_.contains(id); });
  return blocks;
}

std::vector<recording::Call> HostData::writes_before(const recording::Call& command) {
  std::vector<recording::Call> writes;
  for (const Id id : fine_blocks_of(command)) {
    if (std::ranges::find(pending_, id, &Transfer::object) != pending_.end()) continue;
    const std::string_view bytes(fine_blocks_.at(id), objects_[id].bytes());
    if (translator_.holds_address(bytes)) writer_.stop(holds_pointers);
    writes.emplace_back(Function::clEnqueueSVMMemcpy)
        .set(Key::queue, command[Key::queue])
        .set(Key::target, id)
        .set(Key::size, bytes.size())
        .set_text(Key::data, writer_.add_data(bytes));
  }
  if (!writes.empty() && objects_[command[Key::queue]].is_out_of_order())
    writes.emplace_back(Function::clEnqueueBarrierWithWaitList).set(Key::queue, command[Key::queue]);
  return writes;
}

std::vector<Interval> HostData::stale_parts(const recording::Call& map, const Region& side) const {
  std::vector<Interval> parts;
  if ((map[Key::flags] & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) == 0) return parts;
  const recording::Bytes mapped = objects_.read_by(map);
  for (std::uint64_t row = 0; row < mapped.region.runs(); ++row) {
    const Interval run = mapped.region.run(row);
    std::uint64_t at = run.begin;
    const auto add_up_to = [&](std::uint64_t end) {
      if (at < end) parts.push_back({side.run(row).begin + at - run.begin, side.run(row).begin + end - run.begin});
    };
    for (const Interval& written : mapped.root->written.all()) {
      add_up_to(std::min(written.begin, run.end));
      at = std::max(at, written.end);
    }
    add_up_to(run.end);
  }
  return parts;
}

void HostData::follow_blocks(const recording::Call& call, char* host) {
  if (call.is(Function::clSVMAlloc) && (call[Key::flags] & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0) {
    mark_stale_bytes({host, call[Key::size]});
    fine_blocks_[call[Key::made]] = host;
    objects_[call[Key::made]].written.add({0, call[Key::size]});
  }
  if (call.is(Function::clSVMFree)) fine_blocks_.erase(call[Key::memory]);
  for (const Id block : fine_blocks_of(call)) {
    std::erase_if(pending_, [&](const Transfer& one) { return one.object == block && one.queue == call[Key::queue]; });
    add({.kind = Transfer::Kind::use_of_block, .call = call[Key::call], .queue = call[Key::queue], .object = block});
  }
}

void HostData::follow(const recording::Call& call, char* host, const Region& side, bool may_be_held_back) {
  follow_blocks(call, host);
  for (const Id id : is_command(call.kind()) ? call.list(Key::waits) : std::span<const Id>()) {
    const recording::Object* event = objects_.find(id);
    queues_are_linked_ = queues_are_linked_ || event == nullptr || event->owner->id != call[Key::queue];
  }
  if (!call.is_read() && !call.is_write() && !call.is_map()) return;
  Transfer transfer{call.is_write() ? Transfer::Kind::from_host : Transfer::Kind::to_host, call[Key::call],
                    call[Key::queue], host, side};
  const auto fills_it = [&](const Transfer& other) {
    return other.kind == Transfer::Kind::to_host && other.object == 0 &&
           other.addresses().overlaps(transfer.addresses());
  };
  if (call.is_write()) {
    if (!may_be_held_back && std::ranges::none_of(pending_, fills_it)) return;
    transfer.data = call.text(Key::data);
  }
  // A read into the same memory takes the earlier data away.
  for (Transfer& other : pending_) {
    if (call.is_read() && other.object == 0 && other.addresses().overlaps(transfer.addresses())) lose(other);
  }
  transfer.is_hashed = call.gives_data();
  if (call.is_map()) {
    transfer.object = call[Key::made];
    transfer.keeps_content = (call[Key::flags] & CL_MAP_WRITE) != 0;
    transfer.stale = stale_parts(call, side);
    mapped_[transfer.object] = side;
  }
  add(std::move(transfer));
}

void HostData::add(Transfer transfer) {
  if (pending_.size() >= most_pending) {
    const auto oldest =
        std::ranges::find_if(pending_, [](const Transfer& one) { return one.kind != Transfer::Kind::use_of_block; });
    if (oldest != pending_.end()) {
      lose(*oldest);
      pending_.erase(oldest);
    }
  }
  pending_.push_back(std::move(transfer));
}

void HostData::lose(Transfer& transfer) {
  if (std::exchange(transfer.is_lost, true)) return;
  if (transfer.kind == Transfer::Kind::from_host)
    writer_.add_gap(
        "A write was recorded with the data that the host had when it was enqueued. That data may have "
        "changed before the write ran.");
  if (!transfer.stale.empty() || transfer.keeps_content)
    writer_.add_gap("The data of a mapped region may include bytes that the driver's memory held before.");
}

void HostData::lose_track() {
  for (Transfer& transfer : pending_) lose(transfer);
}

void HostData::finish(const Transfer& transfer) {
  if (transfer.is_lost || !is_there(transfer.host, transfer.side)) return;
  for (const Interval& part : transfer.stale) mark_stale_bytes({transfer.host + part.begin, part.size()});
  if (transfer.keeps_content) before_writing_[transfer.object] = recording::gather(transfer.host, transfer.side);
  std::string room;
  Fields note = Fields().set(Key::call, transfer.call);
  if (transfer.kind == Transfer::Kind::from_host) {
    const std::string data = writer_.add_data(bytes_in(transfer.host, transfer.side, room));
    if (data != transfer.data) writer_.add_note(recording::word::supplied, note.set_text(Key::data, data));
  } else if (transfer.is_hashed && transfer.stale.empty()) {
    writer_.add_note(recording::word::received,
                     note.set_text(Key::got, recording::hash_name(bytes_in(transfer.host, transfer.side, room))));
  }
}

void HostData::complete(std::span<const Completion> completions) {
  std::erase_if(pending_, [&](Transfer& transfer) {
    const auto covers = [&](const Completion& one) {
      return one.call == transfer.call || (one.queue == transfer.queue && one.with_earlier && one.call > transfer.call);
    };
    const auto may_imply = [&](const Completion& one) {
      return one.call > transfer.call && (one.queue == transfer.queue || queues_are_linked_);
    };
    const bool has_ended = std::ranges::any_of(completions, covers);
    if (has_ended) finish(transfer);
    if (!has_ended && std::ranges::any_of(completions, may_imply)) lose(transfer);
    return has_ended;
  });
}

}  // namespace cldiag::layer
