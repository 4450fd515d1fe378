#include <algorithm>

#include "cldiag/base/lists.hpp"
#include "cldiag/diagnose/known_defects.hpp"
#include "cldiag/doctor/doctor.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/saving.hpp"
#include "cldiag/report/compare.hpp"
#include "cldiag/report/json.hpp"
#include "cldiag/report/markdown.hpp"
#include "cldiag/report/redact.hpp"
#include "cldiag/report/text.hpp"
#include "testing.hpp"

using namespace cldiag;

namespace {

std::string h100_json() { return testing::data_file("reports/schema-1-probe-h100.json"); }

}  // namespace

TEST_CASE("what identifies a person or a machine is removed") {
  const os::Identity ada{{"ada"}, "engine.example.org", "/srv/people/ada"};
  const std::pair<const char*, const char*> cases[] = {
      {"/srv/people/ada/k.cl", "~/k.cl"},
      {"/home/bob/x and /Users/eve", "/home/<user>/x and /Users/<user>"},
      {R"(C:\Users\Ada L\x.dll)", R"(C:\Users\<user>\x.dll)"},
      {"ada@engine, engine.example.org", "<user>@<host>, <host>"},
      {"adapter radar", "adapter radar"},
      {"ADA on Engine02, ENGINEROOM", "<user> on <host>02, <host>ROOM"},
      {"/data/adasruns/x in 'radar_ada'", "/data/<user>sruns/x in 'r<user>r_<user>'"},
      {"GPU at PCI:0000:01:00: GPU-0b1c2d3e-0000-1111-2222-333344445555", "GPU at PCI:0000:01:00: GPU-<uuid>"},
      {"NVRM: GPU Board Serial Number: 1320221012345", "NVRM: GPU Board Serial Number: <removed>"}};
  for (const auto& [before, after] : cases) {
    CHECK(redacted(before, ada) == after);
    CHECK(redacted(after, ada) == after);
  }
  CHECK(redacted("NVIDIA's nvidia module, as root", {{"nvidia", "root"}, "ubuntu", "/"}) ==
        "NVIDIA's nvidia module, as root");
}

TEST_CASE("a name is not looked for inside the names of OpenCL or of products") {
  const std::string line = "CL_INVALID_VALUE from clEnqueueNDRangeKernel in /usr/lib/x86_64-linux-gnu";
  CHECK(redacted(line, {{"ali", "lin", "range"}, "val", ""}) == line);
  Report report{.command_line = "cldiag watch -- ./TITANsolver", .devices = {{.name = "NVIDIA TITAN V"}}};
  redact(report, {{}, "titan", ""});
  CHECK(report.command_line == "cldiag watch -- ./<host>solver");
  CHECK(report.devices[0].name == "NVIDIA TITAN V");
}

TEST_CASE("a ticket of any size fits GitHub, keeps its verdict and closes its folds") {
  Report report = report_from_json(h100_json());
  const std::vector<Result> results = report.results;
  for (int copy = 0; copy < 20; ++copy) append(report.results, results);
  report.results[1].findings[0].evidence.push_back(std::string(100000, '*'));
  const std::string ticket = to_markdown(report, true);
  CHECK(ticket.size() <= markdown_limit);
  CHECK(contains(ticket.substr(0, 300), "**Verdict:**"));
  CHECK(contains(ticket, "Some details were left out"));
  CHECK(contains(ticket, "Ubuntu 24.04"));
  const Lines lines = split(ticket, '\n');
  const auto starting = [&](const char* tag) {
    return std::count_if(lines.begin(), lines.end(), [&](const std::string& line) { return line.starts_with(tag); });
  };
  CHECK(starting("<details>") == starting("</details>"));
}

TEST_CASE("a comparison shows what changed, and not what always varies") {
  const Report before = report_from_json(h100_json());
  Report after = before;
  after.results[0].seconds = 99;
  CHECK(compare(before, after).empty());
  after.devices[0].driver = "600.1";
  after.results[1] = {"oob-write", "0:0", Outcome::hang};
  const std::vector<Change> changes = compare(before, after);
  REQUIRE(changes.size() == 2);
  CHECK((changes[0].subject == "0:0 driver" && changes[0].after == "600.1"));
  CHECK((changes[1].subject == "0:0 oob-write" && contains(changes[1].before, "-36 from clFinish") &&
         changes[1].after == "hang"));
}

TEST_CASE("what is not a report is refused with the reason") {
  const std::string whole = h100_json();
  const std::pair<std::string, const char*> cases[] = {
      {"", "empty"},
      {whole.substr(0, 5000), "truncated"},
      {std::string("PK\3\4\0\0x", 7), "binary"},
      {std::string(100000, '['), "nested"},
      {"# A ticket", "not JSON"},
      {replaced(whole, "\"schema\": 1", "\"schema\": 2"), "newer cldiag"},
      {"{}", "schema should be present"},
      {replaced(whole, "\"code\": -36", "\"code\": \"x\""), "results[1].first_error.code should be a whole number"}};
  for (const auto& one : cases) CHECK(contains(testing::refusal_of([&] { report_from_json(one.first); }), one.second));
}

TEST_CASE("a damaged report is refused or shown, and nothing else") {
  Report small = report_from_json(h100_json());
  small.results.resize(2);
  const std::string whole = to_json(small);
  testing::Dice dice(7);
  int shown = 0;
  for (int i = 0; i < 150; ++i) {
    Lines lines = split(whole, '\n');
    std::string& line = lines[dice.below(lines.size())];
    line = dice.chance(2)
               ? ""
               : text("{}: {},", split(line, ':').front(), dice.pick({"null", "-1", "1e308", "[]", "{}", "\"\""}));
    const auto show = [&] {
      const Report report = report_from_json(join(lines, "\n"));
      REQUIRE(to_markdown(report).starts_with("# "));
      REQUIRE(to_text(report_from_json(to_json(report)), {}) == to_text(report, {}));
      ++shown;
    };
    testing::refusal_of(show);
  }
  CHECK(shown > 20);
}

TEST_CASE("only Intel's Linux runtime before 22.49 has the 32-bit task count") {
  const auto affected = [](const char* version, Vendor vendor = Vendor::intel) {
    return defect_of_version({.driver = version, .vendor = vendor}).has_value();
  };
  CHECK((affected("22.43.24595") && affected("21.50.21939")));
  for (const char* fine : {"22.49.25018.14", "25.48.36300.8", "22.3.6", "21.20.16.4550", "31.0.101.2111", ""})
    CHECK(!affected(fine));
  CHECK(!affected("22.43.24595", Vendor::amd));
}

TEST_CASE("doctor compares NVIDIA's module with its library, and misses nvidia-uvm") {
  const os::TemporaryFolder root;
  os::make_folders(root.path() + "/proc/driver/nvidia");
  os::make_folders(root.path() + "/dev");
  os::write_file(root.path() + "/proc/driver/nvidia/version",
                 "NVRM version: NVIDIA UNIX x86_64 Kernel Module  535.183.01  Sun May 12 19:39:15 UTC 2024\n");
  os::write_file(root.path() + "/dev/nvidiactl", "");
  CHECK(check_nvidia_versions("/lib/libnvidia-opencl.so.535.183.01", root.path()).findings.empty());
  CHECK(contains(check_nvidia_versions("/lib/libnvidia-opencl.so.550.54", root.path()).findings.at(0).evidence[0],
                 "535.183.01, and its library 550.54"));
  CHECK(contains(check_device_nodes({}, root.path()).findings.back().advice[0], "nvidia-modprobe"));
}
