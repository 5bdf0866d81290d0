"""One kernel with its arguments: how to run it, time it and check it."""
import math
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .inputs import KERNELS, Input, gather
from .library import Argument, Array, Context, Failure, Kernel, Plan, Settings, Shape, Value

# Takes columns of x, y and z, and gives those cells' values; for several outputs, a tuple.
Formula = Callable[[Array, Array, Array], Any]

MOST_CELLS = 4000
MOST_TERMS = 1_000_000


@dataclass(frozen=True)
class Case:
    file: str
    arguments: Sequence[int | float | Input]
    extent: Shape
    formula: Formula
    work: float  # the fewest operations or bytes that the job needs
    unit: str  # of work / nanosecond
    tolerance: float = 1e-6  # of the relative L2 error
    chaotic: bool = False  # the tolerance is then of the share of cells that differ
    terms: int = 1  # the length of the formula's loop
    settings: Settings = Settings()
    entry: str = "plain"
    note: str = ""

    @property
    def name(self) -> str:
        return f"{self.entry}-{self.note}" if self.note else self.entry

    def spelt(self, entry: str, **changes: Any) -> "Case":
        return replace(self, entry=entry, **changes)

    def kernel(self, context: Context) -> Kernel:
        return Kernel(context, KERNELS / f"{self.file}.js", self.entry, self.extent, self.settings)

    def placeholders(self, context: Context) -> list[Argument]:
        return [marked(context, a, context.placeholder(a.dtype, a.shape)) if isinstance(a, Input) else a
                for a in self.arguments]

    def plan(self, context: Context) -> Plan:
        return self.kernel(context).plan(self.placeholders(context))

    def check(self, who: str, got: Any, want: Any) -> None:
        check(who, got, want, self.tolerance, self.chaotic)


def check(who: str, got: Any, want: Any, tolerance: float, chaotic: bool = False) -> None:
    """Takes NumPy's arrays or PyTorch's."""
    if got.shape != want.shape:
        raise Failure(f"{who} gave the shape {tuple(got.shape)}, not {tuple(want.shape)}")
    if (got != got).any() or (want != want).any():
        raise Failure(f"{who} gave a NaN")
    if chaotic or tolerance == 0:
        error = float((got != want).sum()) / math.prod(want.shape)
    else:
        error = math.sqrt(float(((got - want) ** 2).sum()) / float((want ** 2).sum()))
    if not error <= tolerance:
        raise Failure(f"{who} is wrong: the error is {error:.2g}, and {tolerance:g} is allowed")


def marked(context: Context, source: Input, value: Value) -> Value:
    return context.image(value) if source.is_image else value


class Sample:
    """NumPy's answer at some cells. Mistakes gather at the edges, so a fifth of the coordinates lie there."""

    def __init__(self, case: Case) -> None:
        extent = (*case.extent, 1, 1)[:3]
        self.cell_count = 1 if "result" in case.settings.sums else math.prod(extent)
        count = min(self.cell_count, MOST_CELLS, max(MOST_TERMS // case.terms, 1))
        random = np.random.default_rng(0)
        x, y, z = (np.where(random.random((count, 1)) < 0.2, random.integers(-3, 3, (count, 1)) % length,
                            random.integers(0, length, (count, 1))) for length in extent)
        answer = case.formula(x, y, z)
        self.cells = ((z * extent[1] + y) * extent[0] + x) % self.cell_count
        self.values = [np.reshape(output, (count, -1)).astype(float)
                       for output in (answer if isinstance(answer, tuple) else [answer])]


class Trial:
    """A case on a device, run once and checked."""

    def __init__(self, context: Context, case: Case, sample: Sample) -> None:
        self.context = context
        self.inputs = {a: a.on_device(context) for a in case.arguments if isinstance(a, Input)}
        arguments = [marked(context, a, context.value(self.inputs[a])) if isinstance(a, Input) else a
                     for a in case.arguments]
        kernel = case.kernel(context)
        self.plan = kernel.plan(arguments)
        self.outputs = [context.zeros(*output) for output in self.plan.outputs]
        self.enqueue = kernel.bind(arguments, self.outputs)
        self.run()
        for output, want in zip(self.outputs, sample.values, strict=True):
            width = math.prod(output.shape) // sample.cell_count
            case.check("gpucl", gather(output, sample.cells * width + np.arange(width)), want)

    def run(self) -> None:
        self.enqueue()
        self.context.wait()


def median_ms(run: Callable[[], object], seconds: float = 0.3) -> float:
    """After a warm-up, of 21 runs; or of as few as 3 if they take more than `seconds`."""
    run()
    times: list[float] = []
    while len(times) < 3 or (len(times) < 21 and sum(times) < seconds):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)
