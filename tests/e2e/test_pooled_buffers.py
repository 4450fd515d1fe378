"""Launches that keep to the defined start of a buffer need no bits, and later findings are exact all the same."""

import pytest
from conftest import DRIVERS, example
from test_device_limits import like_nvidia

PROGRAM = example("pooled_buffers")
# The steps, and the byte at which an uninitialised read is found.
CASES = {
    "fill=1003 peek=1002 add=1003": None,
    "fill=1003 peek=1003": 1003,
    "fill=1003 add=1004": 1003,
    "fill=1000 peek=999 peek=1000": 1000,
    "fill=1003 fill=1005 fill=7 peek=1004 peek=1005": 1005,
    "fill=1003 peek=0 fill=1005 peek=1004 peek=1005": 1005,
    "write=8 peek=0 fill=1005 add=1005 peek=1005": 1005,
    "fill=1003 write=2000 peek=1999 add=2000 peek=2000": 2000,
    "fill=1003 copy=4096 peek=1002 peek=1003": 1003,
    "fill=1000 copy=4096 add=1000 peek=1000": 1000,
    "fill=1003 copy=1003 add=1003": None,
}


def unset_reads(here, steps):
    result, _ = here.watch(PROGRAM, *steps.split(), flags=["--uninit"], status=int(CASES[steps] is not None))
    assert all(kernel["checked"] for kernel in result["kernels"])
    return [(finding["cause"], finding["offset"]) for finding in result["findings"]]


@pytest.mark.parametrize("steps", CASES)
@pytest.mark.parametrize("as_gpu", [False, True], ids=["cpu", "gpu-like"])
def test_the_first_unwritten_byte_is_found(machine, steps, as_gpu):
    """On a GPU, the bits of a large buffer are made by fills."""
    here = like_nvidia(machine) if as_gpu else machine(DRIVERS[0])
    assert unset_reads(here, steps) == [("kernel-uninitialised-read", CASES[steps])] * (CASES[steps] is not None)


def test_the_finding_names_the_launch_that_was_spared_its_bits(machine):
    output = machine(DRIVERS[0]).run("watch", "--uninit", "--", PROGRAM, "fill=1003", "peek=1003", status=1).stderr
    assert "'fill' wrote elements 0 to 1002" in " ".join(output.split())


def checked_forms(here, *steps):
    here.env.update(POCL_CACHE_DIR=str(here.folder / "cache"), POCL_LEAVE_KERNEL_COMPILER_TEMP_FILES="1")
    here.watch(PROGRAM, *steps, flags=["--all"])
    sources = (here.folder / "cache").rglob("*.cl")
    return {file.read_text().partition("void __cld_kernel_")[2] for file in sources} - {""}


def test_launches_within_the_start_run_as_the_program_built_them(machine):
    assert checked_forms(machine("pocl"), "fill=1003", "add=1003", "fill=2001", "add=2001") == set()


def test_a_start_that_keeps_growing_costs_only_the_proofs_that_rest_on_it(machine):
    (form,) = checked_forms(machine("pocl"), "grow=150")
    assert (form.count("__cld_read("), form.count("__cld_in_bounds(")) == (1, 0)
