"""Records torch.distributed into the process's capture file. python.c loads it with PyTorch.

Every collective and message passes PyTorch's dispatcher as a `c10d` operator, whether a script, DDP
or FSDP makes it. `Recorder.dispatch` stands there, and `Recorder.forward` alone reaches the backend.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import os
import sys
import threading
import urllib.parse
import weakref
from collections.abc import Callable, Sequence
from types import ModuleType, TracebackType
from typing import Any

import gridlock_capture as capture
from gridlock_capture import Call, Group, Record, caller
from gridlock_operators import OPERATORS, describe

C10D = "torch.distributed.distributed_c10d"


class Thread(threading.local):
    issuing = False  # Whether it is in a method that gives Python a Work.
    issued: Record | None = None  # On its way from the dispatcher to the Work that Python gets.
    latest: Record | None = None
    failed: tuple[tuple[Record, int], ...] = ()


class Recorder:
    def __init__(self, c10d: Any) -> None:
        self.c10d = c10d
        self.torch: Any = sys.modules["torch"]
        self.library: Any = None
        self.recording = False
        self.worlds = 0
        self.groups: dict[object, Group] = {}
        self.streams: dict[object, int] = {}
        self.requests: dict[int, Record] = {}
        self.thread = Thread()
        around(c10d, "init_process_group", self.init_process_group)
        around(c10d, "_new_group_with_tag", self.new_group)

    def install(self) -> None:
        torch = self.torch
        self.library = torch.library.Library("c10d", "IMPL")
        self.below = torch._C._dispatch_keyset_full_after(torch._C.DispatchKey.BackendSelect)
        self.unbox = self.c10d.ProcessGroup.unbox
        for name in OPERATORS:
            if hasattr(torch.ops.c10d, name):
                operator = getattr(torch.ops.c10d, name).default
                parameters = [argument.name for argument in operator._schema.arguments]
                kernel = functools.partial(self.dispatch, name, operator, parameters)
                self.library.impl(name, kernel, "BackendSelect", with_keyset=True)
        keep_from_compiler(Recorder.dispatch)
        starts = ("all", "_allgather", "reduce", "_reduce", "broadcast", "gather", "scatter", "barrier", "send", "recv")
        methods = [name for name in vars(self.c10d.ProcessGroup) if name.startswith(starts)]
        around_methods(self.c10d.ProcessGroup, dict.fromkeys(methods, self.issue))
        around_methods(self.c10d.Work, {"wait": self.wait, "is_completed": self.poll, "get_future": self.hand_over})
        around(torch.cuda.CUDAGraph, "replay", self.replay)

    def replay(self, method: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """The library records the graph's calls, and needs to be told the line."""
        capture.serve(*caller(), None, False)
        try:
            return method(*args, **kwargs)
        finally:
            capture.serve(*capture.NOWHERE, None, False)

    def join(self, rank: int, size: int) -> None:
        self.recording = 0 <= rank < size and bool(capture.join(rank, size))
        if self.recording and not self.library:
            self.install()

    def group(self, key: object, ranks: Sequence[int], name: str, on_device: bool = False) -> Group:
        return Group((self.worlds, key), ranks, name, on_device)

    def group_of(self, process_group: Any, device: Any) -> Group:
        key = process_group.group_name, device
        if key not in self.groups:
            backend = process_group._get_backend(device).name()
            on_device = device.type != "cpu" and backend != "gloo"
            ranks = list(self.c10d._world.pg_group_ranks.get(process_group, ()))
            name = process_group.group_desc.replace("default_pg", "world").removeprefix("mesh_")
            alike = process_group.group_name, on_device
            if alike not in self.groups:
                self.groups[alike] = self.group(alike, ranks, "" if name == "undefined" else name, on_device)
                # The mpi backend calls MPI on a thread of its own, and the fake one has no peers.
                self.groups[alike].seen_natively = backend in ("mpi", "fake")
            self.groups[key] = self.groups[alike]
        return self.groups[key]

    def init_process_group(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        records = []
        with contextlib.suppress(Exception):
            if not self.c10d.is_initialized():
                self.worlds += 1
                self.groups.clear()
                given = inspect.signature(function).bind(*args, **kwargs).arguments
                rank, size = told(given, "rank"), told(given, "world_size")
                self.join(-1 if given.get("backend") in ("mpi", "fake") else rank, size)
                if self.recording:
                    world = self.groups["0", False] = self.group(("0", False), range(size), "world")
                    records = [self.begin(Call("init_process_group", capture.CREATION), world, caller())]
        return self.blocking(records, function, *args, **kwargs)

    def new_group(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        records = []
        with contextlib.suppress(Exception):
            given = inspect.signature(function).bind(*args, **kwargs).arguments
            everyone = range(self.c10d.get_world_size())
            # An iterator must be left for PyTorch to read.
            ranks = everyone if given.get("ranks") is None else given["ranks"]
            members = sorted(map(int, ranks)) if hasattr(ranks, "__len__") else []
            # Groups are told apart by their order, so all ranks must make all of them.
            makers = tuple(members if given.get("use_local_synchronization") else everyone)
            if self.recording and self.c10d.get_rank() in makers:
                if makers not in self.groups:
                    self.groups[makers] = self.group("new_group", makers, "world" * (len(makers) == len(everyone)))
                call = Call("new_group", capture.CREATION, peer=capture.define_members(members))
                records = [self.begin(call, self.groups[makers], caller())]
        return self.blocking(records, function, *args, **kwargs)

    def begin(self, call: Call, group: Group, place: capture.Place) -> Record:
        thread = self.thread
        # The thread has outlived an error. Until now the call showed what it had waited for.
        for failed, flags in thread.failed:
            if flags & capture.VOID and failed.call.role in (capture.COLLECTIVE, capture.CREATION):
                failed.group.collectives -= 1
            failed.end(flags)
        thread.failed = ()
        thread.latest = record = Record(call, group, place)
        return record

    def fail(self, record: Record, flags: int) -> None:
        record.update(inside=-1)
        self.thread.failed += ((record, flags),)

    def blocking(self, records: list[Record], function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        try:
            result = function(*args, **kwargs)
        except BaseException:
            for record in records:
                self.fail(record, 0)
            raise
        for record in records:
            record.end(inside=-1)
        return result

    def forward(self, operator: Any, keys: Any, args: tuple[Any, ...]) -> Any:
        return operator._handle.redispatch_boxed(keys & self.below, *args)

    def dispatch(self, name: str, operator: Any, parameters: list[str], keys: Any, *args: Any) -> Any:
        group = record = None
        place = capture.NOWHERE
        # Nothing that goes wrong in recording may reach the job.
        with contextlib.suppress(Exception), self.torch._C.DisableTorchFunction():
            values = dict(zip(parameters, args))
            tensors = args[OPERATORS[name][1]]
            tensors = tensors if isinstance(tensors, list) else [tensors]
            if self.recording and not tensors[0].is_meta:
                group, place = self.group_of(self.unbox(values["process_group"]), tensors[0].device), caller()
                if not group.seen_natively:
                    record = self.begin(describe(name, values, tensors, group.size or 1), group, place)
        on_device = group and group.on_device
        if on_device:
            capture.serve(*place, record and record.slot, name == "barrier")
        try:
            result = self.forward(operator, keys, args)
        except BaseException:
            if record:
                self.fail(record, capture.VOID * (name != "monitored_barrier_"))
            raise
        finally:
            if group and on_device and capture.serve(*capture.NOWHERE, None, False):
                group.seen_natively = True
        if not record:
            pass
        elif record.group.seen_natively:
            record.end(capture.VOID, inside=-1)
        elif result is None:
            record.end(inside=-1)
        elif self.thread.issuing and not on_device:
            record.update(capture.REQUEST, inside=-1)
            self.thread.issued = record
        else:
            self.queue(record, inside=-1)
        return result

    def queue(self, record: Record, inside: int = 0) -> None:
        """Python will not see this call end, so the reader tells that from the other members' calls."""
        call = record.call
        lane = record.group.id, call.role, call.peer if call.role != capture.COLLECTIVE else None
        record.end(inside=inside, stream=self.streams.setdefault(lane, 1 + len(self.streams) % capture.STREAMS))

    def issue(self, method: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        thread = self.thread
        thread.issuing = True
        try:
            work = method(*args, **kwargs)
        finally:
            thread.issuing = False
            record, thread.issued = thread.issued, None
        if record and work is None:
            record.end()
        elif record:
            # To hold the work would keep its tensors alive.
            record.watch = weakref.ref(work, functools.partial(self.drop, id(work)))
            self.requests[id(work)] = record
        return work

    def drop(self, work: int, _: object = None) -> None:
        if record := self.requests.pop(work, None):
            record.end()

    def wait(self, method: Callable[..., Any], work: Any, *args: Any, **kwargs: Any) -> Any:
        record = self.requests.pop(id(work), None)
        if not record:
            return method(work, *args, **kwargs)
        del record.watch
        # A call that is waited for before the next is made is a blocking call.
        if record is self.thread.latest:
            record.update(inside=1)
            return self.blocking([record], method, work, *args, **kwargs)
        record.flags |= capture.REQUEST | capture.AWAITED
        record.update(inside=1)
        wait = self.begin(Call("Work.wait", capture.WAIT), capture.NO_GROUP, caller())
        return self.blocking([record, wait], method, work, *args, **kwargs)

    def poll(self, method: Callable[..., Any], work: Any) -> Any:
        done = method(work)
        if done:
            self.drop(id(work))
        elif record := self.requests.get(id(work)):
            record.update(capture.REQUEST | capture.POLLED)
        return done

    def hand_over(self, method: Callable[..., Any], work: Any) -> Any:
        future = method(work)
        if record := self.requests.pop(id(work), None):
            del record.watch
            self.queue(record)
        return future


def told(arguments: dict[str, Any], name: str) -> int:
    """The rank or the size, from where init_process_group takes it."""
    if arguments.get(name, -1) not in (-1, None):
        return int(arguments[name])
    query = urllib.parse.parse_qs(urllib.parse.urlparse(arguments.get("init_method") or "").query)
    return int(query[name][0] if name in query else os.environ.get(name.upper(), -1))


def around(owner: Any, name: str, handler: Callable[..., Any]) -> None:
    """Sends calls of a function through `handler`, which gets the function first."""
    function = getattr(owner, name)

    @functools.wraps(function)
    def hooked(*args: Any, **kwargs: Any) -> Any:
        try:
            return handler(function, *args, **kwargs)
        except BaseException as error:
            error.__traceback__ = without_hook(error.__traceback__)
            raise

    keep_from_compiler(hooked)
    setattr(owner, name, hooked)


def keep_from_compiler(function: Callable[..., Any]) -> None:
    """After a graph break, torch.compile would go on to compile what the hook calls."""
    # Older releases lack this.
    with contextlib.suppress(AttributeError):
        frames = sys.modules["torch"]._C._dynamo.eval_frame
        skip = frames._FrameAction.SKIP
        frames.set_code_exec_strategy(function.__code__, frames._FrameExecStrategy(skip, skip))


def without_hook(traceback: TracebackType | None) -> TracebackType | None:
    if not traceback:
        return None
    traceback.tb_next = without_hook(traceback.tb_next)
    return traceback.tb_next if traceback.tb_frame.f_globals is globals() else traceback


def around_methods(owner: Any, handlers: dict[str, Callable[..., Any]]) -> None:
    originals = {name: vars(owner)[name] for name in handlers}
    for name, handler in handlers.items():
        around(owner, name, handler)

    def restore(subclass: type) -> None:
        # C++ would take an inherited Python function for an override, and call it in a circle.
        for name, original in originals.items():
            if getattr(subclass, name) is getattr(owner, name):
                setattr(subclass, name, original)

    owner.__init_subclass__ = classmethod(restore)


def hide_old_names(version: str) -> None:
    """Capture sets two variables under their old names too, of which newer versions warn."""
    release = tuple(int(part) for part in version.split(".")[:2])
    for new, old, since in (
        ("TORCH_FR_BUFFER_SIZE", "TORCH_NCCL_TRACE_BUFFER_SIZE", (2, 10)),
        ("TORCH_FR_DUMP_TEMP_FILE", "TORCH_NCCL_DEBUG_INFO_TEMP_FILE", (2, 8)),
    ):
        if release >= since and os.environ.get(old) == os.environ.get(new):
            os.environ.pop(old, None)


# The one of this process, for a dry run to build on.
recorders: list[Recorder] = []


class Finder:
    """Hooks distributed_c10d as soon as it has run, before anyone can import a name from it."""

    def find_spec(self, name: str, path: Any, target: ModuleType | None = None) -> Any:
        if name != C10D:
            return None
        # The import system is reading this list, and goes no further once it has an answer.
        sys.meta_path.remove(self)
        spec: Any = next(filter(None, (finder.find_spec(name, path, target) for finder in sys.meta_path)))
        loader = spec.loader

        class Loader:
            create_module = staticmethod(loader.create_module)

            def exec_module(self, module: ModuleType) -> None:
                module.__loader__ = spec.loader = loader
                loader.exec_module(module)
                with contextlib.suppress(Exception):
                    recorders.append(Recorder(module))
                    hide_old_names(sys.modules["torch"].__version__)

        spec.loader = Loader()
        return spec


sys.meta_path.insert(0, Finder())
