"""The manual and the completions keep step with the program."""

import json
import re
import subprocess

import pytest
from conftest import CLDIAG, SOURCE

COMMANDS = ["devices", "list", "probe", "run", "watch", "explain", "doctor", "report", "export", "record",
            "replay", "reduce", "hunt"]


def output(*command):
    return subprocess.check_output(command, text=True)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_the_man_page_every_option(command):
    options, examples = output(CLDIAG, command, "--help").split("Examples:")
    manual = (SOURCE / "docs/cldiag.1").read_text().replace("\\-", "-")
    assert f"cldiag {command}" in examples
    assert [option for option in re.findall(r"--[a-z][a-z-]+", options) if option not in manual] == []


def test_the_docs_name_every_reproducer_and_cause():
    reproducers = [one["name"] for one in json.loads(output(CLDIAG, "list", "--format", "json"))["reproducers"]]
    causes = json.loads((SOURCE / "docs/report.schema.json").read_text())["$defs"]["cause"]["enum"]
    defects = {folder.name for folder in (SOURCE / "defects").iterdir()}
    assert defects < set(reproducers)
    for names, page in [(set(reproducers) - defects, "reproducers.md"), (causes, "causes.md")]:
        assert [name for name in names if f"`{name}`" not in (SOURCE / "docs" / page).read_text()] == []


@pytest.mark.parametrize("line, expected", [("", sorted(COMMANDS)), ("--v", ["--version"]), ("run -y oob-w", ["oob-write"]), ("probe --device ", []), ("watch -- sh ec", []),
                                            ("run oob", ["oob-write", "oob-read"]), ("watch --bo", ["--bounds"]),
                                            ("run long-kernel --set ", ["seconds="]), ("probe --format m", ["markdown"])])
def test_bash_completion(line, expected):
    script = f'. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _cldiag "$1"; echo "${{COMPREPLY[@]}}"'
    assert output("bash", "-c", script, SOURCE / "scripts/completion/cldiag.bash", CLDIAG, *line.split(" ")).split() == expected


def test_zsh_completion():
    script = 'compadd() { echo "$@" }; words=("$1" run ""); CURRENT=3; () { . "$2" } "$1" "$0"'
    assert "oob-write" in output("zsh", "-c", script.replace('"$0"', '"$2"'), "zsh", CLDIAG, SOURCE / "scripts/completion/cldiag.zsh").split()


def test_the_docs_list_every_recorded_variable():
    variables = re.findall(r'"(\w+)"', (SOURCE / "src/system/ticket_facts.cpp").read_text().split("recorded_variables[]")[1].split("};")[0])
    page = (SOURCE / "docs/report-format.md").read_text()
    assert len(variables) > 20 and [name for name in variables if f"`{name}`" not in page] == []


def test_without_a_loader(machine):
    """A library of that name that cannot be loaded stands in for none at all."""
    here = machine("nvidia")
    (here.folder / "libOpenCL.so.1").write_text("")
    here.env["LD_LIBRARY_PATH"] = str(here.folder)
    assert "ocl-icd-libopencl1" in here.run("probe", status=3).stderr
    assert [result["name"] for result in here.report("doctor", status=1)["results"] if result["findings"]] == ["loader"]
    here.run("explain", "-5", "--report", "r.json")
    assert "CL_OUT_OF_RESOURCES" in here.run("report", "r.json").stdout
