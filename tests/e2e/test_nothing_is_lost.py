"""No output replaces an input, and a run that is killed keeps its work and leaves nothing behind for long."""

import json
import os
import shutil
import signal
from pathlib import Path

import pytest
from conftest import eventually, example, is_gone
from test_capture import calls
from test_replay import FLAG, edit, kernel, write_capture


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("command", [
    "replay c --report c/capture.json", "replay c/ --report ./c/include/../capture.json",
    "replay linked --report c/README.md", "replay c --report c/include/new.json", "replay c --report hard.json",
    "replay c --report soft.json", "replay c --report c/planted.md", "reduce c out --report c/capture.json",
    "reduce c empty --report empty/capture.json", "reduce c c/include/out",
    "watch --capture empty --report empty/README.md -- true", "watch --suppress in.md --report ./in.md -- true",
    "watch --kernel-log in.md --report in.md -- true", "watch --report in.md -- cat in.md",
    "watch --report in.md -- sort --files0-from=linked/../in.md", "watch --report in.md -- sed -fin.md",
    "watch --report in.md -- sh -c cat<in.md", "watch --report in.md -- ./in.md", "watch --report stdin.md -- cat",
    "doctor --report in.md -- cat in.md", "probe --kernel-log in.md --report in.md", "explain in.md --report in.md",
    "explain - --report stdin.md", "explain -5 --with in.md --report in.md", "report - --report stdin.md",
    "report new.json --against in.md --report in.md", "report c --report hard.json"])
def test_no_output_replaces_an_input(machine, command):
    here = machine()
    folder = write_capture(here, kernel(""), 16)
    (folder / "include").mkdir()
    (here.folder / "empty").mkdir()
    for name in ["in.md", "stdin.md", "c/README.md"]:
        (here.folder / name).write_text("# mine\n")
    os.link(folder / "capture.json", here.folder / "hard.json")
    (here.folder / "soft.json").symlink_to("c/input-0.bin")
    (here.folder / "linked").symlink_to("c")
    (folder / "planted.md").symlink_to("../in.md")
    before = contents(here.folder)
    with open(here.folder / "stdin.md") as stream:
        message = here.run(*command.split(), status=2, stdin=stream).stderr
    assert any(words in message for words in ["would replace", "would be a part", "is a link that leads outside"])
    assert contents(here.folder) == before


def test_a_report_replaces_its_own_earlier_self(machine):
    here = machine("nvidia")
    write_capture(here, kernel(""), 16)
    for _ in range(2):
        here.run("watch", "--report", "w.json", "--report-dir", "all", "--", "true", status=3)
        here.run("replay", "c", "--repeat", "1", "--report", "c/ticket.md", status=None)
        assert (here.folder / "c/ticket.md").exists()
    for _ in range(2):
        here.run("report", "all", "--report", "all/merged.json")
        assert json.loads((here.folder / "all/merged.json").read_text())["results"][0]["measurements"]["runs"] == 2
    one = next(here.folder.glob("all/cldiag-*.json"))
    assert "would replace" in here.run("report", "all", "--report", one, status=2).stderr


def test_a_replay_keeps_the_expected_results_that_it_was_given(machine):
    here = machine("pocl")
    (write_capture(here, FLAG, 16) / "expected-0.bin").write_bytes(b"mine" * 16)
    assert "left as they are" in " ".join(here.run("replay", "c", "--repeat", "1", status=1).stdout.split())
    assert (here.folder / "c/expected-0.bin").read_bytes() == b"mine" * 16


def test_a_capture_replaces_no_file_that_the_program_has_put_in_its_folder(machine):
    here = machine("pocl")
    done = here.run("watch", "--capture", "c", "--launch", "1", "--", "sh", "-c", 'echo mine >c/main.c; "$0" aliased',
                    example("launches_to_capture"), status=3)
    assert "would be replaced" in " ".join(done.stderr.split()) and (here.folder / "c/main.c").read_text() == "mine\n"


def with_temporary_folder(here):
    here.env["TMPDIR"] = str(here.folder / "tmp")
    (here.folder / "tmp").mkdir()
    return here.folder / "tmp"


def descendants(process):
    try:
        children = [int(word) for file in Path(f"/proc/{process}/task").glob("*/children")
                    for word in file.read_text().split()]
    except OSError:
        return []
    return children + [other for child in children for other in descendants(child)]


def test_a_killed_reduction_keeps_its_work_and_nothing_else(machine):
    here = machine("pocl")
    temporary = with_temporary_folder(here)
    write_capture(here, "void unused(void) {}\n" + kernel("out[i + 1000] = 1;"), 2)
    edit("capture.json", '"local_size": [16]', '"local_size": [1]')(here.folder / "c")
    # It stands for a C-Vise that is busy with helpers of its own.
    (here.folder / "cvise").write_text('#!/bin/sh\n[ "$1" = --version ] && exit\n'
                                       f'sleep 600 & touch {here.folder}/started; wait\n')
    (here.folder / "cvise").chmod(0o755)
    here.env["PATH"] = f"{here.folder}:{os.environ['PATH']}"
    with here.start("reduce", "c", "small", "--repeat", "1") as process:
        try:
            eventually((here.folder / "started").exists, 300)
            helpers = descendants(process.pid)
        finally:
            process.kill()
    assert len(helpers) >= 2 and list(temporary.iterdir())
    eventually(lambda: all(map(is_gone, helpers)))
    assert "unused" not in (here.folder / "small/program-1.cl").read_text()
    assert sum(int(one["size"]) for one in calls(here.folder / "small", "clCreateBuffer")) < 16
    (result,) = here.report("replay", "small", "--repeat", "1", status=1)["results"]
    assert result["replay"]["verdict"] == "kernel"
    assert list(temporary.iterdir()) == list(here.folder.glob("state/cldiag/temporary/*")) == []


def test_a_folder_whose_replacement_was_cut_short_is_the_new_capture(machine):
    here = machine()
    folder = write_capture(here, kernel("out[i] = in[i];"), 16)
    shutil.copytree(shutil.copytree(folder, here.folder / "new"), folder / "cldiag-newest")
    (folder / "input-0.bin").write_bytes(b"of the capture before")
    (folder / "input-1.bin").unlink()
    assert "no OpenCL platform" in here.run("replay", "c", status=3).stderr
    shutil.rmtree(folder / "cldiag-newest")
    assert "cannot read c:" in here.run("replay", "c", status=2).stderr


def test_the_next_run_removes_only_what_a_killed_one_left(machine):
    here = machine()
    temporary = with_temporary_folder(here)
    lookalike = temporary / "cldiag-0123456789abcdef"
    lookalike.mkdir()
    runs = [here.start("watch", "--capture", name, "--", "sh", "-c", f"touch {name}.up; exec sleep 600")
            for name in ["killed", "live"]]
    try:
        eventually(lambda: len(list(here.folder.glob("*.up"))) == 2)
        runs[0].kill()
        runs[0].communicate()
        assert len(list(temporary.iterdir())) == 3 and list((here.folder / "killed").iterdir())
        here.run("list")
        assert len(list(temporary.iterdir())) == 2 and lookalike.exists()
        assert list((here.folder / "killed").iterdir()) == [] and list((here.folder / "live").iterdir())
    finally:
        runs[1].send_signal(signal.SIGTERM)
        runs[1].communicate()
