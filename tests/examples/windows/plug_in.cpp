// A library that a program loads while it runs. It links OpenCL.dll, and uses a queue that does not exist.
#include "../example.hpp"

extern "C" __declspec(dllexport) int finish_no_queue() { return clFinish(nullptr); }
