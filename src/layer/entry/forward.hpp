// The one path that every watched call takes.
#pragma once

#include <tuple>

#include "layer/entry/context_callback.hpp"
#include "layer/entry/extensions.hpp"
#include "layer/entry/transfer_details.hpp"
#include "layer/platform/crash.hpp"
#include "layer/platform/process.hpp"
#include "layer/session/session.hpp"

namespace cldiag::layer::entry {

/// Picks a call's handles, blocking flag and events out of its arguments, by their types.
class ArgumentReader {
 public:
  explicit ArgumentReader(Call& call) : call_(call) {}

  template <class T>
  void read(T value) {
    if constexpr (Handle<T>) {
      if (call_.handle_count < call_.handle_uses.size())
        call_.handle_uses[call_.handle_count++] = {value, Tracked<T>::As::object_type};
    } else if constexpr (std::is_same_v<T, cl_uint>) {
      // In a transfer the first such argument is the blocking flag; the one before a list is its length.
      if (!last_number_ && call_.kind == CallKind::transfer) call_.blocking = value != CL_FALSE;
      last_number_ = value;
    } else if constexpr (std::is_same_v<T, const cl_event*>) {
      call_.wait_list = list_of(value, last_number_.value_or(0));
      call_.malformed_wait_list = (value == nullptr) != (last_number_ == 0U);
    } else if constexpr (std::is_same_v<T, cl_event*>) {
      call_.event = value;
    }
  }

 private:
  Call& call_;
  std::optional<cl_uint> last_number_;
};

/// Tells the crash handler which call this thread is in.
class InCall {
 public:
  explicit InCall(Function function)
      : thread_(platform::this_thread()), outer_(std::exchange(thread_.function, function)) {
    thread_.has_called = true;
  }
  ~InCall() { thread_.function = outer_; }
  InCall(const InCall&) = delete;
  InCall& operator=(const InCall&) = delete;

 private:
  platform::ThreadState& thread_;
  Function outer_;
};

/// Which argument gives the size, if the function allocates shared memory; else 0.
constexpr std::size_t size_of_shared_block(Function function) {
  if (function == Function::clSVMAlloc || function == Function::clHostMemAllocINTEL) return 2;
  return function == Function::clDeviceMemAllocINTEL || function == Function::clSharedMemAllocINTEL ? 3 : 0;
}

template <Function function, class Result, class... Arguments>
Result forward(Session& session, Result (*to_driver)(Arguments...), Arguments... arguments) {
  if (platform::is_shutting_down()) return to_driver(arguments...);
  const InCall in_call(function);
  Call call(function);
  std::tuple given(arguments...);
  auto& last = std::get<sizeof...(Arguments) - 1>(given);
  // The layer needs the code, and the number of kernels, even where the program passes no place for them.
  constexpr bool has_code = std::is_same_v<decltype(last), cl_int*&>;
  [[maybe_unused]] cl_uint kernel_count = 0;
  if constexpr (function == Function::clCreateKernelsInProgram) last = last != nullptr ? last : &kernel_count;
  if constexpr (Handle<Result>) call.result_type = Tracked<Result>::As::object_type;
  session.contain([&] {
    ArgumentReader reader(call);
    (reader.read(arguments), ...);
    call.details = std::apply([](Arguments... all) { return details_of(Of<function>(), all...); }, given);
    if constexpr (function == Function::clSetKernelArgMemPointerINTEL) call.get<SetArgument>()->extension = to_driver;
    if constexpr (std::is_same_v<Result, cl_context>)
      chain_callback(session, std::get<ContextCallback>(given), std::get<void*>(given));
  });
  [[maybe_unused]] cl_int* programs_code = nullptr;
  if constexpr (has_code) programs_code = std::exchange(last, &call.code);

  session.begin(call);
  if constexpr (constexpr std::size_t size = size_of_shared_block(function); size > 0) {
    if (const AllocateShared* wanted = call.get<AllocateShared>()) std::get<size>(given) += wanted->extra_bytes;
  }
  if (!session.perform(call)) {
    if constexpr ((std::is_same_v<Arguments, cl_event*> || ...)) std::get<cl_event*>(given) = call.driver_event();
    [[maybe_unused]] std::vector<cl_event> waits;
    if constexpr (function == Function::clEnqueueNDRangeKernel || function == Function::clEnqueueTask) {
      if (call.extra_wait) session.contain([&] { waits = call.all_waits(); });
      if (!waits.empty()) {
        std::get<sizeof...(Arguments) - 3>(given) = static_cast<cl_uint>(waits.size());
        std::get<const cl_event*>(given) = waits.data();
      }
    }
    if constexpr (std::is_same_v<Result, cl_int>) {
      call.code = std::apply(to_driver, given);
    } else if constexpr (std::is_void_v<Result>) {
      std::apply(to_driver, given);
    } else {
      call.result = std::apply(to_driver, given);
    }
  }
  session.end(call);

  if (const FindExtension* wanted = call.get<FindExtension>(); wanted != nullptr && call.result != nullptr)
    call.result = route_extension(wanted->name, call.result);
  if (programs_code != nullptr) *programs_code = call.code;
  if constexpr (std::is_same_v<Result, cl_int>) {
    return call.code;
  } else if constexpr (!std::is_void_v<Result>) {
    return static_cast<Result>(call.result);
  }
}

}  // namespace cldiag::layer::entry
