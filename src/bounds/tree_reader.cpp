#include "tree_reader.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "clang.hpp"

namespace cldiag::bounds {
namespace {

/// The tree of a large program takes hundreds of megabytes as a JSON document, so it is read as a stream.
class TreeReader {
 public:
  explicit TreeReader(std::string file) : file_(std::move(file)) {}

  std::vector<Node> declarations;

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
    if (open_.size() > 2000) throw Unsupported("its expressions are nested too deeply");
    return true;
  }

  bool end_object() {
    const Scope scope = scopes_.back();
    scopes_.pop_back();
    Node& node = open_.back();
    if (scope == Scope::name) node.name_end = position_.offset + position_.length;
    if (scope == Scope::begin) {
      node.begin = position_.offset;
      node.in_source = position_.length > 0 && in_file_;
    }
    if (scope == Scope::end) {
      node.end = position_.offset + position_.length;
      node.in_source = node.in_source && in_file_ && node.end > node.begin;
    }
    if (scope != Scope::node || open_.size() == 1) return true;
    Node done = std::move(node);
    open_.pop_back();
    if (open_.size() > 1) {
      open_.back().children.push_back(std::move(done));
    } else if (done.in_source) {
      declarations.push_back(std::move(done));
    }
    return true;
  }

  bool string(std::string& value) {
    const Scope scope = scopes_.back();
    Node& node = open_.back();
    // Clang names the file only when it changes.
    if (key_ == "file" && scope != Scope::includer) in_file_ = value == file_;
    if (scope == Scope::type && (key_ == "qualType" || key_ == "desugaredQualType") &&
        (node.type.empty() || key_[0] == 'd'))
      node.type = value;
    if (scope == Scope::reference && key_ == "id") node.target = value;
    if ((scope == Scope::reference || scope == Scope::node) && key_ == "name") node.name = value;
    if (scope != Scope::node) return true;
    if (key_ == "id") node.id = value;
    if (key_ == "referencedMemberDecl") node.target = value;
    if (key_ == "kind") node.kind = value;
    if (key_ == "opcode" || key_ == "castKind" || key_ == "value" || key_ == "storageClass") node.detail = value;
    return true;
  }

  bool number_unsigned(std::uint64_t value) {
    // In a macro's position the place of its use comes after the place of its definition, and so wins.
    if (key_ == "offset") position_.offset = value;
    if (key_ == "tokLen") position_.length = value;
    return true;
  }

  bool boolean(bool value) {
    if (key_ == "isArrow" && scopes_.back() == Scope::node) open_.back().arrow = value;
    if (key_ == "isMacroArgExpansion") open_.back().in_macro_argument = value;
    return true;
  }

  static bool null() { return true; }
  static bool number_integer(std::int64_t /*value*/) { return true; }
  static bool number_float(double /*value*/, const std::string& /*text*/) { return true; }
  static bool binary(nlohmann::json::binary_t& /*value*/) { return true; }
  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const std::exception& /*error*/) {
    throw Unsupported("Clang's syntax tree could not be read");
  }

 private:
  enum class Scope { node, children, range, begin, end, name, type, reference, includer, other };
  struct Position {
    std::size_t offset = 0;
    std::size_t length = 0;
  };

  Scope scope_of_object() const {
    if (scopes_.empty() || scopes_.back() == Scope::children) return Scope::node;
    if (key_ == "includedFrom") return Scope::includer;
    if (scopes_.back() == Scope::range) return key_ == "begin" ? Scope::begin : Scope::end;
    if (scopes_.back() != Scope::node) return Scope::other;
    return key_ == "range"            ? Scope::range
           : key_ == "loc"            ? Scope::name
           : key_ == "type"           ? Scope::type
           : key_ == "referencedDecl" ? Scope::reference
                                      : Scope::other;
  }

  std::string file_;
  bool in_file_ = false;
  std::string key_;
  std::vector<Scope> scopes_;
  std::vector<Node> open_;
  Position position_;
};

/// Clang ends `(float4)(x)`, and all that ends with it, before the last parenthesis.
void close_splats(Node& node, std::string_view source) {
  for (Node& child : node.children) {
    const std::size_t before = child.end;
    close_splats(child, source);
    if (child.end != before) node.end = std::max(node.end, child.end);
  }
  if (!node.in_source || !node.is("CStyleCastExpr") || node.end > source.size()) return;
  const std::string_view own = source.substr(node.begin, node.end - node.begin);
  for (auto open = std::count(own.begin(), own.end(), '(') - std::count(own.begin(), own.end(), ')');
       open > 0 && own.find_first_of("'\"") == std::string_view::npos; --open) {
    node.end = std::min(source.find(')', node.end), source.size() - 1) + 1;
  }
}

}  // namespace

std::vector<Node> read_syntax_tree(std::string_view json, const std::string& file, std::string_view source) {
  TreeReader reader(file);
  nlohmann::json::sax_parse(json, &reader);
  for (Node& declaration : reader.declarations) close_splats(declaration, source);
  return std::move(reader.declarations);
}

}  // namespace cldiag::bounds
