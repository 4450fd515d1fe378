"""record saves a whole run as the driver saw it, and replay plays it with the same results."""

import os
import re
import shutil
import signal

import pytest
from conftest import DRIVERS, SOURCE, children_of, eventually, example, is_gone, load_report

PROGRAM = example("whole_runs")


def record(here, *command, flags=(), status=0):
    """The report, and the program's standard output."""
    output = here.run("record", "run", *flags, "--report", "recorded.json", "--", *command, status=status).stdout
    return load_report((here.folder / "recorded.json").read_text()), output


def replay(here, *flags, folder="run", status=0):
    (result,) = here.report("replay", folder, "--repeat", "1", "--yes", *flags, status=status)["results"]
    return result


def calls(here):
    return (here.folder / "run/calls.txt").read_text()


def all_bytes(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


@pytest.mark.parametrize("variant, results", [("buffers", 4), ("images", 4), ("events", 5), ("threads", 1),
                                              ("programs", 1), ("shared", 3), ("relay", 2)])
def test_a_run_replays_with_the_same_results(machine, variant, results):
    here = machine("pocl" if variant == "relay" else DRIVERS[0])
    report, output = record(here, PROGRAM, variant)
    assert output == here.execute([PROGRAM, variant]).stdout and len(report["notes"]) == 2
    result = replay(here)
    assert result["replay"]["verdict"] == "does-not-fail-alone"
    counts = result["measurements"]
    assert (counts["results"], counts["same_results"]) == (results, results)
    assert counts["launches_compared"] == counts["launches"] == report["results"][0]["measurements"]["launches"]


def test_the_driver_sees_the_programs_own_calls(machine):
    """PoCL lists each command and each buffer that it gets."""
    here = machine("pocl")
    here.env["POCL_DEBUG"] = "memory,events"
    seen = re.compile(r"Created Buffer \d+ .*?SIZE \d+|Created (?:immediate )?command struct.*?type: \w+")

    def trace(*command):
        return [re.sub(r"0x[0-9a-f]+", "", line) for line in seen.findall(here.execute(command).stderr)]

    bare = trace(PROGRAM, "buffers")
    assert len(bare) > 10 and trace(*here.command, "record", "run", "--format", "markdown", "--keep-private", "--",
                                    PROGRAM, "buffers")[:len(bare) + 1] == bare


def test_a_recording_holds_no_secret_that_its_calls_do_not_need(machine):
    here = machine("pocl")
    record(here, PROGRAM, "buffers")
    saved = all_bytes(here.folder / "run")
    assert b"data=0100000000000000020000" in saved and "whole_runs.cpp:" in calls(here)
    assert not any(secret in saved for secret in [b"hunter2", b"PADDING".hex().encode(), bytes(PROGRAM.parent)])


@pytest.mark.parametrize("is_launched", [0, 1])
def test_what_a_new_buffer_held_before_stays_out_of_the_recording(machine, is_launched):
    here = machine("pocl")
    record(here, PROGRAM, "stale-map", is_launched)
    (written,) = re.findall(r"clEnqueueUnmapMemObject .* data=(\w+)", calls(here))
    assert re.fullmatch("(01){8}(c1d1a64b|00000000){14}", written) and "c1d1a64b" in written


def test_data_is_stored_once_and_compressed(machine):
    here = machine("pocl")
    record(here, PROGRAM, "buried", 1, 0)
    assert calls(here).count("data=@") == 2 and 0 < (here.folder / "run/data.bin").stat().st_size < 700


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSEGV])
def test_the_recording_is_whole_up_to_the_programs_end(machine, number):
    here = machine("pocl")
    record(here, PROGRAM, "rounds", 20, int(number), status=128 + number)
    result = replay(here)
    assert result["measurements"]["same_results"] == 20
    assert (number == signal.SIGSEGV) <= ("The program itself ended with SIGSEGV" in " ".join(result["notes"]))


def test_it_opens_after_cldiag_itself_was_killed(machine):
    here = machine("pocl")
    with here.start("record", "run", "--", PROGRAM, "rounds", 20, int(signal.SIGSTOP)) as recorder:
        eventually(lambda: all_bytes(here.folder / "run").count(b"received") == 20)
        (program,) = children_of(recorder.pid)
        for process in (recorder.pid, program):
            if not is_gone(process):
                os.kill(process, signal.SIGKILL)
    assert replay(here)["measurements"]["same_results"] == 20


def test_at_its_limit_it_keeps_what_it_has(machine):
    here = machine("pocl")
    report, output = record(here, PROGRAM, "rounds", 100, flags=["--limit", "20KiB"], status=3)
    assert output == here.execute([PROGRAM, "rounds", 100]).stdout and "limit of 20 KiB" in " ".join(report["notes"])
    result = replay(here)
    assert 5 < result["measurements"]["same_results"] < 20 and "stops early" in " ".join(result["notes"])


def test_it_stops_at_what_it_cannot_hold(machine):
    report, _ = record(machine("pocl"), PROGRAM, "shared-pointer", status=3)
    assert "cannot hold data with pointers" in " ".join(report["notes"])


def test_each_process_has_its_recording_and_the_failing_one_leads(machine):
    here = machine("pocl")
    report, _ = record(here, "sh", "-c", '"$0" rounds 9; "$0" rounds 2 11; exit 7', PROGRAM, status=7)
    assert calls(here).count("clEnqueueNDRangeKernel") == 2 and "run/process-1" in " ".join(report["notes"])
    assert replay(here, folder="run/process-1")["measurements"]["launches"] == 9


def test_bad_usage_loses_nothing(machine):
    here = machine("pocl")
    assert "needs a program" in here.run("record", "run", status=2).stderr
    assert "put -- before the program" in here.run("record", "run", "a", "b", status=2).stderr
    assert "--limit needs" in here.run("record", "run", "--limit", "much", "--", "true", status=2).stderr
    assert "Nothing was recorded" in here.run("record", "run", "--", "true", status=3).stderr
    record(here, PROGRAM, "rounds", 1)
    assert "not empty" in here.run("record", "run", "--", "true", status=2).stderr
    (here.folder / "t.md").symlink_to("run/calls.txt")
    assert "would replace" in here.run("replay", "run", "--report", "t.md", status=2).stderr


def test_watch_suggests_record_when_only_the_program_sees_a_failure(machine):
    result, _ = machine("pocl").watch("sh", "-c", '"$0" rounds 1; exit 1', PROGRAM, status=1)
    assert "cldiag record" in " ".join(result["notes"])


@pytest.fixture
def saved(machine):
    here = machine("pocl")
    shutil.copytree(SOURCE / "tests/data/recordings/format-1", here.folder / "run")
    return here


def test_a_recording_of_format_1_still_replays_also_as_an_editor_saves_it(saved):
    for file in ("calls.txt", "program-1.options"):
        path = saved.folder / "run" / file
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert replay(saved)["measurements"]["same_results"] == 4


@pytest.mark.parametrize("file, old, new, words", [
    ("calls.txt", b"cldiag-recording 1", b"cldiag-recording 3", "needs a later cldiag"),
    ("calls.txt", b"clCreateBuffer", b"clCreatePipe", "line 7 of calls.txt, 'clCreatePipe' is no call"),
    ("calls.txt", b"size=4096 new=5", b"size=4000 new=5", "its data has 4,096 bytes, not 4,000"),
    ("calls.txt", b"offset=64 ", b"offset=18446744073709551615 ", "does not lie in object 6"),
    ("calls.txt", b"target=7", b"target=4", "object 4 is of the wrong type"),
    ("calls.txt", b"kernel=4", b"kernel=99", "object 99 does not exist"),
    ("calls.txt", b"local=16", b"local=x", "malformed"),
    ("data.bin", b"\x28\xb5\x2f\xfd", b"\x28\xb5\x2f\xfe", "data.bin is damaged"),
    ("program-1.cl", b"typedef", b'#include "/etc/passwd"\ntypedef', "outside the folder"),
    ("program-1.options", b"build:", b"build: -I/etc", "outside the folder")])
def test_a_damaged_or_foreign_recording_is_refused(saved, file, old, new, words):
    path = saved.folder / "run" / file
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    assert words in saved.run("replay", "run", status=2).stderr


@pytest.mark.parametrize("file", ["calls.txt", "data.bin", "program-1.cl"])
def test_a_link_that_leads_outside_is_refused(saved, file):
    (saved.folder / "run" / file).rename(saved.folder / "outside")
    (saved.folder / "run" / file).symlink_to("../outside")
    assert "leads outside the folder" in saved.run("replay", "run", status=2).stderr


def test_a_binary_of_unknown_source_replays_on_its_own_device_only(machine):
    here = machine("pocl", "rusticl")
    record(here, PROGRAM, "dated-binary")
    result = replay(here)
    assert (result["measurements"]["same_results"], result["measurements"]["launches_compared"]) == (1, 0)
    assert any("another device" in row.get("detail", "") for row in result["replay"]["runs"])
    assert "not known to be clean" in " ".join(result["notes"])
