// Data races, and barriers that only some work-items reach.
#include <bit>

#include "cldiag/base/numbers.hpp"
#include "watch/describe/kernel_faults.hpp"

namespace cldiag::describe {
namespace {

using protocol::AccessKind;
using protocol::Site;

/// The widest sub-groups that run in lock-step have this many work-items.
constexpr cld_u32 widest_lock_step = 64;

struct Side {
  const Site& site;
  std::vector<std::uint64_t> item;  ///< Empty where it is not known.

  bool is_copy() const { return site.member.starts_with("async_"); }
  std::string actor() const {
    return is_copy()      ? "an asynchronous copy"
           : item.empty() ? "another work-item"
                          : text("work-item ({}, {}, {})", item[0], item[1], item[2]);
  }
  std::string verb() const {
    return site.kind == AccessKind::atomic   ? "accessed it atomically"
           : site.kind == AccessKind::update ? "updated it"
           : site.writes                     ? "wrote it"
                                             : "read it";
  }
};

std::vector<std::uint64_t> other_item(const cld_hit& hit) {
  if ((hit.other_site & CLD_ITEM_UNKNOWN) != 0) return {};
  return {hit.other_item[0], hit.other_item[1], hit.other_item[2]};
}

void set_other(Place& place, const Site& site, std::vector<std::uint64_t> item) {
  place.other_file = site.where.file;
  if (site.where.line > 0) place.other_line = site.where.line;
  place.other_source = site.where.text;
  place.other_work_item = std::move(item);
}

std::string remedy(const Fault& fault, const Side& one, const Side& other) {
  const bool is_local = fault.event->object && fault.event->object->space == protocol::AddressSpace::local;
  const char* flag = is_local ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
  const bool accumulates = one.site.kind == AccessKind::update || one.site.kind == AccessKind::atomic;
  if (one.is_copy() || other.is_copy())
    return text(
        "Put barrier({}) between the work-items' accesses and the copy, and call wait_group_events before they touch "
        "its memory again.",
        flag);
  if (const Argument* image = fault.argument();
      image != nullptr && image->pixels() > 0 && one.site.writes && other.site.writes)
    return "Let only one work-item write each pixel.";
  if (one.site.kind == AccessKind::atomic && other.site.kind == AccessKind::atomic)
    return "Use memory_scope_device. An operation with a narrower scope is not atomic for other work-groups.";
  if (accumulates && one.site.kind == other.site.kind)
    return "Use an atomic function, such as atomic_add, or give each work-item an element of its own.";
  if (one.site.writes && other.site.writes && one.site.where == other.site.where)
    return "Let only one work-item write each element, or use an atomic function.";
  if ((fault.hit.spread & CLD_OTHER_GROUP) != 0)
    return "No barrier orders different work-groups. Move one of the two accesses to a second launch, write to another "
           "buffer, or make both atomic.";
  return text(
      "Put barrier({}) between the two accesses, where all work-items of the group reach it. A barrier without that "
      "flag does not order {} memory.",
      flag, is_local ? "local" : "global");
}

}  // namespace

Fact race_fact(const Fault& fault) {
  const cld_hit& hit = fault.hit;
  const protocol::KernelFault& event = *fault.event;
  Fact fact{FactKind::data_race, {}, fault.place()};
  const Site unknown{.writes = !event.site.writes};
  const Side seen{event.site, fact.place.work_item};
  const Side earlier{event.other_site ? *event.other_site : unknown, other_item(hit)};
  // Which of the two came first is a matter of timing, so the finding's own line is the write, or else the later one.
  const bool swap = event.other_site &&
                    std::pair(earlier.site.writes, earlier.site.where) > std::pair(seen.site.writes, seen.site.where);
  const Side& first = swap ? earlier : seen;
  const Side& second = swap ? seen : earlier;
  Place& place = fact.place;
  place.file = first.site.where.file;
  place.line = first.site.where.line;
  place.source = first.site.where.text;
  place.access = first.site.writes ? "write" : "read";
  place.work_item = first.item;
  if (event.other_site) set_other(place, second.site, second.item);
  fault.set_element(place);

  const auto did = [](const Side& side) {
    return text("{} {} on {}", side.actor(), side.verb(),
                side.site.where.line > 0 ? line_text(side.site.where) : "another line");
  };
  fact.details = {text("{} has a data race on {} of {}: {}, and {}.", fault.subject(), fault.element_text(place),
                       fault.object_text(), did(first), did(second))};
  if (event.other_site && event.object && !earlier.site.object.empty() && earlier.site.object != event.object->name)
    fact.details.push_back(
        text("The arguments '{}' and '{}' are the same memory.", event.object->name, earlier.site.object));
  Lines further;
  for (const protocol::SourceLine& line : fault.lines) {
    if (line != first.site.where && line != second.site.where) further.push_back(line_text(line));
  }
  constexpr std::size_t most_listed = 12;
  if (further.size() > most_listed + 1) {
    const std::size_t more = further.size() - most_listed;
    further.resize(most_listed);
    further.push_back(text("{} more", more));
  }
  if (!further.empty()) fact.details.push_back(text("The same race also takes in {}.", listed(further)));
  const bool between_groups = (hit.spread & CLD_OTHER_GROUP) != 0;
  const bool same_store = first.site.where == second.site.where && first.site.kind == second.site.kind;
  if (between_groups) {
    fact.details.emplace_back("The race includes work-items of different work-groups.");
  } else if (hit.spread != 0 && hit.spread < widest_lock_step && !same_store && !first.is_copy() && !second.is_copy()) {
    fact.details.push_back(
        text("Each racing pair lay within {} neighbouring work-items of one group. This code can be right only if "
             "those run in lock-step, and OpenCL does not promise that.",
             std::bit_ceil(hit.spread + 1)));
  }
  fact.advice = {remedy(fault, first, second)};
  return fact;
}

Fact copy_fact(const Fault& fault) {
  const std::string line = line_text(fault.event->site.where);
  Fact fact{
      fault.hit.detail == CLD_COPY_ARGUMENTS ? FactKind::divergent_barrier : FactKind::data_race, {}, fault.place()};
  fact.place.access.clear();
  fact.place.size.reset();
  if (fault.hit.detail == CLD_COPY_ARGUMENTS) {
    fact.details = {text("{} gave the call on {} different arguments within one work-group.", fault.subject(), line),
                    text("Those of work-item {} differed from those of the first in its group.", fault.work_item())};
    fact.advice = {
        "Give every work-item of a group the same arguments for an asynchronous copy and for its wait. The group makes "
        "one copy together."};
  } else if (fault.hit.detail == CLD_COPY_NO_EVENT) {
    fact.details = {text("{} waited on {} for an event that no asynchronous copy had given.", fault.subject(), line)};
    fact.advice = {"Keep the event that async_work_group_copy returns, and wait for that one."};
  } else {
    fact.details = {
        text("{} ended without waiting for the event of the asynchronous copy on {}.", fault.subject(), line)};
    fact.advice = {
        "Pass that copy's own event to wait_group_events, before its memory is used and before the kernel ends."};
  }
  return fact;
}

Fact divergence_fact(const Fault& fault) {
  const cld_hit& hit = fault.hit;
  const protocol::KernelFault& event = *fault.event;
  Fact fact{FactKind::divergent_barrier, {}, fault.place()};
  fact.place.access.clear();
  fact.place.size.reset();
  fact.place.count.reset();
  const std::vector<std::uint64_t> item = other_item(hit);
  if (event.other_site) set_other(fact.place, *event.other_site, item);
  const std::string first = text("({}, {}, {})", hit.other_item[0], hit.other_item[1], hit.other_item[2]);
  const bool one_row = hit.detail == hit.offset + 1 && event.launch && event.launch->global_size.size() == 1;
  const std::string missing =
      hit.detail == 1 ? text("Work-item {} did not arrive", first)
      : one_row       ? text("Work-items {} to {} did not arrive", hit.other_item[0], hit.other_item[0] + hit.offset)
                      : text("The first that did not arrive was work-item {}", first);
  fact.details = {
      text("{} reached the {} on {} with only {} of the {} work-items of a group.", fault.subject(), event.site.member,
           line_text(event.site.where), hit.size - hit.detail, hit.size),
      text("{}{}. Work-item {} was among those that did.", missing,
           event.other_site ? ", because of the condition on " + line_text(event.other_site->where) : "",
           fault.work_item()),
      "cldiag kept the group together, so the launch ended safely. It stopped looking for races in that group."};
  return fact;
}

}  // namespace cldiag::describe
