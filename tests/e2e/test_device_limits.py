"""The checks leave a program all of its device's time and memory."""

import pytest
from conftest import BUILD, DRIVERS, cause, example

PROGRAM = example("device_limits")
LIMIT = 1.0  # Of the simulated watchdog. A kernel with race checks takes 100 times as long there.


def same_as_bare(here, *arguments, flags=()):
    result, output = here.watch(PROGRAM, *arguments, flags=flags)
    launches = here.folder / "launches.log"
    lines = [line.split() for line in launches.read_text().splitlines()] if launches.exists() else []
    assert (output, result["findings"]) == (here.execute([PROGRAM, *arguments]).stdout, [])
    assert "launch" not in output and "read 0" in output
    return result, [(float(seconds), float(share)) for form, seconds, share in lines if form == "checked"]


def test_without_regard_for_the_watchdog_the_checks_would_set_it_off(machine):
    result, _ = machine("watchdog").watch(PROGRAM, "churn", 400, flags=["--all", "--watchdog", 0], status=1)
    assert result["outcome"] == "error"


def test_a_long_launch_is_checked_in_parts(machine):
    result, checked = same_as_bare(machine("watchdog"), "churn", 400, flags=["--all"])
    assert result["kernels"] == [{"name": "churn", "checked": True}]
    assert max(checked)[0] < LIMIT / 4 and sum(share for _, share in checked) == pytest.approx(1, abs=1e-4)


def test_a_short_launch_is_checked_whole(machine):
    result, checked = same_as_bare(machine("watchdog"), "churn", 2, flags=["--all"])
    assert result["kernels"] == [{"name": "churn", "checked": True}] and [share for _, share in checked] == [1]


def test_each_launch_whose_time_depends_on_its_data_gets_the_checks_that_are_safe(machine):
    result, checked = same_as_bare(machine("watchdog"), "chase", 0, 8000, 600000, 0, flags=["--all"])
    assert len(checked) == 3 and max(checked)[0] < LIMIT / 4
    assert [(kernel["checked"], kernel.get("partly_checked")) for kernel in result["kernels"]] == [
        (False, True), (False, None)]
    assert all("watchdog" in kernel["reason"] for kernel in result["kernels"])


@pytest.mark.parametrize("driver, status", [("watchdog", 1), ("rocm", 134)])
def test_a_fault_in_a_trial_run_is_the_programs_and_the_report_says_how_to_check_it(machine, driver, status):
    result, _ = machine(driver).watch(PROGRAM, "chase", -1, flags=["--all"], status=status)
    (kernel,) = result["kernels"]
    assert (cause(result), result["launches"][0]["kernel"]) == ("kernel-out-of-bounds", "chase")
    assert not kernel["checked"] and "trial run" in kernel["reason"] and "--watchdog 0" in kernel["advice"]


def test_a_device_that_says_it_has_no_watchdog_gets_whole_launches(machine):
    here = machine("nvidia")
    assert same_as_bare(here, "chase", 8000, flags=["--all"])[0]["kernels"] == [{"name": "chase", "checked": True}]


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("arguments, limit", [(["churn", 4], 0.02), (["chase", 0, 0], 1000)], ids=["parts", "trial"])
def test_parts_and_trial_runs_change_no_result(machine, driver, arguments, limit):
    result, _ = same_as_bare(machine(driver), *arguments, flags=["--all", "--watchdog", limit])
    assert result["kernels"] == [{"name": arguments[0], "checked": True}]


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("index, expected", [(0, "kernel-data-race"), (65536, "kernel-out-of-bounds")])
def test_a_fault_is_found_across_parts(machine, driver, index, expected):
    result, _ = machine(driver).watch(PROGRAM, "churn", 4, index, flags=["--all", "--watchdog", 0.02], status=1)
    assert [(finding["cause"], finding["line"]) for finding in result["findings"]] == [(expected, 7)]


@pytest.mark.parametrize("driver, more", [("nvidia", 920), ("crowded", 660)])
def test_the_checks_memory_gives_way_to_the_programs(machine, driver, more):
    """The first has its 1 GiB. On the second, only the driver's refusal shows that memory is short."""
    result, _ = same_as_bare(machine(driver), "allocate-late", more, flags=["--all"])
    look_up = next(kernel for kernel in result["kernels"] if kernel["name"] == "look_up")
    assert look_up["partly_checked"] and "did not fit the device" in look_up["reason"]


@pytest.mark.parametrize("flags", [[], ["--all"]])
@pytest.mark.parametrize("driver, size", [("nvidia", 250), ("intel", 250)] + [(driver, 20) for driver in DRIVERS])
def test_a_program_works_through_more_data_than_the_device_holds(machine, driver, size, flags):
    same_as_bare(machine(driver), "work-through", size, flags=flags)


@pytest.mark.parametrize("count, size", [(20000, 64), (1000, 1300), (300, 4096)])
def test_guard_zones_take_no_more_than_their_buffers_and_a_mebibyte(machine, count, size):
    here = machine("crowded")
    here.watch(PROGRAM, "small-buffers", count, size, status=int(count > 5000))  # So many idle buffers are a leak.
    taken = sum(map(int, (here.folder / "buffers.log").read_text().split()))
    trials = 2 * 5120
    assert count * size < taken <= 2 * count * size + 2 ** 20 + trials


@pytest.mark.parametrize("driver", DRIVERS + ["nvidia"])
@pytest.mark.parametrize("size", [4, 64, 1300])
def test_the_last_of_many_small_buffers_still_has_a_zone(machine, driver, size):
    result, _ = machine(driver).watch(PROGRAM, "small-buffers", 2000, size, 1, status=1)
    assert (cause(result), result["findings"][0]["offset"]) == ("kernel-out-of-bounds", size)
    assert any("shorter guard zones" in line for line in result["not_covered"])


def like_nvidia(machine):
    """NVIDIA's driver cannot migrate sub-buffers. Without it, a layer gives PoCL its type and its vendor."""
    here = machine(DRIVERS[0])
    here.env.update(SIM_AS_GPU="nvidia", OPENCL_LAYERS=str(BUILD / "tests/simulated/libcallback_rules.so"))
    return here


def test_a_large_buffer_that_is_no_sub_buffer_keeps_its_size_and_has_a_zone(machine):
    here = like_nvidia(machine)
    bare = here.execute([PROGRAM, "large-buffer"]).stdout
    assert "-30 -30 -30 -30 -30\n0 0 0 0 0\n" in bare and bare.endswith("\ndestroyed\n")
    result, output = here.watch(PROGRAM, "large-buffer", status=None)
    assert output == bare and "kernel-out-of-bounds" not in [finding["cause"] for finding in result["findings"]]
    assert any("most of the program's data" in line for line in result["not_covered"])
    findings = here.watch(PROGRAM, "large-buffer", 1, status=1)[0]["findings"]
    assert [one["offset"] for one in findings if one["cause"] == "kernel-out-of-bounds"] == [17 * 2 ** 20]


@pytest.mark.parametrize("left_out", ["divide overlap", "copy-rectangle migrate overlap"])
def test_random_commands_on_large_buffers(machine, left_out):
    result, output = like_nvidia(machine).watch(example("random_commands"), 2, 3000, "large", *left_out.split())
    assert output == "all right\n" and any("most of the program's data" in line for line in result["not_covered"])


@pytest.mark.parametrize("flags", [[], ["--watchdog", 1000]], ids=["plain", "trial"])
def test_threads_that_launch_at_the_same_moment_are_all_checked(machine, flags):
    here = machine("pocl")
    result, output = here.watch(example("at_once"), flags=["--all", *flags])
    assert (output, result["findings"]) == (here.execute([example("at_once")]).stdout, [])
    assert {(kernel["name"], kernel["checked"]) for kernel in result["kernels"]} == {
        ("evens", True), ("odds", True), ("mirror", True)}
