"""replay names the first command of a recording that goes wrong, and reduce makes a short C program of it."""

import pytest
from conftest import BUILD, REAL, cause, example, line_of, slow
from test_capture import standalone
from test_record import PROGRAM, record, replay

CONTRACTED = "float m = fmax(x, y); out[i] = x + sqrt(m * m - x * x);"
RANDOM = example("random_commands")


def reduce(here, *flags):
    (result,) = here.report("reduce", "run", "small", "--repeat", "1", "--yes", "--report", "t.md", *flags)["results"]
    return result


def test_a_miscompiled_launch_among_many_with_one_driver(machine):
    here = machine("pocl")
    record(here, PROGRAM, "buried", 1000, 617)
    result = replay(here, status=1)
    (finding,) = result["findings"]
    assert (finding["cause"], finding["launch"], finding["kernel"]) == ("driver-defect", 617, "classify")
    assert finding["site"].endswith(f"whole_runs.cpp:{line_of('whole_runs.cpp', 'clEnqueueNDRangeKernel(on')})")
    assert result["replay"]["difference"]["name"] == "labels"
    small = reduce(here, "--budget", "8")
    assert cause(small) == "driver-defect" and "kernel void add" not in (here.folder / "small/program-1.cl").read_text()
    assert "of labels: expected 1, got 0" in standalone(here, here.folder / "small", status=1)[1]


def test_rounding_that_a_program_magnifies_is_no_finding(machine):
    here = machine("pocl", "rusticl")
    chaotic = "out[i] = 2 + sin(x * 30) * 0.7f;"
    record(here, PROGRAM, "pipeline", 60, chaotic, "", chaotic)
    result = replay(here)
    assert result["measurements"]["launches_compared"] == 60
    (other,) = [row for row in result["replay"]["runs"] if row["device"] == "1:0"]
    assert other["detail"] == "0 of 1 result as recorded"


@slow
def test_two_independent_differences_are_both_found(machine):
    here = machine("pocl", "rusticl")
    record(here, PROGRAM, "pipeline", 40, CONTRACTED, "", "out[i] = native_sin(i * 1e7f);")
    findings = replay(here, status=1)["findings"]
    assert [(one["cause"], one["launch"], one["kernel"], one["line"]) for one in findings] == [
        ("kernel-unportable-arithmetic", 13, "stage12", 64), ("kernel-unportable-arithmetic", 16, "stage15", 79)]
    assert "FP_CONTRACT OFF" in findings[0]["advice"][0]


def test_an_earlier_fault_of_the_program_comes_first(machine):
    here = machine("pocl", "rusticl")
    record(here, PROGRAM, "pipeline", 20, "out[i] = in[i + 1] * 0 + x;", "", CONTRACTED)
    result = replay(here, status=1)
    assert (result["replay"]["verdict"], cause(result)) == ("kernel", "kernel-out-of-bounds")
    assert result["findings"][0]["launch"] == 13 and result["findings"][-1]["launch"] == 16


@slow
def test_a_real_crash_between_commands_is_reduced_to_a_few_calls(machine):
    """PoCL 3.1 and 5.0 crash when they copy a rectangle out of a sub-buffer."""
    here = machine("pocl", "rusticl")
    record(here, RANDOM, 3, 3000, status=139)
    result = reduce(here)
    assert (cause(result), result["findings"][0]["confidence"]) == ("driver-defect", "likely")
    assert result["measurements"]["calls"] <= 6 and result["repeats"] == {"runs": 1, "same": 1}
    assert all(part in (here.folder / "t.md").read_text() for part in ["clEnqueueCopyBufferRect(", "Where to report"])
    standalone(here, here.folder / "small", "Portable", status=-11)
    standalone(here, here.folder / "small", "rusticl")
    assert cause(replay(here, folder="small", status=1)) == "driver-defect"


def test_without_checks_that_clear_the_program_no_driver_is_blamed(machine):
    here = machine("pocl", "rusticl")
    record(here, RANDOM, 3, 3000, status=139)
    here.env["CLDIAG_CLANG"] = "/nonexistent"
    result = replay(here, status=1)
    assert cause(result) == "unknown" and "could not clear" in " ".join(result["findings"][0]["evidence"])


@pytest.mark.parametrize("defect, seed, needed, words", [
    ("short-copy", 3, "clEnqueueCopyBuffer(", "the host's own model"),
    ("stale-read", 5, "clEnqueueFillBuffer(", "if each command is waited for")])
def test_wrong_data_between_commands_with_one_driver(machine, defect, seed, needed, words):
    here = machine("pocl")
    here.env.update(OPENCL_LAYERS=str(BUILD / "tests/simulated/libplanted_defects.so"), SIM_DEFECT=defect)
    record(here, RANDOM, seed, 1000, "copy-rectangle", "launch", status=1)
    result = reduce(here)
    assert cause(result) == "driver-defect" and words in " ".join(result["findings"][0]["evidence"])
    assert result["measurements"]["calls"] <= 8 and needed in result["replay"]["calls"]
    assert "expected" in standalone(here, here.folder / "small", status=1)[1]
    del here.env["SIM_DEFECT"]
    standalone(here, here.folder / "small")


def test_a_failing_run_needs_consent_on_a_display_gpu(machine):
    here = machine("watchdog")
    record(here, example("late_overrun"), "far", status=1)
    here.log.write_text("")
    assert "--yes" in here.run("replay", "run", status=3).stdout and here.log.read_text() == ""


@pytest.mark.skipif(not REAL["gpu"], reason="it needs NVIDIA's driver 580")
@pytest.mark.parametrize("variant", ["migrated-part", "part-inside-part"])
def test_nvidias_crashes_with_sub_buffers(machine, variant):
    here = machine("gpu")
    record(here, PROGRAM, variant, status=139)
    assert cause(replay(here, status=1)) == "driver-defect"
