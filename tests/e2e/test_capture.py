"""watch --capture saves a launch whole, and its standalone program repeats it."""

import shutil
from pathlib import Path

import pytest
from conftest import DRIVERS, SOURCE, cause, example, slow

PROGRAM = example("launches_to_capture")
PIGLIT = next(Path("/usr/lib").glob("*/piglit"), Path("/usr/lib/piglit"))


def calls(folder, *starts):
    """The fields of each line that begins with one of these words."""
    return [dict(field.split("=") for field in line.split()[1:])
            for line in (folder / "calls.txt").read_text().splitlines() if line.startswith(starts)]


def launch_number(folder):
    return int(calls(folder, "clEnqueueNDRangeKernel")[0]["launch"])


def standalone(here, folder, *arguments, status=0):
    """Builds it in another place, where nothing of the original program is at hand."""
    moved = shutil.copytree(folder, here.folder / "elsewhere" / folder.name, dirs_exist_ok=True)
    build = "cc -std=c99 -Wall -Wextra -Wpedantic -Werror main.c -lOpenCL -lm -o repro"
    here.execute(["sh", "-c", f'cd "$0" && {build}', moved])
    return moved, here.execute(["sh", "-c", 'cd "$0" && exec ./repro "$@"', moved, *arguments], status).stdout


def assert_round_trip(here, folder):
    moved, _ = standalone(here, folder)
    outputs = sorted(folder.glob("output-*.bin"))
    assert outputs and all(one.read_bytes() == (moved / one.name.replace("output", "result")).read_bytes()
                           for one in outputs)
    (result,) = here.report("replay", folder, "--repeat", "1", "--yes")["results"]
    assert result["replay"]["verdict"] == "does-not-fail-alone"
    assert result["replay"]["runs"][0]["detail"] == "the same bytes as in the program"


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("variant", ["views", "aliased", "values", "images", "svm", "includes", "linked", "binary"])
def test_each_kind_of_launch_comes_back_byte_for_byte(machine, driver, variant):
    if driver == "rusticl" and variant in ("svm", "linked"):
        pytest.skip("Rusticl 22.3 has no shared virtual memory, and no embedded headers in folders")
    here = machine(driver)
    (here.folder / "headers").mkdir()
    here.execute([PROGRAM, variant])
    bare = (here.folder / "seen.bin").read_bytes()
    result, _ = here.watch(PROGRAM, variant, flags=["--capture", "c", "--launch", "1"])
    folder = here.folder / result["capture"]
    assert (here.folder / "seen.bin").read_bytes() == bare == (folder / "output-0.bin").read_bytes()
    assert (folder / "input-0.bin").read_bytes() != bare
    assert (folder / "program-1.bin").exists() == (variant == "binary")
    objects = {"views": 3, "images": 3, "aliased": 1, "values": 1, "svm": 1}.get(variant, 2)
    assert len(calls(folder, "clCreateBuffer", "clCreateSubBuffer", "clCreateImage", "clSVMAlloc")) == objects
    (here.folder / "inner.h").unlink(missing_ok=True)
    assert_round_trip(here, folder)


@pytest.mark.parametrize("driver", DRIVERS)
def test_the_data_of_a_launch_behind_a_user_event_is_that_at_its_start(machine, driver):
    here = machine(driver)
    here.watch(PROGRAM, "user-event", flags=["--capture", "c", "--launch", "1", "--timeout", "20"])
    assert (here.folder / "c/input-1.bin").read_bytes() == (1000).to_bytes(4, "little") * 2048
    moved, _ = standalone(here, here.folder / "c")
    assert (moved / "result-0.bin").read_bytes() == (here.folder / "seen.bin").read_bytes()


@pytest.mark.parametrize("flags, number", [(["--launch", "3"], 3), (["--kernel", "add"], 2),
                                           (["--kernel", "a*", "--launch", "3"], 6)])
def test_choosing_a_launch(machine, flags, number):
    here = machine(DRIVERS[0])
    done = here.run("watch", "--capture", "c", *flags, "--", PROGRAM, "several")
    assert launch_number(here.folder / "c") == number
    assert "holds your kernels' source and" in " ".join(done.stderr.split())
    moved, _ = standalone(here, here.folder / "c")
    assert (moved / "result-0.bin").read_bytes() == (here.folder / "c/output-0.bin").read_bytes()
    assert number % 2 or (here.folder / "c/input-1.bin").read_bytes()[:8] == bytes([1, 0, 0, 0, 2, 0, 0, 0])


@pytest.mark.parametrize("variant, flags, status, words", [
    ("several", ["--launch", "7"], 3, "no process got as far as launch 7"),
    ("several", ["--kernel", "absent"], 3, "no kernel named absent"),
    ("several", [], 0, "there is no finding"),
    ("several", ["--launch", "2", "--capture-limit", "10k"], 3, "did not fit within --capture-limit"),
    ("inner-pointer", ["--launch", "1"], 3, "holds pointers"),
    ("outer-pointer", ["--launch", "1"], 3, "holds pointers")])
def test_it_says_why_nothing_was_captured(machine, variant, flags, status, words):
    here = machine("pocl")
    done = here.run("watch", "--capture", "c", *flags, "--", PROGRAM, variant, status=status)
    assert words in " ".join(done.stderr.split()) and list((here.folder / "c").iterdir()) == []


@pytest.mark.parametrize("variant, words", [("user-event", "were not saved"), ("one-host-array", "same host memory")])
def test_it_says_what_a_capture_lacks(machine, variant, words):
    done = machine("pocl").run("watch", "--capture", "c", "--launch", "1", "--", PROGRAM, variant)
    assert words in " ".join(done.stderr.split())


def test_the_standalone_program_reports_a_stack_overflow(machine):
    here = machine("pocl")
    here.run("watch", "--capture", "c", "--", example("misuse"), "large-private", status=139)
    assert "crashed" in standalone(here, here.folder / "c", status=1)[1]


def test_a_folder_in_use_is_left_alone(machine):
    here = machine("pocl")
    assert "is not empty" in here.run("watch", "--capture", "vendors", "--", "touch", "ran", status=2).stderr
    assert not (here.folder / "ran").exists()


@pytest.mark.parametrize("driver, status, failure", [("nvidia", 1, "error -36 from clFinish"),
                                                     ("rocm", 134, "crashed")])
def test_a_launch_that_kills_the_context_or_the_process(machine, driver, status, failure):
    here = machine(driver)
    here.run("watch", "--capture", "c", "--report", "t.md", "--", example("late_overrun"), "far", status=status)
    assert launch_number(here.folder / "c") == 241
    assert (here.folder / "c/input-0.bin").read_bytes() == (240).to_bytes(4, "little") * 256
    assert "get_global_id" not in (here.folder / "t.md").read_text()
    assert failure in standalone(here, here.folder / "c", status=1)[1]


@pytest.mark.parametrize("flags", [[], ["--all"]])
def test_the_launch_of_a_silent_fault_and_no_more_stays_on_disk(machine, flags):
    here = machine("pocl")
    script = '"$0"; find c -type f | wc -l'
    result, output = here.watch("sh", "-c", script, example("late_overrun"), flags=["--capture", "c", *flags], status=1)
    assert cause(result) == "kernel-out-of-bounds" and launch_number(here.folder / "c") == 241
    assert int(output.split()[-1]) <= 2


def test_a_build_that_crashes_is_captured_without_a_launch(machine):
    here = machine("crashes-in-build")
    here.run("watch", "--capture", "c", "--", example("late_overrun"), status=None)
    assert not calls(here.folder / "c", "clCreateKernel") and "scatter" in (here.folder / "c/program-1.cl").read_text()
    assert "crashed" in standalone(here, here.folder / "c", status=1)[1]
    (result,) = here.report("replay", "c", status=1)["results"]
    assert (cause(result), result["findings"][0]["confidence"]) == ("driver-defect", "likely")


def test_the_standalone_program_builds_with_cmake(machine):
    here = machine("pocl")
    here.run("watch", "--capture", "c", "--launch", "1", "--", PROGRAM, "aliased")
    here.execute(["sh", "-c", "cmake -S c -B b && cmake --build b && b/repro"])
    assert (here.folder / "c/result-0.bin").read_bytes() == (here.folder / "seen.bin").read_bytes()


@pytest.mark.parametrize("command", [
    ["clblast_test_xaxpy", "-q"],
    ["/usr/bin/python3", "-c", "import pyopencl as cl, pyopencl.array as a, numpy;"
     "x = a.to_device(cl.CommandQueue(cl.create_some_context(False)), numpy.arange(999, dtype='complex64'));"
     "(x * x).get()"],
    [PIGLIT / "bin/cl-program-tester", PIGLIT / "tests/cl/program/execute/gegl-rgb-gamma-u8-to-ragabaf.cl"]],
    ids=["clblast", "pyopencl", "piglit"])
@slow
def test_other_peoples_launches_come_back_byte_for_byte(machine, command):
    here = machine(DRIVERS[0])
    here.env["XDG_CACHE_HOME"] = str(here.folder / "cache")
    here.run("watch", "--capture", "c", "--launch", "1", "--", *command)
    assert_round_trip(here, here.folder / "c")


def test_a_capture_with_one_more_call_is_a_recording(machine):
    here = machine("pocl")
    here.run("watch", "--capture", "c", "--launch", "1", "--", PROGRAM, "views")
    lines = (here.folder / "c/calls.txt").read_text().splitlines(keepends=True)
    launch = next(line for line in lines if line.startswith("clEnqueueNDRangeKernel"))
    (here.folder / "c/calls.txt").write_text("".join(lines).replace(launch, 2 * launch))
    counts = here.report("replay", "c", "--repeat", "1")["results"][0]["measurements"]
    assert (counts["launches"], counts["results"]) == (2, 1)


@pytest.mark.parametrize("old, new, words", [
    ("data=input-0.bin", "data=../seen.bin", "is no file of the folder"),
    ("data=input-0.bin", "data=absent.bin", "absent.bin is missing"),
    ("size=8192 data", "size=9000 data", "input-0.bin is cut short")])
def test_a_call_names_only_a_file_of_its_folder_with_the_right_size(machine, old, new, words):
    here = machine()
    file = shutil.copytree(SOURCE / "tests/data/captures/2-views", here.folder / "c") / "calls.txt"
    file.write_text(file.read_text().replace(old, new))
    assert words in " ".join(here.run("replay", "c", status=2).stderr.split())
