"""Shared by the benchmarks. Import it first: it limits NumPy and its peers to one thread."""

import gc
import os
import time

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"
os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"


def measure_wall_times(contenders, rounds=5, repeat=1, clock=time.perf_counter):
    """Return the best seconds per call of each function, including the collection of its garbage.

    The contenders take turns, so that noise affects them all alike.
    """
    best = dict.fromkeys(contenders, float("inf"))
    gc.collect()
    gc.freeze()  # so that a collection scans only what a contender has created
    for _ in range(rounds):
        for name, function in contenders.items():
            start = clock()
            for _ in range(repeat):
                function()
            gc.collect()
            best[name] = min(best[name], (clock() - start) / repeat)
    gc.unfreeze()
    return best


def measure_cpu_times(contenders, rounds=5, repeat=1):
    """Return the same in this process's CPU time, which other programs disturb less."""
    return measure_wall_times(contenders, rounds, repeat, time.process_time)


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells):
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))
