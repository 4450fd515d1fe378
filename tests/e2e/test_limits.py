"""Each input is read whole or refused with its limit, in little memory."""

import json
import os
import resource
import shutil

import pytest
from conftest import CLDIAG, SOURCE, by_name, example

SAMPLE = SOURCE / "tests/data/reports/schema-1-watch-bounds.json"
MIB = 1 << 20


def capped(here, script, status=2, mebibytes=200):
    """Runs a line of bash in which $0 is cldiag, and returns what it printed on standard error."""
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (mebibytes * MIB, mebibytes * MIB))
    return here.execute(["bash", "-c", script, CLDIAG], status, preexec_fn=cap).stderr


@pytest.mark.parametrize("source, words", [
    ("/dev/zero", "binary"), ("/dev/urandom", "binary"), (".", "Is a directory"), ("<(yes '*:k')", "limit of 16 MiB"),
    ("huge", "limit of 16 MiB"), ("<(yes '*:k' | head -500001)", "limit of 500,000 suppressions"),
    ("<(printf '*:k' | iconv -t UTF-16LE)", "without a byte order mark")])
def test_suppressions_are_refused_before_the_program_starts(machine, source, words):
    here = machine()
    error = capped(here, f'truncate -s 20G huge; "$0" watch --suppress {source} -- touch ran')
    assert words in error and not (here.folder / "ran").exists()


def test_a_suppression_file_at_the_limit_is_read_to_its_end_even_from_a_pipe(machine):
    here = machine("nvidia")
    last = "\n*:copy_table"
    (here.folder / "s").write_text(("#" * 1023 + "\n") * (16 * 1024 - 1) + last.rjust(1024))
    script = f'"$0" watch --suppress <(cat s) -- {example("one_byte_buffer")}'
    assert "Suppressed by *:copy_table" in here.execute(["bash", "-c", script, CLDIAG], None).stderr
    assert "limit of 16 MiB" in capped(here, 'echo >>s; "$0" watch --suppress s -- true')


@pytest.mark.parametrize("use", ["report {}", f"report {SAMPLE} --against {{}}", "explain -36 --with {}"])
@pytest.mark.parametrize("source, words", [
    ("/dev/zero", "binary"), ("<(yes)", "not JSON"), ("huge", "limit of 256 MiB"),
    ("<(yes '[' | head -100000)", "more than 32 levels")])
def test_a_saved_report_is_refused(machine, use, source, words):
    assert words in capped(machine(), 'truncate -s 20G huge; "$0" ' + use.format(source))


def test_json_that_would_fill_the_memory_is_refused(machine):
    here = machine()
    assert "1,000,000 items" in capped(here, '(echo [; yes {}, | head -1000001) | "$0" report -')
    assert "too large for the memory" in capped(here, 'yes [ | "$0" report -')
    assert "limit of 256 MiB" in capped(here, 'yes [ | "$0" report -', mebibytes=600)


def test_a_merged_report_of_more_than_16_mib_opens_whole(machine):
    here = machine()
    (here.folder / "job").mkdir()
    sample = SAMPLE.read_text().replace("The driver reported no error.", "x" * 60_000, 1)
    for number in range(310):
        (here.folder / f"job/{number}.json").write_text(sample.replace("scatter", f"scatter_{number % 300}"))
    here.run("report", "job", "--keep-private", "--report", "merged.json", "--format", "markdown")
    merged = (here.folder / "merged.json").read_text()
    assert len(merged) > 16 * MIB
    findings = json.loads(merged)["results"][0]["findings"]
    assert sorted(finding["process_count"] for finding in findings) == [1] * 290 + [2] * 10
    assert here.run("report", "-", "--keep-private", "--format", "json", input=merged).stdout == merged


def test_a_folder_that_cannot_be_listed_to_its_end_is_not_merged_in_part(machine):
    here = machine()
    (here.folder / "job").joinpath(*["d"] * 40).mkdir(parents=True)
    shutil.copy(SAMPLE, here.folder / "job")
    assert "cannot list job/d/d" in capped(here, 'ulimit -n 20; "$0" report job')


def test_an_odd_icd_file_is_a_finding_and_hides_no_other_driver(machine):
    here = machine("nvidia")
    (here.vendors / "long.icd").write_text("\n" * 70_000 + "libpocl.so.2\n")
    (here.vendors / "zero.icd").symlink_to("/dev/zero")
    os.mkfifo(here.vendors / "pipe.icd")
    output = here.run("devices").stdout
    assert "Simulated" in output and "limit of 64 KiB" in " ".join(output.split())
    (here.vendors / "pipe.icd").unlink()
    checks = by_name(here.report("doctor", status=1))
    assert "limit of 64 KiB" in checks["driver long.icd"]["findings"][0]["evidence"][0]
    assert "not a regular file" in checks["driver zero.icd"]["findings"][0]["evidence"][0]


@pytest.mark.parametrize("arguments, words", [
    ("watch --kernel-log /dev/zero -- true", "not a regular file"), ("watch --kernel-log . -- true", "not a regular"),
    ("watch --timeout 1e300 -- true", "up to 1e9"), ("watch --build-limit nan -- true", "--build-limit"),
    ("replay c --tolerance nan", "--tolerance"), ("reduce c d --budget nan", "--budget"),
    ("probe --repeat 99999999999", "--repeat"), ("watch --capture c --launch 1e30 -- true", "--launch")])
def test_an_option_out_of_range_is_refused(machine, arguments, words):
    assert words in capped(machine(), '"$0" ' + arguments)


def test_a_log_has_no_limit(machine):
    log = "(head -c 80M /dev/zero | tr '\\0' x; echo ' clFinish: -36')"
    assert "CL_INVALID_COMMAND_QUEUE" in capped(machine(), log + ' | "$0" explain - >&2', status=0, mebibytes=60)


def test_a_source_file_that_is_too_large_to_search_is_named(machine):
    here = machine("pocl")
    with open(here.folder / "generated.cl", "w") as file:
        file.truncate(16 * MIB + 1)
    result, _ = here.watch(example("late_overrun"), flags=["--bounds"], status=1)
    assert "The search for source files left out those above its limit of 16 MiB: generated.cl." in result["notes"]
