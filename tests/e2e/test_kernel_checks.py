"""`watch --races`, `--uninit` and `--all`, with Oclgrind as the independent judge."""

import re

import driver_oracle
import pytest
import random_kernels
from conftest import BUILD, DRIVERS, FIRST_DRIVER_ALWAYS, REAL, SOURCE, example

DATA = SOURCE / "tests/data"
CASES = {
    "races.cl": ("--races", "kernel-data-race"),
    "barriers.cl": ("--races", "kernel-barrier-divergence"),
    "uninitialised.cl": ("--uninit", "kernel-uninitialised-read"),
}


def command(file, bad):
    return [example("run_kernels"), 0, f"-DBAD={bad} -I{DATA}", DATA / file]


def marked_lines(file):
    marked = {}
    for number, line in enumerate((DATA / file).read_text().splitlines(), 1):
        if mark := re.search(r"  // (\w+)$", line):
            marked.setdefault(mark[1], set()).add(number)
    return marked


def found_lines(result, keys):
    found = {}
    for finding in result["findings"]:
        found.setdefault(finding["kernel"], set()).update(finding[key] for key in keys if key in finding)
    return found


def unchecked(result):
    return {kernel["name"] for kernel in result["kernels"] if not kernel["checked"]}


def test_there_are_enough_cases():
    assert sum(len(marked_lines(file)) for file in CASES) >= 80
    assert len(re.findall(r"^K\(", (DATA / "look-alikes.cl").read_text(), re.M)) >= 30


@pytest.mark.parametrize("file", CASES)
@pytest.mark.parametrize("driver", FIRST_DRIVER_ALWAYS)
def test_each_faulty_kernel_gives_its_lines(machine, driver, file):
    flag, cause = CASES[file]
    here = machine(driver)
    if REAL["gpu"] and file == "barriers.cl":
        # An unchecked kernel would really diverge, so the twins must first show that this GPU builds checked ones.
        assert not unchecked(here.watch(*command(file, 0), flags=[flag])[0])
    result, _ = here.watch(*command(file, 1), flags=[flag], status=1)
    assert {finding["cause"] for finding in result["findings"]} == {cause}
    assert found_lines(result, ["line", "other_line"] if file == "races.cl" else ["line"]) == marked_lines(file)


@pytest.mark.parametrize("file", [*CASES, "look-alikes.cl"])
@pytest.mark.parametrize("driver", FIRST_DRIVER_ALWAYS)
def test_correct_kernels_give_no_finding_and_the_same_results(machine, driver, file):
    here = machine(driver)
    is_slow = driver == "pocl" and file in CASES  # The checks of arithmetic double its time for a build.
    result, output = here.watch(*command(file, 0), flags=["--races", "--uninit"] if is_slow else ["--all"])
    assert output == here.execute(command(file, 0)).stdout
    assert unchecked(result) <= {"groups_last_one_sums"}


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_loop_may_run_longer_for_some_work_items_if_they_meet_no_barrier_there(machine, driver):
    """PoCL 3.1 hangs on this correct kernel when it runs bare, so the twin's result is the reference."""
    here = machine(driver)
    (here.folder / "k.cl").write_text("""#include "kernel-cases.h"
K(k) { for (int r = 0; r < 2 + L; ++r) { a[I] += r; if (OR(r < 2, false)) barrier(LOCAL); } }""")
    result, output = here.watch(*command(here.folder / "k.cl", 1), flags=["--all"])
    assert not unchecked(result) and output == here.execute(command(here.folder / "k.cl", 0)).stdout


def oclgrind_kernels(here, file, bad):
    flags = ["--data-races", "--uninitialized", "--max-errors", "100000", "--build-options", "-cl-opt-disable"]
    log = here.execute(["oclgrind", *flags, *command(file, bad)]).stderr
    kinds = {"races.cl": "data race", "barriers.cl": "divergence", "uninitialised.cl": "ninitialized"}
    return set(re.findall(rf"^\S.*{kinds[file] if bad else ''}.*\n\tKernel: +(\w+)", log, re.M))


# Where Oclgrind 21.10 differs. tests/README.md says from the specification who is right.
OCLGRIND_ACCUSES = {
    "groups_compare_and_swap", "groups_float_sum", "groups_last_one_sums", "copy_and_wait", "second_result",
    "fresh_accumulate", "fresh_byte", "fresh_member", "fresh_written_on_one_path", "fresh_padding",
    "fresh_write_then_read"}
OCLGRIND_MISSES = {"private_each_round"}


@pytest.mark.parametrize("file", [*CASES, "look-alikes.cl"])
def test_oclgrind_agrees_with_the_marks(machine, file):
    names = set(re.findall(r"^K\((\w+)", (DATA / file).read_text(), re.M))
    assert oclgrind_kernels(machine(), file, 0) == OCLGRIND_ACCUSES & names
    if file in CASES:
        assert oclgrind_kernels(machine(), file, 1) == set(marked_lines(file)) - OCLGRIND_MISSES


BESIDE_A_BARRIER = """#include "kernel-cases.h"
#define AFTER(name, ...) K(name) { uint s = I; l[L] = I; barrier(LOCAL); __VA_ARGS__; if (s == 1u << 31) b[0] = 0; }
AFTER(array, int w[4]; w[0] = w[1] = I; FIX(w[3] = 1;) s += b[2]; s += w[3])
AFTER(large_array, int w[400]; w[0] = I; FIX(w[300] = 1;) s += b[2]; s += w[300])
AFTER(member, Item item; item.key = I; FIX(item.parts[1] = 1;) s += b[2]; s += item.parts[1])
AFTER(wide_store, *(global int2*)a = (int2)(OR(I, 7), 0); s += a[9]; if (b[L] == 0) *l = 0)
"""


@pytest.mark.parametrize("driver", FIRST_DRIVER_ALWAYS)
def test_a_compiler_cannot_make_a_fault_vanish(machine, driver):
    """PoCL 3.1 takes a path with an unset element for unreachable, and miscompiles loops that all run alike."""
    here = machine(driver)
    (here.folder / "k.cl").write_text(BESIDE_A_BARRIER)
    faulty, twins = (["timeout", "-s", "KILL", 120, *command(here.folder / "k.cl", bad)] for bad in (1, 0))
    result, _ = here.watch(*faulty, flags=["--all"], status=1)
    assert result["exit_status"] == 0
    assert {(one["kernel"], one["cause"]) for one in result["findings"]} == {
        ("wide_store", "kernel-data-race"),
        *((name, "kernel-uninitialised-read") for name in ("array", "large_array", "member"))}
    assert here.watch(*twins, flags=["--all"])[1] == here.execute(twins).stdout


def test_pocl_finds_what_the_same_checks_find_on_an_interpreter(machine):
    here, judge = machine("pocl"), machine()
    (judge.vendors / "0-oclgrind.icd").write_text(driver_oracle.OCLGRIND)
    source = driver_oracle.program(seed=1, kernels=8)
    expected = driver_oracle.outcome(BUILD, judge.folder, judge.env, source, "-w -cl-opt-disable")
    assert driver_oracle.outcome(BUILD, here.folder, here.env, source, "-w") == expected
    assert len(expected.findings) >= 3 and expected.sums


@pytest.mark.parametrize("fault", random_kernels.FAULTS)
@pytest.mark.parametrize("driver", [driver for driver in DRIVERS if driver != "rusticl"])
def test_a_fault_among_random_statements_gives_its_line(machine, driver, fault):
    if driver == "gpu" and fault == "kernel-barrier-divergence":
        pytest.skip("only kernels that the check has been seen to stop may run on a GPU")
    here = machine(driver)
    source = random_kernels.program(seed=2, kernels=4, fault=fault)
    (here.folder / "k.cl").write_text(source)
    result, _ = here.watch(example("run_kernels"), 0, "", "k.cl", flags=["--races", "--uninit"], status=1)
    planted = [number for number, line in enumerate(source.splitlines(), 1) if line.endswith("// planted")]
    assert sorted((one["cause"], one["line"]) for one in result["findings"]) == [(fault, line) for line in planted]


@pytest.mark.parametrize("variant, expected, words", [
    ("read-only", "buffer-access-violation", "CL_MEM_READ_ONLY"),
    ("write-only", "buffer-access-violation", "CL_MEM_WRITE_ONLY"),
    ("member", "kernel-out-of-bounds", "parts"),
    ("partly-written", "kernel-uninitialised-read", "covered 256 of 1,024 bytes"),
    ("partly-computed", "kernel-uninitialised-read", "'fill' wrote elements 0 to 191"),
    ("image-write", "kernel-out-of-bounds", "image"),
    ("image-read", "kernel-out-of-bounds", "image"),
    ("image-edge", "kernel-out-of-bounds", "image"),
    ("block", "kernel-out-of-bounds", "1,024 bytes"),
    ("elements-for-bytes", "kernel-out-of-bounds", "lack its factor of 4"),
    ("rounded-up", "kernel-out-of-bounds", "rounded up"),
    ("three-vector", "kernel-out-of-bounds", "since a float3 has 16"),
    ("float-for-int", "kernel-out-of-bounds", "those of the float 3"),
    ("helper", "kernel-out-of-bounds", "pitch = 104")])
@pytest.mark.parametrize("driver", DRIVERS)
def test_a_finding_says_why(machine, driver, variant, expected, words):
    result, _ = machine(driver).watch(example("wrong_launches"), variant, flags=["--all"], status=None)
    if result["exit_status"] == 77:
        pytest.skip("this driver lacks the feature")
    (finding,) = result["findings"]
    assert finding["cause"] == expected and words in " ".join(finding["evidence"])
