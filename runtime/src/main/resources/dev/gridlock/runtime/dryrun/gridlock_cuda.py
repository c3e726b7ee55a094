"""Gives a script the GPUs of its pretended node. Their tensors are on the CPU, as PyTorch itself is left to see."""

from __future__ import annotations

import collections
import contextlib
import functools
import os
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.fsdp import FullyShardedDataParallel
from torch.distributed.pipelining import PipelineStage
from torch.utils._device import DeviceContext, _device_constructors

import gridlock_capture as capture
from gridlock_torch import around

CPU = torch.device("cpu")
MEMORY = 80 << 30
PROPERTIES = types.SimpleNamespace(
    name="NVIDIA H100 80GB HBM3", major=9, minor=0, total_memory=MEMORY, multi_processor_count=132, uuid="0"
)


class Gpu:
    current = 0
    used = False


class DeviceError(RuntimeError):
    """What CUDA would raise on the cluster too."""


def device_count() -> int:
    count, visible = int(os.environ["GRIDLOCK_GPUS"]), os.environ.get("CUDA_VISIBLE_DEVICES")
    return min(count, visible.count(",") + 1) if visible else count


def index_of(device: Any) -> int:
    index = device if isinstance(device, int) else torch.device(device).index
    Gpu.used = True
    if index is not None and index >= device_count():
        raise DeviceError(f"CUDA error: invalid device ordinal (GPU {index} of a node that has {device_count()})")
    return Gpu.current if index is None else int(index)


def placed(device: Any) -> Any:
    """The CPU in place of a GPU. Anything else stays as it is."""
    if type(device) is int or (isinstance(device, (str, torch.device)) and str(device).startswith("cuda")):
        index_of(device)
        return CPU
    return device


def set_device(device: Any) -> None:
    Gpu.current = index_of(device)


def answer(value: Any) -> Callable[..., Any]:
    return lambda *args, **kwargs: value


@contextlib.contextmanager
def nothing(*args: Any, **kwargs: Any) -> Iterator[None]:
    yield


class Idle:
    """A stream or an event. The calls that would order themselves by it are waited for on the host."""

    cuda_stream = priority = 0
    query, elapsed_time = staticmethod(answer(True)), staticmethod(answer(1.0))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.device = torch.device("cuda", Gpu.current)

    def record_event(self, *args: Any, **kwargs: Any) -> Idle:
        return self

    __enter__ = record_event
    wait = record = wait_event = wait_stream = synchronize = __exit__ = staticmethod(answer(None))


class Anything(types.SimpleNamespace):
    """Options of NCCL, which change nothing here."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(config=types.SimpleNamespace(), **kwargs)


def outside_torch(owner: Any, name: str, pretended: Callable[..., Any]) -> None:
    real = getattr(owner, name)

    @functools.wraps(real)
    def function(*args: Any, **kwargs: Any) -> Any:
        inside = sys._getframe(1).f_code.co_filename.startswith(capture.TORCH)
        return (real if inside else pretended)(*args, **kwargs)

    setattr(owner, name, function)


def as_the_user_sees(name: str, pretended: Callable[[], Any]) -> None:
    real = getattr(torch._C.TensorBase, name).__get__
    is_cpu = torch._C.TensorBase.is_cpu.__get__

    def get(tensor: Any) -> Any:
        if Gpu.used and not capture.owner_of(sys._getframe(1).f_code.co_filename) and is_cpu(tensor):
            return pretended()
        return real(tensor)

    setattr(torch.Tensor, name, property(get))


def placing(owner: Any, name: str, position: int = sys.maxsize, keyword: str = "device", form: Any = None) -> None:
    """Moves a function's device, given by this keyword or at this position, to the CPU."""
    real = getattr(owner, name)

    def moved(device: Any) -> Any:
        return (form or CPU) if placed(device) is CPU else device

    @functools.wraps(real)
    def function(*args: Any, **kwargs: Any) -> Any:
        if keyword in kwargs:
            kwargs[keyword] = moved(kwargs[keyword])
        elif position < len(args):
            args = (*args[:position], moved(args[position]), *args[position + 1 :])
        kwargs.pop("pin_memory", None)
        return real(*args, **kwargs)

    setattr(owner, name, function)


def normalize_across_ranks(layer: Any, batch: Any) -> Any:
    """SyncBatchNorm has no kernels for the CPU. This makes its calls, and normalizes on this rank alone."""
    dist, group, channels = torch.distributed, layer.process_group, layer.num_features
    result = torch.nn.modules.batchnorm._BatchNorm.forward(layer, batch)
    if layer.training and dist.is_initialized() and (size := dist.get_world_size(group)) > 1:
        dist.all_gather([torch.empty(2 * channels + 1) for _ in range(size)], torch.zeros(2 * channels + 1), group)
        if batch.requires_grad and result.requires_grad:
            result.register_hook(lambda _: dist.all_reduce(torch.zeros(2 * channels), group=group))
    return result


def place_tensors() -> None:
    factories = {each.__name__ for each in _device_constructors()} | {"normal", "frombuffer"}
    for name in vars(torch).copy():
        if name in factories or name.endswith("_like"):
            placing(torch, name)
    for name in "new_empty", "new_zeros", "new_ones", "new_full", "new_tensor", "new_empty_strided":
        placing(torch.Tensor, name)
    placing(torch.Tensor, "to", 1)
    placing(torch._C._nn, "_parse_to", 0)
    placing(DeviceContext, "__init__", 1)
    placing(torch.autocast, "__init__", 1, "device_type", "cpu")
    placing(DeviceMesh, "__init__", 1, "device_type", "cpu")
    placing(PipelineStage, "__init__", 4)
    around(
        FullyShardedDataParallel, "__init__", lambda init, *args, **named: init(*args, **{**named, "device_id": CPU})
    )
    torch.nn.SyncBatchNorm.forward = normalize_across_ranks
    torch.nn.parallel.DistributedDataParallel._passing_sync_batchnorm_handle = answer(None)
    torch.Tensor.cuda = lambda self, device="cuda", *args, **kwargs: self.to("cuda" if device is None else device)
    torch.Tensor.pin_memory = torch.Tensor.record_stream = lambda self, *args, **kwargs: self
    as_the_user_sees("device", lambda: torch.device("cuda", Gpu.current))
    as_the_user_sees("is_cuda", lambda: True)
    torch.serialization.register_package(
        0, answer(None), lambda storage, place: storage if place.startswith("cuda") else None
    )
    for kind in "Float", "Double", "Half", "BFloat16", "Long", "Int", "Byte", "Bool":
        setattr(torch.cuda, kind + "Tensor", getattr(torch, kind + "Tensor"))

    real = torch.Generator

    class AnyGenerator(type(real)):  # type: ignore[misc]
        def __instancecheck__(cls, instance: object) -> bool:
            return isinstance(instance, real)

        def __call__(cls, device: Any = CPU) -> Any:
            return real(placed(device))

    torch.Generator = AnyGenerator("Generator", (real,), {})

    def without_devices(
        function: Any,
        model: Any,
        module: Any,
        device_ids: Any = None,
        output_device: Any = None,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        for device in device_ids or ():
            placed(device)
        function(model, module, None, None, *args, **kwargs)

    around(torch.nn.parallel.DistributedDataParallel, "__init__", without_devices)


def install(synchronize: Callable[..., None]) -> None:
    place_tensors()
    answers: dict[str, Any] = {
        "set_device set_device_index set_device_idx": set_device,
        "current_device current_device_index current_device_idx": lambda: Gpu.current,
        "synchronize": synchronize,
        "current_stream default_stream": Idle,
        "stream device_index": nothing,
        "is_bf16_supported is_tf32_supported": answer(True),
        "is_current_stream_capturing": answer(False),
        "get_device_name": answer(PROPERTIES.name),
        "get_device_properties": answer(PROPERTIES),
        "get_device_capability": answer((PROPERTIES.major, PROPERTIES.minor)),
        "mem_get_info get_memory_info": answer((MEMORY, MEMORY)),
        "memory_allocated max_memory_allocated memory_reserved max_memory_reserved utilization": answer(0),
        "memory_stats": lambda *args: collections.defaultdict(int),
        "memory_summary": answer(""),
        "get_rng_state": lambda *args, **kwargs: torch.get_rng_state(),
        "get_rng_state_all": lambda: [torch.get_rng_state()],
        "init empty_cache ipc_collect set_stream set_rng_state set_rng_state_all reset_peak_memory_stats "
        "reset_max_memory_allocated reset_accumulated_memory_stats set_per_process_memory_fraction": answer(None),
    }
    for module in torch.cuda, getattr(torch, "accelerator", torch.cuda):
        for names, function in answers.items():
            for name in names.split():
                if hasattr(module, name):
                    setattr(module, name, function)
        outside_torch(module, "is_available", answer(True))
        outside_torch(module, "device_count", device_count)
        if hasattr(module, "current_accelerator"):
            outside_torch(module, "current_accelerator", answer(torch.device("cuda")))
    torch.cuda.Stream = torch.cuda.Event = Idle
    torch.cuda.device.__init__ = torch.cuda.device.__enter__ = torch.cuda.device.__exit__ = answer(None)
    for name in "range_push", "range_pop", "mark":
        setattr(torch.cuda.nvtx, name, answer(0))
    torch.cuda.nvtx.range = nothing
    torch.cuda.nccl.version = answer((2, 28, 9))
    outside_torch(torch.backends.cuda, "is_built", answer(True))
    outside_torch(torch.distributed, "is_nccl_available", answer(True))
    torch.distributed.ProcessGroupNCCL = type("ProcessGroupNCCL", (), {"Options": Anything})
