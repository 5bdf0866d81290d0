"""The jobs that a library does, and the CUDA kernels that need a launch of their own.
A function takes the kernel's arguments, then the sizes."""
import ctypes
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import cupy  # type: ignore
import numpy as np
import torch  # type: ignore

warnings.filterwarnings("ignore", "Sparse")

HERE = Path(__file__).resolve().parent
BLOCKS = 1056  # for a grid-stride loop: eight for each multiprocessor of an H100
functional = torch.nn.functional


@cache
def module() -> Any:
    return cupy.RawModule(code=(HERE.parent / "peers.cuh").read_text() + (HERE / "peers.cu").read_text())


@cache
def kernel(name: str) -> Any:
    return module().get_function(name)


def passed(argument: Any) -> Any:
    if torch.is_tensor(argument):
        return np.uint64(argument.data_ptr())
    return np.int32(argument) if isinstance(argument, int) else np.float32(argument)


def launch(name: str, blocks: int, *arguments: Any) -> None:
    """A kernel of peers.cu, in blocks of 256 threads. A real number is passed as a float."""
    kernel(name)((blocks,), (256,), tuple(passed(argument) for argument in arguments))


@cache
def cublas() -> ctypes.CDLL:
    """PyTorch's own copy, for a routine that PyTorch does not offer."""
    return ctypes.CDLL(f"libcublas.so.{torch.version.cuda.split('.')[0]}")


def address(tensor: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(tensor.data_ptr())


def syr2k(a: Any, b: Any, c: Any, alpha: float, beta: float, n: int, m: int) -> Any:
    """cuBLAS is column-major, so it sees transposed operands and an upper triangle."""
    upper, transposed = 1, 1
    out, handle = c.clone(), ctypes.c_void_p(torch.cuda.current_blas_handle())
    cublas().cublasDsyr2k_v2(handle, upper, transposed, n, m, ctypes.byref(ctypes.c_double(alpha)),
                             address(a), m, address(b), m, ctypes.byref(ctypes.c_double(beta)),
                             address(out), n)
    return out


def syr2k_eager(a: Any, b: Any, c: Any, alpha: float, beta: float, n: int, m: int) -> Any:
    product = a @ b.T
    return (product + product.T).mul_(alpha).add_(c, alpha=beta - 1).tril_().add_(c)


def pairs_by_hand(position: Any, box: float, n: int, bins: int) -> Any:
    counts = position.new_zeros(bins, dtype=torch.int32)
    launch("pair_distances", BLOCKS, position, box, counts, n, bins)
    return counts.float()


def clusters_eager(points: Any, labels: Any, n: int, k: int, d: int) -> Any:
    return points.new_zeros((k, d)).index_add_(0, labels, points)


def clusters_by_hand(points: Any, labels: Any, n: int, k: int, d: int) -> Any:
    sums = points.new_zeros((k, d))
    launch("cluster_sums", BLOCKS, points, labels, sums, n, k, d)
    return sums


def loss_eager(features: Any, labels: Any, weights: Any, n: int, d: int) -> Any:
    return functional.binary_cross_entropy_with_logits(features @ weights, labels.float(), reduction="sum")


def loss_by_hand(features: Any, labels: Any, weights: Any, n: int, d: int) -> Any:
    partial = features.new_empty(BLOCKS)
    launch("logistic_loss", BLOCKS, features, labels, weights, partial, n, d)
    return partial.sum()


def box_eager(centres: Any, radii: Any, n: int) -> Any:
    return (centres - radii[:, None]).amin(0), (centres + radii[:, None]).amax(0)


def box_by_hand(centres: Any, radii: Any, n: int) -> Any:
    partial = centres.new_empty((6, BLOCKS))
    launch("bounding_box", BLOCKS, centres, radii, partial, n)
    far = partial.amax(1)
    return -far[:3], far[3:]


@cache
def links(starts: Any, sources: Any, n: int) -> Any:
    return torch.sparse_csr_tensor(starts, sources, torch.ones_like(sources, dtype=torch.float32), (n, n))


def pagerank(starts: Any, sources: Any, rank: Any, degree: Any, damping: float, n: int) -> Any:
    return (links(starts, sources, n) @ (rank / degree)).mul_(damping).add_((1 - damping) / n)


def trilinear(field: Any, position: Any, n: int, side: int) -> Any:
    grid = (position * (2 / (side - 1))).sub_(1).view(1, 1, 1, n, 3)
    return functional.grid_sample(field[None, None], grid, align_corners=True).view(n)


def elimination(a: Any, n: int, k: int) -> Any:
    factors, row = a[:, k] / a[k, k], a[k].clone()
    factors[:k + 1] = 0
    row[:k] = 0
    return torch.addr(a, factors, row, alpha=-1)


def volatility(returns: Any, assets: int, days: int, window: int) -> Any:
    return returns.unfold(1, window, 1).std(2).mul_(252 ** 0.5)


FUNCTIONS: dict[str, dict[str, Callable[..., Any]]] = {
    "syr2k": {"eager": syr2k_eager, "syr2k": syr2k},
    "gradient": {"eager": lambda design, residuals, n, d: (design.T @ residuals).mul_(2 / n)},
    "pair-distances": {"CUDA": pairs_by_hand},
    "cluster-sums": {"eager": clusters_eager, "CUDA": clusters_by_hand},
    "logistic-loss": {"eager": loss_eager, "CUDA": loss_by_hand},
    "bounding-box": {"eager": box_eager, "CUDA": box_by_hand},
    "doitgen": {"eager": lambda a, basis, *_: a @ basis},
    "pagerank": {"eager": pagerank},
    "trilinear": {"eager": trilinear},
    "elimination": {"eager": elimination},
    "rolling-volatility": {"eager": volatility},
    "swap-axes": {"eager": lambda volume, *_: volume.permute(2, 1, 0).contiguous()},
}
