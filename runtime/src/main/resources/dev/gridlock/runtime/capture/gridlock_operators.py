"""What the `c10d` operators of PyTorch's dispatcher mean, as calls of a capture file."""

from __future__ import annotations

from typing import Any

import gridlock_capture as capture
from gridlock_capture import Call

# From c10d's numbers to the capture file's.
REDUCTIONS = {0: 3, 1: 14, 2: 4, 3: 2, 4: 1, 5: 6, 6: 8, 7: 10}

# Each operator's name for users, and the argument whose size all members must agree on.
OPERATORS = {
    "allreduce_": ("all_reduce", 0),
    "allreduce_coalesced_": ("all_reduce", 0),
    "broadcast_": ("broadcast", 0),
    "reduce_": ("reduce", 0),
    "allgather_": ("all_gather", 1),
    "_allgather_base_": ("all_gather", 1),
    "allgather_coalesced_": ("all_gather", 1),
    "allgather_into_tensor_coalesced_": ("all_gather", 1),
    "reduce_scatter_": ("reduce_scatter", 0),
    "_reduce_scatter_base_": ("reduce_scatter", 0),
    "reduce_scatter_tensor_coalesced_": ("reduce_scatter", 0),
    "gather_": ("gather", 1),
    "scatter_": ("scatter", 0),
    "alltoall_": ("all_to_all", 1),
    "alltoall_base_": ("all_to_all", 1),
    "barrier": ("barrier", 0),
    "monitored_barrier_": ("barrier", 0),
    "send": ("send", 0),
    "recv_": ("recv", 0),
    "recv_any_source_": ("recv", 0),
}


def describe(operator: str, values: dict[str, Any], tensors: list[Any], size: int) -> Call:
    name = OPERATORS[operator][0]
    if name == "barrier":
        return Call(name)
    kind = capture.define_type(tensors[0].dtype)
    elements = sum([tensor.numel() for tensor in tensors])
    if name == "send":
        return Call(name, capture.SEND, kind, elements, values["dst"], values["tag"])
    if name == "recv":
        return Call(name, capture.RECEIVE, kind, elements, values.get("src", capture.ANY), values["tag"])
    if name == "all_to_all":
        return describe_all_to_all(values, size)
    if operator in ("allgather_", "reduce_scatter_"):
        parts = values["output_tensors" if name == "all_gather" else "input_tensors"][0]
        if len({part.numel() for part in parts}) > 1:
            elements = -1
    # Older releases do not tell the reduction.
    reduce_op = getattr(values.get("reduce_op"), "op", None)
    reduction = REDUCTIONS.get(reduce_op(), 0) if reduce_op else 0
    return Call(name, capture.COLLECTIVE, kind, elements, values.get("root_rank", capture.NOBODY), 0, reduction)


def describe_all_to_all(values: dict[str, Any], size: int) -> Call:
    counts, widths = [], []
    for side in "input", "output":
        if side in values:
            tensor, rows = values[side], values[side + "_split_sizes"]
            row = tensor.numel() // max(1, len(tensor))
            counts += [each * row for each in rows] or [tensor.numel() // size] * size
        else:
            tensor = values[side + "_tensors"][0]
            counts += [part.numel() for part in values[side + "_tensors"]]
        widths.append(tensor.element_size())
    if len(set(counts)) == 1:
        # In bytes, as the counts of members whose shares are uneven.
        return Call("all_to_all", type=capture.define(capture.TYPE, "q", [1], "byte"), elements=counts[0] * widths[0])
    fits = max(counts) < 1 << 31
    return Call("all_to_all", peer=capture.define(capture.COUNTS, f"qq{len(counts)}i", widths + counts) if fits else 0)
