"""The jobs in PyTorch. A function takes the kernel's arguments, then the sizes."""
from collections.abc import Callable
from functools import partial
from typing import Any

import torch  # type: ignore

from harness.solver import STEPS_PER_TEST
from harness.streams import option_prices

Tensor = Any
Function = Callable[..., Any]

FUSED_STEPS = 16


def compiled(function: Function) -> Function:
    fused: Function = torch.compile(function, dynamic=False)
    return fused


def eager_and_compiled(function: Function) -> dict[str, Function]:
    return {"PyTorch": function, "torch.compile": compiled(function)}


def axpy(a: float, x: Tensor, y: Tensor, n: int) -> Tensor:
    return y.add(x, alpha=a)


def kernel_map(a: Tensor, b: Tensor, c: Tensor, n: int) -> tuple[Tensor, ...]:
    added = a + b
    return added / c, added, added / c


def black_scholes(spot: Tensor, strike: Tensor, years: Tensor, rate: float, sigma: float, n: int) -> Any:
    return option_prices(spot, strike, years, rate, sigma, torch)


def product(a: Tensor, b: Tensor, *sizes: int) -> Tensor:
    return a @ b


def transpose(a: Tensor, h: int, w: int) -> Tensor:
    return a.t().contiguous()


def with_border(grid: Tensor, width: int) -> Tensor:
    return torch.nn.functional.pad(grid[None], [width] * 4, "replicate")[0]


def heat(u: Tensor, rate: float, h: int, w: int) -> Tensor:
    wide = with_border(u, 1)
    return u + rate * (wide[:h, 1:-1] + wide[2:, 1:-1] + wide[1:-1, :w] + wide[1:-1, 2:] - 4 * u)


def convolve(picture: Tensor, weights: Tensor, h: int, w: int) -> Tensor:
    return torch.conv2d(with_border(picture, 3)[None, None], weights[None, None]).view(h, w)


def blur(picture: Tensor, weights: Tensor, h: int, w: int) -> Tensor:
    wide, total = with_border(picture, 3), 0
    for j in range(7):
        for i in range(7):
            total = total + weights[j, i] * wide[j:j + h, i:i + w]
    return total


def life(grid: Tensor, h: int, w: int) -> Tensor:
    count = 0
    for shift in (-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1):
        count = count + torch.roll(grid, shift, (0, 1))
    return ((count | grid) == 3).float()


def nbody(p: Tensor, mass: Tensor, softening: float, n: int) -> Tensor:
    d = [p[None, :, axis] - p[:, None, axis] for axis in range(3)]
    near = torch.rsqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + softening)
    weight = mass * near * near * near
    return torch.stack([(weight * along).sum(1) for along in d], 1)


def iterate(a: Tensor, b: Tensor, re: Tensor, im: Tensor, counts: Tensor) -> tuple[Tensor, ...]:
    for _ in range(FUSED_STEPS):
        counts = counts + (re * re + im * im <= 4)
        re, im = re * re - im * im + a, 2 * re * im + b
    return re, im, counts


def mandelbrot(advance: Function, x0: float, y0: float, side: float, n: int, limit: int) -> Tensor:
    offsets = side * torch.arange(n, device="cuda") / n
    state = [torch.zeros(n, n, device="cuda") for _ in range(3)]
    for _ in range(limit // FUSED_STEPS):
        state = advance(x0 + offsets, y0 + offsets[:, None], *state)
    return state[2]


def distance(a: Tensor, b: Tensor, n: int, d: int) -> Tensor:
    return (a[:, None, :] - b[None, :, :]).abs().sum(-1)


def histogram(values: Tensor, n: int) -> Tensor:
    return torch.bincount(values, minlength=256)


def cg_step(bordered: Tensor, u: Tensor, r: Tensor, rr: Tensor) -> tuple[Tensor, ...]:
    """In place, and with its scalars on the device."""
    p = bordered[1:-1, 1:-1]
    ap = (bordered[:-2, 1:-1] + bordered[2:, 1:-1]).add_(bordered[1:-1, :-2]).add_(bordered[1:-1, 2:])
    ap.sub_(p, alpha=4)  # minus A p
    alpha = -rr / (p * ap).sum()
    u.addcmul_(p, alpha)
    r.addcmul_(ap, alpha)
    next_rr = torch.dot(r.view(-1), r.view(-1))
    torch.addcmul(r, p, next_rr / rr, out=p)
    return bordered, u, r, next_rr


def cg_fusable_step(p: Tensor, u: Tensor, r: Tensor, rr: Tensor) -> tuple[Tensor, ...]:
    wide = torch.nn.functional.pad(p, [1] * 4)
    ap = 4 * p - wide[:-2, 1:-1] - wide[2:, 1:-1] - wide[1:-1, :-2] - wide[1:-1, 2:]
    alpha = rr / (p * ap).sum()
    r = r - alpha * ap
    next_rr = (r * r).sum()
    return r + next_rr / rr * p, u + alpha * p, r, next_rr


def cg(step: Function, border: int, b: Tensor, n: int, steps: int) -> Tensor:
    p = torch.nn.functional.pad(b, [border] * 4).clone()
    u, r, rr = torch.zeros_like(b), b.clone(), (b * b).sum()
    for count in range(1, steps + 1):
        p, u, r, rr = step(p, u, r, rr)
        if count % STEPS_PER_TEST == 0 and rr.item() == 0:
            break
    return u


# Eager nbody and mandelbrot are left out: they take very long, and cannot win.
FUNCTIONS: dict[str, dict[str, Function]] = {
    "axpy": eager_and_compiled(axpy),
    "map": eager_and_compiled(kernel_map),
    "black-scholes": eager_and_compiled(black_scholes),
    "matmul": {"cuBLAS": product},
    "matmul-f64": {"cuBLAS": product},
    "matmul-fast": {"cuBLAS": product},
    "matvec": {"cuBLAS": product, "torch.compile": compiled(product)},
    "transpose": eager_and_compiled(transpose),
    "heat": eager_and_compiled(heat),
    "blur": {"cuDNN": convolve, "torch.compile": compiled(blur)},
    "life": eager_and_compiled(life),
    "nbody": {"torch.compile": compiled(nbody)},
    "mandelbrot": {"torch.compile": partial(mandelbrot, compiled(iterate))},
    "distance": {"PyTorch": lambda a, b, n, d: torch.cdist(a, b, 1.0), "torch.compile": compiled(distance)},
    "dot": {"cuBLAS": product},
    "dot-f64": {"cuBLAS": product},
    "histogram": {"torch.bincount": histogram},
    "histogram-u8": {"torch.bincount": histogram},
    "cg": {"PyTorch": partial(cg, cg_step, 1), "torch.compile": partial(cg, compiled(cg_fusable_step), 0)},
}
