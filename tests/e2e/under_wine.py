"""cldiag.exe under Wine. scripts/test-windows.sh runs this file."""

import os
import re
import shutil
import termios
from pathlib import Path

from conftest import BUILD, SOURCE, by_name, cause, eventually, is_gone, load_report
from wine_machine import GRAPHICS, VENDORS, read_screen

pytest_plugins = ["wine_machine"]


def test_unit_tests(wine):
    assert "All tests passed" in wine().execute(["wine", BUILD / "tests/unit/unit_tests.exe"]).stdout


def test_probe(wine):
    here = wine("pocl")
    here.set_value(GRAPHICS, "TdrDelay", 8)
    report = here.report("probe", "--quick", "--timeout", 5)
    results = by_name(report)
    assert "TdrDelay 8 s" in report["devices"][0]["watchdog"]["source"] and "Wine" in report["system"]["os"]
    assert [results[name]["outcome"] for name in ("sanity", "enqueue-storm", "fork-after-init")] == ["ok", "ok", "skipped"]
    assert [cause(results[name]) for name in ("oob-read", "null-buffer", "oversized-work-group")] == ["kernel-out-of-bounds", "kernel-null-pointer", "work-group-too-large"]


def test_a_crash_gives_its_exception_code(wine):
    """Wine turns a fault inside PoCL into a return value, so the crash has to come from a real DLL."""
    here = wine()
    names = re.findall(r"X\([\w*]+, (cl\w+),", (SOURCE / "src/child/loader.cpp").read_text())
    loader = Path(here.env["WINEPREFIX"], "drive_c/windows/system32/opencl.dll")
    original = loader.rename(loader.with_suffix(".original"))
    source = "".join(f"int {name}(void) {{ return *(volatile int*)16; }}\n" for name in names)
    here.library(loader, source)
    here.env["WINEDLLOVERRIDES"] += ";opencl=n"
    errors = here.run("devices", status=3).stderr
    original.replace(loader)
    assert "ACCESS_VIOLATION (0xC0000005) in clGetPlatformIDs" in errors


def test_doctor_reads_the_registrations(wine):
    here = wine("pocl")
    assert here.report("doctor")["devices"]
    here.set_value(VENDORS, r"C:\gone\driver.dll", 0)
    here.set_value(VENDORS, r"C:\windows\system32\off.dll", 1)
    words = " ".join(here.run("doctor", status=1).stdout.split())
    assert r"C:\gone\driver.dll, which cannot be opened" in words and "is not 0" in words


def test_doctor_names_the_driver_that_crashes_and_the_library_that_is_none(wine):
    here = wine("pocl")
    crashes = "static int list(void) { return *(volatile int*)16; } void* clGetExtensionFunctionAddress(const char* name) { return list; }"
    here.set_value(VENDORS, here.library("crashes.dll", crashes), 0)
    here.set_value(VENDORS, here.library("plain.dll", "int f(void) { return 0; }"), 0)
    found = {name: result["findings"][0]["evidence"][0] for name, result in by_name(here.report("doctor", status=1)).items() if result["findings"]}
    assert sorted(found) == ["driver crashes.dll", "driver plain.dll"]
    assert "0xC0000005" in found["driver crashes.dll"] and "not an OpenCL driver" in found["driver plain.dll"]


def test_only_an_adapter_that_is_present_registers_a_driver(wine):
    here = wine("pocl")
    display = "{4d36e968-e325-11ce-bfc1-08002be10318}"
    key, device = rf"HKLM\System\CurrentControlSet\Control\Class\{display}\0042", r"HKLM\System\CurrentControlSet\Enum\ROOT\CARD\0000"
    here.set_value(key, "OpenCLDriverName", r"C:\gone\card.dll")
    here.run("doctor")
    here.set_value(device, "ClassGUID", display)
    here.set_value(device, "Driver", rf"{display}\0042")
    output = here.run("doctor", status=1).stdout
    here.forget(key, device)
    assert r"C:\gone\card.dll" in output


def test_tdr_values_and_event_4101_reach_the_classifier(wine):
    here = wine("watchdog")
    here.command = ["wine", BUILD / "tests/cldiag_with_event_log.exe"]
    here.set_value(GRAPHICS, "TdrDelay", 1)
    long = here.result("long-kernel")
    assert (cause(long), long["findings"][0]["confidence"]) == ("watchdog-timeout", "certain")
    assert long["observed"]["watchdog"]["seconds"] == 1 and long["observed"]["kernel_log"] == ["Display event 4101: nvlddmkm"]
    here.set_value(GRAPHICS, "TdrDelay", 30)
    overrun = here.result("oob-write")
    assert overrun["observed"]["kernel_log"] == ["Display event 4101: nvlddmkm"]
    assert cause(overrun) == overrun["from_outside"]["cause"] == "kernel-out-of-bounds"


def test_no_reset_that_would_stop_windows(wine):
    here = wine("watchdog")
    here.set_value(GRAPHICS, "TdrLimitCount", 2)
    here.set_value(GRAPHICS, "TdrLimitTime", 8)
    assert "to stay under Windows' limit" in here.run("run", "null-buffer", "--yes", "--repeat", 2).stderr
    here.set_value(GRAPHICS, "TdrLevel", 1)
    assert "would crash Windows" in here.result("null-buffer", status=3)["reason"]


def test_a_child_dies_with_cldiag(wine):
    here = wine("hangs-on-load")
    process = here.start("devices", "--timeout", 600)
    (child,) = eventually(lambda: here.children("enumerate"))
    process.kill()
    assert eventually(lambda: is_gone(child))


def test_ctrl_c_gives_the_report_so_far(wine):
    here = wine("nvidia")
    with here.console("run", "submission-wrap", "--set", "count=5e12", "--report", "r.json") as (process, screen):
        (child,) = eventually(lambda: here.children("reproduce"))
        os.write(screen, b"\x03")
        assert "Interrupted" in read_screen(process, screen)
        assert process.returncode == 130
    report = load_report((here.folder / "r.json").read_text())
    assert report["interrupted"] and report["results"][0]["findings"] == [] and eventually(lambda: is_gone(child))


def test_the_question_at_the_console(wine):
    here = wine("watchdog")
    with here.console("run", "null-buffer") as (process, screen):
        read_screen(process, screen, until=b"[y/N]")
        eventually(lambda: not termios.tcgetattr(screen)[3] & termios.ICANON)  # Wine's console is listening.
        os.write(screen, b"y\r")
        assert "kernel-null-pointer" in read_screen(process, screen)


def test_colour_only_at_a_console(wine):
    """Wine's console shows the sequences as they are, so this proves that they are sent, and not how they look."""
    here = wine()
    bold = "[1mCL_INVALID_COMMAND_QUEUE"
    assert "\x1b" not in here.run("explain", "-36").stdout
    with here.console("explain", "-36") as console:
        assert bold in read_screen(*console)
    here.env["NO_COLOR"] = "1"
    with here.console("explain", "-36") as console:
        shown = read_screen(*console)
        assert "CL_INVALID_COMMAND_QUEUE" in shown and bold not in shown


def test_an_export_builds_and_runs(wine):
    here = wine("nvidia")
    assert "a.exe" in here.run("export", "null-buffer", "out").stdout
    loader = Path(here.env["WINEPREFIX"], "drive_c/windows/system32/opencl.dll")
    here.execute(["x86_64-w64-mingw32-g++-posix", "-static", "-isystem", BUILD / "headers", *(here.folder / "out").glob("*.cpp"), loader, "-pthread"])
    assert "outcome: error, -36 from clFinish" in here.execute(["wine", "a.exe"], status=1).stdout


def test_a_capture_replays_and_its_standalone_program_builds(wine):
    here = wine("pocl")
    saved = shutil.copytree(SOURCE / "tests/data/captures/1-values", here.folder / "c")
    (result,) = here.report("replay", "c", "--repeat", "1")["results"]
    assert [row["outcome"] for row in result["replay"]["runs"][:3]] == ["ok", "ok", "ok"]
    assert result["replay"]["runs"][0]["detail"] == "the same bytes as in the program"
    # Only watch writes main.c for a launch that does not fail, so its template gets this one's calls.
    calls = """static void run(void) { cl_kernel kernel = create_kernel(build_unit(load_source("kernel.cl"), ""), "other");
        cl_mem out = buffer(CL_MEM_READ_WRITE, 8192, input(0, 8192)); const size_t items = 1;
        CHECK(clSetKernelArg(kernel, 0, sizeof out, &out)); CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
        examine(0, "out", read_buffer(out, 8192), 8192, SIGNED, 4, 0); }"""
    template = (SOURCE / "src/recording/standalone/launch.c").read_text().replace("/* cldiag: run */", calls)
    (saved / "main.c").write_text('#define PLATFORM ""\n#define DEVICE ""\n#define TOLERANCE 0\n' + re.sub(r"/\* cldiag: for (shared_block|load_module).*?(?=/\* cldiag)", "", template, flags=re.S))
    (saved / "input-0.bin").write_bytes(bytes([21]) + bytes(8191))
    loader = Path(here.env["WINEPREFIX"], "drive_c/windows/system32/opencl.dll")
    here.execute(["x86_64-w64-mingw32-gcc-posix", "-Wall", "-Wno-unused-function", "-Werror", "-isystem", BUILD / "headers", '-DFOLDER="c"', "c/main.c", loader])
    here.execute(["wine", "a.exe"])
    assert (saved / "result-0.bin").read_bytes() == bytes([42]) + bytes(8191)
    (saved / "expected-0.bin").write_bytes(bytes(8192))
    assert "the results are wrong" in here.execute(["wine", "a.exe"], status=1).stdout


def test_without_the_loader(wine):
    here = wine()
    here.env["WINEDLLOVERRIDES"] += ";opencl=d"
    assert "OpenCL.dll comes with the graphics driver" in here.run("devices", status=3).stderr
    assert cause(here.report("explain", "-36")["results"][0]) == "kernel-out-of-bounds"


def test_unicode_paths(wine):
    here = wine()
    (here.folder / "журнал 日本.log").write_bytes("Display driver nvlddmkm stopped responding and has successfully recovered.\r\n".encode("utf-16"))
    here.run("explain", "журнал 日本.log", "--report", "отчёт.json")
    assert cause(load_report((here.folder / "отчёт.json").read_text())["results"][0]) == "watchdog-timeout"
    assert "watchdog-timeout" in here.run("report", "отчёт.json").stdout
    here.run("export", "sanity", "пример")
    assert (here.folder / "пример/sanity.cpp").read_text().endswith((SOURCE / "src/reproducers/sanity.cpp").read_text()[-200:])
