#include "layer/checks/kernel/building.hpp"

#include <future>

#include "cldiag/base/codes.hpp"
#include "cldiag/base/numbers.hpp"
#include "layer/checks/kernel/kept_binaries.hpp"
#include "layer/platform/process.hpp"

namespace cldiag::layer {
namespace {

using protocol::SkipReason;

SkipReason failure(const Driver& driver, cl_program program, cl_device_id device, cl_int code) {
  const Lines errors = program != nullptr ? build_errors(driver, program, device, 1) : Lines{};
  return {SkipReason::Kind::build_failed, errors.empty() ? code_text(code) : clipped(errors.front(), 200)};
}

BuildResult build_program(Session& session, const Context& context, const DeviceInfo& device,
                          const ProgramSource& source) {
  const OwnWork marked;
  const Driver& driver = session.driver;
  if (Owned<cl_program> kept = KeptBinary(session, device, source).load(context)) return kept;
  std::vector<Owned<cl_program>> units;
  std::vector<cl_program> handles;
  cl_int code = CL_SUCCESS;
  for (const SourceUnit& unit : source.units) {
    const char* characters = unit.source.c_str();
    const char* options = unit.options.c_str();
    cl_program program = driver.clCreateProgramWithSource(context.get(), 1, &characters, nullptr, &code);
    units.push_back(own(session, program));
    handles.push_back(program);
    if (program != nullptr) {
      code = source.linked
                 ? driver.clCompileProgram(program, 1, &device.handle, options, 0, nullptr, nullptr, nullptr, nullptr)
                 : driver.clBuildProgram(program, 1, &device.handle, options, nullptr, nullptr);
    }
    if (code != CL_SUCCESS) return failure(driver, program, device.handle, code);
  }
  if (!source.linked) return std::move(units.at(0));
  Owned<cl_program> linked =
      own(session, driver.clLinkProgram(context.get(), 1, &device.handle, source.link_options.c_str(),
                                        static_cast<cl_uint>(handles.size()), handles.data(), nullptr, nullptr, &code));
  if (code != CL_SUCCESS) return failure(driver, linked.get(), device.handle, code);
  return linked;
}

}  // namespace

Building::Building(Session& session, std::string_view kernel) : slot_(session.slot()) {
  std::optional<Session::Lock> lock;
  if (!session.holds_lock()) lock.emplace(session);
  slot_.building_kernel.set(kernel);
  ++slot_.building;
}

BuildResult LimitedBuilds::build(const std::shared_ptr<Context>& context,
                                 const std::shared_ptr<const DeviceInfo>& device, ProgramSource source) {
  auto promise = std::make_shared<std::promise<BuildResult>>();
  std::future<BuildResult> result = promise->get_future();
  const auto work = [this, context, device, promise, program = std::move(source)]() mutable {
    session_.contain([&] { promise->set_value(build_program(session_, *context, *device, program)); });
    promise.reset();
    --running_;
  };
  ++running_;
  if ((closed_by_ != 0 && closed_by_ != platform::thread_id()) || !platform::start_thread(work)) {
    --running_;
    return SkipReason{};
  }
  const double limit = session_.options.build_limit;
  if (result.wait_for(std::chrono::duration<double>(limit)) == std::future_status::ready) return result.get();
  return SkipReason{SkipReason::Kind::time_limit, duration_text(limit)};
}

void LimitedBuilds::close() {
  using namespace std::chrono_literals;
  closed_by_ = platform::thread_id();
  while (running_ > 0) std::this_thread::sleep_for(1ms);
}

}  // namespace cldiag::layer
