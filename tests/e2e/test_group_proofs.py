"""Which checks the run of one work-group spares, and which it must leave. The expected ones are model-labelled."""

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
         "overflow": r"__cld_check_sum\("}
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
    "a buffer's shares": ("out[64 + g * 16 + (u ^ 5)] = u;", ""),
    "shares of groups that overlap": ("out[64 + g * 8 + (u ^ 5)] = u;", "race"),
    "shares that are interleaved": ("out[64 + g + 4 * (u ^ 5)] = u;", ""),
    "shares that wrap": ("out[64 + (uchar)(g * 128) / 8 + (u ^ 5)] = u;", "race"),
    "a store of some groups": ("if (g > 1 && u == 0) out[64] = g;", "race"),
}


def checks_in(here, source, *arguments):
    output = here.execute([BUILD / "cldiag-instrument", source, *arguments]).stdout
    assert "Proofs" in output
    return " ".join(name for name, hook in HOOKS.items() if re.search(hook, output))


@pytest.mark.parametrize("case", CASES)
def test_just_the_needed_checks_are_left(machine, case):
    here, (body, left) = machine(), CASES[case]
    (here.folder / "k.cl").write_text(HEAD + body + ("}" if "out[" in body else "out[get_global_id(0)] = s; }"))
    assert checks_in(here, "k.cl", "--global", 64, "--local", 16, "--arguments", "1024,64,3") == left


@pytest.mark.parametrize("kernel, arguments", [("local_scan", "4096,4096"), ("bitonic_sort", "2048,2048,1024"),
                                               ("n_body", "8192,8192,512"), ("hash_rounds", "2048,2048")])
def test_common_kernels_need_none_of_them(machine, kernel, arguments):
    assert checks_in(machine(), SOURCE / "tests/bench/kernels.cl", "--kernel", kernel, "--global", 512, "--local", 256,
                     "--arguments", arguments) == ""
