#!/usr/bin/env python3
"""Measures the kernel checks on SPIR-V, on Intel's CPU runtime. scripts/test-spirv.sh installs what it needs.

`modules` holds their cost against that from source, and `sycl` against Intel's device sanitizer.
"""

import argparse
import json
import os
import re
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmark import BENCH, OWN_KERNELS, Ratios, last_figure, output_of, print_ratios

Times = dict[str, float]
FLAGS = ("--bounds", "--all")


def in_turns(sides: dict[str, Callable[[], Times]], rounds: int) -> dict[str, list[Times]]:
    times: dict[str, list[Times]] = {side: [] for side in sides}
    for turn in range(rounds):
        for side in [*sides][turn % len(sides):] + [*sides][:turn % len(sides)]:
            times[side].append(sides[side]())
    return times


def ratios_of(runs: list[Times], bare: list[Times]) -> Times:
    return {name: statistics.median(run[name] / own[name] for run, own in zip(runs, bare))
            for name in bare[0] if all(name in run for run in runs)}


def watcher(build: Path, flag: str) -> list[object]:
    return [build / "cldiag", "watch", flag, "--require-checked", "--"]


def modules(build: Path, dpcpp: Path, folder: Path, items: int, rounds: int) -> None:
    source, module = BENCH / "kernels.cl", folder / "kernels.spv"
    output_of([dpcpp / "bin/compiler/clang", "-c", "-target", "spir64", "-emit-llvm", "-cl-std=CL1.2", "-O2", "-g",
               source, "-o", folder / "kernels.bc"])
    output_of([dpcpp / "bin/compiler/llvm-spirv", folder / "kernels.bc", "-o", module])

    def side(kernels: Path, prefix: list[object]) -> Callable[[], Times]:
        program = ["env", f"KERNELS={kernels}", sys.executable, BENCH / "kernel_times.py", items, *OWN_KERNELS]
        return lambda: dict(json.loads(output_of([*prefix, *program])))

    sides = {"control": side(source, [])}
    for title, kernels in (("source", source), ("module", module)):
        sides[title] = side(kernels, [])
        sides.update({f"{title} {flag}": side(kernels, watcher(build, flag)) for flag in FLAGS})
    times = in_turns(sides, rounds)
    ratios: Ratios = {side: ratios_of(times[side], times[side.split()[0]]) for side in sides if " " in side}
    for flag in FLAGS:
        ratios[f"{flag}, module against source"] = {
            name: ratios[f"module {flag}"][name] / ratios[f"source {flag}"][name] for name in OWN_KERNELS}
    print_ratios(times["source"][0], {**ratios, "control": ratios_of(times["control"], times["source"])})


def sycl(build: Path, dpcpp: Path, folder: Path, items: int, rounds: int) -> None:
    source = (BENCH / "kernels.cl").read_text().replace(", local int* keys) {", ") { local int keys[256];")
    for pattern, twin in ((r"\bglobal |\bkernel ", ""), (r"\blocal (\w+) (\w+)(\[\d+\])", r"auto& \2 = LOCAL(\1\3)"),
                          (r"\.([xyzw])\b", r".\1()"), ("force = 0", "force(0.0f)")):
        source = re.sub(pattern, twin, source)
    (folder / "kernels.hpp").write_text(source)
    compiler = [dpcpp / "bin/icpx", "-fsycl", "--gcc-toolchain=/usr", "--sysroot=/", f"-L{dpcpp}/lib", "-isystem",
                dpcpp / "include", "-std=c++20", "-O2", "-g", "-fp-model=precise", "-I", folder,
                BENCH.parent / "data/sycl/twins.cpp"]
    output_of([*compiler, "-o", folder / "plain"])
    output_of([*compiler, "-Xarch_device", "-fsanitize=address", "-o", folder / "sanitized"])

    def side(*command: object) -> Callable[[], Times]:
        return lambda: {name: seconds for name in OWN_KERNELS if (seconds := last_figure([*command, items, name], 20))}

    sides = {"bare": side(folder / "plain"), "control": side(folder / "plain"),
             **{flag: side(*watcher(build, flag), folder / "plain") for flag in FLAGS}}
    times = in_turns(sides, rounds)
    ratios = {side: ratios_of(times[side], times["bare"]) for side in [*sides][1:]}
    print_ratios(times["bare"][0], ratios)
    sanitized = ratios_of([side(folder / "sanitized")()], times["bare"])
    print_ratios(times["bare"][0], {"-fsanitize=address, in one run": sanitized}, ratios)


def main() -> None:
    benchmarks = {"modules": modules, "sycl": sycl}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=benchmarks)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--dpcpp", type=Path, default=Path("build-spirv"))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--items", type=int, default=2**18)
    arguments = parser.parse_args()
    dpcpp = arguments.dpcpp.resolve()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "only.icd").write_text(f"{next(dpcpp.glob('lib/**/libintelocl.so'))}\n")
        os.environ.update(OCL_ICD_VENDORS=folder + "/", LD_LIBRARY_PATH=str(dpcpp / "lib"), PYOPENCL_NO_CACHE="1")
        for name in arguments.names:
            benchmarks[name](arguments.build.resolve(), dpcpp, Path(folder), arguments.items, arguments.rounds)


if __name__ == "__main__":
    main()
