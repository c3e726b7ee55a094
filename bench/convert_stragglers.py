"""Converts a trace of ByteDance's StragglerAnalysis into files like those of PyTorch's profiler.

    python bench/convert_stragglers.py StragglerAnalysis/data AR out/

It needs pyarrow. The data set samples steps, so they are laid end to end here. Each operation
becomes a kernel that the host launches and then waits for.

Ranks stand still before the layer norms' gradients, in calls that the set leaves out. The last
stage's ranks go on together there, so they get an all-reduce. Any other such time is no work
either, and is moved into the next collective.
"""

import argparse
import json
import re
from collections import defaultdict
from itertools import count, groupby
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow.parquet

Event = dict[str, Any]

COMPUTE_STREAM = 7
NCCL_STREAM = 16
# The direction along the pipeline in which the peer lies.
MESSAGES = {"forward-send": 1, "forward-recv": -1, "backward-send": -1, "backward-recv": 1}
LAYER_NORM = "layernorm-grads-all-reduce"
LOSS = "loss-all-reduce"
COLLECTIVES = {
    LOSS: ("allreduce", "data"),
    "params-all-gather": ("allgather", "data"),
    "grads-reduce-scatter": ("reduce_scatter", "data"),
    "separate-grads-all-reduce": ("allreduce", "data"),
    "embedding-grads-all-reduce": ("allreduce", "embedding"),
    "optimizer-clip-main-grad": ("allreduce", "pipeline"),
}


class Operation(NamedTuple):
    start: float
    end: float
    kind: str


class Rank:
    """The events of one rank."""

    def __init__(self, replica: int, stage: int, grid: dict[tuple[int, int], int]) -> None:
        self.stage = stage
        self.rank = grid[replica, stage]
        pipeline = [rank for (row, _), rank in sorted(grid.items()) if row == replica]
        self.groups = {
            "data": [rank for (_, column), rank in sorted(grid.items()) if column == stage],
            "pipeline": pipeline,
            "embedding": [pipeline[0], pipeline[-1]],
        }
        self.events: list[Event] = []
        self.correlations = count(1)
        self.free = 0.0
        self.previous = ""

    def span(self, category: str, name: str, start: float, end: float, track: int, args: Event) -> None:
        times = {"ts": round(start, 3), "dur": round(max(0, end - start), 3)}
        self.events.append({"ph": "X", "cat": category, "name": name, "pid": 0, "tid": track, **times, "args": args})

    def record(self, name: str, group: str, time: float, **more: int) -> None:
        members = self.groups[group]
        args = {
            "Collective name": name,
            "Process Group Name": f"{group} {members[0]}",
            "Process Group Description": group,
            "Process Group Ranks": str(members),
            "Group size": len(members),
        }
        self.span("cpu_op", "record_param_comms", time, time + 1, 1, {**args, **more})

    def add(self, batch: list[Operation]) -> None:
        """Adds operations that start together: a send and a receive, or a single one."""
        # The set's times are 32-bit floats, so neighbours can overlap slightly.
        start = max(batch[0].start, self.free)
        end = max(batch[0].end, start + 1)
        if batch[0].kind == LOSS:
            start = self.free
        elif batch[0].kind == LAYER_NORM:
            start, end = self.free, self.free + end - start
        elif self.previous == LAYER_NORM:
            start = self.free
        self.free, self.previous = end + 1, batch[0].kind
        name, stream = batch[0].kind, COMPUTE_STREAM
        for operation in batch:
            if operation.kind in MESSAGES:
                peer = self.stage + MESSAGES[operation.kind]
                self.record(operation.kind[-4:], "pipeline", start, Rank=peer)
                name, stream = "ncclDevKernel_SendRecv", NCCL_STREAM
            elif operation.kind in COLLECTIVES:
                self.record(*COLLECTIVES[operation.kind], start)
                name, stream = "ncclDevKernel_Generic", NCCL_STREAM
        launch = {"correlation": next(self.correlations)}
        self.span("cuda_runtime", "cudaLaunchKernel", start, start, 1, launch)
        self.span("kernel", name, start, end, stream, launch)
        self.span("cuda_runtime", "cudaStreamSynchronize", start, end, 1, {})


def batches(operations: list[Operation]) -> list[list[Operation]]:
    """Messages with the same times are one batch."""
    ordered = sorted(operations, key=lambda operation: operation.start + operation.end)
    return [list(batch) for _, batch in groupby(ordered, lambda each: (each.start, each.end, each.kind in MESSAGES))]


def convert(data: Path, name: str, out: Path) -> None:
    rows = pyarrow.parquet.read_table(data / f"trace-{name}.parquet").to_pylist()
    world = re.findall(r"world_size: (\d+)", (data / f"meta-{name}.yaml").read_text())[0]
    grid = {(row["dp_rank"], row["stage"]): row["rank"] for row in rows}
    operations: dict[int, list[Operation]] = defaultdict(list)
    bounds = [1e6]
    rows.sort(key=lambda row: row["step"])
    for _, group in groupby(rows, lambda row: row["step"]):
        own = list(group)
        shift = bounds[-1] + 10 - 1e6 * min(row["start_ts"] for row in own)
        for row in own:
            start = shift + 1e6 * row["start_ts"]
            if row["optype"] != "gc" or row["duration"] > 1e-3:
                operations[row["rank"]].append(Operation(start, start + 1e6 * row["duration"], row["optype"]))
        last = [row for row in own if row["optype"] == LAYER_NORM and row["stage"] == max(grid)[1]]
        together = shift + 1e6 * min(row["start_ts"] for row in last)
        for row in last:
            operations[row["rank"]].append(Operation(together - 2, together - 1, LOSS))
        bounds.append(shift + 1e6 * max(row["start_ts"] + row["duration"] for row in own) + 100)
    out.mkdir(parents=True, exist_ok=True)
    for replica, stage in grid:
        rank = Rank(replica, stage, grid)
        for step, start in enumerate(bounds[:-1]):
            rank.span("user_annotation", f"ProfilerStep#{step}", start, bounds[step + 1], 1, {})
        for batch in batches(operations[rank.rank]):
            rank.add(batch)
        info = {"backend": "nccl", "rank": rank.rank, "world_size": int(world)}
        document = {"schemaVersion": 1, "distributedInfo": info, "traceEvents": rank.events}
        (out / f"rank{rank.rank}.json").write_text(json.dumps(document))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("name", help="AR, ST or SE")
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    convert(arguments.data, arguments.name, arguments.out)
