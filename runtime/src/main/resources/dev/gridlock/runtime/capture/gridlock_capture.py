"""Writes calls into the process's capture file, through python.c."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import hashlib
import os
import struct
import sys
import threading
import weakref
from collections.abc import Sequence
from types import FrameType
from typing import Any, NamedTuple

# These follow capture_file.h.
MODULE, SITE, TYPE, MEMBERS, GROUP, COUNTS, FRAME = 1, 2, 3, 4, 5, 7, 9
COLLECTIVE, CREATION, SEND, RECEIVE, WAIT = b"cnsrw"
REQUEST, AWAITED, POLLED, VOID, WILDCARD = 1, 2, 4, 32, 64
ANY, NOBODY, STREAMS = -1, -2, 255

TORCH = sys.modules["torch"].__path__[0] + "/"
PLUMBING = tuple(TORCH + part for part in ("_logging/", "_dynamo/", "utils/", "nn/modules/", "distributed/c10d_logger"))
PYTHON: tuple[str, ...] = os.path.dirname(os.__file__) + "/", "<frozen "
USER, LIBRARY, UNTELLING = range(3)
MOST_FRAMES = 16

# The head of a site in two words: its code with its innermost frame, and its line.
Place = tuple[int, int]
NOWHERE = 0, 0

# PyDLL keeps the GIL, which is cheaper than handing it over.
lib = ctypes.PyDLL(None)
INT, LONG, POINTER = ctypes.c_int, ctypes.c_int64, ctypes.c_void_p
lib.gridlock_begin.argtypes = [INT, LONG, INT, INT, INT, LONG, INT, INT, INT, INT]
lib.gridlock_begin.restype = POINTER
lib.gridlock_update.argtypes = [POINTER, INT, INT, INT, INT]
lib.gridlock_serve.argtypes = [LONG, INT, POINTER, INT]
join, begin, update, serve = lib.gridlock_join, lib.gridlock_begin, lib.gridlock_update, lib.gridlock_serve


def define(kind: int, layout: str, numbers: Sequence[int], text: str = "") -> int:
    body = struct.pack("<" + layout, *numbers) + text.encode(errors="replace")
    return int(lib.gridlock_define(kind, body, len(body)))


def define_members(ranks: Sequence[int]) -> int:
    runs: list[int] = []
    for rank in ranks:
        if runs and runs[-2] == 1:
            runs[-2:] = 2, rank - runs[-3]
        elif runs and rank == runs[-3] + runs[-2] * runs[-1]:
            runs[-2] += 1
        else:
            runs += rank, 1, 1
    return define(MEMBERS, f"{len(runs)}i", runs)


@functools.cache
def define_type(dtype: Any) -> int:
    return define(TYPE, "q", [dtype.itemsize], str(dtype).removeprefix("torch."))


@functools.cache
def define_code(file: str, function: str) -> int:
    size = modified = 0
    with contextlib.suppress(OSError, ValueError):
        status = os.stat(file)
        file, size, modified = os.path.abspath(file), status.st_size, int(status.st_mtime)
    return define(MODULE, "qq", [size, modified], f"{file}\0{function}")


@functools.cache
def define_site(name: str, frames: int, line: int) -> int:
    return define(SITE, "qq", [frames, line], "torch.distributed." + name)


@functools.lru_cache(maxsize=4096)
def define_stack(frames: tuple[tuple[str, str, int], ...]) -> Place:
    if len(frames) > MOST_FRAMES:
        frames = frames[: MOST_FRAMES // 2] + frames[-MOST_FRAMES // 2 :]
    place, outer = NOWHERE, 0
    for file, function, line in reversed(frames):
        if code := define_code(file, function):
            outer = define(FRAME, "iiq", [code, outer, line or 0])
            if outer or place == NOWHERE:
                place = code | outer << 32, line or 0
    return place


@functools.cache
def owner_of(file: str) -> int:
    if file.startswith(TORCH):
        return UNTELLING if file.startswith(PLUMBING) else LIBRARY
    return LIBRARY if "-packages/" in file else UNTELLING if file.startswith(PYTHON) else USER


def walk(frame: FrameType | None, frames: list[tuple[str, str, int]]) -> bool:
    """Adds the frames up to the innermost of the user's, and returns whether there is one."""
    while frame:
        code = frame.f_code
        if (owner := owner_of(code.co_filename)) != UNTELLING:
            frames.append((code.co_filename, code.co_name, frame.f_lineno))
            if owner == USER:
                return True
        frame = frame.f_back
    return False


def caller() -> Place:
    frames: list[tuple[str, str, int]] = []
    # Autograd's threads have no frame of the user's. They work for the main thread's backward().
    if not walk(sys._getframe(1), frames) and threading.get_ident() != (main := threading.main_thread().ident):
        walk(sys._current_frames().get(main or 0), frames)
    return define_stack(tuple(frames))


class Group:
    """A process group on one backend. Its id is the same on all members."""

    def __init__(self, key: object, ranks: Sequence[int], name: str, on_device: bool = False) -> None:
        digest = hashlib.blake2b(repr((key, list(ranks))).encode(), digest_size=8).digest()
        self.id = int.from_bytes(digest, "little", signed=True)
        self.definition = define(GROUP, "ii", [define_members(ranks), 0], name) if ranks else 0
        self.size = len(ranks)
        self.on_device = on_device
        self.collectives = 0
        self.seen_natively = False


NO_GROUP = Group(None, (), "")


class Call(NamedTuple):
    """The arguments that members must agree on. A peer is a position in the group."""

    name: str
    role: int = COLLECTIVE
    type: int = 0
    elements: int = -1
    peer: int = NOBODY
    tag: int = 0
    reduction: int = 0


class Record:
    """A call in the capture file that has not ended."""

    __slots__ = ("call", "flags", "group", "slot", "watch")
    watch: weakref.ref[Any]

    def __init__(self, call: Call, group: Group, place: Place) -> None:
        self.call, self.group = call, group
        name, role, kind, elements, peer, tag, reduction = call
        if role in (COLLECTIVE, CREATION):
            group.collectives = tag = group.collectives + 1
        self.flags = WILDCARD if peer == ANY else 0
        site = define_site(name, *place)
        self.slot = begin(role, group.id, group.definition, site, kind, elements, peer, tag, reduction, self.flags)

    def update(self, flags: int = 0, inside: int = 0) -> None:
        update(self.slot, self.flags | flags, 0, inside, False)

    def end(self, flags: int = 0, inside: int = 0, stream: int = 0) -> None:
        update(self.slot, self.flags | flags, stream, inside, True)
