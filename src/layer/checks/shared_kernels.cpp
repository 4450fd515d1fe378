// Threads that use one kernel object at the same time. Threads may take turns with a kernel, and the layer cannot see
// their locks, so it takes one of two proofs: two calls really overlapped, or two threads each set an argument and
// launched, and one of the two values was never launched.
#include "layer/checks/checks.hpp"
#include "layer/platform/process.hpp"
#include "layer/tracker/by_object.hpp"

namespace cldiag::layer {
namespace {

struct ArgumentUse {
  std::int64_t setter = 0;
  std::int64_t overwritten = 0;  ///< The thread whose value `setter` replaced before it had been launched.
  bool setter_launched = false;
  bool overwritten_launched = false;
};

struct KernelUse {
  std::int64_t creator = 0;
  std::int64_t setting_thread = 0;  ///< It is inside clSetKernelArg, for `setting_index`.
  cl_uint setting_index = 0;
  std::vector<ArgumentUse> arguments;
};

class SharedKernels final : public Observer {
 public:
  explicit SharedKernels(Session& session) : session_(session) {}

  bool observes(Function function) const override {
    return protocol::sets_argument(function) || kind_of(function) == CallKind::launch ||
           kind_of(function) == CallKind::create;
  }

  bool observes_end(Function function) const override { return kind_of(function) != CallKind::launch; }

  void before_call(Call& call) override {
    const SetArgument* given = call.get<SetArgument>();
    Kernel* const kernel = given != nullptr || call.launch ? call.kernel : nullptr;
    if (!kernel || (given != nullptr && given->index >= kernel->arguments.size())) return;
    KernelUse& use = kernels_[*kernel];
    use.arguments.resize(kernel->arguments.size());
    const std::int64_t self = platform::thread_id();
    if (use.setting_thread != 0 && use.setting_thread != self) report(call, *kernel, use.setting_index, true);
    given != nullptr ? note_setting(use, *kernel, *given, self) : note_launch(call, use, *kernel, self);
  }

  void after_call(Call& call) override {
    if (Kernel* const kernel = call.get<SetArgument>() != nullptr ? call.kernel : nullptr)
      kernels_[*kernel].setting_thread = 0;
    for (const std::shared_ptr<Object>& object : call.created) {
      if (object->type == ObjectType::kernel) kernels_[*object].creator = platform::thread_id();
    }
  }

  void before_release(Call& /*call*/, Object& object) override { kernels_.forget(object); }

 private:
  static void note_setting(KernelUse& use, const Kernel& kernel, const SetArgument& given, std::int64_t self) {
    use.setting_thread = self;
    use.setting_index = given.index;
    ArgumentUse& argument = use.arguments[given.index];
    const bool replaces =
        argument.setter != self && !argument.setter_launched && !argument.overwritten_launched &&
        (given.value == nullptr || given.shared_pointer ||
         kernel.arguments[given.index].value != std::string_view(static_cast<const char*>(given.value), given.size));
    argument = {self, replaces ? argument.setter : 0};
  }

  void note_launch(const Call& call, KernelUse& use, const Kernel& kernel, std::int64_t self) {
    for (std::size_t i = 0; i < use.arguments.size(); ++i) {
      ArgumentUse& argument = use.arguments[i];
      // The creator may have set a default for a worker that has come and gone.
      if (argument.overwritten == self && self == use.creator && !platform::thread_exists(argument.setter))
        argument.overwritten = 0;
      argument.setter_launched = argument.setter_launched || argument.setter == self || argument.overwritten == 0;
      argument.overwritten_launched = argument.overwritten_launched || argument.overwritten == self;
      if (argument.setter_launched && argument.overwritten_launched) report(call, kernel, i, false);
    }
  }

  void report(const Call& call, const Kernel& kernel, std::size_t index, bool overlapped) {
    if (session_.reporter.is_new<protocol::KernelShared>(kernel.name))
      session_.reporter.report(call, protocol::KernelShared{argument_of(kernel, index), overlapped});
  }

  Session& session_;
  ByObject<KernelUse> kernels_;
};

}  // namespace

std::unique_ptr<Observer> checks::shared_kernels(Session& session) { return std::make_unique<SharedKernels>(session); }

}  // namespace cldiag::layer
