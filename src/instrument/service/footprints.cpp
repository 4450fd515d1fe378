// The part of the service that reads a program after its process has ended, with no device to ask.
#include "cldiag/base/numbers.hpp"
#include "instrument/analysis/description.hpp"
#include "instrument/analysis/footprint.hpp"
#include "instrument/frontend/build_options.hpp"
#include "instrument/frontend/frontend.hpp"
#include "instrument/frontend/macros.hpp"
#include "instrument/model/unsupported.hpp"
#include "instrument/service/service.hpp"

namespace cldiag::instrument {
namespace {

/// What nearly every device's compiler would answer.
std::string usual_macros(const std::string& options) {
  const std::string_view standard = between(options, "-cl-std=CL", " ");
  const int version = standard.starts_with('3') ? 300 : standard.starts_with('2') ? 200 : 120;
  return text(
      "__OPENCL_C_VERSION__={0}\n__OPENCL_VERSION__={0}\nCL_VERSION_1_0=100\nCL_VERSION_1_1=110\nCL_VERSION_1_2=120\n"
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

protocol::Prepared Service::prepare_without_device(const ProgramSource& program) {
  for (const SourceUnit& unit : program.units) {
    if (const std::string quoted = parse_build_options(unit.options, "").quoted_definitions; !quoted.empty())
      throw Unsupported(SkipReason::Kind::ambiguous_option, std::string(trim(quoted)));
  }
  protocol::PrepareRequest preparation{"no device", program};
  protocol::Reply reply = handle(preparation);
  for (; std::holds_alternative<protocol::MacroQuestion>(reply); reply = handle(preparation)) {
    preparation.answered = std::get<protocol::MacroQuestion>(reply);
    preparation.answered->answer = usual_macros(preparation.answered->options);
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

}  // namespace cldiag::instrument
