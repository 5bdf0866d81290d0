"""The workloads that touch each element once. Each function gives the plain spelling, then the others."""
from typing import Any

import numpy as np

from .case import Case
from .inputs import uniform
from .library import Array, Settings

CDF_TERMS = (1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.31938153)


def axpy(n: int) -> list[Case]:
    u, v = uniform(1, -1, 1, n), uniform(2, -1, 1, n)
    side = round(n ** (1 / 3))
    u3, v3 = u.reshaped(side, side, side), v.reshaped(side, side, side)
    plain = Case("axpy", [2.5, u, v], (n,), lambda x, y, z: 2.5 * u[x] + v[x], 12 * n, "GB/s")
    return [
        plain, plain.spelt("helpers"), plain.spelt("guarded"),
        plain.spelt("reversed", formula=lambda x, y, z: 2.5 * u[n - 1 - x] + v[x]),
        plain.spelt("volume", arguments=[2.5, u3, v3], extent=u3.shape, work=12 * side ** 3,
                    formula=lambda x, y, z: 2.5 * u3[z, y, x] + v3[z, y, x])]


def kernel_map(n: int) -> list[Case]:
    a, b, c = uniform(1, -1, 1, n), uniform(2, -1, 1, n), uniform(3, 0.5, 2, n)

    def outputs(i: Array, least: float = -np.inf) -> tuple[Array, ...]:
        total = a[i] + b[i]
        quotient = np.where(total < least, 0, total / c[i])
        return quotient, total, quotient

    plain = Case("map", [a, b, c], (n,), lambda x, y, z: outputs(x), 24 * n, "GB/s",
                 settings=Settings(maps=("add", "divide")))
    return [
        plain, plain.spelt("branches", formula=lambda x, y, z: outputs(x, 0)),
        plain.spelt("flat", extent=(5000, n // 5000), formula=lambda x, y, z: outputs(5000 * y + x))]


def option_prices(spot: Any, strike: Any, years: Any, rate: float, sigma: float,
                  maths: Any = np) -> tuple[Any, Any]:
    """Of the call and the put. `maths` is NumPy or PyTorch."""
    def cdf(d: Any) -> Any:
        t = 1 / (1 + 0.2316419 * abs(d))
        series = CDF_TERMS[0] * t
        for term in CDF_TERMS[1:]:
            series = (series + term) * t
        beyond = 0.39894228 * maths.exp(-0.5 * d * d) * series
        return maths.where(d > 0, 1 - beyond, beyond)

    width = sigma * maths.sqrt(years)
    d = (maths.log(spot / strike) + (rate + 0.5 * sigma * sigma) * years) / width
    present = strike * maths.exp(-rate * years)
    call = spot * cdf(d) - present * cdf(d - width)
    return call, call - spot + present


def black_scholes(n: int) -> list[Case]:
    spot, strike, years = uniform(1, 20, 100, n), uniform(2, 20, 100, n), uniform(3, 0.25, 5, n)
    options = uniform(4, 1, 5, n, 3)
    plain = Case("black-scholes", [spot, strike, years, 0.02, 0.3], (n,),
                 lambda x, y, z: option_prices(spot[x], strike[x], years[x], 0.02, 0.3),
                 20 * n, "GB/s", 1e-5, settings=Settings(maps=("put",)))
    return [
        plain, plain.spelt("table"),
        plain.spelt("records", arguments=[options, 0.02, 0.3],
                    formula=lambda x, y, z: option_prices(options[x, 0], options[x, 1], options[x, 2],
                                                          0.02, 0.3)),
        plain.spelt("waves", arguments=[spot, strike, years],
                    formula=lambda x, y, z: (np.sin(spot[x]) * np.exp(-years[x]) + np.log(strike[x]),
                                             np.tanh(years[x]) * np.cos(spot[x])))]


def transpose(h: int, w: int) -> list[Case]:
    a, b = uniform(1, -1, 1, w, h), uniform(2, -1, 1, h, w)
    side = round((h * w) ** (1 / 3))
    cube = a.reshaped(side, side, side)
    plain = Case("transpose", [a], (w, h), lambda x, y, z: a[x, y], 8 * h * w, "GB/s", 0)
    return [
        plain, plain.spelt("flat", arguments=[a.reshaped(h * w)]),
        plain.spelt("rotated", formula=lambda x, y, z: a[w - 1 - x, y]),
        plain.spelt("added", arguments=[a, b], work=12 * h * w, tolerance=1e-6,
                    formula=lambda x, y, z: a[x, y] + b[y, x]),
        plain.spelt("volume", arguments=[cube], extent=cube.shape, work=8 * side ** 3,
                    formula=lambda x, y, z: cube[x, y, z])]


def escape_counts(a: Array, b: Array, limit: int) -> Array:
    re, im, counts = (np.zeros(np.broadcast(a, b).shape, "float32") for _ in range(3))
    with np.errstate(all="ignore"):
        for _ in range(limit):
            counts += re * re + im * im <= 4
            re, im = re * re - im * im + a, 2 * re * im + b
    return counts


def mandelbrot(n: int, limit: int) -> list[Case]:
    def counts(x: Array, y: Array, cells: int = n) -> Array:
        return escape_counts(2.5 * x.astype("float32") / np.float32(cells) - 2,
                             2.5 * y.astype("float32") / np.float32(cells) - 1.25, limit)

    coarse = np.arange(128)
    mean_steps = float(counts(coarse, coarse[:, None], len(coarse)).mean())
    plain = Case("mandelbrot", [-2.0, -1.25, 2.5], (n, n), lambda x, y, z: counts(x, y),
                 8 * mean_steps * n * n, "GFLOP/s", 0.01, chaotic=True,
                 settings=Settings(constants={"limit": limit}))
    return [plain, plain.spelt("earlyReturn", arguments=[*plain.arguments, limit]),
            plain.spelt("vectors")]
