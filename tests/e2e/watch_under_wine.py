"""What `watch` does only on Windows: attaching, exceptions, job objects, TDR, and finding Clang."""

import os
import re
import shutil
from pathlib import Path

import pytest
from conftest import BUILD, SOURCE, cause, eventually, example, line_of, load_report
from random_kernels import HEAD
from wine_machine import CLANG, GRAPHICS, LOADER_WITH_LAYERS, STARTS, Wine, WineWithLayers, read_screen, windows_path

pytest_plugins = ["wine_machine"]

OVERRUN = windows_path(f"{example('late_overrun')}.exe")
HANGS = windows_path(f"{example('hangs')}.exe")


def causes(result):
    return [finding["cause"] for finding in result["findings"]]


@pytest.mark.parametrize("way", ["child", "suspended-child", "child-without-variables", "shell"])
def test_a_child_is_seen_however_it_is_started(wine, way):
    result, output = wine("pocl").watch(STARTS, way, OVERRUN, status=1)
    assert (output, causes(result), result["findings"][0]["launch"]) == ("done\n", ["kernel-out-of-bounds"], 241)


@pytest.mark.parametrize("driver, checked", [("nvidia", True), ("exits-on-checks", False)])
def test_a_checked_form_is_first_built_in_another_process(wine, driver, checked):
    here = wine(driver)
    result, output = here.watch(OVERRUN, flags=["--bounds", "--watchdog", 0], status=None)
    (kernel,) = result["kernels"]
    assert (output, kernel["checked"]) == ("done\n", checked) and (checked or "compiler crashed" in kernel["reason"])
    assert len(set((here.folder / "builds.log").read_text().split())) == 1 + checked


def test_threads_that_end_touch_no_freed_memory(wine):
    here = wine("pocl")
    # Wine then overwrites each block that is freed, and names the exceptions that it swallows at a thread's end.
    here.env["WINEDEBUG"] = "-all,warn+heap,warn+seh"
    done = here.run("watch", "--", example("correct").with_suffix(".exe"))
    assert "threads: 0" in done.stdout and "EXCEPTION_ACCESS_VIOLATION" not in done.stdout + done.stderr


def test_a_batch_file(wine):
    here = wine("pocl")
    (here.folder / "run it.bat").write_text(f'@"{OVERRUN}" %1\r\n')
    assert causes(here.watch("run it.bat", status=1)[0]) == ["kernel-out-of-bounds"]


@pytest.mark.parametrize("way", ["by-name", "from-system32"])
@pytest.mark.parametrize("own_loader", [False, True])
def test_a_program_that_loads_the_loader_itself(wine, way, own_loader):
    here = wine("pocl")
    folder = here.folder / "program"
    folder.mkdir()
    files = [Path(shutil.copy(file, folder)) for file in [STARTS, LOADER_WITH_LAYERS][:1 + own_loader]]
    result, output = here.watch(files[0], way, status=1)
    assert (output, causes(result)) == ("finish: -36\n", ["invalid-queue-handle"])
    assert set(folder.iterdir()) == set(files)


def test_a_library_that_is_loaded_later_is_seen_with_no_help_from_notifications(wine):
    (plug_in,) = STARTS.parent.glob("*plug_in.dll")
    result, output = wine("pocl").watch(STARTS, "plug-in", windows_path(str(plug_in)), status=1)
    assert (output, causes(result)) == ("finish: -36\n", ["invalid-queue-handle"])
    (layer,) = (BUILD / "src/layer").glob("*.dll")
    assert b"LdrRegisterDllNotification" not in layer.read_bytes()


def test_the_second_way_of_the_other_tests_works_only_through_the_layer(wine):
    assert "saw no OpenCL call" in wine("pocl").run("watch", "--", STARTS, "unseen-child", OVERRUN, status=3).stderr


@pytest.mark.parametrize("own_loader", [False, True])
def test_a_library_that_calls_opencl_while_it_is_loaded_and_unloaded(wine, own_loader):
    here = wine("pocl")
    for file in [*STARTS.parent.glob("*early_*.[de][lx][le]"), *[LOADER_WITH_LAYERS][:own_loader]]:
        shutil.copy(file, here.folder)
    result, output = here.watch("early_user", flags=["--bounds"])
    assert output == here.execute(["wine", "early_user.exe"]).stdout == "7\nreleased: 0\n"
    assert any("did not see it make" in line for line in result.get("not_covered", [])) != own_loader


def test_nothing_is_left_in_the_registry_or_the_temporary_folder(wine):
    here = wine("pocl")

    def state():
        keys = [here.execute(["wine", "reg", "query", key, "/s"], status=None).stdout
                for key in [r"HKCU\Software", r"HKLM\Software\Khronos"]]
        return keys, set(Path(here.env["WINEPREFIX"]).glob("drive_c/**/[Tt]emp/*"))
    before = state()
    here.watch(OVERRUN, flags=["--bounds"], status=1)
    assert state() == before


def test_a_32_bit_program_is_refused_with_the_reason(wine):
    here = wine()
    (here.folder / "old.s").write_text(".globl start\nstart: ret\n")
    here.execute(["x86_64-w64-mingw32-as", "--32", "old.s", "-o", "old.o"])
    here.execute(["ld", "-m", "i386pe", "-e", "start", "old.o", "-o", "old.exe"])
    assert "it is a 32-bit program" in here.run("watch", "--", "old.exe", status=3).stderr


def test_statuses(wine):
    here = wine()
    here.run("watch", "--", STARTS, "status", 7, status=7)
    assert "saw no OpenCL call" in here.run("watch", "--", STARTS, "status", 0, status=3).stderr
    assert "cannot run 'missing'" in here.run("watch", "--", "missing", status=2).stderr


def test_a_crash_gives_its_exception_and_its_line_or_offset(wine):
    here = wine("pocl")
    here.execute(["x86_64-w64-mingw32-strip", f"{example('misuse')}.exe", "-o", "stripped.exe"])
    for program, place in [(example("misuse"), f"misuse.cpp:{line_of('misuse.cpp', 'volatile int*>(getpid')}"),
                           ("stripped.exe", r"stripped.exe\+0x\w+")]:
        crash = here.watch(program, "host-crash", status=5)[0]["observed"]["crash"]
        assert (crash["signal"], crash["in"]) == ("ACCESS_VIOLATION (0xC0000005)", "host")
        assert re.search(place, crash["backtrace"][0])


@pytest.mark.parametrize("variant, size", [("small-heap-array", 256), ("one-element-for-an-array", 4)])
def test_a_block_of_the_heap_is_known_to_the_byte(wine, variant, size):
    result, _ = wine("pocl").watch(example("host_faults"), variant, status=1)
    assert causes(result) == ["host-pointer-invalid"] and f"only {size} bytes" in result["findings"][0]["evidence"][0]


def test_a_hang_leaves_no_process(wine):
    here = wine("pocl")
    result, _ = here.watch(STARTS, "child", HANGS, "user-event", flags=["--timeout", 1], status=1)
    assert cause(result) == "blocked-on-user-event" and eventually(lambda: not here.processes("hangs.exe"))


def test_cldiags_death_leaves_no_process(wine):
    here = wine("pocl")
    process = here.start("watch", "--bounds", "--", STARTS, "child", HANGS, "user-event")
    assert process.stdout.readline() == "waiting\n" and len(here.processes("hangs.exe")) == 3
    process.kill()
    assert eventually(lambda: not here.processes(".exe"))


def test_ctrl_c_reports_the_hang_and_leaves_no_process(wine):
    here = wine("nvidia")
    with here.console("watch", "--report", "r.json", "--", STARTS, "child", HANGS, "kernel") as (process, screen):
        read_screen(process, screen, until=b"has not ended")
        os.write(screen, b"\x03")
        read_screen(process, screen)
        assert process.returncode == 130
    assert cause(load_report((here.folder / "r.json").read_text())["results"][0]) == "kernel-hang"
    assert eventually(lambda: not here.processes(".exe"))


def test_a_timeout_is_told_from_an_overrun_with_the_same_event(wine):
    here = wine("watchdog")
    here.command = ["wine", BUILD / "tests/cldiag_with_event_log.exe"]
    here.set_value(GRAPHICS, "TdrDelay", 1)
    long, _ = here.watch(HANGS, "kernel", status=1)
    assert cause(long) == "watchdog-timeout"
    assert "TdrDelay" in " ".join(long["findings"][0]["advice"])
    here.set_value(GRAPHICS, "TdrDelay", 30)
    overrun, _ = here.watch(OVERRUN, "far", status=1)
    assert cause(overrun) == "kernel-out-of-bounds"
    assert "sooner than the limit of 30 s" in str(overrun["findings"][0]["ruled_out"])
    for result in (long, overrun):
        assert result["observed"]["kernel_log"] == ["Display event 4101: nvlddmkm"]


def test_clang_is_found_in_visual_studio_or_named_as_missing(wine):
    here = wine("pocl")
    programs = Path(here.env["WINEPREFIX"], "drive_c/Program Files")
    studio = programs / "Microsoft Visual Studio/2022/Community/VC/Tools/Llvm/x64/bin"
    (programs / "LLVM").rename(programs / "aside")
    try:
        assert "winget install LLVM.LLVM" in here.run("watch", "--bounds", "--", OVERRUN, status=None).stderr
        studio.mkdir(parents=True)
        shutil.copy(CLANG, studio)
        assert here.watch(OVERRUN, flags=["--bounds"], status=1)[0]["findings"][0]["line"] == 2
    finally:
        (programs / "aside").rename(programs / "LLVM")
        shutil.rmtree(programs / "Microsoft Visual Studio", ignore_errors=True)


def test_a_cached_binary_is_checked_with_its_source(wine):
    here = wine("pocl")
    (here.folder / "k.cl").write_text(f'{HEAD.format("k")} {{\r\n a[0] = b[63 + bad]; }}')
    command = [example("run_kernels"), 1, "-DFROM_BINARY", "k.cl"]
    here.watch(*command)
    (here.folder / "k.cl").unlink()
    assert here.watch(*command, flags=["--bounds"], status=1)[0]["findings"][0]["line"] == 2


def test_arguments_arrive_as_they_were_given(wine):
    words = ["two words", 'a "quote"', "", "C:\\ends with\\", '\\"', "żółć 日本", "%PATH%", "*", "--help"]
    output = wine().run("watch", "--", STARTS, "echo", *words, status=3).stdout
    assert output.splitlines() == [f"[{word}]" for word in words]


@pytest.mark.parametrize("kind", [Wine, WineWithLayers])
def test_folders_with_spaces_and_other_letters(wine, kind):
    here = wine("pocl", kind=kind)
    folder = here.folder / "мой 日本 folder"
    shutil.copytree(SOURCE / "tests/examples/kernels", here.folder / "kernels")
    folder.mkdir()
    shutil.copy(f"{example('suite_case')}.exe", folder / "тест 1.exe")
    saved = folder / "запись 1"
    here.set_value(r"HKCU\Environment", "TMP", windows_path(folder))
    try:
        result, _ = here.watch(folder / "тест 1", "in_header", flags=["--bounds", "--capture", saved], status=1)
    finally:
        here.set_value(r"HKCU\Environment", "TMP", r"C:\windows\temp")
    (finding,) = result["findings"]
    assert (finding["path"], finding["path_line"]) == ("kernels/helpers.h", 2)
    assert "тест 1" in finding["processes"][0]["command"]
    # Wine does not tell the host's driver of a new working folder, where it seeks the header.
    shutil.copytree(saved / "program-1.include", here.folder / "include")
    (replayed,) = here.report("replay", saved, "--repeat", 1, status=1)["results"]
    assert (replayed["replay"]["verdict"], cause(replayed)) == ("kernel", "kernel-out-of-bounds")
