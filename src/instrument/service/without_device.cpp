// The part of the service that reads a program after its process has ended, with no device to ask.
#include "cldiag/base/build_words.hpp"
#include "cldiag/base/numbers.hpp"
#include "instrument/analysis/description.hpp"
#include "instrument/analysis/footprint.hpp"
#include "instrument/frontend/build_options.hpp"
#include "instrument/frontend/frontend.hpp"
#include "instrument/frontend/macros.hpp"
#include "instrument/frontend/value_layout.hpp"
#include "instrument/model/unsupported.hpp"
#include "instrument/service/service.hpp"

namespace cldiag::instrument {
namespace {

/// What nearly every device's compiler would answer. Quotes in a definition are taken as they stand.
std::string usual_macros(const protocol::MacroQuestion& question) {
  const std::string& options = question.options;
  std::string given;
  for (const std::string& name : question.names) given += name.starts_with("cl_khr_") ? name + "=1\n" : "";
  for (const auto& [flag, value] : split_build_options(options))
    given += flag == "-D" ? text("{}=({})\n", value.substr(0, value.find('=')), value.substr(value.find('=') + 1)) : "";
  const std::string_view standard = between(options, "-cl-std=CL", " ");
  const int version = standard.starts_with('3') ? 300 : standard.starts_with('2') ? 200 : 120;
  return given + text(
                     "__OPENCL_C_VERSION__={0}\n__OPENCL_VERSION__={0}\nCL_VERSION_1_0=100\nCL_VERSION_1_1=110\nCL_"
                     "VERSION_1_2=120\n"
                     "CL_VERSION_2_0=200\nCL_VERSION_3_0=300\n__ENDIAN_LITTLE__=1\n__IMAGE_SUPPORT__=1\ncl_khr_fp64=1\n"
                     "CLDIAG_GENERIC_SPACE=1\nCLDIAG_PLAIN_COUNTING=1\n",
                     version);
}

bool tests_driver_macros(const SourceUnit& unit) {
  Names names;
  add_deciding_names(unit.source, names);
  return std::any_of(names.all.begin(), names.all.end(), [](const std::string& name) {
    return (name.starts_with("__") || name.starts_with("cl_")) && name != "__OPENCL_C_VERSION__" &&
           name != "cl_khr_fp64";
  });
}

}  // namespace

protocol::Prepared Service::prepare_without_device(const ProgramSource& program, const std::string& module_standard) {
  protocol::PrepareRequest preparation{"no device", program, false, module_standard};
  protocol::Reply reply = handle(preparation);
  for (; std::holds_alternative<protocol::MacroQuestion>(reply); reply = handle(preparation)) {
    preparation.answered = std::get<protocol::MacroQuestion>(reply);
    preparation.answered->answer = usual_macros(*preparation.answered);
  }
  return std::get<protocol::Prepared>(reply);
}

Lines Service::kernels_of(const protocol::Prepared& program) {
  Lines names;
  const std::unique_ptr<Model> model = read_model(clang_, load(program), 64);
  for (const Function& function : model->functions) {
    if (function.is_kernel) names.push_back(Scope({&function}).kernels.front()->name);
  }
  return names;
}

protocol::Reply Service::handle(const protocol::FootprintRequest& request) {
  for (const SourceUnit& unit : request.program.units) {
    if (const std::string quoted = parse_build_options(unit.options, "").quoted_definitions; !quoted.empty())
      throw Unsupported(SkipReason::Kind::ambiguous_option, std::string(trim(quoted)));
  }
  const protocol::Prepared prepared = prepare_without_device(request.program);
  protocol::Footprint footprint{
      {}, std::any_of(request.program.units.begin(), request.program.units.end(), tests_driver_macros)};
  if (request.launch.kernel.empty()) {
    kernels_of(prepared);
    return footprint;
  }
  const Analysed& analysed = analyse({prepared, request.launch});
  const Scope scope({analysed.model->kernel(request.launch.kernel)});
  footprint.touches = footprint_of(scope, analysed.units, request.launch);
  footprint.kernel = describe_kernel(scope, analysed.units);
  return footprint;
}

protocol::Reply Service::handle(const protocol::DescribeRequest& request) {
  const Analysed& analysed = analyse({prepare_without_device(request.program), {.kernel = request.kernel}});
  protocol::KernelDescription kernel = describe_kernel(Scope({analysed.model->kernel(request.kernel)}), analysed.units);
  const Function& function = *analysed.model->kernel(request.kernel);
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i)
    kernel.parameters[i].layout = measure_parameter(clang_, analysed.units.at(function.unit), function.variables[i]);
  for (const SourceText& unit : analysed.units) {
    for (const SourceText::File& file : unit.files) {
      if (const std::optional<int> line = first_test_of_device(file.content))
        kernel.hazards.emplace(protocol::Hazard::device_macro, protocol::SourceLine{file.name, *line});
    }
  }
  return kernel;
}

}  // namespace cldiag::instrument
