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

bool is_loose_pointer(const Value* value) {
  return value->op == "ConvertUToPtr" || (value->op == "load" && value->shape.is(Shape::Kind::pointer));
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
      changed = split_storages(code) || changed;
      code.sweep();
    }
    extract_argument_parts(code);
    narrow_lane_accesses(code);
    infer_spaces(code);
    Translation translation{Writer(code).write(kernel), {.has_fast_math = code.has_fast_math}};
    if (code.place != nullptr && code.place->line > 0 && contains(readable_kernel(kernel), "{lambda"))
      translation.outline.written_at = text("{}:{}", os::file_name(code.place->file), code.place->line);
    for (const BasicBlock* block : code.blocks)
      translation.has_loose_pointers =
          translation.has_loose_pointers || std::ranges::any_of(block->values, is_loose_pointer);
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
