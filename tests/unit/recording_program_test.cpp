// The C program of a recording.
#include "cldiag/recording/standalone.hpp"
#include "testing.hpp"

namespace {

std::string c_program_of(const cldiag::Lines& calls) {
  cldiag::recording::Recording recording;
  recording.calls = {"clCreateContext new=1", "clCreateCommandQueue context=1 new=2"};
  recording.calls.insert(recording.calls.end(), calls.begin(), calls.end());
  return cldiag::recording::calls_as_c(recording);
}

}  // namespace

TEST_CASE("A fill in a recording's C program gets its pattern") {
  CHECK(cldiag::contains(c_program_of({"clCreateBuffer context=1 size=16 new=3",
                                       "clEnqueueFillBuffer queue=2 memory=3 size=16 data=07000000"}),
                         "clEnqueueFillBuffer(queue1, buffer1, (unsigned int[]){7}, 4, 0, 16,"));
}

TEST_CASE("A recording's C program aligns only the memory that it lends to the driver") {
  CHECK(cldiag::contains(c_program_of({"clCreateBuffer context=1 flags=8 size=4 data=07000000 new=3"}),
                         "CL_MEM_USE_HOST_PTR, 4, in_page(data1, 4, 4, 0),"));
  CHECK(cldiag::contains(c_program_of({"clCreateBuffer context=1 flags=32 size=4 data=07000000 new=3"}),
                         "CL_MEM_COPY_HOST_PTR, 4, data1,"));
}
