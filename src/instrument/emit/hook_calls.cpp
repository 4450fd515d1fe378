#include "instrument/emit/hook_calls.hpp"

#include <algorithm>

namespace cldiag::instrument {
namespace {

/// Some bytes of an access, and where they lie in the value that it stores.
struct Piece {
  std::uint64_t offset;
  std::uint64_t bytes;
  std::uint64_t in_value;
};
using Pieces = std::vector<Piece>;

constexpr std::size_t most_pieces = 16;

void add_piece(Pieces& pieces, const Piece& next) {
  const bool follows = !pieces.empty() && pieces.back().offset + pieces.back().bytes == next.offset;
  follows ? void(pieces.back().bytes += next.bytes) : pieces.push_back(next);
}

/// False if its padding is not known, or is in too many places.
bool add_unpadded(const Type& type, std::uint64_t offset, Pieces& pieces) {
  if (type.is(Type::Kind::vector)) {
    add_piece(pieces, {offset, type.length * type.element->layout().size, offset});
  } else if (!type.has_padding()) {
    add_piece(pieces, {offset, type.layout().size, offset});
  } else if (type.is(Type::Kind::array)) {
    for (std::uint64_t i = 0; i < type.length; ++i) {
      if (!add_unpadded(*type.element, offset + i * type.element->layout().size, pieces)) return false;
    }
  } else {
    const auto add = [&](const Field& field) { return add_unpadded(*field.type, offset + field.offset, pieces); };
    if (type.record->is_union || !std::all_of(type.record->fields.begin(), type.record->fields.end(), add))
      return false;
  }
  return type.layout().exact && pieces.size() <= most_pieces;
}

/// Empty where the access is one piece.
Pieces lanes_of(const Access& access) {
  Pieces pieces;
  if (access.form != Access::Form::lvalue || !access.type->is(Type::Kind::vector)) return pieces;
  const std::uint64_t lane = access.type->element->layout().size;
  if (access.lanes.empty() && access.type->length == 3) pieces.push_back({0, 3 * lane, 0});
  for (std::size_t i = 0; i < access.lanes.size(); ++i) {
    if (static_cast<std::uint64_t>(access.lanes[i]) < access.type->length)
      add_piece(pieces, {access.lanes[i] * lane, lane, i * lane});
  }
  return pieces;
}

}  // namespace

std::string hook_call(const Hook& hook, const Values& values) {
  Lines operands;
  for (const Hook::Argument& operand : hook.operands) {
    const Operand* named = std::get_if<Operand>(&operand);
    operands.push_back(named == nullptr             ? text("{}", std::get<std::int64_t>(operand))
                       : *named == Operand::context ? "__cld, __cld_calls"
                                                    : values.at(*named));
  }
  return text("{}({})", hook.function, join(operands, ", "));
}

Lines hook_calls(const Access& access, const std::vector<Hook>& hooks, const Values& values, const std::string& value) {
  Lines calls;
  for (const Hook& hook : hooks) {
    Pieces pieces = lanes_of(access);
    bool shows_value = !value.empty() && is_among(Hook::Argument(Operand::value), hook.operands);
    if (shows_value && access.type->is(Type::Kind::record) && access.type->has_padding() &&
        !add_unpadded(*access.type, 0, pieces)) {
      pieces.clear();
      shows_value = false;
    }
    for (const Piece& piece : pieces.empty() ? Pieces{{0, 0, 0}} : pieces) {
      Values own = values;
      if (piece.offset > 0) own[Operand::address] += text(" + {}", piece.offset);
      if (piece.bytes > 0) own[Operand::bytes] = text("{}", piece.bytes);
      own[Operand::value] = shows_value ? text("(const __private uchar*)&{} + {}", value, piece.in_value) : "0";
      calls.push_back(hook_call(hook, own));
    }
  }
  return calls;
}

bool has_value_to_show(const Access& access) {
  const Node& operation = *access.operation;
  return access.kind == AccessKind::store &&
         (operation.is<Assignment>() || (operation.calls(Builtin::Kind::vector_store) && !operation.builtin().half));
}

}  // namespace cldiag::instrument
