"""Builds the C peers for this processor, and calls them."""
import ctypes
import math
import mmap
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from harness.inputs import Input
from harness.library import Array, DeviceArray, Failure, Shape
from harness.race import Job, Peer
from harness.suite import Entry

HERE = Path(__file__).parent


@cache
def build(folder: Path, *flags: str) -> ctypes.CDLL:
    """It links apart: with -ffast-math that step would turn subnormals off for gpucl as well."""
    sources = sorted(folder.resolve().glob("*.c"))
    steps = [["-O3", "-march=native", "-fPIC", *flags, "-c", *map(str, sources)],
             ["-shared", "-o", "peers.so", *(f"{source.stem}.o" for source in sources), "-lopenblas", "-lm"]]
    with tempfile.TemporaryDirectory() as scratch:
        for step in steps:
            if subprocess.run(["gcc", "-fopenmp", *step], cwd=scratch).returncode != 0:
                raise Failure("the peers need gcc and OpenBLAS (libopenblas-dev)")
        return ctypes.CDLL(f"{scratch}/peers.so")


def zeros(dtype: str, shape: Shape) -> Array:
    """In the pages that malloc() would give, which NumPy's are not."""
    pages = mmap.mmap(-1, math.prod(shape) * np.dtype(dtype).itemsize, mmap.MAP_PRIVATE)
    return np.frombuffer(pages, dtype).reshape(shape)


def placed(argument: int | float | Input) -> Any:
    if not isinstance(argument, Input):
        return ctypes.c_float(argument)
    array = zeros(argument.dtype, argument.shape)
    array[...] = argument.on_host()
    return array.ctypes


def call(function: Any, arguments: Sequence[Any], outputs: Sequence[Array]) -> Sequence[Array]:
    function(*arguments)
    return outputs


class CpuPeers:
    def __init__(self) -> None:
        self.standard, self.fast = build(HERE), build(HERE, "-ffast-math")
        gcc = subprocess.check_output(["gcc", "-dumpfullversion"], text=True).strip()
        describe = self.standard.openblas_get_config
        describe.restype = ctypes.c_char_p
        self.versions = f"gcc {gcc}, OpenBLAS {describe().decode().split()[1]}"

    def place(self, array: Array) -> Array:
        return array

    def for_job(self, job: Job) -> list[Peer]:
        symbol = job.name.replace("-", "_")
        inputs = [placed(argument) for argument in job.arguments]
        work = [zeros("float64", (3, job.sizes[0] + 2, job.sizes[0] + 2)).ctypes] if job.name == "cg" else []
        peers: list[Peer] = []
        for name, library, suffix in [("gcc", self.standard, ""), ("gcc fast-math", self.fast, ""),
                                      ("OpenBLAS", self.standard, "_openblas")]:
            if function := getattr(library, symbol + suffix, None):
                outputs = [zeros(output.dtype, output.shape) for output in job.outputs]
                arguments = [*inputs, *(output.ctypes for output in outputs), *work, *job.sizes]
                peers.append((name, partial(call, function, arguments, outputs)))
        return peers

    def for_entry(self, entry: Entry, outputs: Sequence[DeviceArray | Array]) -> list[Peer]:
        real = ctypes.c_double if outputs[0].dtype == "float64" else ctypes.c_float
        inputs: list[Any] = []
        for argument in entry.arguments:
            if isinstance(argument, np.ndarray):
                copy = zeros(argument.dtype.name, argument.shape)
                copy[...] = argument
                inputs.append(copy.ctypes)
            elif isinstance(argument, float):
                inputs.append(real(argument))
        peers: list[Peer] = []
        standard, fast = build(entry.folder), build(entry.folder, "-ffast-math")
        for name, library, suffix in [("gcc", standard, ""), ("gcc fast-math", fast, ""),
                                      ("OpenBLAS", standard, "_blas")]:
            if function := getattr(library, entry.symbol + suffix, None):
                results = [zeros(str(output.dtype), output.shape) for output in outputs]
                arguments = [*inputs, *(result.ctypes for result in results), *entry.sizes.values()]
                peers.append((name, partial(call, function, arguments, results)))
        return peers

    def for_program(self, entry: Entry, output: Array) -> list[Peer]:
        return self.for_entry(entry, [output])
