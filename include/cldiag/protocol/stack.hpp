#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cldiag::protocol {

/// An instruction in the watched process. cldiag's own process looks up its function and line.
struct Frame {
  std::string module;        ///< The executable's or library's path; empty for code that was made at run time.
  std::uint64_t offset = 0;  ///< The address as that file counts it.
  // Of a line of a script, whose file is `module`.
  std::string function;
  int line = 0;

  void serialize(auto& archive) { archive(module, offset, function, line); }
};

/// The innermost frame comes first.
using Stack = std::vector<Frame>;

/// What a place in the host program has to do with an event.
enum class Role : std::uint8_t { call, creation, release, failed_call, earlier_write, other_call };

struct Location {
  Role role = Role::call;
  Stack stack;
  std::uint64_t index = 0;  ///< Of the argument or the write, where a role has several.

  void serialize(auto& archive) { archive(role, stack, index); }
};

}  // namespace cldiag::protocol
