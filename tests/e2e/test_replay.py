"""replay gives the right verdict on real drivers, and reduce keeps the failure."""

import json
import os
import shutil
import signal
import struct

import pytest
from conftest import DRIVERS, SOURCE, cause, eventually, example, slow
from test_capture import standalone

# PoCL 3.1 and 5.0 compile this wrongly: after the second barrier, some work-items miss that the flag is set.
FLAG = """uint unused(uint x) { return x * 3; }
kernel void other(global uint* out) { out[0] = unused(out[1]); }
kernel void k(global uint* out, global uint* in) {
  local uint flag;
  uint spare = in[get_global_id(0)] * 7;
  flag = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) % 2) flag = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = flag;
}
"""


def write_capture(here, source, items=1024, data=None, element="uint", options="", origin=None, **memory):
    folder = here.folder / "c"
    folder.mkdir()
    (folder / "kernel.cl").write_text(source)
    (folder / "input-0.bin").write_bytes(bytes(4 * items))
    (folder / "input-1.bin").write_bytes(data or struct.pack(f"{items}I", *range(items)))
    buffer = {"kind": "buffer", "bytes": 4 * items, "access": "read-write", "element": element}
    (folder / "capture.json").write_text(json.dumps({
        "cldiag_capture": 1, "origin": origin or {"platform": "", "device": "", "driver": ""},
        "program": {"units": [{"options": options}]}, "kernel": "k", "global_size": [items], "local_size": [16],
        "arguments": [{"kind": "memory", "memory": i, "name": name} for i, name in enumerate(["out", "in"])],
        "memory": [buffer, {**buffer, **memory}]}))
    return folder


def kernel(body, element="uint"):
    head = f"kernel void k(global {element}* out, global {element}* in)"
    return f"{head} {{\n  size_t i = get_global_id(0);\n  {body}\n}}"


def replay(here, *flags, status=1):
    (result,) = here.report("replay", "c", "--repeat", "2", *flags, status=status)["results"]
    return result, result["replay"]["verdict"], result["findings"][0]["confidence"] if result["findings"] else None


def test_a_real_defect_in_a_large_program(machine):
    here = machine("pocl")
    here.run("watch", "--capture", "c", "--kernel", "classify", "--", example("buried_defect"))
    result, verdict, confidence = replay(here)
    assert (verdict, cause(result), confidence) == ("driver-defect", "driver-defect", "likely")
    assert result["replay"]["difference"]["name"] == "labels" and "mesa-opencl-icd" in " ".join(result["notes"])
    assert "kernel_source" not in result
    output = standalone(here, here.folder / "c", status=1)[1]
    assert "labels, element" in output and "the results are wrong" in output


def test_a_fault_that_no_driver_shows_is_the_kernels(machine):
    here = machine("pocl")
    write_capture(here, kernel("out[0] = in[i];"))
    result, verdict, confidence = replay(here)
    assert (verdict, cause(result), confidence) == ("kernel", "kernel-data-race", "certain")
    assert result["findings"][0]["line"] == 3


def test_unwritten_bytes_are_found_by_the_checks_and_without_clang_by_the_fills(machine):
    here = machine("pocl")
    write_capture(here, kernel("out[i] = in[i] + 1;"), unwritten=[{"begin": 4000, "end": 4096}])
    assert cause(replay(here)[0]) == "kernel-uninitialised-read"
    here.env["CLDIAG_CLANG"] = "/bin/false"
    result, verdict, confidence = replay(here)
    assert (verdict, cause(result), confidence) == ("kernel", "kernel-uninitialised-read", "likely")
    assert "element 1000 of 'out'" in result["findings"][0]["evidence"][0]


@pytest.mark.parametrize("driver", DRIVERS)
def test_an_inline_function_runs_without_the_optimiser(machine, driver):
    here = machine(driver)
    write_capture(here, "inline uint twice(uint x) { return 2 * x; }\n" + kernel("out[i] = twice(in[i]);"))
    assert {row["outcome"] for row in replay(here, status=0)[0]["replay"]["runs"]} == {"ok"}


def test_a_signed_overflow_is_the_kernels_fault(machine):
    here = machine("pocl")
    write_capture(here, kernel("out[i] = in[i] + 1 > in[i];", "int"), 16, struct.pack("i", 2**31 - 1) * 16, "int")
    result, _, confidence = replay(here)
    finding = result["findings"][0]
    assert (finding["cause"], confidence, result["owner"]) == ("kernel-invalid-arithmetic", "likely", "program")
    assert "2147483647 + 1" in " ".join(finding["evidence"])


def test_a_pointer_cast_is_not_confidently_the_drivers_defect(machine):
    here = machine("pocl")
    write_capture(here, kernel("in[i] = 1; *(global ushort*)(in + i + out[i]) = 2; out[i] = in[i];"), 16)
    result, _, confidence = replay(here)
    assert confidence == "possible" and "pointer cast" in " ".join(result["findings"][0]["evidence"])


@pytest.mark.parametrize("helper, body", [
    ("__attribute__((noinline)) uint f(global uint* restrict a, global uint* restrict b)"
     "{ *a = 1; *b = 2; return *a; }",
     "out[i] = f(in + i, in + i);"),
    ("", "if (in[i] > 3) __builtin_unreachable(); out[i] = in[i] > 3 ? 5 : in[i];"),
    ("uint* f(uint a) { uint t[2] = {a, a + 1}; uint* p = t; return p; }", "uint* p = f(in[i]); out[i] = *f(9) + *p;"),
    ("", "uint3 v = vload3(0, in + i % 8); out[i] = as_uint4(v).w;"),
    ("", "union { uchar c[4]; uint u; } x; x.c[0] = in[i]; out[i] = x.u;")],
    ids=["restrict", "unreachable", "dangling", "fourth-lane", "union"])
def test_other_undefined_behaviour_is_not_confidently_the_drivers_defect(machine, helper, body):
    here = machine("pocl")
    write_capture(here, helper + kernel(body), 16)
    assert replay(here, status=None)[2] in ("possible", None)  # Undefined values can also happen to agree.


@slow
def test_a_reduction_of_an_overrun_brings_in_no_other(machine):
    here = machine("pocl")
    write_capture(here, kernel("if (i == 700) out[i + 500] = 1;\n  else out[i] = in[i];"))
    (result,) = here.report("reduce", "c", "small", "--budget", "15", "--repeat", "1")["results"]
    assert [(one["access"], one["count"]) for one in result["findings"]] == [("write", 1)]


def test_one_buffer_for_two_restrict_arguments_makes_a_difference_legal(machine):
    here = machine("pocl")
    source = kernel("in[i] = 1; out[i] = 2; out[i] += in[i];").replace("* ", "* restrict ")
    edit("capture.json", '"memory": 1', '"memory": 0')(write_capture(here, source, 16))
    result, verdict, _ = replay(here)
    assert verdict == "unknown" and "restrict" in " ".join(result["findings"][0]["evidence"])


def test_a_loop_that_ends_only_on_llvmpipe_is_not_the_other_drivers_defect(machine):
    here = machine("pocl", "rusticl")
    write_capture(here, kernel("for (uchar j = 0; j < in[i] + 256; ++j) out[i] = out[i] * 3 + j;"), 16)
    result, verdict, _ = replay(here, "--timeout", "1")
    assert (verdict, cause(result)) == ("unknown", "kernel-hang")


def test_of_two_drivers_that_disagree_neither_is_called_right(machine):
    here = machine("pocl", "rusticl")
    write_capture(here, kernel("for (uint j = 0; j < 100000; ++j) out[i] = out[i] * 3 + j;"), 16)
    result, _, confidence = replay(here, "--report", "t.md")
    assert confidence == "possible" and result["replay"]["difference"]["undecided"]
    assert "65,535" in " ".join(result["findings"][0]["evidence"]) and not list(here.folder.glob("c/expected-*"))
    assert not any(words in (here.folder / "t.md").read_text() for words in ["Expected", "Right on", "Where to report"])


def test_an_edited_capture_is_not_blamed_for_what_is_left_of_the_old_one(machine):
    here = machine("pocl")
    folder = write_capture(here, kernel("out[i] = in[i];"), 16)
    for name in ["expected-0.bin", "expected-1.bin"]:
        (folder / name).write_bytes(bytes(64))
    assert "delete them" in " ".join(replay(here, status=0)[0]["notes"])
    edit("kernel.cl", "* in", "* in, int more")(folder)
    assert "the kernel has 3 arguments" in replay(here, status=3)[0]["replay"]["runs"][0]["detail"]


def test_a_reduction_drops_the_bytes_that_nothing_had_written(machine):
    here = machine("pocl")
    write_capture(here, kernel("in[i + 16] = 1;"), 16, b"private " * 8, unwritten=[{"begin": 0, "end": 64}])
    (here.folder / "cvise").symlink_to("/bin/false")
    here.env["PATH"] = f"{here.folder}:{os.environ['PATH']}"
    (result,) = here.report("reduce", "c", "small", "--repeat", "1")["results"]
    assert any(line.startswith("in before: unwritten") for line in result["replay"]["data"])
    assert not any(b"priv" in file.read_bytes() for file in here.folder.glob("small/*.bin"))


def test_fast_math_makes_a_difference_legal(machine):
    here = machine("pocl")
    write_capture(here, kernel("float sum = in[i] + 1e9f; out[i] = sum - 1e9f;", "float"), 16,
                  struct.pack("f", 3) * 16, "float", "-cl-fast-relaxed-math")
    result, verdict, _ = replay(here)
    assert (verdict, cause(result), result["findings"][0]["line"]) == ("kernel", "kernel-unportable-arithmetic", 3)
    assert "without -cl-fast-relaxed-math" in " ".join(result["findings"][0]["advice"])
    assert replay(here, "--tolerance", "1", status=0)[1] == "does-not-fail-alone"


FLOATS = struct.pack("64f", *[(i * 37 % 101 + 1) / 101 for i in range(64)])


@pytest.mark.parametrize("body, options, line, words", [
    ("float x = in[i], y = x * 3 + 1;\n float m = fmax(x, in[0]);\n float d = m * m - x * x;\n"
     " out[i] = y * 2 + sqrt(d);", "", 5, "without contraction"),
    ("float x = in[i] * 3;\n float sum = x + 1e9f; sum -= 1e9f;\n out[i] = sum * 2;", "-cl-unsafe-math-optimizations",
     4, "without -cl-unsafe-math-optimizations"),
    ("float x = native_sqrt(in[i]);\n out[i] = x + native_sin(in[i] * 1e7f);", "", 4, "with precise functions"),
    ("out[i] = in[i] * 1e-30f * (in[1] * 1e-10f) > 0;", "-cl-denorms-are-zero", None, "-cl-denorms-are-zero"),
    ("if (i < 16) ((global float3*)out)[i] = vload3(i, in).zyx;", "", 3, "fourth lane")])
def test_a_legal_difference_is_named_with_its_line_and_no_vendor(machine, body, options, line, words):
    here = machine("pocl", "rusticl")
    folder = write_capture(here, kernel(body, "float"), 64, FLOATS, "float", options)
    (folder / "input-0.bin").write_bytes(FLOATS)
    result, verdict, confidence = replay(here, "--report", "t.md")
    assert (verdict, cause(result), confidence) == ("kernel", "kernel-unportable-arithmetic", "likely")
    assert result["findings"][0].get("line") == line and words in " ".join(result["findings"][0]["evidence"])
    assert not any(part in (here.folder / "t.md").read_text() for part in ["Expected", "Right on", "Where to report"])


def test_atomics_that_do_not_commute_are_no_defect(machine):
    here = machine("pocl", "rusticl")
    write_capture(here, kernel("atomic_add(out, in[i] * 2654435761u); atomic_xor(out, in[i] * 40503u);"), 64)
    assert cause(replay(here)[0]) == "kernel-unportable-arithmetic"


def test_a_device_that_cannot_build_it_is_left_out(machine):
    here = machine("pocl", "rusticl")
    write_capture(here, "#ifndef cl_khr_fp64\n#error needs doubles\n#endif\n" + kernel("out[i] = in[i];"))
    result, verdict, _ = replay(here, status=0)
    assert verdict == "does-not-fail-alone"
    assert [row["outcome"] for row in result["replay"]["runs"]].count("skipped") == 1


def test_every_saved_capture_still_replays(machine):
    here = machine("pocl")
    for saved in sorted((SOURCE / "tests/data/captures").iterdir()):
        (result,) = here.report("replay", shutil.copytree(saved, here.folder / saved.name), "--repeat", "1")["results"]
        assert result["replay"]["runs"][0]["detail"] == "the same bytes as in the program"


def test_a_display_gpu_is_not_crashed_again_and_again_unasked(machine):
    here = machine("watchdog")
    here.run("watch", "--capture", "c", "--", example("late_overrun"), "far", status=1)
    here.log.write_text("")
    assert "--yes" in here.run("replay", "c", status=3).stdout
    words = " ".join(here.run("reduce", "c", "o", status=3).stdout.split())
    assert "--yes" in words and "Nothing was reduced, since it did not run" in words
    assert here.log.read_text() == ""
    assert here.report("replay", "c", "--yes", status=1)["results"][0]["first_error"]["code"] == -36


def test_a_launch_is_not_cleared_while_its_own_device_was_skipped(machine):
    here = machine("watchdog", "pocl")
    gpu = here.report("devices")["devices"][0]
    origin = {"platform": gpu["platform"], "device": gpu["name"], "driver": "", "cause": "unknown"}
    write_capture(here, kernel("out[i] = in[i];"), origin=origin)
    result, verdict, _ = replay(here, status=3)
    assert verdict == "unknown" and "did not run on 0:0 (Simulated GPU)" in result["replay"]["summary"]


def test_without_cvise_it_reduces_the_rest_and_says_what_to_install(machine):
    here = machine("pocl", "rusticl")
    write_capture(here, FLAG)
    (here.folder / "cvise").symlink_to("/bin/false")
    here.env["PATH"] = f"{here.folder}:{os.environ['PATH']}"
    (result,) = here.report("reduce", "c", "small", "--repeat", "1", "--report", "ticket.md")["results"]
    source = (here.folder / "small/program-1.cl").read_text()
    assert "unused" not in source and "spare" not in source and result["measurements"]["data_bytes"] <= 32
    assert cause(result) == "driver-defect" and "apt install cvise" in " ".join(result["notes"])
    ticket = (here.folder / "ticket.md").read_text()
    assert all(part in ticket for part in ["flag = 1", "Expected", "Right on", "llvmpipe", "1 of 1 run", "cc main.c"])
    assert "expected 1, got 0" in standalone(here, here.folder / "small", "Portable", status=1)[1]
    standalone(here, here.folder / "small", "rusticl")
    assert len((here.folder / "small/main.c").read_text().splitlines()) <= 120


def test_ctrl_c_keeps_the_best_result_of_cvise_and_no_new_fault_comes_in(machine):
    here = machine("pocl")
    write_capture(here, FLAG.replace("local uint flag;", "local uint flag;\n  out[get_global_id(0)] = 5;"), 16)
    here.env["TMPDIR"] = str(here.folder / "tmp")
    (here.folder / "tmp").mkdir()
    process = here.start("reduce", "c", "small", "--repeat", "1")

    def has_dropped_a_statement():
        try:
            return any("= 5" not in file.read_text() for file in here.folder.glob("tmp/*/passed/*/program-1.cl"))
        except OSError:
            return False
    eventually(lambda: has_dropped_a_statement() or process.poll() is not None, 600)
    process.send_signal(signal.SIGINT)
    output, _ = process.communicate(timeout=60)
    assert process.returncode == 130 and "Reduced from" in output and list((here.folder / "tmp").iterdir()) == []
    assert "before it was reduced" in " ".join(output.split())
    assert "= 5" not in (here.folder / "small/program-1.cl").read_text()
    assert cause(here.report("replay", "small", "--repeat", "1", status=1)["results"][0]) == "driver-defect"


def test_a_capture_that_does_not_fail_is_not_reduced(machine):
    here = machine("pocl")
    write_capture(here, kernel("out[i] = in[i];"))
    assert "Nothing was reduced" in here.run("reduce", "c", "small", "--repeat", "1", status=3).stdout


def edit(name, old, new):
    return lambda folder: (folder / name).write_text((folder / name).read_text().replace(old, new, 1))


def link_out(folder):
    (folder / "input-0.bin").rename(folder.parent / "outside")
    (folder / "input-0.bin").symlink_to(folder.parent / "outside")


@pytest.mark.parametrize("damage, words", [
    (lambda folder: (folder / "capture.json").unlink(), "it is not a capture"),
    (lambda folder: (folder / "kernel.cl").unlink(), "kernel.cl is missing"),
    (lambda folder: (folder / "input-1.bin").write_bytes(b"x"), "input-1.bin is cut short"),
    (lambda folder: (folder / "capture.json").write_text('{"schema": 1}'), "not the manifest of a cldiag capture"),
    (edit("capture.json", '"cldiag_capture": 1', '"cldiag_capture": 2'), "which no cldiag has written"),
    (edit("capture.json", '"memory": 1', '"memory": 9'), "arguments[1] should be in one of the memory objects"),
    (edit("capture.json", '"options": ""', '"options": "-I /etc"'), "-I/etc leads outside"),
    (edit("kernel.cl", "kernel", '#include "../secret.h"\nkernel'), "leads outside"),
    (link_out, "input-0.bin is a link that leads outside")])
def test_a_damaged_or_foreign_folder_is_refused(machine, damage, words):
    here = machine("pocl")
    damage(write_capture(here, kernel("out[i] = in[i];")))
    assert words in here.run("replay", "c", status=2).stderr
