"""Large tensors have shapes but no values. Small ones are computed, and those that stem from large ones are made up."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import torch
from torch.utils._python_dispatch import TorchDispatchMode

import gridlock_capture as capture

# How many elements are real. Hundreds of ranks hold small shards of everything, and those add up.
REAL_FLOATS = 16384 if int(os.environ["WORLD_SIZE"]) <= 64 else 1024
REAL_INTEGERS, REAL_BYTES = 1 << 20, 1 << 28
# Made-up numbers are computed with only as far as it takes to keep losses and norms plausible.
TINY = 256
# tensors.c gives zeros for more bytes than this.
PAGE = 4096

Tensor = torch.Tensor
storage_of = torch._C.TensorBase.untyped_storage
CPU_KEYS = torch._C.DispatchKeySet(torch._C.DispatchKey.CPU)
FAKE = torch._C._TorchDispatchModeKey.FAKE

# Told the line at which the program's course depends on a made-up value.
on_use: list[Callable[[str], None]] = []


def is_made_up(tensor: Any) -> bool:
    return getattr(storage_of(tensor), "made_up", False)


def mark(tensor: Any, made_up: bool = True) -> None:
    """Only a write to all of a storage makes it real again."""
    storage = storage_of(tensor)
    if made_up or (getattr(storage, "made_up", False) and tensor.nbytes == storage.nbytes()):
        storage.made_up = made_up


def is_computed(dtype: Any, elements: int, made_up: bool) -> bool:
    if dtype.is_floating_point or dtype.is_complex:
        return elements <= (TINY if made_up else REAL_FLOATS)
    return elements <= (REAL_FLOATS if made_up else REAL_BYTES if dtype is torch.uint8 else REAL_INTEGERS)


def note_use() -> None:
    lines = []
    frame: Any = sys._getframe(1)
    while frame:
        lines.append((capture.owner_of(frame.f_code.co_filename), frame.f_code.co_filename, frame.f_lineno))
        frame = frame.f_back
    # PyTorch's own checks of values, and the text of a tensor, steer nothing.
    if next((file for _, file, _ in lines if not file.startswith(os.path.dirname(__file__))), "").startswith(
        capture.TORCH
    ):
        return
    _, file, line = min(lines, key=lambda each: each[0])
    for listener in on_use:
        listener(f"{os.path.basename(file)}:{line}")


class MadeUp(float):
    """A number that may be printed and summed freely, but not compared unnoticed."""

    __hash__ = float.__hash__

    def __reduce__(self) -> Any:
        return float, (float(self),)


def _noticing(name: str, steers: bool) -> Callable[..., Any]:
    def method(self: float, *others: Any) -> Any:
        result = getattr(float, name)(self, *others)
        if steers:
            note_use()
        return MadeUp(result) if type(result) is float else result

    return method


for _name in ["lt", "le", "gt", "ge", "eq", "ne", "bool", "int"]:
    setattr(MadeUp, f"__{_name}__", _noticing(f"__{_name}__", True))
for _name in ["add", "radd", "sub", "rsub", "mul", "rmul", "truediv", "rtruediv", "pow", "neg", "abs"]:
    setattr(MadeUp, f"__{_name}__", _noticing(f"__{_name}__", False))


def read_through(name: str) -> None:
    """Watches a method of Tensor that gives its values to Python."""
    function = getattr(Tensor, name)

    @functools.wraps(function)
    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        value = function(self, *args, **kwargs)
        local = getattr(self, "_local_tensor", getattr(self, "elem", self))
        if local.layout is torch.strided and is_made_up(local):
            if name == "item" and type(value) is float:
                return MadeUp(value)
            if name in ("__bool__", "__int__") or not self.dtype.is_floating_point:
                note_use()
        return value

    setattr(Tensor, name, method)


class Shape(NamedTuple):
    size: Any
    stride: tuple[int, ...]
    dtype: Any


def tensors_in(value: Any) -> Iterator[Any]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, (list, tuple)):
        for each in value:
            yield from tensors_in(each)


def mapped(function: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, (Tensor, Shape)):
        return function(value)
    return type(value)([mapped(function, each) for each in value]) if type(value) in (list, tuple) else value


def describe(values: Any, inputs: list[Any]) -> tuple[Any, ...]:
    """All that the shape of a result can depend on. It gathers the tensors on the way."""
    key: list[Any] = []
    for value in values:
        if isinstance(value, Tensor):
            inputs.append(value)
            key.append((value.shape, value.layout is torch.strided and value.stride(), value.dtype))
        elif isinstance(value, (list, tuple)):
            key.append(describe(value, inputs))
        else:
            key.append((type(value), value))
    return tuple(key)


class Operator:
    """What its schema says about how to pretend it."""

    def __init__(self, function: Any) -> None:
        schema = function._schema
        space, self.name = schema.name.split("::")
        tags = function.tags
        written = [
            (at, each) for at, each in enumerate(schema.arguments) if each.alias_info and each.alias_info.is_write
        ]
        self.written = [(at, each.name) for at, each in written]
        self.outs = [each.name for _, each in written if each.is_out]
        self.returns = len(schema.returns)
        self.in_place = bool(written) and self.returns <= self.name.endswith("_")
        self.overwrites = self.name in ("copy_", "fill_", "zero_")
        # These only move data or call other operators, which are then pretended in their turn.
        self.opens = space in ("_c10d_functional", "_dtensor", "fsdp", "c10d_functional")
        self.passes = (
            function.is_view
            or torch.Tag.inplace_view in tags
            or space in ("c10d", "profiler", "prim")
            or self.name in ("_unsafe_view", "set_", "_local_scalar_dense", "unsafe_split", "unsafe_split_with_sizes")
        )
        # A sampler's indices are needed, however many there are.
        self.always = self.name in ("randperm", "arange")
        self.may_grow = self.name.startswith(("new_", "repeat"))
        self.sized_by_values = torch.Tag.dynamic_output_shape in tags
        self.shapes: dict[object, Any] = {}

    def targets(self, args: Any, kwargs: dict[str, Any]) -> list[Any]:
        return [
            each for at, name in self.written for each in tensors_in(args[at] if at < len(args) else kwargs.get(name))
        ]

    def shape(self, function: Any, key: object, args: Any, kwargs: dict[str, Any]) -> Any:
        """The shapes of the results and a list of them, or None if only the values can tell."""
        if key not in self.shapes:

            def empty(tensor: Any) -> Any:
                return torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device="meta")

            named = {name: mapped(empty, value) for name, value in kwargs.items()}
            if any(each.name == "device" and each.kwarg_only for each in function._schema.arguments):
                named["device"] = torch.device("meta")
            try:
                result = function(*mapped(empty, args), **named)
                found = mapped(lambda each: Shape(each.shape, each.stride(), each.dtype), result)
                self.shapes[key] = found, [Shape(each.shape, (), each.dtype) for each in tensors_in(result)]
            except Exception:
                self.shapes[key] = None
        return self.shapes[key]

    def invent(self, shape: Shape) -> Any:
        tensor = empty_strided(shape.size, shape.stride, dtype=shape.dtype, device="cpu")
        if tensor.nbytes <= PAGE:
            # No check for NaN should fire, and no division by a norm should make one.
            tensor.fill_(shape.dtype.is_floating_point or self.name == "all")
        storage_of(tensor).made_up = True
        return tensor


empty_strided = torch.empty_strided
operator_of = functools.cache(Operator)


class Pretending(TorchDispatchMode):  # type: ignore[misc]
    def __torch_dispatch__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if torch._C._get_dispatch_mode(FAKE):
            return function(*args, **kwargs)
        if types and any(each.__torch_dispatch__ is not torch._C._disabled_torch_dispatch_impl for each in types):
            return NotImplemented
        operator = operator_of(function)
        if operator.passes:
            return function(*args, **kwargs)
        inputs: list[Any] = []
        key = describe(args, inputs), describe(kwargs.items(), inputs)
        device = kwargs.get("device")
        if device.type != "cpu" if device else not all(each.is_cpu and each.layout is torch.strided for each in inputs):
            return function(*args, **kwargs)
        if operator.opens:
            with self:
                return function.redispatch(CPU_KEYS, *args, **kwargs)
        return pretend(function, operator, key, inputs, args, kwargs)


def pretend(function: Any, operator: Operator, key: object, inputs: list[Any], args: Any, kwargs: Any) -> Any:
    # Of these, the first argument gives only a shape or a type.
    unread = operator.overwrites or operator.name.startswith("new_") or operator.name.endswith("_like")
    made_up = any(is_made_up(each) for each in inputs[unread:])
    computed = all(
        is_computed(each.dtype, each.numel(), made_up) for each in inputs[unread and not operator.in_place :]
    )
    found = None
    if not operator.in_place and not (
        computed and inputs and not operator.may_grow and all(each.numel() <= TINY for each in inputs)
    ):
        found = operator.shape(function, key, args, kwargs)
        # A batch that is picked from real data is real.
        picks = not made_up and operator.name in ("index", "index_select", "gather")
        computed = (
            not found
            or not found[1]
            or ((computed or picks) and all(is_computed(each.dtype, each.size.numel(), made_up) for each in found[1]))
        )
    if computed or operator.always:
        try:
            return compute(function, operator, made_up, args, kwargs)
        except (RuntimeError, IndexError) as error:
            # The values are at fault, or the lack of a kernel for the CPU, unless the shapes are wrong too.
            blameless = made_up or isinstance(error, NotImplementedError) or "not implemented for" in str(error)
            found = blameless and operator.shape(function, key, args, kwargs)
            if not found:
                raise
    for target in operator.targets(args, kwargs):
        mark(target)
    if operator.in_place or not found:
        return args[0] if operator.returns else None
    if operator.outs and operator.returns:
        outs = [
            kwargs[name].resize_(shape.size) if kwargs[name].shape != shape.size else kwargs[name]
            for name, shape in zip(operator.outs, found[1])
        ]
        return outs[0] if len(outs) == 1 else tuple(outs)
    return mapped(operator.invent, found[0])


def compute(function: Any, operator: Operator, made_up: bool, args: Any, kwargs: Any) -> Any:
    result = function(*args, **kwargs)
    if made_up:
        for tensor in (*tensors_in(result), *operator.targets(args, kwargs)):
            if tensor.layout is torch.strided:
                mark(tensor)
                if tensor.dim() == 0 and tensor.dtype.is_floating_point and tensor.itemsize > 1:
                    tensor.nan_to_num_(1, 1, -1)
        if (operator.sized_by_values and operator.name != "index") or isinstance(result, bool):
            note_use()
    elif operator.overwrites:
        mark(args[0], False)
    return result


def install() -> None:
    capture.lib.gridlock_reserve_tensors()
    for name in "item", "tolist", "numpy", "__bool__", "__int__", "__index__":
        read_through(name)
