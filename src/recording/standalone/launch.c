/* Repeats one OpenCL launch. See run() near the end, and README.md. */
#define _POSIX_C_SOURCE 200809L
#define _CRT_SECURE_NO_WARNINGS
#define CL_TARGET_OPENCL_VERSION 210
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <float.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <direct.h>
#include <windows.h>
#else
#include <sys/wait.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <sys/prctl.h>
#endif

/* cldiag: settings */

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_int code;
static int differences;
static int compared;

/* It runs no exit handlers, in which a damaged driver may hang. */
static void stop(int status, const char* what, const char* detail) {
  printf("%s%s\n", what, detail);
  fflush(stdout);
  _Exit(status);
}

static void check(cl_int result, const char* call) {
  if (result == CL_SUCCESS) return;
  printf("FAILED: error %d from %.*s", result, (int)strcspn(call, "("), call);
  stop(1, "", "");
}
#define CHECK(call) check(call, #call)

#ifdef _WIN32
static LONG WINAPI on_exception(EXCEPTION_POINTERS* exception) {
  printf("FAILED: exception 0x%lx", exception->ExceptionRecord->ExceptionCode);
  stop(1, "", "");
  return 0;
}

static void on_abort(int number) { stop(1, "FAILED: ", number == SIGABRT ? "the process aborted" : "a signal"); }

static DWORD WINAPI wait_for_hang(void* seconds) {
  Sleep(1000 * (DWORD)(size_t)seconds);
  stop(1, "FAILED: the time is up", "");
  return 0;
}

/* It is called again before each step, since drivers install handlers of their own. */
static void catch_crashes(void) {
  SetUnhandledExceptionFilter(on_exception);
  signal(SIGABRT, on_abort);
}

static void supervise(unsigned seconds) { CreateThread(NULL, 0, wait_for_hang, (void*)(size_t)seconds, 0, NULL); }
#else
/* It is called again before each step, since drivers install handlers of their own. */
static void catch_crashes(void) {
  const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGTRAP};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; ++i) signal(numbers[i], SIG_DFL);
}

/* The work goes on in a child, since no handler can run once a driver's thread has used up its stack. */
static void supervise(unsigned seconds) {
  int status = 0;
  const pid_t child = fork();
  if (child == 0) {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    alarm(seconds);
    return;
  }
  if (child < 0 || waitpid(child, &status, 0) != child) stop(2, "Cannot run a child process", "");
  if (WIFEXITED(status)) _Exit(WEXITSTATUS(status));
  stop(1, "FAILED: ", WTERMSIG(status) == SIGALRM ? "the time is up" : "the process crashed");
}
#endif

static char* allocate(size_t size) {
  char* bytes = calloc(size + 1, 1);
  if (bytes == NULL) stop(2, "Out of memory", "");
  return bytes;
}

/* NULL if there is no such file. */
static char* read_file(const char* name, size_t* size) {
  FILE* file = fopen(name, "rb");
  if (file == NULL) return NULL;
  fseek(file, 0, SEEK_END);
  *size = (size_t)ftell(file);
  rewind(file);
  char* bytes = allocate(*size);
  if (fread(bytes, 1, *size, file) != *size) stop(2, "Cannot read ", name);
  fclose(file);
  return bytes;
}

static char* require_file(const char* name, size_t* size) {
  char* bytes = read_file(name, size);
  if (bytes == NULL) stop(2, "Run this program in its folder. It cannot open ", name);
  return bytes;
}

static cl_program check_build(cl_program program, cl_int result, const char* call) {
  static char messages[1 << 16];
  if (result != CL_SUCCESS && program != NULL &&
      clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof messages - 1, messages, NULL) == CL_SUCCESS)
    puts(messages);
  check(result, call);
  return program;
}

/* cldiag: for load_source */
static cl_program load_source(const char* name) {
  size_t size = 0;
  char* source = require_file(name, &size);
  const char* text = source;
  cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, &code);
  check(code, "clCreateProgramWithSource");
  free(source);
  return program;
}

/* cldiag: for load_module */
static cl_program load_module(const char* name) {
  size_t size = 0;
  char* module = require_file(name, &size);
  cl_program program = clCreateProgramWithIL(context, module, size, &code);
  if (code != CL_SUCCESS) stop(2, "This driver does not take the SPIR-V module. It ran on ", DEVICE);
  free(module);
  return program;
}

/* cldiag: for build_unit */
static cl_program build_unit(cl_program program, const char* options) {
  return check_build(program, clBuildProgram(program, 1, &device, options, NULL, NULL), "clBuildProgram");
}

/* cldiag: for compile_unit */
static cl_program compile_unit(cl_program program, const char* options) {
  return check_build(program, clCompileProgram(program, 1, &device, options, 0, NULL, NULL, NULL, NULL),
                     "clCompileProgram");
}

static cl_program link_units(const cl_program* units, cl_uint count, const char* options) {
  cl_program program = clLinkProgram(context, 1, &device, options, count, units, NULL, NULL, &code);
  return check_build(program, code, "clLinkProgram");
}

/* cldiag: for build_binary */
static cl_program build_binary(const char* name) {
  size_t size = 0;
  const unsigned char* binary = (unsigned char*)require_file(name, &size);
  cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &code);
  if (code != CL_SUCCESS) stop(2, "This driver does not take the binary. It was made for ", DEVICE);
  return check_build(program, clBuildProgram(program, 1, &device, "", NULL, NULL), "clBuildProgram");
}

/* cldiag: for create_kernels */
static void create_kernels(cl_program program) {
  cl_uint count = 0;
  CHECK(clCreateKernelsInProgram(program, 0, NULL, &count));
  cl_kernel* kernels = (cl_kernel*)allocate(count * sizeof(cl_kernel));
  if (count > 0) CHECK(clCreateKernelsInProgram(program, count, kernels, NULL));
  free(kernels);
}

/* cldiag: for create_kernel */
static cl_kernel create_kernel(cl_program program, const char* name) {
  cl_kernel kernel = clCreateKernel(program, name, &code);
  check(code, "clCreateKernel");
  return kernel;
}

/* cldiag: for input */
/* NULL if there is no such file. */
static char* read_data(const char* role, int object, size_t bytes) {
  char name[64];
  size_t size = 0;
  snprintf(name, sizeof name, "%s-%d.bin", role, object);
  char* data = strcmp(role, "input") == 0 ? require_file(name, &size) : read_file(name, &size);
  if (data != NULL && size != bytes) stop(2, "This file has the wrong size: ", name);
  return data;
}

static char* input(int object, size_t bytes) { return read_data("input", object, bytes); }

enum kind { BYTES, SIGNED, UNSIGNED, FLOATING };

static double real_at(const char* data, size_t size) {
  cl_ushort half = 0;
  float single = 0;
  double wide = 0;
  memcpy(size == 2 ? (void*)&half : size == 4 ? (void*)&single : (void*)&wide, data, size);
  if (size != 2) return size == 4 ? single : wide;
  const int exponent = half >> 10 & 31;
  const int fraction = half & 1023;
  wide = exponent == 0 ? ldexp(fraction, -24) : ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) wide = fraction != 0 ? NAN : INFINITY;
  return half >> 15 ? -wide : wide;
}

/* The median magnitude, rounded down to a power of two. Zeros and marks such as FLT_MAX do not count. */
static double typical_magnitude(const char* data, size_t count, size_t size) {
  size_t exponents[1200] = {0};
  size_t counted = 0;
  for (size_t i = 0; i < count; ++i) {
    const double value = fabs(real_at(data + i * size, size));
    if (!(value > 0 && value < 1e30)) continue;
    ++exponents[ilogb(value) + 1080];
    ++counted;
  }
  int median = 0;
  for (size_t seen = exponents[0]; 2 * seen < counted;) seen += exponents[++median];
  return ldexp(1, median - 1080);
}

static int are_close(double a, double b, double typical, size_t size) {
  if (!isfinite(a) || !isfinite(b)) return a == b || (isnan(a) && isnan(b));
  const double least = size == 2 ? 0x1p-14 : size == 4 ? FLT_MIN : DBL_MIN;
  const double share = size == 2 && TOLERANCE > 0 ? fmax(TOLERANCE, 0x1p-9) : TOLERANCE;
  return fabs(a - b) <= fmax(share * fmax(fmax(fabs(a), fabs(b)), typical), TOLERANCE > 0 ? least : 0);
}

static void print_scalar(const char* label, const char* data, enum kind kind, size_t size) {
  unsigned long long bits = 0;
  memcpy(&bits, data, size);
  if (kind == FLOATING) printf("%s%.17g", label, real_at(data, size));
  if (kind == SIGNED) printf("%s%lld", label, (long long)(bits << (64 - 8 * size)) >> (64 - 8 * size));
  if (kind == UNSIGNED || kind == BYTES) printf("%s%llu", label, bits);
}

/* Saves a result, and compares it as scalars of this kind and size. The fourth lane of a 3-vector is padding. */
static void examine(int object, const char* label, char* result, size_t bytes, enum kind kind, size_t size,
                    int three_lanes) {
  char name[64];
  snprintf(name, sizeof name, "result-%d.bin", object);
  FILE* file = fopen(name, "wb");
  if (file == NULL || fwrite(result, 1, bytes, file) != bytes) printf("Cannot write %s\n", name);
  if (file != NULL) fclose(file);
  char* expected = read_data("expected", object, bytes);
  compared += expected != NULL;
  const double typical = expected != NULL && kind == FLOATING ? typical_magnitude(expected, bytes / size, size) : 0;
  for (size_t i = 0; expected != NULL && i < bytes / size; ++i) {
    const char* got = result + i * size;
    const char* wanted = expected + i * size;
    if (memcmp(got, wanted, size) == 0 || (three_lanes && i % 4 == 3) ||
        (kind == FLOATING && are_close(real_at(got, size), real_at(wanted, size), typical, size)))
      continue;
    printf("%s, element %llu", label, (unsigned long long)i);
    print_scalar(": expected ", wanted, kind, size);
    print_scalar(", got ", got, kind, size);
    puts("");
    ++differences;
    break;
  }
  free(expected);
  free(result);
}

/* cldiag: for buffer */
static cl_mem buffer(cl_mem_flags flags, size_t bytes, char* data) {
  cl_mem made = clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, bytes, data, &code);
  check(code, "clCreateBuffer");
  free(data);
  return made;
}

static char* read_buffer(cl_mem memory, size_t bytes) {
  char* data = allocate(bytes);
  CHECK(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, bytes, data, 0, NULL, NULL));
  return data;
}

/* cldiag: for sub_buffer */
static cl_mem sub_buffer(cl_mem parent, cl_mem_flags flags, size_t offset, size_t bytes) {
  const cl_buffer_region region = {offset, bytes};
  cl_mem made = clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
  check(code, "clCreateSubBuffer");
  return made;
}

/* cldiag: for image */
static cl_mem image(cl_mem_flags flags, cl_mem_object_type type, cl_channel_order order, cl_channel_type channel,
                    size_t width, size_t height, size_t depth, size_t layers, size_t row_pitch, cl_mem parent,
                    char* data) {
  const cl_image_format format = {order, channel};
  cl_image_desc shape = {.image_type = type, .image_width = width, .image_height = height, .image_depth = depth};
  shape.image_array_size = layers;
  shape.image_row_pitch = row_pitch;
  shape.buffer = parent;
  cl_mem made = clCreateImage(context, flags | (data != NULL ? CL_MEM_COPY_HOST_PTR : 0), &format, &shape, data, &code);
  check(code, "clCreateImage");
  free(data);
  return made;
}

/* cldiag: for read_image */
static char* read_image(cl_mem memory, size_t x, size_t y, size_t z, size_t bytes) {
  const size_t origin[] = {0, 0, 0};
  const size_t region[] = {x, y, z};
  char* data = allocate(bytes);
  CHECK(clEnqueueReadImage(queue, memory, CL_TRUE, origin, region, 0, 0, data, 0, NULL, NULL));
  return data;
}

/* cldiag: for sampler */
static cl_sampler sampler(cl_bool normalised, cl_addressing_mode addressing, cl_filter_mode filter) {
  cl_sampler made = clCreateSampler(context, normalised, addressing, filter, &code);
  check(code, "clCreateSampler");
  return made;
}

/* cldiag: for shared_block */
static char* shared_block(cl_svm_mem_flags flags, size_t bytes, char* data) {
  char* block = clSVMAlloc(context, flags, bytes, 0);
  if (block == NULL) stop(2, "This device gives no shared virtual memory", "");
  CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, block, data, bytes, 0, NULL, NULL));
  free(data);
  return block;
}

static char* read_block(const char* block, size_t bytes) {
  char* data = allocate(bytes);
  CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, data, block, bytes, 0, NULL, NULL));
  return data;
}

/* cldiag: for all */
/* cldiag: run */

/* The first device that has these words in its own or its platform's name. */
static cl_device_id find_device(const char* words) {
  cl_platform_id platforms[64] = {0};
  clGetPlatformIDs(63, platforms, NULL);
  for (const cl_platform_id* platform = platforms; *platform != NULL; ++platform) {
    cl_device_id devices[64] = {0};
    char platform_name[1024] = "";
    clGetPlatformInfo(*platform, CL_PLATFORM_NAME, sizeof platform_name - 1, platform_name, NULL);
    clGetDeviceIDs(*platform, CL_DEVICE_TYPE_ALL, 63, devices, NULL);
    for (const cl_device_id* one = devices; *one != NULL; ++one) {
      char name[1024] = "";
      clGetDeviceInfo(*one, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
      if (strstr(name, words) == NULL && strstr(platform_name, words) == NULL) continue;
      printf("Device: %s (%s)\n", name, platform_name);
      return *one;
    }
  }
  return NULL;
}

int main(int argc, char** argv) {
  setvbuf(stdout, NULL, _IONBF, 0);
#ifdef FOLDER
  if (chdir(FOLDER) != 0) puts("The folder has moved, so the files are sought in the working folder.");
#endif
  supervise(argc > 2 ? (unsigned)atoi(argv[2]) : 120);
  const char* wishes[] = {DEVICE, PLATFORM, ""};
  for (int i = 0; i < 3 && device == NULL; ++i) device = find_device(argc > 1 ? argv[1] : wishes[i]);
  if (device == NULL) stop(2, "No OpenCL device fits: ", argc > 1 ? argv[1] : DEVICE);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
  check(code, "clCreateContext");
  queue = clCreateCommandQueue(context, device, 0, &code);
  check(code, "clCreateCommandQueue");
  catch_crashes();
  run();
  stop(differences > 0, differences > 0 ? "FAILED: the results are wrong" : "The failure did not show.",
       compared > 0 ? "" : " The folder has no expected results, so none were compared. They are in result-N.bin.");
}
