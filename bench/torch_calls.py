#!/usr/bin/env python3
"""What recording adds to a call of torch.distributed, and to a training step. Run it with a Python that has PyTorch.

A recorded and an unrecorded process take turns, each a gloo job of one rank, so that no network hides the cost.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

from harness import GRIDLOCK, WORK, prepare

ROUNDS = 41
LAYERS = 24
STEP_SECONDS = 0.05


def workloads() -> dict[str, tuple[int, Callable[[], object]]]:
    """By name: how often to repeat it in a round, and the work."""
    import torch
    import torch.distributed as dist

    torch.set_num_threads(1)
    dist.init_process_group("gloo", store=dist.HashStore(), rank=0, world_size=1)
    x, out = torch.ones(4), torch.ones(4)

    def layers() -> torch.nn.Sequential:
        return torch.nn.Sequential(*[torch.nn.Linear(16, 16) for _ in range(LAYERS)])

    # A bucket for each layer, as in a large model.
    ddp = torch.nn.parallel.DistributedDataParallel(layers(), bucket_cap_mb=0.001)
    return {
        "all_reduce": (200, lambda: dist.all_reduce(x)),
        "all_gather": (200, lambda: dist.all_gather([out], x)),
        f"DDP step, {LAYERS} buckets": (10, lambda: ddp(torch.ones(2, 16)).sum().backward()),
    }


def serve() -> None:
    """Answers each name on standard input with the seconds that its calling thread computed."""
    # Waking a thread on another core costs more than the call, and varies.
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    work = workloads()
    print("\t".join(work), flush=True)
    for line in sys.stdin:
        repeats, run = work[line.strip()]
        start = time.thread_time()
        for _ in range(repeats):
            run()
        print((time.thread_time() - start) / repeats, flush=True)


def ask(process: "subprocess.Popen[str]", name: str = "") -> str:
    assert process.stdin and process.stdout
    if name:
        print(name, file=process.stdin, flush=True)
    while (line := process.stdout.readline()).startswith("[Gloo]"):
        pass
    return line.strip()


def main() -> None:
    prepare()
    folder = WORK / "torch-calls"
    shutil.rmtree(folder, ignore_errors=True)
    rank = [sys.executable, __file__, "--serve"]
    settings = subprocess.check_output([GRIDLOCK, "capture", "--out", folder, "--env"], text=True)
    both = [
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        for command in (rank, ["sh", "-c", settings + 'exec "$@"', "sh", *rank])
    ]
    (names,) = {ask(process) for process in both}
    for name in names.split("\t"):
        rounds = [[float(ask(process, name)) for process in both] for _ in range(ROUNDS)]
        plain = statistics.median(without for without, _ in rounds)
        added = statistics.median(recorded - without for without, recorded in rounds)
        print(
            f"{name:<24}{plain * 1e6:8.1f} us without, {added * 1e6:+7.1f} us with, {1 + added / plain:.2f} times;"
            f" {added / STEP_SECONDS:.3%} of a 50 ms step"
        )
    for process in both:
        process.communicate()


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["--serve"] else main()
