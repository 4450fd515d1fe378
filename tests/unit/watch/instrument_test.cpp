// These need Clang, but no driver.
#include "cldiag/instrument/worker.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/this_process.hpp"
#include "instrument/emit/emit.hpp"
#include "instrument/service/service.hpp"
#include "testing.hpp"

using namespace cldiag;
using namespace testing;

namespace {

/// Kernel k has 64 work-items in groups of 16, two buffers of 64 ints, and n = 60.
class Rewriter {
 public:
  explicit Rewriter(const std::string& body, const std::string& helpers = "")
      : program_{ProgramOrigin::source,
                 {{helpers + "kernel void k(global int* a, global int* b, int n) {\nconst int i = get_global_id(0);\n" +
                   body + "\n}\n"}}} {
    program_.folder = folder_.path();
    for (const int index : {0, 1}) launch.arguments.push_back({index, "", ArgumentKind::buffer, 256, "", 1U + index});
    launch.arguments.push_back({2, "", ArgumentKind::value, 4, std::string("\x3c\0\0\0", 4)});
  }

  protocol::Reply reply(protocol::KernelChecks checks, bool specialise = true) {
    protocol::PrepareRequest request{"a test's device", program_};
    for (;;) {
      protocol::Reply prepared = service_.answer(request);
      if (const auto* units = std::get_if<protocol::Prepared>(&prepared))
        return service_.answer(
            protocol::InstrumentRequest{*units, launch, checks, specialise, true, 64, 32768, wants_work});
      request.answered = std::get<protocol::MacroQuestion>(prepared);
      request.answered->answer = "__OPENCL_C_VERSION__=120\nCLDIAG_PLAIN_COUNTING=1\n";
    }
  }
  protocol::Instrumented rewritten(protocol::KernelChecks checks, bool specialise = true) {
    return std::get<protocol::Instrumented>(reply(checks, specialise));
  }
  /// The program's part of the rewritten text; empty if the launch needs no check.
  std::string code(protocol::KernelChecks checks, bool specialise = true) {
    const std::vector<SourceUnit> units = rewritten(checks, specialise).units;
    return units.empty() ? ""
                         : units[0].source.substr(units[0].source.find(instrument::end_of_prelude) +
                                                  instrument::end_of_prelude.size());
  }
  std::vector<protocol::Touch> touches() {
    return std::get<protocol::Footprint>(service_.answer(protocol::FootprintRequest{program_, launch})).touches;
  }

  Launch launch{.kernel = "k", .global_size = {64}, .local_size = {16}};
  bool wants_work = false;

 private:
  os::TemporaryFolder folder_;
  ProgramSource program_;
  instrument::Service service_{instrument::find_clang(), folder_.path()};
};

constexpr protocol::KernelChecks bounds_only{true, false, false};
constexpr protocol::KernelChecks with_races{true, true, false};
constexpr protocol::KernelChecks with_uninit{true, false, true};

}  // namespace

TEST_CASE("the model knows each access's kind, origin and line") {
  const std::vector<protocol::Site> sites =
      Rewriter("global int* p = b + n;\na[i] += p[i];\natomic_inc(p);").rewritten(bounds_only, false).sites;
  std::set<std::tuple<int, std::string, protocol::AccessKind>> found;
  for (const protocol::Site& site : sites) found.emplace(site.where.line, site.object, site.kind);
  using protocol::AccessKind;
  CHECK(found ==
        decltype(found){{4, "a", AccessKind::update}, {4, "b", AccessKind::load}, {5, "b", AccessKind::atomic}});
}

TEST_CASE("the bounds check stays only where the launch does not prove it needless") {
  CHECK(Rewriter("if (i < n) for (int j = 0; j < 4; ++j) a[i] += b[i + j];").code(bounds_only).empty());
  CHECK(contains(Rewriter("if (i <= n + 1) for (int j = 0; j < 4; ++j) a[i] += b[i + j];").code(bounds_only),
                 "__cld_in_bounds"));
  CHECK(Rewriter("if (i < n) a[i + 4] = 1;").rewritten(bounds_only).deciding_arguments == std::set{2});
}

TEST_CASE("only memory that two work-items may share gets race records") {
  CHECK(Rewriter("a[i] = b[63 - i];").rewritten(with_races).shadowed.empty());
  const std::vector<protocol::ShadowedObject> shadowed = Rewriter("a[i / 2] = b[i];").rewritten(with_races).shadowed;
  REQUIRE(shadowed.size() == 1);
  CHECK(shadowed[0].parameter == 0U);
}

TEST_CASE("a barrier is checked only under a condition that can split a group") {
  CHECK(Rewriter("if (n > 3) barrier(CLK_LOCAL_MEM_FENCE);").code(with_races).empty());
  CHECK_FALSE(Rewriter("if (i < n) barrier(CLK_LOCAL_MEM_FENCE);").code(with_races).empty());
}

TEST_CASE("only memory that may be undefined is followed") {
  Rewriter copy("a[i] = b[i] + 1;");
  CHECK(copy.code(with_uninit).empty());
  copy.launch.arguments[1].has_undefined_bytes = true;
  CHECK(copy.rewritten(with_uninit).shadowed.at(0).use.has_bits);
}

TEST_CASE("an access is held against its buffer's flags only if they forbid it") {
  Rewriter copy("a[i] = b[i];");
  copy.launch.arguments[1].flags = 4;  // CL_MEM_READ_ONLY
  CHECK(copy.code(bounds_only).empty());
  copy.launch.arguments[0].flags = 4;
  CHECK(contains(copy.code(bounds_only), "__cld_permitted"));
}

TEST_CASE("recursion is a reason to skip that names its function") {
  const protocol::Reply reply =
      Rewriter("a[i] = f(n);", "int f(int x) { return x ? f(x - 1) : 0; }\n").reply(bounds_only);
  CHECK(std::get<protocol::SkipReason>(reply) == protocol::SkipReason{protocol::SkipReason::Kind::recursion, "f"});
}

TEST_CASE("a footprint claims only bytes that the launch touches whatever its data") {
  const protocol::Touch guarded = Rewriter("if (i < n) a[i] = 1;").touches().at(0);
  CHECK(guarded.possible == Interval{0, 240});
  CHECK(guarded.known.at(0) == Region{0, 192});
  CHECK(Rewriter("if (i < 32) a[2 * i + 1] = 1;").touches().at(0).known.at(0).offset == 4);
  for (const protocol::Touch& touch : Rewriter("if (b[i] > 0) a[i] = 1;").touches())
    CHECK((touch.happens == !touch.site.writes && touch.known.empty() == touch.site.writes));
  CHECK(Rewriter("for (int j = i; j < n; j += 64) a[j] = 1;").touches().at(0).estimated);
  CHECK(Rewriter("for (int j = 0; j < 4; ++j) a[(i * i ^ j * 5) & 63] = 1;").touches().at(0).known.empty());
  CHECK(Rewriter("if (n > 100) a[i] = 1;").touches().empty());
}

// To renew the files after a change that was meant, run the tests with CLDIAG_WRITE_GOLDEN=1 and read the difference.
TEST_CASE("rewritten kernels match their golden files") {
  const std::tuple<std::string, protocol::KernelChecks, std::string> cases[] = {
      {"bounds", bounds_only, "global int* p = n > 0 ? a : b;\np[next(b, i)] += 1;"},
      {"races", with_races,
       "local int t[16];\nt[b[i] & 15] = i;\nif (i < n) barrier(CLK_LOCAL_MEM_FENCE);\na[i] = t[0];"},
      {"uninitialised", with_uninit, "int t[4];\nt[b[i] & 3] = 1;\na[i] = t[0] + 1;"}};
  for (const auto& [name, checks, body] : cases) {
    const std::string code = Rewriter(body, "int next(global int* p, int i) { return p[i + 1]; }\n").code(checks);
    const std::string file = "golden/" + name + ".cl";
    if (os::environment("CLDIAG_WRITE_GOLDEN")) os::write_in_place(CLDIAG_TEST_DATA "/" + file, code);
    CHECK(code == data_file(file));
  }
}

namespace {

/// Of the one loop, from the rounds that the kernel's bound has beyond those of a loop that never runs.
std::optional<double> most_rounds(const std::string& loop) {
  const auto rounds_of = [](const std::string& code) -> std::optional<double> {
    Rewriter rewriter("int x = 0;\n" + code + "\na[b[i]] = x;");
    rewriter.wants_work = true;
    const std::optional<protocol::Work> work = rewriter.rewritten(bounds_only).work;
    return work ? std::optional(work->rounds) : std::nullopt;
  };
  static const double without = rounds_of("while (0) ++x;").value();
  const std::optional<double> rounds = rounds_of(loop);
  return rounds ? std::optional(*rounds - without) : std::nullopt;
}

}  // namespace

TEST_CASE("a counted loop has a bound on its rounds that is true and close") {
  // The most rounds of any work-item, for n = 60 and i from 0 to 63.
  const std::vector<std::pair<std::string, double>> loops{
      {"for (int j = 0; j < n; ++j) ++x;", 60},
      {"for (int j = 0; n >= j; j = j + 7) ++x;", 9},
      {"for (int j = n; j > 0; j -= 2) ++x;", 30},
      {"for (size_t j = i; j < 1000; j += get_global_size(0)) ++x;", 16},
      {"for (int j = 4 * i; j < 4 * i + 4; ++j) ++x;", 4},
      {"for (uint s = get_local_size(0) / 2; s > 0; s >>= 1) ++x;", 4},
      {"for (int s = n; s; s /= 2) ++x;", 6},
      {"for (int s = 1; s < n; s *= 2) ++x;", 6},
      {"for (int j = 0; j != n; ++j) ++x;", 60},
      {"for (int j = 0; x < 5000 && j < 10; ++j) x += x + 1;", 10},
      {"int j = 0; do { ++x; ++j; } while (j < n);", 60}};
  for (const auto& [loop, real] : loops) {
    INFO(loop);
    const double bound = most_rounds(loop).value_or(-1);
    CHECK(bound >= real);
    CHECK(bound <= real + 2);
  }
}

TEST_CASE("a loop that data, a wrap or a skipped step can prolong has no bound") {
  for (const char* loop : {"for (int j = 0; j < b[0]; ++j) ++x;", "for (uint j = n; j >= 0; --j) ++x;",
                           "for (uchar j = 0; j < 5 * n; ++j) ++x;", "for (int j = 1; j != n; j += 2) ++x;",
                           "for (int j = 0; j < n; j += i) ++x;", "for (int s = i; s < n; s *= 2) ++x;",
                           "for (int j = 0; j < n; ++j) if (b[0]) --j;", "for (int j = 0, m = n; j < m; ++j) ++m;",
                           "for (int j = 0; j < n;) { if (b[0]) continue; ++j; }", "for (int j = 0; j < n; --j) ++x;",
                           "for (int s = n; s >= 0; s >>= 1) ++x;", "again: if (++x < n) goto again;"}) {
    INFO(loop);
    CHECK(most_rounds(loop).value_or(1e9) >= 1e9);
  }
}

TEST_CASE("a bound on a kernel's work rests on the arguments that limit its loops") {
  Rewriter rewriter("for (int j = 0; j < n; ++j) a[b[i]] += j;");
  CHECK(rewriter.rewritten(bounds_only).deciding_arguments.empty());
  rewriter.wants_work = true;
  CHECK(rewriter.rewritten(bounds_only).deciding_arguments == std::set{2});
}
