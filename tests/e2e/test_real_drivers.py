"""The whole battery on PoCL and Rusticl."""

import pytest
from conftest import DEFECTS, by_name, cause, slow

PLANTED = {
    "oob-write": "kernel-out-of-bounds",
    "oob-read": "kernel-out-of-bounds",
    "undersized-buffer": "kernel-out-of-bounds",
    "misaligned-access": "kernel-misaligned-access",
    "null-buffer": "kernel-null-pointer",
    "local-overrun": "kernel-out-of-bounds",
    "event-leak": "object-leak",
    "oversized-work-group": "work-group-too-large",
    "local-memory": "local-memory-exceeded",
    "foreign-object": "mixed-contexts",
    "released-queue": "released-object",
    "released-buffer": "released-object",
    "fork-after-init": "fork-after-init",
    "data-race": "kernel-data-race",
    "uninitialised-index": "kernel-uninitialised-read",
    "freed-host-array": "host-pointer-invalid",
    "unordered-commands": "unordered-commands",
    "mapped-buffer": "buffer-access-violation",
}
CORRECT = ["sanity", "long-kernel", "enqueue-storm", "submission-wrap", "mixed-platforms"]
# What the driver itself did, and the first finding from those symptoms alone, with no word of the planted fault.
CRASH_IN_KERNEL = ("crash", "SIGSEGV", "kernel-out-of-bounds", "possible")
UNNOTICED = ("silent", None, None, None)
BOTH = {
    **dict.fromkeys(["oob-read", "undersized-buffer", "null-buffer"], CRASH_IN_KERNEL),
    **dict.fromkeys(["event-leak", "data-race", "unordered-commands", "mapped-buffer"], UNNOTICED),
    "fork-after-init": ("hang", None, "kernel-hang", "possible"),
}
OBSERVED = {
    "pocl": {**BOTH, "misaligned-access": CRASH_IN_KERNEL, "freed-svm": CRASH_IN_KERNEL,
             "oversized-work-group": ("error", -54, "work-group-too-large", "likely"),
             "local-memory": ("crash", "SIGABRT", "local-memory-exceeded", "likely")},
    "rusticl": {**BOTH, "misaligned-access": UNNOTICED, "local-memory": UNNOTICED,
                "oversized-work-group": ("error", -55, "work-group-too-large", "likely")},
}


def observed(result):
    symptom = result.get("first_error", {}).get("code") or result["observed"].get("crash", {}).get("signal")
    outside = result.get("from_outside", {})
    return result["outcome"], symptom, outside.get("cause"), outside.get("confidence")


@pytest.mark.parametrize("driver", ["pocl", pytest.param("rusticl", marks=slow)])
def test_probe_names_each_planted_fault(machine, driver):
    here = machine("pocl", "rusticl")
    results = by_name(here.report("probe", "--quick", "--device", driver, "--timeout", 5))
    assert set(results) == {*PLANTED, *CORRECT, *DEFECTS, "unflushed-queue", "freed-svm"}
    assert {name: cause(results[name]) for name in PLANTED} == PLANTED
    assert {name: (results[name]["outcome"], cause(results[name])) for name in CORRECT} == dict.fromkeys(CORRECT, ("ok", None))
    assert {name: observed(results[name]) for name in OBSERVED[driver]} == OBSERVED[driver]
    assert results["freed-host-array"]["outcome"] == "crash" and results["oob-write"]["outcome"] != "ok"
    assert cause(results["unflushed-queue"]) in ("queue-backlog", None)
    for name in PLANTED:
        finding = results[name]["findings"][0]
        assert finding["evidence"] and finding["ruled_out"] and finding["advice"]
    assert (results["null-buffer"]["outcome"], results["null-buffer"]["recovery"]) == ("crash", "new-process")
    assert results["oversized-work-group"]["recovery"] == "same-queue"
    assert results["long-kernel"]["measurements"]["longest_launch_seconds"] > 0.3
    assert not list(here.folder.glob("core*"))


def test_a_storm_stops_at_its_time_budget_and_says_how_far_it_came(machine):
    result = machine("pocl").result("enqueue-storm", "--set", "count=1e12", "--set", "budget=0.5")
    assert result["outcome"] == "ok" and result["enqueues_per_second"] > 0
    assert "of 1,000,000,000,000: the time budget" in result["notes"][0]


@pytest.mark.parametrize("name", ["event-leak", "unflushed-queue"])
def test_growth_stops_before_it_hurts(machine, name):
    result = machine("pocl").result(name, "--set", "count=1e9", "--set", "budget=0", "--set", "memory=8MiB")
    assert "host memory had grown by" in result["notes"][0]
    assert 8 << 20 <= result["observed"]["growth"]["bytes"] < 64 << 20


def test_a_planned_long_launch_is_no_hang(machine):
    assert machine("pocl").result("long-kernel", "--set", "seconds=3", "--timeout", 2)["outcome"] == "ok"
