"""Kernels in SPIR-V, on Intel's CPU runtime. scripts/test-spirv.sh installs what these need."""

import os
import random
import re
from pathlib import Path

import pytest
from conftest import SOURCE, cause, example, slow

DPCPP = Path(os.environ["CLDIAG_DPCPP"])
DATA = SOURCE / "tests/data"
HEAD = "kernel void k(global int* a, global int* b, constant int* c, local int* l, global int* z, int bad)"
OVERRUN = HEAD + " {\n  a[get_global_id(0) * 4 + 3 + bad] = 1; }"


@pytest.fixture
def here(machine):
    made = machine()
    (made.vendors / "intel.icd").write_text(f"{next(DPCPP.glob('lib/**/libintelocl.so'))}\n")
    made.env.update(LD_LIBRARY_PATH=str(DPCPP / "lib"), CLDIAG_NO_TRIAL_BUILDS="1")
    return made


def module(here, source, *options, name="k", extension=None):
    if isinstance(source, str):
        (here.folder / f"{name}.cl").write_text(source)
        source = here.folder / f"{name}.cl"
    here.execute([DPCPP / "bin/compiler/clang", "-c", "-target", "spir64", "-emit-llvm", "-cl-std=CL1.2", "-w",
                  *options, source, "-o", f"{name}.bc"])
    allowed = [f"--spirv-ext=+{extension}"] if extension else []
    here.execute([DPCPP / "bin/compiler/llvm-spirv", f"{name}.bc", *allowed])
    return f"{name}.spv"


def sycl(here, name, level):
    here.execute([DPCPP / "bin/icpx", "-fsycl", "--gcc-toolchain=/usr", "--sysroot=/", f"-L{DPCPP}/lib", "-isystem",
                  DPCPP / "include", "-std=c++20", level, "-g", "-fp-model=precise", DATA / f"sycl/{name}.cpp", "-o",
                  name])
    return here.folder / name


def kernels(bad, *files):
    return [example("run_kernels"), bad, "", *files]


def without_khronos_reducer(here):
    """It takes minutes, so only one test has it."""
    (here.folder / "spirv-reduce").symlink_to("/bin/false")
    here.env["PATH"] = f"{here.folder}:{here.env['PATH']}"


def run_standalone(here, folder):
    build = f"cd {folder} && cc -Werror=implicit-function-declaration main.c -lOpenCL -lm -o repro && ./repro"
    return here.execute(["sh", "-c", build]).stdout


def unchecked(result):
    return {kernel["name"]: kernel["reason"] for kernel in result["kernels"] if not kernel["checked"]}


def places(result):
    return {(one["kernel"], one["cause"], frozenset(one[key] for key in ("line", "other_line") if key in one))
            for one in result["findings"]}


@pytest.mark.parametrize("level", ["-O0", pytest.param("-O2", marks=slow)])
def test_sycl_faults_get_their_lines_and_their_twins_nothing(here, level):
    program = sycl(here, "faults", level)
    marks = {(number, mark[1]) for number, line in enumerate((DATA / "sycl/faults.cpp").read_text().splitlines(), 1)
             if (mark := re.search(r"// \w+ (kernel-[a-z-]+)$", line))}
    flags = ["--all", "--numbers"]
    findings = here.watch(program, 1, flags=flags, status=1)[0]["findings"]
    assert len(findings) == 14 and all(one["file"].endswith("faults.cpp") for one in findings)
    assert marks <= {(one.get(key), one["cause"]) for one in findings for key in ("line", "other_line")}
    result, output = here.watch(program, 0, flags=flags)
    assert output == here.execute([program, 0]).stdout
    assert list(unchecked(result)) == ["linked_blocks(Run&)::{lambda(sycl::id<1>)#1}"]

    # Both forms of a name choose a kernel, and suppress its finding.
    (named,) = (one for one in findings if one["kernel"].endswith("BufferWrite"))
    assert named["symbol"].startswith("_ZTS")
    for name in (named["symbol"], "*::BufferWrite"):
        result, _ = here.watch(program, 1, "buffer_write", flags=["--bounds", "--kernel", name], status=1)
        assert result["findings"][0]["line"] == named["line"]
        (here.folder / "known").write_text(f"kernel-out-of-bounds:{name}\n")
        here.watch(program, 1, "buffer_write", flags=["--bounds", "--suppress", "known"])
    assert "the lambda at faults.cpp:" in " ".join(sentence for one in findings for sentence in one["evidence"])

    assert "(faults.cpp:" in named["site"]

    here.run("record", "run", "--", program, 0, "buffer_write")
    assert cause(here.report("replay", "run")["results"][0]) is None


@slow
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_sycls_own_algorithms_are_unchanged_and_unaccused(here, level):
    program = sycl(here, "algorithms", level)
    result, output = here.watch(program, flags=["--all"])
    assert output == here.execute([program]).stdout
    assert len(result["kernels"]) == 3 and all("races" in reason for reason in unchecked(result).values())


@slow
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_sycls_features_are_unchanged_and_unaccused(here, level):
    program = sycl(here, "features", level)
    # Intel's vectoriser crashes on one checked form, which a trial build finds out.
    del here.env["CLDIAG_NO_TRIAL_BUILDS"]
    result, output = here.watch(program, flags=["--all"])
    assert output == here.execute([program]).stdout
    assert here.watch(program, flags=["--bounds"])[1] == output
    # The program's own kernels would keep another copy of a device_global.
    reasons = [one["reason"] for one in result["kernels"] if not one["checked"] and not one.get("partly_checked")]
    assert len(result["kernels"]) == 26 and len(reasons) == 2 and all("scope table" in one for one in reasons)
    for flags in ([], ["--bounds"]):
        done = here.run("watch", *flags, "--", program, "assert", -1, status=None)
        assert "Assertion `a[i] >= 0` failed" in done.stdout + done.stderr and "_ZTS" not in done.stderr
        assert "kernel-assertion-failed (certain)" in done.stderr


@slow
def test_kernels_like_those_of_libraries_are_unchanged_and_unaccused(here):
    # At -O0, Intel's runtime gets the parts of a sub-group wrong, and differently in each run.
    wanted = here.execute([sycl(here, "libraries", "-O2")]).stdout
    for level in ("-O2", "-O0"):
        result, output = here.watch(sycl(here, "libraries", level), flags=["--all"])
        assert output == wanted and len(result["kernels"]) == 9
        assert all(one["checked"] or one["partly_checked"] for one in result["kernels"])


@pytest.mark.parametrize("as_module", [False, True])
def test_a_value_that_only_the_asked_work_items_set_is_no_fault(here, as_module):
    source, options = DATA / "exchanges.cl", ["-cl-std=CL2.0", f"-I{DATA}"]
    command = (kernels(0, module(here, source, "-O0", "-g", *options)) if as_module
               else [example("run_kernels"), 0, " ".join(options), source])
    result, output = here.watch(*command, flags=["--uninit"], status=1)
    faulty = {"never_set", "unset_lane"}
    assert {(one["kernel"], one["cause"]) for one in result["findings"]} == {
        (name, "kernel-uninitialised-read") for name in faulty}
    left_out = unchecked(result)
    assert set(left_out) == {"of_the_group", "of_the_first_lane", "of_two_lanes"}
    assert all("broadcast or a shuffle" in reason for reason in left_out.values())
    bare = here.execute(command).stdout
    assert all(line in bare for line in output.splitlines() if line.split()[0] not in faulty)


def test_ballots_and_clusters_give_what_they_give_bare(here):
    calls = [f"sub_group_{name}(votes)" for name in (
        "ballot_bit_count", "ballot_inclusive_scan", "ballot_exclusive_scan", "ballot_find_lsb", "ballot_find_msb",
        "inverse_ballot")] + ["sub_group_ballot_bit_extract(votes, 2)", "sub_group_non_uniform_all_equal(i / 8)",
                              "sub_group_clustered_reduce_add(i, 4)", "sub_group_clustered_reduce_max(i - 2u, 4)"]
    source = "".join(HEAD.replace(" k(", f" k{number}(") + " { const int i = get_global_id(0);"
                     f" const uint4 votes = sub_group_ballot(i % 3 == 2); a[i] = {call}; }}\n"
                     for number, call in enumerate(calls))
    command = kernels(0, module(here, source, "-O2", "-cl-std=CL2.0"))
    result, output = here.watch(*command, flags=["--bounds"])
    assert output == here.execute(command).stdout and len(result["kernels"]) == len(calls) and not unchecked(result)


@pytest.mark.parametrize("access, body", [
    ("read", "a[get_global_id(0)] = intel_sub_group_block_read4((global uint*)b + 4 * bad).w;"),
    ("write", "intel_sub_group_block_write4((global uint*)b + 4 * bad, (uint4)(1, 2, 3, get_global_id(0)));")])
def test_a_sub_groups_block_is_checked_to_its_last_element(here, access, body):
    source = f"__attribute__((intel_reqd_sub_group_size(16))) {HEAD} {{\n{body} }}"
    block = module(here, source, "-O2", "-g", "-cl-std=CL2.0", "-Dcl_intel_subgroups", "-include", "opencl-c.h",
                   extension="SPV_INTEL_subgroups")
    result, output = here.watch(*kernels(0, block), flags=["--bounds"])
    assert output == here.execute(kernels(0, block)).stdout and not unchecked(result)
    (finding,) = here.watch(*kernels(1, block), flags=["--bounds"], status=1)[0]["findings"]
    assert (finding["cause"], finding["line"], finding["count"], finding["access"]) == (
        "kernel-out-of-bounds", 2, 4, access)


# Neither Intel's runtime nor PoCL 7.1 runs the module of copies.cl, with or without cldiag.
@slow
@pytest.mark.parametrize("file", ["faulty-kernels", "races", "barriers", "uninitialised", "numbers"])
def test_faulty_kernels_give_what_they_give_from_source(here, file):
    source, bad = DATA / f"{file}.cl", int(file == "faulty-kernels")
    flags = ["--numbers" if file == "numbers" else "--all"]
    wanted = places(here.watch(example("run_kernels"), bad, f"-DBAD=1 -I{DATA}", source, flags=flags, status=1)[0])
    found = places(here.watch(*kernels(bad, module(here, source, "-O0", "-g", "-DBAD=1")), flags=flags, status=1)[0])
    assert found == wanted


@pytest.mark.parametrize("file, level", [
    ("look-alikes", "-O2"), pytest.param("look-alikes", "-O0", marks=slow),
    *(pytest.param(file, "-O2", marks=slow)
      for file in ("faulty-kernels", "tricky-kernels", "races", "barriers", "uninitialised", "numbers"))])
def test_correct_kernels_are_unchanged_and_unaccused(here, file, level):
    command = kernels(0, module(here, DATA / f"{file}.cl", level, "-g", "-DBAD=0"))
    result, output = here.watch(*command, flags=["--all"])
    assert output == here.execute(command).stdout and set(unchecked(result)) <= {"groups_last_one_sums"}


def test_without_debug_information_it_names_the_argument_and_says_what_to_do(here):
    (finding,) = here.watch(*kernels(1, module(here, OVERRUN, "-O2")), flags=["--bounds"], status=1)[0]["findings"]
    assert (finding["cause"], finding["kernel"], finding["argument"]) == ("kernel-out-of-bounds", "k", 0)
    assert "line" not in finding and "-g" in " ".join(finding["evidence"] + finding["advice"])


@pytest.mark.parametrize("command", [["record", "saved"], ["watch", "--bounds", "--capture", "saved"]])
def test_a_saved_module_is_checked_again_and_quotes_no_file_that_it_names(here, command):
    launch = kernels(1, module(here, OVERRUN + "  // private", "-g"))
    assert "// private" in here.watch(*launch, flags=["--bounds"], status=1)[0]["findings"][0]["source"]
    here.run(*command, "--", *launch, status=None)
    (result,) = here.report("replay", "saved", status=1)["results"]
    assert (cause(result), result["findings"][0]["line"]) == ("kernel-out-of-bounds", 2)
    assert "// private" not in str(result)


def test_a_module_is_reduced_to_a_program_of_its_own(here):
    other = HEAD.replace(" k(", " other(") + " { b[0] = a[1] / c[2]; }\n"
    faulty = module(here, other + OVERRUN.replace("= 1;", "= b[0] * c[1] + 7;"), "-O0", "-g")
    here.run("watch", "--bounds", "--capture", "saved", "--", *kernels(1, faulty), status=1)
    without_khronos_reducer(here)
    (result,) = here.report("reduce", "saved", "small")["results"]
    assert (cause(result), result["findings"][0]["line"]) == ("kernel-out-of-bounds", 3)
    assert result["kernel_source"].count("OpEntryPoint") == 1 and "OpSDiv" not in result["kernel_source"]
    assert result["measurements"]["data_bytes"] < 576
    here.execute(["spirv-val", "small/program-1.bin"])
    for folder in ("saved", "small"):
        assert "FAILED" not in run_standalone(here, folder)


@slow
def test_khronos_reducer_takes_away_what_the_fault_does_not_need(here):
    faulty = module(here, OVERRUN.replace("= 1;", "= b[0] / c[1];"), "-O2")
    here.run("record", "saved", "--", *kernels(1, faulty))
    (result,) = here.report("reduce", "saved", "small", "--budget", 300)["results"]
    assert cause(result) == "kernel-out-of-bounds" and "OpStore" in result["kernel_source"]
    assert "OpSDiv" not in result["kernel_source"] and "OpUndef" not in result["kernel_source"]


def cpp(bad, *files):
    return [example("run_kernels"), bad, f"-cl-std=CLC++ -I{DATA} -DBAD={bad}", *files]


def test_cpp_for_opencl_gets_its_lines_and_keeps_its_results(here):
    source = DATA / "classes.clcpp"
    marks = {(number, mark[1]) for number, line in enumerate(source.read_text().splitlines(), 1)
             if (mark := re.search(r"// (kernel-[a-z-]+)$", line))}
    findings = here.watch(*cpp(1, source), flags=["--all"], status=1)[0]["findings"]
    assert len(findings) == len(marks) == 4 and all("// kernel-" in str(one) for one in findings)
    assert marks <= {(one.get(key), one["cause"]) for one in findings for key in ("line", "other_line")}
    result, output = here.watch(*cpp(0, source), flags=["--all"])
    assert output == here.execute(cpp(0, source)).stdout and not unchecked(result)
    here.env["CLDIAG_LLVM_SPIRV"] = "/nowhere/llvm-spirv"
    (here.folder / "k.clcpp").write_text(OVERRUN)
    done = here.run("watch", "--all", "--require-checked", "--", *cpp(0, "k.clcpp"), status=3)
    assert "the package llvm-spirv-" in " ".join(done.stderr.split())


def test_cpp_for_opencl_in_a_header_and_across_units(here):
    (here.folder / "at.h").write_text("template <class T> T at(global T* p, int i) {\n  return p[i]; }\n")
    (here.folder / "peek.clcpp").write_text('#include "at.h"\nint peek(global int* p, int i) { return at(p, i); }')
    (here.folder / "k.clcpp").write_text('#include "embedded.h"\n' + HEAD + " { a[0] = peek(b, LAST + bad); }")
    command = [example("run_kernels"), 1, "-cl-std=CLC++ -I.", "k.clcpp", "peek.clcpp"]
    (finding,) = here.watch(*command, flags=["--bounds"], status=1)[0]["findings"]
    assert (Path(finding["file"]).name, finding["line"], finding["source"]) == ("at.h", 2, "return p[i]; }")


@slow
@pytest.mark.parametrize("file", ["races", "barriers", "uninitialised"])
def test_correct_kernels_as_cpp_for_opencl_are_unchanged_and_unaccused(here, file):
    command = cpp(0, DATA / f"{file}.cl")
    result, output = here.watch(*command, flags=["--all"])
    assert output == here.execute(command).stdout and set(unchecked(result)) <= {"groups_last_one_sums"}


def two_modules(here):
    return (module(here, "int peek(global int* p, int i);\n" + HEAD + " { a[0] = peek(b, 63 + bad); }", "-g"),
            module(here, "\n\nint peek(global int* p, int i) { return p[i]; }", "-g", name="peek"))


def test_linked_modules(here):
    first, second = two_modules(here)
    (finding,) = here.watch(*kernels(1, first, second), flags=["--bounds"], status=1)[0]["findings"]
    assert (Path(finding["file"]).name, finding["line"], finding["name"]) == ("peek.cl", 3, "b")
    assert here.watch(*kernels(0, first, second), flags=["--all"])[1] == here.execute(kernels(0, first, second)).stdout


@pytest.mark.parametrize("command", [["record", "saved"], ["watch", "--bounds", "--capture", "saved"]])
def test_linked_modules_are_saved_with_their_options_and_reduced(here, command):
    spare = module(here, "int spare(int x) { return x; }", name="spare")
    here.run(*command, "--", example("run_kernels"), 1, "-cl-mad-enable -DSECRET=1", *two_modules(here), spare,
             status=None)
    steps = (here.folder / "saved/program-1.options").read_text()
    assert steps.count("compile: -cl-mad-enable\n") == 3 and "SECRET" not in steps
    (result,) = here.report("replay", "saved", status=1)["results"]
    assert (cause(result), result["findings"][0]["line"]) == ("kernel-out-of-bounds", 3)
    without_khronos_reducer(here)
    (result,) = here.report("reduce", "saved", "small")["results"]
    assert cause(result) == "kernel-out-of-bounds" and "spare" not in result["kernel_source"]
    assert len(list((here.folder / "small").glob("program-*.bin"))) == 2 and "OpLoad" in result["kernel_source"]
    for folder in ("saved", "small") if command[0] == "watch" else ("small",):
        assert "FAILED" not in run_standalone(here, folder)


def test_a_module_that_was_saved_without_options_opens(here):
    here.run("record", "saved", "--", *kernels(1, module(here, OVERRUN)))
    (here.folder / "saved/program-1.options").unlink()
    assert cause(here.report("replay", "saved", status=1)["results"][0]) == "kernel-out-of-bounds"


def test_what_spirv_dis_cannot_read_costs_only_the_kernel_that_has_it(here):
    other = HEAD.replace(" k(", " other(") + " { b[0] = a[1] / c[2]; }\n"
    # The function's parameter has to stay a copy, so the kernel stores 7.
    copies = ("typedef struct { int at[9]; } S;\n__attribute__((noinline)) int spoil(S s) { return s.at[0] *= 3; }\n"
              + HEAD + " { S s; s.at[0] = 7; a[1] = spoil(s); a[0] = s.at[0]; }")
    words = memoryview(bytearray((here.folder / module(here, other + copies, "-O0")).read_bytes())).cast("I")
    capability, decorate, divide, alignment, attribute, by_value, at = 17, 71, 135, 44, 38, 2, 5
    while at < len(words):
        opcode = words[at] & 0xFFFF
        if opcode == divide:
            words[at] += 60000 - divide
        elif opcode == capability or (opcode == decorate and words[at + 2] == alignment):
            words[at + 1 + (opcode == decorate)] = 60000
        elif opcode == decorate and words[at + 2] == attribute and words[at + 3] != by_value:
            words[at + 3] = 60000
        at += words[at] >> 16
    (here.folder / "k.spv").write_bytes(words)
    command = [example("../../cldiag-instrument").resolve(), "k.spv", "--kernel"]
    stored = re.findall(r"= \(?(\d+)\)?;", here.execute([*command, "k"]).stdout.split("Description")[0])
    assert stored[-1] == "7"
    assert "the opcode 60000" in here.execute([*command, "other"], status=3).stderr


def test_an_unknown_instruction_and_a_missing_tool_are_named(here):
    source = HEAD + " { a[get_global_id(0)] = get_fence((int*)b); }"
    command = kernels(0, module(here, source, "-O2", "-cl-std=CL2.0"))
    result, output = here.watch(*command, flags=["--all"])
    assert "OpGenericPtrMemSemantics" in unchecked(result)["k"] and output == here.execute(command).stdout
    here.env["CLDIAG_SPIRV_DIS"] = "/nowhere/spirv-dis"
    done = here.run("watch", "--all", "--require-checked", "--", *kernels(0, module(here, OVERRUN)), status=3)
    assert "spirv-tools" in done.stderr


def test_a_module_that_the_driver_refuses_gets_the_drivers_answer(here):
    whole = (here.folder / module(here, OVERRUN, "-g")).read_bytes()
    (here.folder / "k.spv").write_bytes(whole[:4] + b"\0\x09\x09\0" + whole[8:])
    bare = here.execute(kernels(0, "k.spv"), status=None)
    result, output = here.watch(*kernels(0, "k.spv"), flags=["--all"], status=None)
    assert output == bare.stdout and not any(kernel["checked"] for kernel in result.get("kernels", []))


def test_no_damage_crashes_the_instrumenter(here):
    whole = (here.folder / module(here, DATA / "races.cl", "-O0", "-g", "-DBAD=1")).read_bytes()
    dice, statuses = random.Random(1), []
    for _ in range(20):
        damaged = bytearray(whole)
        for _ in range(3):
            damaged[dice.randrange(len(whole) // 8, len(whole) // 4) * 4] ^= 1 << dice.randrange(8)
        (here.folder / "k.spv").write_bytes(damaged)
        command = [example("../../cldiag-instrument").resolve(), "k.spv", "--kernel", "alias_in_place"]
        statuses.append(here.execute(command, status=None).returncode)
    assert set(statuses) == {0, 3}


def test_a_sycl_program_on_another_back_end_is_told_what_to_set(here):
    here.env["ONEAPI_DEVICE_SELECTOR"] = "level_zero:*"
    assert "ONEAPI_DEVICE_SELECTOR='opencl:*'" in here.run("watch", "--", "true", status=None).stderr
