"""The loops that launch peers.cu. Each takes the program's arrays and real numbers, then the sizes."""
from math import ceil
from typing import Any

from torch import empty_like as like, float32, float64, zeros_like  # type: ignore

Tensor = Any
Launch = Any  # launch(kernel, extent, *arguments), and block=(x, y) if the kernel needs one shape

RUN = 8  # as in peers.cu


def projection(launch: Launch, u: Tensor, v: Tensor, dt: float, h: int, w: int, steps: int) -> Tensor:
    p, source = zeros_like(u), like(u)
    for _ in range(steps):
        launch("transport", (w, h), u, v, dt, u := like(u), v := like(v), h, w)
        launch("first_sweep", (w, h), u, v, p, source, p := like(p), h, w)
        for _ in range(9):
            launch("sweep", (w, h), p, source, p := like(p), h, w)
        launch("project", (w, h), u, v, p, h, w)
    launch("curl", (w, h), u, v, out := like(u), h, w)
    return out


def euler_1d(launch: Launch, q: Tensor, n: int, steps: int) -> Tensor:
    launch("fastest", (n,), q, speeds := q.new_zeros((steps + 1,)), n)
    for s in range(steps):
        launch("euler", (256 * ceil(n / 252),), q, q := like(q), speeds, s, n, block=(256, 1))
    return q


def life(launch: Launch, grid: Tensor, h: int, w: int, steps: int) -> Tensor:
    for _ in range(steps):
        launch("life", (w, ceil(h / RUN)), grid, grid := like(grid), h, w)
    return grid


def srad(launch: Launch, picture: Tensor, rate: float, h: int, w: int, steps: int) -> Tensor:
    extent = w, ceil(h / RUN)
    a, moments = picture.new_empty((h, w), dtype=float32), picture.new_zeros((steps + 1, 2), dtype=float64)
    launch("decompress", extent, picture, a, moments, h, w)
    for s in range(steps):
        launch("srad", extent, a, moments[s], rate, a := like(a), moments[s + 1], h, w)
    return a


def richardson_lucy(launch: Launch, observed: Tensor, taps: Tensor, h: int, w: int, steps: int) -> Tensor:
    extent, a, ratio = (64 * ceil(w / 56), 4 * ceil(h / 32)), observed, like(observed)
    for _ in range(steps):
        launch("blur_and_apply", extent, a, taps, observed, 1, ratio, h, w, block=(64, 4))
        launch("blur_and_apply", extent, ratio, taps, a, 0, a := like(a), h, w, block=(64, 4))
    return a


def power_iteration(launch: Launch, values: Tensor, columns: Tensor, v: Tensor, n: int, steps: int) -> Tensor:
    squares = v.new_zeros((steps,))
    for s in range(steps):
        launch("sparse_product", (n,), values, columns, v, v := like(v), squares, s, n)
    launch("normalise", (n,), v, squares, steps - 1, n)
    return v


def logistic_regression(launch: Launch, features: Tensor, labels: Tensor, rate: float, n: int, d: int,
                        steps: int) -> Tensor:
    weights = features.new_zeros((d,))
    for slope in features.new_zeros((steps, d), dtype=float64):
        launch("logistic_slope", (ceil(n / 2),), features, labels, weights, slope, n, d)
        launch("descend", (d,), weights, slope, rate, n, d)
    return weights


def n_body(launch: Launch, position: Tensor, velocity: Tensor, mass: Tensor, dt: float, n: int,
           steps: int) -> Tensor:
    bodies, velocity = mass.new_empty((n, 4)), velocity.clone()
    launch("first_drift", (n,), position, velocity, mass, dt, bodies, n)
    for _ in range(steps):
        launch("kick_and_drift", (n,), bodies, velocity, dt, bodies := like(bodies), n)
    return velocity


def heat_3d(launch: Launch, t: Tensor, k: Tensor, dt: float, d: int, h: int, w: int, steps: int) -> Tensor:
    middle = like(t)
    for _ in range(steps):
        launch("conduct", (w, h, d), t, t, k, dt / 2, middle, d, h, w)
        launch("conduct", (w, h, d), t, middle, k, dt, t := like(t), d, h, w)
    return t


def pyramid(launch: Launch, fine: Tensor, h: int, w: int, levels: int, kind: str = "bytes") -> Tensor:
    if levels == 0:
        return fine
    rows, m = ceil(h / 2), ceil(w / 2)
    launch(f"shrink_{kind}", (m, rows), fine, coarse := fine.new_empty((rows, m), dtype=float32), h, w)
    base = pyramid(launch, coarse, rows, m, levels - 1, "floats")
    launch(f"rebuild_{kind}", (m, rows), fine, coarse, base, out := like(fine), h, w)
    return out
