"""The jobs that a library does, and the CUDA kernels that need a launch of their own.
A function takes the kernel's arguments, then the sizes."""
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


def luma_eager(image: Any, h: int, w: int) -> Any:
    r, g, b = image.view(-1, 3).int().unbind(1)
    return torch.bincount((77 * r + 150 * g + 29 * b) >> 8, minlength=256).float()


def luma_by_hand(image: Any, h: int, w: int) -> Any:
    counts = image.new_zeros(256, dtype=torch.int32)
    launch("luma_histogram", BLOCKS, image, counts, h * w)
    return counts.float()


def deposit_eager(x: Any, y: Any, charge: Any, n: int, side: int, cells: int) -> Any:
    return charge.new_zeros(cells).index_add_(0, y.int() * side + x.int(), charge)


def deposit_by_hand(x: Any, y: Any, charge: Any, n: int, side: int, cells: int) -> Any:
    grid = charge.new_zeros(cells)
    launch("charge_deposit", BLOCKS, x, y, charge, grid, n, side)
    return grid


def chi_eager(t: Any, measured: Any, sigma: Any, a: float, b: float, c: float, n: int) -> Any:
    return ((measured - (a + (b + c * t) * t)) / sigma).square().sum()


def chi_by_hand(t: Any, measured: Any, sigma: Any, a: float, b: float, c: float, n: int) -> Any:
    partial = t.new_empty(BLOCKS)
    launch("chi_square", BLOCKS, t, measured, sigma, a, b, c, partial, n)
    return partial.sum()


def wave_eager(density: Any, mx: Any, my: Any, energy: Any, h: int, w: int) -> Any:
    u, v = mx / density, my / density
    pressure = 0.4 * (energy - 0.5 * density * (u * u + v * v))
    return (torch.maximum(u.abs(), v.abs()) + (1.4 * pressure / density).sqrt()).max()


def wave_by_hand(density: Any, mx: Any, my: Any, energy: Any, h: int, w: int) -> Any:
    partial = density.new_empty(BLOCKS)
    launch("fastest_wave", BLOCKS, density, mx, my, energy, partial, h * w)
    return partial.max()


def filter_7x7(image: Any, weights: Any, h: int, w: int) -> Any:
    return functional.conv2d(image[None, None], weights[None, None], padding=3)[0, 0]


@cache
def compressed(columns: Any, values: Any, length: int) -> Any:
    """The same matrix in compressed rows, made once."""
    width, n = values.shape
    starts = torch.arange(0, n * width + 1, width, dtype=torch.int32, device=values.device)
    return torch.sparse_csr_tensor(starts, columns.T.reshape(-1), values.T.reshape(-1), (n, length))


def autocovariance_by_hand(series: Any, n: int, lags: int) -> Any:
    out = series.new_empty(lags)
    launch("autocovariance_blocks", lags, series, out, n)
    return out


def standardise(table: Any, mean: Any, deviation: Any, n: int, d: int) -> Any:
    return functional.batch_norm(table, mean, deviation * deviation, eps=1e-12)


FUNCTIONS: dict[str, dict[str, Callable[..., Any]]] = {
    "dense-layer": {"eager": lambda inputs, weights, bias, *_: functional.linear(inputs, weights, bias)},
    "column-deviation": {"eager": lambda table, n, d: table.std(0)},
    "nearest-centre": {"eager": lambda points, centres, *_: torch.cdist(points, centres).argmin(1).float()},
    "luma-histogram": {"eager": luma_eager, "CUDA": luma_by_hand},
    "charge-deposit": {"eager": deposit_eager, "CUDA": deposit_by_hand},
    "chi-square": {"eager": chi_eager, "CUDA": chi_by_hand},
    "fastest-wave": {"eager": wave_eager, "CUDA": wave_by_hand},
    "gesummv": {"eager": lambda a, b, v, alpha, beta, n: (b @ v).addmv_(a, v, beta=beta, alpha=alpha)},
    "filter-7x7": {"eager": filter_7x7},
    "ellpack": {"eager": lambda columns, values, v, n, width: compressed(columns, values, len(v)) @ v},
    "fir": {"eager": lambda signal, taps, *_: functional.conv1d(signal[None, None], taps[None, None])[0, 0]},
    "max-pool": {"eager": lambda picture, *_: functional.max_pool2d(picture, 3, 2)},
    "autocovariance": {"CUDA": autocovariance_by_hand},
    "standardise": {"eager": lambda table, mean, deviation, n, d: (table - mean) / deviation,
                    "batch_norm": standardise},
}
