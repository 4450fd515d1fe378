#include "cldiag/report/json.hpp"

#include "cldiag/base/json_reading.hpp"
#include "cldiag/base/json_writing.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/report/fields.hpp"

namespace cldiag {

std::string to_json(Report report) try {
  std::string document = json::dump(json::encode(report));
  if (document.size() > largest_report)
    throw Refusal(text("it is larger than the limit of {}", bytes_text(largest_report)));
  json::check(document);
  return document;
} catch (const Refusal& refusal) {
  throw Refusal(text("cldiag could not read the JSON report back, since {}", refusal.what()));
}

void check_report_start(std::string_view start) {
  const std::string_view content = trim(start);
  if (contains(content, '\0')) throw Refusal("it is a binary file, not a JSON report");
  if (!content.empty() && !content.starts_with('{') && !content.starts_with('['))
    throw Refusal("it is not JSON; only a report saved as .json can be read back");
}

Report report_from_json(std::string_view source) try {
  check_report_start(source);
  const json::Json document = json::parse(source);
  json::require(document.is_object() && document.contains("schema"), ".schema", "present");
  Report report;
  json::decode(document["schema"], report.schema, ".schema");
  json::require(report.schema >= 1, ".schema", "1 or more");
  if (report.schema > report_schema) {
    throw Refusal(text("it has schema {}, and this cldiag reads up to {}: a newer cldiag is needed", report.schema,
                       report_schema));
  }
  json::decode(document, report, "");
  return report;
} catch (const json::Mismatch& mismatch) {
  throw Refusal(text("it is not a cldiag report: {}", mismatch.what()));
}

}  // namespace cldiag
