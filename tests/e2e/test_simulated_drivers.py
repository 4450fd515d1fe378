"""Failures that CI has no hardware for."""

import pytest
from conftest import by_name, cause


def codes(result):
    return [(error["call"], error["code"]) for error in result["observed"]["errors"]]


def test_nvidias_dead_context(machine):
    result = machine("nvidia").result("oob-write")
    assert codes(result) == [("clFinish", -36), ("clEnqueueReadBuffer", -5)]
    assert (cause(result), result["recovery"]) == ("kernel-out-of-bounds", "new-process")
    steps = {step["bytes"]: step for step in result["steps"]}
    assert steps[4096]["damaged_neighbour"] and steps[64 << 20]["outcome"] == "silent" and steps[256 << 20]["outcome"] == "error"
    finding = result["findings"][0]
    assert {"watchdog-timeout", "invalid-queue-handle"} <= {other["cause"] for other in finding["ruled_out"]}
    assert "only hides" in finding["advice"][0]
    assert "CL_COMMAND_READ_BUFFER" in result["observed"]["callbacks"][0]


def test_silent_corruption_is_a_finding(machine):
    result = machine("nvidia").result("oob-write", "--set", "distance=4KiB")
    assert (result["outcome"], cause(result)) == ("silent", "kernel-out-of-bounds")
    assert any("of other buffers" in line for line in result["findings"][0]["evidence"])


def test_only_the_kernel_log_tells_faults_apart_from_outside(machine):
    here = machine("nvidia")
    for name, kind in [("misaligned-access", "kernel-misaligned-access"), ("null-buffer", "kernel-null-pointer")]:
        assert here.result(name)["from_outside"]["cause"] == "kernel-out-of-bounds"
        assert here.result(name, "--kernel-log", here.log)["from_outside"]["cause"] == kind


def test_probe_says_what_each_fault_gave(machine):
    words = " ".join(machine("nvidia").run("probe", "--quick", "--yes").stdout.split())
    assert "Here, an overrun, a misaligned access and a NULL buffer each gave -36 from clFinish, then -5 from a read; only a new process works." in words
    assert "oob-write gave no error up to 64 MiB past the end, but other buffers were damaged from 4 bytes on; an error at 256 MiB." in words
    assert "Skipped mixed-platforms: only one platform is usable; for a second, install pocl-opencl-icd" in words


def test_a_healthy_drivers_ticket_is_short(machine):
    here = machine("intel")
    here.run("probe", "--quick", "--yes", "--report", "ticket.md", "--report", "r.json")
    assert len((here.folder / "ticket.md").read_text().splitlines()) < 110
    assert len(here.run("report", "r.json", "-v", "--format", "markdown").stdout.splitlines()) > 500


def test_a_watchdog_is_measured_and_not_blamed_for_an_overrun(machine):
    here = machine("watchdog")
    result = here.result("long-kernel")
    assert (cause(result), result["first_error"]["code"]) == ("watchdog-timeout", -36)
    assert 0.95 < result["measurements"]["ended_after_seconds"] < 2.5
    assert [finding["cause"] for finding in here.result("oob-write")["findings"]] == ["kernel-out-of-bounds"]


def test_a_long_kernel_that_ends_with_xid_79_is_a_hardware_fault(machine):
    here = machine("falls-off-bus")
    assert cause(here.result("long-kernel", "--kernel-log", here.log, status=1)) == "hardware-fault"


def test_rocm_aborts(machine):
    result = machine("rocm").result("null-buffer")
    assert (result["outcome"], result["symptom"]) == ("crash", "SIGABRT in clFinish")
    assert cause(result) == result["from_outside"]["cause"] == "kernel-null-pointer"


def test_intel_gives_minus_5_and_a_new_context_works(machine):
    result = machine("intel").result("oob-read")
    assert (result["first_error"]["code"], result["recovery"], cause(result)) == (-5, "new-context", "kernel-out-of-bounds")


@pytest.mark.parametrize("driver, expected", [("wrap", "submission-counter-wrap"), ("stalls", "driver-defect")])
def test_a_stall_is_a_wrap_only_near_a_power_of_two(machine, driver, expected):
    result = machine(driver).result("submission-wrap", "--set", "count=5e9", "--timeout", 1, status=1)
    assert (result["outcome"], cause(result), result["recovery"]) == ("hang", expected, "new-context")


def test_a_platform_conflict_is_told_from_a_foreign_handle(machine):
    here = machine("conflict", "nvidia")
    result = here.result("mixed-platforms", status=1)
    assert cause(result) == "platform-conflict"
    assert [trial["outcome"] for trial in result["trials"]] == ["ok"] * 2 + ["error"] * 8
    assert len({trial["label"] for trial in result["trials"]}) == 10
    assert "mixed-contexts" in {other["cause"] for other in result["findings"][0]["ruled_out"]}
    assert cause(here.result("foreign-object")) == "mixed-contexts"


def test_a_failing_second_platform_is_no_conflict(machine):
    assert machine("nvidia", "broken").result("mixed-platforms", status=3)["outcome"] == "skipped"


@pytest.mark.parametrize("driver", ["broken", "wrong-results"])
def test_a_failed_control_clears_the_planted_fault(machine, driver):
    result = machine(driver).result("null-buffer", status=1)
    assert [finding["cause"] for finding in result["findings"]] == ["driver-defect"]
    assert result["recovery"] == "none"


def test_probe_stops_on_a_device_that_does_not_recover_and_goes_on_with_the_next(machine):
    results = machine("wedged", "intel").report("probe", "--quick", "--yes", status=1)["results"]
    first = [result for result in results if result["device"] == "0:0"]
    assert first[1]["recovery"] == "none"
    assert {result["reason"] for result in first[2:]} == {"the device did not recover after oob-write"}
    assert by_name({"results": results})["released-buffer"]["outcome"] == "error"


def test_a_driver_that_dies_in_enumeration_costs_only_itself(machine):
    here = machine("crashes-on-load", "hangs-on-load", "no-device", "nvidia")
    report = here.report("run", "sanity", "--timeout", 1)
    assert [(device["id"], device["platform"]) for device in report["devices"]] == [("0:0", "Simulated nvidia")]
    assert report["results"][0]["outcome"] == "ok"
    assert [driver.get("problem") for driver in report["system"]["drivers"]] == [
        "SIGSEGV in clGetPlatformIDs", "hangs in clGetPlatformIDs", "has no device", None]


def test_memory_exhaustion(machine):
    result = machine("nvidia").result("memory-exhaustion")
    assert (result["first_error"]["code"], cause(result)) == (-4, "device-memory-exhausted")


def test_a_drivers_strings_stay_text(machine):
    output = machine("odd-strings").run("devices").stdout
    assert "\x1b" not in output and "\\x1b[2J\\xff" in output
