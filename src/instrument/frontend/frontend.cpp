#include "instrument/frontend/frontend.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/instrument/tokens.hpp"
#include "instrument/frontend/body_reader.hpp"
#include "instrument/frontend/parsing.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {
namespace {

bool is_definition(const SyntaxNode& declaration) {
  return declaration.is("FunctionDecl") && declaration.child("CompoundStmt") != nullptr;
}

Function::Head head_of(const SyntaxNode& declaration, std::string_view source) {
  const std::size_t open = source.find('(', declaration.name_end);
  const std::size_t close = open == std::string_view::npos ? source.size() : closing_bracket(source, open);
  if (close >= source.size())
    throw Unsupported(SkipReason::Kind::unknown_syntax, "the declaration of " + declaration.name);
  const SyntaxNode* body = declaration.child("CompoundStmt");
  return {{declaration.begin, body != nullptr ? body->begin : close + 1},
          {declaration.name_begin, declaration.name_end},
          {open + 1, close}};
}

/// Finds the definition behind each declaration of a function: in its own unit, or else in another.
class Linker {
 public:
  void define(const SyntaxNode& declaration, Function& function) {
    definitions_[{declaration.symbol, function.unit}] = &function;
    if (declaration.detail != "static") exported_[declaration.symbol] = &function;
  }

  void resolve(const SyntaxNode& node, std::size_t unit, std::string_view source, UnitNames& names) const {
    for (const SyntaxNode& child : node.children) resolve(child, unit, source, names);
    if (!node.is("FunctionDecl")) return;
    if (const auto own = definitions_.find({node.symbol, unit}); own != definitions_.end()) {
      names.functions[node.id] = own->second;
    } else if (const auto other = exported_.find(node.symbol); other != exported_.end() && node.end > node.name_end) {
      names.functions[node.id] = other->second;
      other->second->prototypes.emplace_back(unit, head_of(node, source));
    }
  }

 private:
  std::map<std::pair<std::string, std::size_t>, Function*> definitions_;
  std::map<std::string, Function*> exported_;
};

void add_program_variable(Model& model, TypeReader& types, const SyntaxNode& declaration, UnitNames& names) {
  Variable& variable = model.program_variables.emplace_back(Variable{declaration.name, types.type_of(declaration)});
  variable.has_initialiser = true;
  if (variable.type->name == "sampler_t" && !declaration.children.empty())
    variable.sampler_flags = literal_flags(declaration[0]);
  names.variables[declaration.id] = &variable;
}

}  // namespace

std::unique_ptr<Model> read_model(const std::string& clang, const std::vector<SourceText>& units,
                                  std::uint32_t address_bits) {
  auto model = std::make_unique<Model>();
  std::vector<SyntaxNode> trees;
  Linker linker;
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    for (const SyntaxNode& declaration : trees.emplace_back(syntax_tree(clang, units[unit], address_bits)).children) {
      if (!is_definition(declaration)) continue;
      const bool is_kernel =
          declaration.child("OpenCLKernelAttr") != nullptr || declaration.child("DeviceKernelAttr") != nullptr;
      Function& function = model->functions.emplace_back(Function{declaration.name, unit, is_kernel});
      function.head = head_of(declaration, units[unit].text);
      linker.define(declaration, function);
    }
  }
  auto function = model->functions.begin();
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    const std::string& source = units[unit].text;
    TypeReader types(*model, source, address_bits / 8);
    UnitNames names;
    linker.resolve(trees[unit], unit, source, names);
    for (const SyntaxNode& declaration : trees[unit].children) {
      types.declare(declaration);
      if (declaration.is("VarDecl")) add_program_variable(*model, types, declaration, names);
      if (!is_definition(declaration)) continue;
      function->result = types.named(declaration.type)->element;
      BodyReader(*model, types, names, source, *function++).read(declaration);
    }
  }
  return model;
}

}  // namespace cldiag::instrument
