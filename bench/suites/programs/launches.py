"""The loops that launch peers.cu. Each takes the program's arrays and real numbers, then the sizes."""
from typing import Any

from torch import empty_like as like, float32, float64, zeros_like  # type: ignore

Tensor = Any
Launch = Any  # launch(kernel, extent, *arguments), and block=(x, y) if the kernel needs one shape


def jacobi_2d(launch: Launch, u: Tensor, q: Tensor, h: int, w: int, steps: int) -> Tensor:
    for _ in range(steps):
        launch("jacobi", (w, h), u, q, u := like(u), h, w)
    return u


def wave_3d(launch: Launch, u: Tensor, courant: Tensor, d: int, h: int, w: int, steps: int) -> Tensor:
    previous = u
    for _ in range(steps):
        launch("wave", (w, h, d), u, previous, courant, out := like(u), d, h, w)
        previous, u = u, out
    return u


def fdtd_2d(launch: Launch, ex: Tensor, ey: Tensor, hz: Tensor, signal: Tensor, h: int, w: int,
            steps: int) -> Tensor:
    for t in range(steps):
        launch("fdtd", (w, h), ex, ey, hz, signal, ex := like(ex), ey := like(ey), hz := like(hz), t, h, w)
    return hz


def lattice_boltzmann(launch: Launch, f: Tensor, solid: Tensor, omega: float, h: int, w: int,
                      steps: int) -> Tensor:
    for _ in range(steps):
        launch("collide_and_push", (w, h), f, solid, omega, f := like(f), h, w)
    return f


def harris(launch: Launch, rgb: Tensor, h: int, w: int) -> Tensor:
    out, gradient = rgb.new_empty((h, w), dtype=float32), rgb.new_empty((h, w, 2), dtype=float32)
    launch("luminance", (h * w // 4,), rgb, out, h * w // 4)
    launch("gradients", (w, h), out, gradient, h, w)
    launch("response", (w, h), gradient, out, h, w)
    return out


def cg(launch: Launch, b: Tensor, h: int, w: int, steps: int) -> Tensor:
    u, r, p, q, (rr, pq) = zeros_like(b), b.clone(), b, like(b), b.new_zeros((2, steps + 1))
    rr[0] = (b * b).sum()
    for s in range(steps):
        launch("cg_direction", (w, h), r, p, p := like(p), q, rr, pq, s, h, w)
        launch("cg_update", (h * w,), u, r, p, q, rr, pq, s, h * w)
    return u


def softmax_norm(launch: Launch, a: Tensor, gain: Tensor, bias: Tensor, weight: float, h: int, w: int,
                 layers: int) -> Tensor:
    for i in range(layers):
        launch("softmax_layer", (128 * h,), a, gain[i], bias[i], weight, a := like(a), w, block=(128, 1))
    return a


def k_means(launch: Launch, points: Tensor, centres: Tensor, n: int, steps: int) -> Tensor:
    centres = centres.clone()
    for sums in points.new_zeros((steps, 16, 9), dtype=float64):
        launch("assign_and_sum", (n // 32,), points, centres, sums, n)
        launch("average", (8, 16), sums, centres)
    return centres


def multigrid(launch: Launch, f: Tensor, n: int, cycles: int) -> Tensor:
    def smooth_twice(u: Tensor, f: Tensor, n: int) -> Tensor:
        for _ in range(2):
            launch("smooth", (n, n), u, f, u := like(u), n)
        return u

    def cycle(u: Tensor, f: Tensor, n: int) -> Tensor:
        if u is None:
            launch("smooth_zeros_twice", (n, n), f, u := like(f), n)
        else:
            u = smooth_twice(u, f, n)
        if m := n // 2:
            launch("restrict_residual", (m, m), u, f, coarse := f.new_empty((m, m)), n)
            launch("correct", (n, n), u, cycle(None, coarse, m), n)
        return smooth_twice(u, f, n)

    u = None
    for _ in range(cycles):
        u = cycle(u, f, n)
    return u


def rk4(launch: Launch, state: Tensor, rho: Tensor, dt: float, n: int, steps: int) -> Tensor:
    launch("rk4", (n,), state, rho, dt, out := like(state), n, steps)
    return out
