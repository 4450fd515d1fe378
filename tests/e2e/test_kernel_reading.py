"""Kernels that are easy to misread. The expected findings are model-labelled."""

import re
from pathlib import Path

import proof_oracle
import pytest
from conftest import BUILD, DRIVERS, example
from driver_oracle import OCLGRIND

OVERRUN, RACE, UNSET = "kernel-out-of-bounds", "kernel-data-race", "kernel-uninitialised-read"
HEAD = "kernel void k(global int* out, {} int* in) {{ const int i = get_global_id(0), l = get_local_id(0);"
PICK = "int pick(int i) { if (i < 4) return i; }"
COPY = "local int t[64]; event_t e = async_work_group_copy(t, (const global int*)in + i - l, 64, 0);"
SEVENTEEN = range(17)
FILL_SOME = "void some(global int* in, {}) {{ {} }}".format(
    ", ".join(f"int* r{n}" for n in SEVENTEEN), " ".join(f"if (in[{n}] > 0) *r{n} = 1;" for n in SEVENTEEN))
IDLE = """local int t[64]; int r; if (l < 60) r = in[i]; t[l] = r * 2; barrier(CLK_LOCAL_MEM_FENCE);
          if (l < 60) out[i] = t[{}];"""
COPIED = """local int t[64], u[64]; if (l < 60) t[l] = i; barrier(CLK_LOCAL_MEM_FENCE); int x = t[l]; //
            long y; y = x; u[l] = y; barrier(CLK_LOCAL_MEM_FENCE); {}"""
IDLE_BESIDE = """int r; if (l < 9) r = 1; x = u[63 - l]; barrier(CLK_LOCAL_MEM_FENCE); if (l < 9 + {}) u[l] = r;
                 barrier(CLK_LOCAL_MEM_FENCE); out[i] = u[l % 10];"""

# What stands before the kernel, its body, and the finding's cause. Lines that the finding must give end in //.
FAULTY = {
    "shifted negative": ("", "int d = -3;\n out[i] = in[i + (d >> 2)]; //", OVERRUN),
    "inner typedef": ("typedef int T;", "global T* p = in;\n { typedef short T; out[i] = p[i + 1]; } //", OVERRUN),
    "inner struct": ("struct S { int a, b; };",
                     "global struct S* p = (global struct S*)in;\n { struct S { char c; }; out[i] = (p + i)->a; } //",
                     OVERRUN),
    "macro on two lines": ("#define BOTH(x, y) x; y",
                           "int j = i, v;\n BOTH(v = in[j++] * 3,\n v += in[j++] * 3); //\n out[i] = v;", OVERRUN),
    "macro with arguments alike": ("#define BOTH(x, y) x; y",
                                   "int j = i, v = 0;\n BOTH(v += in[j++],\n v += in[j++]); //\n out[i] = v;", OVERRUN),
    "macro in an argument": ("#define BOTH(x, y) x; y\n#define AT(j) in[j]",
                             "int v;\n BOTH(v = AT(i), /* 1) */\n v += AT(i + 1)); //\n out[i] = v;", OVERRUN),
    "arguments in another order": ("#define BACK(x, y) y; x",
                                   "int j = i, v = 0;\n BACK(v += in[j++], //\n v += in[j++]);\n out[i] = v;", OVERRUN),
    "macro after a pragma and a line directive": (
        "#define BOTH(x, y) x; y", "int v = 0;\n#pragma unroll\n for (int j = 0; j < 1; ++j) v += INT_MIN < 0.5e+1f;\n"
        "#line 1\n BOTH(v += in[i],\n v += \\\nin[i + 1]); //\n out[i] = v;", OVERRUN),
    "line directive": ('#line 500 "other.cl"', "#line 2\n out[i] = in[i + 1]; //", OVERRUN),
    "generic selection": ("", "out[i] = _Generic(in[i + 9], float: in[i + 8],\n int: in[i + 1], //\n"
                          "default: in[i + 7]);", OVERRUN),
    "chosen target": ("", "__builtin_choose_expr(sizeof(int) == 2, out[i],\n out[i + 1]) = 1; //", OVERRUN),
    "own initialiser": ("", "int sum = 1;\n { int sum = in[i] + sum; out[i] = sum; } //", UNSET),
    "missing return": (PICK + " //", "out[i] = in[pick(i)];", UNSET),
    "jump past an initialiser": ("", "if (i == 3) goto past; int v = 1;\n past: out[i] = v + 1; //", UNSET),
    "case past an initialiser": ("", "switch (i & 1) { case 0:; int v = 1;\n case 1: out[i] = v + 1; } //", UNSET),
    "declared before the cases": ("", "switch (i & 1) { int v; case 0: v = 1;\n case 1: out[i] = v + 1; } //", UNSET),
    "a race, and so an early read": ("", "local int t[64]; t[l] = i; //\n out[i] = t[63 - l] + 1; //", RACE),
    "many pointers": (FILL_SOME, "int {}; some(in, {});\n out[i] = {}; //".format(
        ", ".join(f"r{n}" for n in SEVENTEEN), ", ".join(f"&r{n}" for n in SEVENTEEN),
        " + ".join(f"r{n}" for n in SEVENTEEN)), UNSET),
    "unset, and stored by a neighbour": ("", IDLE.format("l + 1").replace("\n", " //\n", 1), UNSET),
    "unset, and in a condition": ("", "int r; if (l < 60) r = in[i];\n if (r > 7 && l < 60) out[i] = 1; //", UNSET),
    "local copy, computed with": ("", COPIED.format("y += 1; out[i] = 1;"), UNSET),
    "local copy, in a condition": ("", COPIED.format("if (x > 7) out[i] = 1;"), UNSET),
    "local copy, as an index": ("", COPIED.format("x = in[x & 3]; out[i] = x;"), UNSET),
    "local copy, stored by a neighbour": ("", COPIED.format("if (l < 60) out[i] = u[l + 1];"), UNSET),
    "local copy, taken by a neighbour": ("", COPIED.format("int z = u[63 - l]; if (l < 9) out[i] = z;"), UNSET),
    "local copy, in a vector": ("", COPIED.format("if (i & 1) vstore2((int2)(x), i / 2, out);"), UNSET),
    "unset variable beside copies": ("", COPIED.replace("l < 60", "l < 64").replace(" //", "").format(
        IDLE_BESIDE.format(1).replace("\n", " //\n")), UNSET),
    "local copy, in a macro": ("", COPIED.format("out[i] = as_uint(x);"), UNSET),
    "read beside a swap": ("", "atomic_cmpxchg(out + i, i, 1); //\n in[i] = out[255 - i]; //", RACE),
    "copy past a barrier": ("", COPY + " //\n barrier(CLK_LOCAL_MEM_FENCE);\n out[i] = t[63 - l]; //\n"
                            "wait_group_events(1, &e);", RACE),
    "constant alias": ("", "out[i] = in[255 - i] + 1; //", RACE),
}
CORRECT = {
    "shifted negative": ("", "int d = -1, t[2]; t[0] = 1; if (d >> 3) t[1] = 2; out[i] = t[in[1]];"),
    "inner typedef": ("typedef int T;", "global T* p = in; { typedef long T; T w = p[i]; w += *(p + i); out[i] = w; }"),
    "unsuffixed constant": ("", "float x = in[in[i]]; out[i] = max(x, 2.0) + fmin(x, 9.0);"),
    "unused result": (PICK, "pick(i + 9); out[i] = in[pick(in[i] & 3)];"),
    "silenced warning": ("", "int x = x; x = in[in[i]]; out[i] = x;"),
    "initialiser before a label": ("", "int v = in[in[i]], t[2] = {1};"
                                   "again: if (--v > 250) goto again; out[i] = v + t[1];"),
    "idle work-items": ("", IDLE.format("59 - l")),
    "idle copies": ("", COPIED.format("int z = u[63 - l]; if (l >= 4) out[i] = z + 1;")),
    "idle copies beside an unset variable": ("", COPIED.format(IDLE_BESIDE.format(0))),
    "overwritten copies": ("", COPIED.format("x = 2; u[l] = x; y = u[l]; out[i] = x + y;")),
    "choices": ("""int at(global int* p, int j) { return p[j]; }
                   #define IF_WORD(x, a, b) __builtin_choose_expr(sizeof(x) == 4 * vec_step(int), a, b)
                   #define BY_TYPE(x, a, b) _Generic((x), int: a, int2: a, default: b)""",
                """int j = in[i], t[2], unset; int2 v = j; local int s[64];
                   BY_TYPE(j++, t[j & 1], t[9]) = 3 * IF_WORD(j, in[j] + 1, in[j + 999]);
                   IF_WORD(v, unset, s[l]) = BY_TYPE(v, at(in, j), at(in, -1) + unset);
                   BY_TYPE(j, barrier(CLK_LOCAL_MEM_FENCE), (void)0);
                   IF_WORD(j, v, v).y += BY_TYPE(j, in, out - 999)[j]++ - *IF_WORD(j, in + j, out - 999);
                   if (BY_TYPE(j, l < 99, l < 9)) barrier(CLK_GLOBAL_MEM_FENCE);
                   out[i] = t[j & 1] - BY_TYPE(j, s[63 - l] - 1, 0) + v.y + j + *&IF_WORD(j, t[j & 1], unset);"""),
    "swap loop": ("", "int old; do old = *out; while (atomic_cmpxchg(out, old, old + 1) != old);"),
    "awaited copy": ("", COPY + " barrier(CLK_LOCAL_MEM_FENCE); wait_group_events(1, &e); out[i] = t[63 - l];"),
}


def saved(here, before, body, space="global"):
    source = f"{before}\n{HEAD.format(space)}\n{body}\n}}\n"
    (here.folder / "k.cl").write_text(source)
    return {number for number, line in enumerate(source.splitlines(), 1) if line.endswith(" //")}


def command(options="", *files):
    return [example("run_one_kernel"), options, *(files or ["k.cl"])]


def assert_clean(here, line):
    result, output = here.watch(*line, flags=["--all", "--require-checked"])
    assert output == here.execute(line).stdout and output
    return result


@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_kernel_gives_its_lines(machine, name):
    here = machine(DRIVERS[0])
    before, body, cause = FAULTY[name]
    aliased = name == "constant alias"
    lines = saved(here, before, body, "constant" if aliased else "global")
    result, _ = here.watch(*command("-DALIAS" * aliased), flags=["--races", "--uninit"], status=1)
    (finding,) = result["findings"]
    assert (finding["cause"], {finding["line"], finding.get("other_line", finding["line"])}) == (cause, lines)
    assert [kernel["checked"] for kernel in result["kernels"]] == [True]


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_kernel_is_checked_and_unchanged(machine, name):
    if name == "unsuffixed constant" and "rusticl" not in DRIVERS:
        pytest.skip("it builds only on a device without fp64")
    here = machine("rusticl" if name == "unsuffixed constant" else DRIVERS[0])
    saved(here, *CORRECT[name])
    assert_clean(here, command())


@pytest.mark.parametrize("choice", ["_Generic(get_local_id(0), ulong: in[i], default: in[i + 1])",
                                    "__builtin_choose_expr(sizeof(local int*) == 8, in[i], in[i + 1])"])
def test_a_choice_that_a_driver_may_make_otherwise_is_listed(machine, choice):
    here = machine("pocl")
    saved(here, "", f"out[i] = {choice};")
    (kernel,) = here.watch(*command(), flags=["--bounds"])[0]["kernels"]
    assert not kernel["checked"] and choice.split("(")[0] in kernel["reason"]


def test_a_drivers_macros_are_not_remembered_past_a_change_of_its_settings(machine):
    here = machine("pocl")
    saved(here, "#ifndef STEP\n#define STEP 1\n#endif", "out[i] = in[in[i]] * STEP;")
    line = ["sh", "-c", 'POCL_EXTRA_BUILD_FLAGS=-DSTEP=2 "$@"; "$@"', "sh", *command()]
    assert len(set(here.execute(line).stdout.split())) == 2
    assert_clean(here, line)
    assert_clean(here, command())


def test_a_drivers_macros_are_not_remembered_past_a_change_that_cldiag_cannot_see(machine):
    here = machine("pocl")
    saved(here, "#ifndef STEP\n#define STEP 1\n#endif", "out[i] = in[in[i]] * STEP;")
    here.env["POCL_EXTRA_BUILD_FLAGS"] = f"-DUNUSED\t-include\t{here.folder / 'setting.h'}"
    outputs = set()
    for step in [2, 3]:
        (here.folder / "setting.h").write_text(f"#define STEP {step}\n")
        outputs.add(here.execute(command()).stdout)
        assert_clean(here, command())
    assert len(outputs) == 2


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("option", ['-DV="3"', '-DV="1 + 2"', r'-DV=\"ab\"'])
def test_quotes_in_a_definition_mean_what_the_driver_makes_of_them(machine, driver, option):
    here = machine(driver)
    saved(here, "", "out[i] = in[in[i]] + sizeof(V);")
    if driver == "rusticl":
        pytest.skip("Rusticl 22.3 crashes on a quote in an option")
    if here.execute(command(option), status=None).returncode == 77:
        pytest.skip("this driver does not build it")
    assert_clean(here, command(option))


def test_a_variable_too_large_to_follow_is_listed_and_a_suppression_accepts_that(machine):
    here = machine("pocl")
    saved(here, "", "int t[16385]; t[0] = 1; if (i == 0) out[0] = t[in[0]];")
    flags = ["--all", "--require-checked"]
    here.watch(*command(), flags=flags, status=3)
    (here.folder / "known").write_text("unchecked:other\nunchecked:k*\n")
    result, _ = here.watch(*command(), flags=[*flags, "--suppress", "known"])
    (kernel,) = result["kernels"]
    assert not kernel["checked"] and "'t'" in kernel["reason"] and kernel["suppression"] == "unchecked:k*"
    assert result["unused_suppressions"] == ["unchecked:other (line 1)"]


def test_an_accepted_gap_suppresses_no_finding_and_kernels_of_one_name_count_apart(machine):
    here = machine(DRIVERS[0])
    saved(here, "", "out[i] = in[i];")
    (here.folder / "k.cl").rename(here.folder / "good.cl")
    saved(here, "", "out[i] = in[i + 1];")
    (here.folder / "known").write_text("unchecked:*\n")
    done = here.run("watch", "--bounds", "--suppress", "known", "--", *command("", "good.cl", "k.cl", "good.cl"),
                    status=1)
    assert "checked 2 of 2 kernels" in done.stderr


@pytest.mark.parametrize("flags, before, body, said, unsaid", [
    ([], "typedef uint uint32_t; // no barrier", "out[2 * i + 1] = 1;", "would have been enough", "int3|barrier"),
    ([], "", "barrier(CLK_LOCAL_MEM_FENCE); out[i + 1] = 1;", "has a barrier", "int3"),
    (["--bounds"], "", "out[2 * i + 1] = 1;", "would have been enough", "times 4 bytes"),
    (["--bounds"], "", "((global long*)out)[i] = 1;", "would have been enough", "times 4 bytes"),
    (["--bounds"], "", "out[4 * i + 3] = 1;", "would have been enough", "lack its factor"),
    (["--bounds"], "", "((global float3*)out)[i] = 1;", "would have been enough", "has 16 bytes"),
])
def test_a_reason_is_given_only_if_the_kernel_supports_it(machine, flags, before, body, said, unsaid):
    here = machine("pocl")
    saved(here, before, body)
    evidence = " ".join(here.watch(*command(), flags=flags, status=1)[0]["findings"][0]["evidence"])
    assert said in evidence and not re.search(unsaid, evidence)


def test_one_missing_barrier_is_one_finding_and_two_are_two(machine):
    here = machine(DRIVERS[0])
    exchange = "t[l] = i;\n t[l + 64] = -i;\n s += t[63 - l];\n s += t[127 - l];\n"
    for times in (1, 2):
        saved(here, "", "local int t[128]; int s = 0;\n" + "barrier(CLK_LOCAL_MEM_FENCE);\n".join([exchange] * times)
              + "out[i] = s;")
        findings = here.watch(*command(), flags=["--races"], status=1)[0]["findings"]
        assert [one["cause"] for one in findings] == [RACE] * times
        assert all("The same race also takes in line" in " ".join(one["evidence"]) for one in findings)


TABLE = "int t[{0}]; for (int j = 0; j < {0}; ++j) t[j] = in[j & 255]; out[i] = t[in[i] & 511];"


@pytest.mark.parametrize("options, body, reason", [
    ("-DANY_GROUPS", "int s = get_local_id(0);" + "s += in[in[s & 255] ^ 1];" * 60 + "out[i] = s;", None),
    ("-DANY_GROUPS", TABLE.format(850), None),
    # An index from data keeps the table from being proved written.
    ("", TABLE.format(3400).replace("t[j]", "t[j + in[0]]"),
     "all but the bounds, since the other checks might not have fitted the stack"),
    ("", TABLE.format(3580).replace(" & 511", ""), "might not fit the 1 MiB of stack")], ids=range(4))
def test_a_checked_form_fits_the_stack_or_is_not_used(machine, options, body, reason):
    """The stack has 16 KiB for each of 64 work-items, and 4 KiB for each of 256."""
    here = machine("pocl")
    (here.folder / "k.cl").write_text(
        f"kernel void k(global int* out, global int* in) {{ int i = get_global_id(0); {body} }}")
    line = ["sh", "-c", 'ulimit -s 1024; exec "$@"', "sh", *command(options)]
    result, output = here.watch(*line, flags=["--all"])
    assert output == here.execute(line).stdout
    (kernel,) = result["kernels"]
    assert kernel["checked"] == (reason is None) and (reason or "") in kernel.get("reason", ""), kernel


IMAGES = """#define K(name, A, B) kernel void name(global int* out, A image2d_t a, B image2d_t b, \\
  read_only image2d_t counts, sampler_t s) {{ const int2 at = (int2)(get_global_id(0), get_global_id(1));
K(first, read_only, write_only) {} }}
K(second, read_only, read_only) out[at.y * 16 + at.x] = {}; }}
"""
COPY_IMAGE = "write_imagef(b, at, read_imagef(a, s, at));"
READ_B = "read_imagef(b, s, at).y + 1"


def on_images(here, first, second, write):
    (here.folder / "k.cl").write_text(IMAGES.format(first, second))
    return [example("run_on_images"), "k.cl", write]


@pytest.mark.parametrize("first, second, write, cause, line, words", [
    ("write_imagef(b, at / 2, read_imagef(a, s, at));", "0", "fill", RACE, 3, "a data race on pixel ("),
    ("if (at.x != 5 || at.y != 2) " + COPY_IMAGE, READ_B, "", UNSET, 4, "pixel (5, 2)"),
    ("if (at.y > 4) " + COPY_IMAGE, READ_B, "rows", UNSET, 4, ", 4) of argument 2"),
    ("", "read_imagef(b, (int2)(8, 1)).x + 1", "copy", UNSET, 4, "pixel (8, 1)"),
    ("", "read_imagef(counts, s, at).x != 0", "", "buffer-access-violation", 4, "hold unsigned integers"),
    ("write_imagei(b, at, 1);", "0", "", "buffer-access-violation", 3, "as signed integers"),
])
def test_a_fault_with_an_image(machine, first, second, write, cause, line, words):
    here = machine(DRIVERS[0])
    (finding,) = here.watch(*on_images(here, first, second, write), flags=["--all"], status=1)[0]["findings"]
    assert (finding["cause"], finding["line"]) == (cause, line) and words in " ".join(finding["evidence"])


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("first, second, write", [
    (COPY_IMAGE, READ_B + " + read_imageui(counts, at).x % 7", ""),
    ("if (at.y >= 4) write_imagef(b, at, 1); write_imagef(b, (int2)(0, 7), 1);", READ_B, "rows"),
    ("", "read_imagef(b, CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST, (float2)0.4f).x + "
         "read_imagef(a, s, at).x", "copy"),
])
def test_correct_uses_of_images_are_checked_and_unchanged(machine, driver, first, second, write):
    here = machine(driver)
    assert_clean(here, on_images(here, first, second, write))


def test_the_findings_with_proofs_are_those_with_every_check_on_the_device(machine):
    here = machine(DRIVERS[0])
    proved, unproved = proof_oracle.findings(BUILD, here.folder, here.env, seed=1, kernels=6)
    assert proved == unproved and len(proved) >= 6


@pytest.mark.parametrize("writer", [proof_oracle.GroupWriter, proof_oracle.LaunchWriter, proof_oracle.PoolWriter])
def test_the_findings_with_the_proofs_of_a_run_on_the_host_are_those_without(machine, writer):
    here = machine(*DRIVERS[:1] if "gpu" in DRIVERS else [])
    if "gpu" not in DRIVERS:
        (here.vendors / "0-oclgrind.icd").write_text(OCLGRIND)  # It needs no time to compile.
        here.env["OCLGRIND_NUM_THREADS"] = "1"  # Which read of a fault is named depends on the order of the groups.
    proved, unproved = proof_oracle.findings(BUILD, here.folder, here.env, 1, 16, writer)
    kernels = 48 if writer is proof_oracle.PoolWriter else 16
    assert proved == unproved and 4 <= len({kernel for kernel, _, _ in proved}) < kernels


CHANGING_SCALAR = """
import numpy, pyopencl as cl
context = cl.create_some_context(False)
source = "kernel void k(global int* out, global int* in, int time) { out[get_global_id(0)] = in[time / 3]; }"
program = cl._cl._Program(context, source)
program.build(b"")
kernel, queue = cl.Kernel(program, "k"), cl.CommandQueue(context)
out, data = (cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=numpy.zeros(64, numpy.int32)) for _ in range(2))
for time in range(193):
    kernel.set_arg(0, out), kernel.set_arg(1, data), kernel.set_arg(2, numpy.int32(time))
    cl.enqueue_nd_range_kernel(queue, kernel, (64,), (16,))
queue.finish()
"""


def test_a_scalar_that_keeps_changing_costs_only_the_proofs_that_rest_on_it(machine):
    here = machine("pocl")
    here.env.update(POCL_CACHE_DIR=str(here.folder / "cache"), POCL_LEAVE_KERNEL_COMPILER_TEMP_FILES="1")
    (finding,) = here.watch("/usr/bin/python3", "-c", CHANGING_SCALAR, flags=["--all"], status=1)[0]["findings"]
    assert (finding["cause"], finding["launch"], finding["index"]) == (OVERRUN, 193, 64)
    forms = {file.read_text().partition("__cld_kernel_k")[2] for file in (here.folder / "cache").rglob("*.cl")} - {""}
    assert [(form.count("__cld_in_bounds("), form.count("__cld_race(")) for form in forms] == [(1, 0)]


def test_the_instrumenter_runs_alone(machine):
    here = machine()
    saved(here, "int twice(int x) { return 2 * x; }", "out[i] = in[twice(i)]; barrier(CLK_LOCAL_MEM_FENCE);")
    output = here.execute([BUILD / "cldiag-instrument", "k.cl", "--global", 128, "--local", 64, "--arguments",
                           "512,1000", "--compile"]).stdout
    for line in ["parameter in: global memory of int (4 bytes)", "line 3 in k: a barrier", "line 3 in k: calls twice",
                 "out: offsets 0 to 508, in bounds", "in: offsets 0 to 1016, not proved in bounds", "__cld_in_bounds",
                 "Clang accepts it."]:
        assert line in output


@pytest.mark.parametrize("part", range(2))
def test_clang_accepts_what_is_made_of_piglits_kernels(machine, part):
    here = machine()
    files = sorted(Path("/usr/lib").glob("*/piglit/tests/cl/program/execute/*.cl"))
    files = [file for file in files if not re.search(r"build_options|device_regex|platform_regex", file.read_text())]
    assert len(files) > 50
    for file in files[part::12]:
        here.execute([BUILD / "cldiag-instrument", file, "--compile"])


HIDDEN_PARAMETERS = """
import numpy, pyopencl as cl
context = cl.create_some_context(False)
program = cl._cl._Program(context, "#define DATA(name) global int* name\\ntypedef float real;\\n"
                          "kernel void k(DATA(out), real scale) { out[get_global_id(0) + 1] = scale; }")
program.build(b"-w")
kernel, queue, out = cl.Kernel(program, "k"), cl.CommandQueue(context), cl.Buffer(context, 0, 64)
kernel.set_arg(1, numpy.float32(1.5))
try:
    kernel.set_arg(0, numpy.int32(1))
except cl.Error:
    kernel.set_arg(0, out)
cl.enqueue_nd_range_kernel(queue, kernel, (16,), None).wait()
"""


@pytest.mark.parametrize("has_clang", [True, False])
def test_plain_watch_names_parameters_with_clang_and_says_less_without(machine, has_clang):
    """After a build with options, PoCL tells nothing of a kernel's parameters."""
    here = machine("pocl")
    if not has_clang:
        here.env["CLDIAG_CLANG"] = "/bin/false"
    result, _ = here.watch("/usr/bin/python3", "-c", HIDDEN_PARAMETERS, status=1)
    (finding,) = result["findings"]
    assert (finding["cause"], finding["argument"]) == ("kernel-out-of-bounds", 0)
    assert ("'out'" in finding["evidence"][0]) == has_clang
    assert ("scale = 1.5)" in " ".join(finding["evidence"])) == has_clang
    wanted = "argument 0 'out', whose type int* takes a cl_mem" if has_clang else "4 bytes for argument 0, whose type"
    assert wanted in str(result["refused"])
