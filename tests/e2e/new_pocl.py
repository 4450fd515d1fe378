"""What only a current PoCL shows. scripts/test-new-pocl.sh installs it, and names it in CLDIAG_GPU_DRIVER."""

import sys

import pytest
from conftest import SOURCE, example

KERNELS = """#include "kernel-cases.h"
K(in_buffers) { a[b[I] - 100] = I; }
K(in_local_memory) { l[b[L] - 100] = I; FIX(barrier(LOCAL);) a[I] = l[15 - L]; }
"""
COUNTS_THREE_LAUNCHES = """
import numpy, pyopencl as cl, pyopencl.array
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
count = cl.Program(queue.context, "kernel void count(global int* a) { a[a[1]] += 1; }").build().count
numbers = cl.array.to_device(queue, numpy.zeros(2, numpy.int32))
for _ in range(3):
    count(queue, (1,), (1,), numbers.data)
    queue.finish()
print(numbers.get()[0])
"""


@pytest.fixture
def here(machine):
    made = machine("gpu")
    (made.folder / "k.cl").write_text(KERNELS)
    made.env["POCL_CACHE_DIR"] = str(made.folder / "pocl")
    return made


def launches(bad):
    return [example("run_kernels"), 0, f"-DBAD={bad} -I{SOURCE / 'tests/data'}", "k.cl"]


def test_kernels_with_race_records_keep_their_results_and_show_their_race(here):
    result, output = here.watch(*launches(0), flags=["--all"])
    assert output == here.execute(launches(0)).stdout and all(one["checked"] for one in result["kernels"])
    findings = here.watch(*launches(1), flags=["--races"], status=1)[0]["findings"]
    assert [(one["kernel"], one["cause"]) for one in findings] == [("in_local_memory", "kernel-data-race")]


def test_a_checked_kernel_that_the_driver_cannot_run_does_not_count_as_checked(here):
    here.env["PYOPENCL_NO_CACHE"] = "1"
    command = [sys.executable, "-c", COUNTS_THREE_LAUNCHES]
    result, output = here.watch(*command, flags=["--bounds"])
    assert output == "3\n" and result["kernels"][0]["checked"]
    (machine_code,) = here.folder.glob("pocl/**/__cld_kernel_count.so")
    machine_code.write_bytes(b"damaged")
    result, output = here.watch(*command, flags=["--bounds", "--require-checked"], status=3)
    (kernel,) = result["kernels"]
    assert output == "2\n" and not kernel["checked"] and "may lack that launch's results" in kernel["reason"]
