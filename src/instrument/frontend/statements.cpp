// The part of BodyReader that reads statements.
#include "instrument/frontend/body_reader.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {
namespace {

using Kind = Node::Kind;

const SyntaxNode* initialiser_of(const SyntaxNode& declaration) {
  for (const SyntaxNode& child : declaration.children) {
    if (!child.kind.ends_with("Attr") && !child.kind.ends_with("Comment")) return &child;
  }
  return nullptr;
}

std::optional<Kind> plain_statement(const SyntaxNode& syntax) {
  static const std::map<std::string_view, Kind> kinds{
      {"CompoundStmt", Kind::block},     {"IfStmt", Kind::if_else},         {"SwitchStmt", Kind::switch_on},
      {"CaseStmt", Kind::case_label},    {"DefaultStmt", Kind::case_label}, {"LabelStmt", Kind::label},
      {"GotoStmt", Kind::go_to},         {"BreakStmt", Kind::break_out},    {"ContinueStmt", Kind::continue_loop},
      {"ReturnStmt", Kind::return_from}, {"NullStmt", Kind::empty},         {"", Kind::empty}};
  const auto found = kinds.find(syntax.kind);
  return found == kinds.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

Variable& BodyReader::add_variable(const SyntaxNode& declaration) {
  Variable& variable =
      function_.variables.emplace_back(Variable{declaration.name, types_.type_of(declaration), &function_});
  variable.slot = function_.variables.size() - 1;
  variable.is_parameter = declaration.is("ParmVarDecl");
  variable.has_initialiser = !variable.is_parameter && initialiser_of(declaration) != nullptr;
  if (variable.has_initialiser && variable.type->name == "sampler_t")
    variable.sampler_flags = literal_flags(*initialiser_of(declaration));
  names_.variables[declaration.id] = &variable;
  return variable;
}

void BodyReader::include_semicolon(Node& node) const {
  const std::size_t next = source_.find_first_not_of(" \t\r\n", node.span.end);
  if (node.span.end > 0 && source_[node.span.end - 1] != ';' && next != std::string_view::npos && source_[next] == ';')
    node.span.end = next + 1;
}

Node BodyReader::declarations(const SyntaxNode& syntax) {
  Node list = start(Kind::declarations, syntax);
  for (const SyntaxNode& child : syntax.children) {
    types_.declare(child);
    if (!child.is("VarDecl")) continue;
    Node& declaration = list.children.emplace_back(start(Kind::declaration, child));
    const Variable& variable = add_variable(child);
    declaration.variable = &variable;
    // Any other initialiser is a constant, and does not run.
    if (variable.has_initialiser && variable.type->space == AddressSpace::private_)
      declaration.children.push_back(expression(*initialiser_of(child)));
    // The source spells the type here, unless it is inferred from the initialiser.
    if (!declaration.children.empty() && types_.is_ambiguous(child.type) &&
        !is_alike(*variable.type, *declaration[0].type))
      throw Unsupported(SkipReason::Kind::hidden_type, child.type);
  }
  return list;
}

Node BodyReader::loop(const SyntaxNode& syntax) {
  Node node = start(Kind::loop, syntax);
  node.is_postfix = syntax.is("DoStmt");
  node.children.resize(4);
  const auto optional = [&](const SyntaxNode& part) { return part.kind.empty() ? Node{} : expression(part); };
  if (syntax.is("ForStmt")) {
    node.children[0] = statement(syntax[0]);
    node.children[1] = optional(syntax[2]);
    node.children[2] = optional(syntax[3]);
  } else {
    node.children[1] = expression(syntax[node.is_postfix ? 1 : 0]);
  }
  node.children[3] = statement(node.is_postfix ? syntax[0] : syntax.children.back());
  node.span.end = std::max(node.span.end, node[3].span.end);
  if (node.is_postfix) include_semicolon(node);
  return node;
}

Node BodyReader::statement(const SyntaxNode& syntax) {
  if (syntax.is("DeclStmt")) return declarations(syntax);
  if (syntax.is("AttributedStmt")) {
    // A loop's span takes in the pragmas and attributes before it.
    Node inner = statement(syntax.children.back());
    const std::size_t line = source_.rfind('\n', syntax.begin) + 1;
    const bool pragma = source_.substr(line, syntax.begin + 1 - line).find('#') != std::string_view::npos;
    inner.span.begin = std::min<std::size_t>(inner.span.begin, pragma ? line - 1 : syntax.begin);
    return inner;
  }
  const std::optional<Kind> kind = plain_statement(syntax);
  const bool is_loop = syntax.is("ForStmt") || syntax.is("WhileStmt") || syntax.is("DoStmt");
  if (!kind && !is_loop && syntax.kind.ends_with("Stmt"))
    throw Unsupported(SkipReason::Kind::unknown_syntax, syntax.is("GCCAsmStmt") ? "inline assembly" : syntax.kind);
  if (!kind && !is_loop) {
    Node node = start(Kind::expression, syntax);
    node.children.push_back(expression(syntax));
    node.span.begin =
        std::min(node.span.begin, node[0].in_macro || node[0].span.end == 0 ? node.span.begin : node[0].span.begin);
    include_semicolon(node);
    return node;
  }
  types_.open_scope();
  Node node = is_loop ? loop(syntax) : start(*kind, syntax);
  if (node.is(Kind::case_label)) {
    if (syntax.is("DefaultStmt")) node.value = 1;
    node.children.push_back(statement(syntax.children.back()));
  } else if (!is_loop) {
    const bool starts_with_value = node.is(Kind::if_else) || node.is(Kind::switch_on) || node.is(Kind::return_from);
    for (const SyntaxNode& child : syntax.children)
      node.children.push_back(starts_with_value && node.children.empty() ? expression(child) : statement(child));
  }
  if (in_expression_ > 0) types_.let_scope_escape();
  types_.close_scope();
  if (!node.children.empty()) node.span.end = std::max(node.span.end, node.children.back().span.end);
  if (node.kind >= Kind::go_to) include_semicolon(node);
  if (node.is(Kind::if_else)) node.children.resize(3);
  return node;
}

void BodyReader::read(const SyntaxNode& definition) {
  for (const SyntaxNode& child : definition.children) {
    if (child.is("ParmVarDecl")) add_variable(child);
  }
  function_.parameter_count = function_.variables.size();
  function_.body = statement(*definition.child("CompoundStmt"));
  survey(function_);
}

}  // namespace cldiag::instrument
