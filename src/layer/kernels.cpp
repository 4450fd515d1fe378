// Kernel objects and their arguments.
#include <cstring>

#include "journal.hpp"
#include "misuse.hpp"
#include "overrides.hpp"
#include "parameter_names.hpp"
#include "refusals.hpp"

namespace cldiag::layer::overrides {
namespace {

std::vector<Kernel::Argument> describe_arguments(cl_kernel handle, const std::string& name, const Program* program) {
  std::vector<Kernel::Argument> arguments(ask<cl_uint>(driver.clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS));
  for (cl_uint i = 0; i < arguments.size(); ++i) {
    const auto space =
        ask<cl_kernel_arg_address_qualifier>(driver.clGetKernelArgInfo, handle, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    if (space == 0) break;
    arguments[i].name = ask<std::string>(driver.clGetKernelArgInfo, handle, i, CL_KERNEL_ARG_NAME);
    arguments[i].is_buffer =
        space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? Answer::yes : Answer::no;
  }
  if (arguments.empty() || !arguments.front().name.empty() || program == nullptr) return arguments;
  for (const channel::SourceUnit& unit : program->units) {
    const Lines declarations = declared_parameters(unit.source, name);
    for (std::size_t i = 0; declarations.size() == arguments.size() && i < arguments.size(); ++i) {
      arguments[i].name = declared_name(declarations[i]);
      const std::string type = declarations[i].substr(0, declarations[i].find('*'));
      if (contains(declarations[i], "*") && (contains(type, "global") || contains(type, "constant")))
        arguments[i].is_buffer = Answer::yes;
    }
  }
  return arguments;
}

/// Two threads may share a kernel under a lock of their own. It goes wrong when one replaces what the other has
/// set and not yet launched.
void note_setter(Call& call, Kernel& kernel, cl_uint index) {
  Kernel::Argument& argument = kernel.arguments[index];
  const std::thread::id self = std::this_thread::get_id();
  const std::thread::id other = std::exchange(argument.setter, self);
  if (argument.overwritten == self) argument.overwritten = {};
  if (other == std::thread::id() || other == self) return;
  argument.overwritten = other;
  // The creator may only have set a default for the workers; it is known to be a victim if it launches.
  if (other != kernel.creator && self != kernel.creator) report_shared(call, kernel, index);
}

void note_argument(Call& call, cl_uint index, cl_int code, ArgumentKind kind, size_t size, const void* value,
                   std::shared_ptr<Buffer> buffer) {
  const std::shared_ptr<Kernel> kernel = call.object<Kernel>(Type::kernel);
  if (kernel && code != CL_SUCCESS) call.why = why_not_set(*kernel, index, size, code);
  if (!kernel || index >= kernel->arguments.size()) return;
  Kernel::Argument& argument = kernel->arguments[index];
  if (code != CL_SUCCESS) {
    if (!call.misused && !argument.refused) argument.refused = CallError{call.name, code, {}, call.where(), call.why};
    return;
  }
  argument.refused.reset();
  ++kernel->version;
  if (kind != argument.kind || size != argument.size || (buffer && buffer->size != argument.buffer->size))
    ++kernel->shape;
  argument.kind = kind;
  argument.size = size;
  argument.buffer = std::move(buffer);
  if (state().channel->bounds) argument.value.assign(static_cast<const char*>(value), value != nullptr ? size : 0);
  note_setter(call, *kernel, index);
}

}  // namespace

cl_kernel clCreateKernel(Call& call, cl_program program, const char* name, cl_int* code) {
  if (const auto own = call.object<Program>(Type::program)) {
    const Lock lock(state().mutex);
    if (own->failed_build)
      report_ignored(call, *own->failed_build,
                     text("{} at {} then used the program that had not been built.", call.name, call.where()));
  }
  cl_kernel handle = driver.clCreateKernel(program, name, code);
  if (*code == CL_INVALID_KERNEL_NAME) call.why = why_no_kernel(program, name);
  return handle;
}

cl_int clCreateKernelsInProgram(Call& call, cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  cl_uint made = 0;
  const cl_int code = driver.clCreateKernelsInProgram(program, room, kernels, count != nullptr ? count : &made);
  for (cl_uint i = 0; code == CL_SUCCESS && kernels != nullptr && i < (count != nullptr ? *count : made); ++i)
    created(call, kernels[i]);
  return code;
}

void created(Call& call, cl_kernel handle) {
  const std::shared_ptr<Kernel> original = call.object<Kernel>(Type::kernel);  // of a clone
  const std::shared_ptr<Program> program = original ? original->program : call.object<Program>(Type::program);
  const auto name = ask<std::string>(driver.clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME);
  std::vector<Kernel::Argument> arguments =
      original ? std::vector<Kernel::Argument>() : describe_arguments(handle, name, program.get());
  const Lock lock(state().mutex);
  const std::shared_ptr<Kernel> kernel = track(handle, call.context());
  kernel->name = name;
  kernel->program = program;
  kernel->arguments = original ? original->arguments : std::move(arguments);
  kernel->has_exec_info = original && original->has_exec_info;
  kernel->creator = std::this_thread::get_id();
  for (Kernel::Argument& argument : kernel->arguments) argument.setter = argument.overwritten = {};
}

cl_int clSetKernelArg(Call& call, cl_kernel handle, cl_uint index, size_t size, const void* value) {
  const std::shared_ptr<Kernel> kernel = call.object<Kernel>(Type::kernel);
  Lock lock(state().mutex);
  const Answer is_buffer = kernel && index < kernel->arguments.size() ? kernel->arguments[index].is_buffer : Answer::no;
  // The argument has no type, so its value is only ever looked up.
  cl_mem memory = nullptr;
  const bool handle_sized = size == sizeof(cl_mem) && is_buffer != Answer::no;
  if (handle_sized && value != nullptr) std::memcpy(&memory, value, sizeof(cl_mem));
  std::shared_ptr<Buffer> buffer = memory != nullptr ? find(memory) : nullptr;
  if (buffer) check_argument(call, *kernel, index, *buffer);
  lock.unlock();

  const cl_int code = driver.clSetKernelArg(handle, index, size, value);
  const ArgumentKind kind = buffer                                                          ? ArgumentKind::buffer
                            : handle_sized && memory == nullptr && is_buffer == Answer::yes ? ArgumentKind::null_buffer
                            : value == nullptr                                              ? ArgumentKind::local
                                                                                            : ArgumentKind::value;
  lock.lock();
  note_argument(call, index, code, kind, size, value, std::move(buffer));
  return code;
}

cl_int clSetKernelArgSVMPointer(Call& call, cl_kernel handle, cl_uint index, const void* pointer) {
  const cl_int code = driver.clSetKernelArgSVMPointer(handle, index, pointer);
  const Lock lock(state().mutex);
  note_argument(call, index, code, ArgumentKind::shared_pointer, sizeof pointer, &pointer, nullptr);
  report_gap("Shared virtual memory is not checked.");
  return code;
}

cl_int clSetKernelExecInfo(Call& call, cl_kernel handle, cl_kernel_exec_info name, size_t size, const void* value) {
  if (const auto kernel = call.object<Kernel>(Type::kernel)) {
    const Lock lock(state().mutex);
    kernel->has_exec_info = true;
  }
  return driver.clSetKernelExecInfo(handle, name, size, value);
}

}  // namespace cldiag::layer::overrides
