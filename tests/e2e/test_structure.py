"""The source keeps the structure that docs/architecture.md describes."""

import re
from pathlib import Path

import pytest
from conftest import SOURCE

# A folder may include only from itself and from those before it.
ORDER = """base os os/posix os/windows evidence protocol system diagnose diagnose/rules reproducers
reproducers/standalone capture recording recording/standalone child supervise explain doctor
layer/platform layer/platform/preload layer/platform/posix layer/platform/windows layer/tracker layer/session
layer/checks layer/checks/capture layer/checks/guards layer/checks/kernel layer/checks/recording
layer/checks/refusals layer/entry
instrument instrument/model instrument/frontend instrument/spirv instrument/analysis instrument/lockstep
instrument/checks instrument/emit instrument/service
watch/describe watch report replay replay/reduce replay/whole_run hunt cli .""".split()
# These pairs may not know each other at all.
STRANGERS = [("layer", "instrument"), ("layer", "watch"), ("layer", "diagnose"),
             ("instrument/checks", "instrument/frontend"), ("instrument/analysis", "instrument/frontend"),
             ("instrument/emit", "instrument/frontend"), ("instrument/lockstep", "instrument/frontend"),
             *((f"instrument/{part}", "instrument/spirv") for part in ("analysis", "lockstep", "checks", "emit"))]


def files():
    for root in (SOURCE / "src", SOURCE / "include/cldiag"):
        for file in root.rglob("*"):
            if file.suffix in (".cpp", ".hpp", ".c", ".h"):
                yield file, str(file.parent.relative_to(root))


def included_folders(file, folder):
    for name in re.findall(r'#include "(.*)"', file.read_text()):
        if not name.startswith("kernels/"):
            beside = (file.parent / name).resolve()
            yield (str((SOURCE / "src" / folder / name).resolve().parent.relative_to(SOURCE / "src"))
                   if beside.exists() else str(Path(name.removeprefix("cldiag/")).parent))


def inside(folder, top):
    return f"{folder}/".startswith(f"{top}/")


def test_every_folder_has_its_place():
    assert {folder for _, folder in files()} == set(ORDER)


def test_folders_depend_one_way():
    wrong = [(file.name, other) for file, folder in files() for other in included_folders(file, folder)
             if ORDER.index(other) > ORDER.index(folder)
             or any(inside(folder, a) and inside(other, b) for pair in STRANGERS for a, b in (pair, pair[::-1]))]
    assert wrong == []


def test_replay_keeps_to_public_headers():
    for file in (SOURCE / "src/replay").rglob("*pp"):
        assert re.findall(r'#include "(?!cldiag/|replay/)(.*)"', file.read_text()) == [], file


def test_no_check_knows_another():
    for file, folder in files():
        others = {other for other in included_folders(file, folder) if other.startswith("layer/checks/")}
        assert others <= {folder}, file


# The layer does not see these calls. The program's handle is a real memory object of the size that it asked for, so
# they work unchanged on a buffer with guard zones; the objects that they make have none.
UNSEEN = re.compile(r"""clCommand\w+KHR | clCreate(From\w+|BufferWithPropertiesINTEL) | clImportMemoryARM
    | clEnqueue(Acquire|Release)\w+ | clEnqueueMigrateMemObjectEXT | clEnqueueGenerateMipmapIMG
    | clGetGL(Object|Texture)Info | clGetPipeInfo | clSetContentSizeBufferPoCL | clSetMemObjectDestructorAPPLE""",
                    re.X)


@pytest.mark.parametrize("header", ["cl.h", "cl_ext.h", "cl_gl.h", "cl_egl.h"])
def test_every_call_with_a_memory_object_is_accounted_for(header):
    text = re.sub(r"/\*.*?\*/", "", Path("/usr/include/CL", header).read_text(), flags=re.S)
    declared = re.findall(r"extern\s+(?:CL_API_ENTRY\s+)?([^;(]*?)\b(cl[A-Z]\w+)\s*(\([^;]*);", text)
    calls = {name for result, name, parameters in declared if re.search(r"\bcl_mem\b", result + parameters)}
    watched = re.findall(r"X\((\w+),", (SOURCE / "include/cldiag/protocol/watched_functions.h").read_text())
    assert calls and [name for name in calls - set(watched) if not UNSEEN.fullmatch(name)] == []
