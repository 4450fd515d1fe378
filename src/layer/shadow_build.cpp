#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "cldiag/base/codes.hpp"
#include "cldiag/layer/message.hpp"
#include "cldiag/os/files.hpp"
#include "own_work.hpp"
#include "shadow.hpp"

namespace cldiag::layer {
namespace {

using channel::Message;

/// Clang runs in cldiag's process tree, never here: two LLVMs in one process abort.
Message exchange(const Message& request) {
  static auto& one_at_a_time = *new std::mutex;
  const std::lock_guard turn(one_at_a_time);
  const channel::Channel& channel = *state().channel;
  channel::Slot& slot = *state().slot;
  const std::string path = text("{}/{}", channel.folder.get(), slot.process.load());
  if (slot.process == 0 || !os::write_in_place(path, channel::encode(request)).empty())
    return {{"problem", "its source could not be handed to cldiag"}};

  for (const std::uint32_t ticket = ++slot.mailbox.asked; slot.mailbox.answered != ticket; usleep(1000)) {
    if (kill(static_cast<pid_t>(channel.supervisor), 0) != 0) return {{"problem", "cldiag has ended"}};
  }
  return channel::decode(os::read_file(path, channel::largest_message).value_or(""));
}

std::string build_problem(cl_program program, cl_device_id device, cl_int code) {
  const std::string log =
      program != nullptr ? ask<std::string>(driver.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG) : "";
  const std::string_view first = between(log, "error: ", "\n");
  return text("the driver did not build its checked form ({})", first.empty() ? code_text(code) : clipped(first, 200));
}

/// Returns the program, or null and the problem. Unless `whole`, it is only compiled.
cl_program compile(Shadow& shadow, cl_device_id device, const std::string& source, const std::string& options,
                   bool whole) {
  const char* characters = source.c_str();
  cl_int code = CL_SUCCESS;
  cl_program program = driver.clCreateProgramWithSource(shadow.context->handle, 1, &characters, nullptr, &code);
  if (program != nullptr) {
    code = whole ? driver.clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr)
                 : driver.clCompileProgram(program, 1, &device, options.c_str(), 0, nullptr, nullptr, nullptr, nullptr);
  }
  if (code == CL_SUCCESS) return program;
  shadow.problem = build_problem(program, device, code);
  if (program != nullptr) driver.clReleaseProgram(program);
  return nullptr;
}

/// Runs cldiag's tiny kernel that tells which macros the device's compiler defines.
std::string answer_question(Shadow& shadow, cl_device_id device, const Message& question) {
  std::string answer(static_cast<std::size_t>(leading_integer(channel::value_of(question, "bytes")).value_or(1)), '\0');
  const Owned<cl_program> program(
      compile(shadow, device, channel::value_of(question, "question"), channel::value_of(question, "options"), true));
  if (!program) return "";
  const Owned<cl_mem> out(driver.clCreateBuffer(shadow.context->handle, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                                answer.size(), answer.data(), nullptr));
  const bool answered = out && run_once(shadow.reader, program.get(), "macros", out.get()) &&
                        driver.clEnqueueReadBuffer(shadow.reader, out.get(), CL_TRUE, 0, answer.size(), answer.data(),
                                                   0, nullptr, nullptr) == CL_SUCCESS;
  if (!answered) shadow.problem = "the driver did not tell its predefined macros";
  return answer;
}

Message request_for(const Program& program, const DeviceInfo& device) {
  std::array<char, 4096> folder{};
  Message request{{"device", text("{}\n{}\n{}", device.platform_name, device.name, device.driver)},
                  {"folder", getcwd(folder.data(), folder.size()) != nullptr ? folder.data() : "/"},
                  {"linked", program.linked ? "yes" : ""}};
  for (const channel::SourceUnit& unit : program.units) channel::add_unit(request, unit);
  return request;
}

void link_units(Shadow& shadow, const Program& program, cl_device_id device, const std::vector<cl_program>& parts) {
  cl_int code = CL_SUCCESS;
  if (shadow.problem.empty()) {
    shadow.program = driver.clLinkProgram(shadow.context->handle, 1, &device, program.link_options.c_str(),
                                          static_cast<cl_uint>(parts.size()), parts.data(), nullptr, nullptr, &code);
  }
  if (code != CL_SUCCESS) shadow.problem = build_problem(shadow.program, device, code);
  for (cl_program part : parts) driver.clReleaseProgram(part);
}

}  // namespace

void build_shadow(Shadow& shadow, const Program& program, const DeviceInfo& device) {
  const Message request = request_for(program, device);
  Message reply = exchange(request);
  while (!channel::value_of(reply, "question").empty()) {
    Message again = request;
    again.insert(again.end(), {{"asked", channel::value_of(reply, "asked")},
                               {"asked-with", channel::value_of(reply, "options")},
                               {"answer", answer_question(shadow, device.handle, reply)}});
    if (!shadow.problem.empty()) return;
    reply = exchange(again);
  }
  shadow.problem = reply.empty() ? "cldiag gave no answer" : channel::value_of(reply, "problem");
  std::vector<cl_program> parts;
  std::string options;
  for (const auto& [name, value] : reply) {
    if (name == "options") options = value;
    if (name == "kernel") shadow.pointers[split(value, ' ').front()] = split(value, ' ').back();
    if (name != "source" || !shadow.problem.empty()) continue;
    if (cl_program part = compile(shadow, device.handle, value, options, !program.linked)) parts.push_back(part);
  }
  if (program.linked) link_units(shadow, program, device.handle, parts);
  if (!program.linked && !parts.empty()) shadow.program = parts.front();
  if (!shadow.problem.empty()) return;

  shadow.number = static_cast<std::uint32_t>(leading_integer(channel::value_of(reply, "number")).value_or(0));
  shadow.sites = static_cast<std::size_t>(leading_integer(channel::value_of(reply, "sites")).value_or(0));
  std::string zeros(2 * channel::scratch_bytes + (shadow.sites + 1) * sizeof(channel::Hit::words), '\0');
  shadow.record = driver.clCreateBuffer(shadow.context->handle, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, zeros.size(),
                                        zeros.data(), nullptr);
  if (shadow.record == nullptr) shadow.problem = "there was no memory for its record";
}

}  // namespace cldiag::layer
