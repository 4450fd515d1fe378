/* Build and run it in this folder: cc main.c -lOpenCL -lm -o repro && ./repro [PLATFORM OR DEVICE] */
#define CL_TARGET_OPENCL_VERSION 210
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_device_id device;
static cl_int code;
#define FAIL(...) (printf("FAILED: " __VA_ARGS__), fflush(stdout), _Exit(1))
#define CHECK(call) ((code = (call)) ? FAIL("error %d from %s\n", code, #call) : (void)0)
#define MADE(object) (code || !(object) ? FAIL("error %d for %s\n", code, #object) : (void)0)
/* cldiag: for EXPECT */
#define EXPECT(name, actual, expected, count, format, is_wrong) \
  for (size_t i = 0; i < (count); ++i)                          \
    if (is_wrong) FAIL("element %zu of " name ": expected " format ", got " format "\n", i, (expected)[i], (actual)[i])
/* cldiag: for file */

static void* file(const char* name, size_t size) {
  FILE* opened = fopen(name, "rb");
  char* bytes = calloc(size + 1, 1);
  if (!opened || !bytes) printf("Run this program in its folder. It cannot read %s\n", name), exit(2);
  bytes[fread(bytes, 1, size, opened)] = 0;
  fclose(opened);
  return bytes;
}
/* cldiag: for source */

static cl_program source(cl_context context, const char* text) {
  return clCreateProgramWithSource(context, 1, &text, NULL, &code);
}
/* cldiag: for in_page */

/* Under CL_MEM_USE_HOST_PTR, drivers go by the alignment. So the copy lies at the same offset in its page. */
static void* in_page(const void* data, size_t size, size_t room, size_t offset) {
  char* bytes = calloc(room + 4096, 1);
  return memcpy(bytes + (offset - (size_t)bytes) % 4096, data, size);
}
/* cldiag: for copy_rows */

static void copy_rows(void* to, const void* from, size_t width, size_t rows, size_t slices, size_t row, size_t slice) {
  for (size_t i = 0; i < rows * slices; ++i)
    memcpy((char*)to + i / rows * slice + i % rows * row, (const char*)from + i * width, width);
}
/* cldiag: for copy_changes */

static void copy_changes(void* to, const void* from, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    const int is_left_alone = i / 4 < size / 4 && !memcmp((const char*)from + i / 4 * 4, "\xC1\xD1\xA6\x4B", 4);
    if (!is_left_alone) ((char*)to)[i] = ((const char*)from)[i];
  }
}
/* cldiag: for differs */

/* Numbers count as equal within a share of their magnitude, or of the one that is typical of their buffer. */
static int differs(double a, double b, double share, double typical) {
  if (!isfinite(a) || !isfinite(b)) return a != b && !(isnan(a) && isnan(b));
  return fabs(a - b) > share * fmax(fmax(fabs(a), fabs(b)), typical);
}
/* cldiag: for exit */
#include <time.h>

/* The end of a larger program takes a while, during which the driver's threads go on. */
static void linger(void) {
  for (const clock_t began = clock(); clock() - began < CLOCKS_PER_SEC / 10;) continue;
}
/* cldiag: for all */

/* cldiag: run */

int main(int argc, char** argv) {
  const char* wishes[] = {WISHES};
  cl_platform_id platforms[17] = {0};
  char name[2048] = "";
  /* cldiag: for exit */
  atexit(linger);
  /* cldiag: for all */
  clGetPlatformIDs(16, platforms, NULL);
  for (int wish = 0; wish < 3 && !device; ++wish) {
    for (int p = 0; platforms[p] && !device; ++p) {
      cl_device_id devices[17] = {0};
      clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 16, devices, NULL);
      for (int d = 0; devices[d] && !device; ++d) {
        clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, 1000, name, NULL);
        clGetDeviceInfo(devices[d], CL_DEVICE_NAME, 1000, strchr(strcat(name, ": "), 0), NULL);
        if (strstr(name, argc > 1 ? argv[1] : wishes[wish])) device = devices[d];
      }
    }
  }
  if (!device) return puts("No OpenCL device fits."), 2;
  printf("Device: %s\n", name), fflush(stdout);
  run();
  puts("The failure did not show.");
  return 0;
}
