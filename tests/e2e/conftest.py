"""Runs the built cldiag as a user would, on a machine that has just the drivers that a test names."""

import json
import os
import re
import resource
import select
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import jsonschema
import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLDIAG_BUILD", SOURCE / "build"))
DEFECTS = {folder.name: json.loads((folder / "defect.json").read_text()) for folder in sorted((SOURCE / "defects").iterdir())}
CLDIAG = str(BUILD / "cldiag")
REAL = {"pocl": "libpocl.so.2", "rusticl": "libRusticlOpenCL.so.1", "gpu": os.environ.get("CLDIAG_GPU_DRIVER")}
# The real drivers that the tests of kernel checks run on. With CLDIAG_GPU_DRIVER set to a library, it is that one.
DRIVERS = ["gpu"] if REAL["gpu"] else ["pocl", "rusticl"]
# Long tests whose code a shorter one reaches too. CI leaves them out, to stay within its time.
slow = pytest.mark.skipif(not os.environ.get("CLDIAG_SLOW_TESTS"), reason="needs CLDIAG_SLOW_TESTS=1")
FIRST_DRIVER_ALWAYS = [DRIVERS[0], *(pytest.param(driver, marks=slow) for driver in DRIVERS[1:])]

resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))


SCHEMA = jsonschema.Draft202012Validator(json.loads((SOURCE / "docs/report.schema.json").read_text()))


def load_report(text):
    """Every report that any test reads is checked against the published schema."""
    report = json.loads(text)
    SCHEMA.validate(report)
    return report


class Machine:
    command = [CLDIAG]

    def __init__(self, folder, drivers):
        self.folder = folder
        self.vendors = folder / "vendors"
        self.vendors.mkdir()
        self.log = folder / "kernel.log"
        self.log.touch()
        self.env = {key: value for key, value in os.environ.items() if not key.startswith(("OCL_", "OPENCL_"))}
        self.env.update(OCL_ICD_VENDORS=f"{self.vendors}/", RUSTICL_ENABLE="llvmpipe", SIM_FOLDER=str(folder), XDG_STATE_HOME=str(folder / "state"))
        if {"pocl", "rusticl"} & set(drivers):
            # A second start of their compilers would make a short run half as long again. test_trial_builds.py has it.
            self.env["CLDIAG_NO_TRIAL_BUILDS"] = "1"
        for index, name in enumerate(drivers):
            library = REAL.get(name) or shutil.copy(BUILD / "tests/simulated/libsimulated_driver.so", folder / f"libsim-{name}.so")
            (self.vendors / f"{index}-{name}.icd").write_text(f"{library}\n")

    def start(self, *arguments, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([*map(str, self.command), *map(str, arguments)], env=self.env, cwd=self.folder, text=True, **options)

    def execute(self, command, status=0, **options):
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        done = subprocess.run([str(word) for word in command], env=self.env, cwd=self.folder, capture_output=True, text=True, timeout=600, **options)
        assert status is None or done.returncode == status, done.stdout[-6000:] + done.stderr[-6000:]
        return done

    def run(self, *arguments, status=0, **options):
        return self.execute([*self.command, *arguments], status, **options)

    def report(self, *arguments, **options):
        return load_report(self.run(*arguments, "--format", "json", **options).stdout)

    def result(self, name, *arguments, status=0):
        (result,) = self.report("run", name, "--yes", "--device", "0:0", *arguments, status=status)["results"]
        return result

    def watch(self, *command, flags=(), status=0):
        """The result, and the program's standard output."""
        output = self.run("watch", *flags, "--report", "watched.json", "--", *command, status=status).stdout
        (result,) = load_report((self.folder / "watched.json").read_text())["results"]
        return result, output


@pytest.fixture
def machine(tmp_path):
    return lambda *drivers: Machine(Path(tempfile.mkdtemp(dir=tmp_path)), drivers)


def example(name):
    return BUILD / "tests/examples" / name


def line_of(file, text):
    lines = (SOURCE / "tests/examples" / file).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def cause(result):
    return result["findings"][0]["cause"] if result["findings"] else None


def by_name(report):
    return {result["name"]: result for result in report["results"]}


def eventually(condition, seconds=60):
    for _ in range(20 * seconds):
        if value := condition():
            return value
        time.sleep(0.05)
    raise AssertionError("the condition never held")


def shown_until(screen, pattern):
    """What a terminal shows up to a match. The kernel hands it over in pieces, also after the writer has ended."""
    shown = b""
    while not re.search(pattern.encode(), shown):
        assert select.select([screen], [], [], 120)[0], shown
        shown += os.read(screen, 4096)
    return shown.decode(errors="replace")


def children_of(process):
    return [int(word) for word in Path(f"/proc/{process}/task/{process}/children").read_text().split()]


def is_gone(process):
    try:
        return "State:\tZ" in Path(f"/proc/{process}/status").read_text()
    except OSError:
        return True
