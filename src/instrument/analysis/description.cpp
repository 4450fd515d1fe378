#include "instrument/analysis/description.hpp"

#include <utility>

#include "cldiag/base/text.hpp"
#include "instrument/analysis/hazards.hpp"

namespace cldiag::instrument {
namespace {

protocol::ElementType element_type(const Type* type) {
  while (type->is(Type::Kind::array)) type = type->element;
  const Type* vector = type->three_vector();
  const Layout layout = type->layout();
  return {type->name, layout.exact ? layout.size : 0, type->is(Type::Kind::record),
          vector != nullptr ? vector->name : ""};
}

std::string type_name(const Type& type) {
  if (type.is(Type::Kind::pointer)) return type_name(*type.element) + "*";
  if (type.is(Type::Kind::array)) return text("{}[{}]", type_name(*type.element), type.length);
  return type.is(Type::Kind::record) ? type.record->name : type.is(Type::Kind::nothing) ? "void" : type.name;
}

/// What the pointer or the array holds, and not the member that is picked from it.
const Type* indexed_type(const Access& access) {
  if (access.form != Access::Form::lvalue) return access.form == Access::Form::pixel ? nullptr : access.type;
  const Node& root = root_of(*access.target);
  return &root != access.target && root.is_pointer() ? root.type->element : root.type;
}

/// An atomic operation on memory to which another of the kernel does something that does not commute with it.
const Access* mixed_atomic(const Scope& scope) {
  std::map<std::size_t, std::string> kinds;
  for (const Function* function : scope.functions) {
    for (const Access& access : function->accesses) {
      if (!access.operation->calls(Builtin::Kind::atomic)) continue;
      const std::string& name = access.operation->builtin().name;
      std::string kind = "_add";
      for (const char* other : {"_and", "_or", "_xor", "_min", "_max"}) kind = contains(name, other) ? other : kind;
      for (const std::size_t object : scope.may_touch(access)) {
        if (kinds.try_emplace(object, kind).first->second != kind) return &access;
      }
    }
  }
  return nullptr;
}

}  // namespace

const Node& place_of(const Access& access) {
  return access.form == Access::Form::lvalue || access.form == Access::Form::lane ? *access.target : *access.operation;
}

protocol::Site describe_access(const Scope& scope, const Access& access, protocol::SourceLine where) {
  protocol::Site site{std::move(where), access.function->name, access.writes()};
  site.kind = access.kind;
  if (const Type* type = indexed_type(access)) site.element = element_type(type);
  if (const std::set<std::size_t> objects = scope.may_touch(access); objects.size() == 1) {
    if (const Variable* variable = scope.objects[*objects.begin()].variable) site.object = variable->name;
  }
  return site;
}

std::unordered_map<const Access*, std::uint32_t> runs_of_accesses(const Scope& scope) {
  std::unordered_map<const Access*, std::uint32_t> runs;
  for (const Function* function : scope.functions) {
    std::set<std::size_t> breaks;
    for (const Node* call : function->calls) breaks.insert(call->span.begin);
    for (const Node* call : function->collectives) breaks.insert(call->span.begin);
    std::map<std::set<std::size_t>, const Access*> latest;
    for (const Access& access : function->accesses) {
      const Access* before = std::exchange(latest[scope.may_touch(access)], &access);
      const bool goes_on =
          before != nullptr && before->kind == access.kind &&
          breaks.upper_bound(before->operation->span.begin) == breaks.upper_bound(access.operation->span.begin);
      runs.emplace(&access, goes_on ? runs.at(before) : runs.size() + 1);
    }
  }
  return runs;
}

std::vector<protocol::ParameterDescription> describe_parameters(const Function& kernel) {
  std::vector<protocol::ParameterDescription> parameters;
  for (std::size_t i = 0; i < kernel.parameter_count; ++i) {
    const Variable& parameter = kernel.variables[i];
    const bool points = parameter.type->is(Type::Kind::pointer);
    const Type* type = points ? parameter.type->element : parameter.type;
    parameters.push_back({parameter.name,
                          points            ? type->space
                          : is_image(*type) ? AddressSpace::global
                                            : AddressSpace::none,
                          element_type(type), type_name(*parameter.type),
                          points ? type->is_const || type->space == AddressSpace::constant : type->is_read_only,
                          parameter.type->is_restrict});
  }
  return parameters;
}

protocol::KernelDescription describe_kernel(const Scope& scope, const std::vector<SourceText>& units) {
  protocol::KernelDescription description;
  description.parameters = describe_parameters(*scope.kernels.front());
  const std::vector<LineFinder> lines(units.begin(), units.end());
  for (const Function* function : scope.functions) {
    const auto line_of = [&](const Node& node) { return lines.at(function->unit).find(node.span); };
    for (const Access& access : function->accesses)
      description.accesses.push_back(describe_access(scope, access, line_of(place_of(access))));
    for (const auto& [hazard, node] : hazards_in(*function)) {
      const protocol::SourceLine line = line_of(*node);
      description.hazards.emplace(hazard, line);
      std::vector<protocol::SourceLine>& all = description.hazard_lines[hazard];
      const auto is_same = [&](const protocol::SourceLine& other) {
        return other.line == line.line && other.file == line.file;
      };
      if (std::ranges::none_of(all, is_same)) all.push_back(line);
    }
    description.has_loop =
        description.has_loop || function->body.any([](const Node& node) { return node.is<Loop, Goto>(); });
    for (const Node* call : function->collectives) {
      if (call->calls(Builtin::Kind::barrier)) description.barriers.push_back({line_of(*call), function->name});
    }
    for (const Node* call : function->calls)
      description.calls.push_back({line_of(*call), function->name, false, call->as<Call>().callee->name});
  }
  if (const Access* atomic = mixed_atomic(scope))
    description.hazards.emplace(protocol::Hazard::atomic_order,
                                lines.at(atomic->function->unit).find(atomic->operation->span));
  for (const SourceText& unit : units) {
    for (std::size_t i = 1; i < unit.files.size(); ++i) add_once(description.included_files, unit.files[i].name);
  }
  return description;
}

}  // namespace cldiag::instrument
