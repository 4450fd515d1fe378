"""The layer never waits inside one of the program's callbacks, whichever call comes from there."""

import pytest
from conftest import BUILD, DRIVERS, cause, example

KINDS = ["event", "buffer", "context", "build", "native", "free"]
MODES = {"plain": [], "all": ["--all", "--sync", "--timeout", 60], "watchdog": ["--all", "--watchdog", 0.0001],
         "capture": ["--capture", "saved", "--kernel", "gather"], "break": ["--break"]}


def strict_machine(machine, driver):
    """With one thread, PoCL hangs on any wait in a callback. The layer beneath cldiag's fails on one at once."""
    here = machine(driver.removesuffix("-as-gpu"))
    here.env.update(POCL_MAX_PTHREAD_COUNT="1", OPENCL_LAYERS=str(BUILD / "tests/simulated/libcallback_rules.so"))
    if driver.endswith("-as-gpu"):
        here.env["SIM_AS_GPU"] = "1"
    return here


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("driver", DRIVERS + ["pocl-as-gpu"] * ("pocl" in DRIVERS))
def test_every_call_from_each_kind_of_callback(machine, driver, mode):
    here = strict_machine(machine, driver)
    # The first callback meets a kernel that has no checked form yet, and the later ones a form that is ready.
    command = [example("in_callbacks"), *KINDS, "event"]
    bare = here.execute(command).stdout
    result, output = here.watch(*command, flags=MODES[mode])
    assert (output, result["findings"]) == (bare, [])
    called_back = [line.split(":")[0] for line in bare.splitlines()]
    assert set(called_back) >= set(KINDS if "pocl" in driver else ["event", "buffer", "build"])


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_kernel_that_only_callbacks_launch_is_checked_once_its_form_is_built(machine, driver):
    result, _ = strict_machine(machine, driver).watch(example("in_callbacks"), "overrun", flags=["--bounds"], status=1)
    assert (cause(result), result["findings"][0]["line"]) == ("kernel-out-of-bounds", 4)
    (kernel,) = result["kernels"]
    assert not kernel["checked"] and "launched from a callback" in kernel["reason"]
