"""Kernels."""
import ctypes
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from ctypes import c_void_p
from queue import Empty, SimpleQueue
from typing import Any

from numpy.typing import DTypeLike, NDArray

from . import _convert as convert
from ._array import Array
from ._context import Context
from ._errors import Error, check
from ._handles import release_dead
from ._library import REDUCTIONS, LogCallback, c
from ._program import Bounds, Log, Math, Precision, Program, Source, print_line, read_source
from ._values import Argument, to_values
from ._waiting import abandoned, interruptibly

Extents = int | Sequence[int] | Mapping[str, int]
Types = DTypeLike | Mapping[str, DTypeLike]


def _extents(value: Extents, what: str) -> tuple[object, int]:
    if isinstance(value, Mapping):
        if set(value) != set("xyz"[:len(value)]):
            raise Error(f"the keys of {what} must be x, or x and y, or x, y and z, not {list(value)}")
        value = [value[axis] for axis in sorted(value)]
    return convert.lengths(value, f"an extent of {what}")


def _by_key(value: Any, what: str) -> Iterable[tuple[bytes, Any]]:
    """A setting that is no dict is the result's."""
    return convert.entries(value if value is None or isinstance(value, Mapping) else {"result": value}, what)


class _Places:
    """Where a run puts its outputs' handles. Calls reuse these, which are slow to make."""

    def __init__(self, keys: list[str]) -> None:
        self.count, self.is_lone = len(keys), keys == ["result"]
        self.outputs = [c_void_p() for _ in keys]
        self.list = (c_void_p * len(keys))(*map(ctypes.addressof, self.outputs))


class Kernel(Program):
    """The formula for one output cell, from its text or the path of a .js file.

    `entry` names the kernel among the source's functions, and `functions` are more sources, of helpers.
    `maps` makes helpers sub-kernels, as {key: function} or a list; `aliases` is {alias: function}.
    `log` gets each warning and line of console.log(). Messages call a text `name`. set() has the rest.
    """

    def __init__(self, source: Source, *, output: Extents | None = None,
                 constants: Mapping[str, Argument] | None = None, precision: Precision | None = None,
                 math: Math | None = None, bounds: Bounds | None = None, type: Types = None,
                 reduce: str | Mapping[str, str] | None = None, bins: Mapping[str, int] | None = None,
                 scatter: Mapping[str, Extents] | None = None, graphical: bool | None = None,
                 loopMaxIterations: int | None = None, seed: int | None = None, trap_nan: bool | None = None,
                 tune: bool | None = None, entry: str | None = None,
                 functions: Source | Sequence[Source] = (), maps: Mapping[str, str] | Sequence[str] = (),
                 aliases: Mapping[str, str] | None = None, log: Log = print_line, name: str = "<kernel>",
                 context: Context | None = None) -> None:
        own = read_source(source, name)
        helpers = [read_source(each, "<functions>") for each in convert.several(functions)]
        lines: SimpleQueue[bytes] = SimpleQueue()

        # The library calls this under the context's lock, so `log` gets the lines afterwards.
        def keep_line(line: bytes, _: object) -> int:
            lines.put(line)
            return 0

        callback = LogCallback(keep_line)
        super().__init__("kernel", *own, context, needs=callback)
        self._lines, self._log = lines, log
        self._has_output = False
        self._keys_lock = threading.Lock()
        self._call("set_log", callback, None)

        if entry is not None:
            self._call("set_entry", convert.text(entry, "entry"))
        for helper in helpers:
            self._call("add_helpers", *helper, 1)
        for alias, function in convert.entries(aliases, "aliases"):
            self._call("add_alias", alias, convert.text(function, "an alias's function"))
        if not isinstance(maps, Mapping):
            maps = {str(position): function for position, function in enumerate(convert.several(maps))}
        for key, function in convert.entries(maps, "maps"):
            self._call("add_map", key, convert.text(function, "a sub-kernel's name"))
        self.set(output=output, constants=constants, precision=precision, math=math, bounds=bounds, type=type,
                 reduce=reduce, bins=bins, scatter=scatter, graphical=graphical,
                 loopMaxIterations=loopMaxIterations, trap_nan=trap_nan, tune=tune,
                 seed=next(self.context._spare_seeds) if seed is None else seed)

    def set(self, *, output: Extents | None = None, constants: Mapping[str, Argument] | None = None,
            precision: Precision | None = None, math: Math | None = None, bounds: Bounds | None = None,
            type: Types = None, reduce: str | Mapping[str, str] | None = None,
            bins: Mapping[str, int] | None = None, scatter: Mapping[str, Extents] | None = None,
            graphical: bool | None = None, loopMaxIterations: int | None = None, seed: int | None = None,
            trap_nan: bool | None = None, tune: bool | None = None) -> "Kernel":
        """Changes the settings that are given, which are a pipeline's, and returns the kernel.

        `output` and `scatter` take extents as x, y, z, which is the reverse of a shape.
        """
        self._spare_places: list[_Places] = []
        if output is not None:
            self._call("set_output", *_extents(output, "output"))
            self._has_output = True
        if graphical is not None:
            self._call("set_graphical", bool(graphical))
        for key, extents in convert.entries(scatter, "scatter"):
            self._call("add_scatter", key, *_extents(extents, "a scatter"))
        for key, element in _by_key(type, "type"):
            self._call("set_type", key, convert.element_type(element))
        for key, reduction in _by_key(reduce, "reduce"):
            self._call("set_reduction", key, convert.choice(reduction, REDUCTIONS, "reduce"))
        if bins is not None:
            self._set_bins(bins)
        self._set_common(constants, precision, math, bounds, loopMaxIterations, seed, trap_nan, tune)
        return self

    def _set_bins(self, bins: Mapping[str, int]) -> None:
        named = list(convert.entries(bins, "bins"))
        if len(named) > 1:
            raise Error(f"bins names one sub-kernel, not {len(named)}")
        key, count = named[0] if named else (None, 0)
        self._call("set_bins", key, convert.whole(count, "the number of bins"))

    def __call__(self, *arguments: Argument) -> Any:
        """Runs the kernel. Gives an Array, or a dict of them if there is any output besides "result".

        It waits only if an argument is in host memory, which the caller could change afterwards.
        """
        borrowed: list[NDArray[Any]] = []
        values = to_values(arguments, borrowed)
        try:
            # Most runs are only held back for fusion, in much less time than a hand-over to a thread takes.
            if self._spare_places and not borrowed and not abandoned:
                release_dead()
                outputs = self._run(c.gpucl_kernel_try_run, values, len(arguments))
                if outputs is not None:
                    return outputs
            return self._run_interruptibly(arguments, values, borrowed)
        finally:
            if not self._lines.empty():
                self._give_lines()

    def _run_interruptibly(self, arguments: Sequence[Argument], values: bytes, borrowed: list[Any]) -> object:
        def start(*call: object) -> bool:
            check(c.gpucl_kernel_run(*call) if borrowed else c.gpucl_kernel_run_async(*call, None))
            return True

        # The closures hold both lists, and so all that `values` points to.
        return interruptibly(lambda: self._run(start, values, len(arguments)))

    def _run(self, start: Callable[..., bool], values: bytes, count: int) -> object:
        """Gives None if `start` declines."""
        spares = self._spare_places
        try:
            places = spares.pop()
        except IndexError:
            places = self._find_outputs(values, count)

        outputs: object = None
        if places.is_lone:
            if start(self._address, values, count, places.list, 1):
                outputs = Array(self.context, places.outputs[0].value or 0)
        else:
            # The order of a record's keys can depend on the arguments, so each run is asked for its own.
            with self._keys_lock:
                if start(self._address, values, count, places.list, places.count):
                    arrays = [Array(self.context, place.value or 0) for place in places.outputs]
                    outputs = dict(zip(self._output_keys(), arrays))
        spares.append(places)
        return outputs

    def _find_outputs(self, values: bytes, count: int) -> _Places:
        if not self._has_output:
            raise Error("this kernel has no output: give it one, as in output=(width, height)")
        with self._keys_lock:
            self._call("find_outputs", values, count)
            return _Places(self._output_keys())

    def _give_lines(self) -> None:
        while True:
            try:
                line = self._lines.get_nowait()
            except Empty:
                return
            self._log(line.decode(errors="replace"))
