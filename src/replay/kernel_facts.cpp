#include "cldiag/replay/kernel_facts.hpp"

#include "cldiag/base/build_words.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/capture/directives.hpp"
#include "cldiag/capture/elements.hpp"
#include "cldiag/capture/folder.hpp"
#include "cldiag/capture/limits.hpp"
#include "cldiag/instrument/clang.hpp"
#include "cldiag/instrument/tokens.hpp"
#include "cldiag/instrument/worker.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"

namespace cldiag::replay {
namespace {

void add_aliases(const Capture& capture, protocol::KernelDescription& kernel) {
  const std::vector<CapturedArgument>& arguments = capture.arguments;
  for (std::size_t i = 0; i < arguments.size() && arguments.size() == kernel.parameters.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const protocol::ParameterDescription& one = kernel.parameters[i];
      const protocol::ParameterDescription& other = kernel.parameters[j];
      if (arguments[i].kind != CapturedArgument::Kind::memory || arguments[j].kind != CapturedArgument::Kind::memory ||
          capture.root_of(arguments[i].memory) != capture.root_of(arguments[j].memory) ||
          !capture.reach_of(arguments[i]).overlaps(capture.reach_of(arguments[j])) ||
          (one.is_read_only && other.is_read_only))
        continue;
      if (one.is_restrict || other.is_restrict) kernel.hazards.try_emplace(Hazard::aliased_restrict);
      if (one.type_name != other.type_name) kernel.hazards.try_emplace(Hazard::pointer_cast);
    }
  }
}

void apply_to_launch(const Capture& capture, protocol::KernelDescription& kernel) {
  const auto relaxes = [&](const CapturedUnit& unit) {
    return contains_any(unit.options + capture.program.link_options,
                        {"-cl-fast-relaxed-math", "-cl-unsafe-math", "-cl-finite-math", "-cl-mad-enable"});
  };
  if (std::ranges::none_of(capture.program.units, relaxes)) kernel.hazards.erase(Hazard::fast_math);
  if (!capture.local_size.empty()) kernel.hazards.erase(Hazard::group_size);
  for (auto& [hazard, line] : kernel.hazards) line.file = os::file_name(line.file);
  for (auto& [hazard, lines] : kernel.hazard_lines) {
    for (protocol::SourceLine& line : lines) line.file = os::file_name(line.file);
  }
  add_aliases(capture, kernel);
}

}  // namespace

std::optional<protocol::KernelDescription> describe_kernel(const std::string& clang, const Capture& capture) {
  if (clang.empty() || capture.program.units.empty()) return std::nullopt;
  const os::TemporaryFolder folder;
  capture::save_source(capture.program, folder.path());
  // Without -cl-std, drivers take OpenCL C 1.2 or their newest version.
  for (const char* standard : {"", " -cl-std=CL2.0"}) {
    ProgramSource program{ProgramOrigin::source};
    program.folder = folder.path();
    for (const CapturedUnit& unit : capture.program.units) {
      std::string options = text("-I{}", capture::header_folder);
      for (const auto& [flag, value] : split_build_options(unit.options)) {
        if (flag == "-D" || flag == "-U" || flag.starts_with("-cl-std=") || flag == "-cl-single-precision-constant")
          options += text(" {}{}", flag, value);
      }
      program.units.push_back({unit.source, options + (contains(options, "-cl-std=") ? "" : standard)});
    }
    protocol::Reply reply = instrument::ask_new_worker(clang, protocol::DescribeRequest{program, capture.kernel},
                                                       capture::limits::clang_seconds);
    if (auto* kernel = std::get_if<protocol::KernelDescription>(&reply)) {
      apply_to_launch(capture, *kernel);
      return std::move(*kernel);
    }
    if (std::get<protocol::SkipReason>(reply).kind != protocol::SkipReason::Kind::clang_failed) break;
  }
  return std::nullopt;
}

std::string optional_clang() try { return instrument::find_clang(); } catch (const Refusal&) {
  return "";
}

Lines clang_arguments(const CapturedProgram& program, std::size_t unit, const std::string& folder) {
  Lines arguments{folder + "/" + capture::unit_file(unit), text("-I{}/{}", folder, capture::header_folder),
                  "-nostdlibinc"};
  for (const auto& [flag, value] : split_build_options(program.units.at(unit).options)) {
    if (flag == "-D" || flag == "-U" || flag.starts_with("-cl-std=")) arguments.push_back(flag + value);
  }
  return arguments;
}

std::optional<Lines> compile_units(const std::string& clang, const CapturedProgram& program, const Lines& options) {
  if (clang.empty() || program.units.empty()) return std::nullopt;
  const os::TemporaryFolder folder;
  capture::save_source(program, folder.path());
  Lines modules;
  for (std::size_t unit = 0; unit < program.units.size(); ++unit) {
    // Without -cl-std, drivers take OpenCL C 1.2 or their newest version; 2.0 has all that either does.
    Lines arguments{"-cl-std=CL2.0", "-O0", "-S", "-emit-llvm", "-o", "-"};
    append(arguments, options);
    append(arguments, clang_arguments(program, unit, folder.path()));
    instrument::ClangRun run = instrument::run_clang(clang, arguments, false, capture::limits::clang_seconds);
    if (!run.succeeded && !contains(program.units[unit].options, "-cl-std=") && contains(run.output, "generic")) {
      arguments.front() = "-cl-std=CL1.2";
      run = instrument::run_clang(clang, arguments, false, capture::limits::clang_seconds);
    }
    if (!run.succeeded) return std::nullopt;
    modules.push_back(std::move(run.output));
  }
  return modules;
}

std::optional<KernelFacts> read_kernel(const std::string& clang, const Capture& capture) {
  Lines options;
  for (const char* warning : {"uninitialized", "return-type", "unsequenced", "implicit-int", "int-conversion",
                              "implicit-function-declaration", "incompatible-pointer-types", "division-by-zero",
                              "integer-overflow", "array-bounds", "pointer-integer-compare", "return-stack-address",
                              "excess-initializers", "missing-declarations", "pointer-to-int-cast", "format"})
    options.push_back(text("-W{}", warning));
  const std::optional<Lines> modules = compile_units(clang, capture.program, options);
  if (!modules) return std::nullopt;
  KernelFacts facts{capture.kernel.empty() ? protocol::KernelDescription{} : describe_kernel(clang, capture)};
  for (const std::string& line : split(join(*modules, "\n"), '\n')) {
    if (contains(line, ": warning: ")) facts.warnings.emplace(between(line, "[-W", "]"));
    if (!contains_any(line, {": warning: ", " generated."}) && !line.starts_with(';') &&
        !line.starts_with("source_filename"))
      facts.code_hash = facts.code_hash * 31 + std::hash<std::string>()(line);
  }
  return facts;
}

std::string whole_source(const CapturedProgram& program) {
  if (program.units.size() == 1 && program.headers.empty()) return program.units.front().source;
  std::string all;
  for (const auto& [name, content] : program.headers)
    all += text("// {}/{}\n{}\n", capture::header_folder, name, content);
  for (std::size_t i = 0; i < program.units.size(); ++i)
    all += text("// {}\n{}\n", capture::unit_file(i), program.units[i].source);
  return all;
}

Lines extensions_in(const CapturedProgram& program) {
  Lines names;
  const std::string source = capture::without_comments(whole_source(program));
  for (const std::string_view token : instrument::tokens_of(source, true)) {
    const auto begins = [&](std::string_view prefix) { return token.starts_with(prefix); };
    if (std::ranges::any_of(
            std::array{"cl_khr_", "cl_ext_", "cl_amd_", "cl_arm_", "cl_img_", "cl_intel_", "cl_nv_", "cl_qcom_"},
            begins))
      add_once(names, std::string(token));
    if (token == "double" || (token.size() <= 8 && begins("double") && token.back() <= '9'))
      add_once(names, "cl_khr_fp64");
  }
  return names;
}

namespace {

/// The layer takes a handle for a value, or NULL for local memory, where the driver tells nothing of the parameter.
void read_as_handle(CapturedArgument& argument) {
  using Kind = CapturedArgument::Kind;
  if (argument.kind != Kind::value && argument.kind != Kind::local) return;
  if (argument.value.find_first_not_of('\0') == npos) argument = {Kind::null, argument.name, argument.type};
}

}  // namespace

void add_types(const std::optional<KernelFacts>& facts, Capture& capture) {
  for (std::size_t i = 0; i < capture.arguments.size(); ++i) {
    CapturedArgument& argument = capture.arguments[i];
    if (facts && facts->kernel && facts->kernel->parameters.size() == capture.arguments.size()) {
      const protocol::ParameterDescription& parameter = facts->kernel->parameters[i];
      argument.name = parameter.name;
      // The description names no enumeration, for one.
      if (!parameter.type_name.empty() && in_identifier(parameter.type_name[0])) argument.type = parameter.type_name;
      if (parameter.takes_memory_object()) read_as_handle(argument);
    }
    if (argument.kind != CapturedArgument::Kind::memory) continue;
    const std::optional<CapturedImage>& image = capture.memory.at(argument.memory).image;
    const std::string element =
        image ? capture::element_of_channels(image->channel_type) : std::string(trim(replaced(argument.type, "*", "")));
    std::string& known = capture.memory[capture.root_of(argument.memory)].element;
    if (known.empty() && capture::element_named(element)) known = element;
  }
}

}  // namespace cldiag::replay
