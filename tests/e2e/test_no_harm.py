"""Correct programs, ours and other people's, run under `watch` as they do without it."""

import re
from pathlib import Path

import pytest
from conftest import DRIVERS, SOURCE, example

PIGLIT = next(Path("/usr/lib").glob("*/piglit"), Path("/usr/lib/piglit"))
MODES = pytest.mark.parametrize("flags", [[], ["--sync"], ["--bounds"]], ids=["plain", "sync", "bounds"])


def same_under_watch(here, command, flags, keep=lambda output: output):
    bare = here.execute(command)
    result, output = here.watch(*command, flags=flags)
    assert keep(output) == keep(bare.stdout) and keep(output)
    assert result["findings"] == []
    assert [kernel for kernel in result.get("kernels", []) if not kernel["checked"]] == []
    return result


@MODES
@pytest.mark.parametrize("driver", DRIVERS)
def test_much_of_opencl(machine, flags, driver):
    result = same_under_watch(machine(driver), [example("correct")], flags)
    assert {"call": "clGetDeviceInfo", "code": -30} in result["refused"]
    assert any("CL_MEM_USE_HOST_PTR" in line for line in result["not_covered"])


@pytest.mark.parametrize("flags", [[], ["--all", "--timeout", 60]], ids=["plain", "all"])
# Bare, PoCL 3.1 crashes on a rectangular copy of a sub-buffer, and NVIDIA's driver on migrated and on overlapping ones.
@pytest.mark.parametrize("left_out", ["divide overlap", "copy-rectangle migrate overlap"])
@pytest.mark.parametrize("driver", DRIVERS)
def test_random_commands(machine, flags, driver, left_out):
    same_under_watch(machine(driver), [example("random_commands"), 1, 3000, *left_out.split()], flags)


@pytest.mark.parametrize("flags", [[], ["--bounds"]], ids=["plain", "bounds"])
class TestOtherPeoplesPrograms:
    def test_pyopencl(self, machine, flags):
        here = machine("pocl")
        here.env["PYOPENCL_NO_CACHE"] = "1"
        same_under_watch(here, ["/usr/bin/python3", SOURCE / "tests/examples/pyopencl_algorithms.py"], flags)

    def test_clblast(self, machine, flags):
        same_under_watch(machine("pocl"), ["clblast_test_xswap", "-q"], flags, lambda output: re.findall(r"\d+ test\(s\) \w+", output))

    def test_clpeak(self, machine, flags):
        same_under_watch(machine("pocl"), ["clpeak", "--kernel-latency"], flags, lambda output: re.sub(r"[\d.]+ us", "", output))

    @pytest.mark.parametrize("name", ["local-memory", "gegl-rgb-gamma-u8-to-ragabaf", "calls-struct", "program-scope-arrays", "sha256-Ch"])
    def test_piglit_programs(self, machine, flags, name):
        same_under_watch(machine("pocl"), [PIGLIT / "bin/cl-program-tester", PIGLIT / f"tests/cl/program/execute/{name}.cl"], flags)


@pytest.mark.parametrize("name", ["create-buffer", "get-mem-object-info", "enqueue-read_write-buffer", "enqueue-map-buffer", "enqueue-copy-buffer", "enqueue-copy-buffer-rect", "enqueue-fill-buffer",
                                  "set-kernel-arg", "get-kernel-arg-info", "retain_release-mem-object", "retain_release-context", "create-context", "link-program"])
def test_piglit_api(machine, name):
    """These pass bad arguments on purpose, so only their verdicts are compared."""
    here = machine("pocl")
    command = [PIGLIT / f"bin/cl-api-{name}"]
    verdicts = [re.findall(r"PIGLIT: .*", output) for output in (here.execute(command, status=None).stdout, here.watch(*command, status=None)[1])]
    assert verdicts[0] == verdicts[1] != []


def test_a_local_library_finds_its_own_loader_in_the_default_scope(machine):
    """SYCL's runtime looks up the newer functions in this way."""
    here = machine("pocl")
    source = """#include <dlfcn.h>
int clGetPlatformIDs(unsigned, void*, unsigned*);
int finish(void) {
  unsigned count;
  clGetPlatformIDs(0, 0, &count);
  int (*found)(void*) = dlsym(RTLD_DEFAULT, "clFinish");
  return found ? found(0) : 0;
}"""
    here.execute(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-x", "c", "-", "-o", "plug.so", "-lOpenCL"], input=source)
    command = ["/usr/bin/python3", "-c", "import ctypes; print(ctypes.CDLL('./plug.so').finish())"]
    result, output = here.watch(*command, status=None)
    assert output == here.execute(command).stdout == "-36\n" and result["first_error"]["code"] == -36
