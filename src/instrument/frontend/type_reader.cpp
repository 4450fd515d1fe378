#include "instrument/frontend/type_reader.hpp"

#include <algorithm>

#include "cldiag/base/numbers.hpp"
#include "cldiag/base/text.hpp"
#include "cldiag/instrument/tokens.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {
namespace {

/// The alignment that an attribute on this declaration states; 0 without one.
std::uint64_t stated_alignment(const SyntaxNode& declaration, bool& exact) {
  constexpr std::uint64_t largest_type = 128;
  const SyntaxNode* attribute = declaration.child("AlignedAttr");
  if (attribute == nullptr) return 0;
  const SyntaxNode* value = attribute->child("ConstantExpr");
  const std::optional<std::int64_t> bytes = value != nullptr ? leading_integer(value->detail) : std::nullopt;
  exact = exact && bytes;
  return bytes.value_or(largest_type);
}

const SyntaxNode* tag_in(const SyntaxNode& type) {
  if (type.is("RecordType") || type.is("EnumType")) return &type;
  return type.children.empty() ? nullptr : tag_in(type[0]);
}

}  // namespace

TypeReader::TypeReader(Model& model, std::string_view source, std::uint64_t pointer_bytes)
    : model_(model), source_(source), pointer_bytes_(pointer_bytes) {}

const Type* TypeReader::type_of(const SyntaxNode& node) {
  const Type* type = named(node.type);
  if (!type->is(Type::Kind::other) || node.plain_type.empty()) return type;
  if (is_ambiguous(node.plain_type)) throw Unsupported(SkipReason::Kind::hidden_type, node.plain_type);
  return named(node.plain_type);
}

bool TypeReader::is_ambiguous(const std::string& type_name) const {
  if (!has_hidden_names_) return false;
  return std::ranges::any_of(tokens_of(type_name), [&](std::string_view word) {
    return declared_.count(word) > 1 || declared_.count(text("struct {}", word)) > 1;
  });
}

void TypeReader::let_scope_escape() {
  for (const auto& [name, type] : scopes_.back()) declared_.insert({name, name});
  has_hidden_names_ = has_hidden_names_ || !scopes_.back().empty();
}

const Type* TypeReader::pointer_to(const Type* element) {
  // Some GPUs have narrower pointers to local and private memory.
  const bool exact = element->space == AddressSpace::global;
  return keep({.kind = Type::Kind::pointer, .element = element, .own_layout = {pointer_bytes_, pointer_bytes_, exact}});
}

const Type* TypeReader::placed(const Type* type, AddressSpace space, bool is_volatile) {
  Type changed = *type;
  changed.space = space;
  changed.is_volatile = type->is_volatile || is_volatile;
  if (type->is(Type::Kind::array)) changed.element = placed(type->element, space, is_volatile);
  return keep(std::move(changed));
}

const Type* TypeReader::find(std::string_view name) const {
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto found = scope->find(name); found != scope->end()) return found->second;
  }
  return nullptr;
}

void TypeReader::add(const std::string& name, const Type* type) {
  if (scopes_.back().insert_or_assign(name, type).second) declared_.insert(name);
  has_hidden_names_ = has_hidden_names_ || declared_.count(name) > 1;
  by_name_.clear();
}

void TypeReader::close_scope() {
  if (!scopes_.back().empty()) by_name_.clear();
  for (const auto& [name, type] : scopes_.back()) declared_.erase(declared_.find(name));
  scopes_.pop_back();
}

std::string TypeReader::position_of(const SyntaxNode& declaration) const {
  const std::string_view before = source_.substr(0, declaration.name_begin);
  return text("{}:{}", std::count(before.begin(), before.end(), '\n') + 1, before.size() - before.rfind('\n'));
}

void TypeReader::declare_typedef(const SyntaxNode& declaration) {
  // Clang calls a record without a name after its first typedef.
  const SyntaxNode* tag = tag_in(declaration);
  if (tag != nullptr && tag->name.empty() && records_.contains(tag->target) &&
      find("struct " + declaration.name) == nullptr) {
    add("struct " + declaration.name, records_[tag->target]);
    add(declaration.name, records_[tag->target]);
    if (const Record* record = records_[tag->target]->record; record != nullptr && record->name.empty())
      const_cast<Record*>(record)->name = declaration.name;
  }
  Type type = *type_of(declaration);
  if (const std::uint64_t alignment = stated_alignment(declaration, type.own_layout.exact)) {
    type.realigned = true;
    type.own_layout.alignment = alignment;
  }
  add(declaration.name, keep(std::move(type)));
}

void TypeReader::declare_record(const SyntaxNode& declaration) {
  const std::string key = "struct " + (declaration.name.empty() ? position_of(declaration) : declaration.name);
  const auto earlier = scopes_.back().find(key);
  const Type* type = earlier != scopes_.back().end() && earlier->second->record != nullptr
                         ? earlier->second
                         : keep({.kind = Type::Kind::record, .record = &model_.records.emplace_back()});
  add(key, type);
  records_[declaration.id] = type;
  auto& record = const_cast<Record&>(*type->record);
  if (!declaration.name.empty()) record.name = declaration.detail + " " + declaration.name;
  if (!declaration.flag) return;
  record.is_union = declaration.detail == "union";
  const bool under_pragma = declaration.child("MaxFieldAlignmentAttr") != nullptr;
  bool exact = !under_pragma;
  for (const SyntaxNode& member : declaration.children) {
    declare(member);
    if (!member.is("FieldDecl")) continue;
    const bool packed =
        under_pragma || declaration.child("PackedAttr") != nullptr || member.child("PackedAttr") != nullptr;
    fields_[member.id] = &record.fields.emplace_back(
        Field{member.name, type_of(member), &record, 0, packed, stated_alignment(member, exact)});
  }
  const std::uint64_t alignment = stated_alignment(declaration, exact);
  lay_out(record, alignment, exact);
}

void TypeReader::declare_enumeration(const SyntaxNode& declaration) {
  const Type* type = records_[declaration.id] = keep({.own_layout = {8, 4}});
  add("struct " + (declaration.name.empty() ? position_of(declaration) : declaration.name), type);
  std::optional<std::int64_t> next = 0;
  for (const SyntaxNode& member : declaration.children) {
    if (!member.is("EnumConstantDecl")) continue;
    if (!member.children.empty()) next = stated_value(member);
    if (next) enumerators_[member.id] = (*next)++;
  }
}

void TypeReader::declare(const SyntaxNode& declaration) {
  if (declaration.is("TypedefDecl")) declare_typedef(declaration);
  if (declaration.is("RecordDecl")) declare_record(declaration);
  if (declaration.is("EnumDecl")) declare_enumeration(declaration);
}

const Field* TypeReader::field(const std::string& id) const {
  const auto found = fields_.find(id);
  return found == fields_.end() ? nullptr : found->second;
}

std::optional<std::int64_t> TypeReader::enumerator(const std::string& id) const {
  const auto found = enumerators_.find(id);
  return found == enumerators_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace cldiag::instrument
