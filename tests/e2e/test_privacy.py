"""A report is safe to post unread, whichever command made it."""

import json
import pty
import shutil

import pytest
from conftest import SOURCE, cause, example, load_report, shown_until

FILES = ["t.md", "t.json", "t.sarif", "t.xml"]
SAVE = [word for name in FILES for word in ("--report", name)]
HASH = "5f4dcc3b5aa765d61d8327deb882cf99"
SECRETS = ["hunter2", "swordfish", "opensesame", "letmein", HASH, "from-a-file", "lovelace"]
SCRIPT = 'echo from-a-file >&2; echo "clFinish failed for $* $X" >&2; exec "$0" "$@"'
COMMAND = ["env", "X=letmein", "sh", "-c", SCRIPT, example("one_byte_buffer"), "-p", "hunter2", "-pswordfish",
           "--key=opensesame", HASH, "--input", "LOVELACE.dat", "in.dat"]


def leaks(text):
    return [secret for secret in SECRETS if secret in text.lower()]


def saved(here):
    return "".join((here.folder / name).read_text() for name in FILES)


@pytest.fixture
def here(machine):
    here = machine("nvidia")
    here.env.update(USER="lovelace", POCL_EXTRA_BUILD_FLAGS="-g -DKEY=letmein")
    for name in ["in.dat", "LOVELACE.dat"]:
        (here.folder / name).touch()
    return here


def test_a_watched_run_keeps_options_files_and_lines_about_opencl(here, machine):
    done = here.run("watch", *SAVE, "--report-dir", "job", "--", *COMMAND, status=1)
    assert leaks(saved(here) + next((here.folder / "job").iterdir()).read_text()) == []
    (result,) = load_report((here.folder / "t.json").read_text())["results"]
    assert cause(result) == "kernel-out-of-bounds" and result["observed"]["output"][1].startswith("clFinish failed for")
    assert result["findings"][0]["processes"][0]["command"].endswith(
        "one_byte_buffer -p '<removed>' '-p<removed>' '--key=<removed>' '<removed>' --input <user>.dat in.dat")
    assert done.stderr.splitlines()[-1].startswith("cldiag: private details were removed from t.md, t.json")
    # The maintainer's machine has none of the files.
    ticket = machine().run("report", here.folder / "t.json", "--format", "markdown").stdout
    assert ticket == (here.folder / "t.md").read_text()


def test_keep_private_keeps_all_until_the_report_is_opened_without_it(here):
    done = here.run("watch", "--keep-private", "--report", "all.json", "--report-dir", "job", "--", *COMMAND, status=1)
    assert leaks((here.folder / "all.json").read_text()) == SECRETS and "before you post it" in done.stderr
    for source in [["all.json"], ["job"], [SOURCE / "tests/data/reports/schema-1-run.json", "--against", "all.json"]]:
        printed = [here.run("report", *source, *SAVE, "-v", "--format", form).stdout for form in ["text", "json"]]
        assert leaks(saved(here) + "".join(printed)) == []


def test_a_terminal_shows_whole_commands_while_the_file_stays_safe(here):
    screen, terminal = pty.openpty()
    process = here.start("watch", *SAVE, "--", example("one_byte_buffer"), "hunter2", stderr=terminal)
    shown = shown_until(screen, "private details")
    assert process.wait(60) == 1 and "hunter2" in shown and leaks(saved(here)) == []


def test_doctor_keeps_no_secret_of_a_program_that_fails_while_it_lists_the_platforms(here):
    here.run("doctor", *SAVE, "--", *COMMAND, status=None)
    assert leaks(saved(here)) == []
    report = json.loads((here.folder / "t.json").read_text())
    evidence = ["It ended.", "It printed: from-a-file", "It printed: clGetPlatformIDs failed for hunter2"]
    report["command_line"] = "cldiag doctor -- app hunter2"
    report["results"] = [{"name": "program", "outcome": "crash", "findings": [
        {"cause": "broken-installation", "confidence": "likely", "evidence": evidence, "advice": []}]}]
    assert here.report("report", "-", input=json.dumps(report))["results"][0]["findings"][0]["evidence"] == [
        "It ended.", "It printed: <removed>", "It printed: clGetPlatformIDs failed for <removed>"]


@pytest.mark.parametrize("subject", [["app.log"], ["hunter2: clFinish failed: -36"], ["hunter2", "clFinish:", "-36"]])
def test_explain_keeps_only_what_it_read_from_a_log_or_a_message(here, subject):
    shutil.copy(SOURCE / "tests/data/crashes/gdb-kernel.txt", here.folder / "app.log")
    with open(here.folder / "app.log", "a") as log:
        log.write("Starting program: ./app -p hunter2\nswordfish: clFinish failed: -36\n")
    report = here.report("explain", *SAVE, *subject)
    assert leaks(saved(here)) == [] and report["results"][0]["first_error"]["code"] == -36
    assert ("app.log" in report["command_line"]) == (subject == ["app.log"])
