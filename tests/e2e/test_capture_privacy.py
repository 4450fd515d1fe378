"""A capture goes to a vendor, so it holds nothing that its launch does not need."""

import json
import struct

import pytest
from conftest import DRIVERS, example
from test_capture import calls
from test_replay import FLAG, write_capture

PROGRAM = example("keeps_secrets")
BUILDER = """import sys, pyopencl as cl
context = cl.create_some_context(False)
program = cl._cl._Program(context, sys.argv[1])
program._build(options=sys.argv[2].encode())
cl.Kernel(program, "k")(cl.CommandQueue(context), (1,), None, cl.Buffer(context, 1, 4)).wait()"""


def assert_no_secret(folder):
    for file in folder.rglob("*"):
        assert file.is_dir() or not any(part in file.read_bytes() for part in [b"hunt", b"er2!", b"68756e74"]), file


def assert_same_results(here):
    (result,) = here.report("replay", "c", "--repeat", "1", "--yes")["results"]
    assert result["replay"]["verdict"] == "does-not-fail-alone"
    assert result["replay"]["runs"][0]["detail"] == "the same bytes as in the program"


def test_garbage_in_a_new_buffer_stays_garbage_but_tells_nothing(machine):
    here = machine("pocl")
    assert here.execute([PROGRAM, "look"]).stdout.startswith("secret")
    verdict, nonzero = here.watch(PROGRAM, "look", flags=["--capture", "c"])[1].split()
    assert verdict == "clean" and int(nonzero) > 2048


@pytest.mark.parametrize("variant, chosen", [("partly", "use"), ("hidden", "use"), ("const", "use"), ("copied", "use"),
                                             ("mapped", "use"), ("image", "paint"), ("svm", "evens"),
                                             ("fine-svm", "evens")])
def test_bytes_that_nothing_wrote_are_not_saved(machine, variant, chosen):
    driver = DRIVERS[0]
    if driver != "pocl" and "svm" in variant:
        pytest.skip("only PoCL has both kinds of shared virtual memory")
    here = machine(driver)
    here.run("watch", "--capture", "c", "--kernel", chosen, "--", PROGRAM, variant)
    assert_no_secret(here.folder / "c")
    assert (here.folder / "c/output-0.bin").read_bytes()[0] == 7
    if chosen == "use":
        assert (here.folder / "c/input-0.bin").read_bytes() == bytes(4096)
        assert (here.folder / "c/input-1.bin").read_bytes()[120:124] == struct.pack("i", 7)
    if variant == "partly":
        assert_same_results(here)


def test_the_padding_of_arguments_is_not_saved(machine):
    here = machine("pocl")
    here.run("watch", "--capture", "c", "--launch", "1", "--", PROGRAM, "padded")
    odd, lanes = [bytes.fromhex(argument["data"]) for argument in calls(here.folder / "c", "clSetKernelArg")[1:]]
    assert odd == struct.pack("<b7xqb3xib3xih14x3f4x", 1, 2, 3, 4, 3, 4, 0x505, 2, 2, 2)
    assert lanes == struct.pack("3i4x", 6, 6, 6)


@pytest.mark.parametrize("clang", [True, False])
def test_only_the_definitions_that_some_driver_uses_are_saved(machine, clang):
    here = machine("pocl")
    if not clang:
        here.env["CLDIAG_CLANG"] = "/bin/false"
    source = """// It has no TOKEN.
#define CAT(a, b) a##b
#ifdef __NV_CL_C_VERSION
#define BASE ONLY_THERE
#else
#define BASE SPL\\\nICED
#endif
kernel void k(global int* out) { *out = BASE + CAT(SIZE_, 4) + OUTER; }
"""
    used = "-DONLY_THERE=1 -DSPLICED=2 -DSIZE_4=3 -DOUTER=INNER -DINNER=4 -cl-mad-enable"
    unused = '-D TOKEN=hunter2! -DKEY="a hunter2!" -DALIAS=PIN -DPIN=hunter2! -Dhunter2'
    if clang:
        source += "#define NEVER HIDDEN\n#if defined(ASKED)\n#endif\n"
        unused += " -DHIDDEN=hunter2! -DASKED=hunter2!"
    here.run("watch", "--capture", "c", "--launch", "1", "--", "/usr/bin/python3", "-c", BUILDER, source,
             f"{used} {unused}")
    assert_no_secret(here.folder / "c")
    assert (here.folder / "c/program-1.options").read_text() == f"build: {used}{' -DASKED' if clang else ''}\n"
    if clang:
        assert_same_results(here)


def test_a_reduction_of_an_older_capture_leaves_its_secrets_behind(machine):
    here = machine("pocl")
    source = FLAG.replace("in[get_global_id(0)] * 7", "7")
    folder = write_capture(here, source, 16, b"hunter2!" * 8, options="-DKEY=hunter2!",
                           unwritten=[{"begin": 0, "end": 64}])
    for role in ["output", "expected"]:
        (folder / f"{role}-1.bin").write_bytes(b"hunter2!" * 8)
    here.run("reduce", "c", "small", "--repeat", "1", "--budget", "1", "--report", "c/ticket.json")
    assert_no_secret(here.folder / "small")
    (result,) = json.loads((folder / "ticket.json").read_text())["results"]
    assert result["replay"]["verdict"] == "driver-defect"


def test_the_kernels_that_cldiag_keeps_are_for_this_user_only(machine):
    here = machine("pocl")
    here.run("list")
    assert (here.folder / "state/cldiag").stat().st_mode & 0o077 == 0
