"""`watch --bounds`, with Oclgrind as the independent judge."""

import random
import re
import shutil

import pytest
from conftest import DRIVERS, FIRST_DRIVER_ALWAYS, SOURCE, example

FAULTY = SOURCE / "tests/data/faulty-kernels.cl"
HEAD = "kernel void k(global int* a, global int* b, constant int* c, local int* l, global int* z, int bad)"
KINDS = {"kernel-null-pointer": "null", "kernel-misaligned-access": "misaligned"}


def checked(here, bad, *files, options="", flags=(), status=None):
    return here.watch(example("run_kernels"), bad, options, *files, flags=["--bounds", *flags], status=bad if status is None else status)


def sites(result):
    return {(one["kernel"], one["line"], KINDS.get(one["cause"], one["access"])) for one in result["findings"]}


def oclgrind_sites(here, file):
    """An atomic or += reads before it writes, and cldiag calls that a write. Oclgrind calls NULL an invalid address."""
    log = here.execute(["oclgrind", "--max-errors", "100000", "--build-options", "-cl-opt-disable", example("run_kernels"), 1, "", file]).stderr
    found = {}
    for message, kernel, line in re.findall(r"^(Invalid .*|Unaligned .*)\n\tKernel: (\w+)\n(?:\t.*\n)*?\tAt line (\d+)", log, re.M):
        null = re.search(r"address 0x[0-9a-f]{1,3}$", message)
        kind = "misaligned" if "aligned" in message else "null" if null else "write" if "write" in message else "read"
        if found.get((kernel, int(line))) != "write":
            found[kernel, int(line)] = kind
    return {(*place, kind) for place, kind in found.items()}


def marked_sites():
    marks = (re.search(r"// (\w+) (read|write|null|misaligned)$", line) for line in FAULTY.read_text().splitlines())
    return {(mark[1], number, mark[2]) for number, mark in enumerate(marks, 1) if mark}


def test_oclgrind_agrees_with_the_marks(machine):
    assert len(marked_sites()) >= 40
    assert oclgrind_sites(machine(), FAULTY) == marked_sites()


@pytest.mark.parametrize("driver", FIRST_DRIVER_ALWAYS)
def test_each_faulty_kernel_gives_its_line_and_its_twin_nothing(machine, driver):
    here = machine(driver)
    result, _ = checked(here, 1, FAULTY)
    assert sites(result) == marked_sites() and len(result["findings"]) == len(marked_sites())
    assert [one["launch"] for one in result["findings"]] == sorted(one["launch"] for one in result["findings"])
    result, output = checked(here, 0, FAULTY)
    assert all(kernel["checked"] for kernel in result["kernels"])
    assert output == here.execute([example("run_kernels"), 0, "", FAULTY]).stdout


def test_a_finding_says_all_of_it(machine):
    result, _ = machine("pocl").watch(example("late_overrun"), flags=["--bounds"], status=1)
    (finding,) = result["findings"]
    assert {key: finding[key] for key in finding if key not in ("evidence", "advice", "ruled_out", "site", "stack", "processes", "devices", "source_before", "source_after")} == {
        "cause": "kernel-out-of-bounds", "confidence": "certain", "kernel": "scatter", "launch": 241, "argument": 0, "name": "out", "offset": 1024, "line": 2,
        "source": "out[first + get_global_id(0)] = value;", "access": "write", "size": 4, "work_item": [255, 0, 0], "index": 256, "length": 256, "count": 1,
        "process_count": 1, "suppression": "kernel-out-of-bounds:scatter"}


def test_the_one_byte_buffer_gives_both_lines_and_the_program_lives(machine):
    result, output = machine("pocl").watch(example("one_byte_buffer"), flags=["--bounds"], status=1)
    assert [(one["line"], one["access"], one["name"]) for one in result["findings"]] == [(4, "read", "in"), (5, "write", "out")]
    assert result["findings"][0]["count"] == 151731 * 101 and output.endswith("read: 0\n")


def random_program(dice):
    """Each work-item writes only its own cells. A statement in four reaches one too far when `bad` is 1."""
    lines = ["int get(global const int* p, int i) { return p[i]; }"]
    for number in range(8):
        lines += [HEAD.replace(" k(", f" k{number}(") + " {", "const int i = get_global_id(0); int s = i; int t[5] = {1, 2, 3, 4, i}; local int m[16];",
                  "l[i] = i; m[i] = 2 * i; barrier(CLK_LOCAL_MEM_FENCE); global int* p = b; global int* own = a + 4 * i;"]
        for _ in range(10):
            def index(size):
                if dice.random() < 0.25:
                    return dice.choice([f"{size - 1} + bad", "-bad", f"bad * {size + dice.randrange(5000)}"])
                return f"(i * {dice.randrange(1, 9)} + {dice.randrange(size)}) % {size}"
            lines.append(dice.choice([
                f"s += b[{index(64)}];", f"s ^= *(p + ({index(64)}));", f"s -= c[{index(16)}];", f"s += l[{index(16)}];", f"s += m[{index(16)}];", f"s += t[{index(5)}];",
                f"t[{index(5)}] = s;", f"s += get(p, {index(64)});", f"s += vload2({index(32)}, b).y;", f"s += (i & 1 ? b : p)[{index(64)}];",
                f"for (int j = 0; j < {dice.randrange(1, 4)}; ++j) own[j] += s;", f"if (i > {dice.randrange(16)}) {{ global int* q = &b[8]; s += q[({index(64)}) - 8]; }}",
                f"a[4 * i + {dice.randrange(4)} + bad * {dice.choice([0, 64, -64])}] = s;"]))
        lines += ["own[3] += s + t[i % 5]; }"]
    return "\n".join(lines)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_random_kernels(machine, seed):
    here = machine("pocl")
    file = here.folder / "random.cl"
    file.write_text(random_program(random.Random(seed)))
    assert checked(here, 0, file)[1] == here.execute([example("run_kernels"), 0, "", file]).stdout
    # A helper's line is one site, and only its first caller is named.
    ours, theirs = ({site if site[1] > 1 else site[1:] for site in found} for found in (sites(checked(here, 1, file)[0]), oclgrind_sites(here, file)))
    assert ours == theirs != set()


@pytest.mark.parametrize("clang", ["clang-14", "clang-15", "clang-16"])
@pytest.mark.parametrize("standard", ["CL1.1", "CL1.2", "CL2.0", "CL3.0"])
def test_includes_options_and_the_devices_own_macros(machine, clang, standard):
    if not shutil.which(clang):
        pytest.skip(f"{clang} is not installed")
    here = machine("pocl")
    here.env["CLDIAG_CLANG"] = clang
    (here.folder / "lib").mkdir()
    (here.folder / "lib/put.h").write_text("#if defined(POCL_DEVICE_ADDRESS_BITS) && !defined(__SPIR__)\nvoid put(global int* p, int i) {\n  p[i] = 1;\n}\n#endif\n")
    (here.folder / "k.cl").write_bytes(f'#line 500 "elsewhere"\r\n#include "put.h"\r\n{HEAD} {{\r\n put(a, END + bad);\r\n b[END + bad] = 1; }}'.encode())
    result, _ = checked(here, 1, "k.cl", options=f"-cl-std={standard} -I lib -D END=63 -Werror")
    assert [(one.get("file", "").split("/")[-1], one["line"], one["source"]) for one in result["findings"]] == [("put.h", 3, "p[i] = 1;"), ("", 5, "b[END + bad] = 1; }")]


@pytest.mark.parametrize("driver", DRIVERS)
def test_separate_compile_and_link(machine, driver):
    """Mesa 22 links no program that has signed arithmetic."""
    here = machine(driver)
    (here.folder / "k.cl").write_text(f'#include "embedded.h"\n{HEAD} {{ a[get_global_id(0)] = peek(b, LAST + (uint)bad); }}')
    (here.folder / "peek.cl").write_text('#include "embedded.h"\n\nint peek(global int* p, int i) { return p[i]; }')
    (finding,) = checked(here, 1, "k.cl", "peek.cl")[0]["findings"]
    assert (finding["kernel"], finding["line"], finding["name"]) == ("k", 3, "b")


@pytest.mark.parametrize("body, options, flags, reason", [
    ("", "-DFROM_BINARY", [], "a binary"), ("", "", ["--kernel", "other*"], "--kernel"),
    ("_cl_abs(1);", "", [], "Clang could not read it"), ("int __cld_own = 0;", "", [], "the driver did not build")])
def test_what_cannot_be_checked_runs_under_guards_and_is_listed(machine, body, options, flags, reason):
    here = machine("pocl")
    (here.folder / "k.cl").write_text(f"{HEAD} {{ {body} a[1024 * bad + b[0] - 100] = 1; }}")
    here.execute([example("run_kernels"), 0, options, "k.cl"])  # This leaves a binary that cldiag has not seen.
    result, _ = checked(here, 1, "k.cl", options=options, flags=flags)
    assert reason in result["kernels"][0]["reason"] and result["findings"][0]["offset"] == 4096 and "line" not in result["findings"][0]
    words = here.run("watch", "--bounds", *flags, "--", example("run_kernels"), 0, options, "k.cl").stderr
    assert "not known to be clean" in words and ("PYOPENCL_NO_CACHE" in words) == (reason == "a binary")


def test_without_clang_it_says_what_to_install(machine):
    here = machine()
    here.env["PATH"] = "/nowhere"
    assert "apt install clang" in here.run("watch", "--bounds", "--", "/bin/true", status=2).stderr


def test_a_rewritten_program_is_cached_by_its_content(machine):
    here = machine("pocl")
    clang = here.folder / "counting-clang"
    clang.write_text('#!/bin/sh\ncase "$*" in *ast-dump*) echo >> "$0.calls";; esac\nexec clang "$@"\n')
    clang.chmod(0o755)
    here.env["CLDIAG_CLANG"] = str(clang)
    for padding, calls in [("", 1), ("", 1), ("\n", 2)]:
        (here.folder / "k.cl").write_text(f"{padding}{HEAD} {{ a[63 + bad] = 1; }}")
        assert checked(here, 1, "k.cl")[0]["findings"][0]["line"] == 1 + len(padding)
        assert (here.folder / "counting-clang.calls").read_text() == "\n" * calls
