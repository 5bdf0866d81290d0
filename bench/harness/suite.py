"""A suite is a folder of kernels, NAME.js, whose sizes and arguments are in its workloads.json.
A suite of whole programs has a programs.json instead."""
import argparse
import json
import math
import zlib
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from .library import Array, Context, Failure, Kernel, Settings

SUITES = Path(__file__).resolve().parents[1] / "suites"


def suite_names(listing: str = "workloads.json") -> list[str]:
    return sorted(path.parent.name for path in SUITES.glob(f"*/{listing}"))


def parse_settings(text: str) -> Settings:
    """From the options that `gpucl run` would take."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--bounds", default="error")
    for name in "constant", "map", "alias", "reduce", "bins":
        parser.add_argument(f"--{name}", action="append", default=[],
                            type=lambda word: tuple((word if "=" in word else f"result={word}").split("=")))
    given = parser.parse_args(text.split())
    return Settings(bounds=given.bounds, constants={name: int(value) for name, value in given.constant},
                    keyed_maps=dict(given.map), aliases=dict(given.alias), reductions=dict(given.reduce),
                    bins=(given.bins[0][0], int(given.bins[0][1])) if given.bins else None)


class Entry:
    """One kernel or program of a suite, at the sizes for one kind of device."""

    def __init__(self, folder: Path, name: str, fields: dict[str, Any], is_gpu: bool) -> None:
        self.folder, self.name, self.fields = folder, name, fields
        self.sizes: dict[str, int] = fields["gpu" if is_gpu else "cpu"]
        self.extent = tuple(self.evaluate("output"))
        self.symbol = name.replace("-", "_")

    def evaluate(self, field: str, **names: Any) -> list[Any]:
        return list(eval(f"[{self.fields[field]}]", self.sizes | names))

    @cached_property
    def arguments(self) -> list[Any]:
        random = np.random.default_rng(zlib.crc32(self.name.encode()))

        def reals(dtype: Any, low: float, high: float, *shape: int) -> Array:
            return np.asarray(random.random(shape, dtype) * (high - low) + low)

        def wholes(dtype: Any, low: int, high: int, *shape: int) -> Array:
            return np.asarray(random.integers(low, high + 1, shape, dtype))

        return self.evaluate("args", np=np, f32=partial(reals, "f4"), f64=partial(reals, "f8"),
                             u8=partial(wholes, "u1"), i32=partial(wholes, "i4"))

    def kernel(self, context: Context) -> Kernel:
        settings = parse_settings(self.fields.get("options", "").format(**self.sizes))
        return Kernel(context, self.folder / f"{self.name}.js", None, self.extent, settings)

    def check(self, who: str, got: Any, want: Any) -> None:
        """Takes NumPy's arrays or PyTorch's. A NaN never passes."""
        if "strays" in self.fields:
            error, limit = float((got != want).sum()) / math.prod(want.shape), self.fields["strays"]
        elif "cell_tolerance" in self.fields:
            error = float(abs(got - want).max()) / math.sqrt(float((want ** 2).mean()))
            limit = self.fields["cell_tolerance"]
        else:
            error = math.sqrt(float(((got - want) ** 2).sum()) / float((want ** 2).sum()))
            limit = self.fields["tolerance"]
        if not error <= limit:
            raise Failure(f"{who} is wrong: its error is {error:.2g}, over {limit:g}")


def entries(suite: str, is_gpu: bool, listing: str = "workloads.json") -> list[Entry]:
    """`suite` is a name in bench/suites, or a path."""
    folder = SUITES / suite if (SUITES / suite).is_dir() else Path(suite)
    listed = json.loads((folder / listing).read_text())
    return [Entry(folder, name, fields, is_gpu) for name, fields in listed.items()]


class Loaded:
    """An entry's kernel, with its arrays on the device."""

    def __init__(self, context: Context, entry: Entry) -> None:
        self.context, self.kernel = context, entry.kernel(context)
        self.arguments = [context.upload(a) if isinstance(a, np.ndarray) else a for a in entry.arguments]
        self.outputs = [context.zeros(*output) for output in self.kernel.plan(self.arguments).outputs]
        self.enqueue: Callable[[], None] = self.kernel.bind(self.arguments, self.outputs)

    def run(self) -> None:
        self.enqueue()
        self.context.wait()
