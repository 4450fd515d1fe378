"""`watch` changes no correct program, accuses none, and claims no more than it knows."""

import signal
import time

import pytest
import random_kernels
from conftest import DRIVERS, FIRST_DRIVER_ALWAYS, SOURCE, cause, example, load_report

HEAD = random_kernels.HEAD.format("k")
UNSUPPORTED = 77


def run_kernels(here, source, flags, bad=0, status=0):
    (here.folder / "k.cl").write_text(source)
    return here.watch(example("run_kernels"), bad, "", "k.cl", flags=flags, status=status)


def assert_unchanged_and_checked(here, source, flag):
    result, output = run_kernels(here, source, [flag])
    assert output == here.execute([example("run_kernels"), 0, "", "k.cl"]).stdout != ""
    assert result["findings"] == [] and [one for one in result["kernels"] if not one["checked"]] == []


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("variant", [
    "regenerated-header", "program-variables", "native-kernel", "image-over-mapped", "image-behind-event",
    "recorded-copy", "handled-refusal", "threads-in-turn", "many-buffers", "header-changed-in-callback", "tuner",
    "rebuilt", "parent-regained", "image-too-wide", "freed-by-own-function", "number-like-a-handle", "optional-kernel",
    "freed-by-destructor", "freed-once-next-runs", "freed-by-native-kernel", "memory-flags"])
def test_a_correct_program_prints_what_it_prints_bare(machine, driver, variant):
    here = machine(driver)
    bare = here.execute([example("harmless"), variant], status=None)
    if bare.returncode == UNSUPPORTED or (driver, variant) == ("rusticl", "program-variables"):  # It aborts bare.
        pytest.skip("this driver lacks the feature")
    for flags in ([], ["--all"], ["--bounds", "--kernel", "add", "--timeout", 60]):
        result, output = here.watch(example("harmless"), variant, flags=flags)
        assert (output, result["findings"]) == (bare.stdout, [])


@pytest.mark.parametrize("driver", FIRST_DRIVER_ALWAYS)
def test_tricky_kernels_are_checked_and_unchanged(machine, driver):
    assert_unchanged_and_checked(machine(driver), (SOURCE / "tests/data/tricky-kernels.cl").read_text(), "--all")


# Mesa 22's compiler aborts on many of these, with or without cldiag.
@pytest.mark.parametrize("driver", [driver for driver in DRIVERS if driver != "rusticl"])
def test_random_kernels_are_checked_and_unchanged(machine, driver):
    assert_unchanged_and_checked(machine(driver), random_kernels.program(seed=1, kernels=10), "--all")


@pytest.mark.parametrize("body", [
    "int t[4]; __builtin_memcpy(t, b + 60 + bad, sizeof t); a[0] = t[0];",
    "int4 v = vload4(0, b); a[0] = v[3 + bad];",
    "global int4* v = (global int4*)a; v[0][3 + bad] = 1;",
    "struct Bins { int bins[4]; int total; }; atomic_inc(&((global struct Bins*)a)->bins[3 + bad]);",
    "struct { union { int w[4]; char c[16]; } u; int n; } x = {0}; x.u.w[3 + bad] = 9; a[0] = x.n;",
    "struct { int v[1]; } s[2] = {0}; s[0].v[bad] = 9; a[0] = s[1].v[0];",
    "a[0] = ((int[]){1, 2, 3})[2 + bad];",
    "a[0] = max(1,\n\nTWICE(2 +\n  b[63 + bad]));"])
def test_overruns_that_need_no_pointer(machine, body):
    here = machine("pocl")
    source = f"#define TWICE(x) ((x) + (x))\n{HEAD} {{ if (get_global_id(0) == 0) {{ {body} }} }}"
    (finding,) = run_kernels(here, source, ["--bounds"], bad=1, status=1)[0]["findings"]
    assert (finding["cause"], finding["line"]) == ("kernel-out-of-bounds", 2 + body.count("\n"))
    assert_unchanged_and_checked(here, source, "--bounds")


@pytest.mark.parametrize("body, words", [("a[0] = make().v[1 + bad];", "a function's result"),
                                         ("((local long*)l)[get_local_id(0)] = 1;", "argument 3 'l'")])
def test_an_overrun_names_its_memory_and_no_rounded_range(machine, body, words):
    source = f"typedef struct {{ int v[2]; }} S; S make(void) {{ S s = {{0}}; return s; }}\n{HEAD} {{ {body} }}"
    (finding,) = run_kernels(machine("pocl"), source, ["--bounds"], bad=1, status=1)[0]["findings"]
    assert words in finding["evidence"][0] and "rounded up" not in " ".join(finding["evidence"])


def test_a_function_that_is_declared_constant_is_checked(machine):
    helper = "constant int t[4] = {1, 2}; __attribute__((const, noinline)) int at(int i) { return t[i]; }\n"
    result, _ = run_kernels(machine("pocl"), helper + HEAD + "{ a[0] = at(3 + bad); }", ["--bounds"], bad=1, status=1)
    assert [(one["cause"], one["line"]) for one in result["findings"]] == [("kernel-out-of-bounds", 1)]


@pytest.mark.parametrize("body, line", [("a[0] = MAX(AT(0),\n AT(63 + bad));", 5),
                                        ("int i = 63 + bad; a[0] = MAX(AT(0),\n AT(i));", 5),
                                        ("int i = 63; a[0] = MAX(b[i],\n AT(i + bad));", 5),
                                        ("\n#define N (63 + bad)\na[0] = MAX(bad,\n AT(N));", 7),
                                        ("a[0] = MAX(AT(63 + bad),\n AT(1));", 4),
                                        ("a[0] = b[0] + \\\n b[1] + \\\n b[63 + bad];", 6)])
def test_an_overrun_gets_its_own_line_where_the_preprocessor_joins_lines(machine, body, line):
    source = f"#define AT(i) b[i]\n#define MAX(x, y) ((x) > (y) ? (x) : (y))\n{HEAD.strip()} {{\n{body}\n}}"
    result, _ = run_kernels(machine("pocl"), source, ["--bounds"], bad=1, status=1)
    assert [one["line"] for one in result["findings"]] == [line]


@pytest.mark.parametrize("body, words", [
    ("int s[4] = {0}, t[4] = {0}; private int* held[2] = {s, t}; a[0] = held[c[0] % 2][c[0]];", "kept in memory"),
    ("event_t e[2]; e[c[0]] = async_work_group_copy(l, b, 16, 0); wait_group_events(1, &e[1]);", "event_t"),
    ("event_t e = async_work_group_copy(l, b, 16, 0); wait_group_events(c[0], &e);", "wait_group_events"),
    ("event_t e = async_work_group_copy(l, b, 16, 0); wait_group_events(1, &e); if (bad) wait_group_events(2, &e);",
     "wait_group_events"),
    ('constant char* s = "abc"; if (a[0] == -77) printf("%s", s + c[0]);', "printf")])
def test_a_kernel_with_an_access_that_can_be_missed_is_checked_only_in_part(machine, body, words):
    (kernel,) = run_kernels(machine("pocl"), f"{HEAD} {{ {body} }}", ["--bounds"])[0]["kernels"]
    assert not kernel["checked"] and words in kernel["reason"]


def test_an_overrun_between_constant_tables_is_not_ruled_out(machine):
    body = "{ constant int* held[2] = {s, t}; a[0] = held[c[0] % 2][c[0]]; }"
    source = f"constant int s[4] = {{1}}, t[4] = {{2}};\n{HEAD} {body}"
    assert "kept in memory" in run_kernels(machine("pocl"), source, ["--bounds"])[0]["kernels"][0]["reason"]


def test_a_far_overrun_through_a_stored_pointer_is_one_finding_and_gets_no_size(machine):
    body = "struct { global int* p; } view = {b}; a[0] = view.p[64 + 8 * get_global_id(0)];"
    (finding,) = run_kernels(machine("pocl"), f"{HEAD} {{ {body} }}", ["--bounds"], status=1)[0]["findings"]
    assert finding["count"] == 16 and "enough" not in " ".join(finding["evidence"])


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_type_that_may_alias_still_does(machine, driver):
    assert_unchanged_and_checked(machine(driver), "typedef ushort __attribute__((may_alias)) Half;\n" + HEAD + """{
        uint w[2] = {0, 0}; ((private Half*)w)[c[0] - 1] = 5; a[get_global_id(0)] = w[0]; }""", "--all")


def test_the_report_says_that_relaxed_arithmetic_may_differ(machine):
    here = machine("pocl")
    (here.folder / "k.cl").write_text(f"{HEAD} {{ a[c[0]] = b[0] * 0.1f; }}")
    for options, noted in [("", False), ("-cl-fast-relaxed-math", True)]:
        result, _ = here.watch(example("run_kernels"), 0, options, "k.cl", flags=["--bounds"])
        assert ("reorder its arithmetic" in " ".join(result.get("notes", []))) == noted


def test_lists_of_events_with_constant_lengths_leave_a_kernel_checked(machine):
    assert_unchanged_and_checked(machine("pocl"), HEAD + """{ event_t e[3];
        e[0] = async_work_group_copy(l, b, 4, 0); e[1] = async_work_group_copy(l + 4, b, 4, 0);
        e[2] = async_work_group_copy(l + 8, b, 8, 0); wait_group_events(1, e); wait_group_events(2, &e[1]);
        a[get_global_id(0)] = l[get_local_id(0)]; }""", "--bounds")


def test_a_suppressed_read_gives_zeros_however_wide(machine):
    here = machine("pocl")
    source = "typedef struct {{ int v[64]; }} Wide;\n" + HEAD + """ {{ if (get_global_id(0) > 0) return;
        Wide w = {}; for (int i = 0; i < 64; ++i) a[i] = w.v[i]; }}"""
    zeros = run_kernels(here, source.format("{{0}}"), [])[1]
    assert run_kernels(here, source.format("((global Wide*)b)[bad]"), ["--bounds"], bad=1, status=1)[1] == zeros


def test_one_kernel_that_cannot_be_checked_leaves_the_others_checked(machine):
    source = f"{HEAD} {{ a[0] = _cl_abs(1); }}\n{random_kernels.HEAD.format('other')} {{ a[c[0]] = 1; }}"
    result, _ = run_kernels(machine("pocl"), source, ["--bounds"])
    assert {one["name"]: one["checked"] for one in result["kernels"]} == {"k": False, "other": True}
    assert "some or all accesses of 1 kernel" in result["coverage"].split("Not checked:")[1]


@pytest.mark.parametrize("options", ['-DT="long"', '-I "first" -Isecond'])
def test_quotes_in_options_are_not_guessed_at(machine, options):
    here = machine("pocl")
    for folder, value in [("first", "char"), ("second", "long")]:
        (here.folder / folder).mkdir()
        (here.folder / folder / "t.h").write_text(f"typedef {value} T;")
    (here.folder / "k.cl").write_text(f"#ifndef T\n#include <t.h>\n#endif\n{HEAD} {{ a[c[0]] = sizeof(T); }}")
    command = [example("run_kernels"), 0, options, "k.cl"]
    result, output = here.watch(*command, flags=["--bounds"])
    assert output == here.execute(command).stdout != ""
    assert result["kernels"][0]["checked"] == options.startswith("-D")


@pytest.mark.parametrize("rounds, checked", [("100", True), ("30000", False), ("100 * c[0]", True),
                                             ("30000 * c[0]", False)])
def test_a_kernel_whose_loops_llvmpipe_would_cut_short_runs_unchecked(machine, rounds, checked):
    body = f"""int t[8]; for (int i = 0; i < 8; ++i) t[(i + c[0]) & 7] = 0;
        for (int i = 0; i < {rounds}; ++i) t[b[i & 63] & 7] += i;
        a[get_global_id(0)] = t[c[0]];"""
    here = machine("rusticl")
    result, output = run_kernels(here, f"{HEAD} {{ {body} }}", ["--all"])
    (kernel,) = result["kernels"]
    assert kernel["checked"] == checked and (checked or "llvmpipe's limit" in kernel["reason"])
    assert output == here.execute([example("run_kernels"), 0, "", "k.cl"]).stdout


@pytest.mark.parametrize("driver, flags", [(DRIVERS[0], []), (DRIVERS[0], ["--bounds"])])
def test_a_wait_for_many_short_launches_is_no_hang(machine, driver, flags):
    assert machine(driver).watch(example("harmless"), "long-queue", flags=["--timeout", 2, *flags])[0]["findings"] == []


def test_a_hang_on_an_out_of_order_queue_is_not_put_on_the_oldest_launch(machine):
    result, _ = machine("pocl").watch(example("hangs"), "out-of-order", flags=["--timeout", 2], status=1)
    (finding,) = result["findings"]
    assert "kernel" not in finding and "Their kernels are 'nothing' and 'spin'" in finding["evidence"][0]


def test_ctrl_c_early_in_a_wait_gives_only_a_guess(machine):
    here = machine("nvidia")
    process = here.start("watch", "--report", "r.json", "--", example("hangs"), "kernel")
    assert process.stdout.readline() == "waiting\n"
    time.sleep(3)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)
    (finding,) = load_report((here.folder / "r.json").read_text())["results"][0]["findings"]
    assert (finding["cause"], finding["confidence"]) == ("kernel-hang", "possible")


@pytest.mark.parametrize("variant", ["crash-in-thread", "null-call-in-thread"])
def test_a_crash_in_another_thread_of_the_program_is_not_put_on_a_kernel(machine, variant):
    result, _ = machine("pocl").watch(example("misuse"), variant, status=139)
    assert (cause(result), result["observed"]["crash"]["in"]) == ("unknown", "host")


def test_a_crash_in_the_host_memory_of_a_transfer_is_not_put_on_a_kernel(machine):
    (finding,) = machine("pocl").watch(example("misuse"), "read-only-array", status=139)[0]["findings"]
    assert finding["cause"] == "host-pointer-invalid" and "clEnqueueReadBuffer" in finding["evidence"][0]


@pytest.mark.parametrize("variant, expected, confidence, words", [
    ("two-failed-creates", "ignored-error", "likely", "had also failed to create a kernel"),
    ("stale-argument", "ignored-error", "likely", "with argument 1 at its earlier value"),
    ("overrun-of-lent-block", "kernel-out-of-bounds", "likely", "got there through another pointer"),
    ("crash-at-exit", "unknown", "possible", "was exiting, with a launch that it had not waited for"),
    ("failed-build", "ignored-error", "certain", "undeclared identifier"),
    ("null-beside-overrun", "kernel-out-of-bounds", "possible", "only a guess"),
    ("overrun-after-other-launch", "kernel-out-of-bounds", "certain", "far outside a neighbouring buffer")])
def test_a_finding_admits_its_other_readings(machine, variant, expected, confidence, words):
    first = machine("pocl").watch(example("misuse"), variant, status=None)[0]["findings"][0]
    assert (first["cause"], first["confidence"]) == (expected, confidence) and words in " ".join(first["evidence"])


@pytest.mark.parametrize("variant", ["write-past-mapping", "write-after-unmapping"])
@pytest.mark.parametrize("driver, flags", [("pocl", []), ("rusticl", ["--bounds"])])
def test_the_hosts_write_past_a_mapping_is_not_put_on_a_kernel(machine, driver, flags, variant):
    (finding,) = machine(driver).watch(example("misuse"), variant, flags=flags, status=1)[0]["findings"]
    assert finding["cause"] == "buffer-access-violation" and "4 bytes at byte offset 4100" in finding["evidence"][0]


def test_two_crashes_in_different_places_are_a_change(machine):
    here = machine("pocl")
    for variant in ("host-crash", "crash-in-thread"):
        here.run("watch", "--report", f"{variant}.json", "--", example("misuse"), variant, status=139)
    assert "place of the crash" in here.run("report", "host-crash.json", "--against", "crash-in-thread.json").stdout


@pytest.mark.parametrize("line", [
    "NVRM: GPU 0000:01:00.0: GPU has fallen off the bus.",
    "nvidia 0000:01:00.0: PCIe Bus Error: severity=Uncorrected (Fatal), type=Transaction Layer",
    "amdgpu 0000:03:00.0: amdgpu: ERROR: GPU over temperature range(SW CTF) detected!",
    "amdgpu 0000:03:00.0: amdgpu: ERROR: GPU HW Critical Temperature Fault(aka CTF) detected!",
    "amdgpu 0000:03:00.0: {14}poison is consumed by client 12, kick off gpu reset flow"])
def test_hardware_faults_without_an_xid(machine, line):
    assert cause(machine().report("explain", "-", input=line + "\n")["results"][0]) == "hardware-fault"


@pytest.mark.parametrize("log, wrong", [
    ("NVRM: Xid (PCI:0000:3b:00): 94, pid=9, name=other, Contained: SM (0x1)\nclBuildProgram: -11", "hardware-fault"),
    ("NVRM: Xid (PCI:0000:3b:00): 31, pid=9, name=a, MMU Fault: ENGINE CE2 HUBCLIENT_CE0 faulted @ 0x7f12_00000000",
     "kernel-out-of-bounds"),
    ("NVRM: Xid (PCI:0000:3b:00): 31, pid=9, MMU Fault: ENGINE NVDEC0 faulted @ 0x7f_00001000", "kernel-out-of-bounds"),
    ("amdgpu 0000:03:00.0: amdgpu: [mmhub] page fault (src_id:0 ring:8 vmid:3 pasid:32770)", "kernel-out-of-bounds"),
    ("[drm:amdgpu_job_timedout] *ERROR* ring vcn_dec_0 timeout, signaled seq=1, emitted seq=3", "watchdog-timeout"),
    ("amdgpu 0000:03:00.0: [gfxhub] page fault (src_id:0 ring:40 vmid:8 pasid:63)\n"
     "amdgpu 0000:03:00.0:   in page starting at address 0x0000000060200000 from client 10\n"
     "amdgpu 0000:03:00.0: \t Faulty UTCL2 client ID: SDMA0 (0xd)", "kernel-out-of-bounds"),
    ("NVRM: Xid (PCI:0000:01:00): 31, pid=9, MMU Fault: ENGINE HOST3 faulted @ 0x2_00224000", "kernel-out-of-bounds"),
    ("amdgpu 0000:03:00.0: amdgpu: [mmhub] page fault (src_id:0 ring:8 vmid:3 pasid:32770)\n"
     "amdgpu 0000:03:00.0: amdgpu:   in page starting at address 0x0000000000000000 from client 18",
     "kernel-null-pointer"),
    ("xe 0000:6b:00.0: [drm] GT0: Engine memory CAT error [18]: class=bcs", "kernel-out-of-bounds"),
    ("i915 0000:00:02.0: [drm] Resetting vcs0 for preemption time out", "watchdog-timeout"),
    ("amdgpu 0000:03:00.0: [gfxhub] page fault (src_id:0 ring:40 vmid:8 pasid:63)\n"
     "amdgpu 0000:03:00.0:   in page starting at address 0x0000000000000000 from client 10\n"
     "amdgpu 0000:03:00.0: \t Faulty UTCL2 client ID: CPF (0x4)", "kernel-null-pointer"),
    ("[drm:amdgpu_job_timedout] *ERROR* ring page0 timeout, signaled seq=1, emitted seq=3", "watchdog-timeout"),
    ("worker faulted @ 0x0\nclFinish: -36", "kernel-null-pointer"),
    ("pcieport 0000:00:03.0: PCIe Bus Error: severity=Uncorrectable (Fatal)", "hardware-fault"),
    ("Out of memory: Killed process 9 (other) total-vm:1kB\nclBuildProgram: -11", "host-memory-exhausted")])
def test_a_log_line_is_not_given_more_weight_than_it_has(machine, log, wrong):
    (result,) = machine().report("explain", "-", input=log + "\n")["results"]
    assert cause(result) not in (None, wrong)


@pytest.mark.parametrize("unit, address, right", [
    ("CE2 HUBCLIENT_CE0", "0x7f12_00000000", "unknown"),
    ("NVDEC0 HUBCLIENT_NVDEC0", "0x0_00000000", "unknown"),
    ("GRAPHICS HUBCLIENT_FE", "0x7f12_00000000", "unknown"),
    ("BAR2 HUBCLIENT_HOST_CPU", "0x0_00001000", "unknown"),
    ("GRAPHICS GPCCLIENT_T1_0", "0x7f12_00000000", "kernel-out-of-bounds"),
    ("GRAPHICS GPCCLIENT_T1_0", "0x0_00000000", "kernel-null-pointer")])
@pytest.mark.parametrize("before", ["Ch", "MMU", "Fault:", "ENGINE", "faulted"])
def test_a_wrapped_xid_line_reads_like_a_whole_one(machine, unit, address, right, before):
    line = f"NVRM: Xid (PCI:0000:3b:00): 31, pid=9, Ch 00000008. MMU Fault: ENGINE {unit} faulted @ {address}. Fault\n"
    for log in (line, line.replace(f" {before} ", f"\n{before} ")):
        assert cause(machine().report("explain", "-", input=log)["results"][0]) == right


@pytest.mark.parametrize("log, confidence", [
    ("amdgpu 0000:01:00.0: GPU fault detected: 146 0x0c80440c for process app pid 9 thread app pid 9", "likely"),
    ("\n".join("amdgpu: [gfxhub] page fault (src_id:0 ring:40 vmid:8 pasid:63)\n"
               f"amdgpu: \t Faulty UTCL2 client ID: {client}" for client in ("TCP (0x8)", "CPC (0x5)")), "likely"),
    ("Memory access fault by GPU node-1 on address 0x7f00aa000000. Reason: Write access to a read-only page.",
     "possible")])
def test_amds_other_page_faults(machine, log, confidence):
    first = machine().report("explain", "-", input=log + "\n")["results"][0]["findings"][0]
    assert (first["cause"], first["confidence"]) == ("kernel-out-of-bounds", confidence)


def test_the_other_fields_of_a_journal_in_json_stay_out(machine):
    log = '{"MESSAGE":"NVRM: Xid (PCI:0000:01:00): 79, GPU has fallen off the bus.","_HOSTNAME":"zebulon7"}\n'
    said = machine().run("explain", "-", "--format", "json", input=log).stdout
    assert "hardware-fault" in said and "zebulon7" not in said


def test_no_finding_says_what_was_not_checked(machine):
    here = machine("pocl")
    words = " ".join(here.run("watch", "--", example("harmless"), "handled-refusal").stderr.split())
    assert "Not checked: the accesses inside kernels" in words
    done = here.run("watch", "--bounds", "--kernel", "nxt*", "--", example("harmless"), "handled-refusal")
    assert "--kernel 'nxt*' matches no kernel" in done.stderr
    lines = here.run("watch", "--", example("harmless"), "failed-build").stderr.splitlines()
    assert "A build failed" in next(line for line in lines if line.startswith("cldiag:"))


@pytest.mark.parametrize("variant", ["parent-released-first", "moved-to-host"])
def test_guard_zones_do_not_run_into_nvidias_defects_with_sub_buffers(machine, variant):
    here = machine("nvidia")
    assert here.watch(example("harmless"), variant)[1] == here.execute([example("harmless"), variant]).stdout


def test_buffers_that_oversubscribe_the_device_and_work_are_no_fault(machine):
    assert machine("nvidia").watch(example("harmless"), "oversubscribed")[0]["findings"] == []


@pytest.mark.parametrize("flags", [[], ["--uninit"]])
def test_a_buffer_that_the_driver_should_have_refused(machine, flags):
    result, _ = machine("nvidia").watch(example("misuse"), "buffer-beyond-device", flags=flags, status=1)
    assert cause(result) == "device-memory-exhausted"
    assert "alone has 1024 TiB, and CL_DEVICE_MAX_MEM_ALLOC_SIZE is" in result["findings"][0]["evidence"][1]
    assert not any("own code failed" in line for line in result.get("not_covered", []))


@pytest.mark.skipif(DRIVERS != ["gpu"], reason="it is NVIDIA's driver that refuses this launch")
def test_a_launch_that_is_refused_though_its_arguments_are_set(machine):
    assert cause(machine("gpu").watch(example("harmless"), "pointer-then-buffer", status=None)[0]) == "driver-defect"


def test_an_unnamed_fault_is_a_guess_in_every_format(machine):
    here = machine("nvidia")
    flags = ["--no-guards", "--report", "r.md", "--report", "r.json"]
    text = here.run("watch", *flags, "--", example("late_overrun"), "far", status=1).stderr
    (result,) = load_report((here.folder / "r.json").read_text())["results"]
    markdown = (here.folder / "r.md").read_text()
    first = result["findings"][0]
    assert (first["cause"], first["confidence"], result["owner"]) == ("kernel-out-of-bounds", "possible", "unknown")
    for words in (" ".join(text.split()), markdown.replace("\\", ""), " ".join(first["evidence"] + first["advice"])):
        assert "only a guess" in words and "other candidates" in words and "cldiag watch --all" in words
        assert "Fix the index" not in words
    assert "cannot tell yet whose bug" in markdown


@pytest.mark.parametrize("flags", [[], ["--bounds"]])
def test_a_private_array_beyond_the_stack(machine, flags):
    result, _ = machine("pocl").watch(example("misuse"), "large-private", flags=flags, status=139)
    (finding,) = result["findings"]
    assert (finding["cause"], finding["kernel"]) == ("private-memory-exceeded", "use_stack")
    assert "MiB of stack" in finding["evidence"][0]


def test_a_crash_inside_malloc_is_no_deadlock(machine):
    result, _ = machine("pocl").watch(example("misuse"), "crash-in-malloc", flags=["--timeout", 30], status=None)
    crash = result["observed"]["crash"]
    assert (result["outcome"], crash["in"], crash["library"]) == ("crash", "host", "libc.so.6")
    assert any("misuse.cpp" in frame for frame in crash["backtrace"])


def test_a_late_error_survives_thousands_of_earlier_ones(machine):
    result, _ = machine("pocl").watch(example("misuse"), "many-refusals", status=None)
    assert cause(result) == "released-object"


def test_the_same_overrun_in_another_context_is_listed_and_counted(machine):
    result, _ = machine("pocl").watch(example("misuse"), "overrun-in-two-contexts", flags=["--bounds"], status=1)
    (finding,) = result["findings"]
    assert finding["count"] == 1 + 1009 and "from launch 3 on" in " ".join(finding["evidence"])


def test_guard_zones_count_the_same_overrun_of_another_buffer(machine):
    (finding,) = machine("pocl").watch(example("misuse"), "overrun-in-two-contexts", status=1)[0]["findings"]
    assert "The same happened to 1 other buffer" in " ".join(finding["evidence"])


def slow_clang(here, seconds):
    clang = here.folder / "slow-clang"
    clang.write_text(f'#!/bin/sh\ncase "$*" in *ast-dump*) touch "$0.began"; sleep {seconds};; esac\nexec clang "$@"\n')
    clang.chmod(0o755)
    here.env["CLDIAG_CLANG"] = str(clang)
    (here.folder / "k.cl").write_text(f"{HEAD} {{ a[c[0]] = 1; }}")
    return [example("run_kernels"), 0, "", "k.cl"]


def test_cldiags_own_time_is_no_hang_and_has_a_limit(machine):
    here = machine("pocl")
    result, _ = here.watch(*slow_clang(here, 4), flags=["--bounds", "--timeout", 2])
    assert result["kernels"] == [{"name": "k", "checked": True}]
    here = machine("pocl")
    result, output = here.watch(*slow_clang(here, 600), flags=["--bounds", "--build-limit", 1])
    assert "--build-limit" in result["kernels"][0]["reason"] and output.startswith("k ")


def test_ctrl_c_during_a_rewrite_names_the_call(machine):
    here = machine("pocl")
    process = here.start("watch", "--bounds", "--", *slow_clang(here, 600))
    while not (here.folder / "slow-clang.began").exists():
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    words = " ".join(process.communicate(timeout=60)[1].split())
    assert process.returncode == 130 and "the program was in clEnqueueNDRangeKernel" in words


@pytest.mark.parametrize("variant, confidence", [("user-event", "certain"), ("slow-thread", "likely"),
                                                 ("polling", "likely")])
def test_an_unset_user_event_is_certain_only_if_nothing_can_set_it(machine, variant, confidence):
    result, _ = machine("pocl").watch(example("hangs"), variant, flags=["--timeout", 1], status=1)
    assert [(one["cause"], one["confidence"]) for one in result["findings"]] == [("blocked-on-user-event", confidence)]


def test_a_refused_launch_that_another_kernel_may_have_answered_is_not_certain(machine):
    (finding,) = machine("pocl").watch(example("harmless"), "fallback-kernel", status=1)[0]["findings"]
    assert (finding["cause"], finding["confidence"]) == ("work-group-too-large", "likely")
    assert "of kernel 'plain', had the same buffers" in " ".join(finding["evidence"])


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("variant", ["fallback-to-host", "fallback-by-write", "fallback-by-map"])
@pytest.mark.parametrize("parent", [[], ["sh", "-c", '"$@"; "$@"; true', "sh"]], ids=["alone", "in-a-script"])
def test_a_refused_launch_whose_output_is_not_used_is_a_remark(machine, driver, variant, parent):
    result, _ = machine(driver).watch(*parent, example("harmless"), variant)
    (note,) = result["notes"]
    assert (result["outcome"], result["findings"]) == ("ok", [])
    assert "kernel 'next'" in note and "a group of 32768" in note and "did not use what that launch" in note


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("variant", ["no-fallback", "no-fallback-by-map"])
def test_a_refused_launch_whose_output_is_used_is_a_finding(machine, driver, variant):
    result, _ = machine(driver).watch(example("harmless"), variant, status=1)
    assert cause(result) == "work-group-too-large" and "notes" not in result


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("search", ["while (b[i] != -7) ++i;", "for (;; ++i) if (b[i] == -7) break;",
                                    "while (b[++i] != -7);", "do ++i; while (at(b, i) != -7);"])
def test_a_search_that_leaves_its_buffer_ends_though_its_reads_are_suppressed(machine, driver, search):
    source = f"int at(global int* p, int i) {{ return p[i]; }}\n{HEAD} {{ int i = 0; {search} a[0] = i; }}"
    result, _ = run_kernels(machine(driver), source, ["--bounds", "--timeout", 60], status=1)
    assert [finding["cause"] for finding in result["findings"]] == ["kernel-out-of-bounds"]
