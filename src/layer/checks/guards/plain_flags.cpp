#include "layer/checks/guards/plain_flags.hpp"

#include "layer/tracker/queries.hpp"

namespace cldiag::layer {
namespace {

std::string lineage(const Buffer& buffer) {
  return text("{} {} {}", buffer.parent ? lineage(*buffer.parent) : "", static_cast<int>(buffer.kind),
              buffer.given_flags);
}

/// Makes the object's likeness after those of its parents. Null if the driver refuses.
cl_mem make_likeness(Session& session, const Buffer& buffer, std::vector<Owned<cl_mem>>& made) {
  const Driver& driver = session.driver;
  std::array<char, 128> content{};
  cl_mem parent = buffer.parent ? make_likeness(session, *buffer.parent, made) : nullptr;
  cl_mem likeness = nullptr;
  if (!buffer.parent) {
    likeness =
        driver.clCreateBuffer(buffer.context->get(), buffer.given_flags, content.size(),
                              (buffer.given_flags & CL_MEM_COPY_HOST_PTR) != 0 ? content.data() : nullptr, nullptr);
  } else if (parent != nullptr && buffer.kind == Buffer::Kind::sub_buffer) {
    const cl_buffer_region all{0, content.size()};
    likeness = driver.clCreateSubBuffer(parent, buffer.given_flags, CL_BUFFER_CREATE_TYPE_REGION, &all, nullptr);
  } else if (parent != nullptr) {
    cl_image_desc one_pixel{CL_MEM_OBJECT_IMAGE1D_BUFFER, 1};
    one_pixel.buffer = parent;
    likeness =
        driver.clCreateImage(buffer.context->get(), buffer.given_flags, &buffer.format, &one_pixel, nullptr, nullptr);
  }
  if (likeness != nullptr) made.push_back(own(session, likeness));
  return likeness;
}

}  // namespace

cl_mem_flags PlainFlags::of(Session& session, const Buffer& buffer) {
  const std::string key = text("{}{}", buffer.context->devices.front()->number, lineage(buffer));
  if (const Session::Lock lock(session); answers_.contains(key)) return answers_[key];
  std::vector<Owned<cl_mem>> made;
  cl_mem likeness = make_likeness(session, buffer, made);
  if (likeness == nullptr) return buffer.flags | (buffer.root().flags & host_pointer_flags);
  const auto flags = ask<cl_mem_flags>(session.driver.clGetMemObjectInfo, likeness, CL_MEM_FLAGS);
  while (!made.empty()) made.pop_back();
  const Session::Lock lock(session);
  return answers_[key] = flags;
}

}  // namespace cldiag::layer
