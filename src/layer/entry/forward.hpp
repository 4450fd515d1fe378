// The one path that every watched call takes.
#pragma once

#include <tuple>

#include "layer/entry/callbacks.hpp"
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
  explicit InCall(Function function) : thread_(platform::this_thread()), outer_(thread_) {
    // Only a callback, perhaps of a kind that the layer does not know, leads from one call into another.
    thread_.in_callback = outer_.in_callback || outer_.function != Function::none;
    thread_.function = function;
    thread_.has_called = true;
  }
  ~InCall() {
    thread_.function = outer_.function;
    thread_.in_callback = outer_.in_callback;
  }
  InCall(const InCall&) = delete;
  InCall& operator=(const InCall&) = delete;

 private:
  platform::ThreadState& thread_;
  platform::ThreadState outer_;
};

/// The position of the first that is true, or their number.
template <bool... flags>
constexpr std::size_t first_of = [] {
  constexpr std::array all{flags...};
  return static_cast<std::size_t>(std::ranges::find(all, true) - all.begin());
}();

template <Function function, class... Arguments>
void wrap_callback(Session& session, const Call& call, std::tuple<Arguments...>& given, WrappedCallback& wrapped) {
  constexpr std::size_t at = first_of<std::is_function_v<std::remove_pointer_t<Arguments>>...>;
  if constexpr ((std::is_same_v<Arguments, ContextCallback> || ...)) {
    chain_callback(session, std::get<at>(given), std::get<at + 1>(given));
  } else if constexpr (function == Function::clEnqueueNativeKernel) {
    wrapped.wrap(std::get<1>(given), std::get<2>(given), std::get<3>(given), std::get<4>(given), std::get<6>(given));
  } else if constexpr (at < sizeof...(Arguments)) {
    wrapped.wrap(session, call, std::get<at>(given), std::get<at + 1>(given));
  }
}

/// Makes the call with what the observers have added to it.
template <class Result, class... Arguments>
void call_driver(Session& session, Call& call, Result (*to_driver)(Arguments...), std::tuple<Arguments...> given) {
  if constexpr ((std::is_same_v<Arguments, cl_event*> || ...)) std::get<cl_event*>(given) = call.driver_event();
  [[maybe_unused]] std::vector<cl_event> waits;
  if constexpr (constexpr std::size_t list = first_of<std::is_same_v<Arguments, const cl_event*>...>;
                list < sizeof...(Arguments)) {
    if (call.extra_wait && !call.malformed_wait_list) session.contain([&] { waits = call.all_waits(); });
    if (!waits.empty()) {
      std::get<list - 1>(given) = static_cast<cl_uint>(waits.size());
      std::get<list>(given) = waits.data();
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

template <class T>
std::uint64_t word_of(T value) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<std::uintptr_t>(value);
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

/// Which argument gives the size, if the function allocates shared memory; else 0.
constexpr std::size_t size_of_shared_block(Function function) {
  if (function == Function::clSVMAlloc || function == Function::clHostMemAllocINTEL) return 2;
  return function == Function::clDeviceMemAllocINTEL || function == Function::clSharedMemAllocINTEL ? 3 : 0;
}

template <Function function, class Result, class... Arguments>
Result forward(Session& session, Result (*to_driver)(Arguments...), Arguments... arguments) {
  if (platform::is_shutting_down()) return to_driver(arguments...);
  const InCall in_call(function);
  cl_int answer = CL_SUCCESS;
  if constexpr (function == Function::clGetDeviceInfo) {
    if (session.passes_questions()) {
      answer = to_driver(arguments...);
      if (answer == CL_SUCCESS) return answer;
    }
  }
  Call call(function);
  call.withheld = answer;
  const std::array words{word_of(arguments)...};
  call.words = words;
  std::tuple given(arguments...);
  auto& last = std::get<sizeof...(Arguments) - 1>(given);
  // The layer needs the code, and the number of kernels, even where the program passes no place for them.
  constexpr bool has_code = std::is_same_v<decltype(last), cl_int*&>;
  [[maybe_unused]] cl_uint kernel_count = 0;
  if constexpr (function == Function::clCreateKernelsInProgram) last = last != nullptr ? last : &kernel_count;
  if constexpr (Handle<Result>) call.result_type = Tracked<Result>::As::object_type;
  constexpr bool has_callback = (std::is_function_v<std::remove_pointer_t<Arguments>> || ...);
  [[maybe_unused]] std::conditional_t<has_callback, WrappedCallback, std::monostate> callback;
  session.contain([&] {
    ArgumentReader reader(call);
    (reader.read(arguments), ...);
    call.details = std::apply([](Arguments... all) { return details_of(Of<function>(), all...); }, given);
    if constexpr (sets_pointer(function) && is_extension(function)) call.get<SetArgument>()->extension = to_driver;
    if constexpr (std::is_same_v<decltype(to_driver), SetInfo> && !sets_argument(function))
      call.get<SetExecInfo>()->function = to_driver;
    if constexpr (has_callback) wrap_callback<function>(session, call, given, callback);
  });
  [[maybe_unused]] cl_int* programs_code = nullptr;
  if constexpr (has_code) programs_code = std::exchange(last, &call.code);

  session.begin(call);
  if constexpr (constexpr std::size_t size = size_of_shared_block(function); size > 0) {
    if (const AllocateShared* wanted = call.get<AllocateShared>()) std::get<size>(given) += wanted->extra_bytes;
  }
  if (!session.perform(call)) {
    call_driver(session, call, to_driver, given);
    if ((call.code != CL_SUCCESS || function == Function::clSVMAlloc) && session.give_way(call))
      call_driver(session, call, to_driver, given);
  }
  if constexpr (has_callback) {
    if (call.code != CL_SUCCESS) callback.note_refusal();
  }
  if (FindExtension* wanted = call.get<FindExtension>(); wanted != nullptr && call.result != nullptr) {
    void* const routed = route_extension(wanted->name, call.result);
    wanted->is_unfollowed = std::exchange(call.result, routed) == routed;
  }
  session.end(call);

  if (programs_code != nullptr) *programs_code = call.code;
  if constexpr (std::is_same_v<Result, cl_int>) {
    return call.code;
  } else if constexpr (!std::is_void_v<Result>) {
    return static_cast<Result>(call.result);
  }
}

}  // namespace cldiag::layer::entry
