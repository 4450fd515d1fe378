// What all faults from checked kernels have in common.
#include "watch/describe/kernel_faults.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/evidence/symptom.hpp"

namespace cldiag::describe {
namespace {

using protocol::KernelFault;

bool same_line(const KernelFault& a, const KernelFault& b) {
  const auto same_site = [](const protocol::Site& x, const protocol::Site& y) {
    return x.where == y.where && x.writes == y.writes;
  };
  return a.kernel == b.kernel && same_site(a.site, b.site) &&
         std::equal(a.callers.begin(), a.callers.end(), b.callers.begin(), b.callers.end(), same_site);
}

/// Either access of a race can come first.
bool same_race(const KernelFault& a, const KernelFault& b) {
  const auto lines = [](const KernelFault& fault) {
    return std::set{fault.site.where, fault.other_site.value_or(protocol::Site{}).where};
  };
  const auto memory = [](const KernelFault& fault) {
    const std::string own = fault.object ? fault.object->name : "";
    return std::set{own, fault.other_site && !fault.other_site->object.empty() ? fault.other_site->object : own};
  };
  // One barrier between two runs of accesses would end all races between them.
  const auto runs = [](const KernelFault& fault) {
    return std::set{fault.site.run, fault.other_site.value_or(fault.site).run};
  };
  const bool same_runs = a.id / CLD_HITS == b.id / CLD_HITS && runs(a).size() == 2 && runs(a) == runs(b);
  return a.kernel == b.kernel && (lines(a) == lines(b) || same_runs) && memory(a) == memory(b);
}

/// Its pointer's origin was lost, and it went too far from any object to tell which was meant.
bool is_stray(const Fault& fault) {
  return fault.hit.fault == CLD_OUT_OF_BOUNDS && fault.hit.object == CLD_UNKNOWN_OBJECT;
}

/// A read that races with a write may come before it, and then finds its bytes unwritten.
bool follows_from(const Fault& fault, const Fault& race) {
  const KernelFault& read = *fault.event;
  const KernelFault& event = *race.event;
  if (fault.hit.fault != CLD_UNDEFINED || race.hit.fault != CLD_DATA_RACE || !event.other_site || !read.object ||
      !event.object || read.id / CLD_HITS != event.id / CLD_HITS || read.object->name != event.object->name)
    return false;
  const auto is_the_read = [&](const protocol::Site& site) { return !site.writes && site.run == read.site.run; };
  return is_the_read(event.site) || is_the_read(*event.other_site);
}

bool same_fault(const Fault& a, const Fault& b) {
  if (a.hit.fault != b.hit.fault) return false;
  if (a.hit.fault == CLD_DATA_RACE) return same_race(*a.event, *b.event);
  if (a.hit.fault == CLD_BAD_COPY) return same_line(*a.event, *b.event) && a.hit.detail == b.hit.detail;
  if (a.hit.fault == CLD_BAD_INTEGER || a.hit.fault == CLD_NOT_FINITE)
    return a.event->kernel == b.event->kernel && a.event->site.where == b.event->site.where;
  const auto name = [](const Fault& fault) {
    const protocol::MemoryObject object = fault.event->object.value_or(protocol::MemoryObject{});
    return std::pair(object.name, object.argument);
  };
  // What follows an update of undefined bytes reads them again.
  if (a.hit.fault == CLD_UNDEFINED && a.event->site.writes && a.event->kernel == b.event->kernel && name(a) == name(b))
    return true;
  if (is_stray(b) && !is_stray(a) && a.hit.size > 0) return same_line(*a.event, *b.event);
  return same_line(*a.event, *b.event) && name(a) == name(b) && (a.hit.size == 0) == (b.hit.size == 0) &&
         a.event->site.member == b.event->site.member;
}

std::vector<Fault> collect(const std::vector<protocol::Event>& events, const protocol::Counters& counters,
                           bool remarks) {
  std::vector<Fault> all;
  for (const protocol::Event& event : events) {
    const auto* fault = std::get_if<KernelFault>(&event.body);
    if (fault == nullptr || fault->hit.size() != sizeof(cld_hit) || fault->is_remark != remarks) continue;
    Fault& added = all.emplace_back(Fault{fault, {event, counters, true}});
    std::memcpy(&added.hit, fault->hit.data(), sizeof added.hit);
    added.count = added.hit.count;
  }
  // An index that leaves its object may also meet other work-items' elements, and a suppressed read gives a 0 to divide
  // by.
  const auto time = [&](const Fault& fault) {
    const auto causes_it = [&](const Fault& other) {
      const bool is_race_there = fault.hit.fault == CLD_DATA_RACE && other.hit.object == fault.hit.object;
      return other.hit.fault == CLD_OUT_OF_BOUNDS && other.hit.launch == fault.hit.launch &&
             (fault.hit.fault == CLD_BAD_INTEGER || fault.hit.fault == CLD_NOT_FINITE ||
              (is_race_there && same_line(*other.event, *fault.event))) &&
             (fault.hit.fault != CLD_BAD_INTEGER || other.hit.order < fault.hit.order);
    };
    return std::tuple(fault.hit.launch, std::ranges::any_of(all, causes_it), fault.hit.order);
  };
  std::multimap<std::tuple<cld_u64, bool, cld_u32>, const Fault*> in_order;
  for (const Fault& fault : all) in_order.emplace(time(fault), &fault);
  std::vector<Fault> merged;
  for (const auto& [when, next] : in_order) {
    const Fault& fault = *next;
    // An index that leaves the whole object says more than that it also leaves an array inside it.
    const auto outranks = [&](const Fault& other) {
      return other.hit.fault == CLD_OUT_OF_BOUNDS && same_line(*other.event, *fault.event);
    };
    if (fault.hit.fault == CLD_OUT_OF_MEMBER && std::any_of(all.begin(), all.end(), outranks)) continue;
    if (std::ranges::any_of(all, [&](const Fault& race) { return follows_from(fault, race); })) continue;
    const auto earlier =
        std::find_if(merged.begin(), merged.end(), [&](const Fault& one) { return same_fault(one, fault); });
    if (earlier == merged.end()) {
      merged.push_back(fault);
    } else {
      earlier->count += fault.count;
      for (const Fault* one : {&std::as_const(*earlier), &fault}) {
        earlier->lines.insert({one->event->site.where, one->event->other_site.value_or(one->event->site).where});
      }
      earlier->hit.spread |= fault.hit.spread;
      if (fault.hit.launch == earlier->hit.launch) earlier->hit.reach = std::max(earlier->hit.reach, fault.hit.reach);
      if (is_stray(fault)) earlier->hit.reach = UINT32_MAX;
      if ((earlier->hit.other_site & CLD_ITEM_UNKNOWN) > (fault.hit.other_site & CLD_ITEM_UNKNOWN)) {
        const cld_u32 spread = earlier->hit.spread;
        earlier->event = fault.event;
        earlier->hit = fault.hit;
        earlier->hit.spread = spread;
      }
      if (fault.hit.launch != earlier->hit.launch && !is_stray(fault)) earlier->others.push_back(fault.hit);
    }
  }
  return merged;
}

std::string calls_text(const KernelFault& fault) {
  Lines calls;
  for (const protocol::Site& caller : fault.callers)
    calls.push_back(text("from '{}' on {}", caller.function, line_text(caller.where)));
  return text("That line is in '{}', which was called {}.", fault.site.function, join(calls, ", and that "));
}

Fact fact_of(const Fault& fault) {
  switch (fault.hit.fault) {
    case CLD_OUT_OF_IMAGE:
      return image_fact(fault);
    case CLD_WRONG_CHANNELS:
      return channels_fact(fault);
    case CLD_FORBIDDEN:
      return forbidden_fact(fault);
    case CLD_DATA_RACE:
      return race_fact(fault);
    case CLD_DIVERGENCE:
      return divergence_fact(fault);
    case CLD_UNDEFINED:
      return undefined_fact(fault);
    case CLD_NO_RESULT:
      return no_result_fact(fault);
    case CLD_BAD_COPY:
      return copy_fact(fault);
    case CLD_BAD_INTEGER:
      return integer_fact(fault);
    case CLD_NOT_FINITE:
      return not_finite_fact(fault);
    default:
      return bounds_fact(fault);
  }
}

}  // namespace

std::string line_text(const protocol::SourceLine& line) {
  if (line.line == 0) return "an unknown line";
  return text("line {}{}", line.line, line.file.empty() ? "" : " of " + line.file);
}

Place Fault::place() const {
  const protocol::Site& site = event->site;
  Place found{.kernel = event->kernel,
              .launch = hit.launch,
              .file = site.where.file,
              .line = site.where.line > 0 ? std::optional(site.where.line) : std::nullopt,
              .source = site.where.text,
              .access = site.writes ? "write" : "read",
              .size = static_cast<int>(hit.bytes & 0x7FFFFFFF),
              .work_item = {hit.work_item[0], hit.work_item[1], hit.work_item[2]},
              .count = count,
              .site = context.site(),
              .stack = context.stack()};
  if (event->object) {
    found.name = event->object->name;
    found.argument = argument() != nullptr && argument()->part_of >= 0 ? argument()->part_of : event->object->argument;
  }
  return found;
}

void Fault::set_element(Place& place) const {
  if (hit.size == 0 || hit.size == CLD_UNKNOWN_SIZE) return;
  const auto offset = static_cast<std::int64_t>(hit.offset);
  const std::int64_t stride = std::max<std::int64_t>(hit.stride, 1);
  place.offset = offset;
  place.index = offset / stride - (offset % stride < 0 ? 1 : 0);
  place.length = hit.size / stride;
  // Shadow memory gives a pixel a size of its own.
  if (const Argument* image = argument(); image != nullptr && image->pixels() > 0) {
    place.offset.reset();
    place.size.reset();
  }
}

const Argument* Fault::argument() const {
  const auto index = static_cast<std::size_t>(event->object ? event->object->argument.value_or(-1) : -1);
  return event->launch && index < event->launch->arguments.size() ? &event->launch->arguments[index] : nullptr;
}

std::string Fault::element_text(const Place& place) const {
  auto index = static_cast<std::uint64_t>(place.index.value_or(0));
  const Argument* image = argument();
  if (image == nullptr || image->pixels() == 0) return text("element {}", place.index.value_or(0));
  Lines coordinates;
  for (std::size_t d = 0; d < (image->image_shape[2] > 1 ? 3U : 2U); index /= image->image_shape.at(d++))
    coordinates.push_back(text("{}", index % image->image_shape.at(d)));
  return text("pixel ({})", join(coordinates, ", "));
}

std::string Fault::subject() const {
  const std::string where = event->written_at.empty() ? "" : text(" (the lambda at {})", event->written_at);
  return text("Kernel '{}'{}, launch {},", event->kernel, where, hit.launch);
}

std::string Fault::work_item() const {
  return text("({}, {}, {})", hit.work_item[0], hit.work_item[1], hit.work_item[2]);
}

std::string Fault::suppression_text() const {
  return count == 1 ? "cldiag suppressed the access."
                    : text("That was the first of {} bad accesses there. cldiag suppressed them.",
                           count_text(static_cast<double>(count)));
}

std::string Fault::object_text() const {
  const std::optional<protocol::MemoryObject>& object = event->object;
  if (!object) return "memory";
  if (const Argument* part = argument(); part != nullptr && part->part_of >= 0)
    return text("the memory behind the pointer at byte {} of {}", part->offset_in_whole,
                argument_text(part->part_of, object->name));
  if (object->argument) return argument_text(*object->argument, object->name);
  if (hit.object == CLD_BLOCK_OBJECT) return "a block of shared memory that it reached through a pointer in memory";
  return object->name.empty() ? "a literal or a function's result"
                              : text("the {} variable '{}'", name_of(object->space), object->name);
}

std::vector<Fact> kernel_faults(const std::vector<protocol::Event>& events, const protocol::Counters& counters,
                                bool remarks) {
  constexpr std::size_t most_others = 3;
  std::vector<Fact> facts;
  std::set<std::uint64_t> shown_launches;
  for (const Fault& fault : collect(events, counters, remarks)) {
    Fact& fact = facts.emplace_back(fact_of(fault));
    fact.place.callers = fault.context.callers();
    fact.place.callers.push_back(fault.event->site.function);
    for (const protocol::Site& caller : fault.event->callers) fact.place.callers.push_back(caller.function);
    if (fault.event->site.where.line == 0)
      fact.details.emplace_back(
          "The module does not say which line that is. Build it with -g, and if need be with -O0.");
    if (!fault.event->callers.empty()) fact.details.push_back(calls_text(*fault.event));
    for (std::size_t i = 0; i < std::min(fault.others.size(), most_others) && fault.hit.fault == CLD_OUT_OF_BOUNDS;
         ++i) {
      const cld_hit& other = fault.others[i];
      fact.details.push_back(text("It also happened from launch {} on, at byte offset {} of {}.", other.launch,
                                  static_cast<std::int64_t>(other.offset),
                                  counted(static_cast<double>(other.size), "byte")));
    }
    if (fault.event->launch && shown_launches.insert(fault.hit.launch).second)
      append(fact.details, fault.context.launch_lines(*fault.event->launch));
  }
  return facts;
}

}  // namespace cldiag::describe
