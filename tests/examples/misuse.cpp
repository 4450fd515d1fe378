// One mistake in host code for each variant.
#ifndef _WIN32
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <atomic>
#include <map>
#include <thread>

#include "example.hpp"

namespace {

constexpr const char* source = R"(
kernel void fill(global int* out, int value) { out[get_global_id(0)] = value; }
kernel void scatter(global int* out, ulong first, int value) { out[first + get_global_id(0)] = value; }
kernel void use_scratch(global int* out, local int* scratch) { scratch[0] = 7; out[0] = scratch[0]; }
kernel void jump(global int* out, global int* optional) { out[1L << 40] = optional ? *optional : 1; }
kernel void use_stack(global int* out) {
  volatile int huge[3000000];
  for (int i = 0; i < 3000000; ++i) huge[i] = i;
  out[0] = huge[out[1] & 0xFFFF];
})";

struct Program : Setup {
  Program() : Setup(source) { set_arguments(fill, out, cl_int{1}); }

  void run(cl_kernel chosen, std::size_t group = 1, cl_event* event = nullptr) const {
    clEnqueueNDRangeKernel(queue, chosen, 1, nullptr, &group, &group, 0, nullptr, event);
    clFinish(queue);
  }
  void run() const { run(fill); }

  cl_kernel fill = kernel("fill");
  cl_mem out = buffer(4096);
};

const std::map<std::string, void (*)(Program&)> variants{
    {"released-queue",
     [](Program& p) {
       clReleaseCommandQueue(p.queue);
       p.run();
     }},
    {"released-buffer",
     [](Program& p) {
       clReleaseMemObject(p.out);
       p.run();
     }},
    {"released-kernel",
     [](Program& p) {
       clReleaseKernel(p.fill);
       p.run();
     }},
    {"event-released-twice",
     [](Program& p) {
       cl_event event = nullptr;
       p.run(p.fill, 1, &event);
       clReleaseEvent(event);
       clReleaseEvent(event);
     }},
    {"null-queue",
     [](Program& p) {
       p.queue = clCreateCommandQueue(p.context, p.device, 1 << 20, nullptr);
       p.run();
     }},
    {"failed-create",
     [](Program& p) {
       set_arguments(p.fill, p.buffer(0));
       p.run();
     }},
    {"stale-argument",
     [](Program& p) {
       set_argument(p.fill, 1, cl_long{2});
       p.run();
     }},
    {"overrun-of-lent-block",
     [](Program& p) {
       void* const block = clSVMAlloc(p.context, CL_MEM_READ_WRITE, 4096, 0);
       clCreateBuffer(p.context, CL_MEM_USE_HOST_PTR, 4096, block, nullptr);
       cl_kernel kernel = p.kernel("scatter");
       set_arguments(kernel, p.out, cl_ulong{1024}, cl_int{0});
       clSetKernelArgSVMPointer(kernel, 0, block);
       p.run(kernel);
     }},
    {"two-failed-creates",
     [](Program& p) {
       cl_kernel misspelt = p.kernel("fil");
       if (p.kernel("optional") == nullptr) p.run();
       p.run(misspelt);
     }},
    {"failed-build", [](Program& p) { p.run(Setup("kernel void k(void) { undeclared; }").kernel("k")); }},
    {"null-beside-overrun",
     [](Program& p) {
       cl_kernel kernel = p.kernel("jump");
       set_arguments(kernel, p.out, p.buffer(0));
       p.run(kernel);
     }},
    {"unset-argument", [](Program& p) { p.run(p.kernel("fill")); }},
    {"other-context",
     [](Program& p) {
       set_arguments(p.fill, Setup(nullptr).buffer(4096));
       p.run();
     }},
    {"large-group",
     [](Program& p) {
       cl_int first = 0;
       p.run(p.fill, 1 << 20);
       clEnqueueReadBuffer(p.queue, p.out, CL_TRUE, 0, sizeof first, &first, 0, nullptr, nullptr);
     }},
    {"large-local",
     [](Program& p) {
       cl_kernel kernel = p.kernel("use_scratch");
       set_arguments(kernel, p.out, Local{1 << 26});
       p.run(kernel);
     }},
#ifndef _WIN32
    {"fork",
     [](Program& p) {
       if (fork() == 0) p.run();
       wait(nullptr);
     }},
    {"read-only-array",
     [](Program& p) {
       const std::size_t one = 1;
       void* const array = mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
       clEnqueueNDRangeKernel(p.queue, p.fill, 1, nullptr, &one, nullptr, 0, nullptr, nullptr);
       clEnqueueReadBuffer(p.queue, p.out, CL_TRUE, 0, 4096, array, 0, nullptr, nullptr);
     }},
#endif
    {"shared-kernel",
     [](Program& p) {
       // std::barrier sometimes deadlocks with MinGW 12.
       std::atomic<int> have_set{0};
       const auto set_and_launch = [&](cl_mem own, bool first) {
         while (!first && have_set < 1) std::this_thread::yield();
         set_arguments(p.fill, own);
         ++have_set;
         while (have_set < 2) std::this_thread::yield();
         p.run();
       };
       const std::jthread one(set_and_launch, p.buffer(4096), true);
       const std::jthread other(set_and_launch, p.buffer(4096), false);
     }},
    {"underrun",
     [](Program& p) {
       cl_kernel kernel = p.kernel("scatter");
       set_arguments(kernel, p.out, ~cl_ulong{1}, cl_int{0});
       p.run(kernel);
     }},
    {"overrun-at-exit",
     [](Program& p) {
       for (int i = 0; i < 3000; ++i) p.run();
       p.run(p.fill, 1);
       const std::size_t too_many = 1025;
       clEnqueueNDRangeKernel(p.queue, p.fill, 1, nullptr, &too_many, nullptr, 0, nullptr, nullptr);
       clFinish(p.queue);
     }},
    {"leaked-buffers",
     [](Program& p) {
       for (int i = 0; i < 500; ++i) {
         set_arguments(p.fill, p.buffer(4096));
         p.run();
       }
     }},
    {"too-much-memory",
     [](Program& p) {
       for (int i = 0; i < 6; ++i) {
         set_arguments(p.fill, p.buffer(200 << 20));
         p.run();
       }
     }},
    {"bad-host-pointer",
     [](Program& p) {
       const std::size_t one = 1;
       clEnqueueNDRangeKernel(p.queue, p.fill, 1, nullptr, &one, nullptr, 0, nullptr, nullptr);
       clEnqueueReadBuffer(p.queue, p.out, CL_TRUE, 0, 4096, reinterpret_cast<void*>(4096), 0, nullptr, nullptr);
     }},
    {"crash-in-thread",
     [](Program& p) {
       const std::size_t one = 1;
       clEnqueueNDRangeKernel(p.queue, p.fill, 1, nullptr, &one, nullptr, 0, nullptr, nullptr);
       std::thread([] { *reinterpret_cast<volatile int*>(4096) = 1; }).join();
     }},
    {"null-call-in-thread",
     [](Program& p) {
       const std::size_t one = 1;
       clEnqueueNDRangeKernel(p.queue, p.fill, 1, nullptr, &one, nullptr, 0, nullptr, nullptr);
       static int (*volatile missing)() = nullptr;
       std::thread([] { std::printf("%d\n", missing()); }).join();
     }},
    {"write-past-mapping",
     [](Program& p) {
       void* const mapped =
           clEnqueueMapBuffer(p.queue, p.out, CL_TRUE, CL_MAP_WRITE, 0, 4096, 0, nullptr, nullptr, nullptr);
       static_cast<int*>(mapped)[1025] = 0;
       clEnqueueUnmapMemObject(p.queue, p.out, mapped, 0, nullptr, nullptr);
       p.run();
     }},
    {"write-after-unmapping",
     [](Program& p) {
       void* const mapped =
           clEnqueueMapBuffer(p.queue, p.out, CL_TRUE, CL_MAP_READ, 0, 4096, 0, nullptr, nullptr, nullptr);
       clEnqueueUnmapMemObject(p.queue, p.out, mapped, 0, nullptr, nullptr);
       static_cast<int*>(mapped)[1025] = 0;
       p.run();
     }},
    {"overrun-after-other-launch",
     [](Program& p) {
       cl_kernel kernel = p.kernel("scatter");
       set_arguments(kernel, p.buffer(4096), cl_ulong{1100}, cl_int{0});
       p.run();
       p.run(kernel);
     }},
    {"crash-at-exit",
     [](Program& p) {
       // A thread of the driver aborts once the exit handlers have begun, and before the launch.
       static cl_event gate = clCreateUserEvent(p.context, nullptr);
       const cl_int zero = 0;
       cl_event filled = nullptr;
       clEnqueueFillBuffer(p.queue, p.out, &zero, sizeof zero, 0, sizeof zero, 1, &gate, &filled);
       clSetEventCallback(
           filled, CL_RUNNING,
           reinterpret_cast<void (*)(cl_event, cl_int, void*)>(reinterpret_cast<void (*)()>(&std::abort)), nullptr);
       const std::size_t one = 1;
       clEnqueueNDRangeKernel(p.queue, p.fill, 1, nullptr, &one, &one, 0, nullptr, nullptr);
       clFlush(p.queue);
       std::atexit([] {
         clSetUserEventStatus(gate, CL_COMPLETE);
         std::this_thread::sleep_for(std::chrono::seconds(30));
       });
     }},
    {"crash-in-malloc",
     [](Program& p) {
       p.run();
       // The link of a free block is overwritten, so the allocator crashes while it holds its lock.
       void* volatile block = std::malloc(5000);
       [[maybe_unused]] void* volatile const behind = std::malloc(5000);
       auto* const links = static_cast<volatile std::uintptr_t*>(block);
       void (*volatile const release)(void*) = std::free;
       release(block);
       links[0] = 16;
       links[1] = 16;
       block = std::malloc(6000);
     }},
    {"large-private",
     [](Program& p) {
       cl_kernel kernel = p.kernel("use_stack");
       set_arguments(kernel, p.out);
       p.run(kernel, 64);
     }},
    {"buffer-beyond-device",
     [](Program& p) {
       set_arguments(p.fill, p.buffer(std::size_t{1} << 50));
       p.run();
     }},
    {"many-refusals",
     [](Program& p) {
       for (cl_uint index = 2; index < 6000; ++index) clSetKernelArg(p.fill, index, sizeof index, &index);
       for (int i = 0; i < 100; ++i) clCreateCommandQueue(p.context, p.device, 0, nullptr);
       set_arguments(p.fill, p.out, cl_int{1});
       clReleaseMemObject(p.out);
       p.run();
     }},
    {"overrun-in-two-contexts",
     [](Program& p) {
       Program other;
       set_arguments(other.fill, other.buffer(64));
       p.run(p.fill, 1);
       for (const Program* one : {&p, &other}) {
         const std::size_t too_many = 1025;
         clEnqueueNDRangeKernel(one->queue, one->fill, 1, nullptr, &too_many, nullptr, 0, nullptr, nullptr);
         clFinish(one->queue);
       }
     }},
    {"crash-in-extension",
     [](Program& p) {
       p.run();
       cl_platform_id platform = nullptr;
       clGetPlatformIDs(1, &platform, nullptr);
       using Create = void* (*)(cl_uint, const void*, const void*, cl_int*);
       void* const create = clGetExtensionFunctionAddressForPlatform(platform, "clCreateCommandBufferKHR");
       reinterpret_cast<Create>(create)(1, reinterpret_cast<const void*>(16), nullptr, nullptr);
     }},
    {"host-crash",
     [](Program& p) {
       p.run();
       *reinterpret_cast<volatile int*>(getpid() > 0 ? 16 : 0) = 1;
     }},
};

}  // namespace

int main(int argc, char** argv) {
  Program program;
  variants.at(variant(argc, argv))(program);
}
