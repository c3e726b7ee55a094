"""Times `gridlock profile` on a gigabyte of traces beside two peers, and checks its answers on public sets.

    python bench/profiling.py [--peers PYTHON] [FOLDER...]

PYTHON is an interpreter that can import TraceLens and hta (HolisticTraceAnalysis). Each FOLDER is
a profile whose answer is printed with the error of an unchanged replay.
"""

import argparse
import gzip
import json
import os
import re
import statistics
import subprocess
from pathlib import Path

from harness import GRIDLOCK, HOME, WORK, Timing, measure, prepare, show

SAMPLE = HOME / "samples" / "profiles" / "slow-loader"
RANKS = 16
TOTAL_BYTES = 1 << 30
NUMBERS = re.compile(r'("ts": |"correlation": |"External id": |"id": |ProfilerStep#)(\d+)')

PEERS = {
    "TraceLens, straggler summary": """
import sys
from TraceLens import NcclAnalyser
NcclAnalyser(sys.argv[2:], len(sys.argv[2:]), use_multiprocessing=True).build_df_straggler_summary()
""",
    "HolisticTraceAnalysis, temporal breakdown": """
import sys
from hta.trace_analysis import TraceAnalysis
TraceAnalysis(trace_dir=sys.argv[1]).get_temporal_breakdown(visualize=False)
""",
}


def write_rank(text: str, rank: int, period: int, file: Path) -> None:
    """Repeats a recorded rank's steps, each `period` microseconds later, as a rank of a larger job."""
    text = re.sub(r'"rank": \d+', f'"rank": {rank}', text, count=1)
    text = re.sub(r'("world_size"|"pg_size"|"Group size"): 4', rf"\1: {RANKS}", text)
    text = text.replace("[0, 1, 2, 3]", str(list(range(RANKS))))
    start, end = text.index("[", text.index('"traceEvents"')) + 1, text.rindex("]")
    pieces = NUMBERS.split(text[start:end].rstrip())
    strides = {'"ts": ': period, "ProfilerStep#": 4}
    with file.open("w") as out:
        out.write(text[:start])
        for copy in range(-(-TOTAL_BYTES // RANKS // len(text))):
            shifted = list(pieces)
            for at in range(2, len(pieces), 3):
                shifted[at] = str(int(pieces[at]) + copy * strides.get(pieces[at - 1], 100_000))
            out.write(("," if copy else "") + "".join(shifted))
        out.write(text[end:])


def gigabyte() -> list[Path]:
    files = [WORK / "profile" / f"rank{rank}.json" for rank in range(RANKS)]
    if not files[-1].exists():
        files[0].parent.mkdir(exist_ok=True)
        texts = [gzip.decompress(file.read_bytes()).decode() for file in SAMPLE.iterdir()]
        texts.sort(key=lambda text: json.loads(text)["distributedInfo"]["rank"])
        steps = [e for e in json.loads(texts[0])["traceEvents"] if e.get("cat") == "user_annotation"]
        period = round(sum(step["dur"] for step in steps if step["name"].startswith("ProfilerStep"))) + 10_000
        for rank, file in enumerate(files):
            # Only one rank is a copy of the slow one.
            write_rank(texts[rank if rank < 4 else rank % 2], rank, period, file)
    return files


def timed(command: list[object], runs: int, statuses: tuple[int, ...] = (0, 1)) -> tuple[Timing, float]:
    """Also gives the mean CPU time, which other load on the machine changes less."""
    before = os.times()
    timing = measure(command, runs, statuses)
    after = os.times()
    return timing, (after.children_user + after.children_system - before.children_user - before.children_system) / runs


def speed(peers: str) -> None:
    files = gigabyte()
    folder = files[0].parent
    show("The sample: 4 ranks, 4 steps", measure([GRIDLOCK, "profile", SAMPLE], 5))
    own, own_cpu = timed([GRIDLOCK, "profile", folder], 3)
    show(f"{sum(file.stat().st_size for file in files) / 1e9:.2f} GB of {RANKS} ranks", own, f"{own_cpu:.1f} s of CPU")
    limit = 3600.0
    for name, program in PEERS.items() if peers else ():
        # Only the faster peer counts, so the second is stopped once it has lost.
        timing, cpu = timed(["timeout", f"{limit:.0f}", peers, "-c", program, folder, *files], 1, (0, 124))
        ratio = f"{timing.seconds / own.seconds:.1f} times as long, {cpu / own_cpu:.1f} times the CPU"
        show(name, timing, "stopped" if timing.seconds >= limit - 1 else ratio)
        limit = timing.seconds + 1
    accuracy([folder])


def accuracy(folders: list[Path]) -> None:
    errors = []
    for folder in folders:
        run = subprocess.run([GRIDLOCK, "profile", "--json", str(folder)], capture_output=True, check=False)
        report = json.loads(run.stdout)
        step = report["step_seconds"]
        errors.append(abs(report["replayed_step_seconds"] / step - 1))
        findings = [
            f"{finding['cause']} {finding['culprit_ranks']}, slowdown {step / finding['step_seconds_without']:.2f}"
            for finding in report["findings"]
        ]
        print(f"{folder}: {'; '.join(findings) or report['verdict']}; replay off by {errors[-1]:.3%}")
    print(f"Replay error: median {statistics.median(errors):.3%}, at most {max(errors):.3%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", default="", metavar="PYTHON")
    parser.add_argument("folders", nargs="*", type=Path)
    arguments = parser.parse_args()
    prepare()
    if arguments.folders:
        accuracy(arguments.folders)
    else:
        speed(arguments.peers)
