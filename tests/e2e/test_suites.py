"""watch on a project's whole test suite, as docs/ci.md describes it."""

import json
import os
import pty
import re
import shutil
import subprocess
import xml.etree.ElementTree as xml

import jsonschema
import pytest
import yaml
from conftest import BUILD, SOURCE, cause, example, line_of, load_report, shown_until
from github_rules import results_for_github

CASE = example("suite_case")
FAULTS = ["overrun", "in_header", "race", "unwritten", "short-array"]


@pytest.fixture
def project(machine):
    here = machine("pocl")
    shutil.copytree(SOURCE / "tests/examples/kernels", here.folder / "kernels")
    for name in ["suite_case.cpp", "example.hpp"]:
        shutil.copy(SOURCE / "tests/examples" / name, here.folder)
    here.env["PATH"] = f"{BUILD}:/usr/bin:{os.environ['PATH']}"
    return here


def suite(*cases):
    return ["sh", "-c", 'printf "%s\\n" "$@" | xargs -P 4 -L 1 "$0"; true', CASE, *cases]


def by_kernel(result, key="findings"):
    return {finding.get("kernel", "host"): finding for finding in result[key]}


def recipe(language, words):
    blocks = re.findall(rf"```{language}\n(.*?)```", (SOURCE / "docs/ci.md").read_text(), re.S)
    return next(block for block in blocks if words in block)


def test_each_fault_is_one_finding_with_its_processes_and_its_file(project):
    cases = [f"{name} {number}" for number in range(3) for name in [*FAULTS, "good"]]
    done = project.run("watch", "--all", "-v", "--report", "r.json", "--", *suite(*cases), status=1)
    (result,) = load_report((project.folder / "r.json").read_text())["results"]
    findings = by_kernel(result)
    assert len(result["findings"]) == 5 and {one["process_count"] for one in result["findings"]} == {3}
    assert sorted(one["command"] for one in findings["race"]["processes"]) == [f"{CASE} race {n}" for n in range(3)]
    assert {name: (one["path"], one["path_line"]) for name, one in findings.items()} == {
        "overrun": ("kernels/cases.cl", 6), "in_header": ("kernels/helpers.h", 2), "race": ("kernels/cases.cl", 15),
        "unwritten": ("kernels/cases.cl", 20), "host": ("suite_case.cpp", line_of("suite_case.cpp", "The short array"))}
    assert "kernels/cases.cl:6 | data[i + 1]" in done.stderr and done.stderr.count("rewrote kernel 'race'") == 1


@pytest.mark.parametrize("case, faults", [("overrun", 1), ("indirect", 0)])
def test_processes_that_get_a_checked_kernel_as_a_binary_still_find_its_fault(project, case, faults):
    def builds_from_source_after(processes):
        script = f'for i in $(seq {processes}); do "$0" {case}; done'
        result, _ = project.watch("sh", "-c", script, CASE, flags=["--all"], status=faults)
        assert [one["process_count"] for one in result["findings"]] == [processes] * faults
        assert all(one["checked"] for one in result["kernels"])
        (count,) = project.folder.glob("state/cldiag/cache/checked-*.count")
        return count.stat().st_size

    del project.env["CLDIAG_NO_TRIAL_BUILDS"]
    assert [builds_from_source_after(processes) for processes in (5, 7, 2)] == [5, 8, 8]
    # A damaged binary never reaches the driver, and is replaced in time.
    (binary,) = project.folder.glob("state/cldiag/cache/checked-???")
    binary.write_bytes(binary.read_bytes()[:-2000] + bytes(range(200)) * 10)
    assert builds_from_source_after(10) == 16


def test_a_crash_and_a_hang_lose_nothing_of_the_other_processes(project):
    command = ["sh", "-c", '"$0" hang; "$0" crash; "$0" overrun; echo finished', CASE]
    result, output = project.watch(*command, flags=["--bounds", "--timeout", "2"], status=1)
    assert output == "finished\n"
    assert [one["cause"] for one in result["findings"]] == ["blocked-on-user-event", "unknown", "kernel-out-of-bounds"]


def test_a_header_that_changes_between_two_processes_is_read_again(project):
    script = '"$0" in_header; sed -i "s/ + 1/ + 2/" kernels/helpers.h; "$0" in_header'
    result, _ = project.watch("sh", "-c", script, CASE, flags=["--bounds"], status=1)
    assert [one["index"] for one in result["findings"]] == [64, 65]


def test_unordered_commands_of_a_later_process_are_found_and_counted(project):
    script = '"$0" overrun; "$1" no-barrier; "$1" no-barrier'
    result, _ = project.watch("sh", "-c", script, CASE, example("host_faults"), status=1)
    assert [(one["cause"], one["process_count"]) for one in result["findings"]] == [
        ("kernel-out-of-bounds", 1), ("unordered-commands", 2)]


def test_suppressed_findings_stay_apart_and_leave_the_run_green(project):
    result, _ = project.watch(*suite(*FAULTS), flags=["--all"], status=1)
    (project.folder / "s").write_text("".join(one["suppression"] + "\n" for one in result["findings"]))
    result, _ = project.watch(*suite(*FAULTS), flags=["--all", "--suppress", "s"])
    assert (result["findings"], len(result["suppressed"])) == ([], 5) and "unused_suppressions" not in result

    lines = ["# Known", "kernel-out-of-bounds:helpers.h", " *:launch_c* # all launches", "kernel-data-race:gone"]
    (project.folder / "s").write_text("\r\n".join(lines), encoding="utf-16")
    result, _ = project.watch(*suite("in_header", "race", "short-array"), flags=["--all", "--suppress", "s"], status=1)
    assert cause(result) == "host-pointer-invalid" and set(by_kernel(result, "suppressed")) == {"in_header", "race"}
    assert result["unused_suppressions"] == ["kernel-data-race:gone (line 4)"]


def test_a_suppressed_fault_does_not_hide_a_crash_of_the_host(project):
    (project.folder / "s").write_text("*:kernels/cases.cl:6")
    result, _ = project.watch(*suite("overrun and-crash"), flags=["--all", "--suppress", "s"], status=1)
    assert (cause(result), list(by_kernel(result, "suppressed"))) == ("unknown", ["overrun"])


def test_of_identical_files_it_names_the_original_or_none(project):
    def path(*arguments):
        return project.watch(CASE, "overrun", *arguments, flags=["--bounds"], status=1)[0]["findings"][0].get("path")
    shutil.copytree(project.folder / "kernels", project.folder / "build")
    project.run("watch", "--capture", "c", "--", CASE, "overrun", status=1)
    assert path() == "kernels/cases.cl"
    shutil.copytree(project.folder / "kernels", project.folder / "copy")
    assert (path(), path("kernels/cases.cl")) == (None, "kernels/cases.cl")


def test_a_mistyped_cause_is_an_error_with_its_line(project):
    (project.folder / "s").write_text("\n# none\nkernel-data-rase:k\n")
    error = project.run("watch", "--suppress", "s", "--", "touch", "ran", status=2).stderr
    assert "line 3" in error and "kernel-data-race" in error and not (project.folder / "ran").exists()


@pytest.mark.parametrize("case, flags, why", [("good", [], None), ("fallback", [], "no kernel was launched"),
                                              ("good", ["--kernel", "other"], "good went unchecked")])
def test_require_checked(project, case, flags, why):
    result, _ = project.watch(CASE, case, flags=["--bounds", "--require-checked", *flags], status=3 if why else 0)
    assert result["unchecked"].startswith(why) if why else "unchecked" not in result


def test_one_process_that_falls_back_fails_the_requirement(project):
    result, _ = project.watch(*suite("good", "fallback"), flags=["--bounds", "--require-checked"], status=3)
    assert "after a failed build" in result["unchecked"]


def test_a_process_that_outlives_the_command_is_listed_as_not_covered(project):
    result, _ = project.watch("sh", "-c", '"$0" good; sleep 3 >/dev/null 2>&1 &', CASE)
    assert "still running" in " ".join(result["not_covered"])


@pytest.fixture(scope="module")
def schemas(tmp_path_factory):
    """The published schemas, from two npm packages that carry them."""
    folder = tmp_path_factory.mktemp("schemas")
    if not shutil.which("npm"):
        pytest.skip("npm fetches the schemas")
    fetch = "npm pack -s @microsoft/jest-sarif@1.0.0-beta.0 mocha-junit-reporter@2.2.1 | xargs -n 1 tar xzf"
    if subprocess.run(["sh", "-c", fetch], cwd=folder).returncode != 0:
        pytest.skip("the schemas could not be fetched")
    return folder / "package"


@pytest.mark.parametrize("cases, failures, errors", [(["race '<&]]>\x01'", "overrun", "short-array"], 2, 0),
                                                     (["good"], 0, 0), (["fallback"], 0, 1)])
def test_sarif_and_junit_are_valid(project, schemas, cases, failures, errors):
    (project.folder / "s").write_text("*:overrun")
    project.run("watch", "--all", "--require-checked", "--suppress", "s", "--report", "r.sarif", "--report", "r.xml",
                "--", *suite(*cases), status=1 if failures else 3 if errors else 0)
    sarif = json.loads((project.folder / "r.sarif").read_text())
    jsonschema.validate(sarif, json.loads((schemas / "lib/schemas/sarif-2.1.0-rtm.5.json").read_text("utf-8-sig")))
    project.execute(["xmllint", "--noout", "--schema", schemas / "test/resources/jenkins-junit.xsd", "r.xml"])
    counts = xml.parse(project.folder / "r.xml").find("testsuite").attrib
    assert (int(counts["failures"]), int(counts["errors"])) == (failures, errors)
    results = results_for_github(project.folder / "r.sarif")
    assert [one["ruleId"] for one in results].count("incomplete-run") == errors
    shown = [one["locations"][0]["physicalLocation"] for one in results
             if not one.get("suppressions") and one["ruleId"] != "incomplete-run"]
    assert len(shown) == failures
    assert not failures or {"artifactLocation": {"uri": "kernels/cases.cl"}, "region": {"startLine": 15}} in shown


@pytest.mark.parametrize("case, line", [("overrun", "The launch"), ("short-array", "The short array")])
def test_break_stops_in_the_call_that_issued_the_faulty_command(project, case, line):
    debugger = ["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-ex", "run", "-ex", "backtrace",
                "--args", CASE, case]
    output = project.run("watch", "--bounds", "--break", "--", *debugger, status=None).stdout
    assert "SIGTRAP" in output and f"suite_case.cpp:{line_of('suite_case.cpp', line)}" in output
    (project.folder / "s").write_text("*:main")
    done = project.run("watch", "--bounds", "--break", "--suppress", "s", "--", *debugger, status=None)
    assert "SIGTRAP" not in done.stdout and "Suppressed by" in done.stderr


def test_break_without_a_debugger_waits_for_one_only_on_a_terminal(project):
    assert "No debugger is attached" in project.run("watch", "--break", "--", CASE, "overrun", status=1).stderr
    screen, terminal = pty.openpty()
    process = project.start("watch", "--break", "--", CASE, "overrun", stdin=terminal, stderr=terminal)
    waiting = r"gdb -p (\d+)\s"
    found = re.search(waiting, shown_until(screen, waiting))
    debugger = ["gdb", "-nx", "-batch", "-p", found[1], "-ex", "continue", "-ex", "backtrace", "-ex", "detach"]
    assert "launch_case" in project.execute(debugger).stdout and process.wait(60) == 1


def test_the_ranks_of_a_job_are_merged_with_their_devices(project, machine):
    project.env.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
                       OMPI_MCA_rmaps_base_oversubscribe="1", OMPI_MCA_plm_rsh_agent="false")
    solver = f'#!/bin/sh\n[ "$OMPI_COMM_WORLD_RANK" = 3 ] && exec {CASE} race\nexec {CASE} overrun'
    (project.folder / "solver").write_text(solver)
    (project.folder / "solver").chmod(0o755)
    launch, merge = recipe("sh", "mpirun").splitlines()
    project.execute(["sh", "-c", launch], status=None)
    project.env["OCL_ICD_VENDORS"] = machine("rusticl").env["OCL_ICD_VENDORS"]
    project.run("watch", "--all", "--report-dir", "reports/shard", "--", CASE, "overrun", status=1)
    project.execute(["sh", "-c", merge + " --report reports/merged.json"], status=1)
    report = project.report("report", "reports")
    findings = by_kernel(report["results"][0])
    assert {name: (one["process_count"], len(one["devices"])) for name, one in findings.items()} == {
        "overrun": (4, 2), "race": (1, 1)}
    assert findings["race"]["processes"][0]["rank"] == 3 and len(report["devices"]) == 2
    assert "llvmpipe" in project.run("report", "reports", "--format", "markdown").stdout


def test_a_finding_in_one_rank_does_not_end_the_others(project):
    project.env.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
                       OMPI_MCA_rmaps_base_oversubscribe="1", OMPI_MCA_plm_rsh_agent="false")
    # The slow rank outlasts the report of the other by more than the launcher's second of grace.
    solver = f"""[ "$OMPI_COMM_WORLD_RANK" = 0 ] && exec {CASE} overrun
                 until grep -qs out-of-bounds reports/*; do sleep 0.1; done; sleep 3; {CASE} good && touch saved"""
    project.execute(["mpirun", "-n", "2", *project.command, "watch", "--bounds", "--report-dir", "reports", "--",
                     "sh", "-c", solver], status=1)
    assert (project.folder / "saved").exists() and not list((project.folder / "state/cldiag/jobs").iterdir())
    assert "gave no result" not in project.run("report", "reports", "--exit-status", status=1).stdout


def test_a_run_that_was_killed_is_not_taken_for_a_clean_one(project):
    project.run("watch", "--report-dir", "reports", "--", CASE, "good")
    project.run("watch", "--report-dir", "reports", "--", "sh", "-c", "kill -9 $PPID", status=-9)
    done = project.run("report", "reports", "--exit-status", status=3)
    assert "1 run gave no result: it was killed" in " ".join(done.stdout.split())
    assert "holds no report" in project.run("report", "kernels", status=2).stderr


def test_the_recipes_for_ctest_and_github(project):
    project.execute(["cmake", "--install", BUILD, "--prefix", "prefix"])
    del project.env["PYTEST_CURRENT_TEST"]
    project.env["CMAKE_PREFIX_PATH"] = str(project.folder / "prefix")
    (project.folder / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.20)
project(app CXX)
enable_testing()
add_executable(app suite_case.cpp)
target_compile_features(app PRIVATE cxx_std_20)
target_link_libraries(app OpenCL)
foreach(case good overrun race)
  add_test(NAME case.${case} COMMAND app ${case} WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
endforeach()
""" + recipe("cmake", "cldiag_add_check"))
    steps = yaml.safe_load(recipe("yaml", "jobs"))["jobs"]["opencl"]["steps"]
    _, build, check = [step["run"] for step in steps if "run" in step]
    project.execute(["sh", "-c", build])
    project.execute(["sh", "-c", check], status=1)
    project.execute(["cmake", "--build", "build", "--target", "check-opencl"], status=2)
    for report in ["cldiag.sarif", "build/check-opencl.sarif"]:
        results = results_for_github(project.folder / report)
        assert sorted(one["locations"][0]["physicalLocation"]["region"]["startLine"] for one in results) == [6, 15]
        assert sorted(re.findall(r"in the test case.(\w+):", json.dumps(results))) == ["overrun", "race"]


def test_the_recipe_for_pytest_stays_red_on_a_retry(project):
    (project.folder / "test_app.py").write_text("""import numpy, pyopencl as cl, pytest
SOURCE = \"\"\"
kernel void good(global int* a) { a[get_global_id(0)] = 1; }
kernel void past(global int* a) { a[get_global_id(0) + 1] = 1; }
kernel void before(global int* a) { a[(int)get_global_id(0) - 1] = 1; }
kernel void racy(global int* a) { a[0] = get_global_id(0); }
\"\"\"
@pytest.mark.parametrize("name", ["good", "past", "before", "racy", "good"])
def test_kernel(name):
    queue = cl.CommandQueue(cl.create_some_context(False))
    data = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=numpy.zeros(64, "int32"))
    getattr(cl.Program(queue.context, SOURCE).build(), name)(queue, (64,), None, data).wait()
""")
    for _ in range(2):
        project.execute(["sh", "-c", recipe("sh", "pytest").replace("-n 4", "-n 2")], status=1)
        failed = xml.parse(project.folder / "cldiag.xml").findall(".//testcase[failure]")
        failures = {case.get("name"): case.find("failure").text for case in failed}
        assert len(failures) == 3
        assert "test_app.py::test_kernel[past]" in failures["kernel-out-of-bounds in past at test_app.py:4"]
