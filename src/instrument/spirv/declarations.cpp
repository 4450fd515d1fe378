#include "instrument/spirv/declarations.hpp"

#include <algorithm>
#include <bit>

#include "cldiag/base/lists.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument::spirv {
namespace {

// It keeps the source's names from meeting each other, or a word of OpenCL C.
constexpr std::string_view name_mark = "_spirv";

std::string marked(const std::string& shown, std::string_view ending) {
  const bool is_plain = std::ranges::all_of(shown, [](char one) { return one > 0 && in_identifier(one); }) &&
                        shown.find_first_of("0123456789") != 0 && !shown.starts_with("_Z");
  return text("{}{}{}", is_plain ? shown : "", name_mark, ending);
}

std::string zero_for(const Shape& shape) {
  return text(" = ({})0", shape.is_vector() ? shape.lane().spelling() : shape.spelling());
}

}  // namespace

std::string shown_name(const std::string& declared) { return declared.substr(0, declared.rfind(name_mark)); }

std::string Declarations::new_name(const std::string& shown) { return marked(shown, text("{}", ++count_)); }

std::string& Declarations::scope_of(const Storage* storage) {
  return loops_of_.contains(storage) ? in_loops_[loops_of_.at(storage)] : at_start_;
}

std::string Declarations::parameter(std::size_t index) const {
  return marked(code_.parameters.at(index).name, text("p{}", index));
}

std::string Declarations::storage(const Storage& storage) {
  if (storage.kind == Storage::Kind::argument) return parameter(storage.parameter);
  if (storage.kind == Storage::Kind::built_in) refuse("a pointer to the built-in variable " + storage.name);
  // The original kernels would keep a variable of their own.
  if (storage.space == AddressSpace::global) refuse("the variable at program scope " + storage.name);
  std::string& name = names_[&storage];
  if (!name.empty()) return name;
  name = new_name(storage.name);
  const std::string alignment = text(" __attribute__((aligned({})))", storage.extent.alignment);
  if (storage.space == AddressSpace::constant) {
    Lines bytes;
    for (const char byte : storage.content) bytes.push_back(text("{}", static_cast<unsigned char>(byte)));
    at_program_scope_ += text("__constant uchar {}[{}]{} = {{{}}};\n", name, bytes.size(), alignment, join(bytes, ","));
    return name;
  }
  const Shape& element = storage.element;
  const std::uint64_t count = std::max<std::uint64_t>(storage.extent.bytes / element.bytes(), 1);
  if (element.is(Shape::Kind::opaque)) {
    at_start_ += text("{} {}{}; ", element.name, name, count > 1 ? text("[{}]", count) : "");
  } else {
    scope_of(&storage) +=
        text("__{} {} {}[{}]{}{}; ", name_of(storage.space), element.spelling(), name, count, alignment,
             storage.starts_as_zero && storage.space == AddressSpace::private_ ? " = {0}" : "");
  }
  return name;
}

std::string Declarations::slot(const Slot& slot) {
  std::string& name = names_[&slot];
  if (!name.empty()) return name;
  if (slot.shape.is(Shape::Kind::opaque) && slot.shape.name != "event_t")
    refuse("an image or a sampler that is chosen as it runs");
  name = new_name(slot.name);
  const bool has_zero = slot.starts_as_zero && !slot.shape.is(Shape::Kind::opaque);
  scope_of(slot.part_of) += text("{} {}{}; ", slot.shape.spelling(), name, has_zero ? zero_for(slot.shape) : "");
  return name;
}

std::string Declarations::temporary(const Shape& shape, bool at_start) {
  std::string name = new_name("");
  if (at_start)
    at_start_ += text("{} {}{}; ", shape.spelling(), name, shape.is(Shape::Kind::opaque) ? "" : zero_for(shape));
  return name;
}

std::string Declarations::sampler(const Lines& settings) {
  const std::string addressing =
      replaced(replaced(settings.at(0), "ClampToEdge", "Clamp_To_Edge"), "RepeatMirrored", "Mirrored_Repeat");
  std::string name = new_name("");
  std::string flags = text("CLK_ADDRESS_{} | CLK_NORMALIZED_COORDS_{} | CLK_FILTER_{}", addressing,
                           settings.at(1) == "0" ? "FALSE" : "TRUE", settings.at(2));
  std::ranges::transform(flags, flags.begin(), [](char one) { return static_cast<char>(std::toupper(one)); });
  at_program_scope_ += text("__constant sampler_t {} = {};\n", name, flags);
  return name;
}

std::string Declarations::type_for(const std::string& before, const std::string& after) {
  std::string& name = types_[before + after];
  if (name.empty()) at_program_scope_ += text("typedef {} {}{};\n", before, name = new_name(""), after);
  return name;
}

std::string Declarations::access_type(const Shape& shape) {
  // A boolean takes one byte in memory.
  if (shape.is(Shape::Kind::boolean) || shape.is(Shape::Kind::opaque))
    refuse("a boolean, an image or a sampler in memory");
  return type_for(shape.spelling(), " __attribute__((may_alias))");
}

std::string Declarations::block_type(std::uint64_t bytes, std::uint64_t alignment) {
  const std::uint64_t word = std::uint64_t{1} << std::countr_zero(bytes | alignment | 8);
  return type_for(
      text("struct __attribute__((may_alias)) {{ {} words[{}]; }}", integer_shape(word).spelling(), bytes / word));
}

std::string Declarations::record_type(const std::vector<Leaf>& leaves, std::uint64_t bytes) {
  std::string members;
  std::uint64_t end = 0;
  const auto pad_to = [&](std::uint64_t offset) {
    if (offset > end) members += text("char gap{}[{}]; ", end, offset - end);
  };
  for (const auto& [offset, shape] : leaves) {
    pad_to(offset);
    members += text("{} at{}; ", shape.spelling(), offset);
    end = offset + shape.bytes();
  }
  pad_to(bytes);
  return type_for(text("struct __attribute__((may_alias)) {{ {}}}", members));
}

std::string Declarations::view_type(const View& view) {
  const std::uint64_t end = view.offset + view.shape.bytes() * std::max<std::uint64_t>(view.length, 1);
  const std::string after = view.whole_bytes > end ? text("char after[{}]; ", view.whole_bytes - end) : "";
  const std::string part =
      text("struct __attribute__((may_alias{})) {{ {}{} value{}; {}}} part;", view.is_packed ? ", packed" : "",
           view.offset > 0 ? text("char before[{}]; ", view.offset) : "", view.shape.spelling(),
           view.length > 0 ? text("[{}]", view.length) : "", after);
  return type_for(view.may_have_padding ? text("union __attribute__((may_alias)) {{ {} char padding; }}", part)
                                        : text("struct __attribute__((may_alias)) {{ {} }}", part));
}

std::string Declarations::parameter_declaration(std::size_t index) {
  const Parameter& own = code_.parameters[index];
  if (const Storage* held = own.held) {
    const std::uint64_t alignment = std::uint64_t{1} << std::countr_zero(held->extent.bytes | held->extent.alignment);
    const Shape word =
        integer_shape(std::min<std::uint64_t>(alignment, 8), std::clamp<std::uint64_t>(alignment / 8, 1, 16));
    return text("{} {}",
                type_for(text("struct {{ {} words[{}]; }}", word.spelling(), held->extent.bytes / word.bytes())),
                parameter(index));
  }
  if (own.shape.is(Shape::Kind::boolean) || own.shape.space == AddressSpace::generic)
    refuse("a parameter that OpenCL C does not allow");
  if (!own.shape.is(Shape::Kind::pointer)) return text("{} {}", own.shape.spelling(), parameter(index));
  return text("__{} {}* {}", name_of(own.shape.space), own.element.spelling(), parameter(index));
}

std::string Declarations::program(const std::string& kernel, const std::string& body) {
  if (!std::ranges::all_of(kernel, in_identifier)) refuse("a kernel whose name OpenCL C does not allow");
  Lines parameters;
  for (std::size_t i = 0; i < code_.parameters.size(); ++i) parameters.push_back(parameter_declaration(i));
  const std::string size = code_.required_size.empty()
                               ? ""
                               : text("__attribute__((reqd_work_group_size({}))) ", join(code_.required_size, ", "));
  if (contains(body, assert_function))
    at_program_scope_ += text("void {}({}, {});\n", assert_function, "const char*, const char*, int, const char*",
                              join(Lines(6, "ulong"), ", "));
  const std::string code = text("{}__kernel {}void {}({}) {{\n{}\n{}\n}}\n", at_program_scope_, size, kernel,
                                join(parameters, ", "), at_start_, body);
  // The module has its own instructions for the products that are to be fused.
  std::string pragmas = "#pragma OPENCL FP_CONTRACT OFF\n";
  const auto is_half = [](const Value& value) {
    return value.shape.is(Shape::Kind::real) && value.shape.lane_bytes == 2;
  };
  for (const auto& [is_used, extension] :
       {std::pair(std::ranges::any_of(code_.values, is_half), "fp16"), std::pair(contains(code, "double"), "fp64"),
        std::pair(contains(code, "atom"), "int64_base_atomics"),
        std::pair(contains(code, "atom"), "int64_extended_atomics"),
        std::pair(contains(code, "sub_group"), "subgroups"), std::pair(contains(code, "image3d_t"), "3d_image_writes")})
    pragmas += is_used ? text("#pragma OPENCL EXTENSION cl_khr_{} : enable\n", extension) : "";
  return pragmas + code;
}

}  // namespace cldiag::instrument::spirv
