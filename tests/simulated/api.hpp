// What the files with entry points share.
#pragma once

#include <cstring>

#include "driver.hpp"

namespace sim {

extern std::recursive_mutex mutex;

struct Reply {
  size_t size;
  void* value;
  size_t* used;

  cl_int bytes(const void* data, size_t length) const {
    if (used != nullptr) *used = length;
    if (value != nullptr && size < length) return CL_INVALID_VALUE;
    if (value != nullptr) std::memcpy(value, data, length);
    return CL_SUCCESS;
  }
  template <class T>
  cl_int of(T data) const {
    return bytes(&data, sizeof(T));
  }
  cl_int text(const std::string& data) const { return bytes(data.c_str(), data.size() + 1); }
};

template <class T>
T* made(T* object, cl_int* result, cl_int code = CL_SUCCESS) {
  if (result != nullptr) *result = code;
  return object;
}

/// What every enqueue has in common.
cl_int submit(cl_command_queue queue, cl_uint waits, const cl_event* list, cl_event* event);

void add_memory_commands(cl_icd_dispatch& table);
/// Null for a function that this personality lacks.
void* vendors_extension(std::string_view name);

}  // namespace sim
