"""Consent, interruption, clean-up and refusals."""

import os
import pty
import signal
from pathlib import Path

import pytest
from conftest import DEFECTS, by_name, children_of, eventually, is_gone, load_report, shown_until


def test_without_a_terminal_risky_reproducers_are_skipped(machine):
    here = machine("watchdog")
    results = by_name(here.report("probe", "--quick"))
    assert "has a watchdog; pass --yes" in results["long-kernel"]["reason"]
    assert (results["oob-write"]["outcome"], results["sanity"]["outcome"]) == ("skipped", "ok")
    assert "memory-exhaustion" not in results
    here.run("run", "oob-write", status=3)


@pytest.mark.parametrize("answer, outcome", [("y", "error"), ("", "skipped")])
def test_the_prompt_decides(machine, answer, outcome):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    process = machine("watchdog").start("run", "oob-write", "--format", "json", stdin=terminal, stderr=terminal)
    assert load_report(process.communicate(timeout=60)[0])["results"][0]["outcome"] == outcome
    assert "Go on? [y/N]" in shown_until(keyboard, "y/N]")


def test_memory_exhaustion_asks_on_a_cpu_too(machine):
    assert "--yes" in machine("pocl").report("run", "memory-exhaustion", status=3)["results"][0]["reason"]


def start_soak(here, *arguments):
    process = here.start("run", "submission-wrap", "--set", "count=2^40", *arguments)
    eventually(lambda: list(here.folder.glob("state/cldiag/running-*")))
    return process, eventually(lambda: children_of(process.pid))[0]


def test_ctrl_c_gives_the_report_so_far(machine):
    here = machine("nvidia")
    process, child = start_soak(here, "--report", "so-far.json")
    process.send_signal(signal.SIGINT)
    assert "Interrupted" in process.communicate(timeout=60)[0]
    assert process.returncode == 130 and is_gone(child)
    assert load_report((here.folder / "so-far.json").read_text())["interrupted"]
    assert "did not finish" not in here.run("devices").stderr


def test_no_child_outlives_sigkill_and_the_next_start_names_what_ran(machine):
    here = machine("nvidia")
    here.env["TMPDIR"] = str(here.folder)
    process, child = start_soak(here)
    eventually(lambda: int(next(line for line in Path(f"/proc/{child}/limits").read_text().splitlines() if "core" in line).split()[5].replace("unlimited", "9")) <= 1)
    process.kill()
    process.communicate()
    eventually(lambda: is_gone(child))
    (note,) = here.folder.glob("state/cldiag/running-*")
    pid, _boot, what = note.read_text().splitlines()
    note.write_text(f"{pid}\nan-earlier-boot\n{what}\n")
    assert "did not finish submission-wrap on 0:0 Simulated GPU. The machine has been restarted" in here.run("devices").stderr
    assert "did not finish" not in here.run("devices").stderr


@pytest.mark.parametrize("arguments, words", [
    ([], "probe"),
    (["prove"], "The commands are"),
    (["run"], "oob-write"),
    (["run", "oob"], "oob-write"),
    (["run", "enqueue-storm", "--set", "cuont=5"], "count: the number of launches"),
    (["run", "enqueue-storm", "--set", "count=lots"], "a whole number from 1"),
    (["run", "enqueue-storm", "--set", "count=1.5"], "a whole number from 1"),
    (["run", "enqueue-storm", "--set", "count"], "KEY=VALUE"),
    (["run", "sanity", "--set", "count=1"], "has no parameters"),
    (["probe", "--device", "7:0"], "0:0  Simulated GPU"),
    (["probe", "--timeout", "-1"], "above 0"),
    (["probe", "--format", "yaml"], "json"),
    (["probe", "--report", "missing/report.json"], "No such file or directory"),
    (["probe", "--report", "report.txt"], ".json"),
    (["probe", "--kernel-log", "missing"], "No such file or directory"),
])
def test_bad_usage_is_refused_with_the_choices_before_any_work(machine, arguments, words):
    done = machine("nvidia").run(*arguments, status=2)
    assert words in done.stderr and done.stdout == ""


@pytest.mark.parametrize("command", [["devices"], ["probe"], ["run", "sanity"]])
def test_no_platform(machine, command):
    assert "no OpenCL platform" in machine().run(*command, status=3).stderr


def test_list_needs_no_driver(machine):
    assert len(machine().report("list")["reproducers"]) == 27 + len(DEFECTS)


def test_a_device_is_chosen_by_any_part_of_a_name(machine):
    here = machine("pocl", "rocm")
    for selector, chosen in [("0:0", "0:0"), ("ROCM", "0:0"), ("portable", "1:0"), ("PoCL", "1:0")]:
        assert [device["id"] for device in here.report("devices", "--device", selector)["devices"]] == [chosen]
