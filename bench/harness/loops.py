"""The workloads with a long loop in each cell. Each function gives the plain spelling, then the others."""
import functools
from dataclasses import replace

import numpy as np

from .case import Case
from .inputs import PERIOD, Input, uniform
from .library import Array, Settings


def matmul(n: int, dtype: str = "float32") -> list[Case]:
    a, b = uniform(1, -1, 1, n, n, dtype=dtype), uniform(2, -1, 1, n, n, dtype=dtype)
    bias = uniform(3, -1, 1, n, dtype=dtype)
    side = n // 4
    a3, b3 = a.reshaped(64, side, side), b.reshaped(64, side, side)
    k = np.arange(n)
    plain = Case("matmul", [a, b], (n, n), lambda x, y, z: (a[y, k] * b[k, x]).sum(1), 2 * n ** 3, "GFLOP/s",
                 1e-5 if dtype == "float32" else 1e-13, terms=n)
    return [
        plain, plain.spelt("helpers"),
        plain.spelt("flat", arguments=[a.reshaped(n * n), b.reshaped(n * n), n]),
        plain.spelt("transposedA", formula=lambda x, y, z: (a[k, y] * b[k, x]).sum(1)),
        plain.spelt("transposedB", formula=lambda x, y, z: (a[y, k] * b[x, k]).sum(1)),
        plain.spelt("batch", arguments=[a3, b3], extent=(side, side, 64), work=128 * side ** 3,
                    formula=lambda x, y, z: (a3[z, y, k[:side]] * b3[z, k[:side], x]).sum(1)),
        plain.spelt("layer", arguments=[a, b, bias],
                    formula=lambda x, y, z: np.maximum(plain.formula(x, y, z) + bias[x[:, 0]], 0))]


def matmul_f64(n: int) -> list[Case]:
    return [case for case in matmul(n, "float64") if case.entry in ("plain", "flat", "transposedB", "batch")]


def matmul_fast(n: int) -> list[Case]:
    """tf32 keeps 11 bits of each factor."""
    return [replace(case, settings=Settings(math="fast"), tolerance=2e-3)
            for case in matmul(n) if case.entry in ("plain", "transposedB")]


def matvec(h: int, w: int) -> list[Case]:
    a, v, u = uniform(1, -1, 1, h, w), uniform(2, -1, 1, w), uniform(3, -1, 1, h)
    across, down = np.arange(w), np.arange(h)
    plain = Case("matvec", [a, v], (h,), lambda x, y, z: a[x, across] @ v[across], 4 * h * w, "GB/s", 1e-5,
                 terms=w)
    return [
        plain, plain.spelt("flat", arguments=[a.reshaped(h * w), v]),
        plain.spelt("forOf", arguments=[a], formula=lambda x, y, z: np.linalg.norm(a[x, across], axis=1)),
        plain.spelt("largest", arguments=[a], tolerance=0, formula=lambda x, y, z: a[x, across].max(1)),
        plain.spelt("transposed", arguments=[a, u], extent=(w,),
                    formula=lambda x, y, z: a[down, x] @ u[down]),
        plain.spelt("columnSums", arguments=[a], extent=(w,), formula=lambda x, y, z: a[down, x].sum(1))]


def nbody(n: int) -> list[Case]:
    p, mass, bodies = uniform(1, -1, 1, n, 3), uniform(2, 0.5, 2, n), uniform(3, 0.5, 2, n, 4)
    k = np.arange(n)

    def acceleration(x: Array, y: Array, z: Array) -> Array:
        d = [p[k, axis] - p[x, axis] for axis in range(3)]
        weight = mass[k] / (d[0] ** 2 + d[1] ** 2 + d[2] ** 2 + 0.01) ** 1.5
        return np.stack([(weight * along).sum(1) for along in d], 1)

    def potential(x: Array, y: Array, z: Array) -> Array:
        squared = sum((bodies[k, axis] - bodies[x, axis]) ** 2 for axis in range(3))
        total: Array = -(bodies[k, 3] / np.sqrt(squared + 0.01)).sum(1)
        return total

    plain = Case("nbody", [p, mass, 0.01], (n,), acceleration, 20 * n * n, "GFLOP/s", 2e-5, terms=n)
    return [plain, plain.spelt("vectors"), plain.spelt("skipSelf"),
            plain.spelt("potential", arguments=[bodies, 0.01], formula=potential, work=12 * n * n)]


def distance(n: int, d: int) -> list[Case]:
    a, b = uniform(1, -1, 1, n, d), uniform(2, -1, 1, n, d)
    transposed = b.reshaped(d, n)
    k = np.arange(d)

    def cosine(x: Array, y: Array, z: Array) -> Array:
        u, v = a[y, k], b[x, k]
        quotient: Array = (u * v).sum(1) / np.sqrt((u * u).sum(1) * (v * v).sum(1))
        return quotient

    plain = Case("distance", [a, b], (n, n), lambda x, y, z: abs(a[y, k] - b[x, k]).sum(1), 3 * n * n * d,
                 "GFLOP/s", 2e-6, terms=d)
    return [
        plain, plain.spelt("euclid", formula=lambda x, y, z: np.linalg.norm(a[y, k] - b[x, k], axis=1)),
        plain.spelt("minPlus", arguments=[a, transposed], work=2 * n * n * d,
                    formula=lambda x, y, z: (a[y, k] + transposed[k, x]).min(1)),
        plain.spelt("cosine", formula=cosine, work=2 * n * n * d)]


def rows(h: int, w: int) -> list[Case]:
    a, k = uniform(1, -4, 4, h, w), np.arange(w)
    plain = Case("rows", [a], (w, h), lambda x, y, z: 2 * a[y, x], 8 * h * w, "GB/s", 1e-5, terms=w)
    return [
        plain,
        plain.spelt("softmax", formula=lambda x, y, z: np.exp(a[y, x][:, 0]) / np.exp(a[y, k]).sum(1)),
        plain.spelt("layerNorm", formula=lambda x, y, z: (a[y, x][:, 0] - a[y, k].mean(1)) /
                    np.sqrt(a[y, k].var(1) + 1e-5))]


def dot(n: int, dtype: str = "float32") -> list[Case]:
    a, b = uniform(1, 0, 1, n, dtype=dtype), uniform(2, 0, 1, n, dtype=dtype)

    def total(x: Array, y: Array, z: Array) -> Array:
        products = a.pattern().astype(float) * b.pattern()
        return np.array(n // PERIOD * products.sum() + products[:n % PERIOD].sum())

    plain = Case("dot", [a, b], (n,), total, 2 * n * np.dtype(dtype).itemsize, "GB/s",
                 1e-5 if dtype == "float32" else 1e-13, settings=Settings(sums=("result",)))
    # A loop's sum is promised no more accuracy than its order as written would give.
    return [plain, plain.spelt("oneCell", extent=(1,), tolerance=1e-2, settings=Settings())]


def csr(n: int, mean_length: int) -> list[Case]:
    """Rows of unequal length, whose columns are scattered over a vector that fits in a cache."""
    @functools.cache
    def row_starts() -> Array:
        jitter = np.random.default_rng(1).integers(0, mean_length // 2, n + 1)
        return (mean_length * np.arange(n + 1) + jitter).astype("int32")

    count, width = mean_length * (n + 1), 100_000
    starts, columns = Input("int32", (n + 1,), row_starts), uniform(2, 0, width, count, dtype="int32")
    values, v = uniform(3, -1, 1, count), uniform(4, -1, 1, width)

    def product(x: Array, y: Array, z: Array) -> Array:
        k = row_starts()[x] + np.arange(2 * mean_length)
        is_in_row = k < row_starts()[x + 1]
        k = k * is_in_row
        total: Array = (is_in_row * values[k] * v[columns[k].astype(int)]).sum(1)
        return total

    return [Case("csr", [starts, columns, values, v], (n,), product, 8 * (count + n), "GB/s",
                 terms=2 * mean_length)]
