"""FFTW, with a thread for each core and measured plans."""
import ctypes
import os
from collections.abc import Callable
from ctypes import c_ssize_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

from harness.library import Array, Failure

FORWARD, MEASURE = -1, 0
ALIGNMENT = 64


class Precision:
    """One of FFTW's libraries, whose names all start with `prefix`."""

    def __init__(self, prefix: str, wisdom: Path | None) -> None:
        try:
            self.library = ctypes.CDLL(f"lib{prefix.replace('fftw', 'fftw3')}_threads.so.3")
        except OSError as error:
            raise Failure(f"the peer needs FFTW (libfftw3-dev): {error}") from error
        self.prefix, self.wisdom = prefix, wisdom and bytes(wisdom / prefix)
        self["plan_guru64_dft"].restype = c_void_p
        self["init_threads"]()
        self["plan_with_nthreads"](len(os.sched_getaffinity(0)))
        if self.wisdom:
            self["import_wisdom_from_filename"](self.wisdom)

    def __getitem__(self, name: str) -> Any:
        return getattr(self.library, f"{self.prefix}_{name}")


def aligned_like(data: Array) -> Array:
    memory = np.zeros(data.nbytes + ALIGNMENT, np.uint8)
    return memory[-memory.ctypes.data % ALIGNMENT:][:data.nbytes].view(data.dtype).reshape(data.shape)


def dimensions(data: Array, axes: list[int]) -> tuple[int, Any]:
    """A rank, and each axis's length and its strides in and out."""
    strides = [stride // data.itemsize for stride in data.strides]
    triples = [number for axis in axes for number in (data.shape[axis], strides[axis], strides[axis])]
    return len(axes), (c_ssize_t * len(triples))(*triples)


class Fftw:
    name = "FFTW"

    def __init__(self, wisdom: Path | None) -> None:
        if wisdom:
            wisdom.mkdir(parents=True, exist_ok=True)
        self.precisions = {"complex64": Precision("fftwf", wisdom), "complex128": Precision("fftw", wisdom)}
        self.version = ctypes.string_at(self.precisions["complex128"]["version"]).decode()

    def place(self, array: Array) -> Array:
        return array

    def plan(self, data: Array, axes: tuple[int, ...]) -> Callable[[], Array]:
        fftw, source, result = self.precisions[data.dtype.name], aligned_like(data), aligned_like(data)
        others = [axis for axis in range(data.ndim) if axis not in axes]
        plan = c_void_p(fftw["plan_guru64_dft"](*dimensions(data, list(axes)), *dimensions(data, others),
                                                source.ctypes, result.ctypes, FORWARD, MEASURE))
        if fftw.wisdom:
            fftw["export_wisdom_to_filename"](fftw.wisdom)
        source[...] = data  # measuring overwrites it

        def execute(_keep_alive: object = source) -> Array:
            fftw["execute"](plan)
            return result
        return execute

    def wait(self) -> None:
        """FFTW returns when it is done."""
