"""Times pixfuse from Python beside torch eager, torch.compile and, where it is installed, Kornia.

    python bench/python_peers.py ['pyrdown*' ...]

It needs a GPU. docs/performance.md has the method.
"""

import fnmatch
import functools
import math
import statistics
import sys
import time
from collections.abc import Callable

import pixfuse as pf
import torch
from python_workloads import Function, Workload, workloads

REPLAYS = 11
CONTENDERS = ("pixfuse", "copy", "eager", "compile", "Kornia")


def gpu_microseconds(calls: list[Callable[[], object]]) -> float:
    """One graph makes each call once, and keeps the results apart."""
    calls[0]()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = [call() for call in calls]
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    times: list[float] = []
    for _ in range(REPLAYS):
        graph.replay()  # The timed one queues behind it, and so never waits for the host.
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end) * 1000 / len(results))
    return statistics.median(times)


def measure(row: Workload) -> dict[str, float]:
    pipeline = functools.partial(pf.Pipeline(row.text), **row.options)
    first = row.make_input()
    expected = pipeline(first)
    moved = first.nbytes + expected.nbytes
    sets = max(2, math.ceil(8 * torch.cuda.get_device_properties(0).L2_cache_size / moved))
    images = [first.clone() for _ in range(sets)]

    torch.compiler.reset()
    functions: dict[str, Function] = {"pixfuse": pipeline, "eager": row.in_torch}
    functions["compile"] = torch.compile(row.in_torch, fullgraph=True, dynamic=False)
    if row.in_kornia:
        functions["Kornia"] = row.in_kornia
    times = {}
    for name, function in functions.items():
        off = float((function(first).double() - expected.double()).abs().mean())
        if off > (1e-3 if expected.is_floating_point() else 0.05):
            sys.exit(f"{row.name}: {name} is {off:.3g} from pixfuse on average")
        times[name] = gpu_microseconds([functools.partial(function, image) for image in images])
    halves = [torch.empty(moved // 2, dtype=torch.uint8, device="cuda") for _ in range(sets)]
    return times | {"copy": gpu_microseconds([half.clone for half in halves])}


def host_microseconds(call: Callable[[], object]) -> float:
    """The calls of a round are too few to fill the stream's queue."""
    times = []
    for _ in range(101):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(100):
            call()
        times.append((time.perf_counter() - start) * 1e4)
    return statistics.median(times)


def main(patterns: list[str]) -> None:
    if not torch.cuda.is_available():
        sys.exit("this benchmark needs a GPU that torch can use")
    print(f"Microseconds on {torch.cuda.get_device_name()}, with torch {torch.__version__}\n")
    print(f"{'':16}" + "".join(f"{name:>10}" for name in CONTENDERS))
    for row in workloads():
        if any(fnmatch.fnmatch(row.name, pattern) for pattern in patterns or ["*"]):
            times = measure(row)
            cells = (f"{times[name]:10.2f}" if name in times else " " * 10 for name in CONTENDERS)
            print(f"{row.name:16}" + "".join(cells), flush=True)

    image, invert = torch.zeros(64, 64, 3, dtype=torch.uint8, device="cuda"), pf.invert()
    print("\nHost time of a warm call")
    print(f"{'invert(x)':20}{host_microseconds(lambda: invert(image)):6.2f}")
    print(f"{'invert(x, out=x)':20}{host_microseconds(lambda: invert(image, out=image)):6.2f}")
    print(f"{'torch: 255 - x':20}{host_microseconds(lambda: 255 - image):6.2f}")


if __name__ == "__main__":
    main(sys.argv[1:])
