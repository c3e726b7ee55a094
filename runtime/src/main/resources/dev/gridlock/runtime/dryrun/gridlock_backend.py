"""Stands in for NCCL and gloo. Each call goes to runtime.dryrun.Hub, which says when it ends and with what values."""

from __future__ import annotations

import collections
import ctypes
import inspect
import itertools
import os
import socket
import struct
import threading
import time
from collections.abc import Callable
from typing import Any

import torch
import torch.distributed as dist
from torch.distributed import distributed_c10d as c10d
from torch.utils._mode_utils import no_dispatch

import gridlock_capture as capture
import gridlock_tensors as tensors
import gridlock_torch
from gridlock_capture import Call, Record, caller
from gridlock_operators import OPERATORS, describe
from gridlock_torch import around

# Hub.java describes the messages.
HELLO, JOIN, POST, WAIT, POLL, PAUSE, NOTE, FLUSH = range(8)
REDUCING = ("all_reduce", "reduce", "reduce_scatter")
FUSED = 8
KEPT_RESULTS = 64

recorder: Any = gridlock_torch.recorders[0]


class LaunchError(RuntimeError):
    """The script takes another place in the job than its launcher gave it."""


def blob(data: bytes) -> bytes:
    return struct.pack("<i", len(data)) + data


class Hub:
    """This rank's line to the hub."""

    def __init__(self) -> None:
        self.line: Any = None
        self.lock = threading.RLock()
        self.open: dict[int, Work] = {}
        # C++ may wait for a work again at any time, and without its Python half that would never end.
        self.works: list[Work] = []
        self.recent: collections.deque[Work] = collections.deque()
        self.groups: dict[str, tuple[int, bool]] = {}
        self.batch: list[Work] | None = None
        self.latest: Work | None = None
        self.threaded = False
        self.before_call: Callable[[tuple[int, int]], None] = lambda line: None

    def connect(self, rank: int) -> None:
        self.line = socket.socket(socket.AF_UNIX)
        self.line.connect(os.environ["GRIDLOCK_HUB"])
        self.replies = self.line.makefile("rb")
        self.pid = os.getpid()
        os.register_at_fork(after_in_child=lambda: os.dup2(os.open(os.devnull, os.O_RDWR), self.line.fileno()))
        self.tell(HELLO, struct.pack("<i", rank))

    def tell(self, kind: int, body: bytes = b"") -> None:
        if os.getpid() == self.pid:
            with self.lock:
                self.line.sendall(blob(bytes([kind]) + body))

    def ask(self, kind: int, body: bytes = b"") -> memoryview:
        with self.lock:
            self.tell(kind, body)
            return memoryview(self.replies.read(*struct.unpack("<i", self.replies.read(4))))

    def note(self, kind: str, text: str) -> None:
        self.tell(NOTE, blob(kind.encode()) + blob(text.encode(errors="replace")))

    def collect(self, kind: int, number: int) -> None:
        """Takes in the results of all calls that have ended."""
        with self.lock:
            reply = self.ask(kind, struct.pack("<i", number))
            while reply:
                ended, source, made_up, length = struct.unpack_from("<ii?i", reply)
                self.open.pop(ended).finish(source, made_up, reply[13 : 13 + length] if length >= 0 else None)
                reply = reply[13 + max(length, 0) :]

    def move_on(self) -> None:
        """The latest call was not waited for at once, so it is no blocking call."""
        latest, self.latest = self.latest, None
        if latest and latest.lane and latest.record:
            latest.record.end(stream=latest.lane)

    def synchronize(self, *args: Any, **kwargs: Any) -> None:
        for work in list(self.open.values()):
            if work.lane:
                work.wait()


hub = Hub()


class Work(dist.Work):  # type: ignore[misc]
    def __init__(self, record: Record, lane: int, outputs: list[Any], widened: bool) -> None:
        super().__init__()
        self.record: Record | None = record
        self.lane, self.outputs, self.widened = lane, outputs, widened
        self.pieces: Callable[[], list[Any]] = lambda: outputs
        self.number, self.source = len(hub.works), -1
        self.batch = [self]
        self.from_python = recorder.thread.issuing
        # Whether nothing is queued before it on its stream.
        self.first = not any(other.lane == lane for other in hub.open.values()) if lane else True
        hub.works.append(self)
        hub.open[self.number] = self

    def finish(self, source: int, made_up: bool, data: memoryview | None) -> None:
        self.source = source
        with no_dispatch(), torch.no_grad():
            for piece in self.pieces() if data else ():
                dtype = wide(piece.dtype) if self.widened else piece.dtype
                length = min(piece.numel() * dtype.itemsize, len(data or b""))
                if data and length:
                    # On gloo, a receive may offer more room than the message needs.
                    raw = bytearray(data[:length]).ljust(piece.numel() * dtype.itemsize, b"\0")
                    piece.data.copy_(torch.frombuffer(raw, dtype=dtype).view(piece.shape))
                    data = data[length:]
        for output in self.outputs:
            tensors.mark(output, made_up or data is None)
        del self.pieces
        hub.recent.append(self)
        if len(hub.recent) > KEPT_RESULTS:
            hub.recent.popleft().outputs = []

    def wait(self, timeout: Any = None) -> bool:
        record = self.record
        if not record:
            return True
        # A call that is waited for before the next is made is a blocking call.
        blocking = self is hub.latest and len(self.batch) == 1
        waits = []
        if blocking and self.first:
            hub.latest = None
            record.update(inside=1)
        else:
            hub.move_on()
            for work in self.batch:
                if work.record:
                    work.record.flags |= capture.AWAITED | (0 if work.lane else capture.REQUEST)
                    capture.update(work.record.slot, work.record.flags, work.lane, work is self, False)
            if self.from_python and not blocking:
                waits.append(recorder.begin(Call("Work.wait", capture.WAIT), capture.NO_GROUP, caller()))
        while self.number in hub.open:
            # A thread that waits at the hub would hold up the rank's other threads.
            hub.collect(POLL if hub.threaded else WAIT, self.number)
            if hub.threaded:
                time.sleep(0.002)
        self.record = None
        record.end(inside=-1, stream=0 if blocking and self.first else self.lane)
        for wait in waits:
            wait.end(inside=-1)
        return True

    def is_completed(self) -> bool:
        hub.collect(POLL, self.number)
        done = self.number not in hub.open
        if self.record and done:
            self.record.end(stream=self.lane)
            self.record = None
        elif self.record:
            capture.update(self.record.slot, self.record.flags | capture.POLLED | capture.REQUEST, self.lane, 0, False)
        return done

    def get_future(self) -> Any:
        """Nothing would tell the hub of a wait for the future, so the wait is here."""
        self.from_python = False
        self.wait()
        future = torch.futures.Future()
        future.set_result(self.outputs)
        return future

    def result(self) -> list[Any]:
        return self.outputs

    def _source_rank(self) -> int:
        return self.source


def wide(dtype: Any) -> Any:
    return torch.float64 if dtype.is_floating_point else torch.int64


def raw_bytes(parts: list[Any], widened: bool) -> bytes:
    dense = [(part.to(wide(part.dtype)) if widened else part).contiguous() for part in parts]
    return b"".join([ctypes.string_at(part.data_ptr(), part.nbytes) for part in dense])


def even_parts(wholes: list[Any], size: int) -> list[list[Any]]:
    return [list(parts) for parts in zip(*[whole.reshape(size, whole.numel() // size) for whole in wholes])]


def shares(name: str, args: Any, size: int) -> Callable[[], list[list[Any]]]:
    """What the call gives: one share for all members, or one for each."""
    given = list(tensors.tensors_in(args[OPERATORS[name][1] if name not in SECOND else 1]))
    if name in ("_reduce_scatter_base_", "reduce_scatter_tensor_coalesced_"):
        return lambda: even_parts(given, size)
    if name == "alltoall_base_":
        return lambda: [[part] for part in given[0].split(args[4])] if args[4] else even_parts(given, size)
    return lambda: [[part] for part in given] if name in SECOND else [given]


# Their input is their second argument, with a share for each member.
SECOND = (
    "reduce_scatter_",
    "_reduce_scatter_base_",
    "reduce_scatter_tensor_coalesced_",
    "scatter_",
    "alltoall_",
    "alltoall_base_",
)


def uneven_counts(name: str, args: Any, size: int) -> list[int]:
    """The bytes that an all-to-all sends to each member, and then those that it expects of each."""
    if name == "alltoall_":
        return [part.nbytes for part in (*args[1], *args[0])]
    counts: list[int] = []
    for tensor, rows in ((args[1], args[4]), (args[0], args[3])) if name == "alltoall_base_" else ():
        if (len(rows) != size or sum(rows) != len(tensor)) if rows else len(tensor) % size:
            raise RuntimeError(
                "Split sizes doesn't match total dim 0 size"
                if rows
                else "Tensor's dim 0 does not divide equally across group size"
            )
        counts += [each * tensor.nbytes // max(1, len(tensor)) for each in rows] or [tensor.nbytes // size] * size
    return counts


def dispatch(name: str, operator: Any, parameters: list[str], keys: Any, *args: Any) -> Any:
    values = dict(zip(parameters, args))
    process_group = recorder.unbox(values["process_group"])
    sized = list(tensors.tensors_in(args[OPERATORS[name][1]]))
    if sized[0].is_meta or process_group.group_name not in hub.groups:
        return recorder.forward(operator, keys, args)
    hub.threaded |= threading.current_thread() is not threading.main_thread()
    line = caller()
    hub.before_call(line)
    with no_dispatch(), hub.lock:
        work = post(name, values, args, process_group, sized, line)
    returns = len(operator._schema.returns)
    if not returns or (not values.get("async_op", True) and work.lane and hub.batch is None):
        work.wait()
    return (args[0], work.boxed()) if returns == 2 else work.boxed() if returns else None


def post(name: str, values: dict[str, Any], args: Any, process_group: Any, sized: list[Any], line: Any) -> Work:
    number, on_device = hub.groups[process_group.group_name]
    group = recorder.group_of(process_group, torch.device("cpu"))
    call = describe(name, values, sized, group.size)
    counts = uneven_counts(name, args, group.size)
    if (
        name in ("_allgather_base_", "_reduce_scatter_base_")
        and args[name[1] == "r"].numel() != call.elements * group.size
    ):
        raise RuntimeError("the gathered tensor's size must be the group's size times that of a shard")
    peer = capture.NOBODY if call.name == "all_to_all" else call.peer
    if peer >= group.size:
        raise ValueError(f"invalid rank {peer} in a group of {group.size}")
    message = call.role != capture.COLLECTIVE
    lane = 0
    if on_device:
        # NCCL has no tags. Outside a batch, each pair of ranks has a stream of its own.
        call = call._replace(tag=0)
        stream = group.id, peer if message and hub.batch is None else None
        lane = recorder.streams.setdefault(stream, 1 + len(recorder.streams) % capture.STREAMS)

    mine = peer == process_group.rank()
    takes = call.name not in ("send", "barrier") and {"reduce": mine, "gather": mine, "broadcast": not mine}.get(
        call.name, True
    )
    gives = call.name not in ("recv", "barrier") and (mine or call.name not in ("broadcast", "scatter"))
    outputs = list(tensors.tensors_in(args[0])) if takes else []
    inputs = list(tensors.tensors_in(args[1 if name in SECOND else OPERATORS[name][1]])) if gives else []
    made_up = any(tensors.is_made_up(each) for each in inputs)
    largest = max([each.numel() for each in inputs], default=0) * (
        group.size if call.name == "all_gather" and made_up else 1
    )
    parts = []
    if inputs and inputs[0].layout is torch.strided and tensors.is_computed(inputs[0].dtype, largest, made_up):
        parts = [raw_bytes(share, call.name in REDUCING) for share in shares(name, args, group.size)()]

    hub.move_on()
    record = recorder.begin(call, group, line)
    work = hub.latest = Work(record, lane, outputs, call.name in REDUCING)
    if name == "allgather_into_tensor_coalesced_":
        work.pieces = lambda: list(itertools.chain(*even_parts(outputs, group.size)))
    if lane and hub.batch is not None:
        record.flags |= FUSED * bool(hub.batch)
        hub.batch.append(work)
        work.batch = hub.batch
    record.update(capture.REQUEST, inside=-1)
    kind = "" if call.name == "barrier" or counts else str(sized[0].dtype).removeprefix("torch.")
    elements = -1 if counts else call.elements
    fields = work.number, number, lane, elements, sized[0].itemsize, peer, call.tag, call.reduction
    hub.tell(
        POST,
        struct.pack(
            f"<iiiqiiii???i{len(counts)}q",
            *fields,
            work.batch is hub.batch,
            made_up,
            sized[0].is_floating_point(),
            len(counts),
            *counts,
        )
        + blob(call.name.encode())
        + blob(kind.encode())
        + b"".join(map(blob, parts)),
    )
    return work


def batched(function: Callable[..., Any], operations: Any) -> Any:
    hub.batch = []
    try:
        c10d._check_p2p_op_list(operations)
        return [each.op(each.tensor, each.peer, each.group, each.tag) for each in operations]
    finally:
        hub.batch = None
        hub.tell(FLUSH)


def start_batch(function: Callable[..., Any], *args: Any) -> None:
    hub.batch = []


def end_batch(function: Callable[..., Any], *args: Any) -> Any:
    batch, hub.batch = hub.batch, None
    hub.tell(FLUSH)
    return batch[-1] if batch else None


def make_group(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    given = inspect.signature(function).bind(*args, **kwargs).arguments
    backend = given["backend"] if given["backend"] != "undefined" else dist.Backend("nccl")
    given.update(backend=dist.Backend("gridlock"), backend_options=None, device_id=None)
    process_group, store = function(**given)
    if isinstance(process_group, dist.ProcessGroup):
        c10d._world.pg_map[process_group] = backend, store
        members = given["global_ranks_in_group"] or range(given["group_size"])
        name, on_device = given["group_name"], "nccl" in backend
        body = blob(f"{recorder.worlds}/{name}".encode()) + struct.pack(f"<?{len(members)}i", on_device, *members)
        hub.move_on()
        hub.groups[name] = struct.unpack("<i", hub.ask(JOIN, body))[0], on_device
    return process_group, store


def meet(url: str, rank: int = -1, world_size: int = -1, **kwargs: Any) -> Any:
    """In place of the rendezvous, whose address is the cluster's."""
    told = {"init_method": url, "rank": rank, "world_size": world_size}
    place = gridlock_torch.told(told, "rank"), gridlock_torch.told(told, "world_size")
    if place != recorder_place:
        raise LaunchError("process {} of {} joins the job as rank {} of {}".format(*recorder_place, *place))
    yield (dist.FileStore(f"{os.environ['GRIDLOCK_HUB']}.store{recorder.worlds}", -1), *place)


recorder_place: tuple[int, ...] = ()


def join(rank: int, size: int) -> None:
    global recorder_place
    recorder_place = rank, size
    recorder.join(rank, size)
    hub.connect(rank)


def split_group(function: Any, parent_pg: Any = None, split_ranks: Any = (), *args: Any, **kwargs: Any) -> Any:
    members = dist.get_process_group_ranks(parent_pg or dist.group.WORLD)
    for positions in split_ranks:
        ranks = [members[position] for position in positions]
        if dist.get_rank() in ranks:
            return dist.new_group(ranks, use_local_synchronization=True, group_desc=kwargs.get("group_desc"))
    return None


def install() -> None:
    fake = torch._C._distributed_c10d.FakeProcessGroup
    make = getattr(fake, "_create_internal", fake)
    dist.Backend.register_backend(
        "gridlock", lambda store, rank, size, timeout: make(rank, size), devices=["cpu", "cuda"]
    )
    recorder.dispatch = dispatch
    recorder.install()
    c10d.rendezvous = meet
    c10d._get_default_timeout = lambda backend: c10d.default_pg_timeout
    c10d._set_pg_timeout = lambda *args, **kwargs: None
    around(c10d, "_new_process_group_helper", make_group)
    around(dist.ProcessGroup, "_start_coalescing", start_batch)
    around(dist.ProcessGroup, "_end_coalescing", end_batch)

    def without_device(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        kwargs.pop("device_id", None)
        return function(*args, **kwargs)

    def after_the_queue(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if not any(args) and not any(kwargs.values()):
            hub.synchronize()
        return function(*args, **kwargs)

    for name, handler in (
        ("batch_isend_irecv", batched),
        ("split_group", split_group),
        ("init_process_group", without_device),
        ("new_group", without_device),
        ("destroy_process_group", after_the_queue),
    ):
        if hasattr(c10d, name):
            around(c10d, name, handler)
            setattr(dist, name, getattr(c10d, name))
