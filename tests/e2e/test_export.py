"""Every export builds with a bare compiler and behaves as `run` does."""

import json
import subprocess

import pytest
from conftest import CLDIAG, DEFECTS

NAMES = [one["name"] for one in json.loads(subprocess.check_output([CLDIAG, "list", "--format", "json"]))["reproducers"]]
SMALL = {"long-kernel": "seconds=1.5", "enqueue-storm": "count=1e4"}


@pytest.fixture(scope="module")
def objects():
    """main.cpp is the same in every export, so it is compiled once."""
    return {}


@pytest.mark.parametrize("name", [name for name in NAMES if name not in DEFECTS])
def test_export(machine, objects, name):
    here = machine("conflict", "nvidia") if name == "mixed-platforms" else machine("watchdog")
    settings = ["--set", SMALL[name]] if name in SMALL else []
    here.run("export", name, "out", *settings)
    main = (here.folder / "out/main.cpp").read_text()
    if main not in objects:
        here.execute(["c++", "-std=c++14", "-c", "out/main.cpp"])
        objects[main] = here.folder / "main.o"
    here.execute(["c++", objects[main], "out/settings.cpp", f"out/{name.replace('-', '_')}.cpp", "-lOpenCL", "-pthread"])
    outcome = here.execute(["./a.out"], status=None).stdout.split("outcome: ")[1]

    result = here.result(name, *settings, status=None)
    assert outcome.startswith(result["outcome"])
    if error := result.get("first_error"):
        assert f"{error['code']} from {error['call']}" in outcome


def test_an_export_needs_no_driver_and_runs_on_a_real_one(machine):
    here = machine()
    here.run("export", "null-buffer", "my folder")
    (here.vendors / "pocl.icd").write_text("libpocl.so.2\n")
    here.execute(["sh", "-c", "cd 'my folder' && c++ *.cpp -lOpenCL -pthread"])
    assert "outcome: crash" in here.execute(["my folder/a.out"], status=-11).stdout


def test_an_export_replaces_nothing_unasked(machine):
    here = machine()
    (here.folder / "main.cpp").write_text("mine")
    assert "in the way" in here.run("export", "sanity", ".", status=2).stderr
    assert (here.folder / "main.cpp").read_text() == "mine"
