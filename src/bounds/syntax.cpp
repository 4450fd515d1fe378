#include "syntax.hpp"

#include <algorithm>

#include "cldiag/base/lists.hpp"

namespace cldiag::bounds {

bool Node::is_pointer() const {
  const std::size_t star = type.rfind('*');
  if (star == std::string::npos) return false;
  // After the last star come its qualifiers, and for a pointer to an array ")[4]". An array of pointers has "[4]".
  const std::size_t next = type.find_first_of("[)", star);
  return next == std::string::npos || type[next] == ')';
}

std::string_view Node::space() const {
  std::string_view found;
  std::size_t latest = 0;
  for (const std::string_view keyword : {"__global", "__constant", "__local", "__private", "__generic"}) {
    const std::size_t at = type.rfind(keyword);
    if (at == std::string::npos || at < latest) continue;
    latest = at;
    found = keyword.substr(2);
  }
  return found;
}

const Node* Node::child(std::string_view wanted) const {
  const auto found = std::find_if(children.begin(), children.end(), [&](const Node& one) { return one.is(wanted); });
  return found == children.end() ? nullptr : &*found;
}

bool is_pure(const Node& expression) {
  return !expression.any([](const Node& node) {
    const bool known_call =
        node.is("CallExpr") && (node[0].core().name.starts_with("get_") ||
                                is_among(node[0].core().name, {"min", "max", "clamp", "mul24", "mad24"}));
    return node.modifies() || node.is("StmtExpr") || (node.is("CallExpr") && !known_call);
  });
}

}  // namespace cldiag::bounds
