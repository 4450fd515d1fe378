#include "instrument/service/service.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/instrument/clang.hpp"
#include "cldiag/os/file_times.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/protocol/channel.hpp"
#include "cldiag/protocol/codec.hpp"
#include "cldiag/system/watchdog.hpp"
#include "instrument/checks/checks.hpp"
#include "instrument/checks/cost.hpp"
#include "instrument/emit/emit.hpp"
#include "instrument/frontend/frontend.hpp"
#include "instrument/frontend/macros.hpp"
#include "instrument/frontend/preprocess.hpp"
#include "instrument/frontend/pruning.hpp"
#include "instrument/frontend/recursion_guess.hpp"
#include "instrument/lockstep/group_proofs.hpp"
#include "instrument/lockstep/launch_proofs.hpp"
#include "instrument/model/unsupported.hpp"
#include "instrument/spirv/cpp_source.hpp"

namespace cldiag::instrument {
namespace {

constexpr std::size_t most_recent = 32;

/// A binary holds what its included files were when it was built. The headers that a program passes have no path.
void require_unchanged_files(const SourceText& source, double built_at) {
  for (const SourceText::File& file : source.files) {
    if (os::is_absolute(file.name) && os::changed_at(file.name).value_or(built_at) >= built_at)
      throw Unsupported(SkipReason::Kind::header_changed, file.name);
  }
}

std::vector<const Function*> kernels_with_variables(const Model& model) {
  std::vector<const Function*> kernels;
  for (const Function& function : model.functions) {
    // The checked and the unchecked copy of a function would each have their own.
    for (const Variable& variable : function.variables) {
      if (variable.type->space == AddressSpace::global && !variable.type->is(Type::Kind::opaque))
        throw Unsupported(SkipReason::Kind::shared_variables);
    }
    if (function.is_kernel && Scope({&function}).uses_program_variables()) kernels.push_back(&function);
  }
  return kernels;
}

OpenChecks open_checks(const Insertions& insertions, const Proofs& proofs) {
  OpenChecks open;
  for (const auto& [access, hooks] : insertions.accesses) {
    const AccessProof& proof = proofs.of(*access);
    if (!hooks.guards.empty() && !(proof.in_bounds && proof.aligned)) open.bounds.insert(access);
  }
  for (const auto& [operation, hook] : insertions.operations) open.operations.insert(operation);
  for (const auto& [object, use] : insertions.shadows) {
    if (use.cell_bytes > 0) open.races.insert(object);
    if (use.has_bits) open.unset.insert(object);
  }
  return open;
}

bool has_node(const Scope& scope, bool (*test)(const Node&)) {
  return std::ranges::any_of(scope.functions, [&](const Function* function) { return function->body.any(test); });
}

bool assumes_finite(const SourceText& unit) {
  return contains_any(unit.options, {"-cl-finite-math-only", "-cl-fast-relaxed-math"});
}

/// An empty source, which finds out how the device reads OpenCL C. The other options of a module were for its own
/// compiler, or would change what its constants mean.
SourceUnit stand_in_for(const SourceUnit& module, const std::string& standard) {
  Lines options = words(module.options);
  std::erase_if(options, [](const std::string& option) {
    return !option.starts_with("-cl-") || contains_any(option, {"-cl-std=", "-cl-single-precision", "-cl-opt-disable"});
  });
  return {"\n", text("{} -cl-std={}", join(options, " "), standard)};
}

using Reading = std::variant<protocol::MacroQuestion, Preprocessed>;

Reading read_unit(const std::string& clang, const protocol::PrepareRequest& request, const SourceUnit& unit) {
  const auto expand = [&](const SourceUnit& one) {
    return preprocess(clang, one, request.device, request.program.folder);
  };
  const bool is_spirv = request.program.is_spirv();
  if (!is_spirv && !protocol::is_cpp(unit.options)) return expand(unit);
  if (request.module_standard.empty()) throw Unsupported(SkipReason::Kind::cpp_for_opencl);
  Reading reading = expand(stand_in_for(unit, request.module_standard));
  auto* const module = std::get_if<Preprocessed>(&reading);
  if (module != nullptr && is_spirv) module->source.module = unit.source;
  if (module == nullptr || is_spirv) return reading;
  Reading own_reading = expand(unit);
  auto* const own = std::get_if<Preprocessed>(&own_reading);
  if (own == nullptr) return own_reading;
  module->source.module = spirv::compile_cpp(clang, own->source);
  module->source.files = std::move(own->source.files);
  append(module->bases, own->bases);
  return reading;
}

bool has_outside_effect(const Node& node) { return node.is<BuiltinCall>() && node.builtin().has_outside_effect; }

}  // namespace

std::pair<Proofs, Insertions> decide_checks(const Scope& scope, const std::vector<SourceText>& units,
                                            const Launch* launch, const protocol::KernelChecks& wanted) {
  Proofs proofs = prove(scope, launch);
  if (uses_proofs()) {
    add_group_proofs(scope, launch, wanted, proofs);
  } else {
    Proofs none = no_proofs(scope);
    none.rounds = std::move(proofs.rounds);
    proofs = std::move(none);
  }
  const Subject subject{scope, proofs, launch, std::ranges::any_of(units, assumes_finite)};
  Insertions insertions = run_checks(subject, wanted);
  if (uses_proofs() && launch != nullptr && add_launch_proofs(scope, *launch, open_checks(insertions, proofs), proofs))
    insertions = run_checks(subject, wanted);
  return {std::move(proofs), std::move(insertions)};
}

protocol::Reply Service::handle(const protocol::WatchdogRequest& request) {
  Device device{.driver = request.driver, .type = "gpu", .vendor = vendor_with(request.vendor), .pci = request.pci};
  if (request.kernel_exec_timeout) device.properties["kernel_exec_timeout"] = *request.kernel_exec_timeout ? "1" : "0";
  return protocol::WatchdogLimit{assumed_limit(read_watchdog(device))};
}

protocol::Reply Service::handle(const protocol::RecursionRequest& request) {
  return protocol::RecursionGuess{
      std::ranges::any_of(request.program.units, [](const SourceUnit& unit) { return seems_recursive(unit.source); })};
}

protocol::Reply Service::handle(const protocol::PrepareRequest& request) {
  if (request.answered) DeviceMacros(request.device, request.answered->options).learn(*request.answered);
  protocol::Prepared prepared;
  for (const SourceUnit& unit : request.program.units) {
    std::variant<protocol::MacroQuestion, std::string> known = find_prepared(store_, request, unit);
    if (const auto* question = std::get_if<protocol::MacroQuestion>(&known)) return *question;
    auto& bytes = std::get<std::string>(known);
    if (bytes.empty()) {
      Reading result = read_unit(clang_, request, unit);
      if (const auto* question = std::get_if<protocol::MacroQuestion>(&result)) return *question;
      SourceText& source = std::get<Preprocessed>(result).source;
      source.is_foreign = request.is_foreign;
      if (request.program.remembered) require_unchanged_files(source, request.program.built_at);
      bytes = protocol::encode(source);
      add_prepared(store_, request, unit, std::get<Preprocessed>(result));
    }
    prepared.units.push_back(text("unit-{:016x}", std::hash<std::string>()(bytes)));
    write_work_file(folder_ + "/" + prepared.units.back(), bytes);
  }
  return prepared;
}

std::vector<SourceText> Service::load(const protocol::Prepared& program) const {
  std::vector<SourceText> units;
  for (const std::string& unit : program.units) {
    std::optional<SourceText> saved = protocol::decode<SourceText>(
        os::read_file(folder_ + "/" + os::file_name(unit), protocol::largest_message).value_or(""));
    if (!saved) throw Unsupported(SkipReason::Kind::no_resources);
    units.push_back(std::move(*saved));
  }
  return units;
}

spirv::Translation Service::translate(const protocol::Prepared& program, const std::string& kernel,
                                      std::vector<SourceText>& units) {
  if (latest_module_.first != program.units) {
    Lines modules;
    for (const SourceText& unit : units) modules.push_back(unit.module);
    latest_module_ = {program.units, spirv::read_modules(modules)};
  }
  spirv::Translation translation = spirv::translate(*latest_module_.second, kernel);
  constexpr std::size_t largest_file = std::size_t{64} << 20;
  std::map<std::string, const SourceText::File*> own_files;
  for (const SourceText& unit : units) {
    for (const SourceText::File& file : unit.files) own_files[spirv::alias_of(file)] = &file;
  }
  for (SourceText::File& file : translation.source.files) {
    if (const auto own = own_files.find(file.name); own != own_files.end()) {
      file = *own->second;
    } else if (!units.front().is_foreign) {
      file.content = os::read_file(file.name, largest_file).value_or("");
    }
  }
  translation.source.language = units.front().language;
  translation.source.options = units.front().options;
  units = {translation.source};
  return translation;
}

protocol::Reply Service::handle(const protocol::OutlineRequest& request) {
  const std::string key = text("outline {} {}", join(request.program.units, " "), request.kernel);
  if (const Lines& known = store_.find(key); !known.empty())
    return protocol::decode<protocol::Reply>(known.front()).value_or(SkipReason{});
  protocol::Reply reply =
      analyse({request.program, {.kernel = request.kernel}}).outline.value_or(protocol::KernelOutline{});
  store_.put(key, {protocol::encode(reply)});
  return reply;
}

const Service::Analysed& Service::analyse(const protocol::InstrumentRequest& request) {
  const std::string& name = request.launch.kernel;
  Analysed made{text("{} {} {}", join(request.program.units, " "), request.address_bits, name)};
  const auto known =
      std::find_if(recent_.begin(), recent_.end(), [&](const Analysed& one) { return one.key == made.key; });
  if (known != recent_.end()) {
    recent_.splice(recent_.begin(), recent_, known);
    return recent_.front();
  }
  std::vector<SourceText> whole = load(request.program);
  const auto modules = std::ranges::count_if(whole, [](const SourceText& unit) { return !unit.module.empty(); });
  if (modules != 0 && modules != std::ssize(whole))
    throw Unsupported(SkipReason::Kind::cpp_for_opencl, "it is linked with OpenCL C");
  const std::optional<spirv::Translation> translation =
      modules == 0 ? std::nullopt : std::optional(translate(request.program, name, whole));
  made.units = translation ? whole : keep_reachable(whole, {name});
  made.model = read_model(clang_, made.units, request.address_bits);
  const Function* kernel = made.model->kernel(name);
  if (kernel == nullptr) throw Unsupported(SkipReason::Kind::unknown_syntax, "the kernel's definition");
  made.scope = std::make_unique<Scope>(std::vector{kernel});
  if (translation) {
    made.outline = translation->outline;
    made.scope->has_foreign_pointers = made.scope->has_foreign_pointers || translation->hides_pointers;
  }
  made.shares_variables = made.scope->uses_program_variables();
  if (made.shares_variables) {
    // Every kernel that uses them must come to the same end here, so all depends on the whole program from now on.
    made.units = std::move(whole);
    made.model = read_model(clang_, made.units, request.address_bits);
    made.scope = std::make_unique<Scope>(kernels_with_variables(*made.model));
  }
  if (recent_.size() >= most_recent) recent_.pop_back();
  return recent_.emplace_front(std::move(made));
}

protocol::Reply Service::handle(const protocol::InstrumentRequest& request) {
  if (std::optional<protocol::Instrumented> known = find_rewritten(store_, request)) return std::move(*known);
  ++rewrites;
  const Analysed& analysed = analyse(request);
  if (!request.selected && !analysed.shares_variables) return SkipReason{SkipReason::Kind::not_selected};
  const Launch* launch = request.specialise && !analysed.shares_variables ? &request.launch : nullptr;
  auto [proofs, insertions] = decide_checks(*analysed.scope, analysed.units, launch, request.checks);
  const Subject subject{*analysed.scope, proofs, launch, std::ranges::any_of(analysed.units, assumes_finite)};
  const bool uses_sub_groups = has_node(*analysed.scope, uses_sub_group);
  // The request has the size of one kernel's sub-groups only.
  const std::uint32_t sub_group_size = uses_sub_groups && !analysed.shares_variables ? request.sub_group_size : 0;
  const Target target{analysed.shares_variables, request.local_bytes, request.in_parts, sub_group_size};
  protocol::Instrumented result;
  try {
    result = emit(*analysed.model, analysed.units, subject, insertions, target);
  } catch (const Unsupported&) {
    // Arithmetic that cannot be rewritten must not cost the kernel its other checks.
    if (insertions.operations.empty() && insertions.traces.empty()) throw;
    insertions = run_checks(subject, {request.checks.bounds, request.checks.races, request.checks.uninitialised});
    insertions.skipped_checks.insert({protocol::SkippedCheck::Kind::arithmetic});
    result = emit(*analysed.model, analysed.units, subject, insertions, target);
  }
  result.deciding_arguments = proofs.deciding_arguments;
  for (const Argument& argument : request.launch.arguments) {
    if (launch != nullptr && argument.defined_start) result.deciding_arguments.insert(argument.index);
  }
  result.uses_sub_groups = uses_sub_groups;
  result.has_barriers = std::ranges::any_of(analysed.scope->functions,
                                            [](const Function* function) { return !function->collectives.empty(); });
  if (request.wants_work && !result.units.empty()) {
    result.deciding_arguments.insert(proofs.counting_arguments.begin(), proofs.counting_arguments.end());
    result.work = most_work(subject, insertions);
    result.slowdown = most_slowdown(insertions);
  }
  result.repeatable = !result.units.empty() && !analysed.shares_variables && !analysed.scope->has_foreign_pointers &&
                      !has_node(*analysed.scope, has_outside_effect);
  if (analysed.outline) {
    spirv::restore_names(result);
    result.written_at = analysed.outline->written_at;
    // A trial runs the original, which takes no parts.
    result.repeatable = result.repeatable && analysed.outline->parts.empty();
  }
  add_rewritten(store_, request, result);
  return result;
}

protocol::Reply Service::answer(const protocol::Request& request) {
  try {
    return std::visit([&](const auto& one) { return handle(one); }, request);
  } catch (const Unsupported& unsupported) {
    return unsupported.skip_reason;
  } catch (const std::out_of_range&) {
    return SkipReason{SkipReason::Kind::unknown_syntax, "a part of Clang's syntax tree"};
  } catch (const std::bad_variant_access&) {
    return SkipReason{SkipReason::Kind::unknown_syntax, "a part of Clang's syntax tree"};
  }
}

}  // namespace cldiag::instrument
