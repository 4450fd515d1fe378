#!/usr/bin/env python3
"""Measures cldiag's speed, each figure as a ratio within one run. docs/speed.md has the method and the results."""

import argparse
import functools
import json
import os
import re
import statistics
import subprocess
import sys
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


def hunt(build: Path, _rounds: int) -> None:
    for kind, count in (("kernels", 240), ("commands", 60)):
        with tempfile.TemporaryDirectory() as folder:
            command = [build / "cldiag", "hunt", folder, "--only", kind, "--programs", count, "--format", "json"]
            done = subprocess.run([str(word) for word in command], check=False, capture_output=True, text=True)
        (result,) = json.loads(done.stdout)["results"]
        new = sum("known" not in finding for finding in result["findings"])
        rate = 60 * result["measurements"]["programs"] / result["seconds"]
        print(f"hunt --only {kind}: {rate:.0f} programs a minute, with the known defects and {new} reductions", flush=True)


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


@functools.cache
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


def record(build: Path, rounds: int) -> None:
    def recorded(name: str, size: int, count: int) -> Measure:
        def measure() -> float:
            with tempfile.TemporaryDirectory() as folder:
                return workload(build, [build / "cldiag", "record", folder, "--"], name, size, count)()
        return measure

    for name, size, count in (("product", size_for(build, "product", 0.001), 400), ("storm", 1, 50_000), ("finish", 1, 20_000)):
        ratio, bare = compare(f"record, {name}, time", workload(build, [], name, size, count), recorded(name, size, count), rounds)
        print(f"  {(ratio - 1) * bare * 1e9:.0f} ns added to each round", flush=True)
    for count in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            done = subprocess.run([str(word) for word in (build / "cldiag", "record", folder, "--", "/usr/bin/time", "-f", "peak %M", build / "tests/bench/workloads", "storm", 1, count)],
                                  check=True, capture_output=True, text=True)
            disk = sum(file.stat().st_size for file in Path(folder).iterdir())
        print(f"record, {count:,} launches: the program peaked at {int(done.stderr.split()[1]) * 1024 / 1e6:.1f} MB; {disk / 1e6:.0f} MB on disk", flush=True)


def checker(build: Path, flag: str) -> list[object]:
    return [build / "cldiag", "watch", flag, "--"]


BENCH = Path(__file__).resolve().parents[1] / "tests/bench"
OWN_KERNELS = ("sparse product", "binary search", "scatter", "local scan", "bitonic sort", "n-body", "hash rounds", "changing scalar")
Ratios = dict[str, dict[str, float]]
Peer = Callable[[int, dict[str, float]], Ratios]


def last_figure(command: Sequence[object], limit: float) -> float | None:
    """The number that a command prints beside a tool's messages. None if it fails or takes too long."""
    done = subprocess.run(["timeout", "-s", "KILL", str(limit), *map(str, command)], check=False, capture_output=True, text=True)
    figures = re.findall(r"(?m)^(?:\{.*: )?([0-9.e-]+)\}?$", done.stdout)
    return float(figures[-1]) if figures else None


def oclgrind(items: int, bare: dict[str, float]) -> Ratios:
    """Each kernel has a process of its own, since Oclgrind crashes on some."""
    ratios: Ratios = {}
    for title, flags in (("Oclgrind", []), ("Oclgrind with races and uninitialised values", ["--data-races", "--uninitialized"])):
        times = {name: last_figure(["oclgrind", *flags, sys.executable, BENCH / "kernel_times.py", items, name], 120) for name in bare}
        ratios[title] = {name: seconds / bare[name] for name, seconds in times.items() if seconds}
    return ratios


def sanitizer(items: int, _bare: dict[str, float]) -> Ratios:
    """Needs nvcc and compute-sanitizer. Its ratios are against the bare CUDA program."""
    source = (BENCH / "kernels.cl").read_text().replace(", local int* keys) {", ") { local int keys[256];")
    for word, twin in (("global ", ""), ("kernel ", "__global__ "), ("local ", "__shared__ ")):
        source = re.sub(rf"\b{word}", twin, source)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernels.cuh").write_text(source)
        twins = Path(folder, "twins")
        output_of(["nvcc", "-O2", "-lineinfo", "-arch=native", "-I", folder, "-o", twins, BENCH / "twins.cu"])
        bare = {name: float(output_of([twins, items, name])) for name in OWN_KERNELS}
        times = {tool: {name: last_figure(["compute-sanitizer", "--tool", tool, twins, items, name], 30) for name in bare} for tool in ("memcheck", "racecheck")}
    return {tool: {name: seconds / bare[name] for name, seconds in its.items() if seconds} for tool, its in times.items()}


def kernel_checks(script: str, items: int, flags: Sequence[str], peer: Peer | None) -> Callable[[Path, int], None]:
    """One process times all kernels, so that a GPU's driver starts only once for each figure."""
    def measure(build: Path, rounds: int) -> None:
        program = [sys.executable, BENCH / script, items]
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder, "report.json")
            sides = {"bare": program, "control": program, **{flag: [build / "cldiag", "watch", flag, "--report", report, "--", *program] for flag in flags}}
            times: dict[str, list[dict[str, float]]] = {side: [] for side in sides}
            for turn in range(rounds):
                for side in [*sides][turn % len(sides):] + [*sides][:turn % len(sides)]:
                    # pyopencl's scan has a real race, for which the status is 1.
                    done = subprocess.run([str(word) for word in sides[side]], check=False, capture_output=True, text=True)
                    times[side].append(json.loads(done.stdout or done.stderr))
                    if side in flags and turn == 0:
                        (result,) = json.loads(report.read_text())["results"]
                        print(f"{side}: findings in {[one.get('kernel') for one in result['findings']]}; not all checked: {[one['name'] for one in result['kernels'] if not one['checked']]}", flush=True)
        bare = {name: statistics.median(run[name] for run in times["bare"]) for name in times["bare"][0]}
        ratios = {side: {name: statistics.median(run[name] / own[name] for run, own in zip(times[side], times["bare"])) for name in bare} for side in [*flags, "control"]}
        print_ratios(bare, ratios)
        if peer:
            print_ratios(bare, peer(items, bare), ratios)

    return measure


def print_ratios(bare: dict[str, float], ratios: Ratios, beside: Ratios | None = None) -> None:
    """A tool that has run only some kernels stands beside cldiag's means for those."""
    for name, seconds in bare.items():
        print(f"{name}, {seconds * 1000:.3f} ms: " + "; ".join(f"{side} {its[name]:.2f}" for side, its in ratios.items() if name in its))
    for side, its in ratios.items():
        means = [f"{title} {statistics.geometric_mean(one[name] for name in its):.2f} ({max(one[name] for name in its):.2f})" for title, one in {side: its, **(beside or {})}.items() if its]
        print(f"geometric mean (worst) of {len(its)}: " + "; ".join(means), flush=True)


def programs(build: Path, rounds: int) -> None:
    """Whole programs whose time is mostly that of their builds, from empty caches and from full ones."""
    tests = Path(__file__).resolve().parents[1] / "tests"

    def seconds(command: Sequence[object], caches: str | None) -> float:
        with tempfile.TemporaryDirectory() as fresh:
            # In an empty working folder, the search for a finding's source file takes no time. A source that includes
            # files is read anew in another folder, so full caches keep theirs.
            empty = Path(caches or fresh, "empty")
            empty.mkdir(exist_ok=True)
            folders = {name: caches or fresh for name in ("XDG_CACHE_HOME", "XDG_STATE_HOME", "CUDA_CACHE_PATH")}
            start = time.monotonic()
            done = subprocess.run([str(word) for word in command], env={**os.environ, **folders}, cwd=empty, check=False, capture_output=True, text=True)
            # The status is also 1 after a finding, so the last line shows whether the program has run to its end.
            assert re.search("all right|RESULT gemm", done.stdout), done.stderr
            return time.monotonic() - start

    for name, script in (("OpenCV", "projects/opencv.py"), ("pyopencl", "examples/pyopencl_algorithms.py")):
        program = [sys.executable, "-I", tests / script]
        with tempfile.TemporaryDirectory() as bare, tempfile.TemporaryDirectory() as watched:
            checked = [*checker(build, "--all"), *program]
            for title, own, others, runs_before in (("cold", None, None, 0), ("warm", bare, watched, 0), ("after eight runs", bare, watched, 6)):
                for _ in range(runs_before):
                    seconds(checked, others)
                compare(f"--all, {name}, {title}", functools.partial(seconds, program, own), functools.partial(seconds, checked, others), rounds if runs_before else min(rounds, 3))


def building(build: Path, rounds: int) -> None:
    """The indexes come from memory, so that no check can be left out."""
    shapes = {
        "510 accesses in one expression": lambda salt: f"b[0] = {salt} + " + " + ".join(f"a[(n + {i}) * n]" for i in range(510)) + ";",
        "1,010 statements": lambda salt: "".join(f"b[n + {i}] += a[(n + {i}) * n] ^ {salt};\n" for i in range(1010)),
    }
    with tempfile.NamedTemporaryFile("w") as file:
        def cold(prefix: Sequence[object], body: Callable[[int], str]) -> Measure:
            def measure() -> float:
                # No cache has seen this source.
                Path(file.name).write_text(f"kernel void first(global int* a, global int* b) {{ const int n = a[0] & 1; {body(time.time_ns() % 2**31)} }}")
                return float(output_of([*prefix, build / "tests/bench/build_time", file.name]))

            return measure

        for title, body in shapes.items():
            compare(f"--bounds, cold build and first launch of {title}", cold([], body), cold(checker(build, "--bounds"), body), min(rounds, 2))


def allocation(build: Path, rounds: int) -> None:
    watcher = [build / "cldiag", "watch", "--"]
    for size in (48, 4096):
        compare(f"watch, only allocating up to {size} bytes", workload(build, [], "allocate", size, 10**7), workload(build, watcher, "allocate", size, 10**7), rounds)
    for count in (5_000, 50_000):
        compare(f"watch, {count:,} live buffers", workload(build, [], "buffers", 256, count), workload(build, watcher, "buffers", 256, count), min(rounds, 2))


def suite(build: Path, rounds: int) -> None:
    """Many short processes, eight at a time. One in twenty has a fault."""
    faults = ["overrun", "in_header", "race", "unwritten", "short-array"]

    def command(count: int) -> list[object]:
        cases = [faults[i // 20 % 5] if i % 20 == 0 else ["good", "indirect"][i % 2] for i in range(count)]
        return ["sh", "-c", 'cd "$1" && shift && printf "%s\\n" "$@" | xargs -P 8 -n 1 "$0"; true', build / "tests/examples/suite_case", Path(__file__).resolve().parents[1] / "tests/examples", *cases]

    with tempfile.TemporaryDirectory() as folder:
        watcher = [build / "cldiag", "watch", "--all", "--format", "text", "--report-dir", folder, "--"]
        quiet = ["sh", "-c", 'exec "$@" 2>/dev/null', "sh"]
        ratio, bare = compare("watch --all, 200 processes", lambda: peak_memory(command(200))[0], lambda: peak_memory([*quiet, *watcher, *command(200)])[0], rounds)
        print(f"that is {(ratio - 1) * bare / 200 * 1000:.1f} ms of elapsed time more for each process", flush=True)
        for count in (100, 1000):
            _, peak = peak_memory([*quiet, *watcher, *command(count)])
            result = json.loads(max(Path(folder).iterdir(), key=os.path.getmtime).read_text())["results"][0]
            print(f"{count} processes: findings in {[finding['process_count'] for finding in result['findings']]} of them; cldiag's own process peaked at {peak:.1f} MB", flush=True)


def capture(build: Path, rounds: int) -> None:
    """Against plain watch: the launches beside a chosen one, and all launches where none is chosen."""
    def capturing(flags: list[str], *work: object) -> float:
        with tempfile.TemporaryDirectory() as folder:
            return workload(build, [build / "cldiag", "watch", "--capture", folder, *flags, "--"], *work)()

    for flags, name, count in ((["--launch", "1"], "storm", 50_000), ([], "finish", 5_000)):
        compare(f"watch --capture {' '.join(flags)}, {name}", workload(build, checker(build, "--verbose"), name, 1, count), functools.partial(capturing, flags, name, 1, count), rounds)


def merge(build: Path, rounds: int) -> None:
    """Ten times as many reports should take ten times as long."""
    sample = (Path(__file__).resolve().parents[1] / "tests/data/reports/schema-1-watch-bounds.json").read_text()

    def seconds(*arguments: object) -> float:
        start = time.monotonic()
        output_of([build / "cldiag", "report", *arguments])
        return time.monotonic() - start

    for title, differ in (("the same fault in all", False), ("a different fault in each", True)):
        with tempfile.TemporaryDirectory() as folder:
            few, many, merged = Path(folder, "few"), Path(folder, "many"), Path(folder, "merged.json")
            for reports, count in ((few, 1_000), (many, 10_000)):
                reports.mkdir()
                for i in range(count):
                    (reports / f"{i}.json").write_text(sample.replace("scatter", f"scatter_{i}") if differ else sample)
            small, large = (functools.partial(seconds, reports, "--report", merged) for reports in (few, many))
            ratio, bare = compare(f"report, 10,000 reports against 1,000, {title}", small, large, min(rounds, 5))
            large()
            print(f"  10,000 take {ratio * bare:.2f} s; opening the merged report takes {seconds(merged):.2f} s", flush=True)


def against(build: Path, other: Path, rounds: int) -> None:
    """The time under this build's cldiag against that under another."""
    cases = [("--verbose", "product", size_for(build, "product", 0.001), 200), ("--verbose", "storm", 1, 50_000), ("--verbose", "finish", 1, 20_000), ("--verbose", "arguments", 1, 2_000_000)]
    for flag, name, size, count in cases:
        compare(f"watch, {name}, against the other build", workload(build, checker(other, flag), name, size, count), workload(build, checker(build, flag), name, size, count), rounds)


BENCHMARKS: dict[str, Callable[[Path, int], None]] = {
    "storm": storm, "probe": probe, "explain": explain, "watch": watch, "memory": memory, "allocation": allocation,
    "programs": programs, "building": building, "suite": suite, "capture": capture, "record": record,
    "merge": merge, "hunt": hunt,
}
PEERS: dict[str, Peer] = {"oclgrind": oclgrind, "sanitizer": sanitizer}
KERNEL_CHECKS = {"checks": ["--bounds", "--all"], "races": ["--races"], "uninit": ["--uninit"], "numbers": ["--numbers"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=[*BENCHMARKS, *KERNEL_CHECKS, "opencv", "against"])
    parser.add_argument("--other", type=Path, default=Path("build"), help="for against: the build to compare with")
    parser.add_argument("--build", type=Path, default=Path("build"), help="a build with -DCLDIAG_TESTS=ON")
    parser.add_argument("--driver", default="libpocl.so.2", help="the one OpenCL driver to use")
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--items", type=int, default=2**18, help="the size of the data for the kernel checks; 16777216 suits a GPU")
    parser.add_argument("--beside", choices=PEERS, help="also run the kernels of the kernel checks under this tool")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as vendors:
        Path(vendors, "only.icd").write_text(arguments.driver + "\n")
        os.environ["OCL_ICD_VENDORS"] = vendors + "/"
        os.environ.pop("OCL_ICD_FILENAMES", None)
        os.environ["OPENCV_OPENCL_DEVICE"] = ":ALL:"
        os.environ["PYOPENCL_NO_CACHE"] = "1"  # A binary from a bare run could not be checked.
        benchmarks = {**BENCHMARKS, "against": lambda build, rounds: against(build, arguments.other.resolve(), rounds)}
        benchmarks.update({name: kernel_checks("kernel_times.py", arguments.items, flags, PEERS.get(arguments.beside)) for name, flags in KERNEL_CHECKS.items()})
        benchmarks["opencv"] = kernel_checks("opencv_times.py", 4 * arguments.items, KERNEL_CHECKS["checks"], None)
        for name in arguments.names:
            benchmarks[name](arguments.build.resolve(), arguments.rounds)


if __name__ == "__main__":
    main()
