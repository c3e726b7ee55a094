"""Scripts as they are written for a cluster: `dry_runs.py CASE,CASE`. With a store in ON_GLOO, four run for real."""

import os
import socket
import sys

import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.pipelining import PipelineStage, Schedule1F1B
from torch.distributed.tensor import DTensor, Replicate, Shard, distribute_tensor
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module

DEVICE = "cpu" if "ON_GLOO" in os.environ else "cuda"


def numbers(*values):
    return torch.tensor(values, device=DEVICE)


def layers(width=160):
    return nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)).to(DEVICE)


def train(model, steps=2, width=160):
    optimizer = torch.optim.AdamW(model.parameters())
    for _ in range(steps):
        loss = model(torch.randn(4, width, device=DEVICE)).sum()
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    return loss


def reductions(rank, size):
    for how, expected in (dist.ReduceOp.SUM, 10), (dist.ReduceOp.MAX, 4), (dist.ReduceOp.PRODUCT, 24):
        for x in numbers(rank + 1), numbers(rank + 1.0).bfloat16():
            dist.all_reduce(x, how)
            assert x.item() == expected
    x = numbers(rank)
    dist.reduce(x, 1)
    assert rank != 1 or x.item() == 6


def rooted(rank, size):
    x, parts = numbers(rank), [numbers(10 + each) for each in range(size)]
    dist.scatter(x, parts if rank == 2 else None, 2)
    dist.gather(x * 2, parts if rank == 0 else None)
    assert rank != 0 or torch.cat(parts).tolist() == [20, 22, 24, 26]
    dist.broadcast(x, 3)
    assert x.item() == 13


def shards(rank, size):
    whole, x = numbers(0, 0, 0, 0), numbers(rank)
    dist.all_gather_into_tensor(whole, x)
    dist.reduce_scatter_tensor(x, whole)
    assert x.item() == rank * size


def objects(rank, size):
    names = [None] * size
    dist.all_gather_object(names, "x" * 20_000 * rank)
    assert [len(name) for name in names] == [0, 20_000, 40_000, 60_000]


def agreed_count(rank, size):
    batches = numbers(3 + rank)
    dist.all_reduce(batches, dist.ReduceOp.MIN)
    for _ in range(batches.item()):
        dist.barrier()


def uneven_exchange(rank, size):
    takes = numbers(0, 0, 0, 0)
    dist.all_to_all_single(takes, numbers(*[rank + 1] * size))
    got = takes.new_empty(int(takes.sum()))
    dist.all_to_all_single(got, numbers(*[rank] * (rank + 1) * size), takes.tolist(), [rank + 1] * size)
    assert got.tolist() == [0, 1, 1, 2, 2, 2, 3, 3, 3, 3]


def ring(rank, size):
    x = numbers(-1)
    both = [dist.P2POp(dist.isend, numbers(rank), (rank + 1) % size), dist.P2POp(dist.irecv, x, (rank - 1) % size)]
    for work in dist.batch_isend_irecv(both):
        work.wait()
    assert x.item() == (rank - 1) % size


def subgroups(rank, size):
    groups = [dist.new_group([0, 2]), dist.new_group([1, 3])]
    x, y = numbers(rank), numbers(1)
    works = [dist.all_reduce(x, group=groups[rank % 2], async_op=True), dist.all_reduce(y, async_op=True)]
    for work in works:
        work.wait()
    assert (x.item(), y.item()) == (2 + rank % 2 * 2, size)


def ddp(rank, size):
    train(nn.parallel.DistributedDataParallel(layers(), find_unused_parameters=True))


def fsdp(rank, size):
    train(fully_shard(layers(), mesh=init_device_mesh(DEVICE, (size,))))


def fsdp_with_tp(rank, size):
    mesh = init_device_mesh(DEVICE, (size // 2, 2), mesh_dim_names=("dp", "tp"))
    model = parallelize_module(layers(), mesh["tp"], {"0": ColwiseParallel(), "2": RowwiseParallel()})
    train(fully_shard(model, mesh=mesh["dp"]))


def dtensor(rank, size):
    mesh = init_device_mesh(DEVICE, (size,))
    x = distribute_tensor(torch.arange(10.0, device=DEVICE), mesh, [Shard(0)])
    assert x.sum().full_tensor().item() == 45
    assert x.redistribute(mesh, [Replicate()]).to_local().tolist() == list(range(10))


def pipeline(rank, size):
    stage = PipelineStage(layers(), rank, size, torch.device(DEVICE))
    schedule, x = Schedule1F1B(stage, 4, loss_fn=nn.MSELoss()), torch.randn(8, 160, device=DEVICE)
    schedule.step(*[x] * (rank == 0), target=x if rank == size - 1 else None)


def endless(rank, size):
    """64 GiB of weights, a branch on the loss, and a checkpoint."""
    print(f"rank {rank} on {socket.gethostname()}, GPU {numbers(1).device} of {torch.cuda.device_count()}")
    model = nn.Linear(1 << 17, 1 << 17, device=int(os.environ["LOCAL_RANK"]))
    optimizer = torch.optim.SGD(model.parameters())
    while True:
        loss = model(torch.ones(1, 1 << 17).cuda()).mean()
        loss.backward()
        dist.all_reduce(model.weight.grad)
        optimizer.step()
        if loss.item() < 1e9 and rank == 0:
            torch.save(model.bias, sys.argv[2])


def only_first_on_node(rank, size):
    dist.barrier()
    if os.environ["LOCAL_RANK"] != "0" or rank == 0:
        dist.all_reduce(numbers(1))
    dist.barrier()


def sends_first(rank, size):
    """It works on gloo. NCCL runs a pair's messages in order."""
    for work in dist.isend(numbers(1), rank ^ 1), dist.irecv(numbers(1), rank ^ 1):
        work.wait()


def uneven_local_shards(rank, size):
    local = torch.ones(6, device=DEVICE).chunk(size)
    mine = local[rank] if rank < len(local) else torch.ones(0, device=DEVICE)
    DTensor.from_local(mine, init_device_mesh(DEVICE, (size,)), [Shard(0)]).full_tensor()


def own_group_only(rank, size):
    dist.all_reduce(numbers(1), group=dist.new_group([rank & ~1, rank | 1]))


def unused_on_some(rank, size):
    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.always, self.sometimes = layers(), layers()

        def forward(self, x):
            return self.sometimes(self.always(x)) if rank != 3 else self.always(x)

    train(fully_shard(Model(), mesh=init_device_mesh(DEVICE, (size,))))


def gpu_by_rank(rank, size):
    torch.cuda.set_device(rank)
    dist.barrier()


def even_sizes_only(rank, size):
    assert size % 2 == 0, "the heads do not divide among the ranks"
    dist.barrier()


def for_gpus_only(rank, size):
    from torch.distributed.fsdp import FullyShardedDataParallel

    train(nn.parallel.DistributedDataParallel(layers().append(nn.SyncBatchNorm(160))))
    train(FullyShardedDataParallel(layers()))


def needs_real_values(rank, size):
    if train(layers(), steps=1) > 0:
        raise ValueError("the loss is positive")


def run(rank, size, store=None):
    if DEVICE == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    dist.init_process_group("nccl" if DEVICE == "cuda" else "gloo", store, world_size=size, rank=rank)
    for case in sys.argv[1].split(","):
        globals()[case](rank, size)
    dist.destroy_process_group()


if __name__ == "__main__":
    if DEVICE == "cuda":
        run(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]))
    else:
        torch.multiprocessing.start_processes(run, (4, os.environ["ON_GLOO"]), 4, start_method="fork")
