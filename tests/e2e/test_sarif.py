"""Every form of finding gives SARIF that GitHub accepts, and no failure is lost on the way."""

import json
import shutil

import pytest
from conftest import SOURCE, example
from github_rules import results_for_github

SAVED = SOURCE / "tests/data/reports"


def sarif_of(here, command, *arguments, status=0):
    here.run(command, "--report", "r.sarif", *arguments, status=status)
    return results_for_github(here.folder / "r.sarif")


def place(result):
    physical = result["locations"][0]["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


def save_run(path, findings=(), **keys):
    findings = [{"cause": "kernel-out-of-bounds", "confidence": "certain", "evidence": [], "advice": [], **finding}
                for finding in findings]
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"schema": 1, "command": "watch", "system": {}, "devices": [], "results": [
        {"name": "watch", "outcome": "silent", "findings": findings, **keys}]}))
    return path


@pytest.mark.parametrize("saved", sorted(SAVED.iterdir()), ids=lambda path: path.stem)
def test_each_finding_of_each_command_is_a_result(machine, saved):
    """These have a crash, a hang, a refused call and a kernel's line, none of them with a file."""
    causes = [finding["cause"] for result in json.loads(saved.read_text())["results"] for finding in result["findings"]]
    assert [result["ruleId"] for result in sarif_of(machine(), "report", saved)] == causes


def test_a_planted_fault_is_only_a_note(machine):
    assert {result["level"] for result in sarif_of(machine(), "report", SAVED / "schema-1-probe-h100.json")} == {"note"}


def test_a_host_call_lies_in_its_source_or_else_in_its_program(machine):
    here = machine("pocl")
    shutil.copytree(SOURCE / "tests/examples/kernels", here.folder / "kernels")
    shutil.copy(SOURCE / "tests/examples/suite_case.cpp", here.folder)
    (with_lines,) = sarif_of(here, "watch", "--", example("suite_case"), "short-array", status=1)
    assert place(with_lines)[0] == "suite_case.cpp" and "no known line" not in with_lines["message"]["text"]
    here.execute(["strip", "-o", "my app", example("suite_case")])
    (stripped,) = sarif_of(here, "watch", "--", "./my app", "short-array", status=1)
    assert place(stripped) == ("my%20app", 1) and "no known line" in stripped["message"]["text"]


def test_a_replay_has_its_finding(machine):
    here = machine("pocl")
    here.run("watch", "--capture", "c", "--", example("late_overrun"), status=1)
    assert [result["ruleId"] for result in sarif_of(here, "replay", "c", "--repeat", 1, status=1)] == [
        "kernel-out-of-bounds"]


def test_a_line_has_the_fingerprint_that_the_upload_action_computes(machine):
    """The values are those of the action's own test."""
    here = machine()
    (here.folder / "k.cl").write_bytes(b" a\r\nb\n  \t\tc\r d")
    findings = [{"path": "k.cl", "path_line": line, "line": line} for line in [1, 2, 3, 4, 4]]
    findings += [{"path": "../k.cl", "path_line": 1, "other_path": "/k.cl", "other_path_line": 1}]
    results = sarif_of(here, "report", save_run(here.folder / "r.json", findings))
    assert [result["partialFingerprints"]["primaryLocationLineHash"] for result in results[:4]] == [
        "271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1", "a23a3dc5e078b07b:1"]
    assert [place(result) for result in results[4:]] == [("k.cl", 4), ("no-source-file", 1)]


def test_a_merged_job_shows_what_failed_what_is_suppressed_and_what_is_missing(machine):
    here = machine()
    (here.folder / "CMakeLists.txt").touch()
    known = {"cause": "kernel-data-race", "confidence": "certain", "evidence": [], "advice": [], "suppression": "*:*"}
    save_run(here.folder / "job/1.json", [{"kernel": "a"}], suppressed=[known])
    save_run(here.folder / "job/2.json", outcome="skipped", reason="it was killed")
    save_run(here.folder / "job/3.json", unchecked="b went unchecked")
    results = sarif_of(here, "report", "job")
    assert [(result["ruleId"], result["level"], len(result["suppressions"])) for result in results] == [
        ("kernel-out-of-bounds", "error", 0), ("kernel-data-race", "note", 1), ("incomplete-run", "error", 0)]
    assert "b went unchecked; 1 run gave no result" in results[2]["message"]["text"]
    assert {place(result) for result in results} == {("CMakeLists.txt", 1)}


@pytest.mark.parametrize("command", [["watch", "--", "true"], ["probe"]])
def test_a_run_that_saw_nothing_is_not_taken_for_a_clean_one(machine, command):
    assert [result["ruleId"] for result in sarif_of(machine(), *command, status=3)] == ["incomplete-run"]


def test_more_findings_than_github_takes_are_counted_and_the_gravest_stay(machine):
    here = machine()
    findings = [{"kernel": f"k{number}", "confidence": "possible"} for number in range(25_000)] + [{"kernel": "last"}]
    results = sarif_of(here, "report", save_run(here.folder / "r.json", findings), "--keep-private")
    assert len(results) == 25_000 and results[0]["locations"][0]["logicalLocations"][0]["name"] == "last"
    assert "24,999 of 25,001 findings" in results[-1]["message"]["text"]
