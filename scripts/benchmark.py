#!/usr/bin/env python3
"""Measures cldiag's speed, each figure as a ratio within one run. docs/speed.md has the method and the results."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

Measure = Callable[[], float]


def output_of(command: Sequence[object]) -> str:
    return subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True).stdout


def spread(ratios: list[float]) -> str:
    low, middle, high = statistics.quantiles(ratios, n=4, method="inclusive")
    return f"{middle:.3f} ({low:.2f} to {high:.2f})"


def compare(title: str, bare: Measure, tried: Measure, rounds: int) -> tuple[float, float]:
    """Prints tried / bare, and bare / bare as the control for noise. Returns the median ratio and bare figure."""
    bare(), tried()  # Fill the drivers' kernel caches.
    sides = [bare, tried, bare]
    figures: list[list[float]] = [[], [], []]
    for turn in range(rounds):
        for side in range(3):
            index = (side + turn) % 3
            figures[index].append(sides[index]())
    ratios, control = ([b / a for a, b in zip(figures[0], figures[i])] for i in (1, 2))
    usual = statistics.median(figures[0])
    print(f"{title}: {spread(ratios)}; control {spread(control)}; bare {usual:.6g}", flush=True)
    return statistics.median(ratios), usual


def storm(build: Path, rounds: int) -> None:
    count = 50_000

    def reproducer() -> float:
        report = output_of([build / "cldiag", "run", "enqueue-storm", "--set", f"count={count}", "--format", "json"])
        return float(json.loads(report)["results"][0]["enqueues_per_second"])

    compare("enqueue-storm, rate against a C loop", lambda: float(output_of([build / "tests/bench/bare_storm", count])), reproducer, rounds)


def peak_memory(command: Sequence[object]) -> tuple[float, float]:
    """The seconds that a command takes, and the peak of its own process in MB, children not counted."""
    start, peak = time.monotonic(), 0.0
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                if line.startswith("VmHWM:"):
                    peak = int(line.split()[1]) * 1024 / 1e6
            time.sleep(0.02)
    return time.monotonic() - start, peak


def probe(build: Path, _rounds: int) -> None:
    for flags in (["--quick"], []):
        seconds, peak = peak_memory([build / "cldiag", "probe", *flags])
        print(f"probe {' '.join(flags)}: {seconds:.1f} s; cldiag's own process peaked at {peak:.1f} MB", flush=True)


def explain(build: Path, _rounds: int) -> None:
    service = "2026-03-01 12:00:{0:02}.123 INFO  [worker-{1}] step {2}: loss 0.{2} after 15 ms, queue depth {1}, retry none\n"
    trace = "clSetKernelArg( kernel = 0x55d0{2:x}, index = {1}, size = 8, value = 0x7f{0} ) -> CL_SUCCESS\n"
    error = "\nERROR: clFinish() : -36 : CL_INVALID_COMMAND_QUEUE\n"
    for title, line, size in (("an ordinary log", service, 10**9), ("one huge line", service[:-1], 10**9), ("a trace of OpenCL calls", trace, 10**8)):
        with tempfile.NamedTemporaryFile("w") as log:
            block = "".join(line.format(i % 60, i % 8, i) for i in range(10_000))
            log.writelines([block] * (size // len(block)) + [error])
            log.flush()
            floor, _ = peak_memory(["grep", "-c", "-i", "absent", log.name]) if line.endswith("\n") else (0.0, 0.0)
            seconds, peak = peak_memory([build / "cldiag", "explain", log.name])
            against = f", {seconds / floor:.1f} times grep's time" if floor else ""
            print(f"explain, {title}: {log.tell() / seconds / 1e6:.0f} MB/s{against}; peak {peak:.1f} MB", flush=True)


def workload(build: Path, prefix: Sequence[object], name: str, size: int, count: int) -> Measure:
    return lambda: float(output_of([*prefix, build / "tests/bench/workloads", name, size, count])) / count


def size_for(build: Path, name: str, seconds: float) -> int:
    """The least size at which one launch takes this long."""
    def too_quick(size: int) -> bool:
        return workload(build, [], name, size, 10)() < seconds

    low, high = 48, 64
    while high < 5000 and too_quick(high):
        low, high = high, high * 2
    for _ in range(3):
        middle = (low + high) // 32 * 16
        low, high = (middle, high) if too_quick(middle) else (low, middle)
    return high


def watch(build: Path, rounds: int) -> None:
    watcher = [build / "cldiag", "watch", "--"]
    for name, size, count in (("product", size_for(build, "product", 0.001), 400), ("storm", 1, 50_000), ("finish", 1, 20_000), ("arguments", 1, 2_000_000)):
        ratio, bare = compare(f"watch, {name}, time", workload(build, [], name, size, count), workload(build, watcher, name, size, count), rounds)
        if name != "product":
            print(f"  {(ratio - 1) * bare * 1e9:.0f} ns added to each round", flush=True)


def memory(build: Path, _rounds: int) -> None:
    for count in (100_000, 10_000_000):
        done = subprocess.run([str(word) for word in (build / "cldiag", "watch", "--", "/usr/bin/time", "-f", "peak %M", build / "tests/bench/workloads", "storm", 1, count)],
                              check=True, capture_output=True, text=True)
        print(f"watch, {count:,} launches: the program peaked at {int(done.stderr.split()[1]) * 1024 / 1e6:.1f} MB", flush=True)


KERNELS = ("copy", "stencil", "product", "tiled", "reduction", "histogram")


def bounds(build: Path, rounds: int) -> None:
    checker = [build / "cldiag", "watch", "--bounds", "--"]
    ratios = []
    for name in KERNELS:
        size = size_for(build, name, 0.001)
        if "checked 1 of 1" not in subprocess.run([str(word) for word in (*checker, build / "tests/bench/workloads", name, 16, 1)], capture_output=True, text=True, check=True).stderr:
            raise SystemExit(f"{name} ran unchecked")
        ratios.append(compare(f"--bounds, {name} of {size}, time", workload(build, [], name, size, 100), workload(build, checker, name, size, 100), rounds)[0])
    print(f"--bounds, geometric mean: {statistics.geometric_mean(ratios):.2f}")


def oclgrind(build: Path, _rounds: int) -> None:
    ratios = []
    for name in KERNELS:
        size = 128 if name in ("product", "tiled") else 512
        ratios.append(workload(build, ["oclgrind"], name, size, 1)() / workload(build, [build / "cldiag", "watch", "--bounds", "--"], name, size, 50)())
        print(f"Oclgrind takes {ratios[-1]:.0f} times as long as --bounds on {name} of {size}", flush=True)
    print(f"geometric mean: {statistics.geometric_mean(ratios):.0f}")


def rewriting(build: Path, rounds: int) -> None:
    kernel = """kernel void k{0}(global const float* a, global float* b, local float* part, int n) {{
  const int x = get_global_id(0), i = get_local_id(0);
  float window[4];
  for (int k = 0; k < 4; ++k) window[k] = a[min(x + k, n - 1)] * {0}.{1}f;
  part[i] = window[0] + window[x & 3];
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int k = 0; k < get_local_size(0); ++k) sum += part[k];
  if (x < n) b[x] = sqrt(fabs(sum));
}}
"""
    ratios = []
    with tempfile.NamedTemporaryFile("w") as file:
        for _ in range(min(rounds, 5)):
            salt = time.time_ns()  # No cache has seen this source.
            Path(file.name).write_text("kernel void first(void) {}\n" + "".join(kernel.format(i, salt) for i in range(300)))
            done = subprocess.run([str(build / "cldiag"), "watch", "-v", "--bounds", "--", str(build / "tests/bench/build_time"), file.name], check=True, capture_output=True, text=True)
            ratios.append(float(done.stderr.split("rewrote a program in ")[1].split()[0]) / float(done.stdout))
    print(f"rewriting 3,000 lines, against the driver's cold build of {float(done.stdout):.1f} s: {spread(ratios)}")


BENCHMARKS: dict[str, Callable[[Path, int], None]] = {
    "storm": storm, "probe": probe, "explain": explain, "watch": watch, "memory": memory, "bounds": bounds, "oclgrind": oclgrind, "rewriting": rewriting,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=list(BENCHMARKS))
    parser.add_argument("--build", type=Path, default=Path("build"), help="a build with -DCLDIAG_TESTS=ON")
    parser.add_argument("--driver", default="libpocl.so.2", help="the one OpenCL driver to use")
    parser.add_argument("--rounds", type=int, default=21)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as vendors:
        Path(vendors, "only.icd").write_text(arguments.driver + "\n")
        os.environ["OCL_ICD_VENDORS"] = vendors + "/"
        os.environ.pop("OCL_ICD_FILENAMES", None)
        for name in arguments.names:
            BENCHMARKS[name](arguments.build.resolve(), arguments.rounds)


if __name__ == "__main__":
    main()
