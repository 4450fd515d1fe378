#include "instrument/spirv/translation.hpp"

#include "cldiag/base/symbols.hpp"
#include "cldiag/os/files.hpp"
#include "instrument/spirv/inlining.hpp"
#include "instrument/spirv/simplify.hpp"
#include "instrument/spirv/writer.hpp"

namespace cldiag::instrument::spirv {
namespace {

/// A module that no validator has seen can lack whatever is looked up in it.
template <class Work>
auto unless_damaged(const Work& work) try {
  return work();
} catch (const std::logic_error&) {
  refuse("an instruction that is not valid");
} catch (const std::bad_optional_access&) {
  refuse("an instruction that is not valid");
}

/// The analysis finds by itself the pointers that are loaded from a buffer. It cannot see those that come as integers,
/// or among the words of a struct.
bool hides_pointers(const Code& code) {
  const auto has = [&](bool (*test)(const Value*)) {
    return std::ranges::any_of(code.blocks,
                               [&](const BasicBlock* block) { return std::ranges::any_of(block->values, test); });
  };
  const auto takes_bytes = [](const Value* one) {
    if (one->op != "copy" && one->op != "CopyMemorySized" && (one->op != "load" || one->shape != integer_shape(8)))
      return false;
    const AddressSpace from = (*one)[one->op == "load" ? 0 : 1].shape.space;
    return from == AddressSpace::global || from == AddressSpace::generic;
  };
  return has([](const Value* one) { return one->op == "ConvertUToPtr"; }) ||
         (has([](const Value* one) { return one->op == "load" && one->shape.is(Shape::Kind::pointer); }) &&
          (has(takes_bytes) ||
           std::ranges::any_of(code.parameters, [](const Parameter& one) { return one.held != nullptr; })));
}

}  // namespace

std::shared_ptr<const Module> read_modules(const Lines& modules) {
  return unless_damaged([&] { return std::make_shared<const Module>(modules); });
}

Translation translate(const Module& module, const std::string& kernel) {
  return unless_damaged([&] {
    constexpr int most_rounds = 100;
    Code code;
    std::set<Place> places;
    Inliner(module, code, places).read_kernel(kernel);
    // Each round frees the variables whose addresses were kept in those of the round before.
    bool changed = true;
    for (int round = 0; changed && round < most_rounds; ++round) {
      code.order();
      changed = propagate(code);
      code.order();
      code.sweep();
      narrow_lane_accesses(code);
      changed = split_storages(code) || changed;
      code.sweep();
    }
    allow_partial_copies(code);
    extract_argument_parts(code);
    infer_spaces(code);
    Translation translation{Writer(code).write(kernel), {.has_fast_math = code.has_fast_math}};
    if (code.place != nullptr && code.place->line > 0 && contains(readable_kernel(kernel), "{lambda"))
      translation.outline.written_at = text("{}:{}", os::file_name(code.place->file), code.place->line);
    translation.hides_pointers = hides_pointers(code);
    for (const Parameter& parameter : code.parameters) {
      if (parameter.part) translation.outline.parts.push_back(*parameter.part);
    }
    return translation;
  });
}

void restore_names(protocol::Instrumented& result) {
  constexpr const char* unnamed = "(unnamed)";
  for (protocol::MemoryObject& object : result.objects) {
    object.name = shown_name(object.name);
    if (object.name.empty() && !object.argument) object.name = unnamed;
  }
  for (protocol::Site& site : result.sites) {
    site.object = shown_name(site.object);
    site.wrapping.clear();
    const bool is_expression = !std::ranges::all_of(site.member, in_identifier);
    site.member = is_expression            ? clipped(site.where.text, 60)
                  : site.member == "value" ? unnamed
                                           : shown_name(site.member);
  }
  for (protocol::KernelInterface& kernel : result.kernels) {
    for (protocol::ParameterDescription& parameter : kernel.declarations) {
      parameter.name = shown_name(parameter.name);
      if (parameter.type.is_struct) parameter.type_name.clear();
    }
  }
}

}  // namespace cldiag::instrument::spirv
