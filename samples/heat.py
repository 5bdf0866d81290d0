"""Lets a plate cool in a Python time loop, and checks it against the exact answer."""
import sys

import numpy as np

import gpucl

HEIGHT, WIDTH = 90, 140
RATE = 0.2
STEPS_BETWEEN_LOOKS = 100

# An output's extents are x, y: the reverse of a NumPy shape.
step = gpucl.kernel("""function (u, rate) {
    const { x, y } = this.thread;
    return u[y][x] + rate * (u[y][x - 1] + u[y][x + 1] + u[y - 1][x] + u[y + 1][x] - 4 * u[y][x]);
}""", output=(WIDTH, HEIGHT), bounds="zero")
hottest = gpucl.kernel("u => u[this.thread.y][this.thread.x]", output=(WIDTH, HEIGHT), reduce="max")


def main() -> int:
    # This pattern keeps its shape, and shrinks by the same factor at every step.
    ky, kx = np.pi / (HEIGHT + 1), np.pi / (WIDTH + 1)
    start = np.outer(np.sin(ky * np.arange(1, HEIGHT + 1)), np.sin(kx * np.arange(1, WIDTH + 1)))
    factor = 1 - RATE * (4 - 2 * np.cos(ky) - 2 * np.cos(kx))

    # The plate stays on the device, and the steps between two looks at it are fused.
    u, steps = gpucl.array(start), 0
    while hottest(u) > 0.5:
        for _ in range(STEPS_BETWEEN_LOOKS):
            u = step(u, RATE)
        steps += STEPS_BETWEEN_LOOKS

    error = np.abs(np.asarray(u) - factor**steps * start).max()
    print(f"half as hot after {steps} steps on {u.context.device.name}; largest error {error:.2g}")
    return 0 if steps > 0 and error < 1e-11 else 1


if __name__ == "__main__":
    sys.exit(main())
