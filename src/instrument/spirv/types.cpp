// The part of the module that lays out its types, by the rules of OpenCL C.
#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "instrument/spirv/module.hpp"

namespace cldiag::instrument::spirv {
namespace {

AddressSpace space_named(const std::string& storage) {
  if (is_among(storage, {"CrossWorkgroup", "DeviceOnlyINTEL", "HostOnlyINTEL", "DeviceOnlyALTERA", "HostOnlyALTERA"}))
    return AddressSpace::global;
  if (storage == "UniformConstant" || storage == "Input") return AddressSpace::constant;
  if (storage == "Workgroup") return AddressSpace::local;
  if (storage == "Function") return AddressSpace::private_;
  if (storage != "Generic") refuse("the storage class " + storage);
  return AddressSpace::generic;
}

std::string image_type(const Lines& words) {
  if (words.at(2) == "1" || words.at(4) != "0") refuse("an image of depths or of several samples");
  const std::string access = words.at(7) == "ReadOnly" ? "read_only"
                             : words[7] == "WriteOnly" ? "write_only"
                                                       : "read_write";
  const std::string form = words[1] == "Buffer" ? "1d_buffer" : lower(words[1]) + (words[3] == "1" ? "_array" : "");
  return text("__{} image{}_t", access, form);
}

std::uint64_t rounded_up(std::uint64_t bytes, std::uint64_t step) { return (bytes + step - 1) / step * step; }

}  // namespace

bool Module::is_aggregate(const std::string& type) const {
  return is_among((*this)[type].op, {"TypeStruct", "TypeArray", "TypeSampledImage"});
}

Shape Module::shape_of(const std::string& type) const {
  using Is = Shape::Kind;
  const auto& [op, id, words] = (*this)[type];
  if (op == "TypeVoid") return {};
  if (op == "TypeBool") return {Is::boolean, 4};
  if (op == "TypePointer") return pointer_shape(space_named(words.at(0)));
  if (op == "TypeImage") return {Is::opaque, 8, 1, {}, image_type(words)};
  if (op == "TypeSampler" || op == "TypeEvent")
    return {Is::opaque, 8, 1, {}, op == "TypeEvent" ? "event_t" : "sampler_t"};
  if (op == "TypeInt" || (op == "TypeFloat" && words.size() == 1)) {
    if (!is_among(words.at(0), {"8", "16", "32", "64"})) refuse(text("a number of {} bits", words[0]));
    return {op == "TypeInt" ? Is::integer : Is::real, std::stoul(words[0]) / 8};
  }
  if (op != "TypeVector") refuse("the type Op" + op);
  Shape shape = shape_of(words.at(0));
  if (shape.is(Is::pointer) || !is_among(words.at(1), {"2", "3", "4", "8", "16"}))
    refuse("a vector that OpenCL C lacks");
  shape.lanes = std::stoul(words[1]);
  return shape;
}

const Module::Measured& Module::measure(const std::string& type) const {
  // A type that holds itself finds the empty entry.
  const auto [entry, is_new] = measured_.try_emplace(type);
  Measured& measured = entry->second;
  if (!is_new) return measured;
  const auto& [op, id, words] = (*this)[type];
  if (op == "TypeArray") {
    const Extent element = extent_of(words.at(0));
    measured.extent = {element.bytes * member_count(type), element.alignment};
  } else if (op == "TypeStruct") {
    const bool is_packed = decoration(type, "CPacked") != nullptr;
    Extent whole;
    for (const std::string& member : words) {
      const Extent own{extent_of(member).bytes, is_packed ? 1 : extent_of(member).alignment};
      whole = {measured.offsets.emplace_back(rounded_up(whole.bytes, own.alignment)) + own.bytes,
               std::max(whole.alignment, own.alignment)};
    }
    measured.extent = {rounded_up(whole.bytes, whole.alignment), whole.alignment};
  } else if (op == "TypeVoid" || op == "TypeOpaque" || op == "TypeBool") {
    measured.extent = {1, 1};
  } else {
    measured.extent = {shape_of(type).bytes(), shape_of(type).bytes()};
  }
  return measured;
}

Extent Module::extent_of(const std::string& type) const { return measure(type).extent; }

std::uint64_t Module::member_count(const std::string& type) const {
  const auto& [op, id, words] = (*this)[type];
  if (op == "TypeVector") return shape_of(type).lanes;
  if (op != "TypeArray") return op == "TypeStruct" ? words.size() : 0;
  const std::optional<std::int64_t> length = scalar(words.at(1));
  if (!length) refuse("an array whose length is computed");
  return static_cast<std::uint64_t>(*length);
}

Module::Member Module::member_of(const std::string& type, std::uint64_t index) const {
  const auto& [op, id, words] = (*this)[type];
  if (op == "TypeStruct") return {measure(type).offsets.at(index), words.at(index)};
  return {index * extent_of(words.at(0)).bytes, words[0]};
}

bool Module::add_leaves(const std::string& type, std::uint64_t offset, std::vector<Leaf>& leaves) const {
  constexpr std::size_t most_leaves = 512;
  if ((*this)[type].op == "TypeSampledImage") {
    leaves = {{0, shape_of((*this)[type].words.at(0))}, {8, {Shape::Kind::opaque, 8, 1, {}, "sampler_t"}}};
    return true;
  }
  if (!is_aggregate(type)) leaves.push_back({offset, shape_of(type)});
  const std::uint64_t count = is_aggregate(type) ? member_count(type) : 0;
  for (std::uint64_t i = 0; i < count; ++i) {
    const Member member = member_of(type, i);
    if (count > most_leaves || !add_leaves(member.type, offset + member.offset, leaves)) return false;
  }
  return leaves.size() <= most_leaves;
}

std::optional<std::vector<Leaf>> Module::leaves_of(const std::string& type) const {
  std::vector<Leaf> leaves;
  return add_leaves(type, 0, leaves) ? std::optional(std::move(leaves)) : std::nullopt;
}

}  // namespace cldiag::instrument::spirv
