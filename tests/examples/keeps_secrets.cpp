// A correct program whose freed memory holds a secret when it makes its memory objects. It writes only a part of each,
// and its last launch is the one to capture.
#include <cstring>
#include <map>

#include "example.hpp"

namespace {

constexpr std::size_t count = 1024;
constexpr std::size_t bytes = count * sizeof(cl_int);
constexpr std::string_view secret = "hunter2!";

constexpr const char* source = R"(
typedef struct { char tag; long big; struct { char c; int i; } pairs[2]; union { char c; short s; } u; float3 v; } Odd;
kernel void evens(global int* out) { if (get_global_id(0) % 2 == 0) out[get_global_id(0)] = 7; }
kernel void sneaky(global const int* out) { ((global int*)out)[get_global_id(0)] = 7; }
kernel void use(global char* out, global const int* in) { out[5 * get_global_id(0)] = in[2 * get_global_id(0)]; }
kernel void odd(global long* out, Odd o, int3 w) { *out = o.tag + o.big + o.pairs[1].i + o.u.s + (int)o.v.z + w.z; }
#ifdef __IMAGE_SUPPORT__
kernel void paint(write_only image2d_t image) { write_imagei(image, (int2)(get_global_id(0), 0), (int4)7); }
#endif
)";

struct Odd {
  cl_char tag;
  cl_long big;
  struct {
    cl_char c;
    cl_int i;
  } pairs[2];
  union {
    cl_char c;
    cl_short s;
  } u;
  cl_float3 v;
};

void fill_with_secret(void* place, std::size_t size) {
  for (std::size_t at = 0; at < size; ++at) static_cast<volatile char*>(place)[at] = secret[at % secret.size()];
}

struct Bench : Setup {
  Bench() : Setup(source) {}

  /// The next allocations of about an object's size get these blocks.
  static void spill() {
    std::vector<std::vector<char>> blocks;
    for (std::size_t i = 0; i < 2048; ++i) {
      std::vector<char>& block = blocks.emplace_back(bytes);
      fill_with_secret(block.data(), block.size());
    }
    static const std::vector<char> keeps_heap_from_shrinking = std::move(blocks.back());
  }
  cl_mem fresh(cl_mem_flags flags = 0) const {
    spill();
    return clCreateBuffer(context, flags, bytes, nullptr, nullptr);
  }
  void run(cl_kernel which, std::size_t items) const {
    clEnqueueNDRangeKernel(queue, which, 1, nullptr, &items, nullptr, 0, nullptr, nullptr);
    clFinish(queue);
  }
  void launch(const char* name, std::size_t items, const auto&... arguments) const {
    cl_kernel which = kernel(name);
    set_arguments(which, arguments...);
    run(which, items);
  }
  void use(cl_mem in) const { launch("use", 16, fresh(), in); }

  std::vector<cl_int> sevens = std::vector<cl_int>(32, 7);
};

void after_launch(const char* name, cl_mem_flags flags) {
  const Bench cl;
  cl_mem in = cl.fresh(flags);
  cl.launch(name, 32, in);
  cl.use(in);
}

void copied() {
  const Bench cl;
  cl_mem from = cl.fresh();
  cl_mem in = cl.fresh();
  clEnqueueWriteBuffer(cl.queue, from, CL_TRUE, 0, cl.sevens.size() * sizeof(cl_int), cl.sevens.data(), 0, nullptr,
                       nullptr);
  clEnqueueCopyBuffer(cl.queue, from, in, 0, 0, bytes, 0, nullptr, nullptr);
  cl.use(in);
}

void mapped() {
  const Bench cl;
  cl_mem in = cl.fresh();
  Bench::spill();
  void* place =
      clEnqueueMapBuffer(cl.queue, in, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes, 0, nullptr, nullptr, nullptr);
  std::memcpy(place, cl.sevens.data(), cl.sevens.size() * sizeof(cl_int));
  clEnqueueUnmapMemObject(cl.queue, in, place, 0, nullptr, nullptr);
  cl.use(in);
}

void image() {
  const Bench cl;
  const cl_image_format format{CL_RGBA, CL_SIGNED_INT32};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 16, 16};
  Bench::spill();
  cl.launch("paint", 16, clCreateImage(cl.context, CL_MEM_WRITE_ONLY, &format, &shape, nullptr, nullptr));
}

void shared(cl_svm_mem_flags grain) {
  const Bench cl;
  cl_kernel evens = cl.kernel("evens");
  Bench::spill();
  clSetKernelArgSVMPointer(evens, 0, clSVMAlloc(cl.context, CL_MEM_READ_WRITE | grain, bytes, 0));
  cl.run(evens, 32);
}

void padded() {
  const Bench cl;
  Odd odd;
  cl_int3 lanes;
  fill_with_secret(&odd, sizeof odd);
  fill_with_secret(&lanes, sizeof lanes);
  odd.tag = 1;
  odd.big = 2;
  for (auto& pair : odd.pairs) {
    pair.c = 3;
    pair.i = 4;
  }
  odd.u.s = 0x505;
  for (std::size_t lane = 0; lane < 3; ++lane) {
    odd.v.s[lane] = 2;
    lanes.s[lane] = 6;
  }
  cl.launch("odd", 1, cl.fresh(), odd, lanes);
}

/// Prints whether a new buffer holds the secret, and how many of its bytes are not zero.
void look() {
  const Bench cl;
  std::string seen(bytes, '\0');
  clEnqueueReadBuffer(cl.queue, cl.fresh(), CL_TRUE, 0, bytes, seen.data(), 0, nullptr, nullptr);
  std::erase(seen, '\0');
  std::printf("%s %zu\n", seen.find(secret) != std::string::npos ? "secret" : "clean", seen.size());
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> variants{{"partly", [] { after_launch("evens", 0); }},
                                                   {"hidden", [] { after_launch("evens", CL_MEM_HOST_NO_ACCESS); }},
                                                   {"const", [] { after_launch("sneaky", 0); }},
                                                   {"copied", copied},
                                                   {"mapped", mapped},
                                                   {"image", image},
                                                   {"svm", [] { shared(0); }},
                                                   {"fine-svm", [] { shared(CL_MEM_SVM_FINE_GRAIN_BUFFER); }},
                                                   {"padded", padded},
                                                   {"look", look}};
  variants.at(variant(argc, argv))();
}
