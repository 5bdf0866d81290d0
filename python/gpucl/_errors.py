"""The exception that every failure raises."""
import ctypes
from ctypes import byref, c_int, c_int64

from ._library import STATUSES, c


class Error(Exception):
    """A failure. Its text names the cause, with the source line and a caret if a source is to blame.

    `status` is "argument", "kernel", "run", "no_device", "unsupported", "memory", "driver", "lost" or
    "internal". `place` is the (file, line, column) and `cell` the (x, y, z) that failed, or None.
    """

    __module__ = "gpucl"

    def __init__(self, message: str, status: str = "argument") -> None:
        super().__init__(message)
        text = message.encode(errors="replace")
        file = ctypes.create_string_buffer(len(text) + 1)
        line, column, cell = c_int(), c_int(), (c_int64 * 3)()
        has_place = c.gpucl_error_place(text, file, len(file), byref(line), byref(column))

        self.status = status
        self.place = (file.value.decode(), line.value, column.value) if has_place else None
        self.cell = (int(cell[0]), int(cell[1]), int(cell[2])) if c.gpucl_error_cell(text, cell) else None


def check(status: int) -> None:
    """Raises the failure of the call that this thread has just made."""
    if status:
        raise Error(c.gpucl_last_error().decode(errors="replace"), STATUSES[status])
