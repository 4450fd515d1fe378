"""A capture from someone else reads no file outside its folder, and cannot use up the machine.

These machines have no driver. So a capture that is refused gives status 2, and one that opens gives status 3."""

import json
import os
import resource

import pytest
from test_replay import edit, kernel, write_capture

GIB = 1 << 30
OUTSIDE = {
    "spliced": '#inc\\\nlude "/x"',
    "spliced-name": '#include ".\\\n./x"',
    "spliced-after-space": '#inc\\ \r\nlude "/x"',
    "digraph": '%:include "/x"',
    "trigraph": '??=inc??/\nlude </x>',
    "without-trigraphs": '// ??/\n#include "/x"',
    "lone-cr": '// a\r#include "/x"',
    "comments": '/* a\n */ # /* b\n */ include /* c */ "/x"',
    "unicode-space": '#\u00a0include\u00a0"/x"',
    "byte-order-marks": '\ufeff\ufeff\ufeff#define H "/x"\n#include H',
    "import": '#import "../x"',
    "include-next": "#include_next </x>",
    "embed": '#embed "/x"',
    "windows": '#include "C:x"',
    "other-driver": '#ifdef __NV_CL_C_VERSION\n#include "/x"\n#endif',
    "macro": '#ifdef __AMDGCN__\n#define H "/x"\n#else\n#define H "a.h"\n#endif\n#include H',
    "stringified": "#define S(x) #x\n#include S(/x)",
    "pasted": '#define PATH "/x"\n#define CAT(a, b) a##b\n#include CAT(PA, TH)',
    "file-macro": '#line 1 "/x"\n#include __FILE__',
    "drivers-macro": '#undef SCHAR_MAX\n#define SCHAR_MAX "/x"\n#include CHAR_MAX',
    "second-preprocessing": '#define H #\nH include "/x"',
    "has-include": '#if __has_include("/x")\n#endif',
    "has-include-macro": '#define HAS(x) __has_include(x)\n#if HAS("/x")\n#endif',
    "has-include-pasted": '#define CAT(a, b) a##b\n#if CAT(__has_inc, lude)("/x")\n#endif',
    "pragma": '#pragma GCC dependency "/x"',
    "pragma-operator": '_Pragma("GCC dependency \\"/x\\"")',
    "assembler": 'asm(".incbin \\"/x\\"");',
    "comment-in-name": '#if __has_include(<a/*>)\n#endif\n#include "/x"\n// */>)',
    "comment-in-warning": '#warning /*\n#include "/x"\n// */',
    "conflict-marker": '<<<<<<< a\n=======\n/*\n>>>>>>> b\n#include "/x"\n// */',
    "line-marker": '#define M "x" 1\n#/**/ 1 M',
    "forged-dump": '/* \'\t\tLoc=<a.cl:1:1>\ncomment \' */\n#include "/x"',
}
HARMLESS = r"""#include "a.h"
/* It once had
#include "../old.h" */
#ifndef __OPENCL_VERSION__
#include <sys/types.h>
#include "host/only.h"
#endif
#if defined(__has_include) && __has_include(<a.h>) && 4 / 2
#define S(x) #x
#define H S(a.h)
#endif /* a comment
  that goes on */
#include H
#include CHOSEN
#line 1 "/home/someone/k.cl"
#define CAT(a, b) a##b
#define HALF(x) (x / 2)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
void f(int embed, int module) { printf("#include \"/x\" ??!\n", embed < module / 2); }
"""


def foreign(here, source="", options=""):
    folder = write_capture(here, "", 16, options=options)
    (folder / "kernel.cl").write_bytes(f"{source}\n{kernel('')}".encode())
    (folder / "include").mkdir()
    (folder / "include/a.h").write_text("")
    return folder


@pytest.mark.parametrize("source", OUTSIDE.values(), ids=OUTSIDE.keys())
def test_no_spelling_of_a_directive_leads_outside(machine, source):
    here = machine()
    foreign(here, source)
    message = here.run("replay", "c", status=2).stderr
    assert "outside the folder" in message or "may hide a directive" in message
    here.env["CLDIAG_CLANG"] = "/bin/false"
    assert "it takes Clang" in here.run("reduce", "c", "small", status=2).stderr


@pytest.mark.parametrize("source, options", [
    ("", '"-include" "/x"'), ("", '-DA="1 -include /x -DB="'), ("", "--include=x"), ("", "-Wp,-include,x"),
    ("", "@kernel.cl"), ("", "-vfsoverlay include/a.h"), ("#include H", r'-DH=\"/x\"'),
    ('R"(" /* )"\n#include "/x"\n// */', "-cl-std=clc++")])
def test_no_build_option_leads_outside(machine, source, options):
    here = machine()
    foreign(here, source, options)
    assert "outside the folder" in here.run("replay", "c", status=2).stderr


def test_an_included_file_is_held_to_the_same_rules(machine):
    here = machine()
    (foreign(here, '#include "a.h"') / "include/a.h").write_text('%:import "/x"')
    assert '%:import "/x" leads outside' in here.run("replay", "c", status=2).stderr


def test_what_only_looks_like_that_is_accepted(machine):
    here = machine()
    foreign(here, HARMLESS, r'-DCHOSEN=\"a.h\" -D "RATIO=a / b" -DDIR=/home/someone -cl-mad-enable -w')
    here.run("replay", "c", status=3)


def test_without_clang_a_source_that_names_only_its_own_files_opens(machine):
    here = machine()
    here.env["CLDIAG_CLANG"] = "/bin/false"
    foreign(here, '#include "a.h"\n#define N 4\n#pragma OPENCL FP_CONTRACT OFF')
    here.run("replay", "c", status=3)


def test_a_file_of_data_cannot_be_included(machine):
    here = machine("pocl")
    (here.folder / "outside.h").write_text("#error it was read")
    folder = foreign(here, '#include "input-1.bin"')
    text = f'#include "{here.folder}/outside.h"'.ljust(1024).encode()
    for name in ["input-0.bin", "input-1.bin"]:
        (folder / name).write_bytes(text)
    (folder / "capture.json").write_text((folder / "capture.json").read_text().replace('"bytes": 64', '"bytes": 1024'))
    assert "'input-1.bin' file not found" in " ".join(here.run("replay", "c", status=3).stdout.split())


def test_a_line_marker_quotes_no_file(machine):
    here = machine("pocl")
    (here.folder / "outside.h").write_text("private\n" * 9)
    write_capture(here, f'# 1 "{here.folder}/outside.h" 1 3\n' + kernel("out[0] = in[i];"), 16)
    (result,) = here.report("replay", "c", "--repeat", "1", status=1)["results"]
    assert result["findings"][0]["source"] == "out[0] = in[i];"


def change(action):
    def apply(folder):
        document = json.loads((folder / "capture.json").read_text())
        action(document)
        (folder / "capture.json").write_text(json.dumps(document))
    return apply


def claim(size, sparse=True):
    def apply(folder):
        edit("capture.json", '"bytes": 64', f'"bytes": {size}')(folder)
        if sparse:
            os.truncate(folder / "input-0.bin", size)
    return apply


def large_binary(folder):
    change(lambda document: document["program"].update(units=[]))(folder)
    (folder / "program.bin").touch()
    os.truncate(folder / "program.bin", 2 * GIB)


@pytest.mark.parametrize("damage, words", [
    (claim(20 * GIB), "the limit is 16 GiB"),
    (claim(8 * GIB, sparse=False), "input-0.bin is cut short"),
    (claim(GIB), "memory"),
    (lambda folder: os.truncate(folder / "expected-1.bin", 20 * GIB), "expected-1.bin is too long"),
    (lambda folder: os.truncate(folder / "capture.json", 20 * GIB), "the limit is 4 MiB"),
    (lambda folder: os.truncate(folder / "kernel.cl", 20 * GIB), "the limit is 32 MiB"),
    (lambda folder: os.truncate(folder / "include/a.h", 32 << 20), "the limit is 32 MiB"),
    (large_binary, "the limit is 1 GiB"),
    (lambda folder: [(folder / f"include/{i}.h").touch() for i in range(4096)], "more than 4,096 included files"),
    (change(lambda document: document.update(arguments=[{"kind": "null"}] * 4097)), "more than 4,096 arguments"),
    (change(lambda document: document.update(memory=document["memory"] * 2049)), "more than 4,096 memory objects"),
    (change(lambda document: document["program"].update(linked=True, units=[{"options": ""}] * 1025)), "1,024 units"),
    (change(lambda document: document.update(later=[{}] * 900_000)), "JSON"),
    (edit("capture.json", "{", '{"later": ' + "[" * 100 + "]" * 100 + ","), "levels deep")])
def test_a_capture_past_a_limit_is_refused_under_a_cap_on_memory(machine, damage, words):
    here = machine()
    folder = foreign(here)
    (folder / "expected-1.bin").write_bytes(bytes(64))
    damage(folder)
    cap = 256 << 20
    done = here.run("replay", "c", status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap)))
    assert words in " ".join(done.stderr.split())
