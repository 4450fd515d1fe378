"""A machine whose cldiag is cldiag.exe under Wine. Tests also import this plugin, hence PYTEST_DONT_REWRITE."""

import contextlib
import os
import pty
import re
import select
import shutil
import subprocess
import tempfile
import termios
from pathlib import Path

import pytest
from conftest import BUILD, SOURCE, Machine, eventually

CLANG = BUILD / "tests/simulated/windows/clang.exe"
LOADER_WITH_LAYERS = BUILD / "tests/simulated/windows/OpenCL.dll"
STARTS = BUILD / "tests/examples/windows/starts.exe"
GRAPHICS = r"HKLM\System\CurrentControlSet\Control\GraphicsDrivers"
VENDORS = r"HKLM\Software\Khronos\OpenCL\Vendors"


class Wine(Machine):
    command = ["wine", BUILD / "cldiag.exe"]

    def execute(self, command, status=0, **options):
        if Path(f"{command[0]}.exe").exists():
            command = ["wine", f"{command[0]}.exe", *command[1:]]
        return super().execute(command, status, **options)

    def run(self, *arguments, **options):
        return super().run(*(windows_path(one) if isinstance(one, Path) else one for one in arguments), **options)

    def set_value(self, key, name, value):
        kind = "REG_DWORD" if isinstance(value, int) else "REG_SZ"
        self.execute(["wine", "reg", "add", key, "/v", name, "/t", kind, "/d", value, "/f"])

    def forget(self, *keys):
        for key in keys:
            self.execute(["wine", "reg", "delete", key, "/f"], status=None)

    def library(self, path, source):
        self.execute(["x86_64-w64-mingw32-gcc-posix", "-shared", "-x", "c", "-", "-o", path], input=source)
        return windows_path(self.folder / path)

    def children(self, task):
        return self.processes(f"__child\0{task}")

    def processes(self, words):
        """Wine's processes are not their parent's children, but each runs in this machine's folder."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (process / "cwd").resolve() == self.folder and words in (process / "cmdline").read_text():
                    found.append(int(process.name))
        return found

    @contextlib.contextmanager
    def console(self, *arguments):
        screen, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (200, 200))
        process = subprocess.Popen(["setsid", "--ctty", "--wait", *self.command, *arguments], env=self.env,
                                   cwd=self.folder, stdin=terminal, stdout=terminal, stderr=terminal)
        try:
            yield process, screen
        finally:
            process.kill()
            os.close(screen)
            os.close(terminal)


class WineWithLayers(Wine):
    """The watched example has a loader with layers beside it, and starts in a way that leaves only OPENCL_LAYERS."""

    def run(self, *arguments, **options):
        if arguments[0] == "watch":
            at = arguments.index("--") + 1
            folder = self.folder / "with-layers"
            folder.mkdir(exist_ok=True)
            shutil.copy(LOADER_WITH_LAYERS, folder)
            program = shutil.copy(f"{arguments[at]}.exe", folder)
            arguments = (*arguments[:at], STARTS, "unseen-child", Path(program), *arguments[at + 1:])
        return super().run(*arguments, **options)


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def read_screen(process, screen, until=None):
    """What a console shows, up to these words or to the program's end."""
    seen = bytearray()

    def more():
        while select.select([screen], [], [], 0 if process.poll() is None else 0.5)[0]:
            seen.extend(os.read(screen, 65536))
            seen[:] = re.sub(rb"\x1b\[\?25[lh]", b"", seen)  # Wine hides the cursor around each write.
            if until and until in seen:
                return True
        return process.poll() is not None
    eventually(more)
    return seen.decode(errors="replace")


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wine")
    # Wine hands OpenCL calls to the host, so the simulated driver is built for the host.
    simulated = BUILD / "tests/simulated"
    simulated.mkdir(exist_ok=True)
    # The layers in that folder are no part of the driver.
    sources = [file for file in (SOURCE / "tests/simulated").glob("*.cpp") if "clInitLayer" not in file.read_text()]
    # Each of pytest's workers has a prefix of its own, and another may be reading the library.
    draft = simulated / f"draft-{os.getpid()}.so"
    subprocess.run(["c++", "-std=c++20", "-shared", "-fPIC", "-fvisibility=hidden", *sources, "-o", draft], check=True)
    draft.replace(simulated / "libsimulated_driver.so")
    env = {"WINEPREFIX": str(folder), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe=d",
           "LC_ALL": "C.UTF-8", "PATH": "/usr/bin:/bin"}
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # A server that stays would otherwise hold the first test's pipes open.
    subprocess.run(["wineserver", "-p"], env=env, check=True, **quiet)
    subprocess.run(["wineboot", "-i"], env=env, check=True, **quiet)
    # Wine would take its own OpenCL.dll even where a program has one beside it.
    subprocess.run(["wine", "reg", "add", r"HKCU\Software\Wine\DllOverrides", "/v", "opencl", "/d", "native,builtin"],
                   env=env, check=True, **quiet)
    llvm = folder / "drive_c/Program Files/LLVM/bin"
    llvm.mkdir(parents=True)
    shutil.copy(CLANG, llvm)
    yield env
    subprocess.run(["wineserver", "-k"], env=env, check=False, **quiet)


@pytest.fixture
def wine(prefix, tmp_path):
    def with_drivers(*drivers, kind=Wine):
        here = kind(Path(tempfile.mkdtemp(dir=tmp_path)), drivers)
        here.env.update(prefix)
        here.forget(GRAPHICS, VENDORS)
        for resets in Path(prefix["WINEPREFIX"]).glob("drive_c/users/*/AppData/Local/cldiag/resets"):
            resets.unlink()
        return here
    return with_drivers
