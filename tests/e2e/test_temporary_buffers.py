"""On a GPU, a small buffer that checked launches have left whole serves again once the program has released it."""

import pytest
from conftest import DRIVERS, cause, example
from test_device_limits import like_nvidia

PROGRAM = example("temporaries")
SUMS = f"{sum(range(401))} {sum(range(401)) + 63 * 402}\n"


@pytest.mark.skipif("pocl" not in DRIVERS, reason="it reads PoCL's trace")
@pytest.mark.parametrize("flags, reused", [
    (["--bounds"], True), (["--bounds", "--kernel", "fill"], False), ([], False)])
def test_zones_are_filled_anew_unless_all_launches_are_checked(machine, flags, reused):
    here = like_nvidia(machine)
    result, output = here.watch("env", "POCL_TRACING=text", "POCL_TRACING_OPT=trace", PROGRAM, flags=flags)
    assert output == SUMS and not result["findings"]
    trace = (here.folder / "trace").read_text().splitlines()
    fills = sum("write_buffer" in line and "complete" in line for line in trace)
    assert 0 < fills < 200 if reused else fills > 400


@pytest.mark.parametrize("ending", ["ask-and-await", "change-queue"])
def test_the_program_cannot_tell(machine, ending):
    here = like_nvidia(machine)
    result, output = here.watch(PROGRAM, ending, flags=["--all"])
    assert output == here.execute([PROGRAM, ending]).stdout and not result["findings"]


@pytest.mark.parametrize("ending, flags, expected", [
    ("overrun", ["--bounds", "--kernel", "fill", "--kernel", "add"], "kernel-out-of-bounds"),
    ("read-unwritten", ["--all"], "kernel-uninitialised-read"),
    ("use-released", ["--bounds"], "released-object"),
    ("release-twice", ["--bounds"], "released-object")])
def test_a_fault_with_such_a_buffer_is_found(machine, ending, flags, expected):
    result, _ = like_nvidia(machine).watch(PROGRAM, ending, flags=flags, status=1)
    assert cause(result) == expected and result["findings"][0]["confidence"] == "certain"
