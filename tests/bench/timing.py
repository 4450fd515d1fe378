"""The time of some work on a device, for the scripts that benchmark.py runs."""

import time
from collections.abc import Callable


def seconds_of(work: Callable[[], object], finish: Callable[[], object], least_rounds: int,
               least_seconds: float) -> float:
    start, rounds = time.perf_counter(), 0
    while rounds < least_rounds or time.perf_counter() - start < least_seconds:
        for _ in range(batch := max(1, rounds // 2)):
            work()
        finish()
        rounds += batch
    return (time.perf_counter() - start) / rounds
