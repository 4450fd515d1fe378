// Runs the instrumenter on a file with no driver, and prints what it makes of each kernel.
#include <CLI/CLI.hpp>

#include "cldiag/base/spirv.hpp"
#include "cldiag/instrument/clang.hpp"
#include "cldiag/instrument/worker.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/input.hpp"
#include "instrument/analysis/description.hpp"
#include "instrument/analysis/proofs.hpp"
#include "instrument/emit/emit.hpp"
#include "instrument/model/unsupported.hpp"
#include "instrument/service/service.hpp"
#include "watch/describe/describe.hpp"

namespace cldiag::instrument {
namespace {

struct Wishes {
  std::string file;
  std::string options;
  Launch launch;
  std::vector<std::int64_t> arguments;
  std::vector<std::size_t> unwritten;
  std::uint64_t written_start = 0;
  bool compiles = false;
};

void print(const std::string& line) { std::puts(line.c_str()); }

std::string site_text(const protocol::Site& site) {
  return text("  {}{}{} in {}:", site.where.file, site.where.file.empty() ? "line " : ":", site.where.line,
              site.function);
}

std::string type_text(const protocol::ElementType& type) {
  return text("{} ({} bytes)", type.is_struct ? "a struct" : type.name, type.bytes);
}

void print_description(const protocol::KernelDescription& kernel) {
  print("Description");
  for (const protocol::ParameterDescription& parameter : kernel.parameters) {
    const std::string memory =
        parameter.space == AddressSpace::none ? "" : text("{} memory of ", name_of(parameter.space));
    print(text("  parameter {}: {}{}", parameter.name, memory, type_text(parameter.type)));
  }
  for (const protocol::Site& site : kernel.accesses)
    print(text("{} {} {}, as {}", site_text(site), site.writes ? "writes" : "reads",
               site.object.empty() ? "memory" : site.object, type_text(site.element)));
  for (const protocol::Site& site : kernel.barriers) print(site_text(site) + " a barrier");
  for (const protocol::Site& site : kernel.calls) print(text("{} calls {}", site_text(site), site.member));
  for (const auto& [hazard, where] : kernel.hazards)
    print(text("  line {}: a hazard: {}", where.line, name_of(hazard)));
  for (const std::string& file : kernel.included_files) print("  includes " + file);
}

void print_proofs(const Scope& scope, const protocol::KernelDescription& kernel, const Proofs& proofs) {
  print("Proofs");
  for (std::size_t i = 0; i < scope.accesses.size(); ++i) {
    const AccessProof& proof = proofs.of(*scope.accesses[i]);
    const protocol::Site& site = kernel.accesses.at(i);
    const std::string bytes = !proof.offset ? "never runs"
                              : !proof.offset->is_bounded()
                                  ? "any offset"
                                  : text("offsets {} to {}", proof.offset->low, proof.offset->high);
    print(text("{} {}: {}, {}", site_text(site), site.object.empty() ? "memory" : site.object, bytes,
               proof.in_bounds ? "in bounds" : "not proved in bounds"));
  }
  for (const std::size_t object : proofs.race_free) print(text("{}: no race", scope.objects[object].variable->name));
  for (const auto& [object, bytes] : proofs.filled)
    print(text("{}: filled up to byte {}", scope.objects[object].variable->name, bytes));
}

Argument argument_for(const protocol::ParameterDescription& parameter, int index, std::int64_t given) {
  const auto bytes = static_cast<std::uint64_t>(given);
  if (parameter.space == AddressSpace::local) return {index, parameter.name, ArgumentKind::local, bytes};
  if (parameter.space != AddressSpace::none)
    return {index, parameter.name, ArgumentKind::buffer, bytes, "", index + 1U};
  const std::uint64_t size = std::min<std::uint64_t>(parameter.type.bytes, sizeof given);
  return {index, parameter.name, ArgumentKind::value, size, std::string(reinterpret_cast<const char*>(&given), size)};
}

std::string read_program(const std::string& file) {
  constexpr std::size_t most_bytes = std::size_t{64} << 20;
  const std::string bytes = os::read_file(file, most_bytes).value_or("");
  return is_spirv(bytes) ? bytes : os::read_text(file, most_bytes);
}

class Tool {
 public:
  explicit Tool(const Wishes& wishes) : wishes_(wishes) {}

  int run() {
    ProgramSource source{ProgramOrigin::source, {{read_program(wishes_.file), wishes_.options}}};
    if (is_spirv(source.units[0].source)) source.origin = ProgramOrigin::intermediate_language;
    if (protocol::is_checked_as_module(source) && wishes_.launch.kernel.empty())
      throw std::runtime_error("SPIR-V and C++ for OpenCL need --kernel");
    source.folder = os::real_path(".");
    const protocol::Prepared program = service_.prepare_without_device(source, "CL3.0");
    bool all_well = true;
    for (const std::string& name :
         wishes_.launch.kernel.empty() ? service_.kernels_of(program) : Lines{wishes_.launch.kernel})
      all_well = show(program, name) && all_well;
    return all_well ? 0 : 1;
  }

 private:
  bool show(const protocol::Prepared& program, const std::string& name) {
    protocol::InstrumentRequest request{
        program, wishes_.launch, {true, true, true, true, true}, !wishes_.launch.global_size.empty(), true, 64, 32768};
    request.launch.kernel = name;
    const Service::Analysed& analysed = service_.analyse(request);
    const Scope scope({analysed.model->kernel(name)});
    const protocol::KernelDescription kernel = describe_kernel(scope, analysed.units);
    if (request.specialise && wishes_.arguments.size() != kernel.parameters.size())
      throw std::runtime_error(
          text("kernel '{}' has {} parameters, so --arguments needs as many numbers", name, kernel.parameters.size()));
    for (std::size_t i = 0; request.specialise && i < kernel.parameters.size(); ++i)
      request.launch.arguments.push_back(argument_for(kernel.parameters[i], static_cast<int>(i), wishes_.arguments[i]));
    print("Kernel " + name);
    if (analysed.outline) print("As OpenCL C\n" + analysed.units.front().text);
    print_description(kernel);
    for (const std::size_t index : wishes_.unwritten) {
      request.launch.arguments.at(index).has_undefined_bytes = true;
      request.launch.arguments.at(index).defined_start = wishes_.written_start;
    }
    print_proofs(
        scope, kernel,
        decide_checks(scope, analysed.units, request.specialise ? &request.launch : nullptr, request.checks).first);
    const protocol::Reply reply = service_.answer(request);
    if (const auto* reason = std::get_if<SkipReason>(&reply)) throw Unsupported(reason->kind, reason->detail);
    const std::vector<SourceUnit>& units = std::get<protocol::Instrumented>(reply).units;
    print(units.empty() ? "It needs no check on the device." : "Rewritten source, after the checks' own code");
    if (units.empty()) return true;
    print(units[0].source.substr(units[0].source.find(end_of_prelude) + end_of_prelude.size()));
    return !wishes_.compiles || compiles(units[0].source, analysed.units[0].language);
  }

  bool compiles(const std::string& source, Lines arguments) const {
    const std::string path = folder_.path() + "/rewritten.cl";
    write_work_file(path, source);
    append(arguments, {"-fsyntax-only", path});
    const ClangRun run = run_clang(clang_, arguments);
    print(run.succeeded ? "Clang accepts it." : "Clang refuses it:\n" + run.output);
    return run.succeeded;
  }

  const Wishes& wishes_;
  std::string clang_ = find_clang();
  os::TemporaryFolder folder_;
  Service service_{clang_, folder_.path()};
};

}  // namespace
}  // namespace cldiag::instrument

int main(int argc, char** argv) try {
  cldiag::instrument::Wishes wishes;
  CLI::App app("Prints each kernel's description, its proofs and its source with all checks. It needs no driver.");
  app.add_option("file", wishes.file, "A program in OpenCL C or SPIR-V")->required();
  app.add_option("--options", wishes.options, "Those of its build");
  app.add_option("--kernel", wishes.launch.kernel, "Only this kernel");
  CLI::Option* const global = app.add_option("--global", wishes.launch.global_size,
                                             "The global size. Without it, the proofs hold for every launch.")
                                  ->delimiter(',')
                                  ->expected(1, 3);
  app.add_option("--local", wishes.launch.local_size, "The work-group size")->delimiter(',')->needs(global);
  app.add_option("--arguments", wishes.arguments, "For each parameter, the bytes of its memory or its integer value")
      ->delimiter(',')
      ->needs(global);
  app.add_option("--unwritten", wishes.unwritten, "The arguments whose buffers nothing has written yet")
      ->delimiter(',')
      ->needs(global);
  app.add_option("--written-start", wishes.written_start, "How many bytes are written at the start of those buffers");
  app.add_flag("--compile", wishes.compiles, "Exit with 1 unless Clang accepts the rewritten source");
  CLI11_PARSE(app, argc, argv);
  if (!wishes.launch.local_size.empty() && wishes.launch.local_size.size() != wishes.launch.global_size.size())
    throw std::runtime_error("--local needs as many sizes as --global");
  return cldiag::instrument::Tool(wishes).run();
} catch (const cldiag::instrument::Unsupported& unsupported) {
  std::fprintf(stderr, "It cannot be checked, since %s.\n",
               cldiag::describe::skip_reason_text(unsupported.skip_reason).c_str());
  return 3;
} catch (const std::exception& error) {
  std::fprintf(stderr, "cldiag-instrument: %s\n", error.what());
  return 2;
}
