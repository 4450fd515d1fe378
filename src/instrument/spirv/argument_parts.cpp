#include <algorithm>

#include "instrument/spirv/simplify.hpp"

namespace cldiag::instrument::spirv {
namespace {

/// Null if the load is from elsewhere, or if the kernel has as many parameters as a driver must allow.
Value* part_for(Code& code, const Value& load, bool is_pointer) {
  constexpr std::size_t most_parts = 24;
  const FixedAddress address = load.op == "load" ? locate(load[0]) : FixedAddress{};
  if (address.storage == nullptr || address.storage->kind != Storage::Kind::argument || !address.offset ||
      *address.offset < 0 || *address.offset + load.shape.bytes() > address.storage->extent.bytes)
    return nullptr;
  const protocol::ArgumentPart part{static_cast<std::uint32_t>(address.storage->parameter),
                                    static_cast<std::uint64_t>(*address.offset), load.shape.bytes(), is_pointer};
  const Shape shape = is_pointer ? pointer_shape(AddressSpace::global) : load.shape;
  const auto index = std::ranges::find(code.parameters, part, &Parameter::part) - code.parameters.begin();
  const auto is_alike = [&](const Parameter& other) { return other.part && other.part->is_pointer == is_pointer; };
  if (index == std::ssize(code.parameters)) {
    if (static_cast<std::size_t>(std::ranges::count_if(code.parameters, is_alike)) >= most_parts) return nullptr;
    code.parameters.push_back({code.parameters[part.argument].name, shape, integer_shape(1), nullptr, part});
  }
  return code.make({"parameter", shape, {}, index});
}

bool may_lead_to_buffer(const Value& value) {
  return value.shape.space == AddressSpace::global || value.shape.space == AddressSpace::generic;
}

}  // namespace

void extract_argument_parts(Code& code) {
  for (const bool pointers : {true, false}) {
    for (const BasicBlock* block : code.blocks) {
      for (Value* value : block->values) {
        // A load from an argument cannot be a fault, so it may go once nothing uses it.
        if (value->op == "load" && locate((*value)[0]).offset && locate((*value)[0]).storage != nullptr &&
            locate((*value)[0]).storage->kind == Storage::Kind::argument)
          value->is_kept = false;
        // The optimiser copies a pointer as an integer.
        const Value& load = value->op == "ConvertUToPtr" ? (*value)[0] : *value;
        if (pointers ? may_lead_to_buffer(*value) && load.shape.bytes() == 8
                     : value->shape == integer_shape(4) || value->shape == integer_shape(8))
          value->replacement = part_for(code, load, pointers);
      }
    }
    code.sweep();
  }
}

}  // namespace cldiag::instrument::spirv
