#include "cldiag/diagnose/faults.hpp"
#include "cldiag/diagnose/suppressions.hpp"
#include "testing.hpp"

using namespace cldiag;

namespace {

Finding overrun_at(int line, const std::string& source, const std::string& command = "app") {
  return {.cause = Cause::kernel_out_of_bounds,
          .confidence = Confidence::certain,
          .place = {.kernel = "blur",
                    .line = line,
                    .source = source,
                    .site = command,
                    .path = "src/cl/filters.cl",
                    .callers = {"Image::operator[] (image.cpp:4)", "libapp.so+0x1f"}},
          .seen = {1, {{.command = command}}}};
}

bool is_suppressed_by(const std::string& line) { return suppresses(parse_suppressions(line).at(0), overrun_at(1, "")); }

}  // namespace

TEST_CASE("a suppression matches a whole name of the kernel, its file or its stack") {
  for (const char* pattern : {"blur", "^blur$", "b*r", "*", "filters.cl", "cl/*.cl", "./src/*", "Image::operator[]",
                              "image.cpp", "libapp.so"})
    CHECK(is_suppressed_by(text("kernel-out-of-bounds: {} # known", pattern)));
  for (const char* pattern : {"blu", "blur2", "blur*r", "ters.cl", "Image", "?lur"})
    CHECK_FALSE(is_suppressed_by(text("kernel-out-of-bounds:{}", pattern)));
  CHECK_FALSE(is_suppressed_by("kernel-data-race:blur"));
  CHECK(contains(testing::refusal_of([] { parse_suppressions("\r\nblur"); }), "line 2 should be CAUSE:PATTERN"));
}

TEST_CASE("the line that a finding shows suppresses it") {
  testing::Dice dice(15);
  for (int round = 0; round < 300; ++round) {
    Finding finding{dice.pick({Cause::released_object, Cause::unknown})};
    finding.place.kernel = dice.pick({"", "k"});
    finding.place.site = dice.pick({"", "main (a.c:1)", "a.c:2", "app+0x10", "f<a, b>::g (a b.cpp:3)",
                                    "operator* (x.h:9)", "{lambda #1} (a.c:1)"});
    INFO(suppression_for(finding));
    CHECK(suppresses(parse_suppressions(suppression_for(finding)).at(0), finding));
  }
}

TEST_CASE("a fault is the same wherever it is launched from, but two lines of one process stay two") {
  FaultList faults;
  faults.add({overrun_at(3, "a[i] = 0;"), overrun_at(9, "a[i] = 0;")});
  for (int process = 0; process < 100; ++process) faults.add({overrun_at(5, "a[i] = 0;", text("test {}", process))});
  faults.add({overrun_at(3, "b[i] = 0;")});
  const std::vector<Finding> all = std::move(faults).take();
  REQUIRE(all.size() == 3);
  CHECK((all[0].seen.count == 101 && all[0].seen.first.size() == 16 && all[1].seen.count == 1));
}
