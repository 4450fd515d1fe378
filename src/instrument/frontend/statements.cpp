// The part of BodyReader that reads statements.
#include "instrument/frontend/body_reader.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {
namespace {

const SyntaxNode* initialiser_of(const SyntaxNode& declaration) {
  for (const SyntaxNode& child : declaration.children) {
    if (!child.kind.ends_with("Attr") && !child.kind.ends_with("Comment")) return &child;
  }
  return nullptr;
}

std::optional<NodeKind> plain_statement(const SyntaxNode& syntax) {
  static const std::map<std::string_view, NodeKind> kinds{
      {"CompoundStmt", Block{}},        {"IfStmt", If{}},         {"SwitchStmt", Switch{}}, {"CaseStmt", CaseLabel{}},
      {"DefaultStmt", CaseLabel{true}}, {"LabelStmt", Label{}},   {"GotoStmt", Goto{}},     {"BreakStmt", Break{}},
      {"ContinueStmt", Continue{}},     {"ReturnStmt", Return{}}, {"NullStmt", Empty{}},    {"", Empty{}}};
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
  Node list = start(Declarations{}, syntax);
  for (const SyntaxNode& child : syntax.children) {
    types_.declare(child);
    if (!child.is("VarDecl")) continue;
    Node& declaration = list.children.emplace_back(start(Declaration{}, child));
    const Variable& variable = add_variable(child);
    declaration.kind = Declaration{&variable};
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
  const bool is_do = syntax.is("DoStmt");
  Node node = start(Loop{is_do}, syntax);
  node.children.resize(Loop::body + 1);
  const auto optional = [&](const SyntaxNode& part) { return part.kind.empty() ? Node{} : expression(part); };
  if (syntax.is("ForStmt")) {
    node.children[Loop::start] = statement(syntax[0]);
    node.children[Loop::condition] = optional(syntax[2]);
    node.children[Loop::step] = optional(syntax[3]);
  } else {
    node.children[Loop::condition] = expression(syntax[is_do ? 1 : 0]);
  }
  node.children[Loop::body] = statement(is_do ? syntax[0] : syntax.children.back());
  node.span.end = std::max(node.span.end, node[Loop::body].span.end);
  if (is_do) include_semicolon(node);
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
  const std::optional<NodeKind> kind = plain_statement(syntax);
  const bool is_loop = syntax.is("ForStmt") || syntax.is("WhileStmt") || syntax.is("DoStmt");
  if (!kind && !is_loop && syntax.kind.ends_with("Stmt"))
    throw Unsupported(SkipReason::Kind::unknown_syntax, syntax.is("GCCAsmStmt") ? "inline assembly" : syntax.kind);
  if (!kind && !is_loop) {
    Node node = start(ExpressionStatement{}, syntax);
    node.children.push_back(expression(syntax));
    node.span.begin =
        std::min(node.span.begin, node[0].in_macro || node[0].span.end == 0 ? node.span.begin : node[0].span.begin);
    include_semicolon(node);
    return node;
  }
  types_.open_scope();
  Node node = is_loop ? loop(syntax) : start(*kind, syntax);
  if (node.is<CaseLabel>()) {
    node.children.push_back(statement(syntax.children.back()));
  } else if (!is_loop) {
    const bool starts_with_value = node.is<If, Switch, Return>();
    for (const SyntaxNode& child : syntax.children)
      node.children.push_back(starts_with_value && node.children.empty() ? expression(child) : statement(child));
  }
  if (in_expression_ > 0) types_.let_scope_escape();
  types_.close_scope();
  if (!node.children.empty()) node.span.end = std::max(node.span.end, node.children.back().span.end);
  if (node.is_jump()) include_semicolon(node);
  if (node.is<If>()) node.children.resize(If::else_branch + 1);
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
