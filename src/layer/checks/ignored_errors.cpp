// A call failed, and the program went on as if it had succeeded.
#include "layer/checks/checks.hpp"

namespace cldiag::layer {
namespace {

using protocol::ErrorIgnored;
using Use = ErrorIgnored::Use;

struct Failure {
  protocol::FailedCall call;
  platform::CallSite site;
  std::optional<platform::CallSite> rival;  ///< An earlier call that failed to create an object of the same type.
};

class IgnoredErrors final : public Observer {
 public:
  explicit IgnoredErrors(Session& session) : session_(session) {}

  bool observes(Function /*function*/) const override { return true; }

  void before_call(Call& call) override {
    // Releasing NULL on a clean-up path harms nothing.
    if (call.kind == CallKind::release || call.kind == CallKind::query) return;
    for (const HandleUse& use : call.handles()) {
      if (use.state == HandleUse::State::null) check_null(call, use.type);
    }
    if (call.arguments_known) check_arguments(call, *call.kernel);
    if (const Failure* build = failed_build_behind(call)) report(call, *build, {.use = Use::unbuilt_program});
  }

  void after_call(Call& call) override {
    const bool failed = call.code != CL_SUCCESS;
    if (!failed && failed_builds_.empty() && refused_arguments_.empty()) return;
    const auto failure = [&] { return Failure{{call.function, call.code, call.refusal}, platform::exact_site()}; };
    if (failed && call.result_type) {
      const Failure* build = failed_build_behind(call);
      note_failed_creation(*call.result_type, build != nullptr ? *build : failure());
    }
    if (const auto program = call.kind == CallKind::build ? call.object<Program>() : nullptr) {
      failed_builds_.erase(program->id);
      if (call.code == CL_BUILD_PROGRAM_FAILURE || call.code == CL_COMPILE_PROGRAM_FAILURE)
        failed_builds_.emplace(program->id, failure());
    }
    const SetArgument* given = call.get<SetArgument>();
    if (Kernel* const kernel = given != nullptr ? call.kernel : nullptr) {
      if (!failed) refused_arguments_.erase({kernel->id, given->index});
      if (failed && !call.misused && given->index < kernel->arguments.size())
        refused_arguments_.try_emplace({kernel->id, given->index}, failure());
    }
  }

  void before_release(Call& /*call*/, Object& object) override {
    failed_builds_.erase(object.id);
    refused_arguments_.erase(refused_arguments_.lower_bound({object.id, 0}),
                             refused_arguments_.lower_bound({object.id + 1, 0}));
  }

 private:
  std::optional<Failure>& failed_creation(ObjectType type) {
    return failed_creations_.at(static_cast<std::size_t>(type));
  }

  const Failure* failed_build_behind(Call& call) const {
    const std::shared_ptr<Program> program = call.get<CreateKernel>() != nullptr ? call.object<Program>() : nullptr;
    const auto found = program ? failed_builds_.find(program->id) : failed_builds_.end();
    return found != failed_builds_.end() ? &found->second : nullptr;
  }

  void note_failed_creation(ObjectType type, Failure failure) {
    std::optional<Failure>& latest = failed_creation(type);
    if (latest) {
      const bool same = latest->site.caller == failure.site.caller && latest->call.code == failure.call.code &&
                        latest->call.refusal.texts == failure.call.refusal.texts;
      failure.rival = same ? latest->rival : latest->site;
    }
    latest = std::move(failure);
  }

  void report(Call& call, const Failure& failure, ErrorIgnored event) {
    // NULL is a legal argument, and a program may learn of a failed build from clCreateKernel.
    const bool may_be_meant = event.use == Use::null_argument || event.use == Use::unbuilt_program;
    if (!may_be_meant) {
      call.runs_all_the_same = event.use == Use::earlier_argument && (!call.misused || call.runs_all_the_same);
      call.misused = true;
    }
    // Of the arguments that look like NULL, cldiag keeps the first that is declared as a buffer.
    const bool is_undeclared = event.argument && !event.argument->takes_memory_object;
    const std::string subject = text("{} {}", static_cast<int>(event.use),
                                     is_undeclared ? text("{} {}", event.argument->kernel, event.argument->index) : "");
    if (!session_.reporter.is_new<ErrorIgnored>(may_be_meant ? subject : "")) return;
    event.failed = failure.call;
    event.has_rival = failure.rival.has_value();
    std::vector<RelatedSite> sites{{protocol::Role::failed_call, failure.site}};
    if (failure.rival) sites.push_back({protocol::Role::other_call, *failure.rival});
    session_.reporter.report(call, std::move(event), std::move(sites));
  }

  void check_null(Call& call, ObjectType type) {
    const std::optional<Failure>& failure = failed_creation(type);
    if (type != ObjectType::queue) {
      if (failure) report(call, *failure, {.use = Use::null_handle, .type = type});
      return;
    }
    call.misused = true;
    if (!session_.reporter.is_new<protocol::InvalidQueue>()) return;
    if (!failure) return session_.reporter.report(call, protocol::InvalidQueue{});
    session_.reporter.report(call, protocol::InvalidQueue{0, failure->call},
                             {{protocol::Role::failed_call, failure->site}});
  }

  void check_arguments(Call& call, const Kernel& kernel) {
    std::optional<Failure>& failed_buffer = failed_creation(ObjectType::buffer);
    if (!failed_buffer && refused_arguments_.empty()) return;
    for (const Argument& argument : kernel.arguments) {
      if (const auto found = refused_arguments_.find({kernel.id, argument.index}); found != refused_arguments_.end())
        report(call, found->second,
               {.use = argument.kind == ArgumentKind::unset ? Use::argument_not_set : Use::earlier_argument,
                .argument = argument_of(kernel, argument.index)});
      const bool is_undeclared = kernel.parameters.at(argument.index) == Kernel::Parameter::unknown;
      if (failed_buffer && (argument.kind == ArgumentKind::null_buffer || (is_undeclared && argument.may_be_null())))
        report(call, *failed_buffer, {.use = Use::null_argument, .argument = argument_of(kernel, argument.index)});
    }
    failed_buffer.reset();
  }

  Session& session_;
  std::array<std::optional<Failure>, names(ObjectType{}).size()> failed_creations_;
  std::map<std::uint64_t, Failure> failed_builds_;
  std::map<std::pair<std::uint64_t, cl_uint>, Failure> refused_arguments_;
};

}  // namespace

std::unique_ptr<Observer> checks::ignored_errors(Session& session) { return std::make_unique<IgnoredErrors>(session); }

}  // namespace cldiag::layer
