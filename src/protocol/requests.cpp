#include "cldiag/protocol/requests.hpp"

#include <algorithm>

#include "cldiag/base/text.hpp"

namespace cldiag::protocol {

bool is_cpp(std::string_view options) { return contains_any(options, {"-cl-std=CLC++", "-cl-std=clc++"}); }

bool is_checked_as_module(const ProgramSource& program) {
  return program.is_spirv() || std::ranges::any_of(program.units, is_cpp, &SourceUnit::options);
}

std::string deciding_value(const Argument& argument) {
  if (argument.kind == ArgumentKind::value) return argument.value;
  if (!argument.defined_start) return "";
  const std::uint64_t number = *argument.defined_start << 1 | (argument.has_bits ? 1 : 0);
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string proof_signature(const Launch& launch, const std::set<int>& deciding_arguments) {
  std::string bytes;
  const auto add = [&](std::uint64_t number) { bytes.append(reinterpret_cast<const char*>(&number), sizeof number); };
  for (const std::vector<std::uint64_t>* sizes : {&launch.global_offset, &launch.global_size, &launch.local_size}) {
    add(sizes->size());
    std::for_each(sizes->begin(), sizes->end(), add);
  }
  for (const Argument& argument : launch.arguments) {
    add(std::uint64_t{argument.channels} << 16 | static_cast<std::uint64_t>(argument.kind) << 8 |
        argument.address % 128);
    add(argument.bytes);
    add(argument.flags << 2 | (argument.has_undefined_bytes ? 2 : 0) | (argument.allocation != 0 ? 1 : 0));
    for (int earlier = 0; earlier < argument.index && argument.allocation != 0; ++earlier) {
      const Argument& other = launch.arguments[earlier];
      if (other.allocation == argument.allocation) add(2 * earlier + (other.offset == argument.offset ? 1 : 0));
    }
    if (!deciding_arguments.contains(argument.index)) continue;
    const std::string value = deciding_value(argument);
    add(value.size());
    bytes += value;
  }
  return bytes;
}

}  // namespace cldiag::protocol
