// Keeps each program's source and options. The program itself is built as it was asked for.
#include "cldiag/base/lists.hpp"
#include "overrides.hpp"
#include "refusals.hpp"

namespace cldiag::layer::overrides {
namespace {

void note_options(Call& call, const char* options, const std::map<std::string, std::string>& headers = {}) {
  const std::shared_ptr<Program> program = call.object<Program>(Type::program);
  if (!program) return;
  const std::lock_guard building(program->shadow_mutex);
  const Lock lock(state().mutex);
  program->failed_build.reset();
  program->shadows.clear();
  if (program->units.size() != 1 || program->linked) return;
  program->units.front().options = options != nullptr ? options : "";
  program->units.front().headers = headers;
}

cl_int note_build(Call& call, cl_program handle, cl_int code) {
  const std::shared_ptr<Program> program = call.object<Program>(Type::program);
  if (!program || (code != CL_BUILD_PROGRAM_FAILURE && code != CL_COMPILE_PROGRAM_FAILURE)) return code;
  if (program->context) call.why = why_not_built(handle, *program->context);
  const Lock lock(state().mutex);
  program->failed_build = CallError{call.name, code, {}, call.where(), call.why};
  return code;
}

}  // namespace

cl_program clCreateProgramWithSource(Call& call, cl_context context, cl_uint count, const char** texts,
                                     const size_t* sizes, cl_int* code) {
  cl_program handle = driver.clCreateProgramWithSource(context, count, texts, sizes, code);
  if (handle == nullptr) return handle;
  channel::SourceUnit unit;
  for (cl_uint i = 0; i < count; ++i) {
    const std::string_view part = sizes != nullptr && sizes[i] > 0 ? std::string_view(texts[i], sizes[i]) : texts[i];
    unit.source += part.substr(0, part.find('\0'));
  }
  const Lock lock(state().mutex);
  track(handle, call.context())->units = {std::move(unit)};
  call.tracked = true;
  return handle;
}

cl_int clBuildProgram(Call& call, cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
                      BuildCallback callback, void* user) {
  note_options(call, options);
  return note_build(call, handle, driver.clBuildProgram(handle, count, devices, options, callback, user));
}

cl_int clCompileProgram(Call& call, cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
                        cl_uint header_count, const cl_program* headers, const char** header_names,
                        BuildCallback callback, void* user) {
  std::map<std::string, std::string> texts;
  for (cl_uint i = 0; i < header_count && headers != nullptr && header_names != nullptr; ++i) {
    const Lock lock(state().mutex);
    const std::shared_ptr<Program> header = find(headers[i]);
    if (header && !header->units.empty() && header_names[i] != nullptr)
      texts.emplace(header_names[i], header->units.front().source);
  }
  note_options(call, options, texts);
  return note_build(
      call, handle,
      driver.clCompileProgram(handle, count, devices, options, header_count, headers, header_names, callback, user));
}

cl_program clLinkProgram(Call& call, cl_context context, cl_uint count, const cl_device_id* devices,
                         const char* options, cl_uint input_count, const cl_program* inputs, BuildCallback callback,
                         void* user, cl_int* code) {
  cl_program handle = driver.clLinkProgram(context, count, devices, options, input_count, inputs, callback, user, code);
  if (handle == nullptr) return handle;
  const Lock lock(state().mutex);
  std::vector<channel::SourceUnit> units;
  bool all_source = true;
  for (cl_uint i = 0; i < input_count; ++i) {
    const std::shared_ptr<Program> input = find(inputs[i]);
    all_source = all_source && input && !input->units.empty();
    if (all_source) append(units, input->units);
  }
  const std::shared_ptr<Program> program = track(handle, call.context());
  if (all_source) program->units = units;
  program->linked = true;
  program->link_options = options != nullptr ? options : "";
  program->origin = "its program came from linked binaries";
  call.tracked = true;
  return handle;
}

void created(Call& call, cl_program handle) {
  const std::string_view function = call.name;
  const Lock lock(state().mutex);
  track(handle, call.context())->origin = function.ends_with("IL")       ? "its program came from SPIR-V"
                                          : function.ends_with("Binary") ? from_a_binary
                                                                         : "its program came from the driver";
}

}  // namespace cldiag::layer::overrides
