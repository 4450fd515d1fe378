"""The faults that are not in a kernel's text: host memory, queues, maps, refused calls, caches and compilers."""

import os
import stat

import pytest
from conftest import DRIVERS, cause, example, line_of
from random_kernels import HEAD

UNSUPPORTED = 77
FAULTS = {
    "small-heap-array": ("host-pointer-invalid", "bytes, but the block that was allocated with new has only 256"),
    "small-array-for-copy": ("host-pointer-invalid", "has only 1,020 bytes from that address on"),
    "one-element-for-an-array": ("host-pointer-invalid", "has at most 24 bytes"),
    "small-stack-array": ("host-pointer-invalid", "is on the stack"),
    "small-static-array": ("host-pointer-invalid", "'static_half' has only 512 bytes"),
    "freed-before-write": ("host-pointer-invalid", "They were freed at"),
    "dead-frame": ("host-pointer-invalid", "The function that holds them returned"),
    "freed-under-buffer": ("host-pointer-invalid", "CL_MEM_USE_HOST_PTR"),
    "two-queues": ("unordered-commands", "reads them through argument 1 'in', in line 3"),
    "no-host-wait": ("unordered-commands", "two queues"),
    "no-barrier": ("unordered-commands", "one out-of-order queue"),
    "no-marker": ("unordered-commands", "two queues"),
    "overlapping-halves": ("unordered-commands", "bytes 508 to 511"),
    "same-elements": ("unordered-commands", "bytes 0 to 3"),
    "read-during-scatter": ("unordered-commands", "some of the bytes 0 to 1,023"),
    "add-beside-atomics": ("unordered-commands", "bytes 0 to 3"),
    "gate-opened-early": ("unordered-commands", "two queues"),
    "still-mapped": ("buffer-access-violation", "mapped for writing"),
    "written-while-mapped": ("buffer-access-violation", "mapped for reading"),
    "block-freed-in-use": ("released-object", "that was still in use"),
    "block-used-after-free": ("released-object", "after it was freed, as argument 0 'out'"),
}
RULES = {
    "flags": "CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY exclude each other",
    "empty": "0 for size",
    "huge": "CL_DEVICE_MAX_MEM_ALLOC_SIZE is",
    "no-pointer": "CL_MEM_COPY_HOST_PTR, but host_ptr is NULL",
    "idle-pointer": "host_ptr is not NULL",
    "part-outside": "8,192 bytes from origin 0 of a buffer of 4,096 bytes",
    "part-misaligned": "origin is 3, and this device needs a multiple of",
    "part-flags": "asked for CL_MEM_WRITE_ONLY, but the buffer that it is made from has CL_MEM_READ_ONLY",
    "format": "CL_RGB with CL_UNORM_INT8 is not a valid image format. The nearest that the device has is CL_RGBA with",
    "wide-image": "image_width is 16777216, and CL_DEVICE_IMAGE2D_MAX_WIDTH is",
    "image-pitch": "8 for image_row_pitch, which must be 0 or at least 32 bytes",
    "null-destination": "NULL for ptr",
    "host-access": "created with CL_MEM_HOST_NO_ACCESS",
    "overlap": "overlap, in bytes 16 to 31",
    "pattern": "The pattern has 12 bytes",
    "wait-list": "The wait list and its length disagree",
    "unmap": "not one that a map",
    "outside-image": "origin[1] is 4 and region[1] is 8, but the image's size in that dimension is 8",
    "native-kernel": "does not support native kernels, as its CL_DEVICE_EXECUTION_CAPABILITIES shows",
    "pipe": "does not support pipes",
    "narrow-scalar": "4 bytes for argument 1 'offset', whose type ulong has 8 bytes",
    "narrow-handle": "takes a cl_mem of 8 bytes",
    "null-scalar": "argument 1 'offset' is not in local memory",
    "local-value": "argument 2 'tile' is in local memory",
    "handle-behind-macro": "4 bytes for argument 0 'out'",
    "local-named-like-a-space": "argument 1 'tile' is in local memory",
    "dimensions": "work_dim is 0",
    "required-group": "reqd_work_group_size(8, 1, 1)",
}
RECURSIVE = "int odd(int n);\nint even(int n) { return n < 1 ? 1 : odd(n - 1) + odd(n - 2); }\n" \
    f"int odd(int n) {{ return n < 1 ? 0 : even(n - 1); }}\n{HEAD.format('k')} {{ a[0] = even(b[0] % 9); }}"


def evidence(result):
    return " ".join(result["findings"][0]["evidence"])


@pytest.mark.parametrize("variant", FAULTS)
@pytest.mark.parametrize("driver", DRIVERS)
def test_each_fault_gets_its_cause_and_its_fixed_form_none(machine, driver, variant):
    here = machine(driver)

    def watched(*arguments):
        """With its defect finish-after-flush, Rusticl 22.3 sometimes crashes at the exit, also without cldiag."""
        for _ in range(3):
            result, _ = here.watch(example("host_faults"), variant, *arguments, flags=["--timeout", 20], status=None)
            if driver != "rusticl" or result["outcome"] != "crash":
                break
        return result
    fixed = watched("fixed")
    if fixed["exit_status"] == UNSUPPORTED:
        pytest.skip("this driver lacks the feature")
    assert (fixed["exit_status"], fixed["findings"]) == (0, [])
    result = watched()
    assert [finding["cause"] for finding in result["findings"]] == [FAULTS[variant][0]]
    assert FAULTS[variant][1] in evidence(result)


def test_a_finding_gives_both_calls(machine):
    (finding,) = machine("pocl").watch(example("host_faults"), "still-mapped", status=1)[0]["findings"]
    assert finding["site"].endswith(f":{line_of('host_faults.cpp', 'clEnqueueNDRangeKernel(on')})")
    assert finding["other_site"].endswith(f":{line_of('host_faults.cpp', 'CL_MAP_WRITE')})")


def test_without_clang_unordered_launches_are_listed_as_undecided(machine):
    here = machine("pocl")
    here.env["CLDIAG_CLANG"] = "/nowhere"
    result, _ = here.watch(example("host_faults"), "two-queues")
    assert any("no order between them" in line and "Clang is not installed" in line for line in result["not_covered"])


# The program's status, with cldiag and without, where a driver may accept the call or crash on it.
NOT_REFUSED = {("pocl", "image-pitch"): 0, ("pocl", "native-kernel"): 0, ("rusticl", "image-pitch"): 0,
               ("rusticl", "part-misaligned"): 0, ("rusticl", "native-kernel"): 139, ("gpu", "huge"): 0,
               ("gpu", "part-misaligned"): 0, ("gpu", "format"): 0, ("gpu", "wide-image"): 0}


@pytest.mark.parametrize("variant", RULES)
@pytest.mark.parametrize("driver", DRIVERS)
def test_a_refused_call_names_its_rule(machine, driver, variant):
    result, _ = machine(driver).watch(example("broken_rules"), variant, status=None)
    if result["exit_status"] == NOT_REFUSED.get((driver, variant)):
        pytest.skip("this driver does not refuse the call")
    assert result["exit_status"] == 9
    assert cause(result) == ("work-group-too-large" if variant == "required-group" else "refused-call")
    assert RULES[variant] in evidence(result)


def cached_run(here, flags, status):
    return here.watch(example("run_kernels"), 1, "-DFROM_BINARY -I.", "k.cl", flags=flags, status=status)[0]


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_cached_binary_is_checked_until_its_header_changes(machine, driver):
    here = machine(driver)
    (here.folder / "last.h").write_text("#define LAST 63\n")
    (here.folder / "k.cl").write_text(f'#include "last.h"\n{HEAD.format("k")} {{ a[0] = b[LAST + bad]; }}')
    cached_run(here, [], 0)
    (here.folder / "k.cl").unlink()
    assert [(one["cause"], one["line"]) for one in cached_run(here, ["--bounds"], 1)["findings"]] == [
        ("kernel-out-of-bounds", 2)]
    assert stat.S_IMODE((here.folder / "state/cldiag/sources").stat().st_mode) == 0o700
    (here.folder / "last.h").write_text("#define LAST 0\n")
    os.utime(here.folder / "last.h", (0, 0))
    assert "last.h has changed" in cached_run(here, ["--bounds"], 0)["kernels"][0]["reason"]


def test_the_store_of_sources_is_bounded(machine):
    here = machine()
    store = here.folder / "state/cldiag/sources"
    store.mkdir(parents=True)
    for number in range(4100):
        (store / str(number)).touch()
        os.utime(store / str(number), (number, number))
    here.run("watch", "--", "true", status=3)
    assert sorted(int(file.name) for file in store.iterdir()) == list(range(4, 4100))


@pytest.mark.parametrize("flags", [[], ["--bounds"]])
@pytest.mark.parametrize("driver", DRIVERS)
def test_recursion_is_invalid_source_whatever_the_driver_does(machine, driver, flags):
    here = machine(driver)
    (here.folder / "k.cl").write_text(RECURSIVE)
    result, _ = here.watch(example("run_kernels"), 0, "", "k.cl", flags=[*flags, "--timeout", 5], status=None)
    assert cause(result) == "invalid-kernel-source" and "calls itself" in evidence(result)


@pytest.mark.parametrize("source, clang, expected, words", [
    (HEAD.format("k") + "{}", "", "driver-defect", "Clang accepts the source"),
    (HEAD.format("k") + "{ undeclared = 1; }", "", "invalid-kernel-source", "undeclared identifier"),
    (RECURSIVE, "", "invalid-kernel-source", "calls itself"),
    (HEAD.format("k") + "{}", "/nowhere", "unknown", "Clang is not installed")])
def test_a_crash_in_a_build(machine, source, clang, expected, words):
    here = machine("crashes-in-build")
    here.env["CLDIAG_CLANG"] = clang
    (here.folder / "k.cl").write_text(source)
    result, _ = here.watch(example("run_kernels"), 0, "", "k.cl", status=139)
    assert [finding["cause"] for finding in result["findings"]] == [expected]
    assert words in evidence(result) and "libsim-crashes-in-build.so" in evidence(result)


def test_a_hang_in_a_build(machine):
    result, _ = machine("hangs-in-build").watch(example("late_overrun"), flags=["--timeout", 1], status=1)
    hang = result["observed"]["hang"]
    assert cause(result) == "driver-defect" and hang["call"] == "clBuildProgram" and hang["seconds"] >= 30
    assert any("sim::stall" in frame for frame in hang["backtrace"])
