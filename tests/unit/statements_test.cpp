#include "replay/reduce/statements.hpp"

#include "testing.hpp"

namespace cldiag::replay {
namespace {

/// The source that is left if a candidate needs only to keep these words.
std::string left_of(const std::string& source, const Lines& needed, bool only_whole_bodies = false) {
  Capture current{.program = {.units = {{source}}}};
  const Attempt attempt = [&](Capture candidate) {
    const auto is_kept = [&](const std::string& word) { return contains(candidate.program.units[0].source, word); };
    if (!std::ranges::all_of(needed, is_kept)) return false;
    current = std::move(candidate);
    return true;
  };
  drop_statements(
      current, attempt, [] { return true; }, only_whole_bodies);
  return join(words(current.program.units[0].source), " ");
}

}  // namespace

TEST_CASE("statements go at every depth, and each goes whole") {
  const std::string source =
      "struct S { int m; }; int f() { one(); } void k() { int a[] = {1, 2}; for (i = 0; i < 2; ++i) { two(); three(); }"
      " if (a) { four(); } else five(); do { six(); } while (b); }";
  CHECK(left_of(source, {"three"}) ==
        "struct S { int m; }; int f() { } void k() { for (i = 0; i < 2; ++i) { three(); } }");
  CHECK(left_of(source, {"five", "six"}) ==
        "struct S { int m; }; int f() { } void k() { if (a) { } else five(); do { six(); } while (b); }");
  CHECK(contains(left_of(source, {"three"}, true), "int f() { } void k() { int a[] = {1, 2}; for"));
}

}  // namespace cldiag::replay
