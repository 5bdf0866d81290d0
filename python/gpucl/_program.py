"""What kernels and pipelines have in common: a source, and the settings that both take."""
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

from numpy.typing import NDArray

from . import _convert as convert
from ._context import Context, chosen
from ._errors import Error, check
from ._handles import Handle, make
from ._library import BOUNDS, MATHS, PRECISIONS, c
from ._values import Argument, to_value
from ._waiting import interruptibly

Source = str | os.PathLike[str]
Precision = Literal["auto", "single", "double"]
Math = Literal["standard", "strict", "fast"]
Modes = str | Sequence[str]
Bounds = Modes | Mapping[str, Modes]
Log = Callable[[str], object]


def print_line(line: str) -> None:
    print(line, file=sys.stderr)


def read_source(source: Source, name: str) -> tuple[bytes, bytes]:
    """Gives the text, and what messages call it: a file's path, or else `name`."""
    is_file_name = isinstance(source, str) and source.endswith(".js") and "\n" not in source
    if is_file_name or isinstance(source, os.PathLike):
        name = os.fspath(source)
        try:
            source = Path(name).read_text(encoding="utf-8-sig")
        except (OSError, ValueError) as cause:
            raise Error(f"cannot read {name}: {getattr(cause, 'strerror', cause)}") from None
    return convert.text(source, "the source"), convert.text(name, "the name")


class Program(Handle):
    def __init__(self, kind: str, text: bytes, name: bytes, context: Context | None,
                 needs: object = None) -> None:
        self._kind = kind
        self.context = chosen(context)

        def create() -> None:
            address = make(self._function("create"), self.context._address, text, name, 1)
            Handle.__init__(self, address, self._function("release"), (self.context, needs))

        interruptibly(create)

    def _function(self, name: str) -> Any:
        return getattr(c, f"gpucl_{self._kind}_{name}")

    def _call(self, name: str, *arguments: object) -> None:
        """A change of settings queues the runs that are held back, which may wait for the device."""
        interruptibly(lambda: check(self._function(name)(self._address, *arguments)))

    def _output_keys(self) -> list[str]:
        count = self._function("output_count")(self._address)
        return [self._function("output_key")(self._address, index).decode() for index in range(count)]

    def _set_constant(self, name: bytes, constant: Argument) -> None:
        borrowed: list[NDArray[Any]] = []
        try:
            value = to_value(constant, borrowed)
        except Error as failure:
            raise Error(f"the constant '{name.decode()}': {failure}") from None
        self._call("set_constant", name, value)

    def _set_bounds(self, name: bytes | None, modes: Modes) -> None:
        codes = [convert.choice(mode, BOUNDS, "bounds") for mode in convert.several(modes)]
        self._call("set_bounds_of", name, *convert.ints(codes))

    def _set_common(self, constants: Mapping[str, Argument] | None, precision: Precision | None,
                    math: Math | None, bounds: Bounds | None, max_iterations: int | None, seed: int | None,
                    trap_nan: bool | None, tune: bool | None) -> None:
        for name, constant in convert.entries(constants, "constants"):
            interruptibly(partial(self._set_constant, name, constant))
        if precision is not None:
            self._call("set_precision", convert.choice(precision, PRECISIONS, "precision"))
        if math is not None:
            self._call("set_math", convert.choice(math, MATHS, "math"))
        if isinstance(bounds, Mapping):
            for name, modes in convert.entries(bounds, "bounds"):
                self._set_bounds(name, modes)
        elif bounds is not None:
            self._set_bounds(None, bounds)
        if max_iterations is not None:
            self._call("set_max_iterations", convert.whole(max_iterations, "loopMaxIterations"))
        if seed is not None:
            self._call("set_seed", convert.whole(seed, "seed", range(2**64)))
        if trap_nan is not None:
            self._call("set_nan_trap", bool(trap_nan))
        if tune is not None:
            self._call("set_tuning", bool(tune))
