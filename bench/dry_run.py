"""Times dry runs: `dry_run.py [RANKS...]`, with a Python that has PyTorch. It needs Open MPI too."""

import resource
import subprocess
import sys
import time
from pathlib import Path

import harness

TRAIN = str(harness.HOME / "samples" / "pytorch" / "train.py")


def memory_of(process: int) -> int:
    """In KiB, of a process and its descendants. A page that they share counts once."""
    try:
        rollup = Path(f"/proc/{process}/smaps_rollup").read_text().splitlines()
        children = " ".join(file.read_text() for file in Path(f"/proc/{process}/task").glob("*/children"))
    except OSError:
        return 0
    own = sum(int(line.split()[1]) for line in rollup if line.startswith("Pss:"))
    return own + sum(memory_of(int(child)) for child in children.split())


def busy() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(name: str, command: list[str], status: int = 0) -> float:
    start, before, most = time.perf_counter(), busy(), 0
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    pause = 1.0
    while True:
        try:
            if process.wait(pause) != status:
                raise SystemExit(f"failed: {' '.join(command)}")
            break
        except subprocess.TimeoutExpired:
            # Looking at hundreds of processes is work too.
            looked = time.process_time()
            most = max(most, memory_of(process.pid))
            pause = max(1.0, 20 * (time.process_time() - looked))
    seconds = time.perf_counter() - start
    harness.show(name, harness.Timing(seconds, most / 1024), f"{busy() - before:.1f} s of CPU")
    return seconds


def dry_run(ranks: int, tp: int, *options: str) -> list[str]:
    layout = ["--grid", f"dp={ranks // tp},tp={tp}", "--gpus-per-node", "8"]
    return [harness.GRIDLOCK, "dry-run", *layout, "--", sys.executable, TRAIN, "--tp", "{tp}", *options]


def main() -> None:
    harness.prepare()
    for ranks in map(int, sys.argv[1:] or ("32", "128", "512")):
        measure(f"1.07 billion parameters, {ranks} ranks", dry_run(ranks, 8))

    # A real run takes 16 bytes for each parameter, and each rank builds whole layers first.
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node", "4"]
    real = measure(
        "0.27 billion, 4 ranks, for real on gloo", [*launcher, TRAIN, "--tp=2", "--width=2048", "--device=cpu"]
    )
    dry = measure("0.27 billion, 4 ranks", dry_run(4, 2, "--width=2048"))
    print(f"The dry run is {real / dry:.1f} times as fast as the real one.")

    solver = str(harness.WORK / "solver")
    subprocess.run(["mpicc", "-g", str(harness.HOME / "samples" / "mpi" / "solver.c"), "-o", solver], check=True)
    sweep = ["--ranks", "12", "--gpus-per-node", "4", "--", "mpirun", "-np", "{ranks}", solver, "{rows}", "{columns}"]
    measure("six grids of 12 MPI ranks", [harness.GRIDLOCK, "dry-run", *sweep], status=1)


if __name__ == "__main__":
    main()
