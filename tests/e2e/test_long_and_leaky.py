"""Durations, leaks, failed builds, the user's own line, and how much a finding says."""

import shlex

import pytest
from conftest import DRIVERS, cause, example, line_of
from test_numbers import one_kernel

PROGRAM = example("long_and_leaky")
ROUNDS = 30_000_000 if DRIVERS == ["gpu"] else 3_000_000


def test_each_kernel_has_its_count_and_its_times(machine):
    result, _ = machine(DRIVERS[0]).watch(PROGRAM, "long", ROUNDS)
    spin, storm = sorted(result["timings"], key=lambda timing: timing["launches"])
    assert (spin["kernel"], spin["launches"], spin["timed"], spin["longest_launch"]) == ("spin", 3, 3, 3002)
    assert 0 < spin["longest_seconds"] <= spin["total_seconds"] < result["seconds"]
    assert (storm["kernel"], storm["launches"]) == ("nothing", 3000) and 0 < storm["timed"] < 200
    assert "remarks" not in result


def test_a_launch_above_the_limit_is_a_finding_and_one_near_a_watchdog_a_remark(machine):
    here = machine(DRIVERS[0])
    result, _ = here.watch(PROGRAM, "long", ROUNDS, flags=["--launch-limit", "0.05"], status=1)
    (finding,) = [one for one in result["findings"] if one["kernel"] == "spin"]
    assert (finding["cause"], finding["launch"]) == ("launch-too-long", 3002) and "would fit" in finding["advice"][0]
    assert all(timing["timed"] == timing["launches"] for timing in result["timings"])
    assert not here.watch(PROGRAM, "long", 1, flags=["--launch-limit", "100"])[0]["findings"]
    assert "more than half of the" in here.watch(PROGRAM, "long", ROUNDS, flags=["--watchdog", "0.1"])[0]["remarks"][0]


def test_the_time_of_a_checked_launch_does_not_count(machine):
    here = machine(DRIVERS[0])
    result, _ = here.watch(*one_kernel(here, "b[a[get_global_id(0)] - 1] = 1;"),
                           flags=["--all", "--launch-limit", "1e-6"])
    assert result["timings"][0]["timed"] == 0 and "does not count" in " ".join(result["notes"])


@pytest.mark.parametrize("driver", DRIVERS)
def test_the_program_cannot_tell_that_its_launches_are_timed(machine, driver):
    here = machine(driver)
    assert here.watch(PROGRAM, "profiling")[1] == here.execute([PROGRAM, "profiling"]).stdout


@pytest.mark.parametrize("name, count", [("contexts", 6), ("small-buffers", 6000), ("large-buffers", 6),
                                         ("queues", 20), ("programs", 17)])
def test_objects_that_are_made_again_and_again_are_a_leak(machine, name, count):
    here = machine(DRIVERS[0])
    (finding,) = here.watch(PROGRAM, name, status=1)[0]["findings"]
    assert (finding["cause"], finding["count"]) == ("object-leak", count)
    site = f"long_and_leaky.cpp:{line_of('long_and_leaky.cpp', '// buffers')}"
    assert "buffers" not in name or site in " ".join(finding["stack"])
    assert not here.watch(PROGRAM, name, "fixed")[0]["findings"]


def refusal(here, *arguments):
    result, _ = here.watch(PROGRAM, *arguments, flags=["--keep-private"], status=9)
    return " ".join([result["refused"][-1]["why"], *result.get("notes", [])])


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_failed_build_names_the_users_own_line_or_the_reason(machine, driver):
    here = machine(driver)
    own = "kernel void k(global int* out) {\n  out[0] = 1;\n  out[1] = missing;\n}\n"
    (here.folder / "own.cl").write_text(own)
    assert "own.cl:3: out[1] = missing;" in refusal(here, "build", "#define A 1\n#define B 2\n" + own)
    assert "no build option -fno-such-option" in refusal(here, "build", "kernel void k() {}", "-DA=1 -fno-such-option")
    ptx = "//\n.version 7.0\n.target sm_52\n.address_size 32\n.entry k() { ret; }\n"
    if driver != "rusticl":  # It aborts on a binary that is not its own.
        assert "PTX 7.0 for sm_52 with addresses of 32 bits" in refusal(here, "binary", ptx)


def test_a_build_that_needs_fp64_says_which_device_has_it(machine):
    here = machine("rusticl")
    source = "kernel void k(global int* out) { double d = out[0]; out[0] = d / 3; }"
    assert all(part in refusal(here, "build", source) for part in ["has no fp64", "No device here has cl_khr_fp64"])


@pytest.mark.parametrize("log, said", [
    ("<kernel>:7:12: error: use of undeclared identifier 'x'", "line 7 of the program's source"),
    ("error: /tmp/pocl/tempfile_a.cl:3:5: unknown type name 'flot'", "unknown type name 'flot'"),
    ("clBuildProgram failed: -11\n<source>:2:1: error: use of type 'double' requires cl_khr_fp64 support", "no fp64"),
    ("main.c:7:12: error: use of undeclared identifier 'x'", None)])
def test_explain_reads_build_logs(machine, log, said):
    (result,) = machine().report("explain", "-", input=log + "\n")["results"]
    assert cause(result) == ("invalid-kernel-source" if said else None)
    assert said is None or said in " ".join(result["findings"][0]["evidence"])


def test_a_python_program_gets_its_own_lines_and_its_generated_source(machine):
    here = machine("pocl")
    here.env["PYOPENCL_NO_CACHE"] = "1"
    (here.folder / "app.py").write_text("""import pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
out = cl.Buffer(context, cl.mem_flags.READ_WRITE, 64)
source = "\\n".join(["kernel void k(global int* out) {", "int i = %s(0);" % "get_global_id", "out[i+%d] = 1;"%1, "}"])
def run():
    cl.Program(context, source).build().k(queue, (16,), None, out)
run()
queue.finish()
""")
    (finding,) = here.watch("/usr/bin/python3", "app.py", flags=["--bounds"], status=1)[0]["findings"]
    assert finding["stack"] == ["run (app.py:7)", "<module> (app.py:8)"] and "app.py:4" in " ".join(finding["evidence"])
    assert finding["source_before"][-1] == "int i = get_global_id(0);" and finding["source_after"][0] == "}"
    (saved,) = here.folder.glob("watched-*.cl")
    assert saved.read_text().splitlines()[2] == "out[i+1] = 1;"


def test_one_python_function_called_from_two_lines_has_two_stacks(machine):
    here = machine("pocl")
    here.env["PYOPENCL_NO_CACHE"] = "1"
    (here.folder / "app.py").write_text("""import pyopencl as cl
context = cl.create_some_context(False)
queue, out = cl.CommandQueue(context), cl.Buffer(context, cl.mem_flags.READ_WRITE, 64)
k = cl.Program(context, "kernel void k(global int* out) { out[get_global_id(0)] = 1; }").build().k
def run(count): k(queue, (count,), None, out).wait()
run(16)
run(17)
""")
    (finding,) = here.watch("/usr/bin/python3", "app.py", flags=["--bounds"], status=1)[0]["findings"]
    assert finding["stack"] == ["run (app.py:5)", "<module> (app.py:7)"]


@pytest.mark.parametrize("driver", DRIVERS)
def test_guard_zones_still_catch_an_unchecked_kernel_after_many_checked_launches(machine, driver):
    here = machine(driver)
    here.env["PYOPENCL_NO_CACHE"] = "1"
    (here.folder / "app.py").write_text("""import pyopencl as cl
context = cl.create_some_context(False)
queue, out = cl.CommandQueue(context), cl.Buffer(context, cl.mem_flags.READ_WRITE, 64)
program = cl.Program(context, "kernel void good(global int* p) { p[15] = 1; }"
                              "kernel void bad(global int* p) { p[16] = 1; }").build()
for kernel in [program.good] * 100 + [program.bad]: kernel(queue, (1,), None, out).wait()
""")
    result, _ = here.watch("/usr/bin/python3", "app.py", flags=["--bounds", "--kernel", "good"], status=1)
    assert [(one["cause"], one["kernel"]) for one in result["findings"]] == [("kernel-out-of-bounds", "bad")]


@pytest.mark.parametrize("body, size, reason", [
    ("global uchar3* row = (global uchar3*)(out + y * 48); row[x] = (uchar3)x;", (768, 16, 16), "a uchar3 has 4"),
    ("out[y * 32 + x] = 1;", (256, 8, 32), "32 x 8 would fit")])
def test_an_overrun_comes_first_and_with_its_reason(machine, body, size, reason):
    here = machine("pocl")
    source = f"kernel void k(global uchar* out) {{ int x = get_global_id(0), y = get_global_id(1); {body} }}"
    here.env["PYOPENCL_NO_CACHE"] = "1"
    (here.folder / "app.py").write_text(f"""import pyopencl as cl
queue = cl.CommandQueue(cl.create_some_context(False))
cl.Program(queue.context, {source!r}).build().k(queue, {size[1:]}, None, cl.Buffer(queue.context, 0, {size[0]})).wait()
""")
    first = here.watch("/usr/bin/python3", "app.py", flags=["--all"], status=1)[0]["findings"][0]
    assert first["cause"] == "kernel-out-of-bounds" and reason in " ".join(first["evidence"])


def test_a_finding_has_twelve_lines_and_verbose_has_the_rest(machine):
    here = machine("pocl")
    run = one_kernel(here, "int i = get_global_id(0);\nb[i + 9] = 1 / (a[i] - 3);\nz[i % 2] = i;")
    brief = here.run("watch", "--all", "--numbers", "--report", "r.json", "--", *run, status=1).stderr
    findings = [block.splitlines() for block in brief.split("\n\n") if block.startswith("  kernel-")]
    assert len(findings) == 3 and max(map(len, findings)) <= 12 and "watchdog" not in brief
    assert all("Kernel 'groups_k'" in lines[1] for lines in findings) and "Its buffers were created" not in brief
    assert "Its buffers were created" in here.run("report", "r.json", "-v").stdout


def test_a_next_step_runs_as_printed(machine):
    here = machine("pocl")
    printed = here.run("watch", "--keep-private", "--", example("refused"), "own-status", status=9).stderr
    step = shlex.split(printed[printed.index("cldiag record"):].splitlines()[0])
    here.run(*step[1:], status=9)
    assert step[-1] == "own-status" and (here.folder / "run").is_dir()


def test_a_call_through_a_wrapper_leads_with_the_users_frame(machine):
    here = machine("pocl")
    (here.folder / "app.cpp").write_text("""#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
int main() {
  cl::Buffer out(CL_MEM_READ_WRITE, 64);
  cl::Program program("kernel void k(global int* out) { out[get_global_id(0) + 1] = 1; }", true);
  cl::KernelFunctor<cl::Buffer>(program, "k")(cl::EnqueueArgs(16), out).wait();
}
""")
    here.execute(["c++", "-g", "-DCL_HPP_MINIMUM_OPENCL_VERSION=120", "-DCL_HPP_CL_1_2_DEFAULT_BUILD", "app.cpp",
                  "-o", "app", "-lOpenCL"])
    (finding,) = here.watch("./app", status=1)[0]["findings"]
    assert (finding["site"], finding["name"]) == ("main (app.cpp:6)", "out")
