// Handles that were released, that belong to another context, or that no call ever returned.
#include "layer/checks/checks.hpp"

namespace cldiag::layer {
namespace {

using protocol::KernelArgument;

class Handles final : public Observer {
 public:
  explicit Handles(Session& session) : session_(session) {}

  bool observes(Function /*function*/) const override { return true; }

  void before_call(Call& call) override {
    const Object* first = nullptr;
    for (const HandleUse& use : call.handles()) check(call, use, first);
    for (const HandleUse& use : call.wait_uses) check(call, use, first);
    const SetArgument* given = call.get<SetArgument>();
    if (given == nullptr && !call.launch) return;
    Kernel* const kernel = call.kernel;
    if (given != nullptr && given->buffer) check_argument(call, *kernel, given->index, *given->buffer);
    for (std::size_t i = 0; call.arguments_known && i < kernel->buffers.size(); ++i) {
      if (kernel->buffers[i] && kernel->buffers[i]->kind != Buffer::Kind::shared_block)
        check_argument(call, *kernel, i, *kernel->buffers[i]);
    }
  }

  void after_call(Call& call) override {
    using Gap = protocol::CoverageGap::Kind;
    const Tracker& tracker = session_.tracker;
    if (tracker.began_late()) return session_.reporter.report_gap(Gap::early_calls);
    if (call.get<FindExtension>() == nullptr) return;
    if (tracker.has_unseen_commands() || tracker.has_unseen_objects())
      session_.reporter.report_gap(Gap::extension_functions);
    if (tracker.has_unseen_launches()) session_.reporter.report_gap(Gap::extension_launches);
    if (!tracker.unknown_extension().empty()) session_.reporter.report_gap(Gap::unknown_extension);
  }

 private:
  void check(Call& call, const HandleUse& use, const Object*& first) {
    if (use.state == HandleUse::State::live) {
      if (first != nullptr) check_contexts(call, *first, *use.object, std::nullopt);
      if (first == nullptr) first = use.object.get();
    } else if (use.state == HandleUse::State::released && call.kind != CallKind::query) {
      report_released(call, *use.object, std::nullopt);
    } else if (use.state == HandleUse::State::unknown && use.type == ObjectType::queue && uses_queue(call.kind) &&
               session_.tracker.knows_all_handles()) {
      call.misused = true;
      if (session_.reporter.is_new<protocol::InvalidQueue>())
        session_.reporter.report(call, protocol::InvalidQueue{reinterpret_cast<std::uintptr_t>(use.handle)});
    }
  }

  void check_argument(Call& call, const Kernel& kernel, std::size_t index, const Buffer& buffer) {
    if (buffer.references > 0 && buffer.context == kernel.context) return;
    if (session_.tracker.is_released(buffer)) return report_released(call, buffer, argument_of(kernel, index));
    if (buffer.references > 0) check_contexts(call, kernel, buffer, argument_of(kernel, index));
  }

  void report_released(Call& call, const Object& object, std::optional<KernelArgument> argument) {
    call.misused = true;
    if (!session_.reporter.is_new<protocol::ReleasedObjectUsed>(std::string(name_of(object.type)))) return;
    session_.reporter.report(call, protocol::ReleasedObjectUsed{object.type, std::move(argument)},
                             {{protocol::Role::release, object.released_at}});
  }

  void check_contexts(Call& call, const Object& one, const Object& other, std::optional<KernelArgument> argument) {
    if (!one.context || !other.context || one.context == other.context) return;
    call.misused = true;
    const auto platform = [](const Object& object) {
      return object.context->devices.empty() ? "" : object.context->devices.front()->platform;
    };
    if (session_.reporter.is_new<protocol::ContextsMixed>()) {
      session_.reporter.report(
          call, protocol::ContextsMixed{{one.type, other.type}, {platform(one), platform(other)}, std::move(argument)});
    }
  }

  Session& session_;
};

}  // namespace

std::unique_ptr<Observer> checks::handles(Session& session) { return std::make_unique<Handles>(session); }

}  // namespace cldiag::layer
