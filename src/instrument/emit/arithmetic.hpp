#pragma once

#include "instrument/emit/function_code.hpp"
#include "instrument/emit/hook_calls.hpp"

namespace cldiag::instrument {

/// Writes the hooks that see the operands or the result of an operation.
class ArithmeticWriter {
 public:
  explicit ArithmeticWriter(FunctionCode& code) : code_(code) {}

  /// `otherwise` gives the node's text with all other changes.
  Text rewrite(const Node& node, const Rewriting& otherwise);

 private:
  using Between = std::function<std::string(const Lines& operands)>;

  std::string temporary_for(const Type& type);
  /// The variable that gets the node's value on the way.
  std::string keep(const Node& value);
  /// The same for the value that an update finds. Returns the code that has to run before the update.
  std::string keep_target(const Node& update, const std::string& variable, const std::string& then);
  /// Evaluates the operands, then the code that `between` gives, and then the operation.
  std::string operands_first(const Node& operation, const Between& between);
  std::string checked_operation(const Node& operation, const Hook& hook);
  std::string traced(const Node& node, const Trace& trace, const std::function<std::string()>& inner);
  std::string trace_calls(const Node& node, const Trace& trace, const std::string& result, const Lines& operands);

  FunctionCode& code_;
  std::map<const Node*, std::function<std::string(const std::string&)>> wrappers_;
};

/// The definitions that kernels/checks/reals.cl needs for these types.
std::string real_definitions(const std::set<std::string>& types);

}  // namespace cldiag::instrument
