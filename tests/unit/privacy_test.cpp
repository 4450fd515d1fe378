#include "cldiag/base/escape.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/os/host.hpp"
#include "cldiag/report/ci_formats.hpp"
#include "cldiag/report/json.hpp"
#include "cldiag/report/markdown.hpp"
#include "cldiag/report/redact.hpp"
#include "testing.hpp"

using namespace cldiag;

namespace {

/// A run of this command that printed these lines, and had an overrun in the kernel 'blur'.
Report run_of(const Lines& command, const Lines& output = {}, const std::string& test = "") {
  Lines quoted;
  for (const std::string& word : command) quoted.push_back(shell_word(word));
  const std::string line = join(quoted, " ");
  const Finding finding{.cause = Cause::kernel_out_of_bounds,
                        .place = {.kernel = "blur"},
                        .seen = {1, {{.command = line, .test = test}}}};
  Report report{.command = "watch", .command_line = "cldiag watch -- " + line};
  report.results = {{.findings = {finding},
                     .observed = Evidence{.output = output},
                     .command = report.command_line,
                     .suppressed = {finding}}};
  return report;
}

Report made_safe(Report report) {
  redact(report, {});
  return report;
}

const Sighting& first_process(const Report& report) { return report.results.at(0).findings.at(0).seen.first.at(0); }

Lines kept_output(const Lines& command, const Lines& output) {
  return made_safe(run_of(command, output)).results.at(0).observed.value_or(Evidence{}).output;
}

}  // namespace

TEST_CASE("a secret on the command line reaches no format, even if the program prints it") {
  const std::vector<Lines> commands{{"hunter2"},
                                    {"-p", "hunter2"},
                                    {"-phunter2"},
                                    {"-p", "-hunter2"},
                                    {"-phunter2=="},
                                    {"--x=hunter2"},
                                    {"--", "hunter2"},
                                    {"/p:hunter2"},
                                    {"-Ddb.x=hunter2"},
                                    {"--pass", "it's hunter2"},
                                    {"env", "X=hunter2"},
                                    {"hunter2=="},
                                    {"hunter2=x"},
                                    {"a::hunter2"},
                                    {"-k", "hunter2"},
                                    {"python3", "x.py", "-m", "hunter2"},
                                    {"pytest", "-k", "test_a[hunter2]"},
                                    {"$6$salt$hunter2"},
                                    {"Server=db;Pwd=hunter2;"},
                                    {"sh", "-c", "./app -p hunter2; true"},
                                    {"sh", "-c", "./app -phunter2"},
                                    {"bob/hunter2@db"},
                                    {"https://example.org/x?a=1&b=hunter2"},
                                    {R"({"auth":{"x":"hunter2"}})"},
                                    {"-----BEGIN RSA PRIVATE KEY-----\nhunter2\n-----END RSA PRIVATE KEY-----"}};
  for (Lines command : commands) {
    command.insert(command.begin(), "./app");
    INFO(join(command, " "));
    const Report report = made_safe(run_of(command, {"clFinish failed for " + join(command, " "), "OpenCL: HUNTER2!"}));
    const std::string saved = to_json(report);
    CHECK_FALSE(contains(lower(saved + to_markdown(report) + to_sarif(report) + to_junit(report)), "hunter2"));
    CHECK(contains(saved, "clFinish failed for"));
    CHECK(to_json(made_safe(report)) == saved);
  }
}

TEST_CASE("options' names, tests' names, files and small numbers stay in a command line") {
  const std::string file = CLDIAG_TEST_DATA "/log-lines.json";
  for (const Lines& command :
       std::vector<Lines>{{"./app", "--max-tokens", "100", "-v", "-j8", "--device=gpu", "--", "blur", "0.5", "-1"},
                          {"./app", file, "--input=" + file, "-i" + file, "-cl-fast-relaxed-math", "-DSIZE=16"},
                          {"ctest", "-R", "^filters|blur$", "--output-on-failure"},
                          {"mpirun", "-np", "4", os::is_windows() ? "cmd" : "env", "A=1"},
                          {"./tests", "--gtest_filter=Filters.*"},
                          {"python3", "-m", "pytest", "-k", "not slow", file + "::TestA::test_b[float32-4]"},
                          {"python3", "-m", "unittest", "tests.test_a.TestB"},
                          {"env", "RUSTICL_ENABLE=radeonsi", "OMP_NUM_THREADS=4"}}) {
    const Report report = run_of(command);
    CHECK(made_safe(report).command_line == report.command_line);
    CHECK(first_process(made_safe(report)).command == first_process(report).command);
  }
  CHECK(first_process(made_safe(run_of({"./app", "-p", "1234", "--token=7", "A=b", "-pxy"}))).command ==
        "./app -p '<removed>' '--token=<removed>' 'A=<removed>' '-p<removed>'");
}

TEST_CASE("a file that existed where the report was made stays in it on another machine") {
  Report report = run_of({"./app", "gone.dat", "other.dat"});
  report.existing_files = {"gone.dat", "unused.dat"};
  CHECK(first_process(made_safe(report)).command == "./app gone.dat '<removed>'");
  CHECK(made_safe(report).existing_files == Lines{"gone.dat"});
}

TEST_CASE("a test keeps its name, and only plain parameters") {
  const auto name = [](const std::string& test) { return first_process(made_safe(run_of({"app"}, {}, test))).test; };
  CHECK(name("t.py::test_a[blur-16]") == "t.py::test_a[blur-16]");
  CHECK(name("t.py::test_a[blur-hunter2]") == "t.py::test_a[<removed>]");
  CHECK(name("t.py::test_a[hun]ter2...") == "t.py::test_a[<removed>]");
}

TEST_CASE("only the lines about OpenCL stay of a program's output") {
  CHECK(kept_output({"app"}, {"the key is", "swordfish", "clFinish failed: -36", "in /opt/opencl/swordfish",
                              "swordfish\rOpenCL error -5", "swordfish: double free or corruption (out)"}) ==
        Lines{"<removed>", "clFinish failed: -36", "<removed>", "OpenCL error -5", "double free or corruption (out)"});
  CHECK(kept_output({"app", "5f4dcc3b5aa765d61d8327deb882cf99", "abc", "9876"},
                    {"clFinish: -5 at 5F4DCC3B5A... for abc, 9876", "OpenCL id a1b2c3d4e5f6g7h8i9j0k"}) ==
        Lines{"clFinish: -5 at <removed>... for <removed>, <removed>", "OpenCL id <removed>"});
  const std::string message = "clFinish failed with CL_OUT_OF_RESOURCES (-5)";
  CHECK(kept_output({"sh", "-c", text("echo '{}' >&2", message), "resources"}, {message}) == Lines{message});
}

TEST_CASE("a removed word leaves what a finding quotes, and cldiag's own sentences stay whole") {
  Report report = run_of({"app", "wrote", "1048576", "swordfish"});
  report.results[0].findings[0].evidence = {"It wrote at offset 1048576.", "Logged (a fault): GPU HANG in swordfish"};
  CHECK(made_safe(report).results[0].findings[0].evidence ==
        Lines{"It wrote at offset 1048576.", "Logged (a fault): GPU HANG in <removed>"});
}

TEST_CASE("a compiler's error about a kernel in a script stays whole, but shows no macro's value") {
  Report report = run_of({"python3", "-c", "build('float4 undeclared = total;')", "-DKEY=swordfish"});
  report.results[0].findings[0].evidence = {"The build log says: undeclared float4 'total' and 'swordfish'"};
  CHECK(made_safe(report).results[0].findings[0].evidence ==
        Lines{"The build log says: undeclared float4 'total' and '<removed>'"});
}

TEST_CASE("a labelled secret is removed from the text that stays") {
  for (const char* line : {"api_key = \"hunter2\"", "Password:\thunter2", "API key: hunter2", R"("token" => "hunter2")",
                           "['--password', 'hunter2']", "password: correct horse hunter2", "bob:hunter2@db",
                           "Authorization: Bearer hunter2", "ghp_hunter2aaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
                           "/mnt/c/Users/Ann hunter2/k.cl", R"(c:\users\hunter2\k.cl)"}) {
    INFO(line);
    CHECK_FALSE(contains(redacted(line, {}), "hunter2"));
  }
  for (const char* line : {"int token = tokens[i]; if (token==secret) pass++;", "faulted @ 0x0_0 at pc:0x13 @ 12:00",
                           "x = ready ? token : other;", "memcpy@GLIBC_2.14 in std::vector@plt"})
    CHECK(redacted(line, {}) == line);
}
