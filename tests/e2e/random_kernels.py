"""Random kernels that draw on the whole of OpenCL C, with no undefined behaviour and one result.

They take the arguments of tests/examples/run_kernels.cpp. As a script, it compares many of them checked and unchecked.
"""

import argparse
import json
import random
import subprocess
import tempfile
from pathlib import Path

HEAD = "kernel void {}(global int* a, global int* b, constant int* c, local int* l, global int* z, int bad)"
PRELUDE = """#define AT(p, i) ((p)[(i)])
#define TWICE(x) ((x) + (x))
#define JOIN(x, y) x##y
#define PICK(n, ...) JOIN(pick, n)(__VA_ARGS__)
typedef struct { uint id; uint parts[3]; } Item;
typedef struct { uchar tag; ushort2 pair; Item item; } Nest;
typedef union { uint whole; uchar bytes[4]; ushort halves[2]; } Word;
typedef struct __attribute__((packed)) { uchar tag; uint value; } Tight;
typedef global const int* Cursor;
typedef struct { Cursor from; uint step; } View;
constant uint table[8] = {3, 1, 4, 1, 5, 9, 2, 6};
uint get_next(private uint* counter) { return (*counter)++; }
uint get_item(Cursor p, uint i) { return p[i % 32]; }
Cursor row(Cursor p, uint r) { return r & 1 ? p + 16 : p + r % 16; }
Item make(uint x) { Item made = {x, {x + 1, x * 2, 7}}; return made; }
uint sum(private const uint* p, uint n) { uint s = 0; while (n-- > 0) s += *p++; return s; }
void bump(global int* p, uint by) { *p ^= by; }
uint pick1(uint x) { return x; }
uint pick2(uint x, uint y) { return x > y ? x - y : y; }
uint look(View v) { return v.from[v.step % 16]; }
"""
START = """const uint i = get_global_id(0); uint s = i, n = b[i], t[5] = {1, 2, 3, 4, i}; local uint m[4][4];
uint4 v = (uint4)(i, 2, n, 4); Nest nest = {1, (ushort2)(2, 3), {i, {5, 6, 7}}}; Word w = {n * 2654435761u};
Tight tight[2] = {{1, i}, {2, n}}; global int* own = a + 4 * i; Cursor p = b, q = 0; q = p + 8;
l[i] = n; m[i / 4][i % 4] = 2 * i; barrier(CLK_LOCAL_MEM_FENCE);
"""
# Each is one line with one fault, in memory of its own. {} stands for a random index below 16.
FAULTS = {
    "kernel-data-race": "local uint own_tile[16]; own_tile[({}) / 2] = i;",
    "kernel-barrier-divergence": "if (i + ({}) / 16 < 9) barrier(CLK_LOCAL_MEM_FENCE);",
    "kernel-uninitialised-read": "uint unset[17]; unset[16] = s; s += unset[{}] + 1;",
}


class Writer:
    """Only a whole statement has an effect on a variable, so the order of evaluation never matters."""

    def __init__(self, dice):
        self.dice = dice

    def one_of(self, *makers):
        return self.dice.choice(makers)()

    def index(self, size, depth):
        return self.one_of(
            lambda: str(self.dice.randrange(size)),
            lambda: f"(i * {self.dice.randrange(1, 9)} + {self.dice.randrange(size)}) % {size}",
            lambda: f"({self.value(depth)}) % {size}",
            lambda: f"min({self.value(depth)}, {size - 1}u)",
            # The rewriter cannot see that this stays in range.
            lambda: f"({self.value(depth)}) % {size} + c[0] - 1",
            lambda: f"({self.value(depth)}) % {size} * c[0]")

    def value(self, depth):
        if depth <= 0:
            return self.dice.choice(["i", "s", "n", f"{self.dice.randrange(99)}u", "v.z", "nest.item.id", "t[4]"])

        def at(size):
            return self.index(size, depth - 1)

        def any_value():
            return self.value(depth - 1)

        operator = self.dice.choice("+-*^|&")
        forms = [
            lambda: f"b[{at(64)}]", lambda: f"*(p + ({at(48)}))", lambda: f"({at(16)})[c]", lambda: f"AT(l, {at(16)})",
            lambda: f"m[{at(4)}][{at(4)}]", lambda: f"t[{at(5)}]", lambda: f"table[{at(8)}]",
            lambda: f"q[(int)({at(32)}) - 8]", lambda: f"own[{at(4)}]", lambda: f'"letters"[{at(7)}]',
            lambda: f"vload2({at(32)}, b).y", lambda: f"vload3({at(5)}, c).z", lambda: f"v[{at(4)}]",
            lambda: f"((global const uchar*)b)[{at(256)}]", lambda: f"((global const uint2*)b)[{at(32)}].x",
            lambda: f"((global const Item*)b)[{at(16)}].parts[{at(3)}]", lambda: f"((global Item*)b + {at(16)})->id",
            lambda: f"nest.item.parts[{at(3)}]", lambda: f"w.bytes[{at(4)}]", lambda: f"w.halves[{at(2)}]",
            lambda: f"tight[{at(2)}].value", lambda: "nest.pair.y + nest.tag",
            lambda: f"make({any_value()}).parts[{at(3)}]", lambda: f"((uint[]){{1, i, 3}})[{at(3)}]",
            lambda: f"get_item(p, {any_value()})", lambda: f"row(b, {any_value()})[{at(32)}]",
            lambda: f"sum(t + {at(2)}, {at(4)})", lambda: f"look((View){{q, {any_value()}}})",
            lambda: f"({any_value()} & 1 ? p : q)[{at(32)}]", lambda: f"(&b[{at(32)}])[{at(32)}]",
            lambda: f"{any_value()} {operator} {any_value()}", lambda: f"TWICE({any_value()})",
            lambda: f"PICK(2, {any_value()}, {any_value()})", lambda: f"{any_value()} >> ({any_value()} & 7)",
            lambda: f"{any_value()} > 9 && {any_value()} < 200", lambda: f"(uchar){any_value()}",
            lambda: f"{any_value()} & 2 ? {any_value()} : {any_value()}", lambda: "sizeof b[n] + __LINE__",
            lambda: f"as_uchar4({any_value()}).y", lambda: f"(float)({any_value()} & 1023) * 0.5f + 1.0f",
            lambda: f"&b[{at(64)}] - b", lambda: f"(v.wzyx + (uint4)({any_value()})).y"]
        return f"(uint)({self.one_of(*forms)})"

    def block(self, depth):
        return "{ " + " ".join(self.statement(depth - 1) for _ in range(self.dice.randrange(1, 3))) + " }"

    def statement(self, depth):
        def value():
            return self.value(self.dice.randrange(1, 3))

        def at(size):
            return self.index(size, 1)

        assign = self.dice.choice(["=", "+=", "^=", "*="])
        simple = [
            lambda: f"s {assign} {value()};", lambda: f"t[{at(5)}] {assign} {value()};", lambda: f"t[{at(5)}]++;",
            lambda: f"((global uint*)own)[{at(4)}] {assign} {value()};", lambda: f"bump(own + {at(4)}, {value()});",
            lambda: "s += b[get_next(&n) % 64];", lambda: "own[get_next(&n) % 4] = s;", lambda: "s += t[n++ % 5];",
            lambda: f"v.yw {assign} (uint2)({value()}, 3);", lambda: f"v[{at(4)}] {assign} {value()};",
            lambda: f"((global uint4*)own)->z {assign} {value()};", lambda: f"vstore2(as_int2(v.xy), {at(2)}, own);",
            lambda: f"nest.item = make({value()});", lambda: f"nest.item = ((global const Item*)b)[{at(16)}];",
            lambda: "*(global Item*)own = nest.item;", lambda: f"w.bytes[{at(4)}] = {value()};",
            lambda: f"w.halves[{at(2)}] {assign} {value()};", lambda: f"tight[{at(2)}].value {assign} {value()};",
            lambda: f"p = b + {at(16)};", lambda: f"q = row(b, {value()}) + 8;", lambda: "{ s += *q++; --q; }",
            lambda: f"{{ private uint* r = &t[{at(3)}]; r[{at(3)}] {assign} {value()}; }}",
            lambda: f"{{ Cursor both[2] = {{p, q}}; s += both[{at(2)}][{at(32)}]; }}",
            lambda: f"{{ Cursor* held = &p; s += (*held)[{at(48)}]; }}",
            lambda: f"atomic_add(own + {at(4)}, 1);", lambda: f"s += (n++, b[{at(64)}]);"]
        k = f"k{depth}"
        nested = [
            lambda: f"if ({value()} & 1) {self.block(depth)} else {self.statement(0)}",
            lambda: f"for (uint {k} = 0; {k} < {at(4)} && {k} < 4; ++{k}) {{ s += b[{k} + i]; {self.block(depth)} }}",
            lambda: f"{{ uint {k} = 3; do {{ if (s & 4) continue; {self.block(depth)} }} while (--{k}); }}",
            lambda: f"switch ({at(4)}) {{ case 0: {self.block(depth)} case 2: s++; break; default: n ^= 5; }}"]
        return self.one_of(*(simple + 2 * nested if depth > 0 else simple))

    def exchange(self):
        """Work-items pass values to each other through local memory."""
        return (f"{{ const uint passed = {self.value(1)}; barrier(CLK_LOCAL_MEM_FENCE); "
                f"l[(i + {self.dice.randrange(16)}) % 16] = passed; barrier(CLK_LOCAL_MEM_FENCE); }}")

    def lines(self, fault):
        lines = [self.exchange() if self.dice.random() < 0.1 else self.statement(2) for _ in range(6)]
        if fault:
            lines.insert(self.dice.randrange(7), FAULTS[fault].format(self.index(16, 1)) + " // planted")
        return lines


def kernel(name, lines):
    end = "own[3] ^= s + n + t[i % 5] + v.x + v.y + v.w + w.whole + tight[1].value + nest.item.parts[1] + *p + *q; }"
    return "\n".join([HEAD.format(name) + " {", START, *lines, end]) + "\n"


def program(seed, kernels, fault=None):
    writer = Writer(random.Random(seed))
    return PRELUDE + "".join(kernel(f"k{number}", writer.lines(fault)) for number in range(kernels))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--kernels", type=int, default=10_000)
    parser.add_argument("--flag", default="--all")
    options = parser.parse_args()
    same = 0
    for seed in range(options.first_seed, options.first_seed + options.kernels // 50):
        with tempfile.TemporaryDirectory() as folder:
            source, report = Path(folder, "k.cl"), Path(folder, "report.json")
            source.write_text(program(seed, 50))
            command = [options.build / "tests/examples/run_kernels", "0", "", source]
            watcher = [options.build / "cldiag", "watch", options.flag, "--report", report, "--"]
            bare, checked = (subprocess.run([*start, *command], capture_output=True, text=True).stdout.splitlines()
                             for start in ([], watcher))
            (result,) = json.loads(report.read_text())["results"]
        good = {one["name"] for one in result.get("kernels", []) if one["checked"]}
        good &= {line.split()[0] for line in set(bare) & set(checked)}
        good -= {finding.get("kernel") for finding in result["findings"]}
        same += len(good)
        others = sorted({f"k{number}" for number in range(50)} - good)
        print(f"seed {seed}: {same} kernels were checked and the same so far; others here: {others}", flush=True)


if __name__ == "__main__":
    main()
