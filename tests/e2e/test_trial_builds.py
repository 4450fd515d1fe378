"""A checked form is first built in another process, so that a compiler which fails on it cannot end the program."""

from pathlib import Path

import pytest
from conftest import DRIVERS, example

CHURN = [example("device_limits"), "churn", 2]
CRASHED = "the driver's compiler crashed on its checked form"


def builders(here):
    """The process of each build of a checked form since the last call."""
    log = here.folder / "builds.log"
    processes = log.read_text().split() if log.exists() else []
    log.unlink(missing_ok=True)
    return processes


def with_trials(here):
    here.env.pop("CLDIAG_NO_TRIAL_BUILDS", None)
    return here


def survivors(here):
    """The number of forms that are remembered."""
    table = (here.folder / "state/cldiag/cache/survived-builds").read_bytes()
    return sum(any(table[at:at + 8]) for at in range(0, len(table), 8))


def in_shell(script, *command):
    return ["sh", "-c", script, "sh", *command]


@pytest.mark.parametrize("driver, flags, reason", [
    ("crashes-on-checks", [], CRASHED),
    ("exits-on-checks", [], CRASHED),
    ("hangs-on-checks", ["--build-limit", 3, "--timeout", 1], "took longer than 3")])
def test_the_program_goes_on_with_its_own_kernel(machine, driver, flags, reason):
    here = machine(driver)
    here.env["CLDIAG_NO_PROOFS"] = "1"  # Its arithmetic would need no check.
    bare = here.execute(CHURN).stdout
    result, output = here.watch(*CHURN, flags=["--all", "--watchdog", 0, *flags])
    (kernel,) = result["kernels"]
    assert (output, result["exit_status"], result["findings"]) == (bare, 0, []) and "read 0" in output
    assert not kernel["checked"] and reason in kernel["reason"]
    with_arithmetic, without = builders(here)
    assert not Path("/proc", with_arithmetic).exists() and not Path("/proc", without).exists()


def test_a_crash_is_a_gap_in_every_process_and_every_run(machine):
    here = machine("crashes-on-checks")
    bare = here.execute(CHURN).stdout
    command = in_shell('"$@" & "$@" & "$@"; wait', *CHURN)
    for _ in range(2):
        result, output = here.watch(*command, flags=["--races", "--require-checked"], status=3)
        assert output == 3 * bare and all(CRASHED in kernel["reason"] for kernel in result["kernels"])
        assert len(set(builders(here))) == 3


def test_one_builder_serves_a_run_and_a_form_is_tried_once(machine):
    here = machine("nvidia")
    command = in_shell('"$1" churn 2; "$1" chase 0; "$1" churn 2', example("device_limits"))
    result, _ = here.watch(*command, flags=["--all"])
    assert all(kernel["checked"] for kernel in result["kernels"])
    builder, first, again, second, third = builders(here)
    assert builder == again and len({builder, first, second, third}) == 4
    here.watch(*command, flags=["--all"])
    assert len(builders(here)) == 3
    here.env["SIM_BUILD_FLAGS"] = "-O1"
    here.watch(*command, flags=["--all"])
    assert len(builders(here)) == 5


def test_the_builder_gets_the_drivers_that_the_program_chose(machine):
    here = machine("crashes-on-checks")
    chosen, here.env["OCL_ICD_VENDORS"] = here.env["OCL_ICD_VENDORS"], str(machine("nvidia").vendors)
    result, _ = here.watch("env", f"OCL_ICD_VENDORS={chosen}", *CHURN, flags=["--all"])
    assert CRASHED in result["kernels"][0]["reason"]


def test_a_device_that_no_other_process_can_open_is_checked_without_a_trial(machine):
    here = machine("exclusive")
    result, output = here.watch(*CHURN, flags=["--all", "--watchdog", 0])
    assert result["kernels"] == [{"name": "churn", "checked": True}] and output == here.execute(CHURN).stdout
    assert len(builders(here)) == 1


def test_trials_can_be_turned_off(machine):
    here = machine("nvidia")
    here.env["CLDIAG_NO_TRIAL_BUILDS"] = "1"
    assert here.watch(*CHURN, flags=["--all"])[0]["kernels"] == [{"name": "churn", "checked": True}]
    assert len(builders(here)) == 1


@pytest.mark.parametrize("files", [["whole.cl"], ["k.cl", "peek.cl"]], ids=["built", "linked"])
@pytest.mark.parametrize("driver", DRIVERS)
def test_a_form_that_survives_a_real_compiler_finds_its_fault(machine, driver, files):
    here = with_trials(machine(driver))
    peek = "int peek(global int* p, int i)"
    kernel = (f"{peek};\nkernel void k(global int* a, global int* b, constant int* c, local int* l, global int* z, "
              "int bad) { a[get_global_id(0)] = peek(b, 63 + (uint)bad); }\n")
    helper = peek + " { return p[i]; }"
    for name, source in [("k.cl", kernel), ("peek.cl", helper), ("whole.cl", kernel + helper)]:
        (here.folder / name).write_text(source)
    result, _ = here.watch(example("run_kernels"), 1, "", *files, flags=["--bounds"], status=1)
    assert [finding["cause"] for finding in result["findings"]] == ["kernel-out-of-bounds"] and survivors(here) == 1


@pytest.mark.parametrize("poison", [
    "_Pragma(TEXT(clang/**/__debug/**/crash))own",
    "own;int(f)(void)__asm__(TEXT(llvm.nvvm.read.ptx.sreg.tid.x));out[0]=f()"], ids=["in the build", "at the launch"])
def test_the_program_outlives_a_crash_of_pocls_compiler(machine, poison):
    """Only a checked form has the name that becomes the poison. No CPU has an instruction for the second."""
    here = with_trials(machine("pocl"))
    here.env["POCL_EXTRA_BUILD_FLAGS"] = f"-DTEXT(x)=#x -D__cld_own={poison}"
    (here.folder / "k.cl").write_text("""kernel void k(global int* out, global int* in) {
        int i = in[get_global_id(0)]; barrier(CLK_GLOBAL_MEM_FENCE); out[i]++; }""")
    command = [example("run_one_kernel"), "", "k.cl"]
    result, output = here.watch(*command, flags=["--bounds"])
    assert (output, result["findings"]) == (here.execute(command).stdout, []) and output
    assert CRASHED in result["kernels"][0]["reason"] and survivors(here) == 0


def test_a_later_run_parses_no_kernel_until_an_included_file_changes(machine):
    here = machine("pocl")
    (here.folder / "clang").write_text('#!/bin/sh\necho "$@" >> clang.log\nexec clang "$@"\n')
    (here.folder / "clang").chmod(0o755)
    here.env["CLDIAG_CLANG"] = str(here.folder / "clang")
    (here.folder / "k.cl").write_text('#include "end.h"\nkernel void k(global int* a, global int* b, constant int* c, '
                                      "local int* l, global int* z, int bad) { b[END] = 1; }")

    def reads_source(end, status):
        if not (here.folder / "end.h").exists() or end not in (here.folder / "end.h").read_text():
            (here.folder / "end.h").write_text(f"#define END {end}\n")
        (here.folder / "clang.log").write_text("")
        result, _ = here.watch(example("run_kernels"), 0, "-I.", "k.cl", flags=["--bounds"], status=status)
        assert [kernel["checked"] for kernel in result["kernels"]] == [True]
        return "ast-dump" in (here.folder / "clang.log").read_text()
    assert [reads_source("63", 0), reads_source("63", 0), reads_source("64", 1)] == [True, False, True]
