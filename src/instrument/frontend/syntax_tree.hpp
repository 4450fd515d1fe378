// The part of Clang's syntax tree that the model is made from.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cldiag::instrument {

struct SyntaxNode {
  std::string kind;
  std::string id;
  std::string name;    ///< Its own, or that of the declaration that it refers to.
  std::string target;  ///< The id of that declaration.
  std::string symbol;  ///< A function's mangled name.
  std::string detail;  ///< An operator, the kind of a cast, a literal's value, a storage class or a tag.
  std::string type;
  std::string plain_type;  ///< Without typedefs at the top, where that differs.
  std::string other_type;  ///< Of sizeof's operand, or in which a compound assignment computes.
  bool flag = false;       ///< An arrow, a postfix operator, a complete definition or the case that _Generic selects.
  bool in_source = false;  ///< Whether the positions are in the program's text.
  bool in_macro = false;
  bool ends_in_macro = false;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint32_t name_begin = 0;
  std::uint32_t name_end = 0;
  std::vector<SyntaxNode> children;

  bool is(std::string_view wanted) const { return kind == wanted; }
  const SyntaxNode& operator[](std::size_t index) const { return children.at(index); }
  /// The first of this kind, or null.
  const SyntaxNode* child(std::string_view wanted) const;

  void serialize(auto& archive) {
    archive(kind, id, name, target, symbol, detail, type, plain_type, other_type, flag, in_source, in_macro, begin, end,
            name_begin, name_end, children);
  }
};

/// The value that Clang has worked out for a constant expression, or for the one that begins this declaration.
std::optional<std::int64_t> stated_value(const SyntaxNode& node);

/// The name of the file that Clang is given. It appears in the names of types that have none.
constexpr std::string_view expanded_file = "cldiag-expanded.cl";

/// From the output of -ast-dump=json: the declarations of that file, whose text is `source`, after the typedefs of
/// Clang's own header.
SyntaxNode read_syntax_tree(std::string_view json, std::string_view source);

}  // namespace cldiag::instrument
