"""Arguments and constants."""
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _convert as convert
from ._array import Array
from ._errors import Error
from ._host import host_value, readable
from ._library import NUMBER_KIND, c, pack_number


@dataclass(frozen=True)
class Image:
    """Marks an array of shape (height, width, 4) as an image, whose row 0 is the bottom one."""

    pixels: Array | ArrayLike


Argument = Array | Image | ArrayLike


def to_value(argument: Any, borrowed: list[NDArray[Any]]) -> Any:
    """Gives a gpucl_value. Any host memory that it points to joins `borrowed`, which the caller must keep."""
    if isinstance(argument, Array):
        return c.gpucl_device_array(argument._address)
    if isinstance(argument, (float, np.floating)):
        return c.gpucl_number(argument)
    if isinstance(argument, (bool, np.bool_)):
        return c.gpucl_boolean(bool(argument))
    if isinstance(argument, (int, np.integer)):
        return c.gpucl_whole(convert.whole(argument, "a whole number"))
    if isinstance(argument, Image):
        return c.gpucl_image(to_value(argument.pixels, borrowed))
    borrowed.append(readable(argument))
    return host_value(borrowed[-1])


def to_values(arguments: Sequence[Argument], borrowed: list[NDArray[Any]]) -> bytes:
    """The same for a call's arguments, as one C array."""
    values: list[Any] = []
    try:
        for argument in arguments:
            if type(argument) is Array:
                values.append(argument._value)
            elif type(argument) is float:
                values.append(pack_number(NUMBER_KIND, argument))
            else:
                values.append(to_value(argument, borrowed))
    except Error as failure:
        raise Error(f"argument {len(values) + 1}: {failure}") from None
    return b"".join(values)
