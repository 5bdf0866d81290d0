"""The Fourier transforms that are timed, and gpucl's side of them."""
import math
from collections.abc import Callable
from ctypes import c_int
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from .inputs import PERIOD
from .library import Array, DeviceArray, Failure, Shape, counted

TOLERANCES = {"complex64": 2e-6, "complex128": 4e-15}  # of the relative L2 difference from the peer


@dataclass(frozen=True)
class Transform:
    shape: Shape
    axes: tuple[int, ...]
    dtype: str = "complex64"

    @property
    def operations(self) -> float:
        """By the usual convention, whatever the method."""
        return 5 * math.prod(self.shape) * math.log2(math.prod(self.shape[axis] for axis in self.axes))

    def data(self) -> Array:
        pattern = np.random.default_rng(1).uniform(-1, 1, 2 * PERIOD).view("complex128").astype(self.dtype)
        return np.resize(pattern, self.shape)


TRANSFORMS = {
    "rows/64": Transform((262144, 64), (1,)),
    "rows/1024": Transform((16384, 1024), (1,)),
    "rows/4096": Transform((4096, 4096), (1,)),
    "rows/1000": Transform((10000, 1000), (1,)),
    "rows/10000": Transform((1000, 10000), (1,)),
    "rows/1009-prime": Transform((10000, 1009), (1,)),
    "rows/65536": Transform((256, 65536), (1,)),
    "rows/100003-prime": Transform((100, 100003), (1,)),
    "rows/1000000": Transform((10, 1000000), (1,)),
    "rows/16777216": Transform((1, 16777216), (1,)),
    "rows/1024-double": Transform((16384, 1024), (1,), "complex128"),
    "rows/1000-double": Transform((10000, 1000), (1,), "complex128"),
    "grid/4096x4096": Transform((4096, 4096), (0, 1)),
    "grid/3000x3600": Transform((3000, 3600), (0, 1)),
    "grid/3163x3163-prime": Transform((3163, 3163), (0, 1)),
    "grid/4096x4096-double": Transform((4096, 4096), (0, 1), "complex128"),
    "grid/3000x3600-double": Transform((3000, 3600), (0, 1), "complex128"),
    "grid/256x256x256": Transform((256, 256, 256), (0, 1, 2)),
}


class FourierPeer(Protocol):
    name: str
    version: str

    def place(self, array: Array) -> Any:
        """The array as the peer's are held."""

    def plan(self, data: Array, axes: tuple[int, ...]) -> Callable[[], Any]:
        """A call that starts one transform of `data`, out of place, and gives the result."""

    def wait(self) -> None:
        ...


def transform(array: DeviceArray, axes: tuple[int, ...]) -> DeviceArray:
    handle = array.context.make("array_fft", array.handle, *counted(c_int, axes))
    return DeviceArray(array.context, handle, array.dtype, array.shape)


def check_spectrum(ours: Any, theirs: Any, dtype: str) -> None:
    """Takes NumPy's arrays or PyTorch's."""
    error = math.sqrt(float((abs(ours - theirs) ** 2).sum()) / float((abs(theirs) ** 2).sum()))
    if not error <= TOLERANCES[dtype]:
        raise Failure(f"gpucl and its peer differ by {error:.2g}, and {TOLERANCES[dtype]:g} is allowed")
