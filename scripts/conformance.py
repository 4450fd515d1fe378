#!/usr/bin/env python3
"""Runs other people's test programs bare and under `watch` or `record`, and compares their verdicts."""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

PREFIX = Path(os.environ.get("CONFORMANCE_PREFIX", "/usr"))  # Where the packages are unpacked.
PIGLIT = next((PREFIX / "lib").glob("*/piglit"), PREFIX / "lib/piglit")
SOURCE = Path(__file__).resolve().parent.parent
VERDICTS = re.compile(r"PIGLIT: .*|\d+ test\(s\) \w+|all right|^ +\w+ +(?=: [\d.]+)|Kernel launch latency"
                      r"|^RESULT .*|^MD5=.*|\*PASS\*|^[0-9a-f]{32}:.*", re.M)
PROJECTS = SOURCE / "tests/projects"


def ffmpeg_filters() -> list[list[str]]:
    single = ["avgblur", "boxblur", "convolution", "dilation", "erosion", "prewitt", "roberts", "sobel", "transpose",
              "unsharp", "colorkey", "nlmeans", "pad"]
    chains = [f"{name}_opencl" + {"pad": "=96:64", "nlmeans": "=r=3:p=3"}.get(name, "") for name in single]
    chains += ["split[a][b];[a][b]xfade_opencl=duration=0.1:offset=0", "split[a][b];[a][b]overlay_opencl"]
    formats = ["rgba" if re.match("colorkey|.*xfade", chain) else "yuv420p" for chain in chains]
    return [["ffmpeg", "-v", "error", "-init_hw_device", "opencl=cl:0.0", "-filter_hw_device", "cl", "-f", "lavfi",
             "-i", "testsrc=70x50:d=0.12", "-filter_complex", f"format={pixels},hwupload,{chain},hwdownload,format={pixels}",
             "-f", "md5", "-"] for chain, pixels in zip(chains, formats)]


def compiled(name: str) -> list[list[str]]:
    return [["sh", "-c", '[ "$1" -nt "$0" ] || c++ -w -DCL_TARGET_OPENCL_VERSION=120 "$0" -lOpenCL -o "$1"; exec "$1"',
             str(PROJECTS / f"{name}.cpp"), str(SOURCE / f"build-{name}")]]


def suites(every: int) -> dict[str, list[list[str]]]:
    tester = str(PIGLIT / "bin/cl-program-tester")
    blas = sorted((PREFIX / "bin").glob("clblast_test_x*"))
    programs, generated = (sorted(path for path in (PIGLIT / folder).rglob("*") if path.suffix in (".cl", ".program_test"))
                           for folder in ("tests/cl/program", "generated_tests/cl"))
    return {
        "piglit-api": [[str(path)] for pattern in ("cl-api-*", "cl-custom-*", "cl-program-[!t]*") for path in sorted((PIGLIT / "bin").glob(pattern))],
        "piglit-programs": [[tester, str(path)] for path in programs[::every]],
        "piglit-generated": [[tester, str(path)] for path in generated[::every]],
        "clblast": [[str(path), "-q"] for path in blas[::every]],
        "clpeak": [["clpeak", "--global-bandwidth", "--kernel-latency"]],
        "pyopencl": [["/usr/bin/python3", str(SOURCE / "tests/examples/pyopencl_algorithms.py")]],
        "opencv": [["/usr/bin/python3", "-I", str(PROJECTS / "opencv.py")]],
        "ffmpeg": ffmpeg_filters()[::every],
        "clfft": [["clFFT-client", "-c", *sizes.split()] for sizes in ("-x 1024", "-x 60 -y 48", "-o -x 1000")],
        "boost-compute": compiled("boost_compute"),
        "viennacl": compiled("viennacl"),
        "hashcat": [["sh", "-c", 'd=$(mktemp -d); XDG_CACHE_HOME=$d XDG_DATA_HOME=$d hashcat "$@"; rm -r "$d"', "sh",
                     "--quiet", "--force", "-D1", "-O", "-n1", "-u8", "--potfile-disable", "-m0", "-a3",
                     "900150983cd24fb0d6963f7d28e17f72", "?l?l?l"]],
    }


def verdicts(command: list[str], limit: float) -> list[str] | None:
    try:
        return VERDICTS.findall(subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=limit, check=False).stdout)
    except subprocess.TimeoutExpired:
        return None


def round_trip(cldiag: Path, command: list[str], bare: list[str], limit: float, tally: Counter[str]) -> None:
    """Records the program, and replays it on the first device."""
    with tempfile.TemporaryDirectory() as folder:
        recorded = verdicts([str(cldiag), "record", f"{folder}/run", "--", *command], 10 * limit)
        replay = subprocess.run([str(cldiag), "replay", f"{folder}/run", "--device", "0:0", "--repeat", "1", "--yes",
                                 "--format", "json"], capture_output=True, text=True, check=False)
    result: dict[str, Any] = json.loads(replay.stdout or '{"results": [{"findings": []}]}')["results"][0]
    counts = result.get("measurements", {})
    tally.update({key: counts.get(key, 0) for key in ("calls", "launches", "launches_compared", "results", "same_results")})
    tally.update({"runs that differ": recorded != bare, "replays with a finding": bool(result["findings"])})
    remarks = [f"{finding['cause']}: {finding['evidence'][0]}" for finding in result["findings"]]
    remarks += [note for note in result.get("notes", []) if not note.startswith("Only one driver")]
    remarks += [replay.stderr] if replay.returncode > 1 else []
    if remarks:
        print(f"  {Path(max(command, key=len)).name[:60]} record: {' '.join(remarks)}", flush=True)


def examine(cldiag: Path, command: list[str], modes: list[str], limit: float, tally: Counter[str]) -> None:
    # pyopencl's cache is left to the watched runs, so that a second one gets the binaries of the first.
    bare = verdicts(["env", "PYOPENCL_NO_CACHE=1", *command], limit)
    tally["programs" if bare is not None else "too slow to try"] += 1
    if "record" in modes and bare is not None:
        round_trip(cldiag, command, bare, limit, tally)
    for flags in [[f"--{mode}"] if mode != "plain" else [] for mode in modes if bare is not None and mode != "record"]:
        with tempfile.NamedTemporaryFile(suffix=".json") as report:
            watched = verdicts([str(cldiag), "watch", *flags, "--suppress", str(PROJECTS / "known-faults.txt"),
                                "--keep-private", "--report", report.name, "--", *command], 10 * limit)
            result: dict[str, Any] = json.loads(Path(report.name).read_text() or '{"results": [{"findings": []}]}')["results"][0]
        remarks = [finding["evidence"][0] for finding in result["findings"][:1]]
        remarks += ["IT GAVE NO VERDICT"] if not bare else []
        tally.update({"known faults": len(result.get("suppressed", []))})
        remarks += [kernel["reason"] for kernel in result.get("kernels", []) if not kernel["checked"]][:1]
        remarks += ["ITS VERDICTS DIFFER"] if watched != bare else []
        tally.update("kernels checked" if kernel["checked"] else "kernels unchecked" for kernel in result.get("kernels", []))
        tally.update({"runs that differ": watched != bare, "runs with a finding": bool(result["findings"])})
        if remarks:
            print(f"  {Path(max(command, key=len)).name[:60]} {flags}: {' '.join(remarks)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=list(suites(1)))
    parser.add_argument("--cldiag", type=Path, default=Path("build/cldiag"))
    parser.add_argument("--every", type=int, default=1, help="take every Nth program of the long suites")
    parser.add_argument("--limit", type=float, default=120, help="leave out programs that take longer bare")
    parser.add_argument("--modes", default="plain,all", help="the runs after the bare one, such as plain,bounds,all,all,record")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    for name in arguments.names:
        commands = suites(arguments.every)[name]
        tallies: list[Counter[str]] = [Counter() for _ in commands]
        with ThreadPoolExecutor(arguments.jobs) as pool:
            list(pool.map(lambda command, own: examine(arguments.cldiag, command, arguments.modes.split(","), arguments.limit, own), commands, tallies))
        tally: Counter[str] = sum(tallies, Counter())
        print(f"{name}: {dict(tally)}", flush=True)


if __name__ == "__main__":
    main()
