"""Pipelines."""
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _convert as convert
from ._array import Array
from ._context import Context
from ._errors import Error, check
from ._handles import make
from ._library import STATUSES, TYPES, LogCallback, SaveCallback, StepsCallback, c
from ._program import Bounds, Log, Math, Precision, Program, Source, print_line, read_source
from ._values import Argument, to_values
from ._waiting import interruptibly

Save = Callable[[str, NDArray[Any]], object]
Progress = Callable[[int, float], object]


class Pipeline(Program):
    """A whole program, from its text or the path of a .js file.

    `constants` are its own this.constants, and the other settings are defaults for its kernels.
    `log` gets each warning and line of console.log(), `save` the name and a copy of what gpu.save() is given,
    and `progress` the number of kernel calls so far and the fraction done, or NaN. They may be called on
    another thread, and an exception from one ends the run.
    """

    def __init__(self, source: Source, *, constants: Mapping[str, Argument] | None = None,
                 precision: Precision | None = None, math: Math | None = None, bounds: Bounds | None = None,
                 loopMaxIterations: int | None = None, seed: int | None = None, trap_nan: bool | None = None,
                 tune: bool | None = None, entry: str | None = None, log: Log = print_line,
                 save: Save | None = None, progress: Progress | None = None, name: str = "<pipeline>",
                 context: Context | None = None) -> None:
        super().__init__("pipeline", *read_source(source, name), context)
        self._log, self._save, self._progress = log, save, progress
        # A run's outputs must be taken before the next starts.
        self._lock = threading.Lock()
        self._thread_in_callback: int | None = None
        if entry is not None:
            self._call("set_entry", convert.text(entry, "entry"))
        self._set_common(constants, precision, math, bounds, loopMaxIterations, seed, trap_nan, tune)

    def __call__(self, *arguments: Argument) -> Any:
        """Runs the program and waits for it. Gives an Array, a dict of them by key, or None."""
        if self._thread_in_callback == threading.get_ident():
            raise Error("a pipeline cannot be run from its own callback")
        failures: list[BaseException] = []
        try:
            return interruptibly(lambda: self._run(arguments, failures))
        except BaseException:
            # After an interrupt the program is still running, until its next callback sees this.
            failures.append(KeyboardInterrupt())
            raise

    def _run(self, arguments: Sequence[Argument], failures: list[BaseException]) -> object:
        borrowed: list[NDArray[Any]] = []
        values = to_values(arguments, borrowed)
        callbacks = {"set_log": LogCallback(self._guarded(self._on_line, failures)),
                     "set_save": SaveCallback(self._guarded(self._on_save, failures)),
                     "set_progress": StepsCallback(self._guarded(self._on_progress, failures))}
        with self._lock:
            for setter, callback in callbacks.items():
                self._call(setter, callback, None)
            status = c.gpucl_pipeline_run(self._address, values, len(arguments))
            if failures:
                raise failures.pop(0)
            check(status)
            outputs = {key: Array(self.context, make(c.gpucl_pipeline_output, self._address, key.encode()))
                       for key in self._output_keys()}
        return outputs["result"] if list(outputs) == ["result"] else outputs or None

    def _guarded(self, function: Callable[..., object], failures: list[BaseException]) -> Callable[..., int]:
        """An exception cannot pass through C, so it joins `failures`. Any that is there ends the run."""
        def callback(*arguments: object) -> int:
            self._thread_in_callback = threading.get_ident()
            try:
                if not failures:
                    function(*arguments[:-1])
            except BaseException as failure:
                failures.append(failure)
            self._thread_in_callback = None
            return STATUSES.index("run" if failures else "ok")

        return callback

    def _on_line(self, line: bytes) -> None:
        self._log(line.decode(errors="replace"))

    def _on_save(self, name: bytes, lent: int) -> None:
        if self._save is None:
            raise Error("the pipeline calls gpu.save(): pass save=, a function of a name and an array")
        host = np.empty(c.gpucl_array_shape(lent)[:c.gpucl_array_rank(lent)], TYPES[c.gpucl_array_type(lent)])
        check(c.gpucl_array_read(lent, host.ctypes.data, host.nbytes))
        self._save(name.decode(errors="replace"), host)

    def _on_progress(self, calls: int, done: float) -> None:
        if self._progress is not None:
            self._progress(calls, done)
