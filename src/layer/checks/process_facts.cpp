// Says which command this process is, and which test it is running.
#include "cldiag/base/numbers.hpp"
#include "layer/checks/checks.hpp"
#include "layer/platform/process.hpp"

namespace cldiag::layer {
namespace {

class ProcessFacts final : public Observer {
 public:
  explicit ProcessFacts(Session& session) : session_(session) {}

  bool observes(Function function) const override {
    return kind_of(function) != CallKind::query && !protocol::sets_argument(function);
  }

  bool observes_end(Function /*function*/) const override { return false; }

  void before_call(Call& call) override {
    if (!std::exchange(introduced_, true)) introduce();
    // A program that is no test run pays for the look only where it creates something.
    if (!runs_tests_ && call.kind != CallKind::create) return;
    const std::string_view current = platform::variable("PYTEST_CURRENT_TEST");
    const std::string_view test = current.substr(0, current.rfind(" ("));
    if (test.empty() || test == test_) return;
    runs_tests_ = true;
    test_ = test;
    session_.reporter.report(
        protocol::TestBegan{clipped(test, 400), session_.tracker.launches() + (call.launch ? 0 : 1)});
  }

  void after_fork() override {
    introduced_ = false;
    test_.clear();
  }

 private:
  void introduce() {
    protocol::ProcessStarted started{platform::command_line()};
    for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
      const std::optional<std::int64_t> rank = leading_integer(platform::variable(name));
      if (rank && !started.rank) started.rank = static_cast<int>(*rank);
    }
    session_.reporter.report(std::move(started));
  }

  Session& session_;
  bool introduced_ = false;
  bool runs_tests_ = false;
  std::string test_;
};

}  // namespace

std::unique_ptr<Observer> checks::process_facts(Session& session) { return std::make_unique<ProcessFacts>(session); }

}  // namespace cldiag::layer
