"""The workloads that read a cell's neighbours. Each function gives the plain spelling, then the others."""
from dataclasses import replace
from typing import Any

import numpy as np

from .case import Case
from .inputs import Input, uniform
from .library import Array, Settings


def window(radius: int) -> tuple[Array, Array]:
    """The steps along y and x to each cell of a square."""
    j, i = np.divmod(np.arange((2 * radius + 1) ** 2), 2 * radius + 1)
    return j - radius, i - radius


def heat(h: int, w: int) -> list[Case]:
    u = replace(uniform(1, 0, 1, h, w), bounds="clamp")
    side = round((h * w) ** (1 / 3))
    cube = u.reshaped(side, side, side)

    def step(x: Array, y: Array, z: Array) -> Any:
        return u[y, x] + 0.2 * (u[y - 1, x] + u[y + 1, x] + u[y, x - 1] + u[y, x + 1] - 4 * u[y, x])

    def step_inside(x: Array, y: Array, z: Array) -> Array:
        return np.where((x % (w - 1) == 0) | (y % (h - 1) == 0), u[y, x], step(x, y, z))

    def step_cube(x: Array, y: Array, z: Array) -> Any:
        around = sum(cube[z + d, y, x] + cube[z, y + d, x] + cube[z, y, x + d] for d in (-1, 1))
        return cube[z, y, x] + 0.1 * (around - 6 * cube[z, y, x])

    plain = Case("heat", [u, 0.2], (w, h), step, 8 * h * w, "GB/s", settings=Settings("clamp"))
    return [
        plain, plain.spelt("edgeTests", formula=step_inside, settings=Settings()),
        plain.spelt("helpers", settings=Settings()),
        plain.spelt("flat", arguments=[u.reshaped(h * w), 0.2], settings=Settings()),
        plain.spelt("volume", arguments=[cube, 0.1], extent=cube.shape, formula=step_cube,
                    work=8 * side ** 3)]


def blur(h: int, w: int) -> list[Case]:
    picture, weights = replace(uniform(1, 0, 1, h, w), bounds="clamp"), uniform(2, 0, 2 / 49, 7, 7)
    image = replace(uniform(3, 0, 256, h // 2, w // 2, 4, dtype="uint8"), bounds="clamp", is_image=True)
    j, i = window(3)

    def filtered(source: Input, x: Array, y: Array, *channel: int) -> Array:
        total: Array = source[(y + j, x + i, *channel)] @ weights[j + 3, i + 3]
        return total

    def colours(x: Array, y: Array, z: Array) -> Array:
        return np.stack([filtered(image, x, y, channel).clip(0, 255).round() for channel in range(4)], 1)

    plain = Case("blur", [picture, weights], (w, h), lambda x, y, z: filtered(picture, x, y),
                 98 * h * w, "GFLOP/s", terms=49, settings=Settings("clamp"))
    return [
        plain,
        plain.spelt("edgeTests", settings=Settings(),
                    formula=lambda x, y, z: filtered(replace(picture, bounds="zero"), x, y)),
        plain.spelt("radius", arguments=[picture, weights, 3]),
        plain.spelt("dilate", arguments=[picture], formula=lambda x, y, z: picture[y + j, x + i].max(1)),
        plain.spelt("rgba", arguments=[image, weights], extent=(w // 2, h // 2), formula=colours,
                    tolerance=1e-3, settings=Settings("clamp", graphical=True))]


def life(h: int, w: int) -> list[Case]:
    grid = replace(uniform(1, 0, 2, h, w, dtype="uint8"), bounds="wrap")
    reals = replace(grid, dtype="float32", pattern=lambda: grid.pattern().astype("float32"))
    j, i = window(1)

    def generation(x: Array, y: Array, z: Array) -> Array:
        nine = grid[y + j, x + i].sum(1, keepdims=True)
        return np.where(nine == 4, grid[y, x], nine == 3)

    plain = Case("life", [grid], (w, h), generation, 5 * h * w, "GB/s", 0, settings=Settings("wrap"))
    return [plain, plain.spelt("modulo", settings=Settings()), plain.spelt("edgeTests", settings=Settings()),
            replace(plain, note="float32", arguments=[reals], work=8 * h * w)]
