#!/usr/bin/env python3
"""What recording adds to an NCCL call, and to a training step. Needs a GPU, CUDA's headers and PyTorch."""

import importlib
import importlib.util
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from harness import GRIDLOCK, HOME, WORK, prepare

COLLECTIVES, ROUNDS, STEPS = 50, 3, 60


def build() -> Path:
    wheels = importlib.util.find_spec("nvidia")
    roots = [os.environ.get("CUDA_HOME", "/usr/local/cuda")]
    roots += [f"{place}/nccl" for place in (wheels and wheels.submodule_search_locations) or []]
    paths = [f"-I{root}/include" for root in roots]
    paths += [f"{flag}{root}/{lib}" for root in roots for lib in ("lib", "lib64") for flag in ("-L", "-Wl,-rpath,")]
    program, source = WORK / "capture_nccl.bin", HOME / "bench" / "capture_nccl.c"
    subprocess.run(["cc", "-O2", source, "-o", program, *paths, "-l:libnccl.so.2", "-lcudart", "-ldl"], check=True)
    return program


def run(*command: str | Path, recorded: bool) -> str:
    folder = WORK / "capture"
    shutil.rmtree(folder, ignore_errors=True)
    capture = [GRIDLOCK, "capture", "--out", str(folder), "--"] if recorded else []
    return subprocess.run([*capture, *command], check=True, capture_output=True, text=True).stdout


def train() -> float:
    """The median seconds of a step on one rank, in which each layer's product is all-reduced."""
    torch = importlib.import_module("torch")
    dist = importlib.import_module("torch.distributed")
    dist.init_process_group("nccl", store=dist.HashStore(), rank=0, world_size=1, device_id=torch.device("cuda", 0))
    weights = torch.randn(7168, 7168, device="cuda", dtype=torch.bfloat16)
    seconds = []
    for _ in range(STEPS):
        start = time.perf_counter()
        for _ in range(COLLECTIVES):
            dist.all_reduce(weights @ weights)
        torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    dist.destroy_process_group()
    return statistics.median(seconds)


def main() -> None:
    prepare()
    print(run(build(), recorded=True), end="")
    steps: dict[bool, list[float]] = {False: [], True: []}
    for recorded in (False, True) * ROUNDS:
        steps[recorded].append(float(run(sys.executable, __file__, "train", recorded=recorded).split()[-1]) * 1e3)
    for recorded, each in steps.items():
        name = f"a step with {COLLECTIVES}, {'with' if recorded else 'without'}"
        print(f"{name:<32}{statistics.median(each):8.2f} ms, from {min(each):.2f} to {max(each):.2f}")


if __name__ == "__main__":
    if sys.argv[1:] == ["train"]:
        print(train())
    else:
        main()
