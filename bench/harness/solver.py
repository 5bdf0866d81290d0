"""Conjugate gradients in gpucl, with three passes a step and every scalar on the device."""
from .inputs import KERNELS, Input
from .library import Context, Kernel, Settings

STEPS_PER_TEST = 10
GRIDS_MOVED_PER_STEP = 10


class Solver:
    def __init__(self, context: Context, b: Input, steps: int) -> None:
        def kernel(entry: str, *maps: str, bounds: str = "error") -> Kernel:
            settings = Settings(bounds, maps=maps, sums=("dot",) if "dot" in maps else ())
            return Kernel(context, KERNELS / "cg.js", entry, b.shape, settings)

        p, u, r, ap = (context.zeros("float64", b.shape) for _ in range(4))
        pap, even_rr, odd_rr = (context.zeros("float64", ()) for _ in range(3))
        apply = kernel("apply", "dot", bounds="zero").bind([p], [ap, pap])
        descend, turn = kernel("descend", "dot"), kernel("turn", "solution")

        self.context, self.steps, self.solution, self.even_rr = context, steps, u, even_rr
        self.start = kernel("start", "solution", "residual", "dot").bind([b.on_device(context)],
                                                                         [p, u, r, even_rr])
        self.passes = [[apply, descend.bind([r, ap, rr, pap], [r, next_rr]),
                        turn.bind([p, u, r, rr, pap, next_rr], [p, u])]
                       for rr, next_rr in [(even_rr, odd_rr), (odd_rr, even_rr)]]

    def run(self) -> None:
        """It reads the residual as a real solver would, though it stops only if that is exactly 0."""
        self.start()
        for step in range(self.steps):
            for enqueue in self.passes[step % 2]:
                enqueue()
            if (step + 1) % STEPS_PER_TEST == 0 and self.even_rr.read() == 0:
                break
        self.context.wait()
