"""A model of a billion parameters under FSDP2 and tensor parallelism, written for GPUs.

    gridlock dry-run --grid dp=4,tp=2 --gpus-per-node 4 -- python train.py --tp {tp}
    gridlock dry-run --ranks 8 --gpus-per-node 4 -- python train.py --tp {tp} --dp {dp} --evaluate

With --evaluate it hangs on some grids: each data-parallel rank evaluates its own share of the
batches, and where the shares are uneven, some ranks are left alone in FSDP's all-gather.
"""

import argparse
import os

import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module

EVALUATION_BATCHES = 12


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--tp", type=int, default=1)
    parser.add_argument("--dp", type=int)
    parser.add_argument("--width", type=int, default=4096)
    parser.add_argument("--steps", type=int, default=2)
    parser.add_argument("--evaluate", action="store_true")
    parser.add_argument("--device", default="cuda")
    options = parser.parse_args()
    device, width = options.device, options.width

    if device == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    dist.init_process_group("nccl" if device == "cuda" else "gloo")
    dp = options.dp or dist.get_world_size() // options.tp
    mesh = init_device_mesh(device, (dp, options.tp), mesh_dim_names=("dp", "tp"))

    model = nn.Sequential()
    for _ in range(8):
        block = nn.Sequential(nn.Linear(width, 4 * width, False), nn.GELU(), nn.Linear(4 * width, width, False))
        parallelize_module(block.to(device), mesh["tp"], {"0": ColwiseParallel(), "2": RowwiseParallel()})
        model.append(fully_shard(block, mesh=mesh["dp"]))
    fully_shard(model, mesh=mesh["dp"])

    optimizer = torch.optim.AdamW(model.parameters())
    for step in range(options.steps):
        loss = model(torch.randn(16, width, device=device)).square().mean()
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        if dist.get_rank() == 0:
            print(f"step {step}: loss {loss.item():.3f}")

    if options.evaluate:
        with torch.no_grad():
            for _ in range(mesh["dp"].get_local_rank(), EVALUATION_BATCHES, dp):
                model(torch.randn(16, width, device=device))
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
