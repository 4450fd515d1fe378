#include "instrument/frontend/syntax_tree.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "cldiag/base/numbers.hpp"
#include "cldiag/base/text.hpp"
#include "cldiag/instrument/tokens.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {
namespace {

/// The tree of a large program takes hundreds of megabytes as a JSON document, so it is read as a stream.
class TreeReader {
 public:
  SyntaxNode unit;

  bool key(std::string& name) {
    key_.swap(name);
    return true;
  }

  bool start_array(std::size_t /*size*/) {
    scopes_.push_back(scopes_.back() == Scope::node && (key_ == "inner" || key_ == "array_filler") ? Scope::children
                                                                                                   : Scope::other);
    return true;
  }

  bool end_array() {
    scopes_.pop_back();
    return true;
  }

  bool start_object(std::size_t /*size*/) {
    scopes_.push_back(scope_of_object());
    if (scopes_.back() == Scope::node) open_.emplace_back();
    if (scopes_.back() == Scope::begin || scopes_.back() == Scope::end || scopes_.back() == Scope::name) position_ = {};
    if (key_ == "expansionLoc") position_.in_macro = true;
    if (open_.size() > 5000)
      throw Unsupported(SkipReason::Kind::unknown_syntax, "expressions that are nested very deeply");
    return true;
  }

  bool end_object() {
    const Scope scope = scopes_.back();
    scopes_.pop_back();
    SyntaxNode& node = open_.back();
    if (scope == Scope::name) {
      node.name_begin = position_.offset;
      node.name_end = position_.offset + position_.length;
    }
    if (scope == Scope::begin) {
      node.begin = position_.offset;
      node.in_source = position_.length > 0 && in_file_;
      node.in_macro = position_.in_macro;
    }
    if (scope == Scope::end) {
      node.end = position_.offset + position_.length;
      node.in_source = node.in_source && in_file_ && node.end > node.begin;
      node.ends_in_macro = position_.in_macro;
      node.in_macro = node.in_macro && position_.in_macro && position_.offset == node.begin;
    }
    if (scope != Scope::node || open_.size() == 1) return true;
    SyntaxNode done = std::move(node);
    open_.pop_back();
    if (!done.kind.ends_with("Decl")) done.id.clear();
    if (open_.size() > 1) {
      open_.back().children.push_back(std::move(done));
    } else if (done.in_source || done.is("TypedefDecl") || done.is("EnumDecl")) {
      unit.children.push_back(std::move(done));
    }
    return true;
  }

  bool string(std::string& value) {
    const Scope scope = scopes_.back();
    SyntaxNode& node = open_.back();
    // Clang names the file only when it changes.
    if (key_ == "file" && scope != Scope::includer) in_file_ = value.ends_with(expanded_file);
    if (scope == Scope::type && key_ == "qualType") node.type = value;
    if (scope == Scope::type && key_ == "desugaredQualType") node.plain_type = value;
    if (scope == Scope::other_type && key_ == "qualType") node.other_type = value;
    if (scope == Scope::reference && key_ == "id") node.target = value;
    if ((scope == Scope::reference || scope == Scope::node) && key_ == "name") node.name = value;
    if (scope != Scope::node) return true;
    if (key_ == "id") node.id = value;
    if (key_ == "referencedMemberDecl") node.target = value;
    if (key_ == "mangledName") node.symbol = value;
    if (key_ == "kind") node.kind = value;
    if (key_ == "opcode" || key_ == "castKind" || key_ == "value" || key_ == "storageClass" || key_ == "tagUsed")
      node.detail = value;
    return true;
  }

  bool number_unsigned(std::uint64_t value) {
    // In a macro's position the place of its use comes after the place of its definition, and so wins.
    if (key_ == "offset") position_.offset = static_cast<std::uint32_t>(value);
    if (key_ == "tokLen") position_.length = static_cast<std::uint32_t>(value);
    if (key_ == "value" && scopes_.back() == Scope::node) open_.back().detail = std::to_string(value);
    return true;
  }

  bool boolean(bool value) {
    if (scopes_.back() != Scope::node) return true;
    if (key_ == "isArrow" || key_ == "isPostfix" || key_ == "completeDefinition" || key_ == "selected")
      open_.back().flag = value;
    if (key_ == "value") open_.back().detail = value ? "1" : "0";
    return true;
  }

  static bool null() { return true; }
  static bool number_integer(std::int64_t /*value*/) { return true; }
  static bool number_float(double /*value*/, const std::string& /*text*/) { return true; }
  static bool binary(nlohmann::json::binary_t& /*value*/) { return true; }
  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const std::exception& /*error*/) {
    throw Unsupported(SkipReason::Kind::clang_failed, "its syntax tree is no valid JSON");
  }

 private:
  enum class Scope { node, children, range, begin, end, name, type, other_type, reference, includer, other };
  struct Position {
    std::uint32_t offset = 0;
    std::uint32_t length = 0;
    bool in_macro = false;
  };

  Scope scope_of_object() const {
    if (scopes_.empty() || scopes_.back() == Scope::children) return Scope::node;
    if (key_ == "includedFrom") return Scope::includer;
    if (scopes_.back() == Scope::range) return key_ == "begin" ? Scope::begin : Scope::end;
    if (scopes_.back() != Scope::node) return Scope::other;
    if (key_ == "range") return Scope::range;
    if (key_ == "loc") return Scope::name;
    if (key_ == "type") return Scope::type;
    if (key_ == "argType" || key_ == "computeResultType") return Scope::other_type;
    return key_ == "referencedDecl" || key_ == "decl" ? Scope::reference : Scope::other;
  }

  bool in_file_ = false;
  std::string key_;
  std::vector<Scope> scopes_;
  std::vector<SyntaxNode> open_;
  Position position_;
};

/// Clang ends `(float4)(x)` before its last parenthesis, a macro call after the macro's name, and so too all that
/// ends with one of these.
void mend_ends(SyntaxNode& node, std::string_view source) {
  for (SyntaxNode& child : node.children) {
    const std::uint32_t before = child.end;
    mend_ends(child, source);
    if (child.end != before) node.end = std::max(node.end, child.end);
  }
  if (!node.in_source || node.end > source.size()) return;
  std::size_t open = std::string_view::npos;
  if (node.ends_in_macro && in_identifier(source[node.end - 1])) open = source.find_first_not_of(" \t\n", node.end);
  if (node.is("CStyleCastExpr") && !node.in_macro)
    open = source.find_first_not_of(" \t\n", closing_bracket(source, node.begin) + 1);
  if (open < source.size() && source[open] == '(')
    node.end =
        std::max(node.end, static_cast<std::uint32_t>(std::min(closing_bracket(source, open) + 1, source.size())));
}

}  // namespace

const SyntaxNode* SyntaxNode::child(std::string_view wanted) const {
  const auto found =
      std::find_if(children.begin(), children.end(), [&](const SyntaxNode& one) { return one.is(wanted); });
  return found == children.end() ? nullptr : &*found;
}

std::optional<std::int64_t> stated_value(const SyntaxNode& node) {
  if (node.is("ConstantExpr")) return leading_integer(node.detail);
  return node.children.empty() ? std::nullopt : stated_value(node[0]);
}

SyntaxNode read_syntax_tree(std::string_view json, std::string_view source) {
  TreeReader reader;
  nlohmann::json::sax_parse(json, &reader);
  mend_ends(reader.unit, source);
  return std::move(reader.unit);
}

}  // namespace cldiag::instrument
