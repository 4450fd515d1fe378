#include "replay/reduce/statements.hpp"

#include <set>
#include <utility>

#include "cldiag/base/lists.hpp"
#include "cldiag/capture/directives.hpp"
#include "cldiag/instrument/tokens.hpp"

namespace cldiag::replay {
namespace {

/// A token, or a pair of brackets with all between them.
struct Piece {
  Interval span;
  std::string_view first;
  bool is_block = false;
};

std::vector<Piece> pieces_of(std::string_view source, Interval part) {
  std::vector<Piece> pieces;
  for (const std::string_view token : instrument::tokens_of(source.substr(part.begin, part.size()), true)) {
    const auto at = static_cast<std::size_t>(token.data() - source.data());
    if (!pieces.empty() && at < pieces.back().span.end) continue;
    const std::size_t end =
        is_among(token, {"(", "[", "{"}) ? instrument::closing_bracket(source, at) + 1 : at + token.size();
    const bool is_block =
        token == "{" && (pieces.empty() || is_among(pieces.back().first, {"(", "{", ";", ":", "else", "do"}));
    pieces.push_back({{at, std::min<std::size_t>(end, part.end)}, token, is_block});
  }
  return pieces;
}

Interval inside(std::string_view source, std::size_t open) {
  return {open + 1, std::max(open + 1, instrument::closing_bracket(source, open))};
}

class StatementDropper {
 public:
  StatementDropper(const Capture& current, const Attempt& attempt, const std::function<bool()>& goes_on,
                   std::size_t unit, bool only_whole_bodies)
      : current_(current), attempt_(attempt), goes_on_(goes_on), unit_(unit), only_whole_bodies_(only_whole_bodies) {}

  void run() { shrink_blocks({0, source_.size()}); }

 private:
  // It works from the end, so a removal moves nothing that is still to be tried.
  void shrink_blocks(Interval part) {
    const std::vector<Piece> pieces = pieces_of(source_, part);
    for (auto piece = pieces.rbegin(); piece != pieces.rend() && goes_on_(); ++piece) {
      if (piece->is_block) shrink_block(piece->span.begin);
    }
  }

  void shrink_block(std::size_t open) {
    for (std::size_t length = statements_in(source_, open).size(); length > 0; length /= 2) {
      const std::vector<Interval> statements = statements_in(source_, open);
      for (std::size_t end = statements.size(); end > 0 && goes_on_(); end -= std::min(end, length))
        try_without({statements[end - std::min(end, length)].begin, statements[end - 1].end});
      if (only_whole_bodies_) return;
    }
    shrink_blocks(inside(source_, open));
  }

  void try_without(Interval part) {
    Capture candidate = current_;
    std::string& smaller = candidate.program.units.at(unit_).source = source_;
    smaller.erase(part.begin, part.size());
    if (tried_.insert(std::hash<std::string>()(smaller)).second && attempt_(std::move(candidate)))
      source_.erase(part.begin, part.size());
  }

  const Capture& current_;
  const Attempt& attempt_;
  const std::function<bool()>& goes_on_;
  std::size_t unit_;
  bool only_whole_bodies_;
  std::string source_ = capture::without_comments(current_.program.units.at(unit_).source);
  std::set<std::size_t> tried_;
};

}  // namespace

std::vector<Interval> statements_in(std::string_view source, std::size_t open) {
  std::vector<Interval> statements;
  const Interval body = inside(source, open);
  const std::vector<Piece> pieces = pieces_of(source, body);
  std::size_t begin = body.begin;
  for (auto piece = pieces.begin(); piece != pieces.end(); ++piece) {
    const std::string_view next = piece + 1 != pieces.end() ? piece[1].first : "";
    const bool goes_on = next == "else" || (piece->is_block && piece != pieces.begin() && piece[-1].first == "do");
    if ((piece->first != ";" && !piece->is_block) || goes_on) continue;
    statements.push_back({std::exchange(begin, piece->span.end), piece->span.end});
  }
  return statements;
}

void drop_statements(const Capture& current, const Attempt& attempt, const std::function<bool()>& goes_on,
                     bool only_whole_bodies) {
  for (std::size_t unit = 0; unit < current.program.units.size(); ++unit)
    StatementDropper(current, attempt, goes_on, unit, only_whole_bodies).run();
}

}  // namespace cldiag::replay
