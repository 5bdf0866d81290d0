"""Calls gpucl through ctypes, on NumPy arrays of any strides. Usage: from_python.py [LIBRARY]"""
import ctypes
import sys
from ctypes import POINTER, byref, c_char_p, c_int64, c_size_t, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

MODE_AUTO = 0
FLOAT64 = 1

DISTANCES = b"""function (a, b) {
    let sum = 0;
    for (let i = 0; i < a[0].length; i++) sum += (a[this.thread.y][i] - b[this.thread.x][i]) ** 2;
    return Math.sqrt(sum);
}"""


class Value(ctypes.Structure):
    """A gpucl_value, which only gpucl needs to look into."""

    _fields_ = [("words", c_int64 * 22)]


gpucl = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else "libgpucl.so.0")
gpucl.gpucl_last_error.restype = c_char_p
gpucl.gpucl_host_array.restype = Value


def check(status: int) -> None:
    if status != 0:
        raise RuntimeError(gpucl.gpucl_last_error().decode())


def int64s(*numbers: int) -> Any:
    return (c_int64 * len(numbers))(*numbers)


def argument(array: NDArray[np.float64]) -> Any:
    """The array's own memory: a transposed or sliced one needs no copy."""
    strides = int64s(*(stride // array.itemsize for stride in array.strides))
    return gpucl.gpucl_host_array(FLOAT64, c_void_p(array.ctypes.data), int64s(*array.shape),
                                  c_size_t(array.ndim), strides)


def distances(context: c_void_p, a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    """The distance from each row of `a` to each row of `b`."""
    kernel, result = c_void_p(), c_void_p()
    arguments = (Value * 2)(argument(a), argument(b))
    outputs = (POINTER(c_void_p) * 1)(ctypes.pointer(result))
    table = np.empty((len(a), len(b)))

    check(gpucl.gpucl_kernel_create(context, DISTANCES, b"distances", 1, byref(kernel)))
    check(gpucl.gpucl_kernel_set_output(kernel, int64s(len(b), len(a)), c_size_t(2)))
    check(gpucl.gpucl_kernel_run(kernel, arguments, c_size_t(2), outputs, c_size_t(1)))
    check(gpucl.gpucl_array_read(result, c_void_p(table.ctypes.data), c_size_t(table.nbytes)))
    gpucl.gpucl_array_release(result)
    gpucl.gpucl_kernel_release(kernel)
    return table


def main() -> int:
    random = np.random.default_rng(1)
    a, b = random.random((600, 7))[::2], random.random((7, 201)).T

    context = c_void_p()
    check(gpucl.gpucl_context_create(MODE_AUTO, byref(context)))
    try:
        got = distances(context, a, b)
    finally:
        gpucl.gpucl_context_destroy(context)

    error = np.abs(got - np.linalg.norm(a[:, None] - b, axis=2)).max()
    print(f"largest error against NumPy: {error:.2g}")
    return 0 if error < 1e-12 else 1


if __name__ == "__main__":
    sys.exit(main())
