"""PyTorch, and a CUDA kernel of atomic additions."""
import math
from functools import partial

import cupy  # type: ignore
import numpy as np
import torch  # type: ignore

from harness.library import Array
from harness.race import Peer

from ..gpu import finish
from ..pytorch import Function, Tensor

SCATTER = cupy.RawKernel("""
extern "C" __global__ void scatter(const int *cells, const float *charges, float *rho, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(&rho[cells[i]], charges[i]);
}""", "scatter")


def placed(array: Array) -> Tensor:
    return torch.from_numpy(array).cuda()


def in_pytorch(function: Function, *arrays: Array) -> list[Peer]:
    return [("PyTorch", partial(finish, function, *map(placed, arrays)))]


def cumsum(values: Array) -> list[Peer]:
    return in_pytorch(lambda a: a.cumsum(0), values)


def compress(mask: Array, values: Array) -> list[Peer]:
    return in_pytorch(lambda m, a: a[m], mask, values) + in_pytorch(torch.masked_select, values, mask)


def argmin(values: Array) -> list[Peer]:
    return in_pytorch(torch.argmin, values)


def sort(values: Array) -> list[Peer]:
    """PyTorch has no sort that leaves out the positions."""
    return in_pytorch(lambda a: a.sort().values, values)


def argsort(values: Array) -> list[Peer]:
    return in_pytorch(torch.argsort, values)


def add_atomically(block: int, cells: Tensor, charges: Tensor, rho: Tensor) -> Tensor:
    rho.zero_()
    addresses = (np.uint64(a.data_ptr()) for a in (cells, charges, rho))
    SCATTER((math.ceil(len(cells) / block),), (block,), (*addresses, np.int32(len(cells))))
    return rho


def scatter(cells: Array, charges: Array, size: int) -> list[Peer]:
    arrays = placed(cells), placed(charges), placed(np.zeros(size, charges.dtype))
    return [("CUDA atomicAdd", partial(finish, add_atomically, block, *arrays)) for block in (128, 512)]
