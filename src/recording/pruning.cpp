// Makes a list from which calls were taken a valid one again.
#include <set>
#include <utility>

#include "cldiag/recording/recording.hpp"

namespace cldiag::recording {
namespace {

using Calls = std::vector<Call>;

bool is_held(const Objects& objects, Id id) {
  const Object* object = objects.find(id);
  return object != nullptr && object->references > 0;
}

/// A launch needs each argument that any call gives its kernel.
void drop_orphans(Calls& calls) {
  std::map<Id, std::set<std::uint64_t>> indexes;
  for (const Call& call : calls) {
    if (protocol::sets_argument(call.function)) indexes[call[Key::kernel]].insert(call[Key::index]);
  }
  Objects objects;
  const auto is_set = [&](const auto& argument) {
    const Call& setting = argument.second;
    return !setting.has(Key::error) && (!setting.has(Key::memory) || is_held(objects, setting[Key::memory]));
  };
  std::erase_if(calls, [&](Call& call) {
    Numbers waits(call.list(Key::waits).begin(), call.list(Key::waits).end());
    std::erase_if(waits, [&](Id event) { return !is_held(objects, event); });
    call.set_list(Key::waits, waits);
    const auto lacks = [&](Key key) {
      // A context and a program live on in what was made from them.
      return key != Key::context && key != Key::program &&
             !std::ranges::all_of(call.list(key), [&](Id id) { return is_held(objects, id); }) &&
             !(key == Key::memory && call.kind() == protocol::CallKind::retain);
    };
    bool is_orphan = !objects.problem(call).empty() || std::ranges::any_of(object_keys, lacks) ||
                     (call.is(Function::clWaitForEvents) && waits.empty()) ||
                     (call.kind() == protocol::CallKind::release && !is_held(objects, call.subject()));
    if (Object* kernel = objects.find(call[Key::kernel]); kernel != nullptr) {
      // The value that this call would have replaced must not reach a launch.
      if (is_orphan && protocol::sets_argument(call.function)) kernel->arguments[call[Key::index]].set(Key::error, 1);
      is_orphan = is_orphan || (call.is_launch() && (kernel->arguments.size() != indexes[kernel->id].size() ||
                                                     !std::ranges::all_of(kernel->arguments, is_set)));
    }
    if (!is_orphan) objects.apply(call);
    return is_orphan;
  });
}

/// Goes backward, and keeps an object only if a later call does more with it than to count its references.
void drop_unused(Calls& calls) {
  std::set<Id> used;
  std::set<std::pair<Id, std::uint64_t>> overwritten;
  std::set<Id> launched;
  std::set<Id> unused;
  const auto counts_references = [](const Call& call) {
    return call.kind() == protocol::CallKind::retain || call.kind() == protocol::CallKind::release ||
           call.is(Function::clSVMFree);
  };
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
    const Id kernel = (*call)[Key::kernel];
    if (call->is_launch()) {
      launched.insert(kernel);
      overwritten.erase(overwritten.lower_bound({kernel, 0}), overwritten.lower_bound({kernel + 1, 0}));
    }
    if (call->has(Key::made_event) && !used.contains((*call)[Key::made_event])) {
      unused.insert((*call)[Key::made_event]);
      call->erase(Key::made_event);
    }
    // A sub-buffer can matter just by being there, so the reducer has to try without it.
    const bool is_idle = call->has(Key::made) && !call->is_map() && !call->is(Function::clCreateSubBuffer) &&
                         !used.contains((*call)[Key::made]) && call + 1 != calls.rend() && call != calls.rbegin();
    if (is_idle) unused.insert((*call)[Key::made]);
    if (is_idle || (protocol::sets_argument(call->function) &&
                    (!launched.contains(kernel) || !overwritten.emplace(kernel, (*call)[Key::index]).second)))
      call->function = Function::none;
    if (call->function == Function::none || counts_references(*call)) continue;
    for (const Key key : object_keys) used.insert(call->list(key).begin(), call->list(key).end());
  }
  std::erase_if(calls, [&](const Call& call) {
    return call.function == Function::none || (counts_references(call) && unused.contains(call.subject()));
  });
}

void drop_repeated_arguments(Calls& calls) {
  std::map<std::pair<Id, std::uint64_t>, std::string> current;
  std::erase_if(calls, [&](const Call& call) {
    if (!protocol::sets_argument(call.function)) return false;
    const std::string value = Call(call).erase(Key::call).line("");
    return std::exchange(current[{call[Key::kernel], call[Key::index]}], value) == value;
  });
}

Lines changed(const Lines& lines, std::initializer_list<void (*)(Calls&)> steps) {
  Calls calls;
  for (const std::string& line : lines) calls.push_back(Call::parse(line));
  for (const auto step : steps) step(calls);
  Lines kept;
  for (const Call& call : calls) kept.push_back(call.line());
  return kept;
}

}  // namespace

Lines without_orphans(const Lines& calls) { return changed(calls, {drop_orphans}); }

Lines without_unused(const Lines& calls) { return changed(calls, {drop_unused, drop_repeated_arguments}); }

}  // namespace cldiag::recording
