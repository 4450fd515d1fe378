#include "instrument/emit/emit.hpp"

#include <bit>

#include "cldiag/base/embedded.hpp"
#include "cldiag/base/lists.hpp"
#include "instrument/analysis/description.hpp"
#include "instrument/emit/arithmetic.hpp"
#include "instrument/emit/function_writer.hpp"
#include "instrument/emit/prologue.hpp"

namespace cldiag::instrument {
namespace {

using protocol::HiddenArgument;

std::set<std::uint32_t> written_parameters(const Scope& scope, const Function& kernel) {
  std::set<std::size_t> objects = scope.calls_unknown_function() ? scope.escaped : std::set<std::size_t>();
  for (const Access* access : scope.accesses) {
    if (access->writes()) objects.merge(scope.may_touch(*access));
  }
  std::set<std::uint32_t> written;
  for (std::uint32_t i = 0; i < kernel.parameter_count; ++i) {
    const Variable& parameter = kernel.variables[i];
    const bool is_memory = parameter.type->is(Type::Kind::pointer) || is_image(*parameter.type);
    if ((is_memory && objects.contains(scope.argument_object(parameter))) ||
        (is_image(*parameter.type) && scope.has_untraced_image_writes()))
      written.insert(i);
  }
  return written;
}

std::string declaration_of(const HiddenArgument& hidden) {
  switch (hidden.kind) {
    case HiddenArgument::Kind::record:
      return "__global cld_record* __cld_record";
    case HiddenArgument::Kind::launch:
      return "cld_launch __cld_launch";
    case HiddenArgument::Kind::extent:
      return text("cld_extent __cld_extent{}", hidden.index);
    case HiddenArgument::Kind::groups:
      return "cld_groups __cld_groups";
    case HiddenArgument::Kind::scratch:
      return "__global ulong* __cld_scratch";
    case HiddenArgument::Kind::pool:
      return "__local ulong* __cld_pool";
    case HiddenArgument::Kind::shadow:
      return text("cld_shadow __cld_shadow{}", hidden.index);
    case HiddenArgument::Kind::bits:
      return text("__global uint* __cld_bits{}", hidden.index);
    case HiddenArgument::Kind::part:
      return "cld_part __cld_part";
    case HiddenArgument::Kind::blocks:
      return "__global const cld_block* __cld_blocks";
  }
  return "";
}

/// A check writes to memory, so a function is no longer pure or constant. Attributes stand in two parentheses.
std::string without_purity(std::string_view head) {
  std::string kept;
  for (int depth = 0; !head.empty();) {
    const auto length = std::ranges::find_if_not(head, in_identifier) - head.begin();
    const std::string_view word = head.substr(0, std::max<std::size_t>(length, 1));
    depth += word == "(" ? 1 : word == ")" ? -1 : 0;
    if (depth != 2 || !is_among(word, {"const", "pure", "__const", "__const__", "__pure__"})) kept += word;
    head.remove_prefix(word.size());
  }
  return kept;
}

using BytesByFunction = std::map<const Function*, std::uint64_t>;

/// Of the kernel that needs most, if a compiler inlines every call. Scalars count only where they may have to be kept
/// across a barrier.
std::uint64_t private_bytes(const Scope& scope, BytesByFunction bytes, bool with_scalars) {
  constexpr std::uint64_t far_too_much = std::uint64_t{1} << 36;
  std::uint64_t most = 0;
  for (const Function* function : scope.functions) {
    std::uint64_t& own = bytes[function];
    for (const Variable& variable : function->variables) {
      const bool is_aggregate = variable.type->is(Type::Kind::array) || variable.type->is(Type::Kind::record);
      const bool counts = is_aggregate || (with_scalars && (variable.address_taken || !function->collectives.empty()));
      if (counts && variable.type->space == AddressSpace::private_) own += variable.type->layout().size;
    }
    for (const Node* call : function->calls) own = std::min(own + bytes[call->as<Call>().callee], far_too_much);
    most = std::max(most, own);
  }
  return most;
}

class UnitWriter {
 public:
  UnitWriter(Plan& plan, std::size_t unit, BytesByFunction& added_bytes)
      : plan_(plan), unit_(unit), text_(plan.units[unit].text), added_bytes_(added_bytes) {}

  std::string write(const Model& model, bool keep_originals) {
    std::string result;
    std::size_t done = 0;
    for (const Function& function : model.functions) {
      if (function.unit != unit_) continue;
      const bool changed = plan_.is_changed(function);
      const bool needed = keep_originals || (!changed && is_among(&function, plan_.scope.functions));
      result.append(text_.substr(done, (needed ? function.body.span.end : function.head.whole.end) - done))
          .append(needed ? "\n" : ";\n");
      done = function.body.span.end;
      if (changed) result += checked_copies(function);
    }
    return result.append(text_.substr(done));
  }

 private:
  std::string_view part(std::size_t begin, std::size_t end) const { return text_.substr(begin, end - begin); }

  std::string head(const Function& function, const Function::Head& own, bool as_helper) const {
    Lines parameters;
    if (function.parameter_count > 0) parameters.emplace_back(part(own.parameters.begin, own.parameters.end));
    if (as_helper) {
      append(parameters, {"__CLD_CONTEXT __cld", "const ulong __cld_calls"});
      for (std::size_t i = 0; i < function.parameter_count; ++i) {
        if (plan_.keeps_origin(function.variables[i])) parameters.push_back(text("__CLD_ORIGIN __cld_origin{}", i));
      }
      if (plan_.insertions.ends.contains(&function)) parameters.emplace_back("const bool __cld_used");
    } else {
      for (const HiddenArgument& hidden : plan_.hidden_arguments(function))
        parameters.push_back(declaration_of(hidden));
    }
    const bool was_kernel = as_helper && function.is_kernel;
    std::string before = was_kernel ? "void " : without_purity(part(own.whole.begin, own.name.begin));
    if (!as_helper && plan_.target.sub_group_size > 0)
      before += text(" __attribute__((intel_reqd_sub_group_size({}))) ", plan_.target.sub_group_size);
    const std::string after =
        was_kernel ? ")" : ")" + without_purity(part(own.parameters.end, own.whole.end).substr(1));
    return text("{}{}{}{}{}", before, checked_name(function, as_helper), part(own.name.end, own.parameters.begin),
                join(parameters, ", "), after);
  }

  std::string prototype(const Function& function) const {
    for (const auto& [unit, own] : function.prototypes) {
      if (unit == unit_ && function.unit != unit_) return head(function, own, true) + ";\n";
    }
    return head(function, function.head, true) + ";\n";
  }

  std::string checked_copies(const Function& function) {
    std::string result;
    for (const Node* call : function.calls) {
      if (plan_.is_changed(*call->as<Call>().callee) && declared_.insert(call->as<Call>().callee).second)
        result += prototype(*call->as<Call>().callee);
    }
    declared_.insert(&function);
    // A kernel that is also called gets two copies, since they take different hidden arguments.
    for (const bool as_helper : {true, false}) {
      if (as_helper ? !plan_.scope.is_called(function) : !is_among(&function, plan_.scope.kernels)) continue;
      const CheckedBody body = write_checked_body(plan_, function, as_helper);
      result += head(function, function.head, as_helper) + body.code + "\n";
      added_bytes_[&function] = std::max(added_bytes_[&function], body.added_bytes);
    }
    return result;
  }

  Plan& plan_;
  std::size_t unit_;
  std::string_view text_;
  BytesByFunction& added_bytes_;
  std::set<const Function*> declared_;
};

std::string prelude(const Plan& plan, const protocol::Instrumented& result) {
  std::string code = text(
      "#define __CLD_ESCAPED {}\n#define __CLD_FOREIGN {:d}\n#define __CLD_SCRATCH {}\n#define __CLD_LOCAL_CELL "
      "{}\n#define __CLD_CONSTANT_CELL {}\n",
      plan.escape_slots(), plan.has_foreign_pointers(), result.scratch_bytes, plan.cell(AddressSpace::local).size,
      plan.cell(AddressSpace::constant).size);
  if (plan.scope.has_foreign_pointers) code += "#define __CLD_BLOCKS\n";
  if (plan.scope.uses_generic_space) code += "#define __CLD_GENERIC\n";
  for (const std::string& name : plan.insertions.switches) code += text("#define {}\n", name);
  if (plan.calls_checks()) code += "#define __CLD_OUT_OF_LINE\n";
  if (plan.has_groups()) {
    code += text(
        "#define __CLD_GROUPS\n#define __CLD_SHADOWED {}\n#define __CLD_POOL {}\n#define __CLD_SITE_BITS {}\n#define "
        "__CLD_TWO_RECORDS {:d}\n{}",
        plan.shadowed.size(), plan.pool_is_local ? "__local" : "__global", result.races.site_bits,
        result.races.two_records, result.races.sub_groups ? "#define __CLD_SUB_GROUPS\n" : "");
  }
  code.append(embedded_file("kernels/checks/layout.h")).append(embedded_file("kernels/checks/runtime.cl"));
  if (plan.has_groups()) code += embedded_file("kernels/checks/groups.cl");
  std::set<std::string> files = plan.insertions.files;
  const auto has_pixel = [](const auto& entry) { return entry.first->form == Access::Form::pixel; };
  if (std::ranges::any_of(plan.insertions.accesses, has_pixel)) files.insert("images.cl");
  for (const std::string& file : files) code += embedded_file("kernels/checks/" + file);
  return code + real_definitions(plan.real_types) + std::string(end_of_prelude);
}

protocol::MemoryObject describe(const Object& object) {
  if (object.variable == nullptr) return {"", std::nullopt, object.space};
  return {object.variable->name,
          object.is_argument ? std::optional(static_cast<int>(object.variable->slot)) : std::nullopt, object.space};
}

}  // namespace

protocol::Instrumented emit(const Model& model, const std::vector<SourceText>& units, const Subject& subject,
                            const Insertions& insertions, const Target& target) {
  constexpr std::uint64_t page = 4096;
  constexpr std::uint32_t most_site_bits = 12;
  const Scope& scope = subject.scope;
  Plan plan(units, subject, insertions, target);
  protocol::Instrumented result{.shares_variables = target.keep_originals,
                                .shadowed = plan.shadowed,
                                .races = insertions.races,
                                .own_local_bytes = plan.own_local_bytes,
                                .skipped_checks = insertions.skipped_checks,
                                .settled = insertions.settled};
  for (const Function* kernel : scope.kernels) {
    result.kernels.push_back({kernel->name, checked_name(*kernel, false),
                              static_cast<std::uint32_t>(kernel->parameter_count), plan.hidden_arguments(*kernel),
                              sampler_parameters(*kernel), written_parameters(scope, *kernel),
                              scope.has_foreign_pointers, describe_parameters(*kernel)});
  }
  result.checks_arithmetic = !insertions.operations.empty() || !insertions.traces.empty();
  result.splits_products = result.checks_arithmetic && insertions.splits_products;
  if (insertions.empty()) return result;
  result.scratch_bytes = (plan.cell(AddressSpace::global).size + page - 1) / page * page;
  BytesByFunction added;
  for (std::size_t unit = 0; unit < units.size(); ++unit)
    result.units.push_back({UnitWriter(plan, unit, added).write(model, target.keep_originals), units[unit].options});
  result.private_memory = {private_bytes(scope, {}, false), private_bytes(scope, added, true) + context_bytes(plan),
                           scope.notices_groups()};
  result.races.site_bits = std::min(static_cast<std::uint32_t>(std::bit_width(plan.sites.size())), most_site_bits);
  for (SourceUnit& unit : result.units) unit.source.insert(0, prelude(plan, result));
  result.sites = std::move(plan.sites);
  for (const Object& object : scope.objects) result.objects.push_back(describe(object));
  return result;
}

}  // namespace cldiag::instrument
