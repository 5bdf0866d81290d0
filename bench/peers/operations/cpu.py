"""NumPy, and the loops of loops.c."""
from functools import partial
from pathlib import Path

import numpy as np

from harness.library import Array
from harness.race import Peer

from ..cpu import build, call

LOOPS = build(Path(__file__).parent)


def cumsum(values: Array) -> list[Peer]:
    out = np.zeros_like(values)
    return [("NumPy", lambda: [np.cumsum(values, out=out)]),
            ("C loop", partial(call, LOOPS.cumsum, [values.ctypes, out.ctypes, len(values)], [out]))]


def compress(mask: Array, values: Array) -> list[Peer]:
    out = np.zeros_like(values)
    return [("NumPy", lambda: [np.compress(mask, values)]),
            ("C loop", lambda: [out[:LOOPS.compress(mask.ctypes, values.ctypes, out.ctypes, len(values))]])]


def argmin(values: Array) -> list[Peer]:
    return [("NumPy", lambda: [np.array(values.argmin())]),
            ("C loop", lambda: [np.array(LOOPS.argmin(values.ctypes, len(values)))])]


def sort(values: Array) -> list[Peer]:
    return [("NumPy", lambda: [np.sort(values)])]


def argsort(values: Array) -> list[Peer]:
    return [("NumPy", lambda: [np.argsort(values)]),
            ("NumPy stable", lambda: [np.argsort(values, kind="stable")])]


def scatter(cells: Array, charges: Array, size: int) -> list[Peer]:
    rho = np.zeros(size, charges.dtype)
    arguments = [cells.ctypes, charges.ctypes, rho.ctypes, len(cells), size]
    return [("OpenMP atomic", partial(call, LOOPS.scatter_atomic, arguments, [rho])),
            ("OpenMP copies", partial(call, LOOPS.scatter_copies, arguments, [rho]))]
