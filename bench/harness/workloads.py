"""Every workload, with its sizes on a CPU and on a GPU."""
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from . import loops, stencils, streams
from .case import Case
from .library import Shape


def prime_after(n: int) -> int:
    n += 1
    while any(n % divisor == 0 for divisor in range(2, math.isqrt(n) + 1)):
        n += 1
    return n


@dataclass(frozen=True)
class Workload:
    cases: Callable[..., list[Case]]
    cpu: Shape | None
    gpu: Shape

    def sizes(self, gpu: bool) -> Shape | None:
        return self.gpu if gpu else self.cpu

    def spellings(self, sizes: Shape) -> list[Case]:
        plain, *others = self.cases(*sizes)
        return [plain, replace(self.cases(*map(prime_after, sizes))[0], note="prime"), *others]


# These count in the geometric mean.
COMPARED = {
    "axpy": Workload(streams.axpy, (16_000_000,), (160_000_000,)),
    "map": Workload(streams.kernel_map, (8_000_000,), (80_000_000,)),
    "black-scholes": Workload(streams.black_scholes, (4_000_000,), (80_000_000,)),
    "matmul": Workload(loops.matmul, (1024,), (4096,)),
    "matmul-f64": Workload(loops.matmul_f64, (800,), (4096,)),
    "matvec": Workload(loops.matvec, (8000, 6000), (24000, 20000)),
    "transpose": Workload(streams.transpose, (3600, 4400), (14400, 16000)),
    "heat": Workload(stencils.heat, (4000, 4800), (14400, 16000)),
    "blur": Workload(stencils.blur, (2160, 3840), (8640, 15360)),
    "life": Workload(stencils.life, (4800, 6000), (16000, 20000)),
    "nbody": Workload(loops.nbody, (8192,), (65536,)),
    "mandelbrot": Workload(streams.mandelbrot, (640, 256), (8000, 256)),
    "distance": Workload(loops.distance, (1600, 128), (4000, 128)),
}

# Less accurate than its peers, so it is shown apart.
FAST_MATH = {"matmul-fast": Workload(loops.matmul_fast, None, (4096,))}

WITHOUT_PEERS = {
    "rows": Workload(loops.rows, (8000, 1024), (64000, 1024)),
    "dot": Workload(loops.dot, (1 << 24,), (1 << 28,)),
    "csr": Workload(loops.csr, (500_000, 24), (4_000_000, 24)),
}
