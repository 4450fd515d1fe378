#include "cldiag/os/folders.hpp"
#include "cldiag/report/json.hpp"
#include "cldiag/report/text.hpp"
#include "testing.hpp"

using namespace cldiag;

TEST_CASE("every report that a release saved opens whole") {
  const Lines files = os::list_folder(CLDIAG_TEST_DATA "/reports");
  REQUIRE(!files.empty());
  for (const std::string& file : files) {
    INFO(file);
    const std::string saved = os::read_file(file).value();
    CHECK(to_json(report_from_json(saved)) == saved);
  }
}

TEST_CASE("a probe's text fits one screen and says what the symptoms mean") {
  const std::string page = to_text(report_from_json(testing::data_file("reports/schema-1-probe-h100.json")), {});
  CHECK(split(page, '\n').size() <= 42);
  for (const std::string& line : split(page, '\n')) CHECK(line.size() <= 100);
  CHECK(contains(page, "-36 from clFinish, then -5 from a read means"));
  CHECK(contains(page, "unnoticed up to"));
  CHECK(!contains(page, "\x1b"));
}
