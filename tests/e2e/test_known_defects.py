"""The table of known defects, and the hunt for new ones."""

import re
import shutil

import pytest
from conftest import BUILD, DEFECTS, REAL, SOURCE, cause, example, load_report
from test_capture import standalone

OCLGRIND = "/usr/lib/oclgrind/liboclgrind-rt-icd.so"


def with_oclgrind(machine):
    here = machine()
    (here.vendors / "0-oclgrind.icd").write_text(OCLGRIND)
    return here


def was_seen(name, device):
    return any(one["platform"] == device["platform"] and device["driver"].startswith(one["version"])
               for one in DEFECTS[name]["seen_on"])


@pytest.mark.parametrize("driver", ["gpu"] if REAL["gpu"] else ["pocl", "rusticl", "oclgrind"])
def test_each_defect_shows_on_just_the_drivers_that_it_names(machine, driver):
    here = with_oclgrind(machine) if driver == "oclgrind" else machine(driver)
    for name in DEFECTS:
        done = here.run("run", name, "--yes", "--format", "json", status=None)
        report = load_report(done.stdout)
        (result,) = report["results"]
        shows = was_seen(name, report["devices"][0])
        assert (name, done.returncode, [one["known"] for one in result["findings"]]) == (name, shows, [name] * shows)


@pytest.mark.parametrize("name", DEFECTS)
def test_each_defects_program_is_correct_and_has_the_right_results(machine, name):
    here = machine("pocl") if DEFECTS[name]["seen_on"][0]["platform"] == "Oclgrind" else with_oclgrind(machine)
    result = here.report("replay", SOURCE / "defects" / name, "--repeat", "1")["results"][0]
    counts = result["measurements"]
    assert counts["results"] == counts["same_results"] > 0 and "not known to be clean" not in str(result)
    here.run("export", name, "out")
    standalone(here, here.folder / "out")


def test_list_export_and_doctor_cover_them(machine):
    here = machine("pocl", "rusticl")
    assert set(DEFECTS) <= {one["name"] for one in here.report("list")["reproducers"]}
    assert "flag-after-barrier" in here.run("doctor").stdout
    assert "no parameters" in here.run("run", "long-loop", "--set", "a=1", status=2).stderr
    here.run("export", "long-loop", "out")
    assert "expected" in standalone(here, here.folder / "out", status=1)[1]
    standalone(here, here.folder / "out", "Portable")


def test_watch_names_the_known_defect_that_ends_a_program(machine):
    result, _ = machine("pocl").watch(example("random_commands"), 3, 300, status=139)
    (finding,) = result["findings"]
    assert (finding["cause"], finding["confidence"], finding["known"]) == (
        "driver-defect", "likely", "rectangle-of-sub-buffer")
    assert "random_commands.cpp" in finding["site"] and "parent buffer" in finding["advice"][0]


@pytest.mark.skipif(not REAL["gpu"], reason="it needs NVIDIA's driver 580.178")
@pytest.mark.parametrize("variant, name", [("migrated-part", "migrated-sub-buffer"),
                                           ("part-inside-part", "overlapping-sub-buffers")])
@pytest.mark.parametrize("flags, status", [([], 1), (["--no-guards"], 139)])
def test_watch_names_a_defect_that_its_guard_zones_hide(machine, variant, name, flags, status):
    result, _ = machine("gpu").watch(example("whole_runs"), variant, flags=flags, status=status)
    assert [one.get("known") for one in result["findings"]] == [name]


def hunt(here, *flags, folder="found", status=0):
    (result,) = here.report("hunt", folder, *flags, status=status)["results"]
    return result


def test_generated_programs_are_right_on_oclgrind(machine):
    result = hunt(with_oclgrind(machine), "--programs", "90", "--seed", "5")
    assert all("known" in one for one in result["findings"]) and result["measurements"]["programs"] >= 80


def test_a_hunt_reduces_a_real_miscompilation_that_the_other_commands_accept(machine):
    here = machine("rusticl")
    result = hunt(here, "--ignore-known", "--only", "kernels", "--programs", "2", status=1)
    finding = result["findings"][0]
    folder = here.folder / finding["folder"]
    assert finding["cause"] == "driver-defect" and "Oclgrind gives the expected" in " ".join(finding["evidence"])
    assert len((folder / "program-1.cl").read_text().splitlines()) <= 30
    assert "Where to report" in (folder / "ticket.md").read_text()
    assert "has the results of seed 1 already" in here.run("hunt", "found", status=2).stderr
    both = machine("rusticl", "pocl")
    shutil.copytree(folder, both.folder / "small")
    assert cause(both.report("replay", "small", "--repeat", "1", status=1)["results"][0]) == "driver-defect"


def test_known_defects_are_named_and_steered_round(machine):
    result = hunt(machine("pocl"), "--only", "commands", "--programs", "12")
    assert "rectangle-of-sub-buffer" in [one["known"] for one in result["findings"]]
    assert result["measurements"]["programs"] == 12


def test_shards_that_find_one_cause_merge_into_one_finding(machine):
    here = machine("pocl")
    here.env.update(OPENCL_LAYERS=str(BUILD / "tests/simulated/libplanted_defects.so"), SIM_DEFECT="short-copy")
    for rank in "01":
        here.env["SLURM_PROCID"] = rank
        found = hunt(here, "--only", "commands", "--programs", "6", status=1)["findings"][0]
        assert re.search(rf"seed-{int(rank) + 1}-", found["folder"])
    (merged,) = here.report("report", "found")["results"]
    assert [one["process_count"] for one in merged["findings"] if "folder" in one] == [2]


def test_a_hunt_asks_before_it_uses_a_display_gpu(machine):
    assert "--yes" in " ".join(hunt(machine("watchdog"), status=3)["notes"])
