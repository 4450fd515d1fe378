"""The table of known defects, and the hunt for new ones."""

import re
import shutil

import pytest
from conftest import BUILD, DEFECTS, REAL, SOURCE, cause, example, load_report, slow
from driver_oracle import OCLGRIND
from test_capture import standalone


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
    report = here.report("hunt", "found", "--programs", "1", "--only", "straight-kernels", "--yes")
    shown = [one["known"] for one in report["results"][0]["findings"]]
    assert shown == [name for name in DEFECTS if was_seen(name, report["devices"][0])]
    clean = next(name for name in DEFECTS if name not in shown)
    assert [one["known"] for one in here.result(shown[0], status=1)["findings"]] == shown[:1]
    assert here.result(clean)["outcome"] == "ok"


def test_a_defect_shows_on_a_platform_on_which_it_was_never_seen(machine):
    """Such defects first share one process."""
    here = with_oclgrind(machine)
    here.env.update(OPENCL_LAYERS=str(BUILD / "tests/simulated/libplanted_defects.so"),
                    SIM_DEFECT="other-platform-name")
    report = here.report("hunt", "found", "--programs", "1", "--only", "straight-kernels")
    device = {**report["devices"][0], "platform": "Oclgrind"}
    assert report["devices"][0]["platform"] == "unheard of"
    assert [one["known"] for one in report["results"][0]["findings"]] == [name for name in DEFECTS
                                                                          if was_seen(name, device)]


@pytest.mark.parametrize("name", DEFECTS)
def test_each_defects_program_is_correct_and_has_the_right_results(machine, name):
    platforms = {one["platform"] for one in DEFECTS[name]["seen_on"]}
    here = machine("pocl") if "Oclgrind" in platforms else with_oclgrind(machine)
    # Only PoCL 7.1 and Intel's runtime were seen to give this one's last result.
    wrong = int(name == "map-count-of-sub-buffer")
    result = here.report("replay", SOURCE / "defects" / name, "--repeat", "1", status=wrong)["results"][0]
    counts = result["measurements"]
    assert counts["results"] - wrong == counts["same_results"] > 0 and "not known to be clean" not in str(result)
    here.run("export", name, "out")
    standalone(here, here.folder / "out", status=wrong)


def test_list_export_and_doctor_cover_them(machine):
    here = machine("pocl", "rusticl")
    assert set(DEFECTS) <= {one["name"] for one in here.report("list")["reproducers"]}
    assert "flag-after-barrier" in here.run("doctor").stdout
    assert "no parameters" in here.run("run", "long-loop", "--set", "a=1", status=2).stderr
    here.run("export", "long-loop", "out")
    assert "expected" in standalone(here, here.folder / "out", status=1)[1]
    standalone(here, here.folder / "out", "Portable")


@pytest.mark.parametrize("log, name", [
    ("#2 0x7f01 in clFinish () from /usr/lib/libnvidia-opencl.so.580.178.04", "migrated-sub-buffer"),
    ("#2 0x7f01 in clFinish () from /usr/lib/libnvidia-opencl.so.580.17", None),
    ("  Platform Version   OpenCL 3.0 PoCL 3.1+debian  Linux", "flag-after-barrier"),
    ("  Platform Name   rusticl\n  Driver Version   22.3.6", "long-loop"),
    ("  Platform Name   rusticl\n  Platform Name   Clover\n  Driver Version   22.3.6", None),
    ("Device: Oclgrind 21.10", "mad-sat-of-long")])
def test_explain_names_the_defects_of_the_driver_in_a_log(machine, log, name):
    (result,) = machine().report("explain", "-", input=f"{log}\nclFinish failed: -36\n")["results"]
    notes = [note for note in result.get("notes", []) if "defects were seen" in note]
    assert [name in note for note in notes] == ([True] if name else []) and cause(result) != "driver-defect"


def test_explain_gives_the_workaround_for_a_defect_that_a_probe_saw(machine):
    here = machine("pocl")
    here.run("run", "image-to-sub-buffer", "--report", "seen.json", status=1)
    assert DEFECTS["image-to-sub-buffer"]["workaround"] in " ".join(here.run("explain", "-5", "--with",
                                                                             "seen.json").stdout.split())


def test_the_ticket_for_a_crash_in_a_driver_has_its_stack(machine):
    here = machine("pocl")
    here.run("run", "image-to-sub-buffer", "--report", "ticket.md", status=1)
    assert "libpocl" in (here.folder / "ticket.md").read_text().split("Backtrace")[1].split("</details>")[0]


def test_the_trial_of_guard_zones_is_silent_on_oclgrind(machine):
    done = with_oclgrind(machine).run("watch", "--", example("late_overrun"), status=1)
    assert "kernel-out-of-bounds" in done.stderr and "Invalid write" not in done.stderr


def test_a_programs_callback_gets_oclgrinds_message_under_watch(machine):
    here = with_oclgrind(machine)
    here.run("watch", "--report", "watched.json", "--", *here.command, "run", "rotation-by-shifts", "--report",
             "run.json", status=1)
    assert load_report((here.folder / "run.json").read_text())["results"][0]["outcome"] == "error"


def test_watch_names_the_known_defect_that_ends_a_program(machine):
    result, _ = machine("pocl").watch(example("random_commands"), 3, 300, status=139)
    (finding,) = result["findings"]
    assert (finding["cause"], finding["confidence"], finding["known"]) == (
        "driver-defect", "likely", "rectangle-of-sub-buffer")
    assert "random_commands.cpp" in finding["site"] and "parent buffer" in finding["advice"][0]


@pytest.mark.parametrize("driver, waits, name", [("pocl", False, "exit-during-launch"),
                                                 ("rusticl", True, "finish-after-flush")])
def test_watch_names_the_known_defect_behind_a_crash_at_the_exit(machine, driver, waits, name):
    here = machine(driver)
    here.env.update(POCL_KERNEL_CACHE="0", MESA_SHADER_CACHE_DISABLE="true")
    here.run("export", "exit-during-launch", "out")
    main = here.folder / "out/main.c"
    if waits:
        main.write_text(main.read_text().replace("CHECK(clReleaseKernel", "clFlush(queue1), clFinish(queue1);\n"
                                                 "CHECK(clReleaseKernel"))
    here.execute(["cc", main, "-lOpenCL", "-lm", "-o", "out/repro"])
    for _ in range(10):
        result, _ = here.watch("sh", "-c", "cd out && exec ./repro", flags=["--no-guards"], status=None)
        if result["findings"]:
            break
    assert [(one["known"], one["confidence"]) for one in result["findings"] if "known" in one] == [(name, "possible")]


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


@pytest.mark.parametrize("kind", ["straight-kernels", "commands"])
def test_generated_programs_keep_their_right_results_under_all_checks(machine, kind):
    here = machine("pocl")
    hunted = [*here.command, "hunt", "found", "--only", kind, "--programs", "4", "--seed", "7", "--timeout", "100"]
    result, _ = here.watch(*hunted, "--ignore-known" if kind != "commands" else "--yes", flags=["--all"], status=None)
    (own,) = load_report((here.folder / "found/seed-7.json").read_text())["results"]
    assert own["measurements"]["programs"] == 4 and all("known" in one for one in own["findings"])
    assert all(one["checked"] for one in result["kernels"])
    assert all(one["cause"] == "driver-defect" or "was exiting" in one["evidence"][0] for one in result["findings"])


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


@slow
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
