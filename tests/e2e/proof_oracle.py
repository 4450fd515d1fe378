"""Holds the findings with proofs against those with every check on the device, on generated kernels.

Each line of a kernel is an access of its own, which may or may not be a fault. The kernels take the arguments of
tests/examples/run_kernels.cpp. As a script, it compares many of them.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
from pathlib import Path

PRELUDE = """#define AT(p, i) ((p)[i])
#define HALF(x) ((x) >> 1)
typedef int T;
typedef struct { short low, high; } Pair;
int less(int x, int by) { return x - by; }
int sign_of(int x) { if (x < 0) return -1; return x > 0; }
int turned(int x) { if (x >= 8) return x - 8; return x + 8; }
void put(local int* to, int at, int value) { to[at] = value; }
void meet(void) { barrier(CLK_LOCAL_MEM_FENCE); }
"""
HEAD = """kernel void {}(global int* a, global int* b, constant int* c, local int* l, global int* z, int bad) {{
const int i = get_global_id(0), n = bad - 3; uint s = 0; int j = 0; global T* p = z;"""


class Writer:
    """Values stay small, so no signed operation overflows."""

    def __init__(self, seed):
        self.dice = random.Random(seed)

    def value(self, depth, names):
        dice = self.dice
        if depth == 0:
            return dice.choice([*names, *names, f"({dice.randrange(-9, 20)})", "(int)get_local_id(0)"])

        def v():
            return self.value(dice.randrange(depth), names)

        def small():
            return dice.choice([1, 2, 3, 4, 7, 8])

        return "(" + dice.choice([
            lambda: f"{v()} {dice.choice('++--&|^')} {v()}", lambda: f"{v()} * {dice.choice([-2, -1, 2, 3])}",
            lambda: f"{v()} >> {small()}", lambda: f"{v()} >> ({v()})", lambda: f"(int)((uint){v()} << {small()}) % 99",
            lambda: f"{v()} {dice.choice('/%')} {dice.choice([-1, 1]) * small()}", lambda: f"{v()} % ({v()} | 1)",
            lambda: f"({dice.choice(['char', 'uchar', 'short', 'bool'])})({v()} * 9)", lambda: f"-{v()}",
            lambda: f"(int)((uint){v()} {dice.choice(['>> 27', '% 70u', '/ 0x4000000u'])})", lambda: f"~{v()}",
            lambda: f"(int)(({dice.choice(['long', 'ulong', 'size_t'])}){v()} {dice.choice(['>> 59', '% 66'])})",
            lambda: f"{dice.choice(['min', 'max'])}((int){v()}, (int){v()})", lambda: f"clamp((int){v()}, -1, 63)",
            lambda: f"{self.condition(names)} ? {v()} : {v()}", lambda: f"HALF({v()})", lambda: f"less({v()}, {v()})",
            lambda: f"sign_of({v()})", lambda: f"mad24((int){v()}, 2, (int){v()})",
            lambda: f"convert_{dice.choice(['char', 'uchar', 'short'])}{dice.choice(['', '_sat'])}((int){v()} * 9)",
            lambda: f"(int){dice.choice(['abs', 'popcount', 'clz'])}(({dice.choice(['int', 'char', 'ulong'])}){v()})",
            lambda: f"({dice.choice(['int', 'char'])})({dice.choice(['get_global_id(0)', '(uint)i'])} - {v()})",
            lambda: self.condition(names)])() + ")"

    def condition(self, names):
        dice = self.dice
        cast = dice.choice(["", "", "", "(uint)", "(uchar)", "(long)", "(ulong)"])
        one = f"{cast}{self.value(dice.randrange(2), names)} {dice.choice(['<', '<=', '>', '>=', '==', '!='])} " \
              f"{self.value(0, names)}"
        return dice.choice([one, one, f"!({one})", f"({one} {dice.choice(['&&', '||'])} i > {dice.randrange(16)})"])

    def access(self, names):
        """Most indexes lie near one end of their array."""
        dice = self.dice
        index = f"{self.value(dice.randrange(1, 4), names)} + {dice.choice([0, 0, 1, 4, 12, 48, 60])}"
        return dice.choice([
            f"s += b[{index}];", f"s += AT(c, ({index}) / 4);", f"s += *(p + ({index}));",
            f"{{ typedef {dice.choice(['char', 'long'])} T; s += p[{index}]; }}",
            f"s += ((global Pair*)b)[{index}].high;", f"s += ((global uchar*)b)[4 * ({index}) + 3];",
            f"s += vload2(0, b + ({index})).y;", f"{{ int t[16] = {{0}}; s += t[({index}) / 3]; }}",
            f"{{ int u; if ({self.condition(names)}) u = 1; if (u == 2) ++s; }}"])

    def line(self):
        dice = self.dice
        names = ["i", "n", "j"]
        inner = [*names, "k"]
        return dice.choice([
            lambda: self.access(names),
            lambda: f"if ({self.condition(names)}) {self.access(names)} else j = {self.value(1, ['i', 'n'])};",
            lambda: f"for (int k = {self.value(0, names)}; k < {dice.randrange(9)}; k += {dice.randrange(1, 4)}) "
                    f"{{ if ({self.condition(inner)}) {dice.choice(['break', 'continue'])}; {self.access(inner)} }}",
            lambda: f"{{ {dice.choice(['char', 'uchar', 'short'])} k = {self.value(1, names)}; "
                    f"k {dice.choice(['+', '-', '>>', '*', '/', '%', '&'])}= 3; {self.access(inner)} }}",
            lambda: f"{{ const int k = {self.value(1, names)}; {{ const int i = k - 2; {self.access(inner)} }} }}",
            lambda: f"switch (i % 3) {{ case 0: j = {self.value(1, ['i', 'n'])}; case 1: {self.access(names)} }}"])()

    def kernel(self, number):
        """Its last line stores to `a`, which races unless the index differs for each work-item."""
        dice = self.dice
        name = f"{dice.choice(['', 'groups_', 'alias_'])}k{number}"
        store = f"a[{dice.choice(['i', 'i', '63 - i', '2 * i + (n & 1)', self.value(2, ['i', 'n']) + ' & 63'])}]"
        return "\n".join([HEAD.format(name), *(self.line() for _ in range(12)),
                          f"{store} = i; if (s == 1u << 31) *l = 0; }}\n"])


class GroupWriter(Writer):
    """Phases of a group on local and private arrays. Most are correct, or nearly so."""

    def place(self, more=()):
        """An index below 16, which is often another for each work-item."""
        dice = self.dice
        step = dice.choice([1, 2, 4, 8, *more])
        return dice.choice(["u", "u", "u", "15 - u", f"u ^ {step}", f"(u + {step}) % 16", f"(u * {step} + u) & 15",
                            "u / 2", "min(u + 1, 15)", "(uchar)(u - 1) % 16", "(u - n) & 15", f"{step}", "i % 16",
                            "b[i] & 15", "(uint)(u - 8) >> 28", "turned(u)", f"u < {step} ? u : u - 1", "j", "u + 1"])

    def test(self, more=()):
        dice = self.dice
        step = dice.choice([1, 2, 4, 8, *more])
        return dice.choice([f"u < {step}", f"u & {step}", f"(u ^ {step}) > u", "b[i] & 1", "b[i] % 3 == 0", "i < 20",
                            f"u >= {step} && b[i] > 5", "u == 0 || u > 13", "n < 0", "u + n > 0", "!(u % 3)"])

    def step(self, depth, more=()):
        """It has no barrier."""
        dice = self.dice
        array, place = dice.choice(["t", "t", "t", "q", "(t + 0)"]), self.place(more)
        own = dice.choice(["0", "1", "3", "u & 3", "n & 3", "b[i] & 3", *(f"{one} & 3" for one in more)])
        simple = [f"{array}[{place}] = i;", f"{array}[{place}] += u;", f"s += {array}[{place}];",
                  f"s += {array}[{place}];", f"s += t[{place}];", f"put(t, {place}, i);", f"atomic_inc(t + ({place}));",
                  f"s += vload2(0, t + (({place}) & 14)).y;", f"((local uchar*)t)[4 * ({place}) + (u & 1)] = i;",
                  f"w[{own}] = i;", f"s += w[{own}];", f"j = ({place}) & 15;", "q = q == t ? l : t;", "q = l;",
                  f"s += ({place}) * {dice.choice([134217728, 143165576, 143165577])};", f"s += 64 / (({place}) - 15);",
                  f"{{ local int* both[2] = {{t, t + 1}}; both[b[i] & 1][({place}) % 15] = i; }}"]
        if depth == 0 or dice.randrange(2):
            return dice.choice(simple)
        inner = [*more, "k"]
        return dice.choice([
            lambda: f"if ({self.test(more)}) {{ {self.step(depth - 1, more)} }}",
            lambda: f"if ({self.test(more)}) {{ {self.step(depth - 1, more)} }}\nelse {{ {self.step(0, more)} }}",
            lambda: f"for (int k = 0; k < {dice.choice(['4', '3', 'u % 3', 'b[i] % 4', '1 - n'])}; ++k) {{ "
                    f"if ({self.test(inner)}) {dice.choice(['break', 'continue', '++s'])};\n"
                    f"{self.step(depth - 1, inner)} }}",
            lambda: f"switch (u % 3) {{ case 0: {self.step(0, more)} {dice.choice(['break;', ''])}\n"
                    f"case 1: {self.step(0, more)} }}"])()

    def barrier(self):
        return self.dice.choice([*["barrier(CLK_LOCAL_MEM_FENCE);"] * 8, "meet();", "barrier(CLK_GLOBAL_MEM_FENCE);",
                                 "if (c[1] > 99) barrier(CLK_LOCAL_MEM_FENCE);", ""])

    def phase(self):
        dice = self.dice
        if dice.randrange(3):
            return f"{self.barrier()}\n{self.step(2)}"
        limit = dice.choice(["16", "4", "-n", "c[0] % 2 * 4"])
        body = [self.barrier(), self.step(1, ["d"]), dice.choice(["", self.barrier()]), self.step(0, ["d"])]
        kept = body[dice.randrange(2):dice.randrange(2, 5)]
        return "\n".join([f"for (int d = 1; d < {limit}; d *= 2) {{", *kept, "}"])

    def kernel(self, number):
        dice = self.dice
        start = dice.choice([*["t[u] = i;"] * 5, f"t[{self.place()}] = i;", f"if ({self.test()}) t[u] = i;",
                             f"if ({self.test()}) t[u] = i; else t[{self.place()}] = 0;"])
        own = f"for (int k = 0; k < {dice.choice(['4', '4', '4', '3', '1 - n', 'b[i] % 5'])}; ++k) w[k] = k;"
        group = dice.choice([*["16 * (int)get_group_id(0)"] * 3, "i / 16 * 16", "(i >> 4) << 4", "i - u",
                             "48 - (i - u)", "i / 32 * 16", "(i & 15) * 0", "8 * (int)get_group_id(0)",
                             "(uchar)(i / 16 * 128) / 8"])
        stores = [f"a[{group} + ({self.place()})] = i;", f"a[{group} + ({self.place()})] = i;",
                  f"a[i / 16 + 4 * ({self.place()})] = i;", f"if (i {dice.choice(['<', '==', '>'])} "
                  f"{dice.choice([0, 15, 16, 63, 64])}) a[{dice.choice(['u', '0', group])}] = i;",
                  f"if ({self.test()}) a[{dice.choice([group, group + ' + u', 'u'])}] = i;",
                  f"a[{group} + (u ^ 1)] = i; a[{group} + ({self.place()})] += 1;"]
        return "\n".join([HEAD.format(f"{dice.choice(['', 'groups_', 'groups_'])}k{number}"),
                          "const int u = get_local_id(0); local int t[16]; local int* q = t; int w[4]; l[u] = 0;",
                          start, own, *(self.phase() for _ in range(dice.randrange(1, 4))), "z[i] = s;",
                          dice.choice(stores) + " }\n"])


class LaunchWriter(Writer):
    """Ways to share 64 elements among 96 work-items, each followed by a kernel that reads them all. Most are correct,
    or nearly so."""

    def near(self, right, *wrong):
        return self.dice.choice(wrong) if self.dice.randrange(7) == 0 else right

    def limit(self):
        return self.near(self.dice.choice(["64", "(67 + n)"]), "63", "65", "(66 + n)", "(68 + n)")

    def share(self, is_grid):
        """Code that runs {} for the elements k of a work-item."""
        dice, near, limit = self.dice, self.near, self.limit()
        if is_grid:
            edge, width = near("8", "7", "9"), near("8", "7", "9")
            return dice.choice([
                f"if (x < {edge}) {{{{ const int k = y * {width} + x; {{}} }}}}",
                f"if (x < {edge} && y < {near(8, 7)}) {{{{ const int k = x * {width} + 7 - y; {{}} }}}}",
                f"if (x >= {near(4, 3, 5)}) {{{{ const int k = ((y + x / 4 * 2) % {near(8, 6)}) * 8 + x - 4; {{}} }}}}",
                f"{{{{ const int k = y * {near(12, 11, 13)} + x; if (k < {limit}) {{{{ {{}} }}}} }}}}"])
        size = dice.choice([6, 8, 10, 16])
        place = dice.choice(["i", "i", "63 - i", "(i + 24) % 64", "i / 16 + i % 16 * 4", "i ^ 9",
                             "(i & 7) * 8 + (i >> 3)",
                             "(g + 3) % 8 * 8 + u", "i % 32 + i / 32 * 32", "max(i - 1, 0) + (i > 0)",
                             near("i", "min(i + 1, 63)", "i / 2", "(uint)(i - 1) % 65u", "i + g / 7",
                                  "(uchar)(i * 5) / 5")])
        return dice.choice([
            f"if (i < {limit}) {{{{ const int k = {place}; {{}} }}}}",
            f"if (g {near('< 8', '<= 8', '< 7', '!= 9')}) {{{{ const int k = {place}; {{}} }}}}",
            f"for (int k = g * {size} + u; k < min(g * {size} + {near(size, size + 1, size - 1)}, {limit}); "
            f"k += {near(8, 7, 9)}) {{{{ {{}} }}}}",
            f"if (i < 24) for (int k = i; k < {limit}; k += {near(24, 23, 25)}) {{{{ {{}} }}}}",
            f"for (int k = 3 * i; k < 3 * i + {near(3, 2, 4)}; ++k) {{{{ if (k >= {limit}) "
            f"{dice.choice(['break', 'continue'])}; {{}} }}}}"])

    def store(self):
        dice = self.dice
        test = dice.choice(["b[k & 63] & 1", "k & 1", "g == 2", "c[u] > 3"])
        return dice.choice([
            *["z[k] = i;"] * 4, f"if ({test}) z[k] = i; else z[k] = -i;", f"if ({test}) ++s; z[k] = i;",
            f"for (int r = 0; r < 3; ++r) {{ if ({test}) break; ++s; }} z[k] = i;", "z[k] = i; z[k] += 2;",
            f"z[k] = less({test} ? i : -i, sign_of(c[u] - 2));", "((global Pair*)z)[k].low = i; "
            f"((global Pair*)z)[k].{self.near('high', 'low')} = i;",
            self.near("z[k] = i;", f"if ({test}) z[k] = i;", f"for (int r = 0; r < 1; ++r) {{ if ({test}) continue; "
                      "z[k] = i; }", "z[k] += i;",
                      f"switch (k & 1) {{ case 0: if ({test}) break; default: z[k] = i; }}",
                      "for (int r = 0; r < c[u] - 1; ++r) z[k] = i;", f"({test}) && (z[k] = i);")])

    def use(self):
        dice = self.dice
        return dice.choice([
            "s += b[k];", f"s += b[k {dice.choice('+-')} 1];", "s += c[k / 4];", "s += z[k];", "s += z[k ^ 1];",
            "s += z[k & ~3];", "s += z[63 - k];", "a[k] = i;", "a[k] += i;", "a[k & ~1] = i;", "s += a[k ^ 2];",
            f"s += k * {dice.choice([34087042, 34087043])};", "s += 64 / (k - 64);", "t[u] = k;", "t[k & 7] = k;",
            "s += t[u];", "s += t[u ^ 1];", "s += t[k % 9];"])

    def kernel(self, number):
        dice = self.dice
        name = f"{dice.choice(['row', 'row', 'grid'])}_k{number}"
        share = self.share(name.startswith("grid"))
        lines = [share.format(self.store())]
        for _ in range(dice.randrange(3)):
            wait = dice.choice(["", "meet();", *["barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);"] * 3,
                                "if (c[1] > 99) barrier(CLK_GLOBAL_MEM_FENCE);"])
            lines += [wait, dice.choice([share, share, self.share(name.startswith("grid"))]).format(self.use())]
        if len(lines) == 1 and dice.randrange(3) == 0:
            lines.insert(0, f"if ({dice.choice(['i > 63', 'g > 7', 'c[u] > 7', 'c[u] > 99', 'i == 5'])}) return;")
        names = "const int x = i, y = get_global_id(1), g = get_group_id(0); local int t[8];\n" \
                "const int u = get_local_id(1) * 4 + get_local_id(0); {{ const int i = y * 12 + x;"
        return "\n".join([HEAD.format(name), names.format(), *lines, "} if (s == 1u << 31) l[get_local_id(0)] = 0; }",
                          HEAD.format(name + "_reads"), "const int k = get_global_id(1) * 12 + i;",
                          "if (k < 64) a[k] = z[k] + 1u; }\n"])


class PoolWriter(LaunchWriter):
    """The same on a buffer that is larger than its data, also by bytes and in groups that the driver chooses. Two more
    kernels then read and write around the end of the data."""

    def store(self):
        part = self.dice.randrange(1, 4)
        return self.dice.choice([
            super().store(), "z[k] = i;",
            f"if (k < 63) z[k] = i; else for (int r = 0; r < {part}; ++r) ((global uchar*)z)[4 * k + r] = i;",
            f"z[k] = i; if (k == 63) ((global uchar*)z)[{self.near(256, 257)}] = i;"])

    def use(self):
        return self.dice.choice([
            super().use(), "s += z[k % 8];", "s += z[k % 9];",
            f"s += *(global int*)((global uchar*)b + k % 60 * {self.near(4, 2, 1)} + {self.near(4, 1, 2)});",
            f"s += (*(global int2*)(b + (k & {self.near(62, 31)}))).y;"])

    def later(self):
        dice = self.dice
        return dice.choice([
            f"if (k < {dice.randrange(62, 67)}) s += z[k];", f"if (k == 0) s += z[{dice.randrange(62, 66)}];",
            f"if (k < 64) s += ((global uchar*)z)[4 * k + {dice.randrange(7)}];",
            f"if (k == 0) s += ((global uchar*)z)[{dice.randrange(252, 260)}];",
            f"s += z[(b[k & 63] + {dice.randrange(2)}) % {dice.choice([63, 64, 65])}];",
            f"if (k == 0) ((global uchar*)z)[{dice.randrange(253, 258)}] = 1;",
            f"if (k >= {dice.choice([63, 64, 65])} && k < 70) z[k] = k;", "if (k < 64) z[k] |= 1;"])

    def kernel(self, number):
        first = super().kernel(number).split("kernel void")[1]
        name = first.split("(")[0].strip()
        new = name.replace("_", self.dice.choice(["_pool_", "_pool_free_"]))
        first = first.replace(name, new)
        if "free" in new and self.dice.randrange(3):
            first = first.replace("get_group_id(0)", "i / 8")
            first = first.replace("get_local_id(1) * 4 + get_local_id(0)", "i % 8")
        rest = [f"{HEAD.format(f'{new}_{turn}_reads')}\nconst int k = get_global_id(1) * 12 + i;\n{self.later()}\n"
                "if (k < 64) a[k] = s + 1u; }\n" for turn in range(2)]
        return "kernel void" + first + "".join(rest)


def findings(build, folder, environment, seed, kernels, kind=Writer):
    """With proofs and without. Which two accesses show a race is a matter of timing, so its object stands for it."""
    writer = kind(seed)
    source, report = folder / "oracle.cl", folder / "oracle.json"
    source.write_text(PRELUDE + "".join(writer.kernel(number) for number in range(kernels)))
    kernel_count = source.read_text().count("kernel void")
    # Oclgrind cannot run some instructions that its optimiser makes.
    options = "-w" if kind is Writer else "-w -cl-opt-disable"
    both = []
    for setting in ({}, {"CLDIAG_NO_PROOFS": "1"}):
        subprocess.run([build / "cldiag", "watch", "--all", "--numbers", "--report", report, "--",
                        build / "tests/examples/run_kernels", "0", options, source],
                       env={**environment, **setting}, cwd=folder, capture_output=True, timeout=3000)
        (result,) = json.loads(report.read_text())["results"]
        # An atomic operation beside a fence may order accesses, which is the one gap that these kernels can have.
        assert [one["checked"] or "atomic" in one["reason"] for one in result["kernels"]] == [True] * kernel_count
        both.append({(one["kernel"], one["cause"], one["name"] if "race" in one["cause"] else one["line"])
                     for one in result["findings"]})
    return both


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--kernels", type=int, default=10_000)
    parser.add_argument("--groups", dest="kind", action="store_const", const=GroupWriter, default=Writer,
                        help="write kernels with barriers and local memory")
    parser.add_argument("--launches", dest="kind", action="store_const", const=LaunchWriter,
                        help="write kernels whose groups differ at the edge of their data")
    parser.add_argument("--pools", dest="kind", action="store_const", const=PoolWriter,
                        help="write kernels whose buffer is larger than their data")
    options = parser.parse_args()
    for seed in range(options.first_seed, options.first_seed + options.kernels // 25):
        with tempfile.TemporaryDirectory() as folder:
            proved, unproved = findings(options.build.resolve(), Path(folder), os.environ, seed, 25, options.kind)
        print(f"seed {seed}: {len(unproved)} findings; differences: {sorted(proved ^ unproved)}", flush=True)


if __name__ == "__main__":
    main()
