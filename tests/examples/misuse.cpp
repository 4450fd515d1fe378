// One mistake in host code for each variant.
#include <sys/wait.h>
#include <unistd.h>

#include <map>
#include <thread>

#include "example.hpp"

namespace {

constexpr const char* source = R"(
kernel void fill(global int* out, int value) { out[get_global_id(0)] = value; }
kernel void scatter(global int* out, ulong first, int value) { out[first + get_global_id(0)] = value; }
kernel void use_scratch(global int* out, local int* scratch) { scratch[0] = 7; out[0] = scratch[0]; })";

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
    {"unset-argument", [](Program& p) { p.run(p.kernel("fill")); }},
    {"other-context",
     [](Program& p) {
       set_arguments(p.fill, Setup(nullptr).buffer(4096));
       p.run();
     }},
    {"large-group", [](Program& p) { p.run(p.fill, 1 << 20); }},
    {"large-local",
     [](Program& p) {
       cl_kernel kernel = p.kernel("use_scratch");
       set_arguments(kernel, p.out, Local{1 << 26});
       p.run(kernel);
     }},
    {"fork",
     [](Program& p) {
       if (fork() == 0) p.run();
       wait(nullptr);
     }},
    {"shared-kernel",
     [](Program& p) {
       set_arguments(p.fill, p.out, cl_int{2});
       std::thread([&] { set_arguments(p.fill, p.out, cl_int{3}); }).join();
       p.run();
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
