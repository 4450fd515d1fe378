#pragma once

#include "instrument/emit/function_code.hpp"

namespace cldiag::instrument {

/// An expression for a pointer to an origin.
struct Origin {
  std::string code;
  bool is_name = false;  ///< It has no effect, and so can stand more than once.
};

/// Follows each pointer of a function to the object that it derives from, and gives origins their shadow memory.
class OriginWriter {
 public:
  explicit OriginWriter(FunctionCode& code) : code_(code) {}

  /// It holds once the pointer has been evaluated. Ask before taking the pointer's text, since a conditional or a call
  /// then has to leave its origin behind.
  Origin origin_of(const Node& pointer);
  Origin origin_of_lvalue(const Node& lvalue);
  /// Where this node has to leave its origin; empty if nothing has asked for it.
  std::string left_by(const Node& pointer) const {
    return left_origins_.contains(&pointer) ? left_origins_.at(&pointer) : "";
  }
  std::string temporary_origin() { return "&" + code_.locals.temporary(origin_type); }
  std::string with_shadow(const std::string& origin, std::size_t object);

  /// The value of a return statement, which leaves its origin behind if the callers need that.
  std::string returned(const Node& value);
  /// For a node that passes an origin on.
  Text with_origins(const Node& node);
  /// For the declaration of a variable that has shadow memory, or to which a pointer of unknown origin may lead.
  Text with_variables_noted(const Node& node);
  /// The statements that give the parameters their origins.
  std::string parameter_origins(bool as_helper);

 private:
  const std::string& object_origin(std::size_t object);
  std::string variable_origin(const Variable& variable);
  Origin origin_of_object(const Node& root);
  std::string local_listings(const Node& declarations);
  std::string own_origin(const Variable& pointer);
  /// The text of `value`, as a pointer to void, which also leaves its origin in `to`.
  std::string carried(const Node& value, const std::string& to);
  Text with_address_noted(const Node& node);
  std::string private_bits(const Variable& variable);

  FunctionCode& code_;
  std::map<const Variable*, std::string> variable_origins_;
  std::map<std::size_t, std::string> object_origins_;
  std::map<const Node*, std::string> left_origins_;
  std::map<const Variable*, std::string> private_bits_;
};

}  // namespace cldiag::instrument
