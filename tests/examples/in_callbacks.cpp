// A correct program that calls OpenCL from inside callbacks: every function that need not wait for a command.
// Usage: in_callbacks KIND... Each kind of callback is used in turn. The one kind `overrun` has a fault.
#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <numeric>
#include <thread>

#include "example.hpp"

namespace {

using namespace std::chrono_literals;

thread_local const char* current_call = nullptr;
std::atomic<const char*> last_call = "nothing";

}  // namespace

/// For tests/simulated/callback_rules.cpp.
extern "C" [[gnu::visibility("default")]] const char* call_in_callback() { return current_call; }

namespace {

#define CALL(function, ...) (last_call = current_call = #function, function(__VA_ARGS__))

constexpr std::size_t items = 64;
constexpr std::size_t bytes = items * sizeof(cl_int);
constexpr const char* source = R"(
kernel void gather(global int* out, global const int* in, int shift) {
  const int i = get_global_id(0);
  out[i + shift] += in[in[i] & 63];
})";

struct Program : Setup {
  Program() : Setup(source) {
    std::iota(numbers.begin(), numbers.end(), 1);
    for (cl_mem* made : {&in, &out})
      *made = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, numbers.data(), nullptr);
  }

  cl_int launch(cl_kernel chosen, cl_mem to, cl_event* event = nullptr) const {
    set_arguments(chosen, to, in, shift);
    return clEnqueueNDRangeKernel(queue, chosen, 1, nullptr, &items, &items, 0, nullptr, event);
  }

  /// Leaves objects for a callback to release, each with a launch that nothing has looked at.
  void prepare() {
    done = false;
    spare_kernel = kernel("gather");
    spare_buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, numbers.data(), nullptr);
    spare_queue = clCreateCommandQueue(context, device, 0, nullptr);
    spare_block = has_shared_memory() ? clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, 0) : nullptr;
    if (!is_warm) return;
    launch(spare_kernel, spare_buffer);
    if (spare_block == nullptr) return;
    clEnqueueSVMMemcpy(queue, CL_FALSE, spare_block, numbers.data(), bytes, 0, nullptr, nullptr);
    clSetKernelArgSVMPointer(spare_kernel, 0, spare_block);
    cl_event last = nullptr;
    clEnqueueNDRangeKernel(queue, spare_kernel, 1, nullptr, &items, &items, 0, nullptr, &last);
    clWaitForEvents(1, &last);
    clReleaseEvent(last);
  }

  std::array<cl_int, items> numbers{};
  std::array<std::array<cl_int, items>, 4> results{};
  cl_mem in = nullptr;
  cl_mem out = nullptr;
  cl_int shift = 0;
  bool is_warm = false;  ///< The kernel has been launched from outside a callback.
  cl_kernel spare_kernel = nullptr;
  cl_mem spare_buffer = nullptr;
  cl_command_queue spare_queue = nullptr;
  void* spare_block = nullptr;
  std::atomic<bool> done = false;
};

const auto ignore = [](auto...) {};

void use_queries(const Program& p) {
  std::array<char, 4096> answer{};
  cl_platform_id platform = nullptr;
  CALL(clGetDeviceInfo, p.device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), static_cast<void*>(&platform), nullptr);
  CALL(clGetPlatformIDs, 0, nullptr, reinterpret_cast<cl_uint*>(answer.data()));
  CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, 0, nullptr, reinterpret_cast<cl_uint*>(answer.data()));
  CALL(clGetExtensionFunctionAddressForPlatform, platform, "clNothing");
  CALL(clGetExtensionFunctionAddress, "clNothing");
  CALL(clGetCommandQueueInfo, p.queue, CL_QUEUE_CONTEXT, answer.size(), answer.data(), nullptr);
  CALL(clGetMemObjectInfo, p.out, CL_MEM_FLAGS, answer.size(), answer.data(), nullptr);
  CALL(clGetProgramInfo, p.program, CL_PROGRAM_NUM_KERNELS, answer.size(), answer.data(), nullptr);
  CALL(clGetProgramBuildInfo, p.program, p.device, CL_PROGRAM_BUILD_STATUS, answer.size(), answer.data(), nullptr);
  CALL(clGetKernelInfo, p.spare_kernel, CL_KERNEL_NUM_ARGS, answer.size(), answer.data(), nullptr);
  CALL(clGetKernelArgInfo, p.spare_kernel, 0, CL_KERNEL_ARG_NAME, answer.size(), answer.data(), nullptr);
  CALL(clGetKernelWorkGroupInfo, p.spare_kernel, p.device, CL_KERNEL_WORK_GROUP_SIZE, answer.size(), answer.data(),
       nullptr);
}

void use_buffers(Program& p) {
  const std::array<std::size_t, 3> start{};
  const std::array<std::size_t, 3> row{bytes, 1, 1};
  const cl_int five = 5;
  cl_mem made = CALL(clCreateBuffer, p.context, CL_MEM_COPY_HOST_PTR, bytes, p.numbers.data(), nullptr);
  cl_mem empty = CALL(clCreateBufferWithProperties, p.context, nullptr, 0, bytes, nullptr, nullptr);
  const cl_buffer_region half{0, bytes / 2};
  CALL(clReleaseMemObject, CALL(clCreateSubBuffer, made, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, nullptr));
  CALL(clSetMemObjectDestructorCallback, made, ignore, nullptr);
  CALL(clEnqueueFillBuffer, p.queue, empty, &five, sizeof five, 0, bytes, 0, nullptr, nullptr);
  CALL(clEnqueueWriteBuffer, p.queue, empty, CL_FALSE, 0, 8, p.numbers.data(), 0, nullptr, nullptr);
  CALL(clEnqueueWriteBufferRect, p.queue, made, CL_FALSE, start.data(), start.data(), row.data(), 0, 0, 0, 0,
       p.numbers.data(), 0, nullptr, nullptr);
  CALL(clEnqueueCopyBufferRect, p.queue, empty, made, start.data(), start.data(), row.data(), 0, 0, 0, 0, 0, nullptr,
       nullptr);
  CALL(clEnqueueCopyBuffer, p.queue, p.in, made, 0, 16, 16, 0, nullptr, nullptr);
  cl_kernel kernel = CALL(clCreateKernel, p.program, "gather", nullptr);
  last_call = current_call = "clEnqueueNDRangeKernel";
  p.launch(kernel, made);
  p.launch(kernel, p.out);
  CALL(clEnqueueTask, p.queue, kernel, 0, nullptr, nullptr);
  // Rusticl 22.3 refuses to unmap before the map has run, so no later command uses this buffer.
  void* mapped =
      CALL(clEnqueueMapBuffer, p.queue, p.spare_buffer, CL_FALSE, CL_MAP_READ, 0, bytes, 0, nullptr, nullptr, nullptr);
  CALL(clEnqueueUnmapMemObject, p.queue, p.spare_buffer, mapped, 0, nullptr, nullptr);
  CALL(clEnqueueMigrateMemObjects, p.queue, 1, &p.out, CL_MIGRATE_MEM_OBJECT_HOST, 0, nullptr, nullptr);
  CALL(clEnqueueReadBuffer, p.queue, made, CL_FALSE, 0, bytes, p.results[0].data(), 0, nullptr, nullptr);
  CALL(clEnqueueReadBufferRect, p.queue, p.out, CL_FALSE, start.data(), start.data(), row.data(), 0, 0, 0, 0,
       p.results[1].data(), 0, nullptr, nullptr);
  CALL(clRetainKernel, kernel);
  CALL(clRetainMemObject, made);
  for (cl_kernel one : {kernel, kernel, p.spare_kernel}) CALL(clReleaseKernel, one);
  for (cl_mem one : {made, made, empty, p.spare_buffer}) CALL(clReleaseMemObject, one);
}

void use_images(Program& p) {
  const cl_image_format format{CL_RGBA, CL_SIGNED_INT32};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 4, 4};
  const std::array<std::size_t, 3> start{};
  const std::array<std::size_t, 3> all{4, 4, 1};
  cl_mem image = CALL(clCreateImage, p.context, 0, &format, &shape, nullptr, nullptr);
  cl_mem other = CALL(clCreateImage2D, p.context, 0, &format, 4, 4, 0, nullptr, nullptr);
  cl_mem third = CALL(clCreateImageWithProperties, p.context, nullptr, 0, &format, &shape, nullptr, nullptr);
  cl_mem solid = CALL(clCreateImage3D, p.context, 0, &format, 2, 2, 2, 0, 0, nullptr, nullptr);
  cl_mem flat = CALL(clCreateBuffer, p.context, CL_MEM_USE_HOST_PTR, bytes, p.results[3].data(), nullptr);
  std::size_t pitch = 0;
  CALL(clGetImageInfo, image, CL_IMAGE_WIDTH, sizeof pitch, &pitch, nullptr);
  CALL(clEnqueueFillImage, p.queue, other, p.numbers.data(), start.data(), all.data(), 0, nullptr, nullptr);
  CALL(clEnqueueWriteImage, p.queue, image, CL_FALSE, start.data(), all.data(), 0, 0, p.numbers.data(), 0, nullptr,
       nullptr);
  CALL(clEnqueueCopyImage, p.queue, image, other, start.data(), start.data(), all.data(), 0, nullptr, nullptr);
  CALL(clEnqueueCopyImageToBuffer, p.queue, other, flat, start.data(), all.data(), 0, 0, nullptr, nullptr);
  CALL(clEnqueueCopyBufferToImage, p.queue, flat, image, 0, start.data(), all.data(), 0, nullptr, nullptr);
  void* mapped = CALL(clEnqueueMapImage, p.queue, image, CL_FALSE, CL_MAP_READ, start.data(), all.data(), &pitch,
                      nullptr, 0, nullptr, nullptr, nullptr);
  CALL(clEnqueueUnmapMemObject, p.queue, image, mapped, 0, nullptr, nullptr);
  CALL(clEnqueueReadImage, p.queue, other, CL_FALSE, start.data(), all.data(), 0, 0, p.results[2].data(), 0, nullptr,
       nullptr);
  for (cl_mem one : {image, other, third, solid, flat}) CALL(clReleaseMemObject, one);
  CALL(clReleaseSampler, CALL(clCreateSampler, p.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, nullptr));
}

void use_shared_memory(const Program& p) {
  const cl_int five = 5;
  CALL(clSVMFree, p.context, p.spare_block);
  CALL(clSVMFree, p.context, CALL(clSVMAlloc, p.context, CL_MEM_READ_WRITE, bytes, 0));
  void* block = CALL(clSVMAlloc, p.context, CL_MEM_READ_WRITE, bytes, 0);
  CALL(clEnqueueSVMMemFill, p.queue, block, &five, sizeof five, bytes, 0, nullptr, nullptr);
  CALL(clEnqueueSVMMemcpy, p.queue, CL_FALSE, block, p.numbers.data(), 8, 0, nullptr, nullptr);
  cl_kernel kernel = CALL(clCreateKernel, p.program, "gather", nullptr);
  set_arguments(kernel, p.out, p.in, 0);
  cl_kernel clone = CALL(clCloneKernel, kernel, nullptr);
  CALL(clSetKernelExecInfo, kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof block, static_cast<void*>(&block));
  CALL(clSetKernelArgSVMPointer, kernel, 1, block);
  CALL(clEnqueueNDRangeKernel, p.queue, kernel, 1, nullptr, &items, &items, 0, nullptr, nullptr);
  CALL(clEnqueueSVMMap, p.queue, CL_FALSE, CL_MAP_READ, block, bytes, 0, nullptr, nullptr);
  CALL(clEnqueueSVMUnmap, p.queue, block, 0, nullptr, nullptr);
  CALL(clEnqueueSVMFree, p.queue, 1, &block, nullptr, nullptr, 0, nullptr, nullptr);
  for (cl_kernel one : {kernel, clone}) CALL(clReleaseKernel, one);
}

void use_events(const Program& p) {
  cl_event gate = CALL(clCreateUserEvent, p.context, nullptr);
  cl_event marker = nullptr;
  cl_ulong answer = 0;
  CALL(clEnqueueMarkerWithWaitList, p.queue, 1, &gate, &marker);
  CALL(clEnqueueBarrierWithWaitList, p.queue, 0, nullptr, nullptr);
  CALL(clSetEventCallback, marker, CL_COMPLETE, ignore, nullptr);
  CALL(clGetEventInfo, marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(cl_int), &answer, nullptr);
  CALL(clGetEventProfilingInfo, marker, CL_PROFILING_COMMAND_END, sizeof answer, &answer, nullptr);
  CALL(clSetUserEventStatus, gate, CL_COMPLETE);
  CALL(clRetainEvent, marker);
  for (cl_event one : {gate, marker, marker}) CALL(clReleaseEvent, one);
  CALL(clEnqueueMarker, p.queue, &marker);
  CALL(clReleaseEvent, marker);
  CALL(clEnqueueBarrier, p.queue);
}

void use_programs(const Program& p) {
  const char* text = "// It does not include anything.\nkernel void nothing(void) {}";
  cl_program built = CALL(clCreateProgramWithSource, p.context, 1, &text, nullptr, nullptr);
  CALL(clBuildProgram, built, 1, &p.device, "", ignore, nullptr);
  CALL(clRetainProgram, built);
  for (cl_program one : {built, built}) CALL(clReleaseProgram, one);
  cl_kernel kernel = nullptr;
  CALL(clCreateKernelsInProgram, p.program, 1, &kernel, nullptr);
  CALL(clReleaseKernel, kernel);
  CALL(clRetainContext, p.context);
  CALL(clReleaseContext, p.context);
  CALL(clRetainCommandQueue, p.spare_queue);
  for (cl_command_queue one : {p.spare_queue, p.spare_queue}) CALL(clReleaseCommandQueue, one);
}

void use_everything(void* given) {
  Program& p = *static_cast<Program*>(given);
  if (p.done) return;
  use_queries(p);
  use_buffers(p);
  use_images(p);
  if (p.spare_block != nullptr) use_shared_memory(p);
  use_events(p);
  use_programs(p);
  CALL(clFlush, p.queue);
  current_call = nullptr;
  p.done = true;
}

/// The callback runs on the driver's thread, since its command ends only after it has been registered.
bool after_command(Program& p, void(CL_CALLBACK* callback)(cl_event, cl_int, void*)) {
  cl_event gate = clCreateUserEvent(p.context, nullptr);
  cl_event written = nullptr;
  clEnqueueWriteBuffer(p.queue, p.in, CL_FALSE, 0, bytes, p.numbers.data(), 1, &gate, &written);
  clSetEventCallback(written, CL_COMPLETE, callback, &p);
  clFlush(p.queue);
  return clSetUserEventStatus(gate, CL_COMPLETE) == CL_SUCCESS;
}

/// While a context's destructors run, PoCL holds a lock that every release needs.
void launch_only(cl_context /*context*/, void* given) {
  Program& p = *static_cast<Program*>(given);
  use_queries(p);
  last_call = current_call = "clEnqueueNDRangeKernel";
  p.launch(p.spare_kernel, p.out);
  current_call = nullptr;
  p.done = true;
}

const auto on_event = [](cl_event, cl_int, void* p) { use_everything(p); };
const auto on_object = [](auto, void* p) { use_everything(p); };

/// Each returns whether the driver will call back.
const std::map<std::string, std::function<bool(Program&)>> kinds{
    {"event", [](Program& p) { return after_command(p, on_event); }},
    {"buffer",
     [](Program& p) {
       cl_mem buffer = clCreateBuffer(p.context, CL_MEM_USE_HOST_PTR, bytes, p.numbers.data(), nullptr);
       clSetMemObjectDestructorCallback(buffer, on_object, &p);
       return clReleaseMemObject(buffer) == CL_SUCCESS;
     }},
    {"context",
     [](Program& p) {
       cl_context other = clCreateContext(nullptr, 1, &p.device, nullptr, nullptr, nullptr);
       return clSetContextDestructorCallback(other, launch_only, &p) == CL_SUCCESS &&
              clReleaseContext(other) == CL_SUCCESS;
     }},
    {"build",
     [](Program& p) {
       const char* text = fill_source;
       return clBuildProgram(clCreateProgramWithSource(p.context, 1, &text, nullptr, nullptr), 1, &p.device, "",
                             on_object, &p) == CL_SUCCESS;
     }},
    {"native",
     [](Program& p) {
       cl_device_exec_capabilities capabilities = 0;
       clGetDeviceInfo(p.device, CL_DEVICE_EXECUTION_CAPABILITIES, sizeof capabilities, &capabilities, nullptr);
       if ((capabilities & CL_EXEC_NATIVE_KERNEL) == 0) return false;
       void* given = &p;
       const auto run = [](void* copy) { use_everything(*static_cast<void**>(copy)); };
       return clEnqueueNativeKernel(p.queue, run, static_cast<void*>(&given), sizeof given, 0, nullptr, nullptr, 0,
                                    nullptr, nullptr) == CL_SUCCESS &&
              clFlush(p.queue) == CL_SUCCESS;
     }},
    {"free",
     [](Program& p) {
       void* block = p.has_shared_memory() ? clSVMAlloc(p.context, CL_MEM_READ_WRITE, bytes, 0) : nullptr;
       const auto run = [](cl_command_queue, cl_uint, void**, void* given) { use_everything(given); };
       return block != nullptr && clEnqueueSVMFree(p.queue, 1, &block, run, &p, 0, nullptr, nullptr) == CL_SUCCESS &&
              clFlush(p.queue) == CL_SUCCESS;
     }},
};

void await(const Program& p) {
  while (!p.done) std::this_thread::sleep_for(1ms);
  // Rusticl 22.3's clFinish does not wait for commands that were flushed before.
  cl_int first = 0;
  clEnqueueReadBuffer(p.queue, p.in, CL_TRUE, 0, sizeof first, &first, 0, nullptr, nullptr);
}

/// Launches from callbacks only. Each writes past its sub-buffer, until a check suppresses that write.
void overrun(Program& p) {
  p.prepare();
  p.shift = 1;
  cl_mem whole = clCreateBuffer(p.context, CL_MEM_COPY_HOST_PTR, 2 * bytes, p.results.data(), nullptr);
  const cl_buffer_region half{0, bytes};
  p.out = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, nullptr);
  for (cl_int behind = 0, before = -1, round = 0; behind != before && round < 2000; ++round) {
    std::this_thread::sleep_for(50ms);
    p.done = false;
    after_command(p, [](cl_event, cl_int, void* given) {
      Program& program = *static_cast<Program*>(given);
      program.launch(program.spare_kernel, program.out);
      clFlush(program.queue);
      program.done = true;
    });
    await(p);
    before = behind;
    clEnqueueReadBuffer(p.queue, whole, CL_TRUE, bytes, sizeof behind, &behind, 0, nullptr, nullptr);
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::thread([] {
    std::this_thread::sleep_for(120s);
    std::fprintf(stderr, "Stuck after a callback's %s\n", last_call.load());
    std::fflush(stdout);
    std::_Exit(9);
  }).detach();
  Program p;
  if (variant(argc, argv) == "overrun") return overrun(p), 0;
  for (int i = 1; i < argc; ++i) {
    p.prepare();
    if (!kinds.at(argv[i])(p)) continue;
    await(p);
    const auto mix = [](unsigned sum, cl_int value) { return sum * 31 + static_cast<unsigned>(value); };
    std::printf("%s:", argv[i]);
    for (const auto& result : p.results) std::printf(" %u", std::accumulate(result.begin(), result.end(), 0U, mix));
    std::puts("");
    p.is_warm = true;
  }
}
