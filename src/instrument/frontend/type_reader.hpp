#pragma once

#include <map>
#include <unordered_map>

#include "instrument/frontend/syntax_tree.hpp"
#include "instrument/model/model.hpp"

namespace cldiag::instrument {

/// Makes the model's types. Clang's tree describes records and typedefs by nodes, but gives an expression's type only
/// as a C type name, so this is the one place that reads such names, by C's grammar and with the typedefs in scope.
class TypeReader {
 public:
  TypeReader(Model& model, std::string_view source, std::uint64_t pointer_bytes);

  /// Of an expression or a declaration.
  const Type* type_of(const SyntaxNode& node);
  const Type* named(const std::string& type_name);
  /// Whether this name may mean another type than it would if the source spelled it here, since an inner declaration
  /// hides an outer one.
  bool is_ambiguous(const std::string& type_name) const;
  /// A statement expression's value can carry the types of its scope out of it.
  void let_scope_escape();

  const Type* pointer_to(const Type* element);
  /// The same type in another address space. An array's qualifiers are its elements' too.
  const Type* placed(const Type* type, AddressSpace space, bool is_volatile = false);

  /// Takes in a typedef, a record or an enumeration, and passes over anything else.
  void declare(const SyntaxNode& declaration);
  void open_scope() { scopes_.emplace_back(); }
  void close_scope();

  /// Null, or nothing, for an id that was not declared.
  const Field* field(const std::string& id) const;
  std::optional<std::int64_t> enumerator(const std::string& id) const;

 private:
  class Parser;
  using Scope = std::map<std::string, const Type*, std::less<>>;

  const Type* keep(Type type) { return &model_.types.emplace_back(std::move(type)); }
  const Type* find(std::string_view name) const;
  void add(const std::string& name, const Type* type);
  void declare_typedef(const SyntaxNode& declaration);
  void declare_record(const SyntaxNode& declaration);
  void declare_enumeration(const SyntaxNode& declaration);
  std::string position_of(const SyntaxNode& declaration) const;

  Model& model_;
  std::string_view source_;
  std::uint64_t pointer_bytes_;
  std::vector<Scope> scopes_{1};  ///< Typedefs by name, and records as "struct NAME" or "struct LINE:COLUMN".
  std::multiset<std::string, std::less<>>
      declared_;  ///< Each name, once for each scope that has it or has let it escape.
  bool has_hidden_names_ = false;
  std::unordered_map<std::string, const Type*> by_name_;
  std::map<std::string, const Type*> records_;
  std::map<std::string, const Field*> fields_;
  std::map<std::string, std::int64_t> enumerators_;
};

}  // namespace cldiag::instrument
