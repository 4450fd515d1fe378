#include "cldiag/recording/signatures.hpp"

#include "cldiag/base/lists.hpp"

namespace cldiag::recording {
namespace {

using Signatures = std::array<std::vector<Parameter>, names(Function{}).size()>;

Signatures all_signatures() {
  using Type = Parameter::Type;
  using enum Function;
  const auto object = [](Key key) { return Parameter{Type::object, key}; };
  const auto number = [](Key key) { return Parameter{Type::number, key}; };
  const auto small = [](Key key) { return Parameter{Type::small_number, key}; };
  const auto triple = [](Key key) { return Parameter{Type::triple, key}; };
  const Parameter context = object(Key::context);
  const Parameter queue = object(Key::queue);
  const Parameter memory = object(Key::memory);
  const Parameter target = object(Key::target);
  const Parameter kernel = object(Key::kernel);
  const Parameter event = object(Key::event);
  const Parameter blocking = small(Key::blocking);
  const Parameter flags = number(Key::flags);
  const Parameter size = number(Key::size);
  const Parameter offset = number(Key::offset);
  const Parameter origin = triple(Key::origin);
  const Parameter region = triple(Key::region);
  const Parameter target_origin = triple(Key::target_origin);
  const Parameter pointer{Type::pointer, Key::memory};
  const Parameter host{Type::host};
  const Parameter code{Type::code};
  const Parameter pattern{Type::pattern};
  const Parameter wait_count{Type::length, Key::waits};
  const Parameter waits{Type::objects, Key::waits};

  Signatures all;
  const auto add = [&](std::initializer_list<Function> functions, std::initializer_list<Parameter> parameters) {
    for (const Function function : functions) {
      std::vector<Parameter>& row = all.at(static_cast<std::size_t>(function));
      if (is_command(kind_of(function))) row.push_back(queue);
      append(row, parameters);
      if (is_command(kind_of(function))) append(row, {wait_count, waits, {Type::made_event, Key::made_event}});
      if (kind_of(function) == protocol::CallKind::create || function == clEnqueueMapBuffer ||
          function == clEnqueueMapImage)
        row.push_back(code);
    }
  };
  add({clCreateContext}, {{}, {Type::one}, {Type::devices}, {}, {}});
  add({clCreateCommandQueue}, {context, {Type::device}, flags});
  add({clCreateBuffer}, {context, flags, size, host});
  add({clCreateSubBuffer}, {memory, flags, {Type::part_type}, {Type::part}});
  add({clCreateImage}, {context, flags, {Type::format}, {Type::description}, host});
  add({clCreateSampler}, {context, small(Key::normalised), small(Key::addressing), small(Key::filter)});
  add({clBuildProgram, clCreateUserEvent, clRetainContext, clReleaseContext}, {context});
  add({clCreateKernel}, {object(Key::program), {Type::name}});
  add({clRetainCommandQueue, clReleaseCommandQueue, clFlush, clFinish}, {queue});
  add({clRetainMemObject, clReleaseMemObject}, {memory});
  add({clGetMemObjectInfo}, {memory, small(Key::index), size, host, {}});
  add({clGetEventInfo}, {event, small(Key::index), size, host, {}});
  add({clReleaseProgram}, {object(Key::program)});
  add({clRetainKernel, clReleaseKernel}, {kernel});
  add({clRetainEvent, clReleaseEvent}, {event});
  add({clSetKernelArg}, {kernel, small(Key::index), size, {Type::value}});
  add({clSetKernelArgSVMPointer}, {kernel, small(Key::index), pointer});
  add({clSetUserEventStatus}, {event, {Type::status, Key::flags}});
  add({clWaitForEvents}, {wait_count, waits});
  add({clSVMAlloc}, {context, flags, size, small(Key::alignment)});
  add({clSVMFree}, {context, pointer});
  add({clEnqueueNDRangeKernel}, {kernel,
                                 {Type::length, Key::global},
                                 {Type::sizes, Key::global_offset},
                                 {Type::sizes, Key::global},
                                 {Type::sizes, Key::local}});
  add({clEnqueueReadBuffer, clEnqueueWriteBuffer}, {memory, blocking, offset, size, host});
  add({clEnqueueReadBufferRect, clEnqueueWriteBufferRect},
      {memory, blocking, origin, triple(Key::host_origin), region, number(Key::row_pitch), number(Key::slice_pitch),
       number(Key::host_row_pitch), number(Key::host_slice_pitch), host});
  add({clEnqueueReadImage, clEnqueueWriteImage},
      {memory, blocking, origin, region, number(Key::host_row_pitch), number(Key::host_slice_pitch), host});
  add({clEnqueueMapBuffer}, {memory, blocking, flags, offset, size});
  add({clEnqueueMapImage}, {memory,
                            blocking,
                            flags,
                            origin,
                            region,
                            {Type::pitch, Key::host_row_pitch},
                            {Type::pitch, Key::host_slice_pitch}});
  add({clEnqueueUnmapMemObject}, {memory, {Type::mapped, Key::mapping}});
  add({clEnqueueCopyBuffer}, {memory, target, offset, number(Key::target_offset), size});
  add({clEnqueueCopyBufferRect},
      {memory, target, origin, target_origin, region, number(Key::row_pitch), number(Key::slice_pitch),
       number(Key::target_row_pitch), number(Key::target_slice_pitch)});
  add({clEnqueueCopyImage}, {memory, target, origin, target_origin, region});
  add({clEnqueueCopyImageToBuffer}, {memory, target, origin, region, number(Key::target_offset)});
  add({clEnqueueCopyBufferToImage}, {memory, target, offset, target_origin, region});
  add({clEnqueueFillBuffer}, {memory, pattern, {Type::pattern_size}, offset, size});
  add({clEnqueueFillImage}, {memory, pattern, origin, region});
  add({clEnqueueMigrateMemObjects}, {{Type::length, Key::memories}, {Type::objects, Key::memories}, flags});
  add({clEnqueueMarkerWithWaitList, clEnqueueBarrierWithWaitList}, {});
  add({clEnqueueSVMMemcpy}, {blocking, {Type::pointer, Key::target}, pointer, size});
  add({clEnqueueSVMMemFill}, {pointer, pattern, {Type::pattern_size}, size});
  add({clEnqueueSVMMap}, {blocking, flags, pointer, size});
  add({clEnqueueSVMUnmap}, {{Type::mapped, Key::mapping}});
  return all;
}

}  // namespace

std::span<const Parameter> signature_of(Function function) {
  // It is never destroyed, since programs call OpenCL from their own destructors.
  static const Signatures& all = *new Signatures(all_signatures());
  return all.at(static_cast<std::size_t>(function));
}

}  // namespace cldiag::recording
