// These need Clang, but no driver. The expected hazards are model-labelled.
#include "cldiag/instrument/worker.hpp"
#include "cldiag/os/folders.hpp"
#include "instrument/service/service.hpp"
#include "testing.hpp"

using namespace cldiag;

namespace {

using protocol::Hazard;

protocol::KernelDescription description_of(const std::string& source) {
  const os::TemporaryFolder folder;
  ProgramSource program{ProgramOrigin::source, {{source}}};
  program.folder = folder.path();
  instrument::Service service(instrument::find_clang(), folder.path());
  return std::get<protocol::KernelDescription>(service.answer(protocol::DescribeRequest{program, "k"}));
}

protocol::KernelDescription with_body(const std::string& body) {
  return description_of(
      "typedef struct { uint low, high; } Range; int dead(int x) { return x + 1; }\n"
      "int whole(float x) { return x; } uint* same(uint* p) { return p; } void put(global uint* restrict p) { *p = 1; "
      "}\n"
      "kernel void k(global uint* a, global int* s, global float* f, uint n) {\n" +
      body + "\n}\n");
}

}  // namespace

TEST_CASE("only the code that a kernel reaches can make a difference legal") {
  const std::pair<std::string, std::set<Hazard>> cases[] = {
      {"const uint four = 2 * 2; a[n + 1] = n / 3 % four; atomic_inc(a); f[0] = select(f[1], f[2], n); // x + 1", {}},
      {"Range r = {n, 2}; a[0] = r.low + convert_uint_sat(s[0]); *(global uint*)a = 1; s[0] = s[1] / -2;", {}},
      {"s[0] += 1;", {Hazard::signed_overflow}},
      {"s[0] = mul24(s[1], 2);", {Hazard::multiply24}},
      {"a[0] = 3 / n;", {Hazard::division}},
      {"const int by = -1; s[0] %= by;", {Hazard::division}},
      {"atomic_inc(a); atomic_sub(a, 3);", {}},
      {"atomic_inc(a); atomic_xor(a, 3);", {Hazard::atomic_order}},
      {"a[1] = atomic_inc(a);", {Hazard::atomic_order}},
      {"s[0] = whole(f[0]);", {Hazard::conversion}},
      {"a[0] += f[0];", {Hazard::conversion, Hazard::rounding, Hazard::fast_math}},
      {"if (f[0]) a[0] = 1;", {Hazard::fast_math}},
      {"f[0] = native_sin(f[1]);", {Hazard::native_function, Hazard::rounding, Hazard::fast_math}},
      {"Range r; r.low = n; a[0] = r.low;", {Hazard::unset_part}},
      {"void global* any = a; global short* p = any; *p = 1;", {Hazard::pointer_cast}},
      {"a[0] = as_uint4(vload3(0, a)).w;", {Hazard::pointer_cast, Hazard::fourth_lane}},
      {"a[0] = (size_t)a;", {Hazard::address}},
      {"a[0] = *(volatile global uint*)a;", {Hazard::shared_flag}},
      {"a[0] = *same(&n);", {Hazard::returned_pointer}},
      {"put(a);", {Hazard::promise}},
      {"if (n) __builtin_unreachable();", {Hazard::promise}},
      {"a[get_local_id(0)] = 1;", {Hazard::group_size}},
      {"#if 1 && \\\n defined(cl_amd_media_ops)\n#endif", {Hazard::device_macro}}};
  for (const auto& [body, expected] : cases) {
    INFO(body);
    std::set<Hazard> found;
    for (const auto& [hazard, line] : with_body(body).hazards) found.insert(hazard);
    CHECK(found == expected);
  }
}

TEST_CASE("a description has the lines of hazards, loops, and the parameters' types") {
  const protocol::KernelDescription looping = with_body("for (uint i = 0; i < n; ++i)\n a[i] /= n;");
  CHECK((looping.has_loop && looping.hazards.at(Hazard::division).line == 5));
  const protocol::KernelDescription plain = description_of(
      "typedef float4 T; typedef struct { int x; } P; struct Q { int y; };\n"
      "kernel void k(global const T* restrict a, constant struct Q* b, P c, unsigned d, local char* e) {}");
  Lines parameters;
  for (const protocol::ParameterDescription& one : plain.parameters)
    parameters.push_back(text("{} {}{}", one.type_name, one.is_read_only ? "c" : "", one.is_restrict ? "r" : ""));
  CHECK(parameters == Lines{"float4* cr", "struct Q* c", "P ", "uint ", "char* "});
  CHECK_FALSE(plain.has_loop);
}

TEST_CASE("a description has the exact padding of a struct that is passed by value") {
  const std::pair<std::string, std::string> cases[] = {
      {"typedef struct { int a; float b; } T;", "8:"},
      {"typedef struct { char a; long b; char c; } T;", "24: 1-8 17-24"},
      {"typedef struct { char a; enum { x, y } b; char c; } T;", "12: 1-4 9-12"},
      {"typedef struct { char a; enum { x = 1L << 40 } b; } T;", "16: 1-8"},
      {"enum __attribute__((packed)) E { x }; typedef struct { enum E a[3]; int b; } T;", "8: 3-4"},
      {"#pragma pack(push, 2)\ntypedef struct { char a; long b; char c; } T;\n#pragma pack(pop)", "12: 1-2 11-12"},
      {"typedef struct __attribute__((packed)) { char a; int b; } T;", "5:"},
      {"typedef struct { char a __attribute__((aligned(16))); } T;", "16: 1-16"},
      {"typedef struct { struct { char a; short b; } c[2][2]; } T;", "16: 1-2 5-6 9-10 13-14"},
      {"typedef struct { char a; union { short3 b; struct { char c; int d; }; }; } T;", "16: 1-8"},
      {"typedef union { char a[5]; int b; } T;", "8: 5-8"},
      {"typedef struct { short3 a[2]; } T;", "16: 6-8 14-16"},
      {"typedef struct { char a[100000]; } T;", "unknown"},
      {"typedef int T;", "unknown"}};
  for (const auto& [declaration, expected] : cases) {
    INFO(declaration);
    const std::optional<protocol::ValueLayout> layout =
        description_of(declaration + "\nkernel void k(const T t) {\n#pragma OPENCL FP_CONTRACT OFF\n}")
            .parameters.at(0)
            .layout;
    std::string found = layout ? text("{}:", layout->bytes) : "unknown";
    for (const Interval& gap : layout.value_or(protocol::ValueLayout{}).padding)
      found += text(" {}-{}", gap.begin, gap.end);
    CHECK(found == expected);
  }
}

TEST_CASE("recursion is guessed from calls, and not from comments, macros or prototypes") {
  const auto is_likely = [](const std::string& source) {
    const protocol::RecursionRequest request{{ProgramOrigin::source, {{source}}}};
    return std::get<protocol::RecursionGuess>(instrument::Service("", "").answer(request)).is_likely;
  };
  CHECK(is_likely("int f(int n) { return n ? f (n - 1) : 0; }"));
  CHECK(is_likely("int g(int); __attribute__((pure)) int f(int n) { return g(n); } int g(int n) { return f(n); }"));
  CHECK_FALSE(is_likely(
      "int f(int); int f(int n) { /* f(n) */ // f(n)\n#define A \\\n f(1)\n return n; } int g() { return f(1); }"));
}

TEST_CASE("a parameter's kind is the compiler's, through macros and typedefs") {
  const std::vector<std::tuple<std::string, std::string, bool, bool>> cases{
      {"__global const float* restrict p", "float*", true, true},
      {"global\tunsigned long p[]", "ulong*", true, false},
      {"global int* const p", "int*", true, false},
      {"constant int* p __attribute__((aligned(8)))", "int*", true, true},
      {"local global_state* p", "int*", false, false},
      {"global_pointer p", "int*", true, false},
      {"POINTER(long) p", "long*", true, false},
      {"const /* global */ long p", "long", false, false},
      {"image2d_t p", "image2d_t", true, true},
      {"write_only image2d_t p", "image2d_t", true, false}};
  std::string list;
  for (std::size_t i = 0; i < cases.size(); ++i)
    list += (i > 0 ? ", " : "") + replaced(std::get<0>(cases[i]), " p", text(" p{}", i));
  const protocol::KernelDescription kernel = description_of(
      "typedef int global_state; typedef global int* global_pointer;\n#define POINTER(T) global T*\nkernel void k(" +
      list + ") {}");
  REQUIRE(kernel.parameters.size() == cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const protocol::ParameterDescription& one = kernel.parameters[i];
    CHECK(one.name == text("p{}", i));
    CHECK(std::tuple(std::get<0>(cases[i]), one.type_name, one.takes_memory_object(), one.is_read_only) == cases[i]);
  }
}
