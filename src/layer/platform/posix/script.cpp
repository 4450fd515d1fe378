// Asks a Python interpreter in this process for the calling thread's lines, through its public C interface.
#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <functional>
#include <map>
#include <mutex>

#include "layer/platform/stack.hpp"

namespace cldiag::layer::platform {
namespace {

template <class Signature>
Signature* python_function(const char* name) {
  return reinterpret_cast<Signature*>(dlsym(RTLD_DEFAULT, name));
}

/// Those of Python 3.9 and later. All of its objects are `void` here.
struct Python {
  int (*is_initialised)() = python_function<int()>("Py_IsInitialized");
  void* (*own_state)() = python_function<void*()>("PyGILState_GetThisThreadState");
  void* (*running_state)() = python_function<void*()>(dlsym(RTLD_DEFAULT, "PyThreadState_GetUnchecked") != nullptr
                                                          ? "PyThreadState_GetUnchecked"
                                                          : "_PyThreadState_UncheckedGet");
  void* (*interpreter_of)(void*) = python_function<void*(void*)>("PyThreadState_GetInterpreter");
  void* (*first_state)(void*) = python_function<void*(void*)>("PyInterpreterState_ThreadHead");
  void* (*next_state)(void*) = python_function<void*(void*)>("PyThreadState_Next");
  void (*take_lock)(void*) = python_function<void(void*)>("PyEval_RestoreThread");
  void* (*give_lock)() = python_function<void*()>("PyEval_SaveThread");
  int (*stop_collector)() = python_function<int()>("PyGC_Disable");
  int (*start_collector)() = python_function<int()>("PyGC_Enable");
  void (*save_error)(void**, void**, void**) = python_function<void(void**, void**, void**)>("PyErr_Fetch");
  void (*restore_error)(void*, void*, void*) = python_function<void(void*, void*, void*)>("PyErr_Restore");
  void* (*frame_of)(void*) = python_function<void*(void*)>("PyThreadState_GetFrame");
  void* (*caller_of)(void*) = python_function<void*(void*)>("PyFrame_GetBack");
  void* (*code_of)(void*) = python_function<void*(void*)>("PyFrame_GetCode");
  int (*line_of)(void*) = python_function<int(void*)>("PyFrame_GetLineNumber");
  /// Python 3.11 and later have this, and need much longer for a line.
  int (*instruction_of)(void*) = python_function<int(void*)>("PyFrame_GetLasti");
  void* (*attribute)(void*, const char*) = python_function<void*(void*, const char*)>("PyObject_GetAttrString");
  const char* (*utf8)(void*) = python_function<const char*(void*)>("PyUnicode_AsUTF8");
  void (*retain)(void*) = python_function<void(void*)>("Py_IncRef");
  void (*release)(void*) = python_function<void(void*)>("Py_DecRef");

  using Reference = std::unique_ptr<void, void (*)(void*)>;

  bool is_present() const { return frame_of != nullptr && running_state != nullptr && is_initialised() != 0; }

  std::string text_of(void* code, const char* name) const {
    const Reference value(attribute(code, name), release);
    const char* bytes = value ? utf8(value.get()) : nullptr;
    return bytes != nullptr ? bytes : "";
  }
};

/// Holds the interpreter's lock, and keeps its collector and its pending exception out of the way.
class InPython {
 public:
  InPython(const Python& python, void* state) : python_(python), had_lock_(python.running_state() == state) {
    if (!had_lock_) python.take_lock(state);
    collected_ = python.stop_collector != nullptr && python.stop_collector() != 0;
    python.save_error(&type_, &value_, &traceback_);
  }
  ~InPython() {
    python_.restore_error(type_, value_, traceback_);
    if (collected_) python_.start_collector();
    if (!had_lock_) python_.give_lock();
  }
  InPython(const InPython&) = delete;
  InPython& operator=(const InPython&) = delete;

 private:
  const Python& python_;
  bool had_lock_;
  bool collected_ = false;
  void* type_ = nullptr;
  void* value_ = nullptr;
  void* traceback_ = nullptr;
};

using Frames = std::shared_ptr<const protocol::Stack>;

/// Calls `visit` with each frame and its code, from the innermost on.
void walk_frames(const Python& python, void* state, const std::function<void(void*, void*)>& visit) {
  constexpr int most_frames = 16;
  Python::Reference frame(python.frame_of(state), python.release);
  for (int count = 0; frame && count < most_frames; ++count, frame.reset(python.caller_of(frame.get())))
    visit(frame.get(), Python::Reference(python.code_of(frame.get()), python.release).get());
}

/// A loop makes its calls from the same few places, so each stack is read only once.
Frames read_frames(const Python& python, void* state) {
  constexpr std::size_t most_known = 1024;
  using Places = std::vector<std::pair<void*, int>>;
  static std::map<Places, Frames>& known = *new std::map<Places, Frames>;
  static std::mutex mutex;
  Places places;
  walk_frames(python, state, [&](void* frame, void* code) {
    places.emplace_back(code, (python.instruction_of != nullptr ? python.instruction_of : python.line_of)(frame));
  });
  // The interpreter's lock is enough, unless it was built without one.
  const std::unique_lock lock(mutex, std::try_to_lock);
  if (const auto found = lock ? known.find(places) : known.end(); found != known.end()) return found->second;
  const auto stack = std::make_shared<protocol::Stack>();
  const bool is_kept = lock && known.size() < most_known;
  walk_frames(python, state, [&](void* frame, void* code) {
    stack->push_back(
        {python.text_of(code, "co_filename"), 0, python.text_of(code, "co_name"), std::max(python.line_of(frame), 1)});
    if (is_kept) python.retain(code);  // No other code may get its address.
  });
  if (is_kept) known.emplace(std::move(places), stack);
  return stack;
}

Frames script_frames() {
  static const Python python;
  void* const state = python.is_present() ? python.own_state() : nullptr;
  if (state == nullptr) return nullptr;
  // To wait for a lock that another thread has could deadlock the program.
  const bool is_alone =
      python.first_state(python.interpreter_of(state)) == state && python.next_state(state) == nullptr;
  if (python.running_state() != state && !is_alone) return nullptr;
  const InPython inside(python, state);
  return read_frames(python, state);
}

/// Unlike a thread_local, it can still be used when the program's own destructors call OpenCL.
Frames& frames_of_thread() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void* frames) { delete static_cast<Frames*>(frames); });
    return made;
  }();
  if (pthread_getspecific(key) == nullptr) pthread_setspecific(key, new Frames);
  return *static_cast<Frames*>(pthread_getspecific(key));
}

std::atomic<bool> runs_script{false};

}  // namespace

void note_script(bool wanted) {
  static std::atomic<std::uint64_t> calls{0};
  const std::uint64_t count = calls.load(std::memory_order_relaxed);
  if (count >= 64 && !runs_script) return;
  calls.store(count + 1, std::memory_order_relaxed);
  Frames frames = wanted || count < 16384 || count % 251 == 0 ? script_frames() : nullptr;
  if (frames) runs_script = true;
  if (runs_script) frames_of_thread() = std::move(frames);
}

std::shared_ptr<const protocol::Stack> noted_script() { return runs_script ? frames_of_thread() : nullptr; }

}  // namespace cldiag::layer::platform
