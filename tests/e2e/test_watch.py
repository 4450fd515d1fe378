"""`watch` on the example programs."""

import pty
import signal
import subprocess

import pytest
from conftest import cause, example, line_of, load_report, shown_until


def test_a_silent_overrun_is_named_to_the_launch_and_the_byte(machine):
    for driver in ("pocl", "rusticl", "nvidia"):
        result, output = machine(driver).watch(example("late_overrun"), status=1)
        finding = result["findings"][0]
        assert output == "done\n" and result["outcome"] == "silent"
        assert [finding[key] for key in ("cause", "confidence", "kernel", "launch", "argument", "name", "offset")] == [
            "kernel-out-of-bounds", "certain", "scatter", 241, 0, "out", 1024]


def test_the_late_overrun_that_kills_the_context(machine):
    result, _ = machine("watchdog").watch(example("late_overrun"), "far", status=1)
    finding = result["findings"][0]
    assert (finding["cause"], finding["kernel"], finding["launch"]) == ("kernel-out-of-bounds", "scatter", 241)
    assert "watchdog-timeout" in {other["cause"] for other in finding["ruled_out"]}
    assert result["first_error"] == {"call": "clFinish", "code": -36, "site": f"main (late_overrun.cpp:{line_of('late_overrun.cpp', 'clFinish(cl')})"}
    assert [(argument["name"], argument["bytes"]) for argument in result["launches"][0]["arguments"]] == [("out", 1024), ("first", 8), ("value", 4)]
    assert any("--bounds" in line for line in finding["advice"])


@pytest.mark.parametrize("driver, status", [("nvidia", 1), ("intel", 1), ("rocm", 134), ("pocl", 139)])
def test_the_one_byte_buffer_is_the_suspect(machine, driver, status):
    result, _ = machine(driver).watch(example("one_byte_buffer"), status=status)
    finding = result["findings"][0]
    assert [finding[key] for key in ("cause", "confidence", "kernel", "name")] == ["kernel-out-of-bounds", "likely", "copy_table", "in"]
    assert result["launches"][0]["range"] == [151731, 101]


@pytest.mark.parametrize("driver", ["nvidia", "pocl"])
@pytest.mark.parametrize("variant, expected", [("refused", "work-group-too-large"), ("leak", "object-leak"), ("backlog", "queue-backlog"),
                                               ("overrun", "kernel-out-of-bounds"), ("null", "kernel-null-pointer")])
def test_the_unchecked_loop(machine, driver, variant, expected):
    result, _ = machine(driver).watch(example("unchecked_loop"), variant, status=None)
    assert (cause(result), result["findings"][0]["kernel"]) == (expected, "gather")
    if variant in ("refused", "leak"):
        assert result["findings"][0]["site"] == f"main (unchecked_loop.cpp:{line_of('unchecked_loop.cpp', 'clEnqueueND')})"


def test_sync_names_exactly_one_launch(machine):
    here = machine("nvidia")
    assert "launch" not in here.watch(example("unchecked_loop"), "overrun", status=1)[0]["findings"][0]
    assert here.watch(example("unchecked_loop"), "overrun", flags=["--sync"], status=1)[0]["findings"][0]["launch"] == 1


def test_mixed_platforms(machine):
    here = machine("nvidia", "intel")
    assert here.watch(example("mixed_platforms"))[0]["findings"] == []
    assert "two platforms" in here.watch(example("mixed_platforms"), "crossed", status=1)[0]["findings"][0]["evidence"][0]
    result, _ = machine("conflict", "nvidia").watch(example("mixed_platforms"), status=1)
    (conflict,) = [finding for finding in result["findings"] if finding["cause"] == "platform-conflict"]
    assert conflict["confidence"] == "possible" and "mixed-platforms" in " ".join(conflict["advice"])


def test_the_counter_wrap(machine):
    assert cause(machine("wrap").watch(example("counter_wrap"), flags=["--timeout", 1], status=1)[0]) == "submission-counter-wrap"


@pytest.mark.parametrize("driver, variant, expected, words", [
    ("pocl", "released-queue", "released-object", "last release was at"),
    ("pocl", "released-buffer", "released-object", "argument 0 of kernel 'fill'"),
    ("pocl", "released-kernel", "released-object", "released kernel"),
    ("pocl", "event-released-twice", "released-object", "once too often"),
    ("pocl", "null-queue", "invalid-queue-handle", "from clCreateCommandQueue"),
    ("pocl", "failed-create", "ignored-error", "CL_INVALID_BUFFER_SIZE"),
    ("pocl", "unset-argument", "ignored-error", "without argument 0 'out' and argument 1 'value'"),
    ("pocl", "other-context", "mixed-contexts", "two different contexts"),
    ("pocl", "large-group", "work-group-too-large", "a group of 1048576"),
    ("pocl", "large-local", "local-memory-exceeded", "64 MiB"),
    ("nvidia", "fork", "fork-after-init", "forked child"),
    ("pocl", "shared-kernel", "kernel-shared-by-threads", "argument 0"),
    ("pocl", "underrun", "kernel-out-of-bounds", "before the start"),
    ("pocl", "overrun-at-exit", "kernel-out-of-bounds", "just past the end"),
    ("pocl", "leaked-buffers", "object-leak", "Live buffers"),
    ("nvidia", "too-much-memory", "device-memory-exhausted", "the device has 1 GiB"),
    ("pocl", "host-crash", "unknown", "own host code"),
    ("pocl", "crash-in-extension", "unknown", "No known pattern fits"),
])
def test_misuse(machine, driver, variant, expected, words):
    # A driver that is handed a freed object may do anything, even hang.
    result, _ = machine(driver).watch(example("misuse"), variant, flags=["--timeout", 20], status=None)
    assert cause(result) == expected and words in " ".join(result["findings"][0]["evidence"])


@pytest.mark.parametrize("variant, expected, words", [
    ("build", "refused-call", "undeclared identifier"),
    ("name", "refused-call", "no kernel 'fil'; it has fill and nothing"),
    ("index", "refused-call", "has 2 arguments, counted from 0, and was given number 2"),
    ("size", "refused-call", "8 bytes for argument 1 'value'"),
    ("unset", "refused-call", "launched without argument 1 'value'"),
    ("read", "refused-call", "8,000 bytes from offset 0 of a buffer of 4,000 bytes"),
    ("group", "work-group-too-large", "its group of 7 does not divide the range of 1000"),
    ("device", "broken-installation", "did not find the device"),
])
def test_a_program_that_stops_at_a_refused_call_learns_why(machine, variant, expected, words):
    result, _ = machine("pocl").watch(example("refused"), variant, status=9)
    assert [finding["cause"] for finding in result["findings"]] == [expected]
    assert words in " ".join(result["findings"][0]["evidence"])


def test_a_failure_with_no_finding_is_not_called_nothing(machine):
    here = machine("pocl")
    assert "Nothing wrong was found" in here.run("watch", "--format", "markdown", "--", example("refused")).stderr
    assert "ended with status 9, and cldiag saw no OpenCL fault" in here.run("watch", "--format", "markdown", "--", example("refused"), "own-status", status=9).stderr


def test_a_checked_kernel_is_not_blamed_for_a_crash(machine):
    result, _ = machine("pocl").watch(example("misuse"), "bad-host-pointer", flags=["--bounds"], status=139)
    (finding,) = result["findings"]
    assert finding["cause"] == "host-pointer-invalid" and "kernel-out-of-bounds" in {other["cause"] for other in finding["ruled_out"]}


@pytest.mark.parametrize("driver, variant, expected", [("nvidia", "kernel", "kernel-hang"), ("pocl", "user-event", "blocked-on-user-event"),
                                                       ("pocl", "polling", "blocked-on-user-event"), ("needs-flush", "unflushed", "unflushed-dependency")])
def test_hangs(machine, driver, variant, expected):
    result, _ = machine(driver).watch(example("hangs"), variant, flags=["--timeout", 1], status=1)
    assert (result["outcome"], cause(result)) == ("hang", expected)


def test_the_watchdog_is_told_from_a_fault(machine):
    assert cause(machine("watchdog").watch(example("hangs"), "kernel", status=1)[0]) == "watchdog-timeout"


def test_a_hang_is_announced_and_ctrl_c_reports_it(machine):
    here = machine("nvidia")
    process = here.start("watch", "--report", "r.json", "--", example("hangs"), "kernel")
    assert "of kernel 'spin', which has not ended" in process.stderr.readline()
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)
    assert process.returncode == 130
    assert cause(load_report((here.folder / "r.json").read_text())["results"][0]) == "kernel-hang"


@pytest.mark.parametrize("wrapper", [[], ["env", "-u", "OPENCL_LAYERS"], ["env", "-u", "LD_PRELOAD"], ["sh", "-c", 'exec 3>&- 4>&- 5>&-; "$0"; true']],
                         ids=["plain", "loader-without-layers", "no-preloading", "script"])
@pytest.mark.parametrize("program", ["late_overrun", "opens_loader"])
def test_every_way_of_attaching(machine, wrapper, program):
    result, _ = machine("pocl").watch(*wrapper, example(program), status=1)
    assert [finding["cause"] for finding in result["findings"]] == ["kernel-out-of-bounds" if program == "late_overrun" else "invalid-queue-handle"]


@pytest.mark.parametrize("wrapper", [[], ["env", "-u", "OPENCL_LAYERS"]])
def test_pyopencl(machine, wrapper):
    script = """import pyopencl as cl
context = cl.create_some_context(False); queue = cl.CommandQueue(context)
program = cl.Program(context, 'kernel void fill(global int* out) { out[get_global_id(0)] = 1; }').build()
program.fill(queue, (17,), None, cl.Buffer(context, 1, 64)).wait()"""
    assert machine("pocl").watch(*wrapper, "/usr/bin/python3", "-c", script, status=1)[0]["findings"][0]["offset"] == 64


def test_no_call_is_never_clean_and_the_status_is_the_programs(machine):
    here = machine("pocl")
    assert "saw no OpenCL call" in here.run("watch", "--", "true", status=3).stderr
    here.run("watch", "--", "sh", "-c", "exit 7", status=7)
    here.run("watch", "--", "sh", "-c", "kill -TERM $$", status=143)
    assert "No such file" in here.run("watch", "--", "./missing", status=2).stderr
    assert cause(machine().watch(example("late_overrun"), status=2)[0]) == "broken-installation"


def test_the_program_keeps_its_streams_and_its_terminal(machine):
    here = machine()
    done = here.run("watch", "--", "sh", "-c", 'cat; echo "$1" >&2', "sh", "--help", input="in\n", status=3)
    assert done.stdout == "in\n" and done.stderr.startswith("--help\n")
    merged = here.start("watch", "--", "sh", "-c", "echo 1; echo 2 >&2; echo 3", stderr=subprocess.STDOUT).communicate()[0]
    assert merged.startswith("1\n2\n3\n")
    screen, terminal = pty.openpty()
    assert here.start("watch", "--", "sh", "-c", "test -t 0 -a -t 1 -a -t 2 && echo all >&2", stdin=terminal, stdout=terminal, stderr=terminal).wait() == 3
    assert shown_until(screen, "\n").startswith("all\r\n")


def test_a_driver_on_which_guards_see_nothing_is_not_called_covered(machine):
    assert any("did not reach the guard zone" in line for line in machine("detached").watch(example("late_overrun"))[0]["not_covered"])


def test_no_guards(machine):
    result, _ = machine("nvidia").watch(example("late_overrun"), flags=["--no-guards"])
    assert "Guard zones were off." in result["not_covered"]
