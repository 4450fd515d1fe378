"""What the vendors' sources say of drivers that are not at hand, on the simulated driver."""

import re
import shutil

import pytest
from conftest import DRIVERS, SOURCE, example

PROGRAM = example("other_drivers")
CLANG = shutil.which("clang") or shutil.which("clang-16")
FOR_AMD = [CLANG, "-x", "cl", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib", "-O2", "-S", "-emit-llvm",
           "-o", "-"]


def prints(here, expected, *arguments, flags=()):
    result, output = here.watch(PROGRAM, *arguments, flags=flags)
    assert (output, result["findings"]) == (expected, []) and here.execute([PROGRAM, *arguments]).stdout == expected
    return result


@pytest.mark.parametrize("flags", [[], ["--sync"]])
@pytest.mark.parametrize("driver, variant, expected", [
    ("intel", "read-into-shared", "read 256\n7\nread 256\n"),
    ("wrap", "map-image", "7\n"),
    ("intel", "map-image", "7\n"),
    *[(driver, "stay-mapped", "7\n7\n") for driver in ["nvidia", *DRIVERS]],
    *[(driver, "migrate", "0\n") for driver in ["nvidia", *DRIVERS]]])
def test_guard_zones_disturb_nothing_and_still_show_an_overrun(machine, driver, variant, expected, flags):
    here = machine(driver)
    gaps = " ".join(prints(here, expected, variant, flags=flags).get("not_covered", []))
    assert "could look" not in gaps and "could not look" not in gaps
    assert ("buffers have a guard zone only behind" in gaps) == (driver in ("wrap", "rusticl"))
    (finding,) = here.watch(PROGRAM, variant, "overrun", flags=flags, status=1)[0]["findings"]
    assert (finding["cause"], finding["offset"]) == ("kernel-out-of-bounds", 256)


@pytest.mark.parametrize("function", ["clSetKernelArgSVMPointerARM", "clSetKernelArgDevicePointerEXT"])
def test_a_checked_kernel_gets_the_pointer_that_an_extension_has_set(machine, function):
    (kernel,) = prints(machine("nvidia"), "63\n", "set-pointer", function, flags=["--all"])["kernels"]
    assert kernel["partly_checked"] and "memory whose size cldiag does not know" in kernel["reason"]


def test_an_unknown_extension_switches_off_the_checks_that_it_could_deceive(machine):
    result = prints(machine("nvidia"), "63\n", "set-pointer", "clBindOperandSIM", flags=["--all"])
    (kernel,) = result["kernels"]
    assert not kernel["checked"] and "clBindOperandSIM, which cldiag does not know" in kernel["reason"]
    assert any("might set a kernel's arguments" in line for line in result["not_covered"])


@pytest.mark.parametrize("driver, checked", [("intel", True), ("rocm", False)])
def test_a_checked_kernel_has_the_originals_sub_groups_or_does_not_run(machine, driver, checked):
    (kernel,) = prints(machine(driver), "16\n", "count-lanes", flags=["--bounds"])["kernels"]
    assert kernel["checked"] == checked and (checked or "another size of sub-group" in kernel["reason"])


@pytest.mark.parametrize("language", ["CL1.2", "CL2.0"])
def test_the_offset_before_a_local_array_is_negative_with_amds_pointers(machine, language):
    """Clang folds the check of one access, 4 bytes before an array at address 0."""
    here = machine()
    settings = dict(ESCAPED=0, FOREIGN=0, SCRATCH=4096, LOCAL_CELL=4, CONSTANT_CELL=0)
    source = "".join(f"#define __CLD_{name} {value}\n" for name, value in settings.items())
    source += "".join((SOURCE / "kernels/checks" / name).read_text()
                      for name in ["layout.h", "runtime.cl", "bounds.cl"])
    source += """kernel void k(global cld_record* record) {
        __cld_context c; __cld_origin o; __cld_start(&c, record, 0);
        local int* p = (local int*)(size_t)(record->flags & 0);
        __cld_set(&o, (size_t)p, 64, 1, __CLD_LOCAL);
        __cld_in_bounds(&c, 0, 0, &o, (size_t)(p - 1), 4, 4, 1); }"""
    source = source.replace("#define __CLD_APART __CLD_STATIC", "#define __CLD_APART")
    code = here.execute([*FOR_AMD, f"-cl-std={language}", "-"], input=source).stdout
    (call,) = re.findall(r"call .*@__cld_report\(.*", code[code.index("void @k("):])[:1]
    assert re.search(r"i64 (noundef )?-4, i64 (noundef )?64,", call)


def test_pointers_to_local_memory_need_only_amds_alignment(machine):
    here = machine("rocm")
    prints(here, "0\n", "store-local-pointers", flags=["--all"])
    (checked,) = {source for source in (here.folder / "sources.cl").read_text().split("\f") if "__cld_kernel" in source}
    assert re.findall(r"__cld_pass_local\(__cld_in_bounds\(.*?, (\d+)\), __cld_t", checked) == ["4", "4"]
    assert "@__cld_kernel_use_scratch" in here.execute([*FOR_AMD, "-"], input=checked).stdout
