"""Holds the checks on a driver against the same checks on Oclgrind, which optimises nothing.

The kernels have barriers, and most of their addresses and conditions are the same for all work-items, which is where
PoCL changes the checks' own code the most. As a script, it compares many of them on the driver in OCL_ICD_VENDORS.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

OCLGRIND = "/usr/lib/oclgrind/liboclgrind-rt-icd.so"
HEAD = """kernel void fresh_k{}(global int* a, global int* b, constant int* c, local int* l, global int* z, int bad) {{
const int i = get_global_id(0), n = bad - 3; uint s = i; local int t[16]; int w[4]; w[0] = w[1] = i;
if (i < 15) t[i] = i; barrier(CLK_LOCAL_MEM_FENCE);"""


class Outcome(NamedTuple):
    findings: set
    sums: dict  # Of the kernels whose results are defined.
    status: int


def statement(dice):
    def at(count):
        fixed = dice.randrange(count)
        return dice.choice([fixed, fixed, f"{fixed} + n + 3", "c[1]", f"i % {count}",
                            dice.choice([1, 1, 1, f"{count} + n + 3"])])

    kind = dice.choice(["int", "int", "int2", "long", "int4", "uchar", "int8"])
    value = dice.choice(["i", "i", "7", "c[i]"])
    access = dice.choice([
        f"((global {kind}*)a)[{at(8)}] = {value};", f"((global {kind}*)z)[{at(4)}] = {value};", f"s += z[{at(64)}];",
        f"s += b[{at(32)}];", f"s += vload4(0, z + {dice.randrange(24, 34)}).y;", f"t[{at(16)}] = {value};",
        f"s += t[{at(16)}];", f"w[{at(4)}] = {value};", f"s += w[{at(4)}];", f"if (i == 0) t[{at(16)}] += 1;"])
    condition = dice.choice(["", "", "if (n < 0) ", "if (c[2] > 1) ", "if (c[2] > 9) "])
    return "barrier(CLK_LOCAL_MEM_FENCE);" if dice.randrange(12) == 0 else condition + access


def program(seed, kernels):
    dice = random.Random(seed)
    return "".join("\n".join([HEAD.format(number), *(statement(dice) for _ in range(dice.randrange(1, 5))),
                              "if (s == 1u << 31) b[63] = 0; b[32 + i] = s; }\n"]) for number in range(kernels))


def outcome(build, folder, environment, source, options):
    """Which two accesses show a race is a matter of timing, so its object stands for it."""
    (folder / "oracle.cl").write_text(source)
    done = subprocess.run([build / "cldiag", "watch", "--all", "--report", "oracle.json", "--", "timeout", "-s", "KILL",
                           "300", build / "tests/examples/run_kernels", "0", options, "oracle.cl"],
                          env={**environment, "OCLGRIND_NUM_THREADS": "1"}, cwd=folder, capture_output=True, text=True)
    (result,) = json.loads((folder / "oracle.json").read_text())["results"]
    assert all(kernel["checked"] for kernel in result["kernels"])
    findings = {(one.get("kernel"), one["cause"], one.get("name" if "race" in one["cause"] else "line"))
                for one in result["findings"]}
    undefined = {kernel for kernel, cause, _ in findings if cause != "kernel-out-of-bounds"}
    sums = {name: total for name, total in map(str.split, done.stdout.splitlines()) if name not in undefined}
    return Outcome(findings, sums, result["exit_status"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--kernels", type=int, default=1000)
    options = parser.parse_args()
    for seed in range(options.first_seed, options.first_seed + options.kernels // 20):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "oclgrind.icd").write_text(OCLGRIND)
            judged, tried = (outcome(options.build.resolve(), Path(folder), environment, program(seed, 20), flags)
                             for environment, flags in [({**os.environ, "OCL_ICD_VENDORS": folder + "/"},
                                                         "-w -cl-opt-disable"), (os.environ, "-w")])
        differences = [*(judged.findings ^ tried.findings), *(judged.sums.items() ^ tried.sums.items())]
        print(f"seed {seed}: {len(judged.findings)} findings; status {tried.status}; differences: {differences}",
              flush=True)


if __name__ == "__main__":
    main()
