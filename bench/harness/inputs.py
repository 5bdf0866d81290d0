"""Large random arrays that cost nothing to make: each repeats a pattern of prime length."""
import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .library import Array, Context, DeviceArray, Kernel, Shape

KERNELS = Path(__file__).resolve().parents[1] / "kernels"
PERIOD = 1_000_003


@dataclass(frozen=True)
class Input:
    dtype: str
    shape: Shape
    pattern: Callable[[], Array]
    bounds: str = "error"
    is_image: bool = False

    def reshaped(self, *shape: int) -> "Input":
        """The same elements, or the first of them."""
        return replace(self, shape=shape)

    def __getitem__(self, subscripts: Any) -> Array:
        """Elements as float64, by one whole number or array of them for each axis."""
        axes = np.broadcast_arrays(*(subscripts if isinstance(subscripts, tuple) else [subscripts]))
        mode: Any = {"error": "raise", "wrap": "wrap"}.get(self.bounds, "clip")
        pattern = self.pattern()
        values: Array = pattern[np.ravel_multi_index(axes, self.shape, mode) % len(pattern)].astype(float)
        if self.bounds == "zero":
            for axis, length in zip(axes, self.shape):
                values[(axis < 0) | (axis >= length)] = 0
        return values

    def on_host(self) -> Array:
        return np.resize(self.pattern(), self.shape)

    def on_device(self, context: Context) -> DeviceArray:
        array = context.zeros(self.dtype, self.shape)
        repeat = Kernel(context, KERNELS / "support.js", "repeat", (math.prod(self.shape),))
        repeat.bind([context.upload(self.pattern())], [array.every(1)])()
        return array


def uniform(seed: int, low: float, high: float, *shape: int, dtype: str = "float32") -> Input:
    """Values from `low` up to but not including `high`."""
    @functools.cache
    def pattern() -> Array:
        return np.random.default_rng(seed).uniform(low, high, PERIOD).astype(dtype)
    return Input(dtype, shape, pattern)


def gather(array: DeviceArray, places: Array) -> Array:
    """The elements at these places in the flat data."""
    context = array.context
    picked = context.zeros(array.dtype, (places.size,))
    kernel = Kernel(context, KERNELS / "support.js", "gather", picked.shape)
    kernel.bind([array.every(1), context.upload(places.ravel())], [picked])()
    return picked.read().reshape(places.shape)
