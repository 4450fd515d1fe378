"""Which checks a run on the host spares, and which it must leave. The expected ones are model-labelled."""

import re

import pytest
from conftest import BUILD, SOURCE

HEAD = """#define WAIT barrier(CLK_LOCAL_MEM_FENCE)
int meet(void) { WAIT; return 0; }
kernel void k(global int* out, constant int* in, int n) {
  const int u = get_local_id(0), g = get_group_id(0);
  local int t[16];
  int w[4], s = 0;
"""
FULL = "t[u] = u; WAIT; "
# The spaces 3 and 4 are local and private memory.
HOOKS = {"race": r"__cld_race\(", "unset": r"__cld_define\([^&]+&\w+, [34],", "bounds": r"__cld_in_bounds\(",
         "overflow": r"__cld_check_sum\(", "bits": r"uint\* __cld_bits\d"}
CASES = {
    "neighbours after a barrier": (FULL + "s = t[u ^ 1];", ""),
    "neighbours with no barrier": ("t[u] = u; s = t[u ^ 1];", "race unset"),
    "a write beside a read": (FULL + "s = t[u ^ 1]; t[u] = s;", "race"),
    "a barrier for global memory": ("t[u] = u; barrier(CLK_GLOBAL_MEM_FENCE); s = t[u ^ 1];", "race unset"),
    "a barrier that may not run": ("t[u] = u; if (in[0]) WAIT; s = t[u ^ 1];", "race unset"),
    "a barrier that only some reach": ("if (in[u]) return; " + FULL + "s = t[u ^ 1];", "unset"),
    "a barrier inside an expression": (FULL + "t[u] = 1; s = t[u ^ 1] ^ meet();", "race unset"),
    "the same element on both paths": ("if (in[u]) t[u] = 1; else t[u] = 2; WAIT; s = t[u ^ 1];", ""),
    "one path only": ("if (in[u]) t[u] = 1; WAIT; s = t[u ^ 1];", "unset"),
    "another element on each path": ("if (in[u]) t[u] = 1; else t[u ^ 1] = 2; WAIT; s = t[u ^ 2];", "race unset"),
    "half of an element": ("((local short*)t)[2 * u] = 1; WAIT; s = t[u ^ 1];", "unset"),
    "from one round to the next": (FULL + "for (int k = in[0]; k; k /= 2) { t[u] = k; WAIT; s = t[u ^ 1]; }", "race"),
    "rounds that are kept apart": (FULL + "for (int k = in[0]; k; k /= 2) { t[u] = k; WAIT; s = t[u ^ 1]; WAIT; }", ""),
    "an atomic operation and a read": (FULL + "atomic_inc(t + (u ^ 1)); s = t[u];", "race"),
    "an index from data": (FULL + "t[in[u] & 15] = u;", "race"),
    "a step too far": (FULL + "for (int d = 1; d <= 16; d *= 2) s ^= t[u ^ d];", "bounds"),
    "all of a private array": ("for (int k = 0; k < 4; ++k) w[k] = k; s = w[in[u] & 3];", ""),
    "as much as a scalar says": ("for (int k = 0; k < n; ++k) w[k] = k; s = w[in[u] & 3];", "unset"),
    "a loop that data may end": ("for (int k = 0; k < 4; ++k) { if (in[k]) break; w[k] = k; } s = w[0];", "unset"),
    "an array of an earlier round": ("for (int k = 0; k < 2; ++k) { int v[1]; if (k) s = v[0]; v[0] = 1; }", "unset"),
    "an overflow in one work-item": (FULL + "int x = 1; for (int k = 0; k < 28; ++k) x *= 2; s = t[u] ^ x * u;",
                                     "overflow"),
    "a sum of converted bytes": ("s = convert_int((uchar)in[0]) + convert_int((uchar)in[1]);", ""),
    "a sum of converted words": ("s = convert_int((uint)in[0]) + convert_int((uchar)in[1]);", "overflow"),
    "a saturated index": ("s = in[convert_uchar_sat((short)in[u]) / 16];", ""),
    "a saturated index that is too large": ("s = in[convert_uchar_sat((short)in[u]) / 15];", "bounds"),
    "an absolute index": ("s = in[abs(in[u] % 16)];", ""),
    "an absolute index that is too large": ("s = in[abs(clamp(in[u], -16, 3))];", "bounds"),
    "a count of bits": ("s = in[popcount((uchar)in[u]) + 7];", ""),
    "a count of bits that is too large": ("s = in[popcount((uchar)in[u]) + 8];", "bounds"),
    "an id that a conversion makes negative": ("s = (int)(get_global_id(0) - 2) * (char)in[u];", ""),
    "an id that stays wrapped": ("s = (int)((get_global_id(0) - 2) / 2 % 2147483647) * (char)in[u];", "overflow"),
    "a buffer's shares": ("out[64 + g * 16 + (u ^ 5)] = u;", ""),
    "shares of groups that overlap": ("out[64 + g * 8 + (u ^ 5)] = u;", "race"),
    "shares that are interleaved": ("out[64 + g + 4 * (u ^ 5)] = u;", ""),
    "shares that wrap": ("out[64 + (uchar)(g * 128) / 8 + (u ^ 5)] = u;", "race"),
    "a store of some groups": ("if (g > 1 && u == 0) out[64] = g;", "race"),
}
GLOBAL_WAIT = "barrier(CLK_GLOBAL_MEM_FENCE); "
PIECE = "for (int k = g * {} + u; k < min(g * {} + {}, n); k += 16) out[k] = k;"
# 63 groups of 16 work-items write a new buffer of 1,000 integers, and `n` is 1,000.
LAUNCH_CASES = {
    "the edge of the data": ("if (i < n) out[i] = i;", ""),
    "all but the last element": ("if (i < n - 1) out[i] = i;", ""),
    "all but the first element": ("if (i > 0 && i < n) out[i] = i;", "bits"),
    "one element too many": ("if (i <= n) out[i] = i;", "bounds bits"),
    "an early return": ("if (i >= n) return; out[i] = i;", ""),
    "a return that data decides": ("if (i >= n || in[u]) return; out[i] = i;", "bits"),
    "paths that meet again": ("for (int k = 0; k < 9; ++k) if (in[k]) break; if (i < n) out[i] = i;", ""),
    "a round that may end early": ("do { if (in[u]) continue; if (i < n) out[i] = i; } while (0);", "bits"),
    "a loop that data may skip": ("for (int k = 0; k < in[u] && i < n; ++k) out[i] = i;", "bits"),
    "half of each element": ("if (i < n) ((global short*)out)[2 * i] = 1;", "bits"),
    "an update": ("if (i < n) out[i] |= 1;", "bits"),
    "an update of its own store": ("if (i < n) { out[i] = 1; out[i] |= 2; }", ""),
    "a piece for each group": (PIECE.format(48, 48, 48), ""),
    "pieces that overlap": (PIECE.format(48, 48, 49), "race"),
    "pieces with gaps": (PIECE.format(48, 48, 47), "bits"),
    "from the end": ("if (i < n) out[n - 1 - i] = i;", ""),
    "a rotation": ("if (i < n) out[(i + 500) % n] = i;", ""),
    "a rotation onto itself": ("out[(i + 500) % n] = i;", "race"),
    "the last element many times": ("out[min(i, n - 1)] = i;", "race"),
    "a neighbour after a barrier": (f"if (i < n) out[i] = i; {GLOBAL_WAIT} if (i < n) s = out[i ^ 1];", ""),
    "a barrier for local memory": ("if (i < n) out[i] = i; WAIT; if (i < n) s = out[i ^ 1];", "race"),
    "a barrier that may not run": (f"if (i < n) out[i] = i; if (in[0]) {GLOBAL_WAIT} if (i < n) s = out[i ^ 1];",
                                   "race bits"),
    "the next group's element": (f"if (i < n) out[i] = i; {GLOBAL_WAIT} if (i + 1 < n) s = out[i + 1];", "race bits"),
    "a tile at the edge": ("if (i < n) t[u] = u; WAIT; if (i < n) out[i] = t[u ^ 1];", ""),
    "a tile beyond the edge": ("if (i < n) t[u] = u; WAIT; if (i < n) out[i] = t[u ^ 8];", "unset"),
}

# The same launch, but the buffer has room for 1,024 integers, of which the first 100 are written.
POOL_CASES = {
    "the start of the buffer": ("if (i < n) out[i] = i;", ""),
    "what follows the written part": ("if (i >= 100 && i < n) out[i] = i;", ""),
    "a gap behind the written part": ("if (i >= 101 && i < n) out[i] = i;", "bits"),
    "an element behind a gap": ("if (i < n) out[i + (i == n - 1)] = i;", "bits"),
    "a store that data decides": ("if (i < n && in[u]) out[i] = i;", "bits"),
    "such a store to the written part": ("if (i < 100 && in[u]) out[i] = i;", ""),
    "a read of the written part": ("s = out[(uint)in[u] % 100];", ""),
    "a read of one element more": ("s = out[(uint)in[u] % 101];", "bits"),
    "a read that only a run can follow": ("for (int k = i; k < 50; k += k + 1) s ^= out[(k ^ 1) + 50];", ""),
    "a read of a byte too many": ("s = ((global uchar*)out)[min(i, 400)];", "bits"),
    "an update of the written part": ("if (i < 100) out[i] |= 1;", ""),
    "an update beyond it": ("if (i < 101) out[i] |= 1;", "bits"),
}
BYTES = "global uchar* p = (global uchar*)out + {}; " \
        "for (int k = 0; k < 2; ++k, p += {}) if (i < 500) *(global int*)p = 1;"
LAUNCH_CASES.update({
    "aligned steps in bytes": (BYTES.format("8 * i", 4), ""),
    "a misaligned step in bytes": (BYTES.format("7 * i", 3), "bounds"),
    "misaligned groups": ("if (g < 40) *(global int*)((global uchar*)out + 66 * g + 4 * u) = 1;", "bounds bits"),
})
# The launch of those, in groups that the driver chooses.
FREE_CASES = {
    "a kernel that has a barrier": ("WAIT; if (i < n) out[i] = u;", ""),
    "a neighbour after a barrier": (f"if (i < n) out[i] = i; {GLOBAL_WAIT} if (i < n) s = out[i ^ 1];", "race bits"),
    "the leader of a group": ("if (i < n && u < 16) out[i] = i;", "bits"),
    "the first group": ("if (i < n && g == 0) out[i] = i;", "bits"),
    "a group's size": ("if (i < n && get_local_size(0) <= 64) out[i] = i;", "bits"),
    "the number of groups": ("if (i < n && get_num_groups(0) > 1) out[i] = i;", "bits"),
}


def checks_in(here, source, *arguments):
    output = here.execute([BUILD / "cldiag-instrument", source, *arguments]).stdout
    assert "Proofs" in output
    return " ".join(name for name, hook in HOOKS.items() if re.search(hook, output))


def checks_in_launch(here, body, *launch):
    (here.folder / "k.cl").write_text(f"{HEAD} const int i = get_global_id(0); {body} }}")
    return checks_in(here, "k.cl", *launch)


@pytest.mark.parametrize("case", CASES)
def test_just_the_needed_checks_are_left(machine, case):
    here, (body, left) = machine(), CASES[case]
    (here.folder / "k.cl").write_text(HEAD + body + ("}" if "out[" in body else "out[get_global_id(0)] = s; }"))
    assert checks_in(here, "k.cl", "--global", 64, "--local", 16, "--arguments", "1024,64,3") == left


@pytest.mark.parametrize("case", LAUNCH_CASES)
def test_just_the_needed_checks_of_a_launch_are_left(machine, case):
    body, left = LAUNCH_CASES[case]
    launch = ["--global", 1008, "--local", 16, "--arguments", "4000,64,1000", "--unwritten", 0]
    assert checks_in_launch(machine(), body, *launch) == left


@pytest.mark.parametrize("case", POOL_CASES)
def test_a_buffer_that_is_larger_than_its_data_needs_bits_only_past_its_defined_start(machine, case):
    body, left = POOL_CASES[case]
    launch = ["--global", 1008, "--local", 16, "--arguments", "4096,64,1000", "--unwritten", 0, "--written-start", 400]
    assert checks_in_launch(machine(), body, *launch) == left


@pytest.mark.parametrize("case", FREE_CASES)
def test_no_proof_rests_on_groups_that_the_driver_chooses(machine, case):
    body, left = FREE_CASES[case]
    assert checks_in_launch(machine(), body, "--global", 1008, "--arguments", "4000,64,1000", "--unwritten", 0) == left


@pytest.mark.parametrize("width, left", [(100, ""), (99, "race"), (101, "race bounds bits")])
def test_an_image_needs_no_local_size_for_its_proofs(machine, width, left):
    here = machine()
    (here.folder / "k.cl").write_text("""kernel void k(global int* out, int pitch) {
        const int x = get_global_id(0), y = get_global_id(1);
        if (x < 100 && y < 70) out[mad24(y, pitch, x)] = x; }""")
    assert checks_in(here, "k.cl", "--global", "128,80", "--arguments", f"28000,{width}", "--unwritten", 0) == left


@pytest.mark.parametrize("kernel, arguments", [("local_scan", "4096,4096"), ("bitonic_sort", "2048,2048,1024"),
                                               ("n_body", "8192,8192,512"), ("hash_rounds", "2048,2048")])
def test_common_kernels_need_none_of_them(machine, kernel, arguments):
    assert checks_in(machine(), SOURCE / "tests/bench/kernels.cl", "--kernel", kernel, "--global", 512, "--local", 256,
                     "--arguments", arguments) == ""
