#include <algorithm>
#include <cstring>

#include "cldiag/child/record.hpp"
#include "cldiag/reproducers/parameters.hpp"
#include "cldiag/supervise/output_tail.hpp"
#include "cldiag/supervise/progress.hpp"
#include "cldiag/supervise/resets.hpp"
#include "cldiag/supervise/safety.hpp"
#include "testing.hpp"

using namespace cldiag;

namespace {

Device headless() { return {.id = "0:0", .type = "gpu", .watchdog = {Answer::no}, .display = Answer::no}; }

}  // namespace

TEST_CASE("a reset needs consent wherever it could hurt, or that cannot be told") {
  Consent no_terminal(false, nullptr);
  CHECK(no_terminal.objection(Risk::reset, headless()).empty());
  CHECK(no_terminal.objection(Risk::reset, {.type = "cpu"}).empty());
  CHECK(contains(no_terminal.objection(Risk::memory, {.type = "cpu"}), "--yes"));
  std::array<Device, 5> exposed{headless(), headless(), headless(), headless(), headless()};
  exposed[0].display = Answer::yes;
  exposed[1].display = Answer::unknown;
  exposed[2].watchdog.present = Answer::yes;
  exposed[3].watchdog.present = Answer::unknown;
  exposed[4].busy = Answer::yes;
  for (const Device& device : exposed) {
    CHECK(contains(no_terminal.objection(Risk::reset, device), "--yes"));
    CHECK(no_terminal.objection(Risk::none, device).empty());
    CHECK(Consent(true, nullptr).objection(Risk::reset, device).empty());
  }
}

TEST_CASE("not even --yes provokes a reset that would crash Windows") {
  Device device = headless();
  device.watchdog = {Answer::yes, 2, "TdrLevel 1", true, 5, 60};
  CHECK(contains(Consent(true, nullptr).objection(Risk::reset, device), "would crash Windows"));
}

TEST_CASE("resets stay under Windows' limit in every window") {
  const Watchdog watchdog{Answer::yes, 2, "", false, 5, 60};
  testing::Dice dice(3);
  std::vector<double> resets;
  for (double now = 0; resets.size() < 200; now += static_cast<double>(dice.below(20))) {
    now += reset_pause(watchdog, resets, now);
    resets.push_back(now);
    REQUIRE(std::count_if(resets.begin(), resets.end(), [&](double time) { return time >= now - 60; }) < 5);
  }
  CHECK(reset_pause({}, resets, 0) == 0);
}

TEST_CASE("parameters follow the device") {
  Device device = headless();
  const auto value = [&](const char* name, const char* key, const Lines& settings = {}) {
    const Reproducer& reproducer = find_reproducer(name);
    return resolve_parameters(reproducer, parse_settings(reproducer, settings), false, device, 8e9).at(key);
  };
  CHECK(value("long-kernel", "seconds") == 3);
  device.watchdog = {Answer::yes, 10};
  CHECK(value("long-kernel", "seconds") > 10);
  CHECK(value("enqueue-storm", "count") == 2e6);
  CHECK(value("submission-wrap", "count", {"count=2^32"}) == 4294967296);
  CHECK(value("submission-wrap", "budget", {"count=5e9"}) == 0);
  device.shares_host_memory = true;
  CHECK(value("memory-exhaustion", "bytes", {"bytes=64GiB"}) == 4e9);
}

TEST_CASE("a soak shows 64-bit counts, its rate and the time left") {
  CHECK(progress_text(4300000000, 5000000000, 1e5) == "4,300,000,000 of 5,000,000,000, 100,000/s, 1 h 56 min left");
}

TEST_CASE("a record that a kernel has written over is still read safely") {
  testing::Dice dice(4);
  for (int round = 0; round < 100; ++round) {
    const auto record = std::make_unique<Record>();
    record->append({"note", "key", -1.5, "text\x1e\x1f"});
    REQUIRE(record->entries().at(0).value == -1.5);
    const std::string noise = dice.bytes(4096);
    std::memcpy(static_cast<void*>(record.get()), noise.data(), noise.size());
    CHECK(record->last_calls().size() <= record->calls.size());
    CHECK(record->entries().size() < noise.size() + 2);
  }
}

TEST_CASE("a driver's line survives any amount of later output") {
  OutputTail tail(2);
  tail.add("Memory access fault by GPU no");
  tail.add("de-1\r\n");
  for (int i = 0; i < 1000; ++i) tail.add(text("line {}\n", i));
  CHECK(tail.lines() == Lines{"Memory access fault by GPU node-1", "line 998", "line 999"});
}
