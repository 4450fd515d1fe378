#include <bit>
#include <cmath>
#include <limits>

#include "capture/paths.hpp"
#include "cldiag/capture/directives.hpp"
#include "cldiag/capture/elements.hpp"
#include "cldiag/capture/includes.hpp"
#include "cldiag/capture/manifest.hpp"
#include "cldiag/capture/privacy.hpp"
#include "cldiag/capture/references.hpp"
#include "cldiag/evidence/stale_mark.hpp"
#include "testing.hpp"

using namespace cldiag;

namespace {

CapturedProgram collected(const std::string& source, const std::string& options,
                          const std::map<std::string, std::string>& files) {
  return capture::self_contained(
      {.origin = ProgramOrigin::source, .units = {{source, options}}, .folder = "/work"},
      [&](const std::string& path) { return files.contains(path) ? std::optional(files.at(path)) : std::nullopt; });
}

std::uint64_t unequal_floats(const std::vector<float>& one, const std::vector<float>& other, const char* type = "float",
                             double tolerance = usual_tolerance) {
  const auto bytes = [](const std::vector<float>& values) {
    return std::string_view(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
  };
  return capture::compare(capture::element_of({.element = type}), bytes(one), bytes(other), tolerance).count;
}

}  // namespace

TEST_CASE("included files are copied under names of their own, wherever they were") {
  const CapturedProgram program =
      collected("#include <a.h>\n # include \"/abs/A.h\" // why\n/* #include \"/x.h\" */\n#include \"absent.h\"\n",
                "-I lib -D N=1 -cl-mad-enable",
                {{"/work/lib/a.h", "#include \"../b.h\"\r\n"},
                 {"/work/b.h", "#include \"lib/a.h\""},
                 {"/abs/A.h", "int x;"},
                 {"/x.h", ""}});
  CHECK(program.units.at(0).source ==
        "#include \"a.h\"\n # include \"2-A.h\" // why\n/* #include \"/x.h\" */\n#include \"absent.h\"\n");
  CHECK(program.units.at(0).options == "-DN=1 -cl-mad-enable");
  CHECK(program.headers == std::map<std::string, std::string>{
                               {"a.h", "#include \"b.h\"\r\n"}, {"b.h", "#include \"a.h\""}, {"2-A.h", "int x;"}});
  CHECK(program.gaps.empty());
  // Only Clang may say that "/x.h" is in a comment.
  CHECK(contains(capture::outside_reference(program, ""), "it takes Clang"));
  CHECK(capture::outside_reference({.units = {{"#include \"a.h\""}}, .headers = program.headers}, "").empty());
}

TEST_CASE("an include that a macro names is followed, or else is listed as missing") {
  const std::map<std::string, std::string> files{{"/usr/share/k/types.h", "1"}, {"/work/a.h", "2"}, {"/work/b.h", "3"}};
  CHECK(collected("#include M2S(ROOT/types.h)\n", "-D ROOT=/usr/share/k", files).units.at(0).source ==
        "#include \"types.h\"\n");
  const CapturedProgram either =
      collected("#if X\n#define H \"a.h\"\n#else\n#define H \"b.h\"\n#endif\n#include H\n", "", files);
  CHECK((either.headers.size() == 2 && either.units.at(0).source.ends_with("#include H\n") && either.gaps.empty()));
  CHECK(collected("#include UNKNOWN\n", "", files).gaps.size() == 1);
  CHECK(collected("int x;", "-include a.h -save-temps=/tmp/x", files).units.at(0).source ==
        "#include \"a.h\"\n#line 1\nint x;");
}

TEST_CASE("a file that a driver may have read otherwise is listed as a gap") {
  CHECK(collected("#include <a.h>", "-I lib", {{"/work/lib/a.h", "1"}, {"/work/a.h", "2"}}).gaps.size() == 1);
  CHECK(collected("#include <a.h>", "-I lib", {{"/work/lib/a.h", "1"}, {"/work/a.h", "1"}}).gaps.empty());
  CHECK(collected("#if __has_include(<a.h>)\n#endif", "", {}).gaps.size() == 1);
}

TEST_CASE("whatever a source includes, its capture names no file outside") {
  testing::Dice dice(14);
  for (int round = 0; round < 2000; ++round) {
    std::string source;
    for (int part = 0; part < 8; ++part) {
      source += dice.pick({"\n#include ", "\n#define H ", "\"", "<", ">", "H", "../", "/", "a.h", "S(", ")", "/*", "*/",
                           "\"a.h\"", "\"../a.h\"", "\\\n"});
    }
    INFO(source);
    const std::string saved =
        collected(source, "-I..", {{"/a.h", "#include \"/none.h\""}, {"/work/a.h", ""}}).units.at(0).source;
    capture::Macros macros;
    macros.add_source(saved);
    for (const capture::Include& include : capture::includes_in(saved))
      CHECK(std::ranges::none_of(macros.names_of(include), capture::leads_outside));
  }
}

TEST_CASE("every spelling of an include is taken in, and the lines keep their numbers") {
  const std::map<std::string, std::string> files{{"/lib/a.h", "1"}};
  const auto saved = [&](const std::string& source) { return collected(source, "", files).units.at(0).source; };
  CHECK(saved("#inc\\\nlude \"/lib/\\\na.h\"\nx") == "#inc\\\nlude \"a.h\"\\\n\nx");
  CHECK(saved("x\r%:import </lib/a.h>\rx") == "x\r%:import \"a.h\"\rx");
  CHECK(saved("#if __has_include(\"/lib/a.h\") && 1\n") == "#if __has_include(\"a.h\") && 1\n");
}

TEST_CASE("an unused definition goes whole, and takes no other option along") {
  CapturedProgram program{.units = {{"int x = N;", "-DKEY='two words' -DNAME=o'clock -DN=1 -w -U OTHER"}}};
  capture::drop_unused_definitions(program, "");
  CHECK(program.units.front().options == "-DN=1 -w");
}

TEST_CASE("unwritten bytes become zeros, and what the launch wrote stays") {
  const std::string mark(stale_mark);
  const std::string zeros(4, '\0');
  // The launch gave the second word's first byte the value that it had, and wrote one byte of the third.
  const std::string second = mark.substr(0, 1) + "new";
  CapturedMemory object{.bytes = 20,
                        .unwritten = {{0, 16}},
                        .input = mark + mark + mark + "pass" + "data",
                        .output = mark + second + "x" + mark.substr(1) + "pXss" + "data"};
  capture::clear_unwritten(object);
  CHECK(object.input == zeros + zeros + zeros + zeros + "data");
  const std::string tail = zeros.substr(3) + "X" + zeros.substr(2) + "data";
  CHECK(object.output == zeros + second + "x" + mark.substr(1) + tail);
  CHECK(capture::is_programs_output(object, zeros + second + "x" + zeros.substr(1) + tail));
  CHECK(!capture::is_programs_output(object, zeros + second + "y" + zeros.substr(1) + tail));
}

TEST_CASE("floating-point results are equal within the tolerance, and integers only exactly") {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const float largest = std::numeric_limits<float>::max();
  CHECK(unequal_floats({1, 0, nan, 1e-40F}, {1.00001F, -0.0F, -nan, 0}) == 0);
  CHECK(unequal_floats({1, 1, largest}, {1.001F, nan, std::numeric_limits<float>::infinity()}) == 3);
  CHECK(unequal_floats({100, 200, 1e-5F}, {100, 200, -2e-5F}) == 0);
  CHECK(unequal_floats({largest, largest, 1}, {largest, largest, 2}) == 1);
  CHECK(unequal_floats({1}, {1.00001F}, "float", 0) == 1);
  CHECK(unequal_floats({1}, {std::nextafter(1.0F, 2.0F)}, "int") == 1);
  CHECK(unequal_floats({1, 2, 3, 4}, {1, 2, 3, 9}, "float3") == 0);
  CHECK(capture::scalar_text(capture::element_of({.element = "short2"}), "\xfe\xff", 0) == "-2");
}

TEST_CASE("a damaged manifest is refused or stays consistent") {
  const std::string saved = testing::data_file("captures/1-images/capture.json");
  testing::Dice dice(15);
  int refused = 0;
  for (int round = 0; round < 500; ++round) {
    std::string damaged = saved;
    damaged[damaged.find_first_of("0123456789", dice.below(damaged.size() - 100))] =
        dice.pick({'0', '1', '9', '-', 'x'});
    Capture read;
    if (testing::refusal_of([&] { read = capture::from_manifest(damaged); }) != "accepted") ++refused;
    for (const CapturedArgument& argument : read.arguments) CHECK(read.root_of(argument.memory) < read.memory.size());
  }
  CHECK(refused > 100);
}
