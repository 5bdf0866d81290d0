"""The loops that launch peers.cu. Each takes the program's arrays and real numbers, then the sizes."""
from math import ceil, sqrt
from typing import Any

from torch import empty_like as like, float32, zeros_like  # type: ignore

Tensor = Any
Launch = Any  # launch(kernel, extent, *arguments), and block=(x, y) if the kernel needs one shape

RUN = 4  # as in peers.cu


def shallow_water(launch: Launch, u: Tensor, v: Tensor, p: Tensor, dt: float, h: int, w: int,
                  steps: int) -> Tensor:
    now: tuple[Tensor, ...] = u, v, p
    old = now
    for s in range(steps):
        stepped, filtered = p.new_empty((3, h, w)), p.new_empty((3, h, w))
        launch("leapfrog", (w, h), *now, *old, 2 * dt if s else dt, stepped, filtered, h, w)
        now, old = tuple(stepped), tuple(filtered)
    return now[2]


def cahn_hilliard(launch: Launch, c: Tensor, dt: float, h: int, w: int, steps: int) -> Tensor:
    for _ in range(steps):
        launch("separate", (w, ceil(h / RUN)), c, dt, c := like(c), h, w)
    return c


def elastic_wave(launch: Launch, vx: Tensor, vy: Tensor, buoyancy: Tensor, lame: Tensor, mu: Tensor,
                 wavelet: Tensor, dt: float, h: int, w: int, steps: int) -> Tensor:
    extent, stress = (64 * ceil(w / 60), 4 * ceil(h / 28)), vx.new_zeros((3, h, w))
    launch("taper", (w,), damp_x := vx.new_empty((w,)), w)
    launch("taper", (h,), damp_y := vx.new_empty((h,)), h)
    for s in range(steps):
        launch("elastic", extent, vx, vy, stress, buoyancy, lame, mu, damp_x, damp_y, wavelet, dt,
               vx := like(vx), vy := like(vy), stress := like(stress), s, h, w, block=(64, 4))
    return vy


def bicgstab(launch: Launch, links: Tensor, diagonal: Tensor, b: Tensor, h: int, w: int,
             steps: int) -> Tensor:
    n, u, t, sums = h * w, like(b), like(b), b.new_zeros((steps + 1, 4))
    r = p = v = b
    launch("first_rho", (ceil(n / 4),), b, u, sums, n)
    for k in range(steps):
        launch("direction", (w, h), links, diagonal, b, r, p, v, p := like(b), v := like(b), sums, k, h, w)
        launch("stabilise", (w, h), links, diagonal, r, v, t, sums[k], h, w)
        launch("improve", (ceil(n / 4),), diagonal, b, r, p, v, t, u, r := like(b), sums[k], n)
    return u


def sor_3d(launch: Launch, charge: Tensor, omega: float, d: int, h: int, w: int, steps: int) -> Tensor:
    extent, u = (32 * ceil(w / 60), 16 * ceil(h / 14), ceil(d / 16)), zeros_like(charge)
    for _ in range(steps):
        launch("red_and_black", extent, u, charge, omega, u := like(u), d, h, w, block=(32, 16))
    return u


def tv_denoise(launch: Launch, noisy: Tensor, fidelity: float, h: int, w: int, steps: int) -> Tensor:
    u, ahead, p, tau = noisy, noisy, noisy.new_zeros((h, w, 2)), 0.25
    for _ in range(steps):
        sigma, theta = 1 / (8 * tau), 1 / sqrt(1 + 0.7 * fidelity * tau)
        launch("primal_dual", (w, h), noisy, u, ahead, p, fidelity, tau, sigma, theta,
               u := like(u), ahead := like(u), p := like(p), h, w)
        tau *= theta
    return u


def optical_flow(launch: Launch, first: Tensor, second: Tensor, smoothness: float, h: int, w: int,
                 steps: int) -> Tensor:
    total = first.new_empty((h, w), dtype=float32)
    launch("blur_frames", (w, h), first, second, total, change := like(total), h, w)
    flow = total.new_zeros((h, w, 2))
    for s in range(steps):
        is_last = int(s == steps - 1)
        launch("flow", (w, ceil(h / RUN)), total, change, flow, smoothness, is_last,
               flow := like(total if is_last else flow), h, w)
    return flow


def gaussian_mixture(launch: Launch, samples: Tensor, model: Tensor, n: int, steps: int) -> Tensor:
    for sums in model.new_zeros((steps, 3, 5)):
        launch("expect", (ceil(n / 32),), samples, model, sums, n)
        launch("maximise", (5,), sums, model := like(model), n)
    return model


def molecular_dynamics(launch: Launch, position: Tensor, velocity: Tensor, neighbours: Tensor, dt: float,
                       side: int, steps: int) -> Tensor:
    n = side ** 3
    (r, v, force), squares = position.new_empty((3, 3, n)), position.new_zeros((steps + 1, 1))
    launch("to_rows", (n,), position, velocity, r, v, n)
    launch("force_and_kick", (n,), r, neighbours, force, v, 0.0, squares[0], n)
    for s in range(steps):
        launch("kick_and_drift", (n,), r, v, force, squares, dt, s, n)
        launch("force_and_kick", (n,), r, neighbours, force, v, dt / 2, squares[s + 1], n)
    launch("from_rows", (n,), v, squares[steps], out := like(velocity), n)
    return out


def ensemble_filter(launch: Launch, state: Tensor, observations: Tensor, dt: float, members: int, n: int,
                    steps: int) -> Tensor:
    analysis = state.new_empty((2, n))
    for s in range(steps):
        launch("forecast", (256 * ceil(n / 244),), state, analysis, observations[s], dt,
               state := like(state), analysis := like(analysis), s, members, n, block=(256, 1))
    launch("analyse", (n, members), state, analysis, members, n)
    return state
