// The C program of `watch --capture`, which supervises its run and saves its results.
#include "cldiag/recording/standalone.hpp"

#include <fmt/format.h>

#include "cldiag/base/embedded.hpp"
#include "cldiag/base/escape.hpp"
#include "cldiag/base/image_formats.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/capture/elements.hpp"
#include "cldiag/recording/files.hpp"
#include "recording/c_constants.hpp"

namespace cldiag::recording {
namespace {

using capture::Element;
using ArgumentRole = CapturedArgument::Kind;

/// Names and types come from a file, and must not end the comment that they stand in.
std::string as_comment(std::string words) {
  std::erase_if(words, [](char c) { return !in_identifier(c) && !contains(" *=.+-", c); });
  return trim(words).empty() ? "" : text(" /* {} */", trim(words));
}

/// Empty unless it is a scalar or a vector of a known type.
std::string scalars_text(const CapturedArgument& argument) {
  const std::optional<Element> element = capture::element_named(argument.type);
  Lines scalars;
  for (std::size_t at = 0; element && at + element->size <= argument.value.size(); at += element->size)
    scalars.push_back(capture::scalar_text(*element, argument.value, at));
  return join(scalars, " ");
}

void add_build(const CapturedProgram& program, Lines& code) {
  if (program.inputs().empty())
    return code.push_back(text("cl_program program = build_binary(\"{}\");", binary_file(1)));
  Lines calls;
  for (const CapturedUnit& input : program.inputs()) {
    calls.push_back(text("{}({}(\"{}\"), {})", program.linked ? "compile_unit" : "build_unit",
                         is_spirv(program) ? "load_module" : "load_source",
                         input_file(1, calls.size(), is_spirv(program)),
                         string_literal(standalone_options(1, program, input))));
  }
  if (!program.linked) return code.push_back(text("cl_program program = {};", calls.front()));
  code.push_back(text("cl_program units[] = {{{}}};", join(calls, ",\n                        ")));
  code.push_back(
      text("cl_program program = link_units(units, {}, {});", calls.size(), string_literal(program.link_options)));
}

void add_memory(const CapturedMemory& object, std::size_t index, Lines& code) {
  constexpr auto flags = name_list("CL_MEM_READ_WRITE", "CL_MEM_READ_ONLY", "CL_MEM_WRITE_ONLY");
  const std::string_view access = flags.at(static_cast<std::size_t>(object.access));
  if (object.image) {
    const CapturedImage& image = *object.image;
    code.push_back(text(
        "cl_mem memory{} = image({}, {}, {}, {}, {}, {}, {}, {}, {},\n                         {});", index, access,
        constant_text(image.type), constant_text(image.channel_order), constant_text(image.channel_type), image.width,
        image.height, image.depth, image.layers, image.row_pitch,
        object.parent ? text("memory{}, NULL", *object.parent) : text("NULL, input({}, {})", index, object.bytes)));
  } else if (object.parent) {
    code.push_back(text("cl_mem memory{} = sub_buffer(memory{}, {}, {}, {});", index, *object.parent, access,
                        object.offset, object.bytes));
  } else if (object.kind == MemoryKind::svm) {
    code.push_back(text("char *memory{0} = shared_block({1}{2}, {3}, input({0}, {3}));", index, access,
                        object.fine_grained ? " | CL_MEM_SVM_FINE_GRAIN_BUFFER" : "", object.bytes));
  } else {
    code.push_back(text("cl_mem memory{0} = buffer({1}, {2}, input({0}, {2}));", index, access, object.bytes));
  }
}

void add_argument(const Capture& capture, std::size_t index, Lines& code) {
  const CapturedArgument& argument = capture.arguments[index];
  const std::string shown = scalars_text(argument);
  const std::string remark =
      as_comment(text("{} {}{}", argument.type, argument.name, shown.empty() ? "" : " = " + shown));
  const auto set = [&](const std::string& size, const std::string& value) {
    code.push_back(text("CHECK(clSetKernelArg(kernel, {}, {}, {}));{}", index, size, value, remark));
  };
  if (argument.kind == ArgumentRole::value) {
    std::string literal;
    for (const char byte : argument.value) literal += text("\\x{:02x}", static_cast<unsigned char>(byte));
    set(text("{}", argument.value.size()), text("\"{}\"", literal));
  } else if (argument.kind == ArgumentRole::local || argument.kind == ArgumentRole::null) {
    set(argument.kind == ArgumentRole::local ? text("{}", argument.bytes) : "sizeof(cl_mem)", "NULL");
  } else if (argument.sampler) {
    code.push_back(text("cl_sampler sampler{} = sampler({}, {}, {});", index,
                        argument.sampler->normalised ? "CL_TRUE" : "CL_FALSE",
                        constant_text(argument.sampler->addressing), constant_text(argument.sampler->filter)));
    set("sizeof(cl_sampler)", text("&sampler{}", index));
  } else if (capture.memory.at(argument.memory).kind == MemoryKind::svm) {
    code.push_back(text("CHECK(clSetKernelArgSVMPointer(kernel, {}, memory{} + {}));{}", index, argument.memory,
                        argument.offset, remark));
  } else {
    set("sizeof(cl_mem)", text("&memory{}", argument.memory));
  }
}

void add_result(const Capture& capture, std::size_t index, Lines& code) {
  const CapturedMemory& object = capture.memory[index];
  std::string name = text("memory{}", index);
  for (const CapturedArgument& argument : capture.arguments) {
    if (argument.kind == ArgumentRole::memory && argument.memory == index && argument.offset == 0 &&
        !argument.name.empty())
      name = argument.name;
  }
  constexpr auto kinds = name_list("BYTES", "SIGNED", "UNSIGNED", "FLOATING");
  const Element element = capture::element_of(object);
  const std::string read =
      object.image
          ? text("read_image(memory{}, {}, {})", index, fmt::join(object.image->region(), ", "), object.bytes)
          : text("read_{}(memory{}, {})", object.kind == MemoryKind::svm ? "block" : "buffer", index, object.bytes);
  code.push_back(text("examine({}, {}, {}, {}, {}, {}, {});", index, string_literal(name), read, object.bytes,
                      kinds.at(static_cast<std::size_t>(element.kind)), element.size, element.three_lanes ? 1 : 0));
}

std::string launch_code(const Capture& capture) {
  Lines code;
  add_build(capture.program, code);
  if (capture.kernel.empty()) return join(code, "\n  ") + "\n  create_kernels(program);";
  code.push_back(text("cl_kernel kernel = create_kernel(program, {});", string_literal(capture.kernel)));
  for (std::size_t i = 0; i < capture.memory.size(); ++i) add_memory(capture.memory[i], i, code);
  for (std::size_t i = 0; i < capture.arguments.size(); ++i) add_argument(capture, i, code);
  Lines ranges;
  for (const auto& [name, sizes] :
       {std::pair("offset", &capture.global_offset), std::pair("global", &capture.global_size),
        std::pair("local", &capture.local_size)}) {
    if (!sizes->empty()) code.push_back(text("const size_t {}[] = {{{}}};", name, fmt::join(*sizes, ", ")));
    ranges.emplace_back(sizes->empty() ? "NULL" : name);
  }
  code.emplace_back("catch_crashes();");
  code.push_back(text("CHECK(clEnqueueNDRangeKernel(queue, kernel, {}, {}, 0, NULL, NULL));",
                      capture.global_size.size(), join(ranges, ", ")));
  code.emplace_back("CHECK(clFinish(queue));");
  for (std::size_t i = 0; i < capture.memory.size(); ++i) {
    if (!capture.memory[i].parent) add_result(capture, i, code);
  }
  return join(code, "\n  ");
}

/// The template's sections that the launch has no use for are left out.
std::string main_file(const Capture& capture, double tolerance) {
  const std::string launch = launch_code(capture);
  std::string program;
  bool wanted = true;
  for (const std::string& line : split(embedded_file("src/recording/standalone/launch.c"), '\n')) {
    if (line.starts_with("/* cldiag: for")) {
      const Lines names = words(between(line, "for", "*/"));
      wanted = std::any_of(names.begin(), names.end(), [&](const std::string& name) {
        return name == "all" || contains_any(launch, {" " + name + "(", "{" + name + "(", "(" + name + "("});
      });
    } else if (line == "/* cldiag: run */") {
      program += text("static void run(void) {{\n  {}\n}}\n", launch);
    } else if (line == "/* cldiag: settings */") {
      program += text("#define PLATFORM {}\n#define DEVICE {}\n#define TOLERANCE {}\n",
                      string_literal(capture.origin.platform), string_literal(capture.origin.device), tolerance);
    } else if (wanted) {
      program += line + "\n";
    }
  }
  return std::string(trim(program)) + "\n";
}

std::string readme(const Capture& capture, bool is_short) {
  const CaptureOrigin& origin = capture.origin;
  Lines facts{
      capture.kernel.empty() ? "Build:    the program's build, with no launch" : "Launch:   " + launch_summary(capture),
      text("Device:   {} ({}, driver {})", origin.device, origin.platform, origin.driver)};
  if (!origin.symptom.empty()) facts.push_back("Failure:  " + origin.symptom);
  if (!origin.cause.empty()) facts.push_back("Finding:  " + origin.cause);
  for (const std::string& gap : capture.program.gaps) facts.push_back("Missing:  " + gap);
  return filled_readme(is_short ? "src/recording/standalone/README.md" : "src/recording/standalone/launch.md", facts);
}

}  // namespace

std::string launch_summary(const Capture& capture) {
  Lines arguments;
  for (const CapturedArgument& argument : capture.arguments) {
    const std::string name = argument.name.empty() ? text("argument {}", arguments.size()) : argument.name;
    const std::string shown = scalars_text(argument);
    const std::uint64_t bytes = argument.kind == ArgumentRole::memory
                                    ? capture.memory.at(argument.memory).bytes - argument.offset
                                    : argument.bytes + argument.value.size();
    arguments.push_back(!shown.empty()                        ? text("{} = {}", name, shown)
                        : argument.kind == ArgumentRole::null ? name + " = NULL"
                        : argument.sampler                    ? name + ": a sampler"
                                                              : text("{}: {}", name, counted(bytes, "byte")));
  }
  return text("{}({}) over {}{}{}", capture.kernel, join(arguments, ", "), shape_text(capture.global_size),
              capture.local_size.empty() ? "" : " in groups of " + shape_text(capture.local_size),
              capture.global_offset.empty() ? "" : text(" from offset {}", fmt::join(capture.global_offset, ", ")));
}

std::map<std::string, std::string> standalone_files(const Capture& capture, const Standalone& standalone) {
  return {{"main.c", standalone.is_short ? short_program(capture, standalone.tolerance)
                                         : main_file(capture, standalone.tolerance)},
          {"CMakeLists.txt", std::string(embedded_file("src/recording/standalone/project.cmake"))},
          {"README.md", readme(capture, standalone.is_short)}};
}

}  // namespace cldiag::recording
