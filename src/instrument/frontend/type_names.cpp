// The part of TypeReader that reads C type names.
#include <span>

#include "cldiag/base/text.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/instrument/tokens.hpp"
#include "instrument/frontend/type_reader.hpp"

namespace cldiag::instrument {
namespace {

Type scalar(Type::Kind kind, std::string name, std::uint64_t bytes, bool is_signed = false) {
  return {.kind = kind,
          .is_signed = is_signed,
          .name = std::move(name),
          .own_layout = {bytes, bytes, kind != Type::Kind::boolean}};
}

Type from_keywords(const std::multiset<std::string_view>& keywords) {
  if (keywords.contains("void")) return {.kind = Type::Kind::nothing, .own_layout = {1, 1, true}};
  if (keywords.contains("bool") || keywords.contains("_Bool")) return scalar(Type::Kind::boolean, "bool", 1);
  if (keywords.contains("half")) return scalar(Type::Kind::floating, "half", 2);
  if (keywords.contains("float")) return scalar(Type::Kind::floating, "float", 4);
  if (keywords.count("long") > (keywords.contains("double") ? 0U : 1U)) return {.own_layout = {16, 16}};
  if (keywords.contains("double")) return scalar(Type::Kind::floating, "double", 8);
  const bool is_signed = !keywords.contains("unsigned");
  for (const auto& [name, bytes] : {std::pair("char", 1), std::pair("short", 2), std::pair("long", 8)}) {
    if (keywords.contains(name))
      return scalar(Type::Kind::integer, text("{}{}", is_signed ? "" : "u", name), bytes, is_signed);
  }
  return scalar(Type::Kind::integer, is_signed ? "int" : "uint", 4, is_signed);
}

}  // namespace

class TypeReader::Parser {
 public:
  Parser(TypeReader& types, std::string_view name) : types_(types), name_(name), tokens_(tokens_of(name)) {}

  const Type* read() { return declarator(specifiers()); }

 private:
  struct Qualifiers {
    AddressSpace space = AddressSpace::none;
    bool is_volatile = false;
    bool is_const = false;
    bool is_restrict = false;
    bool is_read_only = false;
  };

  std::string_view peek(std::size_t ahead = 0) const {
    return at_ + ahead < tokens_.size() ? tokens_[at_ + ahead] : "";
  }

  /// Returns what stood between them.
  std::string_view skip_brackets() {
    const std::size_t open = peek().data() - name_.data();
    const std::size_t close = closing_bracket(name_, open);
    while (!peek().empty() && static_cast<std::size_t>(peek().data() - name_.data()) <= close) ++at_;
    return name_.substr(open + 1, close - open - 1);
  }

  bool take_qualifier(Qualifiers& qualifiers) {
    const std::string_view word = peek();
    const std::optional<AddressSpace> space =
        word.starts_with("__") ? from_name<AddressSpace>(word.substr(2)) : std::nullopt;
    if (!space &&
        !is_among(word, {"const", "volatile", "restrict", "__restrict", "__read_only", "__write_only", "__read_write"}))
      return false;
    qualifiers = {space.value_or(qualifiers.space), qualifiers.is_volatile || word == "volatile",
                  qualifiers.is_const || word == "const", qualifiers.is_restrict || word.ends_with("restrict"),
                  qualifiers.is_read_only || word == "__read_only"};
    ++at_;
    return true;
  }

  const Type* qualified(Type type, const Qualifiers& qualifiers) {
    type.is_const = type.is_const || qualifiers.is_const;
    type.is_read_only = type.is_read_only || qualifiers.is_read_only;
    type.is_restrict = type.is_restrict || qualifiers.is_restrict;
    return types_.placed(&type, qualifiers.space != AddressSpace::none ? qualifiers.space : type.space,
                         qualifiers.is_volatile);
  }

  /// A record without a name is called "(unnamed struct at FILE:LINE:COLUMN)", after the records around it.
  Type tagged() {
    std::string tag;
    for (bool more = true; more; at_ += more ? 2 : 0) {
      if (peek() == "(") {
        const std::size_t start = name_.find(expanded_file, peek().data() - name_.data());
        const std::size_t close = std::min(name_.find(')', start), name_.size());
        tag =
            start == std::string_view::npos ? "" : name_.substr(start, close - start).substr(expanded_file.size() + 1);
        // The path before it may hold any character, so the rest is split anew.
        name_ = name_.substr(std::min(close + 1, name_.size()));
        tokens_ = tokens_of(name_);
        at_ = 0;
      } else {
        tag = peek();
        ++at_;
      }
      more = peek() == ":" && peek(1) == ":";
    }
    const Type* known = types_.find("struct " + tag);
    return known != nullptr ? *known : Type{};
  }

  Type vector_of(const Type& lane, std::uint64_t length) {
    const std::uint64_t bytes = lane.own_layout.size * (length == 3 ? 4 : length);
    return {.kind = Type::Kind::vector,
            .name = text("{}{}", lane.name, length),
            .element = types_.keep(lane),
            .length = length,
            .own_layout = {bytes, bytes, true}};
  }

  const Type* specifiers() {
    Qualifiers qualifiers;
    std::multiset<std::string_view> keywords;
    std::optional<Type> base;
    std::uint64_t lanes = 0;
    while (is_identifier(peek())) {
      if (take_qualifier(qualifiers)) continue;
      const std::string_view word = tokens_[at_++];
      if (is_among(word, {"void", "bool", "_Bool", "half", "float", "double", "char", "short", "int", "long", "signed",
                          "unsigned"})) {
        keywords.insert(word);
      } else if (is_among(word, {"struct", "union", "enum"})) {
        base = tagged();
      } else if (word == "__attribute__" && peek() == "(") {
        const std::string_view attribute = skip_brackets();
        lanes = leading_integer(between(attribute, "ext_vector_type(", ")")).value_or(0);
        if (contains(attribute, "vector_size")) base = Type{.own_layout = {128, 128}};
      } else if (word == "_Atomic" && peek() == "(") {
        base = Type{.name = "atomic_type", .own_layout = Parser(types_, skip_brackets()).read()->layout()};
      } else if (const Type* known = types_.find(word)) {
        base = *known;
      } else if (word.ends_with("_t") && !word.starts_with("__")) {
        base = Type{.kind = Type::Kind::opaque, .name = std::string(word), .own_layout = {8, 8}};
      } else {
        at_ = tokens_.size();
        return types_.keep({});
      }
    }
    const Type type = base ? *base : keywords.empty() ? Type{} : from_keywords(keywords);
    return qualified(lanes > 0 ? vector_of(type, lanes) : type, qualifiers);
  }

  const Type* suffixes(const Type* base) {
    if (peek() == "(") {
      skip_brackets();
      return types_.keep({.element = base});  // A function; its result is the element.
    }
    if (peek() != "[") return base;
    const std::uint64_t length = leading_integer(skip_brackets()).value_or(0);
    const Type* element = suffixes(base);
    return types_.keep({.kind = Type::Kind::array,
                        .space = element->space,
                        .is_volatile = element->is_volatile,
                        .element = element,
                        .length = length});
  }

  const Type* declarator(const Type* base) {
    while (peek() == "*") {
      ++at_;
      Qualifiers qualifiers;
      while (take_qualifier(qualifiers)) continue;
      base = qualified(*types_.pointer_to(base), qualifiers);
    }
    // Clang writes a pointer to an array as "int (*)[4]", or as "int (__private *)[4]".
    const std::size_t start = at_++;
    for (Qualifiers skipped; take_qualifier(skipped);) continue;
    const bool starred = peek() == "*";
    at_ = start;
    const bool nested = peek() == "(" && starred;
    if (!nested) return suffixes(base);
    Parser inner(types_, skip_brackets());
    Qualifiers of_array;
    while (inner.take_qualifier(of_array)) continue;
    return inner.declarator(qualified(*suffixes(base), of_array));
  }

  TypeReader& types_;
  std::string_view name_;
  std::vector<std::string_view> tokens_;
  std::size_t at_ = 0;
};

const Type* TypeReader::named(const std::string& type_name) {
  const Type*& known = by_name_[type_name];
  if (known == nullptr) known = Parser(*this, type_name).read();
  return known;
}

}  // namespace cldiag::instrument
