"""The OpenCL programs that everything in bench/ launches on a named GPU, at a GPU's sizes. None is run."""
import ctypes
import hashlib
import json
import tempfile
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_int64
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .case import Case, marked
from .fourier import TRANSFORMS, Transform, transform
from .inputs import KERNELS, Input, uniform
from .library import REDUCTIONS, Argument, Context, Kernel, Settings, counted
from .solver import Solver
from .suite import Entry, entries, suite_names
from .workloads import COMPARED, FAST_MATH, WITHOUT_PEERS

Listener = ctypes.CFUNCTYPE(None, c_char_p, c_char_p, c_int64, c_int)
Job = Callable[[Context], None]

LENGTH = 1 << 25
PIPELINE_RUNS = 9  # as bench/programs makes, since later runs can afford to build more groups


class Launch(NamedTuple):
    source: str
    options: str
    group_count: int
    group_size: int


@dataclass(frozen=True)
class Cache:
    """Keeps on disk what is slow to find."""

    folder: Path

    def get(self, key: Any, find: Callable[[], Any]) -> Any:
        file = self.folder / hashlib.sha256(json.dumps(key).encode()).hexdigest()
        if not file.exists():
            found = json.dumps(find())
            self.folder.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=self.folder, delete=False) as draft:
                draft.write(found)
            Path(draft.name).replace(file)
        return json.loads(file.read_text())


def run_kernel(kernel: Kernel, arguments: list[Argument]) -> None:
    kernel.bind(arguments, [kernel.context.zeros(*output) for output in kernel.plan(arguments).outputs])()


def blank_arguments(cache: Cache, entry: Entry, context: Context) -> list[Argument]:
    """Some shapes depend on the random data, so that is made once."""
    def describe() -> list[Any]:
        described = [[a.dtype.name, a.shape] if isinstance(a, np.ndarray) else a for a in entry.arguments]
        del entry.arguments
        return described
    return [context.zeros(a[0], tuple(a[1])) if isinstance(a, list) else a
            for a in cache.get([entry.name, entry.fields["args"], entry.sizes], describe)]


def run_entry(cache: Cache, entry: Entry, context: Context) -> None:
    run_kernel(entry.kernel(context), blank_arguments(cache, entry, context))


def run_program(cache: Cache, entry: Entry, context: Context) -> None:
    file, arguments = entry.folder / f"{entry.name}.js", blank_arguments(cache, entry, context)
    pipeline = context.make("pipeline_create", context.handle, file.read_bytes(), file.name.encode(), 1)
    for _ in range(PIPELINE_RUNS):
        context.call("pipeline_run", pipeline, *context.values(arguments))


def run_case(case: Case, context: Context) -> None:
    arrays = {a: context.zeros(a.dtype, a.shape) for a in case.arguments if isinstance(a, Input)}
    run_kernel(case.kernel(context), [marked(context, a, context.value(arrays[a])) if isinstance(a, Input)
                                      else a for a in case.arguments])


def run_transform(chosen: Transform, context: Context) -> None:
    transform(context.zeros(chosen.dtype, chosen.shape), chosen.axes)


def run_operation(name: str, dtype: str, context: Context) -> None:
    """On one long row, and then along and across short ones."""
    for shape, axis in ((LENGTH,), 0), ((LENGTH // 100, 100), 1), ((LENGTH // 100, 100), 0):
        array, mask = context.zeros(dtype, shape), context.zeros("bool", shape[:1])
        context.make(f"array_{name}", *((mask.handle, array.handle) if name == "compress"
                                        else (array.handle, axis)))


def run_argmin(context: Context) -> None:
    kernel = Kernel(context, KERNELS / "operations.js", "element", (LENGTH,))
    kernel.set("set_reduction", None, REDUCTIONS.index("argmin"))
    run_kernel(kernel, [context.zeros("float32", (LENGTH,))])


def run_scatter(size: int, context: Context) -> None:
    kernel = Kernel(context, KERNELS / "operations.js", "deposit", (LENGTH,))
    kernel.set("add_scatter", b"rho", *counted(c_int64, [size]))
    run_kernel(kernel, [context.zeros(dtype, (LENGTH,)) for dtype in ("int32", "float32")])


def run_histogram(dtype: str, context: Context) -> None:
    settings = Settings(maps=("bin",), sums=("result",), bins=("bin", 256))
    run_kernel(Kernel(context, KERNELS / "histogram.js", "plain", (LENGTH,), settings),
               [context.zeros(dtype, (LENGTH,))])


def run_solver(context: Context) -> None:
    Solver(context, uniform(1, -1, 1, 2048, 2048, dtype="float64"), 2).run()


def all_jobs(cache: Cache) -> dict[str, Job]:
    jobs: dict[str, Job] = {}
    for name, workload in (COMPARED | FAST_MATH | WITHOUT_PEERS).items():
        jobs |= {f"{name}/{case.name}": partial(run_case, case) for case in workload.spellings(workload.gpu)}
    for listing, run in ("workloads.json", run_entry), ("programs.json", run_program):
        jobs |= {f"{suite}/{entry.name}": partial(run, cache, entry)
                 for suite in suite_names(listing) for entry in entries(suite, True, listing)}
    jobs |= {f"reductions/histogram-{dtype}": partial(run_histogram, dtype) for dtype in ("int32", "uint8")}
    jobs |= {"reductions/cg": run_solver, "operations/argmin": run_argmin}
    jobs |= {f"operations/scatter-{size}": partial(run_scatter, size) for size in (256, 1 << 22)}
    jobs |= {f"operations/{name}-{dtype}": partial(run_operation, name, dtype)
             for name in ("cumsum", "compress", "sort", "argsort") for dtype in ("float32", "float64")}
    return jobs | {f"fft/{name}": partial(run_transform, chosen) for name, chosen in TRANSFORMS.items()}


def launches_of(job: Job, probe: Path, target: str) -> list[Launch]:
    """Each distinct one, in order."""
    heard: dict[Launch, None] = {}
    listener = Listener(lambda source, options, *sizes:
                        heard.update({Launch(source.decode(), options.decode(), *sizes): None}))
    context = Context(probe, "fallback")
    try:
        context.call("probe_imitate", context.handle, target.encode(), listener)
        job(context)
    finally:
        context.close()
    return list(heard)
