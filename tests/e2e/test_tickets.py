"""--report, report and explain, as a reporter and a maintainer use them."""

import re
import subprocess

import pytest
from conftest import SOURCE, cause, eventually, example, load_report

H100 = SOURCE / "tests/data/reports/schema-1-probe-h100.json"


def test_a_driver_bug_gives_a_whole_ticket_whose_program_builds(machine):
    here = machine("wrap")
    here.env["RUSTICL_DEBUG"] = "sync"
    here.env["RUSTICL_TOKEN"] = "hunter2"
    here.run("run", "submission-wrap", "--timeout", 1, "--repeat", 2, "--report", "t.md", "--report", "t.json", status=1)
    ticket = (here.folder / "t.md").read_text()
    assert ticket.startswith("# hang in clEnqueueWriteBuffer in a correct program on Simulated GPU, driver 22.43.24595")
    for words in ["This is the driver's bug", "| Expected |", "| Actual |", "2 of 2 runs", "cldiag run submission-wrap --device 0:0", "never returned",
                  "kernel void take_128", "| OS |", "| CPU |", "OpenCL loader", "Package ocl-icd-libopencl1", "| Watchdog |", "RUSTICL_DEBUG", "counts submissions in 32 bits"]:
        assert words in ticket
    assert "hunter2" not in ticket + (here.folder / "t.json").read_text()
    for name, _fence, content in re.findall(r"^`([\w.]+)`\n\n(`{3,})cpp\n(.*?)^\2$", ticket, re.S | re.M):
        (here.folder / name).write_text(content)
    here.execute(["sh", "-c", "c++ *.cpp -lOpenCL -pthread"])
    assert here.execute(["./a.out"], status=1).stdout.endswith("outcome: hang in clEnqueueWriteBuffer\n")
    (here.vendors / "0-wrap.icd").unlink()
    assert here.run("report", "t.json", "--format", "markdown").stdout == ticket


def test_a_planted_fault_is_no_reason_for_a_ticket(machine):
    here = machine("nvidia")
    ticket = here.run("run", "oob-write", "--yes", "--kernel-log", here.log, "--format", "markdown").stdout
    assert "no reason for a ticket" in ticket and "Where to report" not in ticket and "MMU Fault" in ticket


def test_the_tracker_follows_the_platform(machine):
    here = machine("broken")
    here.run("run", "sanity", "--report", "r.json", status=1)
    saved = (here.folder / "r.json").read_text()
    for platform, words in [("NVIDIA CUDA", "nvidia-bug-report.sh"), ("Intel(R) OpenCL Graphics", "intel/compute-runtime"), ("rusticl", "inxi"), ("AMD Accelerated", "ROCm/TheRock/issues")]:
        assert words in here.run("report", "-", "--format", "markdown", input=saved.replace("Simulated broken", platform)).stdout
    on_cpu = saved.replace("Simulated broken", "Intel(R) OpenCL").replace('"type": "gpu"', '"type": "cpu"')
    assert "intel/llvm/issues" in here.run("report", "-", "--format", "markdown", input=on_cpu).stdout


def test_a_drivers_strings_stay_text_once_rendered(machine):
    ticket = machine("odd-strings").run("probe", "--quick", "--yes", "--format", "markdown").stdout
    html = subprocess.run(["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink"], input=ticket, capture_output=True, text=True, check=True).stdout
    assert "<td>a|b `c` &lt;img src=x&gt; \\x1b[2J\\xff [x](y) @<!-- -->all # z</td>" in html
    assert "<img" not in html and 'href="y"' not in html and "@all" not in html and html.count("<h1>") == 1


def test_private_details_are_removed_unless_kept(machine):
    here = machine("nvidia")
    here.env.update(HOME=str(here.folder), USER="lovelace", LD_LIBRARY_PATH="/data/lovelace/lib")
    for flags, kept in [([], False), (["--keep-private"], True)]:
        output = here.run("run", "sanity", "--format", "json", *flags).stdout
        assert [secret in output for secret in ("lovelace", str(here.folder), "11111111-2222")] == [kept] * 3


def test_one_lost_report_loses_nothing_else(machine):
    here = machine("nvidia")
    (here.folder / "gone").mkdir()
    process = here.start("run", "long-kernel", "--yes", "--report", "gone/a.json", "--report", "b.json")
    eventually(lambda: list(here.folder.glob("state/cldiag/running-*")))
    (here.folder / "gone").rmdir()
    output, errors = process.communicate(timeout=60)
    assert process.returncode == 4 and "gone/a.json" in errors and "long-kernel: ok" in output
    assert load_report((here.folder / "b.json").read_text())["results"][0]["outcome"] == "ok"
    assert not list(here.folder.glob("*.part"))


def test_a_saved_report_opens_with_no_driver_and_as_powershell_saves_it(machine):
    here = machine()
    (here.folder / "wide.json").write_bytes(H100.read_text().replace("\n", "\r\n").encode("utf-16"))
    assert here.report("report", "wide.json", "--keep-private") == load_report(H100.read_text())
    assert "-36 from clFinish" in here.run("report", H100).stdout
    assert "would replace" in here.run("report", "wide.json", "--report", "wide.json", status=2).stderr
    assert "holds no report" in here.run("report", "vendors", status=2).stderr


def test_against_shows_the_changes(machine):
    here = machine("intel")
    here.run("run", "oob-read", "--yes", "--report", "new.json")
    changes = {change["subject"]: change for change in here.report("report", "new.json", "--against", H100)["changes"]}
    assert "-36 from clFinish" in changes["0:0 oob-read"]["before"] and "a new context works" in changes["0:0 oob-read"]["after"]
    assert "Nothing changed" in here.run("report", H100, "--against", H100).stdout


@pytest.mark.parametrize("spelling, code", [(["-36"], -36), (["out", "of", "resources"], -5), (["0xffffffdc"], -36), (["-9999"], -9999), (["clFinish failed: -5"], -5)])
def test_explain_a_code(machine, spelling, code):
    (result,) = machine().report("explain", *spelling)["results"]
    assert (result["first_error"]["code"], cause(result)) == (code, "kernel-out-of-bounds")
    assert any(line.startswith("NVIDIA") for line in result["meaning"])
    assert all(finding["confidence"] != "certain" for finding in result["findings"])


def test_explain_a_log(machine):
    here = machine()
    (result,) = here.report("explain", "-", "--with", H100, input="hello\nclEnqueueNDRangeKernel failed: -5\n")["results"]
    assert result["first_error"] == {"call": "clEnqueueNDRangeKernel", "code": -5, "line": 2}
    assert [match["name"] for match in result["matches"]] == ["oversized-work-group", "local-memory"]
    (result,) = here.report("explain", "-", input="[ 9.1] NVRM: Xid (PCI:0000:01:00): 79, GPU has fallen off the bus.\n")["results"]
    assert cause(result) == "hardware-fault" and "first_error" not in result
    assert here.report("explain", "-", input="all is well\n")["results"][0]["findings"] == []


@pytest.mark.parametrize("subject, words", [("missing.log", "neither"), ("/bin/sh", "binary"), (H100, "cldiag report"), (".", "Is a directory"),
                                            ("/dev/zero", "binary"), ("/dev/urandom", "binary")])
def test_explain_refuses(machine, subject, words):
    assert words in machine().run("explain", subject, status=2).stderr


def test_explain_refuses_endless_standard_input(machine):
    with open("/dev/zero", "rb") as zeros:
        assert "binary data" in machine().run("explain", "-", stdin=zeros, status=2).stderr


def test_explain_says_whose_fault_a_kernel_log_holds(machine):
    log = "NVRM: Xid (PCI:0000:01:00): 94, pid=77, name=trainer, Ch 00000008\n"
    (result,) = machine().report("explain", "-", input=log)["results"]
    assert "trainer (process 77)" in result["notes"][0]


@pytest.mark.parametrize("subject, command", [
    ("-36", "watch --all -- PROGRAM"), ("-1001", "doctor -- PROGRAM"), ("/dev/null", "watch --all -- PROGRAM"),
    (SOURCE / "tests/data/crashes/gdb-kernel.txt", "watch --all -- PROGRAM")])
def test_explain_ends_with_the_command_to_run_next(machine, subject, command):
    here = machine()
    assert here.run("explain", subject).stdout.endswith(f"Run this next: cldiag {command}\n")
    assert here.report("explain", subject)["results"][0]["next_command"] == f"cldiag {command}"


def test_explain_names_the_kernel_in_a_backtrace(machine):
    (result,) = machine().report("explain", SOURCE / "tests/data/crashes/jvm-kernel.txt")["results"]
    assert (result["outcome"], result["findings"][0]["kernel"]) == ("crash", "scatter")
